"""`go.mod` and `go.work`, which share one syntax."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from docmux import DocmuxError, Root

MANIFEST = "go.mod"
WORKSPACE = "go.work"

_TOKEN = re.compile(r'//.*|"((?>(?:[^"\\]++|\\.)*))"|`([^`]*+)`|(=>|[()]|(?>(?:(?!//|=>)[^\s()])+))')
_INDIRECT = re.compile(r"//\s*indirect\s*(?:;|$)")
# These two become parts of paths on disk.
_PATH = re.compile(r"[\w~-][\w.~+-]*(?:/[\w~-][\w.~+-]*)*", re.A)
_VERSION = re.compile(r"v\d+\.\d+\.\d+[\w.+-]*", re.A)
_FOLDER = re.compile(r"(?:\.\.?(?:[/\\]|$)|[/\\]|[A-Za-z]:)[^\0]*")


@dataclass(frozen=True)
class Release:
    path: str
    version: str = ""
    """Empty where `path` is a folder, or where any version is meant."""


@dataclass
class ModFile:
    module: str = ""
    go: str = ""
    toolchain: str = ""
    requires: list[Release] = field(default_factory=list)
    direct: list[str] = field(default_factory=list)
    replaces: dict[Release, Release] = field(default_factory=dict)
    uses: list[str] = field(default_factory=list)
    faults: list[int] = field(default_factory=list)
    """The lines that are not understood."""


def read_modfile(root: Root, path: str) -> ModFile:
    """A file's content, which is cached and so must not be changed."""
    root.stamp(path)
    return _parsed(root.read_text(path))


def optional_modfile(root: Root) -> ModFile:
    """A module's go.mod, or an empty one: old modules and vendored ones have none."""
    try:
        return _parsed(root.read_text(MANIFEST))
    except DocmuxError:
        return ModFile()


def precedence(version: str) -> tuple[list[int], bool, list[tuple[int, str]]]:
    """A key that sorts modules' versions, and Go's own such as `1.21rc1`."""
    found = re.match(r"\D*([\d.]*)-?([^+]*)", version)
    assert found
    numbers = [int(each) for each in re.findall(r"\d{1,20}", found[1])]
    labels = [(len(each) if each.isdigit() else 99, each) for each in found[2].split(".")]
    return numbers, not found[2], labels


@lru_cache(2048)
def _parsed(text: str) -> ModFile:
    file = ModFile()
    for number, words, line in _directives(text):
        match words:
            case ["module", path] if _PATH.fullmatch(path):
                file.module = path
            case ["go", version]:
                file.go = version
            case ["toolchain", name]:
                file.toolchain = name
            case ["use", folder] if "\0" not in folder:
                file.uses.append(folder)
            case ["require", path, version] if _is_release(path, version):
                file.requires.append(Release(path, version))
                file.direct += [] if _INDIRECT.search(line) else [path]
            case ["replace", *old, "=>", folder] if len(old) in (1, 2) and _FOLDER.fullmatch(folder):
                file.replaces[Release(*old)] = Release(folder)
            case ["replace", *old, "=>", path, version] if len(old) in (1, 2) and _is_release(path, version):
                file.replaces[Release(*old)] = Release(path, version)
            case [verb, *_] if verb in ("module", "use", "require", "replace") or not verb.isalpha():
                file.faults.append(number)
    return file


def _is_release(path: str, version: str) -> bool:
    return bool(_PATH.fullmatch(path) and _VERSION.fullmatch(version))


def _directives(text: str) -> Iterator[tuple[int, list[str], str]]:
    """Each one's line number, words and line. The words of one inside a block start with the block's verb."""
    block: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        words = [word for groups in _TOKEN.findall(line) if (word := "".join(groups))]
        if words[1:] == ["("]:
            block = words[:1]
        elif words == [")"]:
            block = []
        elif words and words[1:] != ["(", ")"]:
            yield number, [*block, *words], line
