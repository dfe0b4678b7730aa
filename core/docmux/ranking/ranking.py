"""Scoring sections by their own text and their document's.

Single words shortlist the documents. Phrases cost more, so they are tried on those alone.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import tantivy
from tantivy import DocAddress

from docmux.index.view import RowTable, Scored, View, all_of, any_of
from docmux.ranking.query import Query
from docmux.ranking.scoring import Plan, Scorer

SECTIONS_A_PASS = 300
DEFINITIONS = 20
DEFINITION_BONUS = 0.2
"""As a share of the best score."""


@dataclass(slots=True)
class Candidate:
    score: float
    address: DocAddress
    document: int
    text_id: int
    prior: float
    role: int
    defines: bool = False
    votes: dict[int, float] = field(default_factory=dict)
    """By the number of each wording that it matches: its score as a share of the best. Prose may have none."""

    @property
    def row(self) -> tuple[int, int]:
        return self.address.segment_ord, self.address.doc


Rank = Callable[[Collection[int]], list[Candidate]]
"""Scores by keywords: the shortlisted documents, and those that it is given too."""


class Ranker:
    """Ranks by all the wordings of a need together."""

    def __init__(self, view: View, scorer: Scorer, queries: Sequence[Query]) -> None:
        self.scale = 1.0
        """The score of one whole vote, as of the last `score`."""
        self._view = view
        self._queries = queries
        self._plans = [scorer.plan(query) for query in queries]

    def shortlist(self, size: int, packs: Collection[int] | None = None) -> set[int]:
        """The documents worth scoring in full, of all or of some `packs`."""
        documents, sections = self._view.documents, self._view.sections

        def best(table: RowTable, query: tantivy.Query, count: int) -> list[int]:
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
        # The votes of prose matter only where wordings compete, and counting them takes a tenth of a search.
        if len(rankings) == 1 and not self._view.has_code:
            return rankings[0]
        self.scale = max((each.score for each in rankings[0]), default=0) or 1
        return _fuse(rankings, self.scale)

    def _score(self, plan: Plan, query: Query, ids: Collection[int]) -> list[Candidate]:
        documents = self._view.documents
        hits = documents.search(all_of(plan.documents, documents.one_of("id", ids)), len(ids))
        whole = dict(zip(documents.column("id", hits), (score for score, _ in hits), strict=True))
        found = {each.row: each for each in self._sections(plan.scoring, set(ids))}
        for each in found.values():
            # The rest of a page is about the same subject. The rest of a code file need not be.
            context = each.score if each.role else whole.get(each.document, 0)
            each.score = (each.score + context) * each.prior
        if plan.definitions:
            best = max((each.score for each in found.values()), default=1)
            # One that is asked for by name alone comes before any mention.
            bonus = best * (10 if query.lookup and query.exact else DEFINITION_BONUS)
            defining = all_of(
                plan.definitions, *(tantivy.Query.const_score_query(each, 0) for each in plan.required)
            )
            for each in self._sections(partial(all_of, defining), set(ids)):
                sureness, each.score = (
                    each.score,
                    0 if each.role else whole.get(each.document, 0) * each.prior,
                )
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
            found = candidates(table, hits)
            yield from found
            # In code, only the best few of a file's many symbols matter.
            is_full = len(hits) == SECTIONS_A_PASS and not all(each.role for each in found[-10:])
            ids = ids - {each.document for each in found} if is_full else set()


def candidates(table: RowTable, hits: Scored) -> list[Candidate]:
    scores, addresses = [score for score, _ in hits], [address for _, address in hits]
    columns = (
        table.searcher.fast_field_values(each, addresses) for each in ("id", "text_id", "prior", "role")
    )
    return list(map(Candidate, scores, addresses, *columns))


def _fuse(rankings: Sequence[list[Candidate]], scale: float) -> list[Candidate]:
    """Each wording has one vote, so a wrong guess with rare words cannot outscore the others."""
    fused: dict[tuple[int, int], Candidate] = {}
    for number, ranking in enumerate(rankings):
        best = max((each.score for each in ranking), default=0) or 1
        for each in ranking:
            fused.setdefault(each.row, each).votes[number] = each.score / best
    for each in fused.values():
        # Votes are squared, so that a wording's goes to its few best. With one wording, the score stays as it was.
        each.score = scale * math.hypot(*each.votes.values())
    return list(fused.values())
