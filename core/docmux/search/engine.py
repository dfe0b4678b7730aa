"""A search from end to end: correct, parse, rank, pick."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from docmux.index.rows import Passage
from docmux.index.snapshot import Snapshot
from docmux.search.matcher import Matcher, Snippet
from docmux.search.query import Query, parse_query
from docmux.search.ranking import Candidate, Rank, matching, rank
from docmux.search.scoring import Scorer
from docmux.search.spelling import corrected, corrections_for
from docmux.sources.uris import Uri

Rerank = Callable[[str, dict[str, str], Query, Sequence[Snapshot], Rank], list[Candidate]]


@dataclass(frozen=True)
class Hit:
    uri: Uri
    path: str
    score: float
    passage: Passage
    matcher: Matcher

    def snippet(self, size: int) -> Snippet:
        return self.matcher.snippet(self.passage.text, size, " ".join(self.passage.trail))


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    corrections: dict[str, str]
    total: Callable[[], int]
    """Counts all the documents that match."""
    notes: list[str] = field(default_factory=list)
    """What was not searched, and why."""

    @property
    def remarks(self) -> list[str]:
        """All that a reader should be told beside the hits."""
        changes = ", ".join(f"{wrong!r} to {right!r}" for wrong, right in self.corrections.items())
        return [*([f"Corrected {changes}."] if changes else []), *self.notes]


def search(
    text: str, snapshots: Sequence[Snapshot], limit: int, per_document: int, rerank: Rerank | None = None
) -> Results:
    corrections = corrections_for(text, snapshots)
    query = parse_query(corrected(text, corrections))
    scorer = Scorer(query, snapshots)
    plans = {snapshot: scorer.plan(snapshot) for snapshot in snapshots}
    by_words = partial(rank, plans, limit)
    candidates = rerank(text, corrections, query, snapshots, by_words) if rerank else by_words([])
    # Equal scores are ordered by name, so that the order does not depend on when rows were written.
    candidates.sort(key=lambda c: (-round(c.score, 4), c.snapshot.paths[c.document], c.address.doc))

    words = {word: weight * scorer.rarity(word) for word, weight in query.words.items()}
    names = dict.fromkeys(query.names, max(words.values(), default=1))
    matchers = {code: Matcher(words, names, code) for code in {each.job.language for each in snapshots}}
    hits = list(islice(_pick(candidates, per_document, matchers), limit))
    return Results(hits, corrections, lambda: sum(len(matching(plan, each)) for each, plan in plans.items()))


def _pick(candidates: list[Candidate], per_document: int, matchers: dict[str, Matcher]) -> Iterator[Hit]:
    shown: defaultdict[tuple[Snapshot, int], set[str]] = defaultdict(set)
    for candidate in candidates:
        snapshot, job = candidate.snapshot, candidate.snapshot.job
        fragments = shown[snapshot, candidate.document]
        if len(fragments) < per_document:
            passage = snapshot.passage(candidate.address)
            if passage.fragment not in fragments:
                fragments.add(passage.fragment)
                path = snapshot.paths[candidate.document]
                uri = Uri(job.name, job.addresses.of_path[path], passage.fragment)
                yield Hit(uri, path, candidate.score, passage, matchers[job.language])
