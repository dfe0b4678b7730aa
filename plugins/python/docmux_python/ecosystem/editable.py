"""A Python package that is installed from its own working folder, and so changes."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.request import url2pathname

from docmux import DocmuxError, File, Formats, Listing, Root
from docmux_packages.fields import text_at
from docmux_packages.package import Package
from docmux_packages.python.distribution import NOT_MODULES, module_globs
from docmux_packages.python.metadata import Metadata

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_PROSE = ("README", "CHANGELOG", "docs/**/*", "doc/**/*")
_MAPPING = re.compile(r"^MAPPING\b.*", re.M)


class Editable(Package):
    is_linked = True

    def __init__(self, formats: Formats, metadata: Metadata) -> None:
        super().__init__(formats)
        self.name, self.version = metadata.name, metadata.version
        url = text_at(metadata.direct_url, "url")
        if not url.startswith("file:///"):
            raise DocmuxError("is installed from a folder that is not on this machine; install it again")
        self.root = Root(Path(url2pathname(url.removeprefix("file://"))))
        # The environment may have come with a clone, and must not be able to have any folder served.
        if not any(self.root.stamp(name) for name in _PROJECT_FILES):
            raise DocmuxError("is installed from a folder that is not a Python project; install it again")
        self._top_level = metadata.top_level
        folders = dict.fromkeys(self._inside(each) for each in _import_folders(metadata))
        self._folders = [each for each in folders if each is not None] or ["src", ""]
        self.aliases = [name for folder in self._folders for name in self._modules(folder)]
        self.parts = ["readme", "API", "guides"] if self.root.stamp("docs") else ["readme", "API"]

    def scan(self) -> Listing:
        found = self.formats.prose(self.root, _PROSE)
        for folder in self._folders:
            found.stamps.update(self.root.walk(module_globs(folder, self._modules(folder))).stamps)
        return self.listing(found, self.root)

    def load(self, path: str) -> File:
        # A module's name starts at the folder that is on the import path.
        for folder in self._folders:
            if folder and path.startswith(f"{folder}/"):
                return File(Root(self.root.resolve(folder)), path.removeprefix(f"{folder}/"))
        return File(self.root, path)

    def _inside(self, place: str) -> str | None:
        """A folder's path from the project, if it lies in it."""
        try:
            inner = self.root.resolve(place).relative_to(self.root.real)
        except DocmuxError:
            return None
        return "/".join(inner.parts)

    def _modules(self, folder: str) -> list[str]:
        names = dict.fromkeys(name.removesuffix(".py") for name in self.root.names(folder))
        public = [
            name for name in names if name.isidentifier() and name[0] != "_" and name not in NOT_MODULES
        ]
        if self._top_level:
            return [name for name in public if name in self._top_level]
        # The project's own folder holds much besides its modules.
        own = self.name.replace("-", "_")
        return [name for name in public if folder or name == own or self.root.stamp(f"{name}/__init__.py")]


def _import_folders(metadata: Metadata) -> Iterator[str]:
    """The folders that the installer has made importable, by a `.pth` file or by setuptools' finder."""
    for path in metadata.files:
        with suppress(DocmuxError):
            if path.endswith(".pth"):
                yield from filter(os.path.isabs, map(str.strip, metadata.site.read_text(path).splitlines()))
            elif path.endswith("_finder.py") and (line := _MAPPING.search(metadata.site.read_text(path))):
                for module in re.findall(r": '([^']+)'", line[0]):
                    yield os.path.dirname(module.replace("\\\\", "\\"))
