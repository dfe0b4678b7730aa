"""The names that a module imports only when they are asked for, where a table in its code lists them."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from docmux import syntax
from docmux_python.language.nodes import arguments_of, last_name, parts_of, string_value, strings_in

_IMPORT = re.compile(r"\s++from ([\w.]++) import ([\w, ]+?)(?:  #.*)?")
_MODULE = re.compile(r"\.*[\w.]*")

Lazy = tuple[str, str, str, int]
"""A name, the module that may have it, its name there (none for that module itself), and the line that says so."""


def attached(call: Node) -> Iterator[Lazy]:
    """From `lazy_loader.attach(__name__, submodules, submod_attrs)`."""
    if call.type != "call" or last_name(call) != "attach":
        return
    given, named = arguments_of(call)
    named = dict(zip(("package_name", "submodules", "submod_attrs"), given, strict=False)) | named
    if modules := named.get("submodules"):
        yield from ((name, f".{name}", "", _line(modules)) for name in strings_in(modules))
    for module, names in _pairs(named.get("submod_attrs")):
        yield from ((name, f".{module}", name, _line(names)) for name in strings_in(names))


def tabled(table: Node) -> Iterator[Lazy]:
    """From a dict that `__getattr__` uses: of each name's module, or of each module's names.

    These are guesses at its meaning, which count only if the module turns out to have the name.
    """
    for key, value in _pairs(table):
        strings = strings_in(value)
        if value.type in ("list", "set"):
            yield from ((name, key, name, _line(value)) for name in strings)
        elif strings:
            module, _, name = strings[0].partition(":")
            if len(strings) > 1 and strings[1].startswith("."):
                module = strings[1]
            elif len(strings) > 1:
                name = strings[1]
            if _MODULE.fullmatch(module):
                yield key, module, name or key, _line(value)


def imported_in(hook: str, first_line: int) -> Iterator[Lazy]:
    """From a `__getattr__` that compares the name with each that it imports."""
    compared = set(re.findall(r"""["'](\w++)["']""", hook))
    for line, code in enumerate(hook.split("\n"), first_line):
        if found := _IMPORT.fullmatch(code):
            yield from ((name, found[1], name, line) for name in found[2].split(", ") if name in compared)


def _line(node: Node) -> int:
    return syntax.lines_of(node)[0]


def _pairs(node: Node | None) -> Iterator[tuple[str, Node]]:
    for table in syntax.descendants(node, "dictionary") if node else ():
        for pair in parts_of(table):
            key, value = string_value(pair.child_by_field_name("key")), pair.child_by_field_name("value")
            if key and value:
                yield key, value
