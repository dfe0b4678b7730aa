"""One document, as its source loads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from docmux.markdown.outline import Outline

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

    def cite(self, start: int, end: int) -> tuple[int, int]:
        """The first and last line on disk, counting from 1, of a slice of the text's lines."""
        end = max(end, start + 1)
        if numbers := self.line_numbers:
            return numbers[min(start, len(numbers) - 1)], numbers[min(end, len(numbers)) - 1]
        return start + 1, end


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
