"""A project's own files, and which of them an import means."""

import posixpath
from collections.abc import Iterator, Mapping

from docmux import DocmuxError, folders_above
from docmux_python.language.nodes import as_utf8, tree_of
from docmux_python.language.uses.scopes import FileScopes, Scope


class ProjectFiles:
    """Each is parsed when it is first wanted."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self._scopes: dict[str, FileScopes] = {}
        self._paths: dict[Scope, str] = {}

    def scopes(self, path: str) -> FileScopes:
        if path not in self._scopes:
            scopes = self._scopes[path] = FileScopes(tree_of(as_utf8(path, self._files[path])))
            self._paths[scopes.top] = path
        return self._scopes[path]

    def file_around(self, scope: Scope) -> FileScopes:
        return self._scopes[self._path_of(scope)]

    def top_of(self, place: str) -> Scope | None:
        """The outermost scope of a module, which is given as a path with no suffix."""
        try:
            return self.scopes(path).top if (path := self._file_at(place)) else None
        except DocmuxError:
            return None

    def place_of(self, module: str, importer: Scope) -> str | None:
        """Where a module is, if it is the project's own."""
        path, name = self._path_of(importer), module.lstrip(".")
        dots = len(module) - len(name)
        starts = [posixpath.join(path, *[".."] * dots)] if dots else self._starts(path)
        places = (posixpath.normpath(posixpath.join(each, *name.split("."))) for each in starts)
        return next((each for each in places if dots or self._file_at(each)), None)

    def has(self, place: str) -> bool:
        return bool(self._file_at(place))

    def _starts(self, path: str) -> Iterator[str]:
        """The folders that its absolute imports may start from: those around it that are no package."""
        for folder in folders_above(path):
            if posixpath.join(folder, "__init__.py") not in self._files:
                yield from (folder, posixpath.join(folder, "src"))

    def _file_at(self, place: str) -> str | None:
        paths = (posixpath.normpath(each) for each in (f"{place}/__init__.py", f"{place}.py"))
        return next((each for each in paths if each in self._files), None)

    def _path_of(self, scope: Scope) -> str:
        while scope.outer:
            scope = scope.outer
        return self._paths[scope]
