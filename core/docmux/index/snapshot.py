"""One source's part of the index, as it was at one moment. Searches use it while the next one is made."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from docmux.formats.converter import Converter
from docmux.index.code import PackageCode
from docmux.index.packs import Notes, Pack
from docmux.sources.document import Document, File
from docmux.sources.source import Weights
from docmux.sources.uris import Addresses


@dataclass(frozen=True, eq=False)
class Scan:
    """The documents that the index should hold for a source, as one scan found them."""

    source: str
    member: str
    """Empty for a source's own documents."""
    key: str
    """Stands for everything but the documents that affects the rows."""
    language: str
    weights: Weights
    stamps: dict[str, str]
    addresses: Addresses
    scanned: float
    """When the scan began."""
    converter: Converter
    load: Callable[[str], Document | File]
    holds: Callable[[], bool]
    """False once the source's folder has been swapped or its seal broken: the new text must not get these stamps."""
    code: PackageCode | None = None
    """For a package: what its `code_paths` are indexed from."""
    code_paths: frozenset[str] = frozenset()
    edition: str = ""
    """Which fetch its files are of, if they were fetched. Pages of two editions are never searched together."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    scan: Scan
    packs: tuple[Pack, ...]
    stale: frozenset[int]
    """The ids of the documents in its packs that are no longer the source's."""
    skipped: list[str]
    """Why each document that could not be indexed was not."""
    absent: int
    """How many documents are still to be indexed for the first time."""

    @property
    def done(self) -> int:
        return len(self.scan.stamps) - self.absent

    @property
    def complete(self) -> bool:
        return not self.absent

    def documents(self) -> Iterator[tuple[int, str]]:
        """The id and path of each."""
        for pack in self.packs:
            for place, path in enumerate(pack.paths):
                if (each := pack.id_of(place)) not in self.stale:
                    yield each, path

    @cached_property
    def notes(self) -> dict[str, Notes]:
        """By path, for the documents that have any."""
        return {
            path: pack.notes[path]
            for pack in self.packs
            if pack.notes
            for place, path in enumerate(pack.paths)
            if path in pack.notes and pack.id_of(place) not in self.stale
        }

    def has_rows_of(self, other: "Snapshot") -> bool:
        """Whether a search would find the same in both."""
        mine, theirs = (
            (each.packs, each.stale, each.skipped, each.absent, each.scan.addresses, each.scan.key)
            for each in (self, other)
        )
        return mine == theirs
