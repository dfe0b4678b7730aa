"""What a place to keep packs must do, and the one in this process's memory."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from pathlib import Path

from filelock import BaseFileLock
from tantivy import Searcher

from docmux.index.building import Batch, Built, build
from docmux.index.packs import Pack
from docmux.index.schema import schemas
from docmux.index.segments import (
    add_rows,
    finish,
    open_index,
)

MEMORY_HEAP_BYTES = 50_000_000
SHARED_KEY = "b" * 32
"""For bundles, which belong to no one source."""

Packs = Mapping[Pack, str]
"""Each with the key of its source."""


class Store(ABC):
    """Safe to use from any thread."""

    folder: Path | None = None
    """Where builders write segments."""

    @abstractmethod
    def packs(self, key: str) -> list[Pack]: ...

    @abstractmethod
    def add(self, key: str, built: Built) -> None: ...

    @abstractmethod
    def remove(self, packs: Packs) -> None: ...

    @abstractmethod
    def open(self, packs: Packs) -> list[Searcher]:
        """A searcher for each table, which has these packs, and perhaps others."""

    def build(self, batch: Batch) -> Built:
        """Make a pack in this process."""
        return build(batch, None)

    @abstractmethod
    def keep_only(self, keys: Collection[str]) -> None:
        """Free the memory that is held for any other source."""

    def lock(self, key: str) -> BaseFileLock | None:
        """Held while indexing a source, only to spare other processes the same work."""
        return None

    @abstractmethod
    def damaged(self, packs: Packs, thorough: bool = False) -> Packs:
        """Those of them that are gone, or cannot be trusted."""


class MemoryStore(Store):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._packs: dict[Pack, str] = {}
        self._indexes = [open_index(schema, None) for schema in schemas()]

    def packs(self, key: str) -> list[Pack]:
        return [pack for pack, owner in self._packs.copy().items() if owner == key]

    def add(self, key: str, built: Built) -> None:
        with self._lock:
            writers = [index.writer(MEMORY_HEAP_BYTES, num_threads=1) for index in self._indexes]
            add_rows(writers, built.rows)
            finish(writers)
            self._packs[built.pack] = key

    def remove(self, packs: Packs) -> None:
        with self._lock:
            writers = [index.writer(MEMORY_HEAP_BYTES, num_threads=1) for index in self._indexes]
            for pack in packs:
                self._packs.pop(pack, None)
                for writer in writers:
                    writer.delete_documents_by_term("pack", pack.number)
            finish(writers)

    def keep_only(self, keys: Collection[str]) -> None:
        if unused := {pack: key for pack, key in self._packs.copy().items() if key not in keys}:
            self.remove(unused)

    def open(self, packs: Packs) -> list[Searcher]:
        for index in self._indexes:
            index.reload()
        return [index.searcher() for index in self._indexes]

    def damaged(self, packs: Packs, thorough: bool = False) -> Packs:
        return {pack: key for pack, key in packs.items() if pack not in self._packs}
