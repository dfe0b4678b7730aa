"""Which files of a folder belong to a source."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from copy import copy
from functools import lru_cache
from operator import methodcaller
from pathlib import PureWindowsPath

import bracex
from wcmatch import glob

from docmux.errors import DocmuxError

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
ALL_MARKDOWN = "**/*.{md,markdown,mdx}"
DEPENDENCY_FOLDERS = frozenset(
    {"node_modules", "vendor", "dist", "build", "target", ".venv", "site-packages"}
)

_ANY_WITH_ENDING = re.compile(r"\*\*/\*\.\w+")
_FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX


def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)


def is_under(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies in it. Every path lies in the empty one."""
    return not folder or path == folder or path.startswith(f"{folder}/")


class Globs:
    """`include` less `exclude`, outside folders named in `skip`. An extension matches in any letter case.

    With `gitignore`, a walk also leaves out what the `.gitignore` files on its way name.
    """

    def __init__(
        self,
        include: Iterable[str],
        exclude: Iterable[str] = (),
        skip: Collection[str] = (),
        gitignore: bool = False,
    ) -> None:
        self.gitignore = gitignore
        self._skip = frozenset({".git", *skip})
        patterns = tuple(include), tuple(exclude)
        self._key: tuple[object, ...] = (*patterns, self._skip, gitignore)
        self._hash = hash(self._key)
        self._include, self._exclude, self._enter, self._avoid = _matchers(*patterns)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Globs) and self._key == other._key

    def __hash__(self) -> int:
        return self._hash

    def under(self, top: str) -> "Globs":
        """A copy that is equal only to others for the folder `top`. Several roots may share one cache of walks."""
        other = copy(self)
        other._key += (top,)
        return other

    def matches(self, path: str) -> bool:
        path = path if path.isascii() else unicodedata.normalize("NFC", path)
        stem, dot, extension = path.rpartition(".")
        if extension.islower():
            return bool(self._include(path)) and not self._exclude(path)
        lowered = stem + dot + extension.lower()
        excluded = self._exclude(lowered) or self._exclude(path)
        return not excluded and bool(self._include(lowered) or self._include(path))

    def enters(self, folder: str) -> bool:
        """Whether `folder` can hold a match."""
        folder = unicodedata.normalize("NFC", folder)
        if posixpath.basename(folder) in self._skip:
            return False
        return bool(self._enter(folder)) and not self._avoid(folder)


@lru_cache(maxsize=256)
def _matchers(include: tuple[str, ...], exclude: tuple[str, ...]) -> list[Callable[[str], object]]:
    """Four tests of a path: for files to take, files to leave, folders to enter and folders to avoid."""
    included, excluded = _expand(include), _expand(exclude)
    # A plain name may be a folder's.
    excluded += [f"{each}/**" for each in excluded if "*" not in posixpath.basename(each)]
    entered = list(dict.fromkeys(each for pattern in included for each in _folders(pattern)))
    avoided = [each.removesuffix("/**") for each in excluded if each.endswith("/**")]
    return [_compile(each) for each in (included, excluded, entered, avoided)]


def _compile(patterns: list[str]) -> Callable[[str], object]:
    """A test for any of `patterns`. One regular expression is several times as fast as the library's matcher."""
    if not patterns:
        return lambda path: False
    # The commonest pattern of all is quicker still without one.
    if all(_ANY_WITH_ENDING.fullmatch(each) for each in patterns):
        return methodcaller("endswith", tuple(each.removeprefix("**/*") for each in patterns))
    return re.compile("|".join(glob.translate(patterns, flags=_FLAGS, limit=0)[0])).match


def _expand(patterns: Iterable[str]) -> list[str]:
    expanded = []
    for pattern in patterns:
        if pattern.startswith("!"):
            raise DocmuxError("a pattern starts with '!'; list what to leave out under `exclude`, without it")
        try:
            forms = bracex.expand(unicodedata.normalize("NFC", pattern.strip()), keep_escapes=True, limit=200)
        except bracex.ExpansionLimitException:
            raise DocmuxError("a pattern has too many alternatives in braces; simplify it") from None
        for form in forms:
            if PureWindowsPath(form).anchor or ".." in form.split("/"):
                raise DocmuxError(
                    "a pattern is absolute or leaves the root; write it relative to the source's folder"
                )
            expanded.append(posixpath.normpath(form) + ("/**" if form.endswith("/") else ""))
    return expanded


def _folders(pattern: str) -> Iterable[str]:
    """Patterns for the folders on the way to a match of `pattern`."""
    steps = pattern.split("/")
    for count, step in enumerate(steps, 1):
        if step == "**" or count < len(steps):
            yield "/".join(steps[:count])
        if step == "**":
            return
