"""An index as it was at one moment. Searches use it while the next one is written."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json
from tantivy import DocAddress, Index, Query

from docmux.index.rows import Passage
from docmux.sources.document import Document
from docmux.sources.source import Weights
from docmux.sources.uris import Addresses

_AVERAGE_LENGTH = re.compile(r'"value": ([^,]+),\s*"description": "avgdl')


@dataclass(frozen=True)
class Job:
    """The documents that an index should hold."""

    name: str
    key: str
    """Stands for everything but the documents that affects the rows."""
    language: str
    weights: Weights
    stamps: dict[str, str]
    addresses: Addresses
    load: Callable[[str], Document]


class Table:
    def __init__(self, index: Index) -> None:
        index.reload()
        self.schema = index.schema
        self.searcher = index.searcher()
        self.size = self.searcher.doc_freq("first", True) + self.searcher.doc_freq("first", False)
        """The rows that BM25 counts, which include deleted ones until they are merged away."""
        self._lengths: dict[str, float] = {}

    def average_length(self, field: str, term: str) -> float | None:
        """Tantivy tells it only in explaining a match, so it is unknown until a row has `term`."""
        if field not in self._lengths:
            query = self.term(field, term)
            for _, address in self.top(query, 1):
                explained = query.explain(self.searcher, address).to_json()
                self._lengths[field] = float(_AVERAGE_LENGTH.findall(explained)[0])
        return self._lengths.get(field)

    def term(self, field: str, value: object) -> Query:
        return Query.term_query(self.schema, field, value, index_option="freq")

    def phrase(self, field: str, terms: list[str], slop: int = 0) -> Query:
        # Tantivy panics at a phrase of one word.
        return (
            Query.phrase_query(self.schema, field, [*terms], slop)
            if terms[1:]
            else self.term(field, terms[0])
        )

    def one_of(self, field: str, values: list[int]) -> Query:
        """A filter that adds nothing to the score."""
        return Query.const_score_query(Query.term_set_query(self.schema, field, values), 0)

    def top(self, query: Query, limit: int | None = None) -> list[tuple[float, DocAddress]]:
        # Tantivy panics at a limit of 0, and allocates whatever limit it is given.
        limit = max(min(limit or self.size, self.size), 1)
        return self.searcher.search(query, limit, count=False).hits

    def column(self, field: str, hits: list[tuple[float, DocAddress]]) -> list[Any]:
        return self.searcher.fast_field_values(field, [address for _, address in hits])

    def payload(self, address: DocAddress) -> Any:
        return from_json(self.searcher.doc(address)["payload"][0])

    def ids(self) -> set[int]:
        return set(self.column("id", self.top(self.term("first", True))))


@dataclass(frozen=True, eq=False)
class Snapshot:
    job: Job
    documents: Table
    sections: Table
    paths: dict[int, str]
    """The documents that it holds as they are now. Rows with any other id are stale."""
    skipped: list[str]
    """Why each document that could not be indexed was not."""

    @property
    def done(self) -> int:
        return len(self.paths) + len(self.skipped)

    @property
    def complete(self) -> bool:
        return self.done == len(self.job.stamps)

    def passage(self, address: DocAddress) -> Passage:
        return Passage(*self.sections.payload(address))

    def text_ids(self) -> list[int]:
        """The hash of each passage's gist."""
        hits = self.sections.top(Query.all_query())
        rows = zip(self.sections.column("id", hits), self.sections.column("text_id", hits), strict=True)
        return [text_id for row_id, text_id in rows if row_id in self.paths]

    def gist(self, text_id: int) -> str:
        [(_, address)] = self.sections.top(self.sections.term("text_id", text_id), 1)
        return self.passage(address).gist

    def problems(self) -> list[str]:
        """What is wrong with the documents that it holds."""
        table = self.documents
        hits = table.top(table.term("troubled", True))
        return sorted(
            f"{self.paths[row_id]}: {problem}"
            for (_, address), row_id in zip(hits, table.column("id", hits), strict=True)
            if row_id in self.paths
            for problem in table.payload(address)
        )
