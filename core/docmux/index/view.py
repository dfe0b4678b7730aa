"""The snapshots of any number of sources, opened as one index."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from pydantic_core import from_json
from tantivy import DocAddress, Occur, Query, Schema, Searcher

from docmux.index.bundles import fewest
from docmux.index.packs import Pack, pack_number, place_in_pack
from docmux.index.records import About, Passage, Record, Traits
from docmux.index.schema import schemas
from docmux.index.snapshot import Snapshot
from docmux.index.stores import Packs, Store
from docmux.sources.globs import is_under

Scored = list[tuple[float, DocAddress]]

# Looking for damage may take this share of the time that a view is in use.
CHECKING_SHARE = 0.005
SPARE_ROWS = 10
LARGE_SET = 100
TERMS_KEPT = 2_000


class DamagedError(Exception):
    """Some of the packs are damaged, or another process has replaced them."""

    def __init__(self, packs: Packs) -> None:
        self.packs = packs


class Slice(NamedTuple):
    """A snapshot, or some of it."""

    snapshot: Snapshot
    prefix: str = ""
    """A folder or document, to leave out the rest."""


def any_of(clauses: Iterable[Query]) -> Query:
    return _joined(Occur.Should, list(clauses))


def all_of(*clauses: Query) -> Query:
    return _joined(Occur.Must, clauses)


def _joined(occur: Occur, clauses: Sequence[Query]) -> Query:
    return clauses[0] if len(clauses) == 1 else Query.boolean_query([(occur, each) for each in clauses])


class RowTable:
    """The rows of documents, or of sections. `top` keeps a query to those of the view."""

    def __init__(self, schema: Schema, searcher: Searcher, stale: frozenset[int]) -> None:
        self.schema = schema
        self.searcher = searcher
        self.size = searcher.num_docs
        self.filter: Query | None = None
        """For where the index holds more than the view does."""
        self.count: Callable[[str, str], int] = lru_cache(TERMS_KEPT)(searcher.doc_freq)
        """How many rows have a term in a field. It counts those outside the view too."""
        self._stale = stale

    def has(self, field: str, term: str) -> bool:
        """Whether a row of the view has a term. For the document table, where an id stands for one row."""
        count = self.count(field, term)
        # If more rows have it than are stale, a live one does.
        if count > len(self._stale) and not self.filter:
            return True
        return count > 0 and bool(self.top(self.term(field, term), 1))

    def term(self, field: str, value: object) -> Query:
        return Query.term_query(self.schema, field, value, index_option="freq")

    def phrase(self, field: str, terms: Sequence[str], slop: int = 0) -> Query:
        # Tantivy panics at a phrase of one word.
        if len(terms) == 1:
            return self.term(field, terms[0])
        return Query.phrase_query(self.schema, field, list(terms), slop)

    def one_of(self, field: str, values: Iterable[int]) -> Query:
        """A filter that adds nothing to the score."""
        listed = list(values)
        # A set takes longer to set up for each segment, and is quicker only once it is large.
        if len(listed) < LARGE_SET:
            return Query.const_score_query(any_of(self.term(field, each) for each in listed), 0)
        return Query.const_score_query(Query.term_set_query(self.schema, field, listed), 0)

    def top(self, query: Query, limit: int | None = None) -> Scored:
        """The best rows, or with no `limit`, all."""
        limit = limit or self.size
        if self.filter:
            query = all_of(query, self.filter)
        if not self._stale:
            return self.search(query, limit)
        # Dropping stale rows afterwards is quicker than a query that excludes them, and nearly always enough.
        hits = self.search(query, limit + SPARE_ROWS)
        kept = [
            hit for hit, each in zip(hits, self.column("id", hits), strict=True) if each not in self._stale
        ]
        if len(kept) < limit and len(hits) == limit + SPARE_ROWS:
            return self.search(query.and_must_not_match(self.one_of("id", self._stale)), limit)
        return kept[:limit]

    def column(self, field: str, hits: Scored) -> list[Any]:
        return self.searcher.fast_field_values(field, [address for _, address in hits])

    def payload(self, address: DocAddress) -> Any:
        return from_json(self.searcher.doc(address)["payload"][0])

    def search(self, query: Query, limit: int) -> Scored:
        """Like `top`, for a query that names documents of the view, and so can match no others."""
        # Tantivy panics at a limit of 0, and allocates whatever limit it is given.
        return self.searcher.search(query, max(min(limit, self.size), 1), count=False).hits


class View:
    def __init__(self, store: Store, slices: Sequence[Slice]) -> None:
        self.snapshots = list(dict.fromkeys(each.snapshot for each in slices))
        self.has_code = any(each.scan.code for each in self.snapshots)
        self._store = store
        # Where two sources are the same files, they share packs, and the first is credited.
        self._owners = {pack.number: (each, pack) for each in reversed(self.snapshots) for pack in each.packs}
        self._packs = fewest(store, {pack: each.scan.key for each, pack in reversed(self._owners.values())})
        self._check_at = 0.0
        self._passage = lru_cache(maxsize=64)(lambda *row: _read_passage(sections, DocAddress(*row)))
        self.check()
        stale = frozenset[int]().union(*(each.stale for each in self.snapshots))
        try:
            searchers = store.open(self._packs)
        except BaseException:
            self.check(thorough=True)
            raise
        self.documents, self.sections = (
            RowTable(*each, stale) for each in zip(schemas(), searchers, strict=True)
        )
        sections = self.sections
        is_exact = self.documents.size == sum(pack.counts[0] for pack in self._packs)
        if not is_exact or any(each.prefix for each in slices):
            for table in (self.documents, self.sections):
                table.filter = _filter(table, slices)

    def check(self, thorough: bool = False) -> None:
        """Raise `DamagedError` if it cannot be trusted. It looks only now and then, unless `thorough`."""
        started = time.monotonic()
        if thorough or started >= self._check_at:
            if damaged := self._store.damaged(self._packs, thorough):
                raise DamagedError(damaged)
            self._check_at = started + min((time.monotonic() - started) / CHECKING_SHARE, 5)

    def snapshot_of(self, document: int) -> Snapshot:
        return self._owners[pack_number(document)][0]

    def path_of(self, document: int) -> str:
        return self._owners[pack_number(document)][1].paths[place_in_pack(document)]

    def passage(self, address: DocAddress) -> tuple[Passage, Traits]:
        return self._passage(address.segment_ord, address.doc)

    def records(self, pack: Pack) -> Iterator[tuple[int, Record]]:
        """What a pack's documents were made from, each with its id. Those with no rows are left out."""
        hits = self.documents.top(self.documents.term("pack", pack.number))
        about = dict(zip(self.documents.column("id", hits), hits, strict=True))
        hits = self.sections.top(self.sections.term("pack", pack.number))
        rows = sorted(
            zip(self.sections.column("id", hits), hits, strict=True), key=lambda r: (r[0], r[1][1].doc)
        )
        for document, group in groupby(rows, lambda row: row[0]):
            passages = [self.passage(address) for _, (_, address) in group]
            yield document, Record(About(*self.documents.payload(about[document][1])), passages)


def _read_passage(sections: RowTable, address: DocAddress) -> tuple[Passage, Traits]:
    passage, traits = sections.payload(address)
    return Passage(*passage), Traits(*traits)


def _filter(table: RowTable, slices: Sequence[Slice]) -> Query:
    packs = [pack.number for each in slices if not each.prefix for pack in each.snapshot.packs]
    documents = [
        document
        for snapshot, prefix in slices
        if prefix
        for document, path in snapshot.documents()
        if is_under(path, prefix)
    ]
    return any_of([table.one_of("pack", packs), table.one_of("id", documents)])
