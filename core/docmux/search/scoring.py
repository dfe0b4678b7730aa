"""A query as Tantivy's queries. They are built from terms, since its own parser fails on technical text."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from typing import NamedTuple

import tantivy

from docmux.index.analysis import stem, stems
from docmux.index.definitions import END, WHOLE, terms_for
from docmux.index.view import Table, View, all_of, any_of
from docmux.search.query import Phrase, Query
from docmux.sources.source import Weights

SECTION_HEADING = 0.3
DOCUMENT_TITLE = 0.3
DOCUMENT_PATH = 0.4
DOCUMENT_KEYWORDS = 0.6
# For the definition of a name that the query has: in its case and in any, as a whole name and as the end of one.
DEFINITION = {WHOLE: (1.0, 0.75), END: (0.7, 0.35)}

EVERYWHERE_SHARE = 0.2
EVERYWHERE_ROWS = 10_000

Fields = dict[str, float]
Kind = tuple[str, Weights]
"""The language and weights of sources that are searched alike."""


class Clauses(NamedTuple):
    """A query's clauses on the sections of one kind of source."""

    words: tantivy.Query
    pairs: list[tantivy.Query]
    """Phrases, which add to a score. They are too slow to run on every section."""


@dataclass(frozen=True)
class Plan:
    documents: tantivy.Query
    sections: list[Clauses]
    required: list[tantivy.Query]
    definitions: tantivy.Query | None
    """Scores a section from 0 to about 1 by how surely it defines a name in the query."""
    quick: tantivy.Query | None = None
    """Finds nearly the same best sections in less time, as it leaves out the words that are everywhere."""

    @property
    def matching(self) -> tantivy.Query:
        """The sections that match, scored by their words alone."""
        return all_of(any_of(each.words for each in self.sections), *self.required)

    def scoring(self, among: tantivy.Query) -> tantivy.Query:
        """Those of them that are `among` some, scored in full."""
        # Tantivy runs a union of phrases on thousands of rows at a time, but a lone one only where it is asked.
        return any_of(
            reduce(_plus, pairs, all_of(among, words, *self.required)) for words, pairs in self.sections
        )


def _plus(query: tantivy.Query, bonus: tantivy.Query) -> tantivy.Query:
    return tantivy.Query.boolean_query([(tantivy.Occur.Must, query), (tantivy.Occur.Should, bonus)])


