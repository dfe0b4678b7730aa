"""What an assignment defines: a variable, a field, an attribute or an alias."""

import re

from tree_sitter import Node

from docmux import Symbol, syntax
from docmux_python.language.nodes import (
    DOTTED,
    arguments_of,
    called_name,
    cleaned,
    docstring,
    field_text,
    flat,
    last_name,
    parts_of,
    string_value,
    text_of,
)
from docmux_python.language.sections import document
from docmux_python.language.signatures import add_notes

_FIELD_MAKERS = frozenset({"field", "Field", "ib", "attrib", "attr"})
_RECORD_MAKERS = frozenset({"namedtuple", "NamedTuple", "TypedDict"})
_STRING_NEXT = re.compile(rb"""[^\n]{0,200}+\s++[rRuU]?["']""")
_COMMENT_AFTER = re.compile(rb"[ \t]*+#:(.*)")
_LITERALS = {
    "string": "str",
    "concatenated_string": "str",
    "integer": "int",
    "float": "float",
    "true": "bool",
    "false": "bool",
    "list": "list",
    "tuple": "tuple",
    "set": "set",
    "dictionary": "dict",
}


def variable(name: str, statement: Node, source: bytes) -> Symbol:
    assignment = statement.children[0]
    typed, value = assignment.child_by_field_name("type"), assignment.child_by_field_name("right")
    while value and value.type == "assignment":
        value = value.child_by_field_name("right")
    kind, assigned = flat(typed), flat(value, syntax.MAX_VALUE)
    signature = name + (f": {kind}" if kind else "") + (f" = {assigned}" if assigned else "")
    new = Symbol(name, "variable", *syntax.lines_of(statement), [signature], type=kind, default=assigned)
    _read_text(new, statement, source)
    add_notes(new, typed)
    if not value:
        return new
    if name == "__slots__":
        new.members = _named_by_strings(value)
    elif value.type == "call":
        _read_call(new, value)
    elif value.type in _LITERALS:
        new.details["made_by"] = "bytes" if re.match(r"(?i)r?br?['\"]", assigned) else _LITERALS[value.type]
    elif value.type in ("identifier", "attribute") and DOTTED.fullmatch(assigned):
        new.details["alias"] = assigned
    return new


def attribute(statement: Node, constructor: Symbol, source: bytes) -> Symbol | None:
    """What a statement of `__init__` sets on `self`, if anything."""
    if not source.startswith(b"self.", statement.start_byte) or statement.type != "expression_statement":
        return None
    if statement.children[0].type != "assignment":
        return None
    name = field_text(statement.children[0], "left").removeprefix("self.")
    if not name.isidentifier():
        return None
    new = variable(name, statement, source)
    new.details["instance"], new.default = True, ""
    if kept := new.details.pop("alias", None):
        new.type = new.type or next((each.type for each in constructor.parameters if each.name == kept), "")
    return new


def type_alias(statement: Node, source: bytes) -> Symbol:
    name = field_text(statement, "left").partition("[")[0]
    new = Symbol(name, "variable", *syntax.lines_of(statement), [flat(statement, syntax.MAX_VALUE)])
    new.default = flat(statement.child_by_field_name("right"), syntax.MAX_VALUE)
    _read_text(new, statement, source)
    return new


def named_fields(call: Node) -> dict[str, Symbol]:
    """The fields of a class that a call such as `namedtuple("Point", "x y")` makes."""
    given = arguments_of(call)[0]
    if last_name(call) not in _RECORD_MAKERS or len(given) < 2:
        return {}
    fields = {}
    for each in parts_of(given[1]) if given[1].type in ("list", "tuple", "dictionary") else given[1:2]:
        pair = parts_of(each) if each.type in ("pair", "tuple") else [each]
        for name, field in (_named_by_strings(pair[0]) if pair else {}).items():
            if len(pair) == 2:
                field.type = flat(pair[1])
                field.signatures = [f"{name}: {field.type}"]
            field.details["field"] = {}
            fields[name] = field
    return fields


def _read_call(new: Symbol, call: Node) -> None:
    maker, (given, named) = called_name(call), arguments_of(call)
    last = maker.rpartition(".")[2]
    if last in _RECORD_MAKERS and (fields := named_fields(call)):
        new.kind, new.members, new.bases, new.default = "class", fields, [maker], ""
        new.details["keywords"] = {key: flat(value, syntax.MAX_VALUE) for key, value in named.items()}
    elif last in _FIELD_MAKERS:
        factory = named.get("default_factory") or named.get("factory")
        default = flat(named.get("default") or (given[0] if given else None), syntax.MAX_VALUE)
        new.default = (
            f"{flat(factory, syntax.MAX_VALUE)}()" if factory else "" if default == "..." else default
        )
        new.details["field"] = {key: flat(named[key]) for key in ("init", "kw_only", "alias") if key in named}
        new.text = new.text or cleaned(string_value(named.get("description")))
    elif DOTTED.fullmatch(maker):
        new.details["made_by"] = maker
        new.text = new.text or cleaned(string_value(named.get("doc")))
        if names := [text_of(each) for each in given if each.type in ("identifier", "attribute")]:
            new.details["given"] = names[:3]


def _named_by_strings(value: Node) -> dict[str, Symbol]:
    strings = [pair.children[0] for pair in parts_of(value) if pair.type == "pair"] or [value]
    return {
        name: Symbol(name, "variable", *syntax.lines_of(string), [name])
        for each in strings
        for string in syntax.descendants(each, "string")
        for name in string_value(string).replace(",", " ").split()
        if name.isidentifier()
    }


def _read_text(new: Symbol, statement: Node, source: bytes) -> None:
    """An assignment's text is a docstring below it, or `#:` comments above or after it."""
    start, end = statement.start_byte, statement.end_byte
    # Asking a node for its neighbour takes time that grows with the file.
    if (
        _STRING_NEXT.match(source, end)
        and (text := docstring(below := statement.next_named_sibling))
        and below
    ):
        new.last_line = syntax.lines_of(below)[1]
        document(new, text)
        return
    above: list[bytes] = []
    row_end = source.rfind(b"\n", max(0, start - 200), start)
    while row_end > 0 and (row := source[source.rfind(b"\n", 0, row_end) + 1 : row_end]).lstrip().startswith(
        b"#:"
    ):
        above.append(row.lstrip()[2:])
        row_end -= len(row) + 1
    if above:
        document(new, cleaned("\n" + b"\n".join(reversed(above)).decode()))
    elif after := _COMMENT_AFTER.match(source, end):
        document(new, after[1].decode().strip())
