"""One module's packages, by Go's rules."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from docmux import Api, Symbol, Table, Use
from docmux_go.language import comments
from docmux_go.language.builds import SYSTEMS
from docmux_go.language.packages import add_examples, is_exported, join_files
from docmux_go.language.parsing import parse_file
from docmux_go.language.selectors import Selectors
from docmux_go.language.uses import uses_in
from docmux_go.paths import assumed_name, exactly, files_by_folder, import_path, is_internal, package_clause

BUILTIN = "builtin"
"""The standard library's package that describes `error`, `append` and their kin."""
MAX_STEPS = 8
"""From a value to the one that it is made from."""


class GoApi(Api):
    markdown = staticmethod(comments.markdown)

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._module: str = table.code.details["module"]
        self._files = files_by_folder(table.code.paths)
        self._folders = {import_path(self._module, folder): folder for folder in self._files}
        self._names: dict[str, str] = {}
        self._packages: dict[str, Symbol | None] = {}
        self._selectors: dict[object, Selectors] = {}

    @staticmethod
    def parse(path: str, data: bytes) -> tuple[Symbol, str]:
        return parse_file(data)

    @staticmethod
    def uses(path: str, data: bytes) -> Iterable[Use]:
        return uses_in(data)

    def roots(self) -> Iterable[str]:
        """Each package's import path, and its name too if no other of the module has that."""
        names = [name for name, paths in self._by_name.items() if len(paths) == 1]
        return list(dict.fromkeys([*names, *filter(self._is_public, self._folders)]))

    def root(self, name: str) -> Symbol | None:
        path = name.removesuffix("/")
        if path not in self._folders and name.isidentifier() and len(self._by_name.get(name, ())) == 1:
            [path] = self._by_name[name]
        return self._package(self._folders[path]) if self._is_public(path) else None

    def spellings(self, name: str) -> Sequence[str]:
        """`rand.Int` may be in `math/rand` or in `crypto/rand`."""
        first, dot, rest = name.partition(".")
        paths = self._by_name.get(first, ()) if first.isidentifier() else ()
        return [f"{path}{dot}{rest}" for path in paths] if len(paths) > 1 else [name]

    def members(self, symbol: Symbol) -> Mapping[str, Symbol]:
        is_builtin = symbol.kind == "module" and symbol.name == BUILTIN and not self._module
        # Whoever reads a number, such as a timeout, does not ask for the methods of its type.
        *_, type = Selectors(_resolve).underlying(_typed(symbol))
        found = {} if symbol.kind == "variable" and "form" not in type.details else self._all_members(symbol)
        return {name: self._shown(each) for name, each in found.items() if is_exported(name) != is_builtin}

    def member(self, symbol: Symbol, name: str) -> Symbol | None:
        found = self._all_members(symbol).get(name)
        return found and self._shown(found)

    def parameters(self, symbol: Symbol) -> Sequence[Symbol]:
        """A struct takes its own fields, as the keys of a literal."""
        if symbol.kind != "class":
            return symbol.parameters
        *_, last = Selectors(_resolve).underlying(symbol)
        return [each for name, each in last.members.items() if each.kind == "variable" and is_exported(name)]

    def unexpanded(self, symbol: Symbol) -> Sequence[str]:
        if symbol.kind == "module":
            systems = ", ".join(SYSTEMS)
            return [f"Its files for systems other than {systems} are not read."] * symbol.details[
                "is_partial"
            ]
        unknown = self._selected(symbol).unknown
        return [f"It also has the members of `{name}`, which was not found." for name in unknown]

    def resolve(self, symbol: Symbol, name: str) -> Symbol | None:
        file, package = self.table.file(symbol.path), self._package(posixpath.dirname(symbol.path))
        if not (file and package):
            return None
        qualifier, _, last = name.lstrip("*").rpartition(".")
        if not qualifier and last in package.members:
            return package.members[last]
        imports = file.details["imports"]
        paths = [path for alias, path in imports if alias == (qualifier or ".")]
        paths += [BUILTIN] if name == "error" else []
        if qualifier and not paths:
            # Only an imported package's files can say what it is called, so the likeliest is opened first.
            paths = sorted(
                (path for alias, path in imports if not alias),
                key=lambda path: assumed_name(path) != qualifier,
            )
            paths = next(([path] for path in paths if self._name_at(path) == qualifier), [])
        packages = (api._package(api._folders[path]) for path in paths if (api := self._provider(path)))
        return next((each.members[last] for each in packages if each and last in each.members), None)

    def result(self, symbol: Symbol) -> Symbol | None:
        """Of several results, the first."""
        found = symbol if symbol.kind == "class" else _resolve(symbol, symbol.details.get("gives", ""))
        return found if found and found.kind == "class" else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """The import paths of the public packages that have each name."""
        found = defaultdict(list)
        for path in sorted(
            filter(self._is_public, self._folders), key=lambda path: (path.count("/"), len(path))
        ):
            found[self._name_of(self._folders[path])].append(path)
        # An experiment, such as a next major version, does not take a name from the package that everyone has.
        for name, paths in found.items():
            if len(paths) > 1:
                found[name] = [each for each in paths if not self._is_experiment(each)] or paths
        return dict(found)

    def _is_experiment(self, path: str) -> bool:
        return "\n//go:build goexperiment." in self.table.text(self._files[self._folders[path]][0])

    def _is_public(self, path: str) -> bool:
        folder = self._folders.get(path)
        return folder is not None and not is_internal(folder) and self._name_of(folder) not in ("", "main")

    def _name_of(self, folder: str) -> str:
        if folder not in self._names:
            names = (package_clause(self.table.text(path)) for path in self._files.get(folder, ()))
            # A generator, kept out of the build by some tag, may lie among a package's files.
            self._names[folder] = next((name for name in names if name not in ("", "main")), "")
        return self._names[folder]

    def _name_at(self, path: str) -> str:
        api = self._provider(path)
        return api._name_of(api._folders[path]) if api else ""

    def _provider(self, path: str) -> "GoApi | None":
        tables = [self.table] if path in self._folders else self.table.imported(exactly(path))
        return next(
            (api for each in tables if isinstance(api := each.api, GoApi) and path in api._folders), None
        )

    def _package(self, folder: str) -> Symbol | None:
        if folder not in self._packages:
            path, files = import_path(self._module, folder), self._files.get(folder, [])
            package = self._packages[folder] = join_files(self.table, self._name_of(folder), path, files)
            if package and not is_internal(folder):
                add_examples(
                    package, list(filter(None, map(self.table.file, self._examples.get(folder, ()))))
                )
        return self._packages[folder]

    @cached_property
    def _examples(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(each for each in self.table.code.paths if each.endswith("_test.go")):
            found[posixpath.dirname(path)].append(path)
        return found

    def _all_members(self, symbol: Symbol) -> Mapping[str, Symbol]:
        return symbol.members if symbol.kind == "module" else self._selected(symbol).members

    def _selected(self, symbol: Symbol) -> Selectors:
        if symbol.place not in self._selectors:
            self._selectors[symbol.place] = Selectors(_resolve).collect(_typed(symbol))
        return self._selectors[symbol.place]

    def _shown(self, symbol: Symbol) -> Symbol:
        """An alias with no comment has that of the type that it names."""
        if "is_alias" in symbol.details and not symbol.text:
            target = _resolve(symbol, symbol.details.get("is", ""))
            return replace(symbol, text=target.text) if target else symbol
        return symbol


def _resolve(symbol: Symbol, name: str) -> Symbol | None:
    return symbol.api.resolve(symbol, name) if name else None


def _typed(symbol: Symbol) -> Symbol:
    """What says the type of a value that is made from another, or by a call."""
    for _ in range(MAX_STEPS):
        source = symbol.details.get("from", "")
        found = _resolve(symbol, source.removesuffix("()"))
        found = found.api.result(found) if found and source.endswith("()") else found
        if not found:
            break
        symbol = found
    return symbol
