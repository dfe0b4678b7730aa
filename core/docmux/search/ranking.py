"""Scoring sections by their own text and their document's.

Single words shortlist the documents; phrases, which cost more, then score only those.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import tantivy
from tantivy import DocAddress

from docmux.index.snapshot import Snapshot, Table
from docmux.search.scoring import Plan, all_of, any_of

SPARE_DOCUMENTS = 20
SECTIONS_A_PASS = 300


@dataclass(slots=True)
class Candidate:
    score: float
    snapshot: Snapshot
    document: int
    address: DocAddress
    text_id: int
    prior: float


Rank = Callable[[Sequence[Candidate]], list[Candidate]]
"""`rank`, given all but its last argument."""


def rank(plans: Mapping[Snapshot, Plan], limit: int, also: Sequence[Candidate]) -> list[Candidate]:
    """The matching sections of the best documents, of which there are `limit` if so many match.

    The documents of `also` are scored whatever their place.
    """
    size = limit + SPARE_DOCUMENTS
    by_section = [
        hit for each, plan in plans.items() for hit in _best(each, each.sections, plan.matching, size)
    ]
    by_document = [
        hit
        for each, plan in plans.items()
        for hit in _best(each, each.documents, _documents(plan, each), size)
    ]
    shortlists: defaultdict[Snapshot, set[int]] = defaultdict(set)
    for hits in (by_section, by_document):
        for _, snapshot, document in heapq.nlargest(size, hits, key=lambda hit: hit[0]):
            shortlists[snapshot].add(document)
    for candidate in also:
        shortlists[candidate.snapshot].add(candidate.document)
    return [found for each, ids in shortlists.items() for found in _score(plans[each], each, ids)]


def matching(plan: Plan, snapshot: Snapshot) -> list[int]:
    """Every document that has a matching section."""
    table = snapshot.sections
    return [each for each in set(table.column("id", table.top(plan.matching))) if each in snapshot.paths]


def _documents(plan: Plan, snapshot: Snapshot) -> tantivy.Query:
    # The document table keeps no positions, so it cannot tell which documents hold a phrase.
    if plan.required:
        return all_of(plan.documents, snapshot.documents.one_of("id", matching(plan, snapshot)))
    return plan.documents


def _best(
    snapshot: Snapshot, table: Table, query: tantivy.Query, size: int
) -> list[tuple[float, Snapshot, int]]:
    hits = table.top(query, size)
    ids = table.column("id", hits)
    return [
        (score, snapshot, each) for (score, _), each in zip(hits, ids, strict=True) if each in snapshot.paths
    ]


def _score(plan: Plan, snapshot: Snapshot, ids: set[int]) -> Iterator[Candidate]:
    documents, sections = snapshot.documents, snapshot.sections
    within = all_of(plan.documents, documents.one_of("id", list(ids)))
    whole = {each: score for score, _, each in _best(snapshot, documents, within, len(ids))}
    # A document with thousands of matching sections fills a pass, so the others get another.
    while ids:
        query = all_of(
            sections.one_of("id", list(ids)), any_of([plan.sections, *plan.phrases]), *plan.required
        )
        hits = sections.top(query, SECTIONS_A_PASS)
        found, text_ids, priors = (sections.column(name, hits) for name in ("id", "text_id", "prior"))
        for (score, address), each, text_id, prior in zip(hits, found, text_ids, priors, strict=True):
            yield Candidate((score + whole.get(each, 0)) * prior, snapshot, each, address, text_id, prior)
        ids = ids - set(found) if len(hits) == SECTIONS_A_PASS else set()
