"""What the index holds of one document: a row for the whole, and a row for each passage."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from docmux.index.analysis import analyse
from docmux.markdown.outline import Outline
from docmux.paging import to_json
from docmux.sources.document import TITLE_LENGTH, Document, summarise
from docmux.sources.source import Weights

PASSAGE_SIZE = 4_000
LINK_DAMPING = 0.5
HISTORY_DAMPING = 0.7

_HISTORY = re.compile(r"change-?logs?|release[-_ ]?notes|(?:^|[/_-])(?:changes|history|news)$", re.I)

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
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


def read_payload(payload: bytes) -> Any:
    return json.loads(payload)


def build_rows(row_id: int, path: str, document: Document, weights: Weights) -> Rows:
    outline = Outline(document.text)
    front = outline.front_matter
    title = summarise(path, document, outline).title
    address = re.sub(r"(?<=[^/])\.\w+$", "", path)
    headings = [block.text for block in outline.blocks if block.level] if weights.heading else []
    about = {
        "title": title if weights.title else "",
        "path": address.replace("/", " ") if weights.path else "",
        "keywords": " ".join(front.keywords)[:2000] if weights.keywords else "",
    }
    lead = document.description or front.text("description")
    prior = HISTORY_DAMPING if _HISTORY.search(address) else 1.0

    sections: list[Row] = []
    label = analyse("\n".join([*about.values(), *(document.parents if weights.title else ())]))
    texts, names, words = [label.text], [label.names], label.chunks
    for passage, linked in _passages(document, outline, title):
        trail = passage.headings if weights.heading else []
        heading = analyse("\n".join(trail[-1:] if passage.fragment else trail))
        above = analyse("\n".join(step for step in trail[:-1] if step != about["title"]))
        body = analyse(f"{lead}\n{passage.text}" if weights.content else "")
        lead = ""
        sections.append(
            {
                "id": row_id,
                "first": not sections,
                "prior": prior * (1 - LINK_DAMPING * linked),
                "text_id": digest(passage.gist),
                "text": [label.text, above.text, heading.text, body.text],
                "heading": heading.text,
                "names": [label.names, above.names, heading.names, heading.names, body.names],
                "payload": to_json(passage).encode(),
            }
        )
        texts.append(body.text)
        names.append(body.names)
        words |= body.chunks
    outlined = analyse("\n".join(headings))
    problems = [*document.problems, *filter(None, [front.problem])]
    whole = {
        "id": row_id,
        "first": True,
        "troubled": bool(problems),
        "payload": to_json(problems).encode(),
        "text": [outlined.text, *texts],
        "heading": outlined.text,
        "names": [outlined.names, *names],
        "words": " ".join(words | outlined.chunks),
    }
    return Rows(whole | {field: analyse(text).text for field, text in about.items()}, sections)


def _passages(document: Document, outline: Outline, title: str) -> Iterator[tuple[Passage, float]]:
    """Each stretch of text under a heading, and the share of it that is links. There is at least one."""
    found = False
    for section in outline.sections:
        headings = [heading[:TITLE_LENGTH] for heading in section.headings]
        for part in outline.parts(section):
            blocks = [block for block in part.blocks if block.text and not block.level]
            text = unicodedata.normalize("NFC", "\n".join(block.text for block in blocks))
            lines = document.cite(part.start, outline.trim(part.start, part.end))
            for piece in _cut(text):
                found = True
                linked = min(sum(block.linked for block in blocks) / len(text), 1)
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
