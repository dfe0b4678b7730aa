"""Finding the projects around a folder: up to the top of its repository, and a few levels down."""

import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

from docmux import DEPENDENCY_FOLDERS, Ecosystem

DEPTH = 3
MAX_FOLDERS = 2_000
QUICK_FOLDERS = 60
"""How many the handshake waits for."""
NOT_PROJECTS = DEPENDENCY_FOLDERS | {
    *("venv", "env", "__pycache__", "bower_components", "third_party", "tmp"),
    # The manifests in these are samples, or what tests read.
    *("test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__", "templates", "template"),
}
UNSUPPORTED = {
    "pom.xml": "Maven",
    "build.gradle*": "Gradle",
    "*.sln": ".NET",
    "*.[cf]sproj": ".NET",
    "Gemfile": "Ruby",
    "composer.json": "PHP",
}
"""The manifests of languages that no plugin of docmux's own reads."""


@dataclass(frozen=True)
class Folder:
    path: Path
    ecosystems: list[Ecosystem]
    """Those that it is a project of."""
    unsupported: list[str]
    """The other kinds of project that it is."""


def may_have_projects(start: Path, ecosystems: Sequence[Ecosystem]) -> bool:
    """A quick guess. It is yes for a repository that is too large to look through quickly."""
    above = folders_upward(start)
    seen = list(islice(_folders(above, ecosystems), len(above) + QUICK_FOLDERS + 1))
    is_large = len(seen) > len(above) + QUICK_FOLDERS and _is_repository(above[-1])
    return is_large or any(each.ecosystems or each.unsupported for each in seen)


def find_folders(above: Sequence[Path], ecosystems: Sequence[Ecosystem], quick: bool = False) -> list[Folder]:
    """Every folder that is looked in, project or not, the nearest first. `above` is as `folders_upward` gives it."""
    found = islice(_folders(above, ecosystems), len(above) + (QUICK_FOLDERS if quick else MAX_FOLDERS))
    return sorted(found, key=lambda each: _distance(each.path, above))


def folders_upward(start: Path) -> list[Path]:
    """`start`, and the folders above it that may hold its project."""
    home = Path(os.path.realpath(os.path.expanduser("~")))
    found = [start]
    while not _is_repository(found[-1]):
        parent = found[-1].parent
        if parent in (parent.parent, home) or not _is_trusted(parent, start):
            break
        found.append(parent)
    return found


def _folders(above: Sequence[Path], ecosystems: Sequence[Ecosystem]) -> Iterator[Folder]:
    """Those above, then those below the start and below the top of its repository, level by level."""
    # With no repository, nothing says that a folder's neighbours belong with it.
    tops = {above[0], above[-1]} if _is_repository(above[-1]) else {above[0]}
    pending = [(path, DEPTH if path in tops else 0) for path in above]
    seen = set(above)
    for path, levels in pending:
        try:
            with os.scandir(path) as listed:
                entries = {each.name: each.is_dir(follow_symlinks=False) for each in listed}
        except OSError:
            continue
        yield _folder(path, entries, ecosystems)
        # An environment is no part of the project, whatever it is called.
        if levels and entries.keys().isdisjoint(("pyvenv.cfg", "conda-meta")):
            names = [name for name, is_folder in entries.items() if is_folder and name[0] != "."]
            for inner in (path / name for name in sorted(names) if name not in NOT_PROJECTS):
                if inner not in seen or inner in above[1:]:
                    seen.add(inner)
                    pending.append((inner, levels - 1))


def _folder(path: Path, entries: dict[str, bool], ecosystems: Sequence[Ecosystem]) -> Folder:
    def has(pattern: str) -> bool:
        first, slash, _ = pattern.partition("/")
        if slash:
            return first in entries and any(path.glob(pattern))
        # Testing the ending first is much quicker in a large folder.
        ending = pattern.rpartition("]")[2].rpartition("*")[2]
        return any(fnmatchcase(name, pattern) for name in entries if name.endswith(ending))

    found = [each for each in ecosystems if any(map(has, each.manifests))]
    supported = {manifest for each in ecosystems for manifest in each.manifests}
    return Folder(
        path, found, [kind for each, kind in UNSUPPORTED.items() if each not in supported and has(each)]
    )


def _is_repository(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in (".git", ".hg", ".jj"))


def _is_trusted(folder: Path, start: Path) -> bool:
    """Whether only the owner of `start` can have put a manifest there. Anyone can leave one in `/tmp`."""
    try:
        status = folder.stat()
        return status.st_uid == start.stat().st_uid and (os.name == "nt" or not status.st_mode & stat.S_IWOTH)
    except OSError:
        return False


def _distance(path: Path, above: Sequence[Path]) -> tuple[bool, int, int]:
    """Sorts first the projects that the start is in; then the others, by the steps up and down to them."""
    up = next(steps for steps, folder in enumerate(above) if path.is_relative_to(folder))
    return path not in above, up, len(path.parts)
