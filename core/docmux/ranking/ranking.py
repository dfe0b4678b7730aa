"""Scoring sections by their own text and their document's.

Single words shortlist the documents. Phrases cost more, so they are tried on those alone.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import tantivy
from tantivy import DocAddress

from docmux.index.view import Table, View, all_of, any_of
from docmux.ranking.query import Query
from docmux.ranking.scoring import Plan, Scorer

SECTIONS_A_PASS = 300
DEFINITIONS = 20
DEFINITION_BONUS = 0.2
"""As a share of the best score."""
SHARPNESS = 2
"""The power to which a wording's scores are raised, so that its vote goes to its few best."""


@dataclass(slots=True)
class Candidate:
    score: float
    document: int
    address: DocAddress
    text_id: int
    prior: float
    defines: bool = False

    @property
    def row(self) -> tuple[int, int]:
        return self.address.segment_ord, self.address.doc


class Ranker:
    """Ranks by all the wordings of a need together."""

    def __init__(self, view: View, scorer: Scorer, queries: Sequence[Query]) -> None:
        self._view = view
        self._queries = queries
        self._plans = [scorer.plan(query) for query in queries]

    def shortlist(self, size: int, packs: Collection[int] | None = None) -> set[int]:
        """The documents worth scoring in full, of all or of some `packs`."""
        documents, sections = self._view.documents, self._view.sections

        def best(table: Table, query: tantivy.Query, count: int) -> list[int]:
            query = query if packs is None else all_of(query, table.one_of("pack", packs))
            return table.column("id", table.top(query, count))

        found: set[int] = set()
        share = size // len(self._plans) + 1
        for plan in self._plans:
            found.update(best(sections, plan.matching, size if plan is self._plans[0] else share))
            if plan.definitions:
                found.update(best(sections, all_of(plan.definitions, *plan.required), DEFINITIONS))
        # A document may have the words in different sections, none of which scores well.
        whole = any_of(plan.documents for plan in self._plans)
        # The document table keeps no positions, so it cannot tell which documents hold a phrase.
        if all(plan.required for plan in self._plans):
            whole = all_of(whole, documents.one_of("id", self.matching()))
        return found.union(best(documents, whole, size))

    def matching(self) -> set[int]:
        """Every document that has a matching section."""
        table = self._view.sections
        return set(table.column("id", table.top(any_of(plan.matching for plan in self._plans))))

    def score(self, documents: Collection[int]) -> list[Candidate]:
        """The matching sections of `documents`."""
        rankings = [
            self._score(plan, query, documents)
            for plan, query in zip(self._plans, self._queries, strict=True)
        ]
        return rankings[0] if len(rankings) == 1 else _fuse(rankings)

    def _score(self, plan: Plan, query: Query, ids: Collection[int]) -> list[Candidate]:
        documents = self._view.documents
        hits = documents.search(all_of(plan.documents, documents.one_of("id", ids)), len(ids))
        whole = dict(zip(documents.column("id", hits), (score for score, _ in hits), strict=True))
        found = {each.row: each for each in self._sections(plan.scoring, set(ids))}
        for each in found.values():
            each.score = (each.score + whole.get(each.document, 0)) * each.prior
        if plan.definitions:
            best = max((each.score for each in found.values()), default=1)
            # One that is asked for by name alone comes before any mention.
            bonus = best * (10 if query.lookup and query.exact else DEFINITION_BONUS)
            defining = all_of(
                plan.definitions, *(tantivy.Query.const_score_query(each, 0) for each in plan.required)
            )
            for each in self._sections(partial(all_of, defining), set(ids)):
                sureness, each.score = each.score, whole.get(each.document, 0) * each.prior
                definition = found.setdefault(each.row, each)
                definition.score += bonus * sureness * (1 if query.lookup else each.prior)
                definition.defines = query.lookup
        return list(found.values())

    def _sections(
        self, make_query: Callable[[tantivy.Query], tantivy.Query], ids: set[int]
    ) -> Iterator[Candidate]:
        """The hits in the documents `ids`. `make_query` is given a filter for those that are still to score."""
        table = self._view.sections
        # A document with thousands of matching sections fills a pass, so the others get another.
        while ids:
            hits = table.search(make_query(table.one_of("id", ids)), SECTIONS_A_PASS)
            found, text_ids, priors = (table.column(name, hits) for name in ("id", "text_id", "prior"))
            for (score, address), each, text_id, prior in zip(hits, found, text_ids, priors, strict=True):
                yield Candidate(score, each, address, text_id, prior)
            ids = ids - set(found) if len(hits) == SECTIONS_A_PASS else set()


def _fuse(rankings: Iterable[list[Candidate]]) -> list[Candidate]:
    """Each wording has one vote, so a wrong guess with rare words cannot outscore the others."""
    fused: dict[tuple[int, int], Candidate] = {}
    for ranking in rankings:
        best = max((each.score for each in ranking), default=0) or 1
        for each in ranking:
            vote = (each.score / best) ** SHARPNESS
            each.score = 0
            fused.setdefault(each.row, each).score += vote
    return list(fused.values())
