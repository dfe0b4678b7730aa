"""Python's standard library: an interpreter's source, and typeshed's stubs for its version."""

import re
import sys
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from docmux import Formats, Listing, Origin, Package, Root, Symbol
from docmux_python.ecosystem.interpreter import Interpreter
from docmux_python.language.layout import module_globs

REPOSITORY = "https://github.com/python/cpython"

_NOT_LIBRARY = frozenset(
    {"test", "tests", "idlelib", "turtledemo", "pydoc_data", "antigravity", "this", "sitecustomize"}
    | {"__pycache__", "__phello__", "__hello__", "__main__", "typing_extensions"}
)
_RANGE = re.compile(r"^([\w.]+): (\d+)\.(\d+)-(?:(\d+)\.(\d+))?", re.M)
_TESTED = re.compile(r"sys\.version_info >= \(3, (\d+)\)")


class _Library(Package):
    written_in = "python"
    is_standard = True
    parts = ("API",)

    def __init__(self, formats: Formats, folder: Path, manifest: Path, version: str) -> None:
        super().__init__(formats, str(manifest))
        self.root, self.version = Root(folder), version
        self.numbers = [int(each) for each in re.findall(r"(?:^|\.)(\d+)", version)]
        self.details = {"version": self.numbers, "platform": sys.platform}
        names = (re.sub(r"\.pyi?$", "", name) for name in self.root.names(""))
        self.modules = {name: name for name in names if name.isidentifier() and name not in _NOT_LIBRARY}

    def files(self) -> Listing:
        return self.root.walk(module_globs([""], _NOT_LIBRARY | {"site-packages", "dist-packages"}))


class StandardLibrary(_Library):
    name = "python"
    aliases = ("cpython", "stdlib")

    def __init__(self, formats: Formats, interpreter: Interpreter) -> None:
        super().__init__(formats, interpreter.library, interpreter.library / "os.py", interpreter.version)
        # Where the last number is not known, the branch of that minor version stands in for a tag.
        tag = f"v{self.version}" if len(self.numbers) > 2 else self.version
        self.origin = Origin(REPOSITORY, tag=tag, guides="Doc")
        # The package is only found, not imported: its stubs are all that is wanted.
        if (spec := find_spec("typeshed_client")) and spec.origin:
            self.types = Stubs(formats, Path(spec.origin).resolve().parent / "typeshed", interpreter)

    def files(self) -> Listing:
        found = super().files()
        stamps = {
            path: stamp
            for path, stamp in found.stamps.items()
            if _module_in(path).partition(".")[0] in self.modules
        }
        # Links in a library lead to its configuration, which is no part of it.
        return Listing(stamps)


class Stubs(_Library):
    name = "typeshed"

    def __init__(self, formats: Formats, folder: Path, interpreter: Interpreter) -> None:
        # Each interpreter makes another package of the same stubs, and a package is known by its manifest.
        super().__init__(formats, folder, interpreter.library / "site.py", interpreter.version)
        own = tuple(self.numbers[:2])
        self._absent = {
            name
            for name, *ends in _RANGE.findall(self.root.read_text("VERSIONS"))
            if not (int(ends[0]), int(ends[1])) <= own <= ((int(ends[2]), int(ends[3])) if ends[2] else own)
        }
        present = {name: name for name in self.modules if name not in self._absent and name != "VERSIONS"}
        self.modules = {"": "builtins", **present}

    def files(self) -> Listing:
        return Listing({path: stamp for path, stamp in super().files().stamps.items() if self._has(path)})

    def remark(self, symbol: Symbol) -> str:
        if self.numbers[1] < self._oldest:
            return f"These stubs start at Python 3.{self._oldest}, so {self.version} may lack it."
        return ""

    @cached_property
    def _oldest(self) -> int:
        """typeshed drops its tests for a version when that is no longer supported."""
        return min(map(int, _TESTED.findall(self.root.read_text("builtins.pyi"))), default=1) - 1

    def _has(self, path: str) -> bool:
        steps = _module_in(path).split(".")
        starts = (".".join(steps[:count]) for count in range(1, len(steps) + 1))
        return steps[0] in self.modules and self._absent.isdisjoint(starts)


def _module_in(path: str) -> str:
    return path.rpartition(".")[0].replace("/", ".")
