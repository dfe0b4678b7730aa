"""What Go's rules say of import paths and of the files in a module."""

import posixpath
import re
from collections.abc import Iterable

_MAJOR = re.compile(r"[/.]v\d+$")
_TEST_OR_HIDDEN = re.compile(r"(?:^|/)(?:[_.]|testdata/)|_test\.go$")


def without_major(path: str) -> str:
    """Less the `/v2` or `.v2` of a later major version."""
    return _MAJOR.sub("", path)


def assumed_name(path: str) -> str:
    """What the package at an import path is called by custom. Only its files can say for sure."""
    last = without_major(path).rpartition("/")[2].removeprefix("go-")
    return re.split(r"\W", last)[0]


def exactly(path: str) -> str:
    """An import path, spelt so that it is no package's short name: `errors/` is never `github.com/pkg/errors`."""
    return path if "/" in path else f"{path}/"


def import_path(module: str, folder: str) -> str:
    """The standard library's `module` is empty."""
    return "/".join(filter(None, [module, folder]))


def is_internal(folder: str) -> bool:
    return "internal" in folder.split("/")


def files_by_folder(paths: Iterable[str]) -> dict[str, list[str]]:
    """The files that each package is built from."""
    folders: dict[str, list[str]] = {}
    for path in sorted(paths):
        if path.endswith(".go") and not _TEST_OR_HIDDEN.search(path):
            folders.setdefault(posixpath.dirname(path), []).append(path)
    return folders


def package_clause(text: str) -> str:
    """The name that a file gives its package. Empty for a file that no build includes."""
    found = re.match(r"(?>(?:\s++|//.*+|/\*(?s:.*?)\*/)*)package\s++(\w++)", text)
    return found[1] if found and not re.search(r"^//(?:go:| \+)build ignore\b", found[0], re.M) else ""
