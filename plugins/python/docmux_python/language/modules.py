"""The modules of a Python package, and of those that it imports: where they are, and what they hold."""

import posixpath
from dataclasses import dataclass
from importlib.util import decode_source

from docmux import DocmuxError, Globs
from docmux_api.package import Definition, Package, glob_of
from docmux_api.python.layout import SUFFIXES, Home
from docmux_api.python.parsing import Module, parse

_NOT_API = frozenset({"__pycache__", "tests", "node_modules"})


@dataclass
class Pair:
    """A module's source and its stub, in that order. It has at least one."""

    name: str
    files: list[Module]

    @property
    def definition(self) -> Definition:
        return self.files[0].definition

    @property
    def is_package(self) -> bool:
        return posixpath.basename(self.definition.path).startswith("__init__.")


class Modules:
    def __init__(self, package: Package, home: Home) -> None:
        self._package, self._home = package, home
        self._pairs: dict[str, Pair | None] = {}
        self._starred: dict[str, list[tuple[Definition, Pair]]] = {}
        self.by_path: dict[str, tuple[Pair, Module]] = {}

    def names(self) -> list[str]:
        """The names of all the package's modules but its tests."""
        home = self._home
        names = {home.name}
        pattern = posixpath.join(glob_of(home.place), "**/*.{py,pyi}")
        if any(map(self._package.has, self.candidates(home.name)[:2])):
            for path in self._package.root.walk(Globs([pattern], skip=_NOT_API - {home.name})).stamps:
                names.add(self.name_of(path))
        return sorted(names)

    def is_public(self, name: str) -> bool:
        parts = name.split(".")[self._home.name.count(".") :]
        return all(part.isidentifier() and part[0] != "_" and part != "conftest" for part in parts)

    def name_of(self, path: str) -> str:
        """The dotted name of one of the package's own files."""
        inner = posixpath.splitext(path)[0].removeprefix(self._home.place).removesuffix("__init__")
        return ".".join([self._home.name, *filter(None, inner.split("/"))])

    def candidates(self, name: str) -> list[str]:
        """The files that a module could be in: a package's two, then a plain module's two."""
        home = self._home
        if f"{name}.".startswith(f"{home.name}."):
            place = posixpath.join(home.place, *name.split(".")[home.name.count(".") + 1 :])
        else:
            place = posixpath.join(home.base, *name.split("."))
        return [stem + suffix for stem in (posixpath.join(place, "__init__"), place) for suffix in SUFFIXES]

    def get(self, name: str) -> Pair | None:
        if name not in self._pairs:
            paths = self.candidates(name) if name else []
            present = list(filter(self._package.has, paths[:2])) or filter(self._package.has, paths[2:])
            files = [module for path in present if (module := self.read(path))]
            pair = self._pairs[name] = Pair(name, files) if files else None
            if pair:
                pair.definition.name = name
                pair.definition.text = pair.definition.text or files[-1].definition.text
                self.by_path |= {module.definition.path: (pair, module) for module in files}
        return self._pairs[name]

    def imported(self, statement: Definition) -> str:
        """The absolute name of the module that an import reads."""
        relative = statement.module.lstrip(".")
        if not (dots := len(statement.module) - len(relative)):
            return relative
        pair = self.by_path[statement.path][0]
        parts = pair.name.split(".") + (["__init__"] if pair.is_package else [])
        return ".".join(filter(None, [*parts[:-dots], relative])) if dots < len(parts) else ""

    def starred(self, file: Module) -> list[tuple[Definition, Pair]]:
        """Each `import *` of a file that can be followed, with its module."""
        path = file.definition.path
        if path not in self._starred:
            self._starred[path] = [
                (star, pair) for star in file.stars if (pair := self.get(self.imported(star)))
            ]
        return self._starred[path]

    def read(self, path: str) -> Module | None:
        return self._package.read(path, lambda: parse(path, self._source(path)))

    def _source(self, path: str) -> str:
        try:
            return decode_source(self._package.root.read_bytes(path))
        except (SyntaxError, UnicodeError, LookupError):
            raise DocmuxError(
                f"{path}: is not UTF-8 text, nor in an encoding it declares; save it as UTF-8"
            ) from None
