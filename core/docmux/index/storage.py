"""Which store is in use."""

import os
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from docmux.cache import private_folder
from docmux.errors import log
from docmux.index.disk import DiskStore
from docmux.index.stores import MemoryStore, Store

TRIAL_BYTES = 16 * 2**20
"""About the size of a large pack."""
TRIAL_HOLDS_SECONDS = 2


class StoreInUse:
    """The store in use: the cache for as long as it works, and from then on memory."""

    def __init__(self, cache: Path | None, on_loss: Callable[[], None]) -> None:
        self.disk = DiskStore(cache) if cache else None
        self.store: Store = self.disk or MemoryStore()
        self.failure = ""
        self._cache = cache
        self._on_loss = on_loss
        self._lock = threading.Lock()
        self._trusted_until = 0.0

    def works(self, store: Store) -> bool:
        """Whether it can take a pack, so that the failure of one is that pack's own fault."""
        if not store.folder or time.monotonic() < self._trusted_until:
            return True
        try:
            for folder in (store.folder.parent, store.folder):
                with tempfile.TemporaryFile(dir=private_folder(folder)) as file:
                    file.write(os.urandom(TRIAL_BYTES))  # A file system may compress zeros to nothing.
        except OSError:
            return False
        self._trusted_until = time.monotonic() + TRIAL_HOLDS_SECONDS
        return True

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
