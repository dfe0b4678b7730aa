"""One file as symbols. A method whose type is in another file is kept under a stand-in for that type.

A symbol's `details`:
- a file: `imports`, `examples`, and `build`, its `//go:build` line
- a type or a value: `type_name` if its type has a name, or `form` if it is a struct or interface written in place
- a value with no type: `made_from`, as `_made_from` gives it
- a function: `result_name`, the type of its first result
"""

import re
from collections.abc import Iterator
from textwrap import dedent

from tree_sitter import Node

from docmux import Symbol, clip, syntax
from docmux_go.language.comments import Comments, split_deprecation
from docmux_go.language.grammar import (
    bare_type,
    first_result,
    imports_in,
    names_in,
    parts_of,
    receiver_of,
    tree_of,
    type_name,
)

_CONSTRAINT = re.compile(r"//go:build (.*)")
_IOTA = re.compile(r"iota(?: ([+-]) (\d{1,9}))?")
_SPECS = ("type_spec", "type_alias", "const_spec", "var_spec")


def parse_file(data: bytes) -> tuple[Symbol, str]:
    tree = tree_of(data)
    module, comments = Symbol("", "module", 1, max(tree.end_point[0] - 1, 1)), Comments(tree)
    module.details = {"imports": [list(each) for each in imports_in(tree)], "examples": {}}
    methods = []
    for node in tree.named_children:
        if node.type == "comment" and not module.name and (found := _CONSTRAINT.match(syntax.text_of(node))):
            module.details["build"] = found[1].strip()
        elif node.type == "package_clause":
            module.name = "".join(map(syntax.text_of, parts_of(node)))
            module.text, module.deprecated = split_deprecation(comments.of(node))
        elif node.type == "function_declaration":
            function = _function(node, comments.of(node))
            module.members.setdefault(function.name, function)
            if function.name.startswith("Example"):
                body = syntax.field_text(node, "body")[1:-1]
                module.details["examples"][function.name.removeprefix("Example")] = dedent(body).strip()
        elif node.type == "method_declaration":
            methods.append((receiver_of(node), _function(node, comments.of(node))))
        elif node.type in ("type_declaration", "const_declaration", "var_declaration"):
            module.members |= {each.name: each for each in _declared(node, comments.of(node))}
    for receiver, method in methods:
        stand_in = Symbol(receiver, "class", method.first_line, method.last_line, details={"stands_in": True})
        module.members.setdefault(receiver, stand_in).members.setdefault(method.name, method)
    module.members.pop("_", None)
    return module, syntax.syntax_problem(tree)


def _described(symbol: Symbol, node: Node, signature: str, text: str) -> Symbol:
    symbol.first_line, symbol.last_line = syntax.lines_of(node)
    symbol.signatures = [signature]
    symbol.text, symbol.deprecated = split_deprecation(text)
    return symbol


def _function(node: Node, text: str) -> Symbol:
    body, result = node.child_by_field_name("body"), node.child_by_field_name("result")
    signature = syntax.one_line(node, body.start_byte if body else None)
    symbol = Symbol(
        syntax.field_text(node, "name"), "function", type=syntax.one_line(result) if result else ""
    )
    symbol.parameters = list(_parameters(node))
    if result_name := _result_name(node):
        symbol.details["result_name"] = result_name
    return _described(symbol, node, f"func {signature}" if node.type == "method_elem" else signature, text)


def _result_name(function: Node) -> str:
    """Empty where it is one of the function's own type parameters."""
    name = type_name(first_result(function))
    own = (
        each for node in parts_of(function.child_by_field_name("type_parameters")) for each in names_in(node)
    )
    return "" if name in own else name


def _parameters(function: Node) -> Iterator[Symbol]:
    for node in parts_of(function.child_by_field_name("parameters")):
        is_rest, type = node.type.startswith("variadic"), node.child_by_field_name("type")
        written = f"{'...' if is_rest else ''}{syntax.one_line(type) if type else ''}"
        for name in names_in(node) or [""]:
            yield Symbol(
                name or "_",
                "parameter",
                *syntax.lines_of(node),
                [f"{name} {written}".strip()],
                type=written,
                required=not is_rest,
                passing="rest" if is_rest else "position",
            )


def _declared(declaration: Node, shared: str) -> Iterator[Symbol]:
    """What a `type`, `const` or `var` declares. Each that has no comment of its own gets the `shared` one."""
    group = next((each for each in declaration.named_children if each.type == "var_spec_list"), declaration)
    specs, comments = [each for each in group.named_children if each.type in _SPECS], Comments(group)
    repeated = None
    for number, spec in enumerate(specs):
        own = comments.of(spec)
        text = own or shared
        if own and shared:
            notice = split_deprecation(shared)[1]
            text = "\n\n".join([own, shared] if len(specs) == 1 else filter(None, [own, notice]))
        if spec.type.startswith("type"):
            yield _type(spec, text)
        elif spec.type == "var_spec":
            yield from _values(spec, spec, text, None)
        else:
            # A constant with no value repeats the last one's expression.
            repeated = spec if spec.child_by_field_name("value") else repeated or spec
            yield from _values(spec, repeated, text, number)