class Scorer:
    """Makes the plans of one search."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._kinds: dict[Kind, list[int]] = {}
        """The packs of each."""
        for snapshot in view.snapshots:
            packs = self._kinds.setdefault((snapshot.order.language, snapshot.order.weights), [])
            packs += [pack.number for pack in snapshot.packs]

    def rarity(self, word: str) -> float:
        table = self._view.sections
        return _idf(table, self._commonness(word)) if self._kinds else 1

    def _is_everywhere(self, word: str) -> bool:
        """Whether so many sections have a word that it takes long to look for, and singles none out."""
        table = self._view.sections
        return self._commonness(word) > max(EVERYWHERE_SHARE * table.size, EVERYWHERE_ROWS)

    def _commonness(self, word: str) -> int:
        """How many sections have a word."""
        return max(
            (self._view.sections.count("text", stem(word, code)) for code, _ in self._kinds), default=0
        )

    def plan(self, query: Query) -> Plan:
        documents, sections = self._view.documents, self._view.sections
        if query.everything:
            every = tantivy.Query.all_query()
            return Plan(every, [Clauses(every, [])], [], None)

        def in_documents(language: str, weights: Weights) -> Iterator[tantivy.Query]:
            fields = _text_fields(weights) | {
                "title": DOCUMENT_TITLE * weights.title,
                "path": DOCUMENT_PATH * weights.path,
                "keywords": DOCUMENT_KEYWORDS * weights.keywords,
            }
            return self._terms(documents, query, fields, language, weights)

        telling = {word: weight for word, weight in query.words.items() if not self._is_everywhere(word)}

        def require(phrase: Phrase) -> tantivy.Query:
            return any_of(
                self._of_kind(sections, kind, self._clause(sections, "text", phrase, kind[0], 1))
                for kind in self._kinds
            )

        return Plan(
            any_of(self._of_kind(documents, kind, in_documents(*kind)) for kind in self._kinds),
            [
                Clauses(
                    self._words(query, kind),
                    list(self._phrases(query.phrases, *kind)),
                )
                for kind in self._kinds
            ],
            list(map(require, query.required)),
            self._definitions(query.wanted),
            any_of(self._words(replace(query, words=telling), kind) for kind in self._kinds)
            if 0 < len(telling) < len(query.words)
            else None,
        )

    def _words(self, query: Query, kind: Kind) -> tantivy.Query:
        """What finds sections: the query's words and names, and the other ways to spell them."""
        table = self._view.sections
        split = {phrase: weight for phrase, (weight, _) in query.variants.items() if len(phrase.words) > 1}
        terms = self._terms(table, query, _section_fields(kind[1]), *kind)
        return self._of_kind(table, kind, chain(terms, self._phrases(split, *kind)))

    def _of_kind(self, table: Table, kind: Kind, clauses: Iterator[tantivy.Query]) -> tantivy.Query:
        """Any of the clauses, in the sources of one kind."""
        if len(self._kinds) == 1:
            return any_of(clauses)
        return all_of(any_of(clauses), table.one_of("pack", self._kinds[kind]))

    def _terms(
        self, table: Table, query: Query, fields: Fields, language: str, weights: Weights
    ) -> Iterator[tantivy.Query]:
        words = {
            phrase.words[0]: weight
            for phrase, (weight, _) in query.variants.items()
            if len(phrase.words) == 1
        }
        terms: dict[str, float] = {}
        for word, weight in (words | query.words).items():
            for term in stems(word, language):
                terms[term] = max(weight, terms.get(term, 0))
        for term, weight in terms.items():
            if table.count("text", term):
                for field, boost in fields.items():
                    yield from self._weighed(table, field, [term], 0, weight * boost)
        for name, weight in query.names.items():
            if table.count("names", name):
                yield tantivy.Query.boost_query(table.term("names", name), weight * (weights.content or 1))

    def _phrases(
        self, phrases: dict[Phrase, float], language: str, weights: Weights
    ) -> Iterator[tantivy.Query]:
        fields = _section_fields(weights)
        for phrase, weight in phrases.items():
            for field in ("text", "heading"):
                yield from self._clause(self._view.sections, field, phrase, language, weight * fields[field])

    def _clause(
        self, table: Table, field: str, phrase: Phrase, language: str, weight: float
    ) -> Iterator[tantivy.Query]:
        return self._weighed(
            table, field, [stem(word, language) for word in phrase.words], phrase.slop, weight
        )

    def _weighed(
        self, table: Table, field: str, terms: list[str], slop: int, weight: float
    ) -> Iterator[tantivy.Query]:
        """The clause, or nothing where it cannot match."""
        if not weight:
            return
        own = overall = 0.0
        for term in terms:
            if not (count := table.count(field, term)):
                return
            own += _idf(table, count)
            overall += _idf(table, table.count("text", term))
        # A word that is all over the text may still single out a title, so both rarities count.
        yield tantivy.Query.boost_query(
            table.phrase(field, terms, slop), weight * (own + overall) / (2 * own)
        )

    def _definitions(self, names: Sequence[str]) -> tantivy.Query | None:
        table = self._view.sections
        clauses = []
        for name in names:
            ways = [
                # A name that many sections define, such as `get`, singles none of them out.
                tantivy.Query.const_score_query(table.term("defines", term), worth / count**0.25)
                for mark, worths in DEFINITION.items()
                for term, worth in zip(terms_for(mark, name), worths, strict=True)
                if (count := table.count("defines", term))
            ]
            clauses += [tantivy.Query.disjunction_max_query(ways)] if ways else []
        return any_of(clauses) if clauses else None


def _idf(table: Table, count: int) -> float:
    """How rare a term is that `count` rows have, by Tantivy's formula."""
    return math.log1p((max(table.size - count, 0) + 0.5) / (count + 0.5))


def _text_fields(weights: Weights) -> Fields:
    # With the content left out, `text` still holds the titles and paths.
    content = weights.content or 1
    return {"text": min(content, 1), "favoured": abs(content - 1)}


def _section_fields(weights: Weights) -> Fields:
    return _text_fields(weights) | {"heading": SECTION_HEADING * weights.heading}
