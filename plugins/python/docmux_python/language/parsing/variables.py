"""What an assignment defines: a variable, a field, an attribute or an alias."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from docmux import Symbol, syntax
from docmux_python.language.docstrings.sections import document
from docmux_python.language.nodes import (
    DOTTED,
    arguments_of,
    called_name,
    cleandoc,
    docstring,
    field_text,
    flat,
    last_name,
    parts_of,
    string_value,
    text_of,
)
from docmux_python.language.parsing.signatures import add_notes

_FIELD_MAKERS = frozenset({"field", "Field", "ib", "attrib", "attr"})
_RECORD_MAKERS = frozenset({"namedtuple", "NamedTuple", "TypedDict"})
_STRING_NEXT = re.compile(rb"""[^\n]{0,200}+\s++[rRuU]?["']""")
_COMMENT_AFTER = re.compile(rb"[ \t]*+#:(.*)")
_BYTES = re.compile(r"""r?br?["']""", re.I)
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


class Assignment(NamedTuple):
    """A statement such as `a = b = 1` or `a: int`."""

    statement: Node
    targets: list[Node]
    annotation: Node | None
    value: Node | None
    shown_value: str
    text: str
    last_line: int
    """That of the docstring below it, if it has one."""

    @classmethod
    def of(cls, statement: Node, source: bytes) -> "Assignment":
        first = statement.children[0]
        targets = []
        value: Node | None = first
        while value and value.type == "assignment":
            targets.append(value.children[0])
            value = value.child_by_field_name("right")
        annotation, shown = first.child_by_field_name("type"), flat(value, syntax.MAX_VALUE)
        return cls(statement, targets, annotation, value, shown, *_text_about(statement, source))

    def variable(self, name: str) -> Symbol:
        """What it binds one of its targets to."""
        value, kind, shown = self.value, flat(self.annotation), self.shown_value
        signature = name + (f": {kind}" if kind else "") + (f" = {shown}" if shown else "")
        first_line = self.statement.start_point[0] + 1
        new = Symbol(name, "variable", first_line, self.last_line, [signature], type=kind, default=shown)
        if self.text:
            document(new, self.text)
        add_notes(new, self.annotation)
        if not value:
            return new
        if name == "__slots__":
            new.members = _named_by_strings(value)
        elif value.type == "call":
            _read_call(new, value)
        elif value.type in _LITERALS:
            new.details["made_by"] = "bytes" if _BYTES.match(shown) else _LITERALS[value.type]
        elif value.type in ("identifier", "attribute") and DOTTED.fullmatch(shown):
            new.details["alias"] = shown
        return new


def attributes(statement: Node, constructor: Symbol, source: bytes) -> Iterator[Symbol]:
    """What a statement of `__init__` sets on `self`."""
    if not source.startswith(b"self.", statement.start_byte) or statement.type != "expression_statement":
        return
    assignment = Assignment.of(statement, source)
    for target in map(text_of, assignment.targets):
        holder, _, name = target.partition(".")
        if holder == "self" and name.isidentifier():
            new = assignment.variable(name)
            new.details["instance"], new.default = True, ""
            if (alias := new.details.pop("alias", None)) and not new.type:
                new.type = next((each.type for each in constructor.parameters if each.name == alias), "")
            yield new


def type_alias(statement: Node, source: bytes) -> Symbol:
    name = field_text(statement, "left").partition("[")[0]
    new = Symbol(name, "variable", *syntax.lines_of(statement), [flat(statement, syntax.MAX_VALUE)])
    new.default = flat(statement.child_by_field_name("right"), syntax.MAX_VALUE)
    text, new.last_line = _text_about(statement, source)
    document(new, text)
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
        new.default = "" if default == "..." else default
        if factory:
            new.default = f"{flat(factory, syntax.MAX_VALUE)}()"
        new.details["field"] = {key: flat(named[key]) for key in ("init", "kw_only", "alias") if key in named}
        new.text = new.text or cleandoc(string_value(named.get("description")))
    elif DOTTED.fullmatch(maker):
        new.details["made_by"] = maker
        new.text = new.text or cleandoc(string_value(named.get("doc")))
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


def _text_about(statement: Node, source: bytes) -> tuple[str, int]:
    """The docstring below an assignment, or the `#:` comments above or after it; and the last line of the two."""
    # Asking a node for its neighbour takes time that grows with the file, so the source is looked at first.
    below = statement.next_named_sibling if _STRING_NEXT.match(source, statement.end_byte) else None
    if below and (text := docstring(below)):
        return text, syntax.lines_of(below)[1]
    after = _COMMENT_AFTER.match(source, statement.end_byte)
    text = _comments_above(statement.start_byte, source) or (after[1].decode().strip() if after else "")
    return text, statement.end_point[0] + 1


def _comments_above(start: int, source: bytes) -> str:
    rows: list[bytes] = []
    end = source.rfind(b"\n", max(0, start - 200), start)
    while end > 0:
        row = source[source.rfind(b"\n", 0, end) + 1 : end]
        if not row.lstrip().startswith(b"#:"):
            break
        rows.append(row.lstrip()[2:])
        end -= len(row) + 1
    return cleandoc("\n" + b"\n".join(reversed(rows)).decode()) if rows else ""
