"""Bringing a source's index up to date, together with any other process that does the same.

A row's id is a hash of its document's path and stamp. So the index is its own record of what is
done, an update is the difference of two sets, and a row left by a killed process is never wrong.
"""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import tantivy
from filelock import Timeout

from docmux.errors import log
from docmux.index.cache import TABLES, CacheEntry
from docmux.index.rows import digest
from docmux.index.schema import documents_schema, open_table, sections_schema
from docmux.index.snapshot import Job, Snapshot, Table
from docmux.index.workers import Workers

ATTEMPTS = 3
COMMIT_SECONDS = 5
STUCK_SECONDS = 20
HEAP_BYTES = 48_000_000

Tables = tuple[tantivy.Index, tantivy.Index]


class StuckError(Exception):
    """Another process holds the lock and gets nowhere."""


class Indexer:
    """Used by one thread. `publish` gets each new snapshot, and `superseded` says to stop early."""

    def __init__(
        self,
        cache: Path | None,
        workers: Workers,
        publish: Callable[[Snapshot], None],
        superseded: Callable[[], bool],
    ) -> None:
        self._done = 0
        self._cache = cache
        self._workers = workers
        self._publish = publish
        self._superseded = superseded
        self._key = ""
        self._entry: CacheEntry | None = None
        self._memory: Tables | None = None
        self._wanted: dict[int, str] = {}
        self._skipped: dict[int, str] = {}

    @property
    def progress(self) -> tuple[int, int]:
        """How many documents are dealt with, committed or not, and how many there are."""
        return self._done, len(self._wanted)

    def update(self, job: Job) -> None:
        if job.key != self._key:
            self._key, self._memory = job.key, None
            self._entry = CacheEntry(self._cache, job.key) if self._cache else None
        self._wanted = {digest(f"{job.key}{path}\0{stamp}"): path for path, stamp in job.stamps.items()}
        self._skipped = {}
        for attempt in range(1, ATTEMPTS + 1):
            if not self._entry:
                break
            try:
                return self._update_shared(job, self._entry, afresh=attempt == ATTEMPTS)
            except BaseException as error:  # Tantivy's panics are not `Exception`s.
                if attempt == ATTEMPTS or isinstance(error, StuckError):
                    log.warning(
                        "cannot use the cache in %s (%s), so %r is indexed in memory; "
                        "free some space or set cache_dir",
                        *(self._cache, error, job.name),
                    )
                    self._entry = None
        self._memory = self._memory or _open(None)
        return self._write(job, self._memory)

    def _update_shared(self, job: Job, entry: CacheEntry, afresh: bool) -> None:
        lock = entry.lock()
        progress, waited = -1, 0.0
        while True:
            entry.claim()
            # Not there yet, damaged, or changing under our hands: only the lock's holder can tell.
            with suppress(BaseException):
                snapshot = self._snapshot(job, _open(entry))
                tidy = snapshot.documents.searcher.num_docs == len(snapshot.paths)
                if (snapshot.complete and tidy) or waited >= 1:
                    self._publish(snapshot)
                    if snapshot.complete or self._superseded():
                        return
                if snapshot.done != progress:
                    progress, waited = snapshot.done, min(waited, 1)
            with suppress(Timeout):
                lock.acquire(timeout=0.5)
                break
            waited += 0.5
            if waited > STUCK_SECONDS:
                raise StuckError("another process has locked it and makes no progress")
        try:
            if afresh:
                entry.clear()
            try:
                tables = _open(entry)
            except BaseException:
                entry.clear()
                tables = _open(entry, new=True)
            self._write(job, tables)
        finally:
            lock.release()

    def _snapshot(self, job: Job, tables: Tables) -> Snapshot:
        documents, sections = map(Table, tables)
        paths = {key: self._wanted[key] for key in documents.ids() & sections.ids() if key in self._wanted}
        skipped = sorted(why for key, why in self._skipped.items() if key not in paths)
        self._done = len(paths) + len(skipped)
        return Snapshot(job, documents, sections, paths, skipped)

    def _write(self, job: Job, tables: Tables) -> None:
        held = [Table(table).ids() for table in tables]
        current = held[0] & held[1] & self._wanted.keys()
        missing = {k: path for k, path in self._wanted.items() if k not in current and k not in self._skipped}
        self._done = len(self._wanted) - len(missing)
        documents, sections = writers = [table.writer(HEAP_BYTES, num_threads=1) for table in tables]
        for writer, ids in zip(writers, held, strict=True):
            for stale in ids - current:
                writer.delete_documents_by_term("id", stale)

        def commit() -> None:
            sections.commit()
            documents.commit()
            self._publish(self._snapshot(job, tables))

        # The first commit comes soon, as stale rows answer searches until then.
        due = time.monotonic() + 1
        with closing(self._workers.rows_of(missing, job)) as built:
            for key, rows in built:
                self._done += 1
                if isinstance(rows, str):
                    self._skipped[key] = rows
                    continue
                documents.add_document(tantivy.Document.from_dict(rows.document, documents_schema()))
                for row in rows.sections:
                    sections.add_document(tantivy.Document.from_dict(row, sections_schema()))
                if time.monotonic() > due:
                    if self._superseded():
                        break
                    commit()
                    due = time.monotonic() + COMMIT_SECONDS
        commit()
        for writer in writers:
            writer.wait_merging_threads()


def _open(entry: CacheEntry | None, new: bool = False) -> Tables:
    if entry and not new:
        entry.verify()
    documents, sections = (
        open_table(schema, str(entry.folder / name) if entry else None)
        for name, schema in zip(TABLES, (documents_schema(), sections_schema()), strict=True)
    )
    return documents, sections
