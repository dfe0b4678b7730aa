"""What a parsed document is made of: blocks, sections, and the parts of long sections."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Block:
    """One top-level piece of a document."""

    kind: str
    """heading, para, code, list, table, quote, html, footnote or rule."""
    start: int
    end: int
    """With `start`, a slice of the document's lines."""
    text: str = ""
    """What a reader sees: a line for each paragraph, item, row or line of code."""
    level: int = 0
    """From 1 to 6 for a heading. One that is written in HTML has the kind `html`."""
    anchors: list[str] = field(default_factory=list)
    """The explicit ids in it."""
    linked: int = 0
    """How many characters of `text` are links."""
    rendered: str = ""
    """A heading's text as a site has it, which takes a `<placeholder>` for a tag. Slugs are made from this."""
    id: str = ""
    """The id that a heading gives itself, in place of a site's slug."""
    inner: list["Block"] = field(default_factory=list)
    """The headings inside it, as in a quote or a list. They start no section."""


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
