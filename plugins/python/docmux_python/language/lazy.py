"""The names that a module imports only when they are asked for, where a table in its code lists them."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from docmux import syntax
from docmux_python.language.nodes import arguments_of, last_name, parts_of, string_value, strings_in

_MODULE = re.compile(r"\.*[\w.]*")

Lazy = tuple[str, str, str, Node]
"""A name, the module that may have it, its name there (none for that module itself), and where that is written."""


def attached(call: Node) -> Iterator[Lazy]:
    """From `lazy_loader.attach(__name__, submodules, submod_attrs)`."""
    if call.type != "call" or last_name(call) != "attach":
        return
    given, named = arguments_of(call)
    named = dict(zip(("package_name", "submodules", "submod_attrs"), given, strict=False)) | named
    if modules := named.get("submodules"):
        yield from ((name, f".{name}", "", modules) for name in strings_in(modules))
    for module, names in _pairs(named.get("submod_attrs")):
        yield from ((name, f".{module}", name, names) for name in strings_in(names))


def tabled(table: Node) -> Iterator[Lazy]:
    """From a dict that `__getattr__` uses: of each name's module, or of each module's names.

    These are guesses at its meaning, which count only if the module turns out to have the name.
    """
    for key, value in _pairs(table):
        strings = strings_in(value)
        if value.type in ("list", "set"):
            yield from ((name, key, name, value) for name in strings)
        elif strings:
            module, _, name = strings[0].partition(":")
            if len(strings) > 1 and strings[1].startswith("."):
                module = strings[1]
            elif len(strings) > 1:
                name = strings[1]
            if _MODULE.fullmatch(module):
                yield key, module, name or key, value


def _pairs(node: Node | None) -> Iterator[tuple[str, Node]]:
    for table in syntax.descendants(node, "dictionary") if node else ():
        for pair in parts_of(table):
            key, value = string_value(pair.child_by_field_name("key")), pair.child_by_field_name("value")
            if key and value:
                yield key, value
