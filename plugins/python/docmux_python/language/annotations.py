"""The class that an annotation, a value or a call plainly stands for."""

import re
from dataclasses import replace

from docmux import Symbol
from docmux_python.language.classes import class_of, head_of
from docmux_python.language.modules import module_of

MAX_ALIASES = 10
MAX_WRAPPERS = 10

_WRAPPERS = frozenset(
    {"Optional", "Union", "ClassVar", "Final", "Annotated", "Required", "NotRequired", "ReadOnly", "Unpack"}
    | {"InitVar"}
)
_YIELDING = frozenset({"Iterator", "Generator", "AsyncIterator", "AsyncGenerator"})
_SELF = re.compile(r"(\bdef \w+\()(?:self|cls)(?:, /)?(?:, |(?=\)))")
_MARK = re.compile(r"[\[\](),|]")


def named_type(annotation: str) -> str:
    """The name of the one type that an annotation allows besides None. Empty if there are several."""
    for _ in range(MAX_WRAPPERS):
        choices = [each for each in _split(annotation.strip("\"' "), "|") if each != "None"]
        if len(choices) != 1:
            break
        annotation = choices[0].strip("\"'")
        name = head_of(annotation)
        last, inner = name.rpartition(".")[2], _split(annotation[len(name) + 1 : -1], ",")
        if last not in _WRAPPERS:
            return name
        annotation = " | ".join(inner) if last == "Union" else inner[0]
    return ""


def _split(text: str, separator: str) -> list[str]:
    """Split at the separators that are in no brackets."""
    parts, depth, start = [], 0, 0
    for mark in _MARK.finditer(text):
        depth += (mark[0] in "[(") - (mark[0] in "])")
        if mark[0] == separator and not depth:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*parts, text[start:].strip()]


def resolve(symbol: Symbol, name: str) -> Symbol | None:
    """What a name means where a symbol is written."""
    first, _, rest = name.partition(".")
    around = enclosing_class(symbol)
    if around and not rest and (inner := around.members.get(first)) and inner.kind == "class":
        return inner
    return module_of(symbol).find(name).run() if name else None


def enclosing_class(symbol: Symbol) -> Symbol | None:
    owner = symbol.owner
    while owner and owner.kind != "class":
        owner = owner.owner
    return owner


def class_named(symbol: Symbol, annotation: str) -> Symbol | None:
    """The class that an annotation means where a symbol is written, with aliases followed."""
    for _ in range(MAX_ALIASES):
        name = named_type(annotation)
        if name.rpartition(".")[2] == "Self":
            return enclosing_class(symbol)
        found = None if name.rpartition(".")[2] in ("Any", "Literal", "Callable") else resolve(symbol, name)
        if not found or found.kind != "variable" or "made_by" in found.details:
            return found if found and found.kind == "class" else None
        symbol, annotation = found, found.default
    return None


def type_of(value: Symbol) -> Symbol | None:
    """The class of a variable or a parameter."""
    if value.type and value.type.rpartition(".")[2] not in ("Final", "ClassVar"):
        return class_named(value, value.type)
    maker = resolve(value, value.details.get("made_by", ""))
    if not maker or maker.kind != "class":
        return result_of(maker) if maker and maker.kind == "function" else None
    if not (value.owner and value.owner.kind == "class" and "instance" not in value.details):
        return maker
    if not class_of(maker).member("__get__"):
        return maker
    # A descriptor that is given one class is an accessor: it gives an instance of that.
    given = [resolve(value, name) for name in value.details.get("given", ())]
    classes = [each for each in given if each and each.kind == "class"]
    return classes[0] if len(classes) == 1 else None


def method_behind(value: Symbol) -> Symbol | None:
    """The method that a module offers as a function, as in `seed = _instance.seed`."""
    holder_name, _, name = value.details.get("alias", "").rpartition(".")
    if not (holder_name and value.kind == "variable" and value.owner and value.owner.kind == "module"):
        return None
    holder = resolve(value, holder_name)
    kind = type_of(holder) if holder and holder.kind == "variable" else None
    method = class_of(kind).member(name) if kind else None
    if not method or method.kind != "function":
        return None
    signatures = [_SELF.sub(r"\1", each) for each in method.signatures]
    return replace(method, signatures=signatures, text=value.text or method.text)


def result_of(function: Symbol) -> Symbol | None:
    """What a call gives: once it is awaited, or entered if it is a context manager made of a generator."""
    annotation = function.type.strip("\"'")
    if "results_differ" in function.details:
        return None
    name = head_of(annotation)
    if name.rpartition(".")[2] in _YIELDING and "contextmanager " in function.signatures[0]:
        annotation = _split(annotation[len(name) + 1 : -1], ",")[0]
    return class_named(function, annotation)
