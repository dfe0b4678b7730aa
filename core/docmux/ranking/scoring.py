"""A query as Tantivy's queries. They are built from terms, since its own parser fails on technical text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import tantivy
from tantivy import Occur

from docmux.index.analysis import stem, stems
from docmux.index.definitions import END, WHOLE, terms_for
from docmux.index.view import RowTable, View, all_of, any_of
from docmux.ranking.query import Phrase, Query
from docmux.sources.source import Weights

SECTION_HEADING = 0.3
DOCUMENT_TITLE = 0.3
DOCUMENT_PATH = 0.4
DOCUMENT_KEYWORDS = 0.6
# For the definition of a name that the query has: in its case and in any, as a whole name and as the end of one.
DEFINITION = {WHOLE: (1.0, 0.75), END: (0.7, 0.35)}

Fields = dict[str, float]
"""The weight of each."""


class Clauses(NamedTuple):
    """A query's clauses on the sections of one kind of source."""

    words: tantivy.Query
    pairs: list[tantivy.Query]
    """Phrases, which add to a score. They are too slow to run on every section."""


@dataclass(frozen=True)
class Plan:
    """The Tantivy queries that find and score one wording."""

    documents: tantivy.Query
    sections: list[Clauses]
    required: list[tantivy.Query]
    definitions: tantivy.Query | None
    """Scores a section from 0 to about 1 by how surely it defines a name in the query."""

    @property
    def matching(self) -> tantivy.Query:
        """The sections that match, scored by their words alone."""
        return all_of(any_of(each.words for each in self.sections), *self.required)

    def scoring(self, among: tantivy.Query) -> tantivy.Query:
        """The matching sections that pass the filter `among`, scored by words and phrases."""
        kinds = []
        for words, pairs in self.sections:
            query = all_of(among, words, *self.required)
            # Nested so, a phrase is tried only on rows that match already. A union would try it on thousands.
            for pair in pairs:
                query = tantivy.Query.boolean_query([(Occur.Must, query), (Occur.Should, pair)])
            kinds.append(query)
        return any_of(kinds)


class Scorer:
    """Makes the plans of one search."""

    def __init__(self, view: View) -> None:
        self._sections = view.sections
        alike: dict[tuple[str, Weights], list[int]] = {}
        for snapshot in view.snapshots:
            packs = alike.setdefault((snapshot.scan.language, snapshot.scan.weights), [])
            packs += [pack.number for pack in snapshot.packs]
        self._kinds = [_Kind(view, *kind, packs if len(alike) > 1 else None) for kind, packs in alike.items()]

    def rarity(self, word: str) -> float:
        counts = (self._sections.count("text", stem(word, kind.language)) for kind in self._kinds)
        return _idf(self._sections, max(counts, default=0))

    def plan(self, query: Query) -> Plan:
        if query.everything:
            every = tantivy.Query.all_query()
            return Plan(every, [Clauses(every, [])], [], None)
        kinds = self._kinds
        return Plan(
            documents=any_of(kind.documents(query) for kind in kinds),
            sections=[Clauses(kind.sections(query), kind.phrases(query.phrases)) for kind in kinds],
            required=[any_of(kind.having(phrase) for kind in kinds) for phrase in query.required],
            definitions=self._definitions(query.wanted),
        )

    def _definitions(self, names: Sequence[str]) -> tantivy.Query | None:
        table = self._sections
        clauses = []
        for name in names:
            ways = [
                # A name that many sections define, such as `get`, singles none of them out.
                tantivy.Query.const_score_query(table.term("defines", term), worth / count**0.25)
                for mark, worths in DEFINITION.items()
                for term, worth in zip(terms_for(mark, name), worths, strict=True)
                if (count := table.count("defines", term))
            ]
            if ways:
                clauses.append(tantivy.Query.disjunction_max_query(ways))
        return any_of(clauses) if clauses else None


class _Kind:
    """The sources that share a language and weights, and so are searched by the same clauses."""

    def __init__(self, view: View, language: str, weights: Weights, packs: list[int] | None) -> None:
        """`packs` is None if they are all the view's sources."""
        self.language = language
        self._view, self._packs = view, packs
        # With the content left out, `text` still holds the titles and paths.
        self._content = weights.content or 1
        text = {"text": min(self._content, 1), "favoured": abs(self._content - 1)}
        self._section_fields = text | {"heading": SECTION_HEADING * weights.heading}
        self._document_fields = text | {
            "title": DOCUMENT_TITLE * weights.title,
            "path": DOCUMENT_PATH * weights.path,
            "keywords": DOCUMENT_KEYWORDS * weights.keywords,
        }

    def documents(self, query: Query) -> tantivy.Query:
        table = self._view.documents
        return self._any(table, self._terms(table, self._document_fields, query))

    def sections(self, query: Query) -> tantivy.Query:
        """Those with any of the query's words and names, in any of their spellings."""
        table = self._view.sections
        split = {phrase: weight for phrase, (weight, _) in query.variants.items() if len(phrase.words) > 1}
        return self._any(table, self._terms(table, self._section_fields, query) + self.phrases(split))

    def having(self, phrase: Phrase) -> tantivy.Query:
        clause = self._phrase("text", phrase, 1)
        return self._any(self._view.sections, [clause] if clause else [])

    def phrases(self, phrases: dict[Phrase, float]) -> list[tantivy.Query]:
        return [
            clause
            for phrase, weight in phrases.items()
            for field in ("text", "heading")
            if (clause := self._phrase(field, phrase, weight * self._section_fields[field]))
        ]

    def _any(self, table: RowTable, clauses: list[tantivy.Query]) -> tantivy.Query:
        if self._packs is None:
            return any_of(clauses)
        return all_of(any_of(clauses), table.one_of("pack", self._packs))

    def _terms(self, table: RowTable, fields: Fields, query: Query) -> list[tantivy.Query]:
        respelt = {
            phrase.words[0]: weight
            for phrase, (weight, _) in query.variants.items()
            if len(phrase.words) == 1
        }
        terms: dict[str, float] = {}
        for word, weight in (respelt | query.words).items():
            for term in stems(word, self.language):
                terms[term] = max(weight, terms.get(term, 0))
        clauses = [
            clause
            for term, weight in terms.items()
            for field, boost in fields.items()
            if (clause := _weighed(table, field, [term], weight * boost))
        ]
        return clauses + [
            tantivy.Query.boost_query(table.term("names", name), weight * self._content)
            for name, weight in query.names.items()
            if table.count("names", name)
        ]

    def _phrase(self, field: str, phrase: Phrase, weight: float) -> tantivy.Query | None:
        terms = [stem(word, self.language) for word in phrase.words]
        return _weighed(self._view.sections, field, terms, weight, phrase.slop)


def _weighed(
    table: RowTable, field: str, terms: list[str], weight: float, slop: int = 0
) -> tantivy.Query | None:
    """The clause for `terms` in a row, or None where it cannot match."""
    if not weight:
        return None
    own = overall = 0.0
    for term in terms:
        if not (count := table.count(field, term)):
            return None
        own += _idf(table, count)
        overall += _idf(table, table.count("text", term))
    # A word that is all over the text may still single out a title, so both rarities count.
    return tantivy.Query.boost_query(table.phrase(field, terms, slop), weight * (own + overall) / (2 * own))


def _idf(table: RowTable, count: int) -> float:
    """How rare a term is that `count` rows have, by Tantivy's formula."""
    return math.log1p((max(table.size - count, 0) + 0.5) / (count + 0.5))
