"""Modules, and what their names lead to once imports are followed."""

import sys
from dataclasses import replace
from functools import cached_property
from typing import Any

from docmux import Symbol, Table
from docmux_python.language.files import BUILTINS, Files, is_standard
from docmux_python.language.merging import with_stub
from docmux_python.language.tasks import Steps, task

# What these make is there for the module's own use, though its name has no underscore.
_PLUMBING = ("TypeVar", "ParamSpec", "TypeVarTuple", "getLogger")


class Modules:
    """The modules that one package can import."""

    def __init__(self, table: Table) -> None:
        self.table, self.files = table, Files(table)
        self._modules: dict[str, Module | None] = {}
        self._others: dict[str, list[Modules]] = {}
        self._by_path: dict[str, Module] = {}

    def get(self, name: str) -> "Module | None":
        if name not in self._modules:
            self._modules[name] = self._find(name) if name else None
        return self._modules[name]

    def holding(self, symbol: Symbol) -> "Module":
        """The module that one of this package's symbols is, or is written in."""
        if "fileless" in symbol.details and (named := self.get(symbol.details["fileless"])):
            return named
        if symbol.path not in self._by_path:
            name, file = self.files.name_of(symbol.path), self.table.file(symbol.path)
            self._by_path[symbol.path] = self.get(name) or Module(name, [file or symbol], self)
        return self._by_path[symbol.path]

    def providers(self, name: str) -> list["Modules"]:
        """The packages that may have a part of a module, this one first."""
        top = self.files.top_of(name)
        key = top or name
        if key not in self._others:
            tables = self.table.imported("" if key == BUILTINS else key)
            self._others[key] = [modules_of(each) for each in tables if each is not self.table]
        return [self, *self._others[key]] if top else self._others[key]

    def _find(self, name: str) -> "Module | None":
        providers = self.providers(name)
        source = stub = None
        for provider in providers:
            for file in provider.files.of(name):
                if file.path.endswith(".pyi"):
                    stub = stub or file
                else:
                    source = source or file
        if files := [each for each in (source, stub) if each]:
            # Its own package makes it, so that all who import it get one and the same.
            home = modules_of(files[0].table)
            return Module(name, files, self) if home is self else home.get(name)
        parent, _, last = name.rpartition(".")
        holder = next((each for each in providers if last in each.files.children.get(parent, ())), None)
        if not holder and last in self.files.children.get(parent, ()):
            holder = self
        return Module(name, [], holder) if holder else None


def modules_of(table: Table) -> Modules:
    modules: Modules = table.api.modules  # type: ignore[attr-defined]
    return modules


def module_of(symbol: Symbol) -> "Module":
    return modules_of(symbol.table).holding(symbol)


