"""The thread that keeps one source's index in step with its listing."""

import hashlib
import threading
from contextlib import nullcontext, suppress
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from docmux.errors import DocmuxError, explain
from docmux.index.analysis import language_code
from docmux.index.indexer import Indexer
from docmux.index.schema import FORMAT
from docmux.index.snapshot import Job, Snapshot
from docmux.index.workers import Workers
from docmux.library.mount import Mount
from docmux.sources.document import Document

RETRY_SECONDS = 1


@lru_cache
def _versions() -> list[str]:
    return [version(name) for name in ("docmux", "pyromark", "tantivy")]


class Tracker:
    def __init__(self, mount: Mount, cache: Path | None, workers: Workers) -> None:
        self.mount = mount
        self.built = threading.Event()
        """Set once a search has nothing to wait for: the index is whole, or the source has failed."""
        self.idle = threading.Event()
        """Set while nothing is being written."""
        self._workers = workers
        self._snapshot: Snapshot | None = None
        self._failure = ""
        self._changed = threading.Event()
        self._indexer = Indexer(cache, workers, self._publish, self._changed.is_set)
        mount.listeners.append(lambda _: self._changed.set())

    @property
    def snapshot(self) -> Snapshot | None:
        return None if self.error else self._snapshot

    @property
    def error(self) -> str:
        return self.mount.error or self._failure

    def progress(self) -> tuple[int, int]:
        """How many documents are indexed, of how many."""
        return self._indexer.progress

    def problems(self) -> list[str]:
        """Every file that is skipped, or served with a fault."""
        found = [f"serving what it had: {self.mount.warning}"] if self.mount.warning else []
        with suppress(DocmuxError):
            found += self.mount.inventory().listing.problems
        if snapshot := self.snapshot:
            found += snapshot.skipped + snapshot.problems()
        return found

    def start(self) -> None:
        threading.Thread(target=self._run, name=f"index {self.mount.name}", daemon=True).start()

    def _run(self) -> None:
        pause = RETRY_SECONDS
        while True:
            self._update()
            if not self._changed.is_set():
                self.idle.set()
            # What failed may have failed for a passing reason, so it is tried again, ever more rarely.
            failed = self._failure or (self._snapshot and self._snapshot.skipped)
            changed = self._changed.wait(pause if failed else None)
            pause = RETRY_SECONDS if changed else min(4 * pause, 3_600)
            self.idle.clear()

    def _update(self) -> None:
        self._changed.clear()
        try:
            if not (self._snapshot or self.mount.error):
                self.built.clear()
            # Many threads at once would starve the handshake.
            with nullcontext() if self._snapshot or self.mount.error else self._workers.turn():
                self.mount.inventory()  # The first scan announces itself as a change.
                self._changed.clear()
                self._indexer.update(self._job())
        except BaseException as error:  # Tantivy's panics are not `Exception`s.
            self._failure = "" if isinstance(error, DocmuxError) else explain(error, "indexing it")
            self._snapshot = None
            self.built.set()

    def _publish(self, snapshot: Snapshot) -> None:
        self._snapshot, self._failure = snapshot, ""
        if snapshot.complete:
            self.built.set()

    def _job(self) -> Job:
        mount, inventory = self.mount, self.mount.inventory()
        source, settings = mount.source, mount.settings
        language = language_code(settings.language or source.language)
        # What a source is called does not change its rows, so configs that differ in that share a cache.
        kept = settings.model_dump_json(exclude={"name", "path", "type", "description", "language", "watch"})
        facts = (FORMAT, *_versions(), mount.type.name, mount.type.revision)
        identity = repr((*facts, inventory.place, language, source.weights, kept))
        key = hashlib.blake2b(identity.encode(), digest_size=16).hexdigest()

        def load(path: str) -> Document:
            document = mount.load(path)
            # Another folder's text must not be cached under this one's stamps.
            if source.root and source.root.real != inventory.place:
                raise DocmuxError(f"{path}: its folder was swapped while it was read")
            return document

        stamps = inventory.listing.stamps
        return Job(mount.name, key, language, source.weights, stamps, inventory.addresses, load)
