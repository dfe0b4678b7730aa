"""What search knows of a document. The index stores all of it, so rows can be made again without the file."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from docmux.markdown.frontmatter import FrontMatter
from docmux.markdown.model import Part, Section
from docmux.markdown.outline import Outline
from docmux.sources.document import TITLE_LENGTH, Document, title_of

PASSAGE_SIZE = 4_000
MAX_ALIASES = 20

_DOTTED = re.compile(r"[@\w$/-]+(?:(?:\.|::)[\w$]+)+")


class Passage(NamedTuple):
    """A section's own text, or a piece of it if it is long."""

    fragment: str
    first_line: int
    """With `last_line`, on disk and from 1; both are 0 in a format that has no useful lines."""
    last_line: int
    title: str
    headings: list[str]
    text: str

    @property
    def trail(self) -> list[str]:
        """The title and headings that lead to it, none twice."""
        return [step for step in dict.fromkeys([self.title, *self.headings]) if step]

    @property
    def gist(self) -> str:
        """The text that stands for its meaning."""
        return f"{' > '.join(self.trail)}\n{self.text}"


class Role:
    """What a passage is. Plain numbers, as an enum's members are slow to look up for each row."""

    PROSE = 0
    SYMBOL = 1
    PARAMETER = 2
    MESSAGE = 3
    """A statement in code that holds a sentence."""
    SETTING = 4
    """One that reads an environment variable."""
    VALUE = 5
    """One that sets a constant or a default."""


class Traits(NamedTuple):
    """What ranking knows of a passage beside its words."""

    linked: float
    """The share of it that is links."""
    piece: int
    """Its place among the passages of its section, from 0."""
    whole: bool
    """Whether it is the only one."""
    code: float
    """The share of it that is code."""
    aliases: list[str]
    """Dotted names that its section has as anchors, or its symbol's other names."""
    role: int = Role.PROSE


class About(NamedTuple):
    parents: list[str]
    keywords: list[str]
    description: str


class Record(NamedTuple):
    about: About
    passages: list[tuple[Passage, Traits]]
    """Empty for a document that asks to be left out of search."""


def make_record(path: str, document: Document, outline: Outline) -> Record:
    front = outline.front_matter
    about = About(list(document.parents), [], document.description)
    if front.data:
        aliases = [each for key in ("aliases", "alias") for each in _texts(front.data.get(key))]
        about = About(about.parents, front.keywords + aliases, about.description or front.text("description"))
        if _is_unsearched(front):
            return Record(about, [])
    title = title_of(path, document, outline)
    passages = list(_passages(document, outline, title))
    if not passages:
        lines = document.cite(front.lines, len(outline.lines))
        passages = [(Passage("", *lines, title, [], ""), Traits(0, 0, True, 0, []))]
    return Record(about, passages)


def _texts(value: object) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def _is_unsearched(front: FrontMatter) -> bool:
    """As VitePress, Material for MkDocs, Jekyll's themes and Hugo's say it."""
    search = front.data.get("search")
    excluded = [front.data.get(key) for key in ("search_exclude", "exclude_search", "excludeSearch")]
    excluded.append(search.get("exclude") if isinstance(search, dict) else None)
    return str(search).lower() in ("false", "no", "exclude") or any(
        str(each).lower() in ("true", "yes") for each in excluded
    )


def _passages(document: Document, outline: Outline, title: str) -> Iterator[tuple[Passage, Traits]]:
    for section in outline.sections:
        headings = [heading[:TITLE_LENGTH] for heading in section.headings]
        aliases = _aliases(section)
        piece = 0
        parts = outline.parts(section)
        for part in parts:
            text, linked, code = _content(part)
            lines = document.cite(part.start, outline.trim(part.start, part.end))
            for each in cut(text):
                traits = Traits(linked, piece, len(parts) == 1 and len(each) == len(text), code, aliases)
                yield Passage(part.fragment, *lines, title, headings, each), traits
                piece += 1
        # A heading with subsections is found through them; one with nothing at all under it needs its own.
        if not piece and section.level and section.tree_end == section.end:
            lines = document.cite(section.start, section.end)
            yield Passage(section.fragment, *lines, title, headings, ""), Traits(0, 0, True, 0, aliases)


def _content(part: Part) -> tuple[str, float, float]:
    """Its text without its heading, and the shares of that which are links and code."""
    texts, linked, code = [], 0, 0
    for block in part.blocks:
        if block.text and not block.level:
            texts.append(block.text)
            linked += block.linked
            if block.kind == "code":
                code += len(block.text) + 1
    text = unicodedata.normalize("NFC", "\n".join(texts))
    return text, min(linked / max(len(text), 1), 1), code / (len(text) + 1)


def _aliases(section: Section) -> list[str]:
    return [anchor for anchor in section.anchors if _DOTTED.fullmatch(anchor)][:MAX_ALIASES]


def cut(text: str) -> Iterator[str]:
    """A long table or list in pieces, so that one row of it can score as a short section would."""
    start = 0
    while len(text) - start > PASSAGE_SIZE * 1.5:
        window = (start + PASSAGE_SIZE // 2, start + PASSAGE_SIZE)
        end = text.rfind("\n", *window) + 1 or text.rfind(" ", *window) + 1 or window[1]
        yield text[start:end]
        start = end
    if text:
        yield text[start:]
