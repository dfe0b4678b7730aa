"""What code says is deprecated: by a decorator, or by a warning that it gives."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from docmux import Symbol, clip
from docmux_python.language.docstrings.sections import deprecation, is_kwargs
from docmux_python.language.nodes import (
    arguments_of,
    field_text,
    flat,
    last_name,
    parts_of,
    strings_in,
    text_of,
)

MAX_NOTICE = 500

_WARNING_CALL = re.compile(rb"warn\w{0,40}+\(")
_WHOLE = re.compile(r"_?deprecated?(?:_(?:\d+|func|function|method|class|property))?", re.I)
_OF_PARAMETERS = re.compile(r"_?deprecated?_(?:renamed_)?(?:param|parameter|kwarg|arg|argument|keyword)s?")
_WARNS = re.compile(r"(?:\w*_)?warn(?:_\w+)?|\w*deprecat\w*_warning")
_CATEGORY = re.compile(r"Deprecat|RemovedIn")
_OF_THE_FUTURE = re.compile(r"deprecated|(?:will be|to be|been) (?:removed|renamed)", re.I)
_VERSION = re.compile(r"v?\d+(?:\.\w+)+")
_IS_GIVEN = re.compile(
    r"""(?P<name>\w+)(?: is not [\w.]+| != (?:None|[\w.]*(?i:default|unset|missing|sentinel)\w*))?"""
    r"""|["'](?P<key>\w+)["'] in (?P<keywords>\w+)"""
)
_RETURN = re.compile(rb"^[ \t]*+return\b", re.M)


def may_warn(code: bytes) -> bool:
    """A quick test of whether `read_warnings` could find anything in it."""
    return b"deprecate(" in code or (b"warn" in code and bool(_WARNING_CALL.search(code)))


def read_decorators(symbol: Symbol, decorators: Sequence[Node]) -> None:
    for decorator in decorators:
        name = last_name(decorator)
        if _WHOLE.fullmatch(name):
            symbol.deprecated = _notice(strings_in(decorator))
        elif _OF_PARAMETERS.fullmatch(name):
            named, strings = arguments_of(decorator)[1], strings_in(decorator)
            for parameter in symbol.parameters:
                if parameter.name in named and named[parameter.name].type == "tuple":
                    parameter.deprecated = _notice(strings_in(named[parameter.name]))
                elif [parameter.name] == strings[:1]:
                    parameter.deprecated = deprecation(f"`@{flat(decorator, MAX_NOTICE)}`")


def read_warnings(symbol: Symbol, body: Node) -> None:
    """A warning that every call gets is about the whole. One behind a test of a parameter is about that."""
    may_have_returned = False
    statements = parts_of(body)
    for number, statement in enumerate(statements):
        if statement.type == "expression_statement":
            if not may_have_returned and (notice := _warning(statements, number)):
                symbol.deprecated = symbol.deprecated or notice
        elif statement.type == "if_statement" and symbol.parameters and may_warn(statement.text or b""):
            inner = parts_of(statement.child_by_field_name("consequence"))
            if notice := next(filter(None, (_warning(inner, each) for each in range(len(inner)))), ""):
                _deprecate_parameter(symbol, flat(statement.child_by_field_name("condition")), notice)
        if statement.type.endswith("_statement") and statement.type != "expression_statement":
            may_have_returned = may_have_returned or bool(_RETURN.search(statement.text or b""))


def _deprecate_parameter(symbol: Symbol, condition: str, notice: str) -> None:
    parameters = {each.name: each for each in symbol.parameters}
    tests = [_IS_GIVEN.fullmatch(each) for each in condition.split(" or ")]
    for test in filter(None, tests):
        name, keywords = test["name"] or test["key"], parameters.get(test["keywords"])
        if keywords and is_kwargs(keywords) and name not in parameters:
            parameters[name] = Symbol(
                name, "option", symbol.first_line, symbol.last_line, [name], passing="name"
            )
            symbol.parameters.append(parameters[name])
        if (parameter := parameters.get(name)) and not parameter.required and (keywords or test["name"]):
            parameter.deprecated = parameter.deprecated or notice
    if not any(tests):
        # Only some of its values are deprecated.
        for name in parameters.keys() & set(re.findall(r"(?<![\w.])\w+", condition)):
            parameters[name].text = f"{parameters[name].text}\n\nWarns if `{condition}`: {notice}".strip()


def _warning(statements: Sequence[Node], number: int) -> str:
    """The notice, if that statement warns of a deprecation."""
    call = statements[number].child(0)
    if call and call.type == "call" and last_name(call).lstrip("_") == "deprecate":
        # This is a package's own helper, whose arguments may mean anything.
        return deprecation(f"`{flat(call, MAX_NOTICE)}`")
    if not (call and call.type == "call" and _WARNS.fullmatch(name := last_name(call))):
        return ""
    given, named = arguments_of(call)
    message = given[0] if given else named.get("message")
    if message and message.type == "identifier":
        earlier = (each.child(0) for each in reversed(statements[max(0, number - 5) : number]))
        message = next(
            (each for each in earlier if each and field_text(each, "left") == text_of(message)), None
        )
    text = "".join(strings_in(message)) if message else ""
    others = [*given[1:], *named.values()]
    kinds = " ".join(last_name(each) for each in [*given, *named.values()] if each.type != "string")
    is_stated = _CATEGORY.search(kinds) or "deprecat" in name or _OF_THE_FUTURE.search(text)
    if not (is_stated or "FutureWarning" in kinds) or re.search(r"\bbehaviou?r of\b", text):
        return ""
    if not is_stated and re.search(r"will (?:change|be changed|default)|default", text):
        return ""  # A `FutureWarning` may tell only of a change in behaviour.
    versions = [each for node in others for each in strings_in(node) if _VERSION.fullmatch(each)]
    return _notice([*versions[:1], text])


def _notice(strings: Sequence[str]) -> str:
    versions = [each for each in strings if _VERSION.fullmatch(each)]
    text = " ".join(each for each in strings if each not in versions)
    return clip(deprecation(text, versions[0] if versions else ""), MAX_NOTICE)
