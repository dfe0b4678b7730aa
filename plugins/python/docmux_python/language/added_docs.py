"""The docstrings that a package gives to its compiled objects when it runs, by NumPy's `add_newdoc` convention."""

from dataclasses import replace
from functools import cached_property

from docmux import Symbol
from docmux_python.language.classes import class_of
from docmux_python.language.docstrings.sections import document
from docmux_python.language.modules import Modules


class AddedDocs:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules

    def given_to(self, symbol: Symbol) -> Symbol:
        """A stub's symbol with the text that is added to it, if it has none of its own."""
        if not symbol.text and symbol.path.endswith(".pyi"):
            for module, name, text in self._by_last_name.get(symbol.name, ()):
                if (found := self._find(module, name)) and found.place == symbol.place:
                    return _with_docstring(symbol, text)
        return symbol

    @cached_property
    def _by_last_name(self) -> dict[str, list[tuple[str, str, str]]]:
        table = self._modules.table
        paths = sorted(path for path in table.code.paths if "add_newdoc" in path and path.endswith(".py"))
        docs: dict[str, list[tuple[str, str, str]]] = {}
        for file in filter(None, map(table.file, paths)):
            for module, name, text in file.details.get("added_docs", ()):
                docs.setdefault(name.rpartition(".")[2], []).append((module, name, text))
        return docs

    def _find(self, module_name: str, name: str) -> Symbol | None:
        owner, _, last = name.rpartition(".")
        module = self._modules.get(module_name)
        found = module.find(owner or last).run() if module else None
        if found and owner:
            return class_of(found).member(last) if found.kind == "class" else None
        return found


def _with_docstring(symbol: Symbol, text: str) -> Symbol:
    copy = replace(symbol, parameters=[replace(each) for each in symbol.parameters])
    document(copy, text)
    for each in copy.parameters:
        if not each.owner:
            symbol.table.adopt(each, symbol)
    return copy
