"""Docstrings that are put together from a module's own strings, as in `f.__doc__ = f"...{_shared_arguments}"`."""

import re
from collections.abc import Mapping
from itertools import count

from tree_sitter import Node

from docmux_python.language.nodes import arguments_of, field_text, string_value, text_of

MAX_LENGTH = 100_000

_FIELD = re.compile(r"(?<!\{)\{(\w*)\}|(\{\{|\}\})")


def expanded(value: Node | None, strings: Mapping[str, Node]) -> str:
    """The text of a literal, an f-string, a name in `strings`, or `.format()` of one. A gap that is not known stays."""
    function = value.child_by_field_name("function") if value and value.type == "call" else None
    if value and function and field_text(function, "attribute") == "format":
        given, named = arguments_of(value)
        values = {str(number): each for number, each in enumerate(given)} | named
        return _fill(_plain(function.child_by_field_name("object"), strings), values, strings)
    text = _plain(value, strings)
    return (
        _fill(text, strings, strings) if value and re.match(r"(?i)r?fr?['\"]", text_of(value)[:3]) else text
    )


def _plain(node: Node | None, strings: Mapping[str, Node]) -> str:
    return string_value(strings.get(text_of(node)) if node and node.type == "identifier" else node)


def _fill(template: str, values: Mapping[str, Node], strings: Mapping[str, Node]) -> str:
    numbers, room = count(), MAX_LENGTH

    def text_for(field: re.Match[str]) -> str:
        nonlocal room
        if field[2]:
            return field[2][0]
        text = _plain(values.get(field[1] or str(next(numbers))), strings) if room > 0 else ""
        room -= len(text)
        return text or field[0]

    return _FIELD.sub(text_for, template)
