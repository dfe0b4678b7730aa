"""An installed Node package: its README, the documents that it bundles, and its declarations."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from docmux import DocmuxError, File, Formats, Globs, Listing, Root
from docmux_packages.fields import mapping_at, read_json, text_at
from docmux_packages.node.manifests import MANIFEST, NAME
from docmux_packages.origin import Origin, repository_in, site_in
from docmux_packages.package import Package, digest

MODULES = "node_modules"
_DOCS_FOLDERS = ("docs", "doc", "dist/docs")
_PROSE = ("*.{md,markdown,mdx}", *(f"{folder}/**/*.{{md,markdown,mdx}}" for folder in _DOCS_FOLDERS))
_DECLARATIONS = "**/*.d.{ts,mts,cts}"
# `test` is often a public module, as in `playwright/test`, so only folders at the top are taken for tests.
_NOT_SERVED = ("test/**/*.test*", "**/__tests__/**", "**/compiled/**", "vendor/**", "**/vendored/**")
_ABOUT_THE_PROJECT = re.compile(r"(?:security|governance|contributing|project.charter|agents|claude)\.", re.I)
_VERSION = re.compile(r"[\w.+-]{1,100}", re.A)


class NodePackage(Package):
    def __init__(self, formats: Formats, name: str, folder: Path, reach: Sequence[Path]) -> None:
        """`reach` is the project's real folder, then any others where the packages that it imports are found."""
        super().__init__(formats)
        real = Path(os.path.realpath(folder))
        self.root = Root(real, also=reach)
        self.name = name
        self.fields = read_json(self.root, MANIFEST)
        version = text_at(self.fields, "version")
        self.version = version if _VERSION.fullmatch(version) else ""
        # A link may have come with a clone, and must not be able to have any folder served.
        is_outside = not real.is_relative_to(reach[0])
        if is_outside and MODULES not in real.parts and text_at(self.fields, "name") != name:
            raise DocmuxError(
                "is a link to a folder outside the project that is not that package; link it again"
            )
        self.is_linked = MODULES not in real.parts
        self.origin = self._origin()
        self.aliases = self._aliases()
        self.parts = self._parts()

    @property
    def declares(self) -> str:
        """For an `@types` package, whose types it has."""
        scope, _, name = self.name.partition("/")
        if scope != "@types":
            return ""
        return "@" + name.replace("__", "/") if "__" in name else name

    @cached_property
    def identity(self) -> str:  # type: ignore[override]
        """A hash of its files, as packages of one version may be patched, built from git, or half installed."""
        return "" if self.is_linked else digest(self._contents())

    def scan(self) -> Listing:
        self.root.stamp(MANIFEST)
        # The README of an `@types` package says only how to install it.
        patterns = [_DECLARATIONS] if self.declares else [*_PROSE, _DECLARATIONS]
        found = self.root.walk(Globs(patterns, _NOT_SERVED, skip={MODULES}))
        stamps = {path: each for path, each in found.stamps.items() if not _ABOUT_THE_PROJECT.match(path)}
        return self.listing(Listing(stamps, found.problems), self.root)

    def load(self, path: str) -> File:
        return File(self.root, path)

    def _origin(self) -> Origin:
        stated = text_at(self.fields, "repository") or text_at(self.fields, "repository", "url")
        home = text_at(self.fields, "homepage")
        repository, folder = repository_in([stated], [home, text_at(self.fields, "bugs", "url")])
        folder = text_at(self.fields, "repository", "directory").removeprefix("./").strip("/") or folder
        return Origin(repository, folder, site=site_in([home]))

    def _aliases(self) -> list[str]:
        """The name that it was published by, and `react-query` for `@tanstack/react-query`."""
        scope, _, last = self.name.removeprefix("@").partition("/")
        # A last part such as `core` or `client` says nothing by itself; its scope does.
        short = last if "-" in last else ""
        if last in ("core", "client"):
            short = scope
        names = [self.declares or short, text_at(self.fields, "name")]
        return [name for name in names if name != self.name and NAME.fullmatch(name)]

    def _parts(self) -> list[str]:
        names = [name.lower() for name in self.root.names("")]
        parts = {
            "readme": not self.declares and any(name.startswith("readme.m") for name in names),
            "API": any(".d." in name for name in names) or _has_types(self.fields),
            "guides": any(os.path.isdir(self.root.path / folder) for folder in _DOCS_FOLDERS),
        }
        return [part for part, is_there in parts.items() if is_there]

    def _contents(self) -> Iterator[str | bytes]:
        for path in [MANIFEST, *self.scan().stamps]:
            yield path
            with suppress(DocmuxError):
                yield self.root.read_bytes(path)
        # It may pass on the declarations of its own dependencies.
        for name in filter(NAME.fullmatch, mapping_at(self.fields, "dependencies")):
            for above in (self.root.path, *self.root.path.parents):
                with suppress(DocmuxError):
                    fields = read_json(self.root, str(above / MODULES / name / MANIFEST))
                    yield text_at(fields, "version") if _has_types(fields) else ""
                    break


def _has_types(fields: dict[str, object]) -> bool:
    return "types" in fields or "typings" in fields or ".d." in str(fields.get("exports"))
