"""Tantivy queries whose scores compare across sources.

Each source has its own index, and so its own document frequencies and average lengths. Every clause is
boosted to the score that a single index would give: exactly for rarity, and for a typical match for length.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import tantivy
from tantivy import Occur

from docmux.index.analysis import stem
from docmux.index.snapshot import Snapshot, Table
from docmux.search.query import Phrase, Query

SECTION_HEADING = 0.3
DOCUMENT_TITLE = 0.3
DOCUMENT_PATH = 0.4
DOCUMENT_KEYWORDS = 0.6
TYPICAL_FREQUENCY = 3
# Tantivy's, which cannot be set.
K1, B = 1.2, 0.75


def any_of(clauses: Sequence[tantivy.Query]) -> tantivy.Query:
    return tantivy.Query.boolean_query([(Occur.Should, clause) for clause in clauses])


def all_of(*clauses: tantivy.Query) -> tantivy.Query:
    return tantivy.Query.boolean_query([(Occur.Must, clause) for clause in clauses])


@dataclass(frozen=True)
class Plan:
    """A query, made ready for one source."""

    documents: tantivy.Query
    sections: tantivy.Query
    phrases: list[tantivy.Query]
    """Too slow to run on every section."""
    required: list[tantivy.Query]

    @property
    def matching(self) -> tantivy.Query:
        return all_of(self.sections, *self.required) if self.required else self.sections


class Scorer:
    def __init__(self, query: Query, snapshots: Sequence[Snapshot]) -> None:
        self._query = query
        self._documents = _Clauses(snapshots, "documents")
        self._sections = _Clauses(snapshots, "sections")

    def rarity(self, word: str) -> float:
        return self._sections.idf("text", word)

    def plan(self, snapshot: Snapshot) -> Plan:
        query, weights = self._query, snapshot.job.weights
        if query.everything:
            return Plan(tantivy.Query.all_query(), tantivy.Query.all_query(), [], [])
        # With the content left out, `text` still holds the titles and paths.
        content = weights.content or 1
        shared = {"text": min(content, 1), "favoured": abs(content - 1)}
        of_documents = shared | {
            "title": DOCUMENT_TITLE * weights.title,
            "path": DOCUMENT_PATH * weights.path,
            "keywords": DOCUMENT_KEYWORDS * weights.keywords,
        }
        of_sections = shared | {"heading": SECTION_HEADING * weights.heading}

        def terms(clauses: _Clauses, fields: dict[str, float]) -> tantivy.Query:
            wanted = [(f, word, w * boost) for word, w in query.words.items() for f, boost in fields.items()]
            wanted += [("names", name, weight * content) for name, weight in query.names.items()]
            return any_of(
                [c for f, word, w in wanted for c in clauses.build(snapshot, f, Phrase((word,)), w)]
            )

        phrases = [
            clause
            for phrase, weight in query.phrases.items()
            for field in ("text", "heading")
            for clause in self._sections.build(snapshot, field, phrase, weight * of_sections[field])
        ]
        required = [any_of(self._sections.build(snapshot, "text", each, 1)) for each in query.required]
        return Plan(
            terms(self._documents, of_documents), terms(self._sections, of_sections), phrases, required
        )


class _Clauses:
    """Builds the clauses for one of the two tables."""

    def __init__(self, snapshots: Sequence[Snapshot], table: Literal["documents", "sections"]) -> None:
        self._tables: dict[Snapshot, Table] = {each: getattr(each, table) for each in snapshots}
        self._size = sum(table.size for table in self._tables.values())
        self._known: dict[tuple[str, str], tuple[float, dict[Snapshot, int]]] = {}
        self._length_boosts: dict[tuple[str, str], dict[Snapshot, float]] = {}

    def idf(self, field: str, word: str) -> float:
        return self._frequencies(field, word)[0]

    def build(self, snapshot: Snapshot, field: str, phrase: Phrase, weight: float) -> list[tantivy.Query]:
        """The clause, or none where it cannot match."""
        table = self._tables[snapshot]
        counts = [self._frequencies(field, word)[1][snapshot] for word in phrase.words] if weight else [0]
        if not all(counts):
            return []
        clause = table.phrase(field, [_term(snapshot, field, word) for word in phrase.words], phrase.slop)
        # A word that is all over the text may still single out a title, so both rarities count.
        bases = (field, field if field == "names" else "text")
        overall = sum(self.idf(basis, word) for basis in bases for word in phrase.words) / 2
        local = sum(_idf(count, table.size) for count in counts)
        by_length = self._length_boost(field, phrase.words[0]).get(snapshot, 1)
        return [tantivy.Query.boost_query(clause, weight * by_length * overall / local)]

    def _length_boost(self, field: str, word: str) -> dict[Snapshot, float]:
        """For each source with `word`, the boost that judges its rows by the average length of them all."""
        if (field, word) not in self._length_boosts:
            holders = [each for each, count in self._frequencies(field, word)[1].items() if count]
            lengths = {
                each: length
                for each in holders
                if holders[1:]
                and (length := self._tables[each].average_length(field, _term(each, field, word)))
            }
            sizes = [self._tables[each].size for each in lengths]
            average = fmean(lengths.values(), sizes) if lengths else 0
            self._length_boosts[field, word] = {
                each: 1 + K1 * B * (average / length - 1) / (TYPICAL_FREQUENCY + K1)
                for each, length in lengths.items()
            }
        return self._length_boosts[field, word]

    def _frequencies(self, field: str, word: str) -> tuple[float, dict[Snapshot, int]]:
        """A word's IDF over all the sources, and how many rows of each have it."""
        if (field, word) not in self._known:
            counts = {
                snapshot: table.searcher.doc_freq(field, _term(snapshot, field, word))
                for snapshot, table in self._tables.items()
            }
            self._known[field, word] = _idf(sum(counts.values()), self._size), counts
        return self._known[field, word]


def _term(snapshot: Snapshot, field: str, word: str) -> str:
    return word if field == "names" else stem(word, snapshot.job.language)


def _idf(count: int, size: int) -> float:
    """Tantivy's formula."""
    return math.log1p((size - count + 0.5) / (count + 0.5))
