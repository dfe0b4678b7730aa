"""A Node package's `package.json`: the modules that it lets users import, and their declaration files."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from docmux import DocmuxError, Root

NAME = "package.json"
SUFFIXES = (".d.ts", ".d.mts", ".d.cts")

_CONDITIONS = ("types", "import", "node", "default", "require")
_EXTENSION = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
# Without `exports` any file can be imported, but those in such a folder are not meant to be.
_INTERNAL = re.compile(r"(?:dist|lib|build|src|out|es|esm|cjs|ts\d[\d.]*|tests?)/")


def stem(path: str) -> str:
    return _EXTENSION.sub("", path)


@dataclass
class Manifest:
    folder: str
    fields: dict[str, Any]

    @classmethod
    def read(cls, root: Root, folder: str) -> "Manifest":
        """A folder's manifest. If it is missing or broken it is empty, and the package is read by its files' names."""
        try:
            fields = json.loads(root.read_text(posixpath.join(folder, NAME)))
        except (DocmuxError, ValueError, RecursionError):
            fields = None
        return cls(folder, fields if isinstance(fields, dict) else {})

    @property
    def name(self) -> str:
        """As it is imported: `@types/a__b` declares `@a/b`."""
        name = self._text("name")
        declared = name.removeprefix("@types/")
        return "@" + declared.replace("__", "/") if declared != name and "__" in declared else declared

    def targets(self, subpath: str) -> list[str]:
        """The files that may be meant by `.` or `./name`, the best first."""
        exports = self._exports()
        if exports is None:
            mains = [self._text(key) for key in ("types", "typings", "main")]
            found = [*filter(None, mains), "index"] if subpath == "." else [subpath]
        elif subpath in exports:
            found = list(_leaves(exports[subpath]))
        else:
            # Of the patterns that fit, Node takes the one with the longest start.
            fitting = (key for key in exports if "*" in key and _starred(key, subpath))
            key = max(fitting, key=lambda each: (each.index("*"), len(each)), default="")
            found = [each.replace("*", _starred(key, subpath)) for each in _leaves(exports.get(key))]
        return [posixpath.normpath(posixpath.join(self.folder, each)) for each in found]

    def subpaths(self, files: list[str], has: Callable[[str], bool]) -> list[str]:
        """What users may import. `files` are the package's declarations, relative to its folder."""
        exports = self._exports()
        if exports is None:
            is_types = self._text("name").startswith("@types/")
            main = stem(self.targets(".")[0]).removeprefix(f"{self.folder}/")
            stems = [stem(file) for file in files if not _INTERNAL.match(file) and stem(file) != main]
            runnable = [each for each in stems if is_types or has(posixpath.join(self.folder, f"{each}.js"))]
            return [".", *(f"./{each}".removesuffix("/index") for each in runnable)]
        found = [key for key in exports if "*" not in key and (key == stem(key) or stem(key) not in exports)]
        for key in (key for key in exports if "*" in key):
            for pattern in _leaves(exports[key]):
                matches = (_starred(stem(pattern), f"./{stem(file)}") for file in files)
                found += [key.replace("*", match) for match in matches if match]
        return found

    def _exports(self) -> dict[str, Any] | None:
        exports = self.fields.get("exports")
        if isinstance(exports, dict) and any(key.startswith(".") for key in exports):
            return exports
        return None if exports is None else {".": exports}

    def _text(self, key: str) -> str:
        value = self.fields.get(key)
        return value if isinstance(value, str) else ""


def _starred(pattern: str, text: str) -> str:
    """What the `*` of a pattern stands for in a text, if the text fits."""
    start, _, end = pattern.partition("*")
    return text[len(start) : len(text) - len(end)] if text.startswith(start) and text.endswith(end) else ""


def _leaves(target: Any) -> Iterator[str]:
    """The paths under the conditions that a type checker for Node would meet."""
    if isinstance(target, str):
        yield target
    elif isinstance(target, list):
        for each in target:
            yield from _leaves(each)
    elif isinstance(target, dict):
        for condition in _CONDITIONS:
            yield from _leaves(target.get(condition))
