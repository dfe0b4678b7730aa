"""What a call takes: a function's parameters, a class's constructor or fields, and the options behind `**kwargs`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile

from docmux import Symbol
from docmux_python.language.annotations import class_named, type_of
from docmux_python.language.classes import CONSTRUCTORS, Class, class_of, head_of
from docmux_python.language.docstrings.sections import is_kwargs
from docmux_python.language.files import BUILTINS
from docmux_python.language.merging import with_facts_from
from docmux_python.language.modules import module_of

MAX_PASSES = 20
"""Keywords that are passed on more often are said to be not all listed."""

_RECORD_DECORATOR = re.compile(r"(?:\w+\.)*_?(?:dataclass|define|frozen|mutable)|attrs?\.(?:s|attrs)|attrs")
_MODELS = frozenset({"BaseModel", "BaseSettings", "SQLModel"})
_RECORDS = frozenset({"TypedDict", "NamedTuple", "namedtuple", "Struct"})
_NO_FIELD = re.compile(r"""["']?(?:\w+\.)*(?:ClassVar|KW_ONLY)\b""")


@dataclass
class Call:
    parameters: list[Symbol] = field(default_factory=list)
    open_kwargs: str = ""
    """The name of a `**kwargs` that may take more than is listed."""


def call_of(symbol: Symbol) -> Call:
    if symbol.kind == "class":
        return _call_of_class(class_of(symbol))
    kind = type_of(symbol) if symbol.kind in ("variable", "parameter", "option") else None
    # `type.__call__` says nothing of what the class in a `type[...]` takes.
    if kind and module_of(kind).name != BUILTINS and (called := class_of(kind).member("__call__")):
        # An object that can be called may have its parameters described where it is named.
        return _call_of_function(
            replace(called, parameters=with_facts_from(called.parameters, symbol.parameters))
        )
    return _call_of_function(symbol)


def _call_of_function(function: Symbol) -> Call:
    keywords = next(filter(is_kwargs, function.parameters), None)
    if not keywords:
        return Call(function.parameters)
    options = class_named(keywords, keywords.type) if "Unpack[" in keywords.type else None
    if not options:
        return Call(function.parameters, keywords.name)
    ancestry = class_of(options).ancestry
    is_whole = all(base for each in ancestry for base in each.bases.values())
    documented = [each for each in function.parameters if each.kind == "option"]
    fields = with_facts_from(_as_options(_fields(ancestry)), documented)
    parameters = [each for each in function.parameters if each.kind != "option"]
    return Call(_first_of_each_name(parameters, fields, documented), "" if is_whole else keywords.name)


def _call_of_class(target: Class) -> Call:
    ancestry, holder = target.ancestry, constructor_holder(target)
    kinds = {kind for each in target.ancestors_with(_has_record_base).run() for kind in each.base_names}
    constructor = constructor_in(holder) if holder else None
    if holder and constructor:
        call = _with_passed_on(constructor, ancestry[ancestry.index(holder) :])
        if call.open_kwargs and kinds & _MODELS:
            fields = [replace(each, passing="name") for each in _fields(ancestry)]
            call = Call(
                _first_of_each_name([each for each in call.parameters if each.passing != "rest"], fields)
            )
    elif holder or kinds:
        is_by_name = bool(kinds & {"TypedDict", *_MODELS})
        fields = _fields([each for each in ancestry if not holder or _is_record(each)])
        call = Call([replace(each, passing="name") for each in fields] if is_by_name else fields)
    else:
        call = Call()
    # A class's docstring may describe them, and so may those of the classes that it takes them from.
    parameters, up_to_holder = (
        call.parameters,
        set(ancestry[: ancestry.index(holder) + 1] if holder else ancestry),
    )
    for each in target.ancestors_with(_describes_parameters).run():
        described = each.symbol.parameters
        if each not in up_to_holder:
            described = [replace(one, deprecated="") for one in described]
        parameters = with_facts_from(parameters, described)
        if each in up_to_holder and (call.open_kwargs or not call.parameters):
            parameters = _first_of_each_name(parameters, described)
    return Call(parameters, call.open_kwargs)


def _has_record_base(target: Class) -> bool:
    return bool(target.base_names & (_RECORDS | _MODELS))


def _describes_parameters(target: Class) -> bool:
    return bool(target.symbol.parameters)


def constructor_holder(target: Class) -> Class | None:
    """The first of its ancestry that writes a constructor, or has one made from its fields."""
    return target if _constructs(target) else next(iter(target.ancestors_with(_constructs).run()), None)


