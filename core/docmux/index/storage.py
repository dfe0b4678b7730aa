"""Which store is in use."""

import threading
from collections.abc import Callable
from pathlib import Path

from docmux.errors import log
from docmux.index.disk import DiskStore
from docmux.index.stores import MemoryStore, Store


class StoreInUse:
    """The store in use: the cache for as long as it works, and from then on memory."""

    def __init__(self, cache: Path | None, on_loss: Callable[[], None]) -> None:
        self.disk = DiskStore(cache) if cache else None
        self.store: Store = self.disk or MemoryStore()
        self.failure = ""
        self._cache = cache
        self._on_loss = on_loss
        self._lock = threading.Lock()

    def give_up(self, store: Store, error: BaseException) -> None:
        """Stop using `store`, which has failed with `error`. There is nothing after memory, so that raises."""
        if store is not self.disk:
            raise error
        with self._lock:
            if self.store is not store:
                return
            self.store = MemoryStore()
            self.failure = (
                f"cannot use the cache in {self._cache} ({error}); free some space or set cache_dir"
            )
        log.warning("%s. Until then, sources are indexed in memory", self.failure)
        self._on_loss()
