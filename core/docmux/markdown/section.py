"""The stretches of a document that a URI can name."""

from dataclasses import dataclass, field

from docmux.markdown.block import Block


@dataclass(slots=True)
class Part:
    """A section's own text, or a piece of it if it is long: what a search hit points at."""

    fragment: str
    start: int
    end: int
    blocks: list[Block]


@dataclass(slots=True)
class Section:
    """A heading and what follows it up to the next heading, or the text before the first."""

    fragment: str
    level: int
    headings: tuple[str, ...]
    """Its ancestors' headings, then its own."""
    start: int
    end: int = 0
    tree_end: int = 0
    """Where its last subsection ends."""
    blocks: list[Block] = field(default_factory=list)
    anchors: list[str] = field(default_factory=list)
    """The explicit ids that name it: its heading's, those just above that, and those in its text."""
