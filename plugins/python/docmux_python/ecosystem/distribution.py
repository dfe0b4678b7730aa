"""An installed Python distribution: its README, the documents that it bundles, and its modules."""

import os
import posixpath
import time
from collections.abc import Collection, Sequence

from docmux import DocmuxError, Document, File, Formats, Globs, Listing, Root
from docmux_packages.package import Package, digest
from docmux_packages.python.metadata import Metadata

CODE = (".py", ".pyi")
PROSE = (".md", ".mdx", ".rst")
NOT_SERVED = frozenset({"tests", "_vendor", "vendor", "_vendored", "vendored", "node_modules", "__pycache__"})
NOT_MODULES = frozenset({"test", "tests", "doc", "docs", "example", "examples", "scripts", "benchmarks"})
"""Folders of a project that are at times installed by mistake."""
_NOT_PROSE = frozenset({"templates", "static", "data", "test"})
INSTALLING_SECONDS = 60


class Distribution(Package):
    def __init__(self, formats: Formats, metadata: Metadata, required: Sequence[str]) -> None:
        """`required` are the versions of its own dependencies, whose names it may pass on."""
        super().__init__(formats)
        self.metadata = metadata
        self.root = Root(metadata.site.path)
        self.name, self.version = metadata.name, metadata.version
        self.origin, self.libraries = metadata.origin, [metadata.site.path]
        self._files = [path for path in metadata.files if _is_served(path)]
        self.aliases = _import_names(metadata.files) or self._top_level()
        has_api = not metadata.files or any(path.endswith(CODE) for path in self._files)
        has_guides = any(path.endswith(PROSE) and "/docs/" in path for path in self._files)
        parts = {"readme": metadata.readme, "API": has_api, "guides": has_guides}
        self.parts = [part for part, is_there in parts.items() if is_there]
        hashes = [f"{path} {metadata.files[path]}" for path in sorted(self._files)]
        if metadata.files and all(metadata.files[path] for path in self._files):
            self.identity = digest([self.name, self.version, metadata.readme, *required, *hashes])

    def scan(self) -> Listing:
        if self.metadata.files:
            found = Listing({path: self.root.stamp(path) for path in self._files})
            self._check_whole(found)
        else:
            found = self.root.walk(module_globs("", self._top_level()))
        listing = self.listing(found, self.root)
        return Listing(
            {self._readme_path(): digest([self.metadata.readme])} | listing.stamps, listing.problems
        )

    def load(self, path: str) -> Document | File:
        if path != self._readme_path():
            return File(self.root, path)
        text = self.metadata.readme
        if path.endswith(".rst"):
            return File(_Readme(self.root, path, text), path)
        summary = self.metadata.fields.get("summary", "")
        return Document(text or f"# {self.name}\n\n{summary}\n", self.name, summary, has_lines=False)

    def _readme_path(self) -> str:
        kind = self.metadata.fields.get("description_content_type", "text/x-rst").lower()
        is_rst = self.metadata.readme and kind.startswith("text/x-rst")
        return "README.rst" if is_rst and not self.formats.lack("README.rst") else "README.md"

    def _top_level(self) -> list[str]:
        return self.metadata.top_level or [self.name.replace("-", "_")]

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


def module_globs(folder: str, names: Sequence[str]) -> Globs:
    """The source of the packages and modules of those names in a folder."""
    starts = [posixpath.join(folder, form) for name in names for form in (name, f"_{name}")]
    return Globs([start + rest for start in starts for rest in (".py{,i}", "/**/*.py{,i}")], skip=NOT_SERVED)


def _is_served(path: str) -> bool:
    folders = path.split("/")[:-1]
    if NOT_SERVED.intersection(folders) or NOT_MODULES.intersection(folders[:1]):
        return False
    return path.endswith(CODE) or (path.endswith(PROSE) and bool(folders) and _NOT_PROSE.isdisjoint(folders))


def _import_names(files: Collection[str]) -> list[str]:
    """Its top packages and modules. In a namespace that others share, those are such as `google.cloud.storage`."""
    packages = {posixpath.dirname(path) for path in files if path.endswith(("/__init__.py", "/__init__.pyi"))}
    names = set()
    for path in files:
        if path.endswith((*CODE, ".so", ".pyd")):
            steps = path.partition(".")[0].split("/")
            tops = (count for count in range(1, len(steps)) if "/".join(steps[:count]) in packages)
            names.add(".".join(steps[: next(tops, len(steps))]).replace("-stubs", ""))
    public = (
        name for name in names if all(each.isidentifier() and each[0] != "_" for each in name.split("."))
    )
    return sorted(name for name in public if name.partition(".")[0] not in NOT_MODULES)
