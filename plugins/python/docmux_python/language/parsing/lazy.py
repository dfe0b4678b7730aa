"""The names that a module imports only when they are asked for, where a table in its code lists them."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from docmux import Symbol, syntax
from docmux_python.language.nodes import arguments_of, last_name, parts_of, string_value, strings_in

_IMPORT = re.compile(r"\s++from ([\w.]++) import ([\w, ]+?)(?:  #.*)?")
_MODULE = re.compile(r"\.*[\w.]*")


def from_attach(call: Node) -> Iterator[Symbol]:
    """From `lazy_loader.attach(__name__, submodules, submod_attrs)`."""
    if call.type != "call" or last_name(call) != "attach":
        return
    given, named = arguments_of(call)
    named = dict(zip(("package_name", "submodules", "submod_attrs"), given, strict=False)) | named
    if modules := named.get("submodules"):
        yield from (_import(name, f".{name}", "", _line(modules), "sure") for name in strings_in(modules))
    for module, names in _pairs(named.get("submod_attrs")):
        yield from (_import(name, f".{module}", name, _line(names), "sure") for name in strings_in(names))


def from_table(table: Node) -> Iterator[Symbol]:
    """From a dict that `__getattr__` uses: of each name's module, or of each module's names."""
    for key, value in _pairs(table):
        strings = strings_in(value)
        if value.type in ("list", "set"):
            yield from (_import(name, key, name, _line(value)) for name in strings)
        elif strings:
            module, _, name = strings[0].partition(":")
            if len(strings) > 1 and strings[1].startswith("."):
                module = strings[1]
            elif len(strings) > 1:
                name = strings[1]
            if _MODULE.fullmatch(module):
                yield _import(key, module, name or key, _line(value))


def from_getattr(hook: str, first_line: int) -> Iterator[Symbol]:
    """From a `__getattr__` that compares the name with each that it imports."""
    compared = set(re.findall(r"""["'](\w++)["']""", hook))
    for line, code in enumerate(hook.split("\n"), first_line):
        if found := _IMPORT.fullmatch(code):
            names = (name for name in found[2].split(", ") if name in compared)
            yield from (_import(name, found[1], name, line) for name in names)


def _import(name: str, module: str, target: str, line: int, how: str = "guessed") -> Symbol:
    """One that is guessed counts only if the module turns out to have the name."""
    signature = f"from {module} import {target}" if target else f"from . import {name}"
    details = {"module": module, "target": target, "lazy": how}
    return Symbol(name, "import", line, line, [signature], details=details)


def _line(node: Node) -> int:
    return syntax.lines_of(node)[0]


def _pairs(node: Node | None) -> Iterator[tuple[str, Node]]:
    for table in syntax.descendants(node, "dictionary") if node else ():
        for pair in parts_of(table):
            key, value = string_value(pair.child_by_field_name("key")), pair.child_by_field_name("value")
            if key and value:
                yield key, value
