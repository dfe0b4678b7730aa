"""A record as the rows of the two tables: one for the whole document, and one for each passage."""

import hashlib
import math
import re
from typing import Any, NamedTuple

from pydantic_core import to_json

from docmux.index.definitions import defined_terms, terms_of
from docmux.index.packs import pack_number
from docmux.index.records import Passage, Record, Role, Traits
from docmux.index.terms import Analyser, Terms
from docmux.sources.source import Weights

MAX_LABEL = 2_000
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

_ROLE_WORDS = {Role.SETTING: "environment variable", Role.VALUE: "default"}
"""What people call such a statement, though it does not."""

NO_TERMS = Terms("", "")

Row = dict[str, Any]


class Rows(NamedTuple):
    documents: list[Row]
    sections: list[Row]


def text_id_of(text: str) -> int:
    """A number that stands for `text`, and fits a signed 64-bit field."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1


def build_rows(document_id: int, path: str, record: Record, weights: Weights, analyser: Analyser) -> Rows:
    if not record.passages:
        return Rows([], [])
    title = record.passages[0][0].title
    address = _EXTENSION.sub("", path)
    prior = HISTORY_DAMPING if _HISTORY.search(address) else 1.0
    ids = {"id": document_id, "pack": pack_number(document_id)}

    def terms(text: str, weight: float) -> Terms:
        return analyser.terms(text[:MAX_LABEL]) if text and weight else NO_TERMS

    about = {
        "title": terms(title, weights.title),
        "path": terms(address.replace("/", " "), weights.path),
        "keywords": terms(" ".join(record.about.keywords), weights.keywords),
    }
    label = [*about.values(), *(terms(parent, weights.title) for parent in record.about.parents)]
    lead = record.about.description
    headings: dict[tuple[str, ...], Terms] = {}
    sections: list[Row] = []
    bodies = []
    for passage, traits in record.passages:
        context, heading = label.copy(), NO_TERMS
        for depth, text in enumerate(passage.headings, 1):
            trail = tuple(passage.headings[:depth])
            heading = headings[trail] = headings.get(trail) or terms(text, weights.heading)
            if text != title or depth == len(passage.headings):
                context.append(heading)
        context.append(terms(_ROLE_WORDS.get(traits.role, ""), 1))
        body = analyser.terms(f"{lead}\n{passage.text}") if weights.content else NO_TERMS
        lead = ""
        bodies.append(body)
        row = ids | _fields(context, [body], weights)
        row["payload"] = to_json([[*passage], [*traits]])
        row["heading"] = heading.stems
        row["defines"] = _defines(passage, traits) if weights.heading and not traits.piece else ""
        row["prior"] = prior * _substance(passage, traits, is_entry=bool(row["defines"]))
        row["role"] = traits.role
        row["text_id"] = text_id_of(passage.gist)
        sections.append(row)

    row = ids | _fields([*label, *headings.values()], bodies, weights)
    row |= {field: each.stems for field, each in about.items()}
    row["payload"] = to_json([*record.about])
    row["words"] = analyser.new_words()
    return Rows([row], sections)


def _defines(passage: Passage, traits: Traits) -> str:
    if traits.role in (Role.SYMBOL, Role.PARAMETER):
        return terms_of([*passage.headings, *traits.aliases])
    is_entry = traits.role == Role.PROSE and passage.headings
    return defined_terms(passage.headings[-1], traits.aliases) if is_entry else ""


def _substance(passage: Passage, traits: Traits, is_entry: bool) -> float:
    """How likely it is to explain anything. BM25 favours a line or two, though that is seldom the answer."""
    fullness = (min(len(passage.text), FULL_LENGTH) + 100) / (FULL_LENGTH + 100)
    worth = (1 - LINK_DAMPING * traits.linked**2) * math.pow(fullness, BREVITY_DAMPING)
    if is_entry:
        # Of entries that are alike, the one with the shorter name is the one that people use.
        worth *= STEP_DAMPING ** max(passage.headings[-1].count(".") - 1, 0)
        worth *= SIGNATURE_DAMPING if traits.code >= 1 else 1
    return worth


def _fields(context: list[Terms], content: list[Terms], weights: Weights) -> Row:
    stems, names = zip(*context, *content, strict=True)
    row = {"text": list(filter(None, stems)), "names": "".join(names)}
    if weights.content not in (0, 1):
        row["favoured"] = [each.stems for each in (content if weights.content > 1 else context)]
    return row
