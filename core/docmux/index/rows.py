"""A record as the rows of the two tables: one for the whole document, and one for each passage."""

import hashlib
import math
import re
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic_core import to_json

from docmux.index.analysis import Analysed, analyse, spellings
from docmux.index.definitions import defined_terms
from docmux.index.packs import pack_number
from docmux.index.records import Passage, Record, Traits
from docmux.sources.source import Weights

LINK_DAMPING = 0.5
HISTORY_DAMPING = 0.7
FULL_LENGTH = 1_500
BREVITY_DAMPING = 0.04
STEP_DAMPING = 0.985
SIGNATURE_DAMPING = 0.75
"""For an API entry that has no text."""

_EXTENSION = re.compile(r"(?<=[^/])\.\w+$")
_LOG = r"(?:change[-_ ]?logs?|release[-_ ]?notes|what-?s[-_ ]?new)"
_HISTORY = re.compile(
    rf"""(?<![a-z]) {_LOG} (?![a-z])
    | (?:^|/) (?:changes|history|news|releases) $
    | (?:^|/) blog /
    | doc(?:ument)?[-_]?history $
    | (?:^|/) (?:changes|history|news|releases?) / (?:.*/)? [^/]*\d[^/]* $""",
    re.I | re.X,
)
# Titles and headings come again with each section under them.
_analyse_line = lru_cache(256)(analyse)

Row = dict[str, Any]


class Rows(NamedTuple):
    documents: list[Row]
    sections: list[Row]


def digest(text: str) -> int:
    """A number that stands for `text`, and fits a signed 64-bit field."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1


def build_rows(
    document_id: int, path: str, record: Record, weights: Weights, language: str, seen: set[str]
) -> Rows:
    """`seen` holds the chunks of the pack's earlier documents, whose words it has already."""
    if not record.passages:
        return Rows([], [])
    title = record.passages[0][0].title
    address = _EXTENSION.sub("", path)
    prior = HISTORY_DAMPING if _HISTORY.search(address) else 1.0
    ids = {"id": document_id, "pack": pack_number(document_id)}

    def terms(text: str, weight: float) -> Analysed:
        return _analyse_line(text[:2000] if weight else "", language)

    about = {
        "title": terms(title, weights.title),
        "path": terms(address.replace("/", " "), weights.path),
        "keywords": terms(" ".join(record.about.keywords), weights.keywords),
    }
    label = [*about.values(), *(terms(parent, weights.title) for parent in record.about.parents)]
    lead = record.about.description
    headings: dict[tuple[str, ...], Analysed] = {}
    sections: list[Row] = []
    bodies = []
    for passage, traits in record.passages:
        steps = [terms(step, weights.heading) for step in passage.headings]
        headings |= {tuple(passage.headings[:count]): step for count, step in enumerate(steps, 1)}
        above = [step for step, text in zip(steps[:-1], passage.headings, strict=False) if text != title]
        body = analyse(f"{lead}\n{passage.text}" if weights.content else "", language)
        lead = ""
        bodies.append(body)
        row = ids | _fields([*label, *above, *steps[-1:]], [body], weights)
        row["payload"] = to_json([passage, traits])
        row["heading"] = steps[-1].stems if steps else ""
        row["defines"] = (
            ""
            if traits.piece or not weights.heading
            else defined_terms("".join(passage.headings[-1:]), traits.aliases)
        )
        row["prior"] = prior * _substance(passage, traits, is_entry=bool(row["defines"]))
        row["text_id"] = digest(passage.gist)
        sections.append(row)

    outlined = [*label, *headings.values()]
    row = ids | _fields(outlined, bodies, weights) | {field: each.stems for field, each in about.items()}
    row["payload"] = to_json(record.about)
    unseen = set[str]().union(*(each.chunks for each in outlined + bodies)) - seen
    seen |= unseen
    row["words"] = " ".join(spellings(unseen))
    return Rows([row], sections)


def _substance(passage: Passage, traits: Traits, is_entry: bool) -> float:
    """How likely it is to explain anything. BM25 favours a line or two, though that is seldom the answer."""
    fullness = (min(len(passage.text), FULL_LENGTH) + 100) / (FULL_LENGTH + 100)
    worth = (1 - LINK_DAMPING * traits.linked**2) * math.pow(fullness, BREVITY_DAMPING)
    if is_entry:
        # Of entries that are alike, the one with the shorter name is the one that people use.
        worth *= STEP_DAMPING ** max(passage.headings[-1].count(".") - 1, 0)
        worth *= SIGNATURE_DAMPING if traits.code >= 1 else 1
    return worth


def _fields(context: list[Analysed], content: list[Analysed], weights: Weights) -> Row:
    favoured = []
    if weights.content > 1:
        favoured = content
    elif 0 < weights.content < 1:
        favoured = context
    return {
        "text": [each.stems for each in context + content if each.stems],
        "names": "".join([each.names for each in context + content]),
        "favoured": [each.stems for each in favoured],
    }
