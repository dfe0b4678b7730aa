"""Filling in a page's directives, whatever their syntax: the limits, the lines on disk and the reports."""

import re
from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat

from docmux.errors import DocmuxError
from docmux.sources.document import Document
from docmux.sources.root import MAX_FILE_BYTES

MAX_DEPTH = 10


class _TooLargeError(DocmuxError):
    """Unlike a broken include, this costs the whole page."""


class Expansion(ABC):
    """One page with its directives carried out. A subclass says what they look like and what they give."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._problems: dict[str, None] = {}
        self._chain = [(path, "")]
        # Without this, includes that each name the next many times would take exponential time.
        self._done: dict[tuple[str, str, int], str] = {}

    @abstractmethod
    def directives(self, text: str) -> Iterable[re.Match[str]]:
        """The directives in `text`, in order and not overlapping."""

    @abstractmethod
    def carry_out(self, directive: re.Match[str], path: str) -> str | None:
        """What to show for a directive of the file at `path`. None leaves it; a `DocmuxError` also reports it."""

    def document(self, text: str) -> Document:
        """The page, given its text. What a directive gives cites the directive's line."""
        pieces = []
        numbers = array("I", [1])
        line = 1
        for written, shown in self._pieces(text, self.path):
            pieces.append(shown)
            breaks = shown.count("\n")
            numbers.extend(range(line + 1, line + 1 + breaks) if shown is written else repeat(line, breaks))
            line += written.count("\n")
        expanded = "".join(pieces)
        return Document(
            expanded, line_numbers=() if expanded == text else numbers, problems=list(self._problems)
        )

    def include(self, path: str, part: str, read: Callable[[], str]) -> str:
        """What `read` gives, with its own directives carried out. `part` tells it from other parts of the file."""
        if (path, part) in self._chain:
            raise DocmuxError("it includes itself; break the circle")
        if len(self._chain) > MAX_DEPTH:
            raise DocmuxError(f"includes are nested over {MAX_DEPTH} deep; flatten them")
        key = (path, part, len(self._chain))
        if key not in self._done:
            self._chain.append((path, part))
            try:
                self._done[key] = "".join(shown for _, shown in self._pieces(read(), path))
            finally:
                self._chain.pop()
        return self._done[key]

    def report(self, problem: str) -> None:
        self._problems[problem] = None

    def _pieces(self, text: str, path: str) -> Iterator[tuple[str, str]]:
        """Each stretch of `text` as written, and as shown."""
        position, size = 0, len(text.encode())
        for directive in self.directives(text):
            plain = text[position : directive.start()]
            yield plain, plain
            written = directive[0]
            try:
                shown = self.carry_out(directive, path)
            except _TooLargeError:
                raise
            except DocmuxError as error:
                self.report(f"{' '.join(written[:200].split())} is left as written: {error}")
                shown = None
            size += len((shown or "").encode())
            if size > MAX_FILE_BYTES:
                raise _TooLargeError(f"{self.path}: is over the limit of 50 MiB with its includes; split it")
            yield written, written if shown is None else shown
            position = directive.end()
        plain = text[position:]
        yield plain, plain
