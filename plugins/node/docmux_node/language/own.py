"""A project's own files, and which of them an import means."""

import posixpath
import re
from collections.abc import Mapping

import tree_sitter_typescript
from tree_sitter import Language, Parser

from docmux import DocmuxError, folders_above
from docmux_node.language.bindings import Scope, Walk
from docmux_node.language.grammar import TYPESCRIPT, text_in

_TSX = Language(tree_sitter_typescript.language_tsx())
_ENDINGS = [
    start + suffix for start in ("", "/index") for suffix in (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs")
]


def is_own(specifier: str) -> bool:
    return specifier.startswith((".", "/", "#", "~", "@/"))


class OwnFiles:
    """Each is read when it is first wanted."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self._walks: dict[str, Walk] = {}
        self._paths: dict[Scope, str] = {}

    def walk(self, path: str) -> Walk:
        if path not in self._walks:
            # Only where there is no JSX may `<T>` be a cast.
            grammar = TYPESCRIPT if path.lower().endswith((".ts", ".mts", ".cts")) else _TSX
            walk = self._walks[path] = Walk(Parser(grammar).parse(text_in(path, self._files[path])).root_node)
            self._paths[walk.top] = path
        return self._walks[path]

    def imported(self, specifier: str, importer: Scope) -> Scope | None:
        """The top of the file that is meant. `@/` and `~/` are taken to be a folder above, as is usual."""
        path, stem = self._paths[importer.around(frozenset())], re.sub(r"\.m?jsx?$", "", specifier)
        if specifier.startswith(("@/", "~/")):
            places = [posixpath.join(each, stem[2:]) for each in reversed(list(folders_above(path)))]
        else:
            places = [posixpath.join(posixpath.dirname(path), stem)] if specifier.startswith(".") else []
        paths = (posixpath.normpath(place + ending) for place in places for ending in _ENDINGS)
        try:
            return next((self.walk(each).top for each in paths if each in self._files), None)
        except DocmuxError:
            return None
