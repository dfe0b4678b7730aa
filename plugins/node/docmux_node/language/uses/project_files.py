"""A project's own files, and which of them an import means."""

import posixpath
from collections.abc import Mapping

import tree_sitter_typescript
from tree_sitter import Language, Parser

from docmux import DocmuxError, folders_above
from docmux_node.language.parsing.grammar import TYPESCRIPT, as_utf8
from docmux_node.language.uses.scopes import FileScopes, Scope
from docmux_node.manifest import stem

_TSX = Language(tree_sitter_typescript.language_tsx())
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs")
_ENDINGS = [start + suffix for start in ("", "/index") for suffix in _SUFFIXES]


def is_own(specifier: str) -> bool:
    return specifier.startswith((".", "/", "#", "~", "@/"))


class ProjectFiles:
    """Each is parsed when it is first wanted."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self._scopes: dict[str, FileScopes] = {}
        self._paths: dict[Scope, str] = {}

    def scopes(self, path: str) -> FileScopes:
        if path not in self._scopes:
            # Only where there is no JSX may `<T>` be a cast.
            grammar = TYPESCRIPT if path.lower().endswith((".ts", ".mts", ".cts")) else _TSX
            scopes = self._scopes[path] = FileScopes(
                Parser(grammar).parse(as_utf8(path, self._files[path])).root_node
            )
            self._paths[scopes.top] = path
        return self._scopes[path]

    def imported(self, specifier: str, importer: Scope) -> Scope | None:
        """The outermost scope of the file that is meant. `@/` and `~/` are taken to be a folder above, as is usual."""
        path, name = self._paths[importer.around(frozenset())], stem(specifier)
        if specifier.startswith(("@/", "~/")):
            places = [posixpath.join(each, name[2:]) for each in reversed(list(folders_above(path)))]
        else:
            places = [posixpath.join(posixpath.dirname(path), name)] if specifier.startswith(".") else []
        paths = (posixpath.normpath(place + ending) for place in places for ending in _ENDINGS)
        try:
            return next((self.scopes(each).top for each in paths if each in self._files), None)
        except DocmuxError:
            return None
