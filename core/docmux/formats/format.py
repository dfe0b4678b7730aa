"""What a plugin implements to add a format."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from docmux.errors import DocmuxError
from docmux.installing import missing_extra
from docmux.sources.document import Document
from docmux.sources.root import Root
from docmux.sources.stamps import stamp_of


@dataclass(frozen=True)
class Format:
    """A kind of file, and how it becomes Markdown.

    It is sent to worker processes, so its functions must be defined at the top of a module.
    They should import their libraries themselves, when first called.
    """

    name: str
    suffixes: Sequence[str]
    """In lower case, with the dot. Where two formats fit a file, the longer suffix wins."""
    convert: Callable[["Conversion"], Document | None]
    """Gives None for a file that has nothing to show. A `DocmuxError` skips the file and is reported."""
    needs: Sequence[str] = ()
    """The modules that it imports. If one is missing, its files are skipped, with advice to install the extra."""
    prose: bool = True
    """False for source code, which is served only where `include` names it."""
    picks: Callable[[Root, Sequence[str]], Iterable[str]] | None = None
    """Where no `include` says what to serve: given the files of every format, those that are documentation.

    It runs at each scan, so it should be quick. By default all its own files are.
    """
    describe: Callable[["Conversion", str, int, Sequence[str] | None], str | None] | None = None
    """For source code: answers `Conversion.describe`, or gives None if it cannot find the name."""
    revision: int = 1
    """Raise it when `convert` starts to give other text for the same file, to rebuild the cache."""
    embed: Callable[["Conversion", str, int], Document] | None = None
    """Converts text of this format that stands in a page of another, under a heading of the given level."""

    def lack(self) -> str:
        """What to install before it can be used, or nothing."""
        missing = missing_extra(self.name, self.needs)
        return f"the format {self.name!r} {missing}" if missing else ""


@dataclass(frozen=True)
class Conversion:
    """One file on its way to Markdown. The result is cached until a file that it depends on changes."""

    root: Root
    path: str
    libraries: Sequence[Root] = ()
    """The folders of the project's installed packages."""
    memo: dict[Any, Any] = field(default_factory=dict)
    """Shared by this process's conversions until the source is next scanned: a place for what is slow to learn."""
    _formats: Sequence[Format] = ()
    _stamps: dict[str, str] = field(default_factory=dict)
    """For the core: the stamp of each file that the result depends on, by absolute path."""

    def read_text(self, path: str, root: Root | None = None) -> str:
        """A file of `root`, by default the source's, on which the result then depends."""
        self.depend(path, root)
        return (root or self.root).read_text(path)

    def read_bytes(self, path: str, root: Root | None = None) -> bytes:
        self.depend(path, root)
        return (root or self.root).read_bytes(path)

    def depend(self, path: str, root: Root | None = None) -> None:
        """Have the file converted again when `path` changes, appears or goes. Call it before reading."""
        place = os.path.normpath(os.path.join((root or self.root).real, path))
        if place not in self._stamps:
            (root or self.root).resolve(path)
            self._stamps[place] = stamp_of(place)

    def exists(self, path: str) -> bool:
        """Whether the source's root holds `path`. The result depends on that from then on."""
        try:
            self.depend(path)
            return os.path.exists(self.root.resolve(path))
        except DocmuxError:
            return False

    def describe(self, name: str, level: int, members: Sequence[str] | None = None) -> str:
        """The reference of a dotted name, as Markdown under a heading of `level`, to fill a placeholder.

        `members` names the ones to show; None is all that are public. Raises `DocmuxError` with the cause.
        """
        lacks = []
        for each in self._formats:
            if not each.describe:
                continue
            if lack := each.lack():
                lacks.append(lack)
            elif text := each.describe(self, name, level, members):
                return text
        raise DocmuxError("; ".join(lacks) or f"{name} is neither under the source's folder nor installed")

    def embed(self, format: str, text: str, level: int) -> Document:
        """Text in the format of that name, as Markdown under a heading of `level`. Raises `DocmuxError`."""
        for each in self._formats:
            if each.name == format and each.embed:
                if lack := each.lack():
                    raise DocmuxError(lack)
                return each.embed(self, text, level)
        raise DocmuxError(f"no installed plugin reads the format {format!r}")
