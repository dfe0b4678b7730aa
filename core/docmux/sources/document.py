"""One document, as its source loads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from docmux.markdown.outline import Outline
from docmux.sources.root import Root

DESCRIPTION_LENGTH = 200
TITLE_LENGTH = 256


@dataclass(frozen=True)
class Document:
    text: str
    """Markdown with `\\n` line endings, front matter included."""
    title: str = ""
    description: str = ""
    """Like `title`, taken from the text if left empty."""
    parents: Sequence[str] = ()
    """The titles above it in the table of contents."""
    line_numbers: Sequence[int] = ()
    """The line on disk of each line of `text`, where the two differ."""
    problems: Sequence[str] = ()
    """What is wrong with it, though it can be served."""
    has_lines: bool = True
    """False where lines on disk would not help a reader, as in HTML. Citations then give none."""
    children: Sequence[str] = ()
    """The documents under it in the table of contents, in order, as paths relative to its own folder."""
    cross_ref: bool = False
    """Whether reads show its relative links to other documents as URIs."""

    def cite(self, start: int, end: int) -> tuple[int, int]:
        """The first and last line on disk, counting from 1, of a slice of the text's lines. Zeros if it has none."""
        if not self.has_lines:
            return 0, 0
        end = max(end, start + 1)
        if numbers := self.line_numbers:
            first, last = numbers[min(start, len(numbers) - 1)], numbers[min(end, len(numbers)) - 1]
            return first, max(first, last)
        return start + 1, end

    def plain(self) -> "Document":
        """A copy made of built-in types alone. A plugin's own classes may not survive the way to a worker."""
        return Document(
            str(self.text),
            str(self.title),
            str(self.description),
            [str(title) for title in self.parents],
            list(self.line_numbers),
            [str(problem) for problem in self.problems],
            bool(self.has_lines),
            [str(path) for path in self.children],
            bool(self.cross_ref),
        )


@dataclass(frozen=True)
class File:
    """A document that is a file in a known format. The core reads and converts it."""

    root: Root
    path: str
    libraries: Sequence[Path] = ()
    """Folders of installed packages, whose docstrings may fill its placeholders."""


@dataclass(frozen=True)
class Summary:
    title: str
    description: str


def title_of(path: str, document: Document, outline: Outline) -> str:
    headings = (block.text for block in outline.blocks if block.level == 1 and block.text)
    title = document.title or outline.front_matter.text("name", "title") or next(headings, "")
    return " ".join((title or PurePosixPath(path).stem)[:TITLE_LENGTH].split())


def summarise(path: str, document: Document, outline: Outline) -> Summary:
    paragraphs = (block.text for block in outline.blocks if block.kind == "para" and block.text)
    description = document.description or outline.front_matter.text("description") or next(paragraphs, "")
    return Summary(title_of(path, document, outline), " ".join(description.split())[:DESCRIPTION_LENGTH])
