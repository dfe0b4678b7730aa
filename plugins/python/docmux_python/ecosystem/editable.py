"""A Python package that is installed from its own working folder, and so changes."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from docmux import DocmuxError, Listing, Package, Root, fields
from docmux_python.ecosystem.distribution import NOT_MODULES, NOT_SERVED, Distribution, aliases_of
from docmux_python.language.layout import module_globs

MAX_NAMESPACE_DEPTH = 3

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_PROSE = ("README", "CHANGELOG", "docs/**/*", "doc/**/*")
_NOT_MODULES = NOT_MODULES | NOT_SERVED | {"setup", "conftest", "noxfile", "build", "dist", "venv"}
_MAPPING = re.compile(r"^MAPPING\b.*", re.M)
_MAPPED = re.compile(r"'([\w.]+)'[:,] '([^']+)'")


class Editable(Package):
    written_in = "python"
    is_linked = True

    def __init__(self, record: Distribution) -> None:
        """`record` is what the installer left in the environment."""
        super().__init__(record.formats, record.manifest)
        self.manifest_stamp, self.metadata = record.manifest_stamp, record.metadata
        self.name, self.version = record.name, record.version
        url = fields.text_at(self.metadata.direct_url, "url")
        if not url.startswith("file:///"):
            raise DocmuxError("is installed from a folder that is not on this machine; install it again")
        from urllib.request import url2pathname  # It is slow to import, and seldom needed.

        self.root = Root(Path(url2pathname(url.removeprefix("file://"))))
        # The environment may have come with a clone, and must not be able to have any folder served.
        if not any(self.root.stamp(name) for name in _PROJECT_FILES):
            raise DocmuxError("is installed from a folder that is not a Python project; install it again")
        self.modules = (
            dict(self._installed_modules()) or dict(self._in_folder("src")) or dict(self._in_folder(""))
        )
        self.aliases = aliases_of(self.name, self.modules)
        self.parts = ["readme", "API", "guides"] if self.root.stamp("docs") else ["readme", "API"]

    def files(self) -> Listing:
        found = self.formats.prose(self.root, _PROSE)
        code = self.root.walk(module_globs(self.modules.values(), NOT_SERVED))
        return Listing(found.stamps | code.stamps, [*found.problems, *code.problems])

    def _installed_modules(self) -> Iterator[tuple[str, str]]:
        """Those that the installer has made importable: by a folder in a `.pth` file, or by a finder's table."""
        for path in self.metadata.files:
            text = ""
            with suppress(DocmuxError):
                text = self.metadata.site.read_text(path) if path.endswith((".pth", ".py")) else ""
            if path.endswith(".pth"):
                for folder in map(self._inside, filter(os.path.isabs, map(str.strip, text.splitlines()))):
                    yield from self._in_folder(folder) if folder is not None else ()
            else:
                # setuptools writes a dict, and hatchling and PDM a call for each module.
                for line in [*_MAPPING.findall(text), *re.findall(r"\.map_module\(.*", text)]:
                    for name, target in _MAPPED.findall(line):
                        if (place := self._inside(target.replace("\\\\", "\\"))) is not None:
                            yield name, place.removesuffix(".py").removesuffix("/__init__")

    def _inside(self, place: str) -> str | None:
        """A path from the project, if it lies in it."""
        try:
            inner = self.root.resolve(place).relative_to(self.root.real)
        except DocmuxError:
            return None
        return "/".join(inner.parts)

    def _in_folder(self, folder: str) -> Iterator[tuple[str, str]]:
        """The modules in a folder that is on the import path."""
        own = self.name.replace("-", "_")
        names = dict.fromkeys(name.removesuffix(".py") for name in self.root.names(folder))
        tops = [
            name for name in names if name.isidentifier() and name[:2] != "__" and name not in _NOT_MODULES
        ]
        if stated := self.metadata.top_level:
            tops = [name for name in tops if name.lstrip("_") in stated or name in stated]
        elif not folder:
            # The project's own folder holds much besides its modules.
            packages = [
                name for name in tops if own.startswith(name) or self.root.stamp(f"{name}/__init__.py")
            ]
            tops = packages or [name for name in tops if self.root.stamp(f"{name}.py")]
        pending = sorted(tops, key=lambda name: name != own)
        for name in pending:
            place = posixpath.join(folder, *name.split("."))
            inside = self.root.names(place)
            if any(each.endswith((".py", ".pyi")) for each in inside) or self.root.stamp(f"{place}.py"):
                yield name, place
            elif name.count(".") < MAX_NAMESPACE_DEPTH:
                pending += [
                    f"{name}.{each}" for each in inside if each.isidentifier() and each not in _NOT_MODULES
                ]
