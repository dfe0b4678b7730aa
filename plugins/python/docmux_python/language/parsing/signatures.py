"""A function's signature and parameters, and what its body does with its `**kwargs`."""

import re

from tree_sitter import Node

from docmux import Symbol, clip, syntax
from docmux_python.language.docstrings.sections import deprecation, is_kwargs
from docmux_python.language.nodes import annotated_notes, arguments_of, called_name, flat, parts_of, text_of

_TO_BASE = re.compile(r"super\([\w, ]*\)\.__init__")


def read_signature(function: Symbol, node: Node, is_bound: bool) -> str:
    """Fill in its parameters and type, and give its `def` up to the colon. If it is bound, `self` is no parameter."""
    written: list[str] = []
    only_by_name = False
    for each in parts_of(node.child_by_field_name("parameters")):
        kind = each.type
        if kind == "positional_separator":
            written.append("/")
            for earlier in function.parameters:
                earlier.passing = "position"
        elif kind == "keyword_separator":
            written.append("*")
            only_by_name = True
        elif kind == "identifier" and is_bound and not written:
            written.append(text_of(each))
        else:
            parameter = _parameter(each)
            if parameter.passing == "rest":
                only_by_name = True
            elif only_by_name:
                parameter.passing = "name"
            is_self = is_bound and not written and not only_by_name
            if not is_self and parameter.name.isidentifier():
                function.parameters.append(parameter)
            written.append(parameter.signatures[0])
    function.type = flat(node.child_by_field_name("return_type"))
    keyword = "async def" if (first := node.child(0)) and first.type == "async" else "def"
    generics = flat(node.child_by_field_name("type_parameters"))
    result = f" -> {function.type}" if function.type else ""
    return clip(
        f"{keyword} {function.name}{generics}({', '.join(written)}){result}", syntax.MAX_SIGNATURE * 2
    )


def _parameter(node: Node) -> Symbol:
    first, last = syntax.lines_of(node)
    if node.type == "identifier":
        name = text_of(node)
        return Symbol(name, "parameter", first, last, [name], required=True)
    typed = node.child_by_field_name("type")
    default = flat(node.child_by_field_name("value"), syntax.MAX_VALUE)
    name, kind = text_of(node.child(0) if typed or default else node), flat(typed)
    written = f"{name}: {kind}" if kind else name
    if default:
        written += f" = {default}" if kind else f"={default}"
    parameter = Symbol(name.lstrip("* "), "parameter", first, last, [written], type=kind, default=default)
    if name.startswith("*"):
        parameter.passing = "rest"
    else:
        parameter.required = not default
    add_notes(parameter, typed)
    return parameter


def add_notes(symbol: Symbol, annotation: Node | None) -> None:
    """Give it the text and the deprecation that an `Annotated[...]` holds."""
    if notes := annotated_notes(annotation):
        symbol.text = symbol.text or notes.get("Doc", "")
        if "deprecated" in notes:
            symbol.deprecated = deprecation(notes["deprecated"])


def read_passing_on(constructor: Symbol, body: Node) -> None:
    """Note if its `**kwargs` go to a base's constructor, and what else that call gives."""
    keywords = next(filter(is_kwargs, constructor.parameters), None)
    if not keywords:
        return
    for call in syntax.descendants(body, "call"):
        given, named = arguments_of(call)
        callee = called_name(call)
        if callee.endswith(".__init__") and f"**{keywords.name}" in map(text_of, given):
            plain = [each for each in given if not each.type.endswith("_splat")]
            is_super = bool(_TO_BASE.fullmatch(callee))
            constructor.details["passes"] = {
                "to": "" if is_super else callee.removesuffix(".__init__"),
                "positions": len(plain) - (not is_super),
                "names": list(named),
                # If it does more with them, it may take some that the base does not.
                "alone": list(map(text_of, syntax.descendants(body, "identifier"))).count(keywords.name) == 1,
            }
            return
