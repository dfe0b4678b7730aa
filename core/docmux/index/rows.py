"""What the index holds of one document: a row for the whole, and a row for each passage."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic_core import to_json

from docmux.index.analysis import Analysed, analyse
from docmux.markdown.outline import Outline
from docmux.sources.document import TITLE_LENGTH, Document, title_of
from docmux.sources.source import Weights

PASSAGE_SIZE = 4_000
LINK_DAMPING = 0.5
HISTORY_DAMPING = 0.7

_EXTENSION = re.compile(r"(?<=[^/])\.\w+$")
_HISTORY = re.compile(r"change-?logs?|release[-_ ]?notes|(?:^|[/_-])(?:changes|history|news)$", re.I)
# Titles and headings come again with each section under them.
_analyse_line = lru_cache(256)(analyse)

Row = dict[str, Any]


class Passage(NamedTuple):
    """The stored part of a section's row."""

    fragment: str
    first_line: int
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


@dataclass(frozen=True)
class Rows:
    document: Row
    sections: list[Row]


def digest(text: str) -> int:
    """A number that stands for `text`, and fits a signed 64-bit field."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1


def build_rows(row_id: int, path: str, document: Document, weights: Weights, language: str) -> Rows:
    outline = Outline(document.text)
    front = outline.front_matter
    title = title_of(path, document, outline)
    address = _EXTENSION.sub("", path)
    prior = HISTORY_DAMPING if _HISTORY.search(address) else 1.0

    def terms(text: str, weight: float) -> Analysed:
        return _analyse_line(text[:2000] if weight else "", language)

    about = {
        "title": terms(title, weights.title),
        "path": terms(address.replace("/", " "), weights.path),
        "keywords": terms(" ".join(front.keywords), weights.keywords),
    }
    label = [*about.values(), *(terms(parent, weights.title) for parent in document.parents)]
    outlined = [*label, *(terms(block.text, weights.heading) for block in outline.blocks if block.level)]
    lead = document.description or front.text("description")
    sections: list[Row] = []
    bodies = []
    for passage, linked in _passages(document, outline, title):
        above = [terms(step, weights.heading) for step in passage.headings[:-1] if step != title]
        heading = terms("".join(passage.headings[-1:]), weights.heading)
        body = analyse(f"{lead}\n{passage.text}" if weights.content else "", language)
        lead = ""
        bodies.append(body)
        row = {"id": row_id, "first": not sections, "payload": to_json(passage), "heading": heading.stems}
        row |= {"prior": prior * (1 - LINK_DAMPING * linked**2), "text_id": digest(passage.gist)}
        sections.append(row | _fields([*label, *above, heading], [body], weights))

    problems = [*document.problems, *filter(None, [front.problem])]
    row = {"id": row_id, "first": True, "payload": to_json(problems), "troubled": bool(problems)}
    row |= {field: each.stems for field, each in about.items()}
    row["words"] = " ".join(set().union(*(each.words for each in outlined + bodies)))
    return Rows(row | _fields(outlined, bodies, weights), sections)


def _fields(context: list[Analysed], content: list[Analysed], weights: Weights) -> Row:
    favoured = content if weights.content > 1 else context if 0 < weights.content < 1 else []
    # Lists, not one string: a text that is in two rows is then sent from a worker once.
    return {
        "text": [each.stems for each in context + content if each.stems],
        "names": "".join([each.names for each in context + content]),
        "favoured": [each.stems for each in favoured],
    }


def _passages(document: Document, outline: Outline, title: str) -> Iterator[tuple[Passage, float]]:
    """Each stretch of text under a heading, and the share of it that is links. There is at least one."""
    found = False
    for section in outline.sections:
        headings = [heading[:TITLE_LENGTH] for heading in section.headings]
        for part in outline.parts(section):
            blocks = [block for block in part.blocks if block.text and not block.level]
            text = unicodedata.normalize("NFC", "\n".join(block.text for block in blocks))
            lines = document.cite(part.start, outline.trim(part.start, part.end))
            linked = min(sum(block.linked for block in blocks) / max(len(text), 1), 1)
            for piece in _cut(text):
                found = True
                yield Passage(part.fragment, *lines, title, headings, piece), linked
    if not found:
        headings = [block.text[:TITLE_LENGTH] for block in outline.blocks if block.level]
        lines = document.cite(outline.front_matter.lines, len(outline.lines))
        yield Passage("", *lines, title, headings[:50], ""), 0


def _cut(text: str) -> Iterator[str]:
    """A long table or list in pieces, so that one row of it can score as a short section would."""
    start = 0
    while len(text) - start > PASSAGE_SIZE * 1.5:
        window = (start + PASSAGE_SIZE // 2, start + PASSAGE_SIZE)
        end = text.rfind("\n", *window) + 1 or text.rfind(" ", *window) + 1 or window[1]
        yield text[start:end]
        start = end
    if text:
        yield text[start:]
