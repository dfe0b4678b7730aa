"""Which of a package's files each of its modules is in."""

import posixpath
from functools import cached_property

from docmux import Symbol, Table
from docmux_python.language.parsing.bindings import choose_bindings

SUFFIXES = (".py", ".pyx", ".pxi", ".pyi")
"""A stub's is last, as a module's source comes before its stub."""
BUILTINS = "builtins"


class Files:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._places = {name or BUILTINS: _stem(place) for name, place in table.code.modules.items()}
        self._names = {place: name for name, place in self._places.items()}
        self._chosen: set[str] = set()

    def top_of(self, name: str) -> str:
        """The name that the package is imported by and that `name` starts with, if any."""
        while name and name not in self._places:
            name = name.rpartition(".")[0]
        return name

    def of(self, name: str) -> list[Symbol]:
        """A module's source and its stub, in that order, as far as it has them."""
        if not (top := self.top_of(name)):
            return []
        place = posixpath.join(self._places[top], *name[len(top) :].split(".")[1:])
        for stem in (posixpath.join(place, "__init__"), place):
            if found := [file for suffix in SUFFIXES if (file := self._read(stem + suffix))]:
                return found
        return []

    def name_of(self, path: str) -> str:
        """The dotted name of the module in a file. Empty if it is in none."""
        place, steps = _stem(path), []
        while place and place not in self._names:
            place, step = posixpath.split(place)
            steps.append(step)
        return ".".join([self._names[place], *reversed(steps)]) if place in self._names else ""

    @cached_property
    def children(self) -> dict[str, dict[str, bool]]:
        """The submodules of each package, and whether each has a file. A namespace package has none."""
        # A `.pxi` file is only a part of another module.
        paths = (
            path for path in self._table.code.paths if path.endswith(SUFFIXES) and not path.endswith(".pxi")
        )
        names = set(map(self.name_of, paths))
        children: dict[str, dict[str, bool]] = {}
        for name in sorted(names.union(self._table.code.details.get("compiled", ())) - {""}):
            has_file = True
            while name:
                name, _, step = name.rpartition(".")
                children.setdefault(name, {}).setdefault(step, has_file)
                has_file = False
        return children

    def _read(self, path: str) -> Symbol | None:
        file = self._table.file(path)
        if file and "conditional" in file.details and path not in self._chosen:
            self._chosen.add(path)
            details = self._table.code.details
            choose_bindings(file, tuple(details.get("version", ())), details.get("platform", ""))
            self._table.adopt(file, None, path)
        return file


def is_standard(symbol: Symbol) -> bool:
    """Whether it is of the standard library, the one package that is read for a version of Python."""
    return "version" in symbol.table.code.details


def _stem(path: str) -> str:
    stem = path.rpartition(".")[0] if path.endswith(SUFFIXES) else path
    return posixpath.dirname(stem) if posixpath.basename(stem) == "__init__" else stem
