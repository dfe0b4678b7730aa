"""One module's packages, by Go's rules."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from docmux import Api, Symbol, Table, Use
from docmux_go.language import comments
from docmux_go.language.builds import SYSTEMS
from docmux_go.language.members import Members, resolve, typed, underlying
from docmux_go.language.packages import add_examples, is_exported, join_files
from docmux_go.language.parsing import parse_file
from docmux_go.language.uses import uses_in
from docmux_go.paths import assumed_name, exactly, files_by_folder, import_path, is_internal, package_clause

BUILTIN = "builtin"
"""The standard library's package that describes `error`, `append` and their kin."""


class GoApi(Api):
    markdown = staticmethod(comments.markdown)

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._module: str = table.code.details["module"]
        self._files = files_by_folder(table.code.paths)
        self._folders = {import_path(self._module, folder): folder for folder in self._files}
        self._names: dict[str, str] = {}
        self._packages: dict[str, Symbol | None] = {}
        self._members: dict[object, Members] = {}

    @staticmethod
    def parse(path: str, data: bytes) -> tuple[Symbol, str]:
        return parse_file(data)

    @staticmethod
    def uses(files: Mapping[str, bytes]) -> Callable[[str], Iterable[Use]]:
        return lambda path: uses_in(files[path])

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
        # Whoever reads a number, such as a timeout, does not ask for the methods of its type.
        if symbol.kind == "variable" and "form" not in underlying(typed(symbol)).details:
            return {}
        # The public names of `builtin` are those in lower case.
        is_builtin = symbol.kind == "module" and symbol.name == BUILTIN and not self._module
        found = self._all_members(symbol)
        return {
            name: self._with_text(each) for name, each in found.items() if is_exported(name) != is_builtin
        }

    def member(self, symbol: Symbol, name: str) -> Symbol | None:
        found = self._all_members(symbol).get(name)
        return found and self._with_text(found)

    def parameters(self, symbol: Symbol) -> Sequence[Symbol]:
        """A struct takes its own fields, as the keys of a literal."""
        if symbol.kind != "class":
            return symbol.parameters
        members = underlying(symbol).members
        return [each for name, each in members.items() if each.kind == "variable" and is_exported(name)]

    def unexpanded(self, symbol: Symbol) -> Sequence[str]:
        if symbol.kind == "module":
            gap = f"Its files for systems other than {', '.join(SYSTEMS)} are not read."
            return [gap] if symbol.details["is_partial"] else []
        unknown = self._members_of(symbol).unknown
        return [f"It also has the members of `{name}`, which was not found." for name in unknown]

    def resolve(self, symbol: Symbol, name: str) -> Symbol | None:
        file, package = self.table.file(symbol.path), self._package(posixpath.dirname(symbol.path))
        if not (file and package):
            return None
        qualifier, _, last = name.lstrip("*").rpartition(".")
        if not qualifier and last in package.members:
            return package.members[last]
        paths = self._imported_as(qualifier, file) + ([BUILTIN] if name == "error" else [])
        packages = (api._package(api._folders[path]) for path in paths if (api := self._api_of(path)))
        return next((each.members[last] for each in packages if each and last in each.members), None)

    def result(self, symbol: Symbol) -> Symbol | None:
        """Of several results, the first."""
        found = symbol if symbol.kind == "class" else resolve(symbol, symbol.details.get("result_name", ""))
        return found if found and found.kind == "class" else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """The import paths of the public packages that have each name."""
        found = defaultdict(list)
        public = filter(self._is_public, self._folders)
        for path in sorted(public, key=lambda path: (path.count("/"), len(path))):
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

    def _imported_as(self, qualifier: str, file: Symbol) -> list[str]:
        """The import paths that a qualifier may mean in a file. With none, those of its dot imports."""
        imports = file.details["imports"]
        paths = [path for alias, path in imports if alias == (qualifier or ".")]
        if paths or not qualifier:
            return paths
        # Only an imported package's files can say what it is called, so the likeliest is opened first.
        unnamed = [path for alias, path in imports if not alias]
        unnamed.sort(key=lambda path: assumed_name(path) != qualifier)
        return next(([path] for path in unnamed if self._name_at(path) == qualifier), [])

    def _name_at(self, path: str) -> str:
        api = self._api_of(path)
        return api._name_of(api._folders[path]) if api else ""

    def _api_of(self, path: str) -> "GoApi | None":
        """The rules of the module that has the package at an import path."""
        tables = [self.table] if path in self._folders else self.table.imported(exactly(path))
        return next(
            (api for each in tables if isinstance(api := each.api, GoApi) and path in api._folders), None
        )

    def _package(self, folder: str) -> Symbol | None:
        if folder not in self._packages:
            path, files = import_path(self._module, folder), self._files.get(folder, [])
            package = self._packages[folder] = join_files(self.table, self._name_of(folder), path, files)
            if package and not is_internal(folder):
                add_examples(package, filter(None, map(self.table.file, self._examples.get(folder, ()))))
        return self._packages[folder]

    @cached_property
    def _examples(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(each for each in self.table.code.paths if each.endswith("_test.go")):
            found[posixpath.dirname(path)].append(path)
        return found

    def _all_members(self, symbol: Symbol) -> Mapping[str, Symbol]:
        return symbol.members if symbol.kind == "module" else self._members_of(symbol).found

    def _members_of(self, symbol: Symbol) -> Members:
        if symbol.place not in self._members:
            self._members[symbol.place] = Members(typed(symbol))
        return self._members[symbol.place]

    def _with_text(self, symbol: Symbol) -> Symbol:
        """An alias with no comment has that of the type that it names."""
        if "is_alias" in symbol.details and not symbol.text:
            target = resolve(symbol, symbol.details.get("type_name", ""))
            return replace(symbol, text=target.text) if target else symbol
        return symbol
