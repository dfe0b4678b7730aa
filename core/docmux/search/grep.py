"""Step 2, for what the index lacks: looking through packages' code for exact text, as `grep` would."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from docmux.cancelling import check_cancelled
from docmux.errors import DocmuxError
from docmux.packages.package import Package
from docmux.symbols.statements import MAX_LINE, Fact, Lines, decode

LIMIT_SECONDS = 2
FILES_A_TEXT = 6
LINES_A_FILE = 6


@dataclass(frozen=True)
class Occurrence:
    text: str
    """What was looked for."""
    package: Package
    path: str
    fact: Fact | None
    """The statement that has it. None in a document, or in minified code."""


@dataclass
class Grep:
    """What was looked for, what was found, and where."""

    sought: list[str] = field(default_factory=list)
    found: list[Occurrence] = field(default_factory=list)
    searched: list[Package] = field(default_factory=list)
    """Those whose code was all read, unless every text had been found by then."""
    left: list[Package] = field(default_factory=list)
    """Those that there was no time for."""

    def lacks(self, text: str) -> bool:
        return text in self.sought and all(each.text != text for each in self.found)


def grep_for(texts: Sequence[str], packages: Sequence[Package]) -> Grep:
    """Each text is sought until a package has it."""
    result, deadline = Grep(list(texts)), time.monotonic() + LIMIT_SECONDS
    for number, package in enumerate(packages):
        wanted = [text for text in texts if result.lacks(text)]
        if not wanted:
            break
        try:
            result.found += _occurrences(package, wanted, deadline)
        except TimeoutError:
            result.left = list(packages[number:])
            break
        except DocmuxError:
            result.left.append(package)
        else:
            result.searched.append(package)
    return result


def read_until(deadline: float, package: Package, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """The files that can be read, with their bytes. Raises `TimeoutError` if any are left at the `deadline`."""
    check_cancelled()
    for path in paths:
        if time.monotonic() > deadline:
            raise TimeoutError
        try:
            data = package.root.read_bytes(path)
        except DocmuxError:
            continue
        yield path, data


def _occurrences(package: Package, texts: list[str], deadline: float) -> Iterator[Occurrence]:
    files = package.on_disk
    needles = {text: text.encode(errors="replace") for text in texts}
    counts = dict.fromkeys(texts, 0)
    for path, data in read_until(deadline, package, files.listing.stamps):
        for text in [text for text in texts if counts[text] < FILES_A_TEXT and needles[text] in data]:
            facts: list[Fact | None] = []
            if files.language and files.is_code(path):
                counts[text] += 1
                lines = Lines(files.language, decode(data))
                facts += [lines.fact_at(row, "") for row in _rows(lines.lines, text)[:LINES_A_FILE]]
            yield from (Occurrence(text, package, path, each) for each in facts or [None])


def _rows(lines: list[str], text: str) -> list[int]:
    """Where it stands as a whole word; failing that, as a part of one."""
    rows = [row for row, line in enumerate(lines) if text in line and len(line) <= MAX_LINE]
    whole = re.compile(rf"(?<!\w){re.escape(text)}(?!\w)")
    return [row for row in rows if whole.search(lines[row])] or rows