def _values(spec: Node, stated: Node, text: str, iota: int | None) -> Iterator[Symbol]:
    """The variables or constants that `spec` names. `stated` has their type and values. A variable has no `iota`."""
    type, values = stated.child_by_field_name("type"), parts_of(stated.child_by_field_name("value"))
    for number, name in enumerate(names_in(spec)):
        symbol = Symbol(name, "variable", type=_short(type))
        value = values[number] if number < len(values) else None
        signature = " ".join(filter(None, ["var" if iota is None else "const", name, symbol.type]))
        if value:
            signature += f" = {_value(value, iota)}"
        _describe_type(symbol, type or _literal_type(value))
        if value and not type and (source := _made_from(value)):
            symbol.details["made_from"] = source
        yield _described(symbol, spec, signature, text)


def _value(node: Node, iota: int | None) -> str:
    body = node.child_by_field_name("body")
    if node.type == "func_literal" and body:
        return syntax.one_line(node, body.start_byte)
    is_long = node.end_byte - node.start_byte > 10 * syntax.MAX_VALUE
    start = (node.text or b"")[: 2 * syntax.MAX_VALUE].decode(errors="ignore").partition("\n")[0]
    written = clip(f"{start}..." if is_long else syntax.one_line(node), syntax.MAX_VALUE)
    if iota is None or not re.search(r"\biota\b", written):
        return written
    if plain := _IOTA.fullmatch(written):
        return str(iota + int("".join(plain.groups("0"))))
    return re.sub(r"\biota\b", str(iota), written)


def _literal_type(value: Node | None) -> Node | None:
    if value and value.type == "unary_expression" and syntax.field_text(value, "operator") == "&":
        value = value.child_by_field_name("operand")
    return value.child_by_field_name("type") if value and value.type == "composite_literal" else None


def _made_from(value: Node) -> str:
    """`B` for the value `B`, and `New()` for a call of `New`. Empty for any other expression."""
    called = value.child_by_field_name("function") if value.type == "call_expression" else None
    named = called or value
    name = syntax.text_of(named) if named.type in ("identifier", "selector_expression") else ""
    return name + ("()" if called else "") if re.fullmatch(r"\w+(?:\.\w+)?", name) and name != "iota" else ""


def _type(spec: Node, text: str) -> Symbol:
    symbol, type = Symbol(syntax.field_text(spec, "name"), "class"), spec.child_by_field_name("type")
    start = syntax.one_line(spec, type.start_byte if type else None)
    _describe_type(symbol, type)
    if spec.type == "type_alias":
        symbol.details["is_alias"] = True
    # A constraint such as `~int | ~string` is all that such an interface says.
    is_constraint = type and any(each.type == "type_elem" and not type_name(each) for each in parts_of(type))
    written = syntax.one_line(type) if type and is_constraint else _short(type)
    return _described(symbol, spec, f"type {start} {written}", text)


def _short(type: Node | None) -> str:
    """A type on one line, less any members."""
    if type and type.type in ("struct_type", "interface_type") and type.start_point[0] != type.end_point[0]:
        return type.type.removesuffix("_type")
    return clip(syntax.one_line(type), syntax.MAX_VALUE) if type else ""


def _describe_type(symbol: Symbol, type: Node | None) -> None:
    """Note the name of its type, or the members of one that is written in place."""
    type = bare_type(type)
    if name := type_name(type):
        symbol.details["type_name"] = name
    elif type and type.type in ("struct_type", "interface_type"):
        body = parts_of(type)[0] if type.type == "struct_type" else type
        comments = Comments(body)
        symbol.details["form"] = type.type.removesuffix("_type")
        for node in parts_of(body):
            if node.type == "type_elem":
                symbol.bases += filter(None, [type_name(node)])
            elif node.type == "method_elem":
                symbol.members[syntax.field_text(node, "name")] = _function(node, comments.of(node))
            elif node.type == "field_declaration":
                _add_fields(symbol, node, comments.of(node))


def _add_fields(struct: Symbol, node: Node, text: str) -> None:
    type, names, tag = node.child_by_field_name("type"), names_in(node), syntax.field_text(node, "tag")
    if not names:
        struct.bases.append(type_name(type))
    for name in names or [type_name(type).rpartition(".")[2]]:
        field = Symbol(name, "variable", type=_short(type), passing="name")
        _describe_type(field, type)
        signature = f"{name} {field.type} {tag}".strip() if names else syntax.one_line(node)
        struct.members[name] = _described(field, node, signature, text)
