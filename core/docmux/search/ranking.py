"""Scoring sections by their own text and by their document's."""

from collections.abc import Iterator
from dataclasses import dataclass

import tantivy
from tantivy import DocAddress

from docmux.index.snapshot import Snapshot, Table
from docmux.search.scoring import Plan, all_of, any_of

DOCUMENT_SHARE = 0.7
SHORTLIST = 30
SECTIONS_A_PASS = 400


@dataclass(slots=True)
class Candidate:
    score: float
    snapshot: Snapshot
    document: int
    address: DocAddress
    text_id: int
    prior: float


def rank(plan: Plan, snapshot: Snapshot, limit: int) -> list[Candidate]:
    """The matching sections of the source's best documents, of which there are `limit` if so many match."""
    documents, sections = snapshot.documents, snapshot.sections
    size = limit + SHORTLIST
    shortlist = _ids(sections, all_of(plan.sections, *plan.required), size)
    if plan.required:
        # The document table keeps no positions, so it cannot tell which documents hold a phrase.
        shortlist += _ids(
            documents, all_of(plan.documents, documents.one_of("id", matching(plan, snapshot))), size
        )
    else:
        shortlist += _ids(documents, plan.documents, size)
    shortlist = [each for each in dict.fromkeys(shortlist) if each in snapshot.paths]
    hits = documents.top(all_of(plan.documents, documents.one_of("id", shortlist)), len(shortlist))
    whole = dict(zip(documents.column("id", hits), (score for score, _ in hits), strict=True))
    return [
        Candidate(
            (score + DOCUMENT_SHARE * whole.get(row_id, 0)) * prior, snapshot, row_id, at, text_id, prior
        )
        for (score, at), row_id, text_id, prior in _sections(plan, sections, set(shortlist))
    ]


def matching(plan: Plan, snapshot: Snapshot) -> list[int]:
    """Every document that has a matching section."""
    found = _ids(snapshot.sections, all_of(plan.sections, *plan.required), None)
    return [each for each in set(found) if each in snapshot.paths]


def _ids(table: Table, query: tantivy.Query, limit: int | None) -> list[int]:
    return table.column("id", table.top(query, limit))


def _sections(
    plan: Plan, table: Table, ids: set[int]
) -> Iterator[tuple[tuple[float, DocAddress], int, int, float]]:
    """The best sections of each document. One with thousands fills a pass, so the others get another."""
    while ids:
        within = table.one_of("id", list(ids))
        matches = all_of(within, any_of([plan.sections, *plan.phrases]), *plan.required)
        hits = table.top(matches, SECTIONS_A_PASS)
        found = table.column("id", hits)
        yield from zip(hits, found, table.column("text_id", hits), table.column("prior", hits), strict=True)
        ids = ids - set(found) if len(hits) == SECTIONS_A_PASS else set()