def _constructs(target: Class) -> bool:
    return bool(constructor_in(target)) or _is_record(target)


def constructor_in(holder: Class) -> Symbol | None:
    """Its own `__init__` or `__new__`: the first that takes more than `*args` and `**kwargs`, if either does."""
    written = [holder.own(name) for name in CONSTRUCTORS if name in holder.symbol.members]
    functions = [each for each in written if each.kind == "function"]
    specific = (each for each in functions if any(one.passing != "rest" for one in each.parameters))
    return next(specific, functions[0] if functions else None)


def _is_record(target: Class) -> bool:
    decorators = target.symbol.details.get("decorators", ())
    return any(_RECORD_DECORATOR.fullmatch(head_of(each)) for each in decorators)


def _with_passed_on(constructor: Symbol, ancestry: Sequence[Class]) -> Call:
    """Its parameters, then those of each base's constructor that its `**kwargs` reach."""
    call = _call_of_function(constructor)
    found = {each.name: each for each in call.parameters}
    name, is_open, takes_more, position = call.open_kwargs, bool(call.open_kwargs), False, 0
    taken: set[str] = set()
    for _ in range(MAX_PASSES):
        if not (is_open and (passes := constructor.details.get("passes"))):
            break
        takes_more = takes_more or not passes["alone"]
        position = _next_constructor(constructor, passes["to"], ancestry, position)
        if not position:
            break
        constructor = ancestry[position].own("__init__")
        inner = _call_of_function(constructor)
        by_position = [each.name for each in inner.parameters if each.passing in ("position", "either")]
        taken.update(passes["names"], by_position[: passes["positions"]])
        for each in _as_options(with_facts_from(inner.parameters, ancestry[position].symbol.parameters)):
            if each.name not in taken:
                found.setdefault(each.name, each)
        is_open = bool(inner.open_kwargs)
    return Call(list(found.values()), name if is_open or takes_more else "")


def _next_constructor(constructor: Symbol, base: str, ancestry: Sequence[Class], position: int) -> int:
    """Where in the ancestry a call of `base.__init__` leads, or with no `base`, one of `super()`. 0 for nowhere."""
    later = list(enumerate(ancestry))[position + 1 :]
    if base:
        named = class_named(constructor, base)
        later = list(dropwhile(lambda each: not named or each[1].symbol.place != named.place, later))
    return next((number for number, each in later if "__init__" in each.symbol.members), 0)


def _fields(ancestry: Sequence[Class]) -> list[Symbol]:
    fields = {each.name: each for holder in reversed(ancestry) for each in _own_fields(holder)}
    return sorted(fields.values(), key=lambda each: each.passing == "name")


def _own_fields(holder: Class) -> Iterator[Symbol]:
    details = holder.symbol.details
    decorators = " ".join(details.get("decorators", ()))
    by_name = "kw_only=True" in decorators or details.get("keywords", {}).get("kw_only") == "True"
    is_total = details.get("keywords", {}).get("total") != "False"
    for name, each in holder.symbol.members.items():
        facts = each.details.get("field")
        by_name = by_name or each.type.endswith("KW_ONLY")
        if each.kind != "variable" or not each.details.keys().isdisjoint(("instance", "property")):
            continue
        if not (each.type or facts is not None) or _NO_FIELD.match(each.type) or name.startswith("__"):
            continue
        facts = facts or {}
        if name.startswith("_") and not decorators:
            continue
        if "dataclass" not in decorators:
            name = name.lstrip("_")  # As attrs does.
        alias = facts.get("alias", "")
        if facts.get("init") != "False" and name != "model_config":
            is_marked = bool(re.search(r"\bRequired\[", each.type))
            yield replace(
                holder.own(each.name),
                name=alias[1:-1] if alias[1:-1].isidentifier() and alias[0] in "\"'" else name,
                kind="parameter",
                required=is_marked or (is_total and not each.default and "NotRequired[" not in each.type),
                passing="name" if by_name or facts.get("kw_only") == "True" else "either",
            )


def _as_options(parameters: Sequence[Symbol]) -> list[Symbol]:
    by_name = (each for each in parameters if each.passing in ("either", "name"))
    return [replace(each, kind="option", passing="name") for each in by_name]


def _first_of_each_name(*groups: Sequence[Symbol]) -> list[Symbol]:
    found: dict[str, Symbol] = {}
    for group in groups:
        for each in group:
            found.setdefault(each.name, each)
    return list(found.values())
