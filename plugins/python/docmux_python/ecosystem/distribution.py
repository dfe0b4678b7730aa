"""An installed Python distribution: its README, the documents that it bundles, and its modules."""

import os
import posixpath
import re
import time
from collections.abc import Collection
from functools import cached_property
from typing import Any

from docmux import (
    DocmuxError,
    Document,
    Downloads,
    Draft,
    File,
    Formats,
    Listing,
    Package,
    Remote,
    Root,
    digest,
    unpack_files,
)
from docmux_python.ecosystem.metadata import Metadata, manifest_in
from docmux_python.language.files import SUFFIXES
from docmux_python.language.layout import module_globs
from docmux_python.well_known import NICKNAMES

COMPILED = (".so", ".pyd")
PROSE = (".md", ".mdx", ".rst")
NOT_SERVED = frozenset({"tests", "_vendor", "vendor", "_vendored", "vendored", "node_modules", "__pycache__"})
NOT_MODULES = frozenset({"test", "tests", "doc", "docs", "example", "examples", "scripts", "benchmarks"})
"""Folders of a project that are at times installed by mistake."""
_NOT_PROSE = frozenset({"templates", "static", "data", "test"})
_NOTES = re.compile(r"\.(?:mdx?|rst)$|^docs?/.*\.txt$|^[A-Z]+(?:\.txt)?$")
INSTALLING_SECONDS = 60


class Distribution(Package):
    written_in = "python"

    def __init__(self, formats: Formats, site: Root, folder: str) -> None:
        super().__init__(formats, str(site.resolve(manifest_in(site, folder))))
        metadata = self.metadata = Metadata.read(site, folder)
        self.root = Root(site.path)
        self.name, self.version = metadata.name, metadata.version
        self.origin, self.libraries = metadata.origin, [site.path]
        self._files = [path for path in metadata.files if _is_served(path)]
        tops = metadata.top_level or [self.name.replace("-", "_")]
        self.modules = (
            _modules(metadata.files, self.name) if metadata.files else {name: name for name in tops}
        )
        self.aliases = aliases_of(self.name, self.modules)
        has_api = not metadata.files or any(path.endswith(SUFFIXES) for path in self._files)
        has_guides = any(path.endswith(PROSE) and "/docs/" in path for path in self._files)
        parts = {"readme": metadata.readme, "API": has_api, "guides": has_guides}
        self.parts = [part for part, is_there in parts.items() if is_there]

    @cached_property
    def details(self) -> dict[str, Any]:  # type: ignore[override]
        stems = (path.partition(".")[0] for path in self.metadata.files if path.endswith(COMPILED))
        return {"compiled": sorted(stem.replace("/", ".") for stem in stems)}

    @property
    def is_stubs(self) -> bool:
        return bool(self.modules) and all("-stubs" in place for place in self.modules.values())

    def files(self) -> Listing:
        if self.metadata.files:
            found = Listing({path: self.root.stamp(path) for path in self._files})
            self._check_whole(found)
        else:
            found = self.root.walk(module_globs(self.modules.values(), NOT_SERVED))
        return Listing({self._readme_path(): digest([self.metadata.readme])} | found.stamps, found.problems)

    def find_archive(self) -> Remote:
        from docmux_python.ecosystem.sdists import find_sdist  # Only fetching needs its libraries.

        return find_sdist(self.name, self.version)

    def release_notes(self, downloads: Downloads) -> Root:
        """A wheel has none, and its sdist often has."""

        def fill(draft: Draft) -> None:
            from docmux_python.ecosystem.sdists import download

            unpack_files(download(self.find_archive()), draft, _NOTES.search)

        if not self.origin.has_archive:
            raise DocmuxError("it is not installed from an index")
        return downloads.fetched(["python notes", self.name, self.version], fill)

    def load(self, path: str) -> Document | File:
        if path != self._readme_path():
            return File(self.root, path)
        text = self.metadata.readme
        if path.endswith(".rst"):
            return File(_Readme(self.root, path, text), path)
        summary = self.metadata.stated.get("summary", "")
        return Document(text or f"# {self.name}\n\n{summary}\n", self.name, summary, has_lines=False)

    def _readme_path(self) -> str:
        kind = self.metadata.stated.get("description_content_type", "text/x-rst").lower()
        is_rst = self.metadata.readme and kind.startswith("text/x-rst")
        return "README.rst" if is_rst and not self.formats.lack("README.rst") else "README.md"

    def _check_whole(self, found: Listing) -> None:
        """Refuse a package whose installer is still at work, since half of it would be cached as the whole."""
        if not all(found.stamps.values()):
            age = time.time() - os.path.getmtime(self.root.resolve(self.metadata.folder))
            if age < INSTALLING_SECONDS and not self.root.stamp(f"{self.metadata.folder}/INSTALLER"):
                raise DocmuxError("it is still being installed; search again shortly")


class _Readme(Root):
    """A folder in which a README that only the metadata holds can be read, and so converted, as a file."""

    def __init__(self, site: Root, path: str, text: str) -> None:
        super().__init__(site.path)
        self._readme, self._text = path, text

    def read_text(self, path: str) -> str:
        return self._text if path == self._readme else super().read_text(path)


def _is_served(path: str) -> bool:
    folders = path.split("/")[:-1]
    if NOT_SERVED.intersection(folders) or NOT_MODULES.intersection(folders[:1]):
        return False
    return path.endswith(SUFFIXES) or (
        path.endswith(PROSE) and bool(folders) and _NOT_PROSE.isdisjoint(folders)
    )


def aliases_of(name: str, modules: Collection[str]) -> list[str]:
    public = [each for each in modules if "._" not in f".{each}"]
    return [*public, NICKNAMES[name]] if name in NICKNAMES else public


def _modules(files: Collection[str], project: str) -> dict[str, str]:
    """Its top packages and modules, the main one first. In a shared namespace: such as `google.cloud.storage`."""
    packages = {posixpath.dirname(path) for path in files if path.endswith(("/__init__.py", "/__init__.pyi"))}
    modules: dict[str, str] = {}
    last = "\0"  # The folder of the last one found, whose other files tell nothing new.
    for path in files:
        if path.endswith((*SUFFIXES, *COMPILED)) and not path.startswith(last):
            steps = path.partition(".")[0].split("/")
            tops = (count for count in range(1, len(steps)) if "/".join(steps[:count]) in packages)
            place = "/".join(steps[: next(tops, len(steps))])
            name, last = place.replace("-stubs", "").replace("/", "."), f"{place}/"
            if all(map(str.isidentifier, name.split("."))) and steps[0] not in NOT_MODULES:
                modules.setdefault(name, place)
    own = project.replace("-", "_")
    return dict(
        sorted(modules.items(), key=lambda each: (each[0].lower() != own, each[0][0] == "_", each[0]))
    )
