"""A module: its README, the documents that it bundles, and its packages."""

import os
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from glob import escape
from pathlib import Path

from docmux import DocmuxError, Formats, Globs, Listing, Origin, Package, Root, Symbol, fields, repository_in
from docmux_go.ecosystem.modfile import MANIFEST, Release
from docmux_go.paths import (
    assumed_name,
    files_by_folder,
    import_path,
    is_internal,
    package_clause,
    without_major,
)

NOT_SERVED = frozenset({"testdata", "vendor", "node_modules"})
LOCAL = "devel"
"""The version of a module that is taken from a folder."""

_GUIDES = ("docs", "doc", "Documentation")
_PSEUDO_VERSION = re.compile(r"[.-]\d{14}-[0-9a-f]{12}")


class Module(Package):
    written_in = "go"
    is_flat = True
    replacement: Release | None = None
    """The other module that a `replace` takes its files from."""
    record: Path | None = None
    """The module cache's `.info` file, which may say what repository it came from."""

    def __init__(
        self, formats: Formats, folder: Path, name: str, version: str, nested: Sequence[str] = ()
    ) -> None:
        """`name` is its module path. `nested` are the folders of other modules in it that have no `go.mod`."""
        # The folder serves as its manifest: not every module has a go.mod, and Go changes none in place.
        super().__init__(formats, os.path.realpath(folder))
        self.root, self.name, self.version, self._nested = Root(folder), name, version, tuple(nested)
        self.is_linked = version == LOCAL
        self.details, self.aliases = {"module": name}, aliases_of(name)
        names = self.root.names("")
        parts = {
            "readme": any(each.lower().startswith("readme") for each in names),
            "API": len(self.modules) > 1 or self.name.isidentifier(),
            "guides": any(
                each.endswith(".md") for name in _GUIDES if name in names for each in self.root.names(name)
            ),
        }
        self.parts = [part for part, is_there in parts.items() if is_there]

    @cached_property
    def modules(self) -> dict[str, str]:  # type: ignore[override]
        """Its path, and the short name of each package, so that `pgxpool.New` needs no index."""
        # A linked module's files may change while its folder's stamp does not, so it gets no cache.
        look = _short_names.__wrapped__ if self.is_linked else _short_names
        found = look(self.manifest, self.manifest_stamp, self.name, self._nested)
        return {self.name: "", **found}

    @cached_property
    def origin(self) -> Origin:  # type: ignore[override]
        stated = {}
        if self.record:
            with suppress(DocmuxError):
                stated = fields.mapping_at(
                    fields.read_json(Root(self.record.parent), self.record.name), "Origin"
                )
        path = without_major(self.replacement.path if self.replacement else self.name)
        repository = repository_in([fields.text_at(stated, "URL")], [f"https://{path}"])[0]
        home = repository.removeprefix("https://")
        folder = fields.text_at(stated, "Subdir") or (path[len(home) + 1 :] if path.startswith(home) else "")
        commit = fields.text_at(stated, "Hash")
        tag = posixpath.join(folder, self.version.removesuffix("+incompatible"))
        is_tagged = not _PSEUDO_VERSION.search(self.version)
        if not repository:
            return Origin()
        return Origin(repository, folder, commit if commit.isalnum() else "", tag=tag if is_tagged else "")

    def files(self) -> Listing:
        return walk(self.root, ["**/*.md"], self._nested)

    def remark(self, symbol: Symbol) -> str:
        return f"This project replaces the module with {self.replacement.path}." if self.replacement else ""


def aliases_of(path: str) -> list[str]:
    """`pgx` and `github.com/jackc/pgx`, for `github.com/jackc/pgx/v5`."""
    plain = without_major(path)
    return list(dict.fromkeys([plain.rpartition("/")[2], plain]))


def walk(root: Root, documents: Sequence[str], nested: Sequence[str]) -> Listing:
    """A module's documents and code. Of its tests, only the files of examples are kept."""
    excluded = ["**/[._]*/**", *(f"{escape(each)}/**" for each in nested)]
    found = root.walk(Globs([*documents, "**/*.go", f"**/{MANIFEST}"], excluded, NOT_SERVED))
    others = tuple(path.removesuffix(MANIFEST) for path in found.stamps if path.endswith(f"/{MANIFEST}"))
    kept = {
        path: stamp
        for path, stamp in found.stamps.items()
        if not path.startswith(others)
        and (not path.endswith("_test.go") or "example" in posixpath.basename(path))
    }
    return Listing(kept, found.problems)


@lru_cache(2048)
def _short_names(place: str, stamp: str, module: str, nested: tuple[str, ...]) -> dict[str, str]:
    """The folder of each public package, by its name. `stamp` is only a part of the cache's key."""
    root = Root(Path(place))
    folders = files_by_folder(walk(root, [], nested).stamps)
    names = {}
    for path in folders.get("", ()):
        with suppress(DocmuxError):
            if (name := package_clause(root.read_text(path))) not in ("", "main"):
                names[name] = ""
                break
    for folder in sorted(folders, key=len):
        if folder and not is_internal(folder):
            names.setdefault(assumed_name(import_path(module, folder)), folder)
    names.pop("", None)
    return names