class Module:
    def __init__(self, name: str, files: list[Symbol], home: Modules) -> None:
        """`files` are its source and its stub, in that order. A namespace or a compiled module has neither."""
        self.name, self.files, self.home = name, files, home
        self.memo: dict[object, Any] = {}

    @cached_property
    def symbol(self) -> Symbol:
        if self.files:
            first, last = self.files[0], self.files[-1]
            return first if first.text or not last.text else replace(first, text=last.text)
        parent, _, last_step = self.name.rpartition(".")
        above = next(iter(self.home.files.of(parent)), None)
        return self.home.table.adopt(Symbol(last_step, "module", details={"fileless": self.name}), above)

    @cached_property
    def is_package(self) -> bool:
        return not self.files or any(map(_is_init, self.files))

    def submodule(self, name: str) -> Symbol | None:
        found = self.home.get(f"{self.name}.{name}") if self.is_package and name.isidentifier() else None
        return found.symbol if found else None

    def submodules(self) -> list[str]:
        """The names of those that have a file."""
        providers = self.home.providers(self.name) if self.is_package else []
        return [
            name for each in providers for name, has in each.files.children.get(self.name, {}).items() if has
        ]

    @task
    def look_up(self, name: str) -> Steps[Symbol | None]:
        """What `from module import name` gives. An import that cannot be followed gives itself."""
        bound = []
        for file in self.files:
            own, starred = file.members.get(name), None
            is_fallback = own and own.kind == "variable" and "fallback" in own.details
            if "stars" in file.details and (not own or is_fallback):
                starred = yield from self.from_stars(file, name)
            if is_fallback and name in self.files[-1].members and file is not self.files[-1]:
                own = None
            bound.append((yield from self.followed(own)) if own and not starred else starred)
        found = [each for each in bound if each]
        if not found or all(each.kind == "import" for each in found):
            return self.submodule(name) or next(iter(found), None)
        if is_standard(found[0]) and not is_standard(found[-1]):
            return found[-1]  # The source replaces that import when it runs, and the stub knows with what.
        return with_stub(found[0], found[-1]) if len(found) > 1 else found[0]

    @task
    def find(self, dotted: str) -> Steps[Symbol | None]:
        """What a dotted name in its code stands for."""
        first, *steps = dotted.split(".")
        found = yield from self.look_up(first)
        # A package's code does not see its submodules unless it imports them.
        if not found or (found.kind == "module" and not steps and not self.binds(first)):
            builtins = self.home.get(BUILTINS)
            found = (yield from builtins.look_up(first)) if builtins else None
        return (yield from descend(found, steps))

    def binds(self, name: str) -> bool:
        return any(name in file.members for file in self.files)

    def followed(self, symbol: Symbol) -> Steps[Symbol | None]:
        """What one of its bindings stands for."""
        if symbol.kind == "import":
            found = yield from self._imported(symbol)
            is_guess = symbol.details.get("lazy") == "guessed"
            return found or (None if is_guess else symbol)
        if (alias := symbol.details.get("alias")) and not symbol.text and alias != symbol.name:
            found = yield from self.find(alias)
            # Two constants with one value are still two things.
            if found and found.kind not in ("variable", "import"):
                return found
        return symbol

    def _imported(self, statement: Symbol) -> Steps[Symbol | None]:
        written, target = statement.details["module"], statement.details["target"]
        source = self.imported_by(statement, written)
        if not source and "lazy" in statement.details:
            source = self.imported_by(statement, f".{written}")
        if not (source and target):
            return source.symbol if source else None
        if source is self and target == statement.name:
            return self.submodule(target)
        # An import that comes back round to itself can only mean the submodule.
        found = (yield from source.look_up(target)) or source.submodule(target)
        # One that leads nowhere is shown where users meet it.
        return None if found and found.kind == "import" and found.table is not statement.table else found

    def from_stars(self, file: Symbol, name: str) -> Steps[Symbol | None]:
        """What a file's `import *` statements bind a name to. The last one wins."""
        unlisted = []
        for written, _ in reversed(file.details.get("stars", ())):
            if source := self.imported_by(file, written):
                if name in source.listed:
                    if found := (yield from source.look_up(name)):
                        return found
                elif not (source.has_complete_all or name.startswith("_")):
                    exports = (yield from source.exports()) or ()
                    if name in exports and (found := (yield from source.look_up(name))):
                        return found
                    unlisted.append(source)
        # With no `__all__`, a star also brings what the module itself only imports.
        for source in unlisted:
            if found := (yield from source.look_up(name)):
                return found
        return None

    def absolute(self, within: Symbol, written: str) -> str:
        """The full name of a module, from how an import in one of its files writes it."""
        relative = written.lstrip(".")
        if not (dots := len(written) - len(relative)):
            return relative
        parts = self.name.split(".") + ["__init__"] * _is_init(within)
        return ".".join(filter(None, [*parts[:-dots], relative])) if dots < len(parts) else ""

    def imported_by(self, within: Symbol, written: str) -> "Module | None":
        """The module that an import in one of its files names."""
        return self.home.get(self.absolute(within, written))

    @cached_property
    def listed(self) -> dict[str, None]:
        """What `__all__` is seen to hold."""
        return {name: None for file in self.files for name, _ in file.details.get("all", ())}

    @cached_property
    def has_complete_all(self) -> bool:
        return any("all" in file.details and "computed" not in file.details for file in self.files)

    @task
    def exports(self) -> Steps[dict[str, None]]:
        """Its public names, less those of submodules."""
        names = dict(self.listed)
        for file in () if self.has_complete_all else self.files:
            for written, _ in file.details.get("stars", ()):
                if source := self.imported_by(file, written):
                    exports = (yield from source.exports()) or ()
                    names |= dict.fromkeys(name for name in exports if not name.startswith("_"))
            names |= dict.fromkeys(self._public_names(file))
        return names

    def _public_names(self, file: Symbol) -> list[str]:
        """The names that a file offers where `__all__` does not say."""
        only_imports = all(
            each.kind == "import" or name.endswith("__") for name, each in file.members.items()
        )
        names = []
        for name, each in file.members.items():
            if name.isidentifier() and name[0] != "_":
                is_plumbing = each.details.get("made_by", "").endswith(_PLUMBING)
                if self._passes_on(each, only_imports) if each.kind == "import" else not is_plumbing:
                    names.append(name)
        return names

    def _passes_on(self, statement: Symbol, only_imports: bool) -> bool:
        """Whether an import is there for users: it is marked so, or its file is there to gather names."""
        name = statement.name
        if "lazy" in statement.details or statement.signatures[0].endswith(f" {name} as {name}"):
            return True
        if not (statement.details["target"] and (self.is_package or only_imports)):
            return False
        top = self.absolute(statement, statement.details["module"]).partition(".")[0]
        is_own = top.lstrip("_") == self.name.partition(".")[0].lstrip("_")
        return (is_own and self.is_package) or (only_imports and top not in sys.stdlib_module_names)


def descend(found: Symbol | None, steps: list[str]) -> Steps[Symbol | None]:
    """Follow further steps of a dotted name, through modules and what classes define themselves."""
    for step in steps:
        if found and found.kind == "module":
            found = yield from module_of(found).look_up(step)
        else:
            found = found.members.get(step) if found else None
    return found


def _is_init(symbol: Symbol) -> bool:
    return symbol.path.rpartition("/")[2].startswith("__init__.")
