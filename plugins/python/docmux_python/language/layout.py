"""The packages in a folder that no installer has described: which one a file or a name belongs to."""

import os
import posixpath
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from docmux import Code, DocmuxError, Globs, Root

_SUFFIXES = (".py", ".pyi")
_SOURCE_FOLDERS = ("src", "lib", "python")
_NOT_API = frozenset({"__pycache__", "tests", "node_modules"})
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt")
_INSTALLED = ("site-packages", "dist-packages")


class TopPackage(NamedTuple):
    """An outermost package, or a module that is in no package. Namespace packages around it do not count."""

    name: str
    """Dotted, as it is imported."""
    place: str
    """Its folder, or its file without the suffix. Empty if it is the root."""


def code_of(root: Root, top: TopPackage) -> Code:
    modules = {top.name: top.place}
    folder, name = posixpath.split(top.place)
    # `_name` beside `name` is the private half of one package.
    if name and _is_module(root, twin := posixpath.join(folder, f"_{name}")):
        modules[".".join([*top.name.split(".")[:-1], f"_{name}"])] = twin
    return Code(root, frozenset(root.walk(module_globs(modules.values(), _NOT_API - {name})).stamps), modules)


def module_globs(places: Iterable[str], skip: Iterable[str]) -> Globs:
    """The source of the packages and modules at these places."""
    starts = ["".join("?" if each in "[]{}*\\!" else each for each in place) for place in places]
    patterns = [posixpath.join(start, "**/*.py{,i}") for start in starts]
    return Globs([*patterns, *(f"{start}.py{{,i}}" for start in starts if start)], skip=frozenset(skip))


def top_package_of(root: Root, path: str) -> TopPackage:
    if _is_package(root, ""):
        return TopPackage(os.path.basename(root.real), "")
    parts = posixpath.splitext(path)[0].split("/")
    folders = ["/".join(parts[:count]) for count in range(1, len(parts))]
    length = next((count for count, folder in enumerate(folders, 1) if _is_package(root, folder)), len(parts))
    # The folders above it are namespace packages, up to one that imports would start from.
    start = length - 1
    while start and not _starts_imports(root, folders[start - 1]):
        start -= 1
    # `_name` beside `name` is the private half of that package.
    public = [*parts[: length - 1], parts[length - 1].removeprefix("_")]
    if _is_package(root, "/".join(public)):
        parts = public
    name = ".".join(part.removesuffix("-stubs") for part in parts[start:length])
    return TopPackage(name, "/".join(parts[:length]))


def find(root: Root, name: str) -> TopPackage | None:
    """The package under `root` that a dotted name starts with."""
    parts = name.split(".")
    if _is_package(root, "") and parts[0] == os.path.basename(root.real):
        return top_package_of(root, "__init__.py")
    for base in ("", *_SOURCE_FOLDERS, parts[0], f"{parts[0]}/src", f"packages/{parts[0]}/src"):
        for length in range(1, len(parts) + 1):
            place = posixpath.join(base, *parts[:length])
            if _is_module(root, place):
                return TopPackage(".".join(parts[:length]), place)
            if not _has(root, place, Path.is_dir):
                break
    return None


def _starts_imports(root: Root, folder: str) -> bool:
    name = posixpath.basename(folder).removesuffix("-stubs")
    if os.path.basename(root.real) in _INSTALLED:
        return not name.isidentifier()
    is_project = any(_has(root, f"{folder}/{file}") for file in _PROJECT_FILES)
    return is_project or name in _SOURCE_FOLDERS or not name.isidentifier()


def _is_package(root: Root, folder: str) -> bool:
    return any(_has(root, posixpath.join(folder, f"__init__{suffix}")) for suffix in _SUFFIXES)


def _is_module(root: Root, place: str) -> bool:
    return _is_package(root, place) or any(_has(root, place + suffix) for suffix in _SUFFIXES)


def _has(root: Root, path: str, test: Callable[[Path], bool] = Path.is_file) -> bool:
    try:
        return test(root.resolve(path))
    except (DocmuxError, OSError):
        return False
