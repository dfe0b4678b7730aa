"""Keeping one source's packs in step with its listing, together with any other process that does the same."""

import time
from collections.abc import Callable, Mapping
from functools import cache

from filelock import BaseFileLock, Timeout

from docmux.errors import explain
from docmux.index.batches import Loaded, load_batch, repack_batch
from docmux.index.building import Batch, Built, build
from docmux.index.coverage import Coverage
from docmux.index.packs import Pack
from docmux.index.snapshot import Scan, Snapshot
from docmux.index.storage import StoreInUse
from docmux.index.stores import Store
from docmux.index.view import DamagedError
from docmux.jobs.queue import CORES, Job, Owner, Queue
from docmux.jobs.workers import BlamedError, Workers
from docmux.sources.stamps import stamp_of

LOOK_AGAIN_SECONDS = 0.2
STUCK_SECONDS = 8
RETRY_SECONDS = 1
MAX_RETRY_SECONDS = 3600
TRIES = 3


class Indexer:
    """Each step compares the packs that exist with the documents that are wanted, and starts on one batch.

    It remembers little, so an edit, a finished pack and a damaged one all just ask for another step.
    """

    def __init__(
        self,
        storage: StoreInUse,
        queue: Queue,
        workers: Workers,
        owner: Owner,
        changed: Callable[[], None],
        moved: Callable[[], None],
    ) -> None:
        """`changed` is told after each step, and `moved` if the source must be scanned again."""
        self.snapshot: Snapshot | None = None
        self.failure = ""
        self.built = False
        """Whether every document has been indexed since it began, so that a search need not wait."""
        self.settled = False
        """Whether it has nothing more to do."""
        self.thorough = False
        """Whether to leave no stale row at all."""
        self._storage, self._queue, self._workers = storage, queue, workers
        self._changed, self._moved = changed, moved
        self._step_job = Job(owner, self._step)
        self._began = time.time()
        self._scan: Scan | None = None
        self._coverage = Coverage()
        self._batches: dict[Job, Batch] = {}
        self._skipped: dict[str, tuple[str, str]] = {}
        """The stamp and the cause, by path."""
        self._retry: set[str] = set()
        self._retry_pause = RETRY_SECONDS
        self._retry_job = Job(owner, self._retry_skipped)
        self._write_failures = 0
        self._suspects: dict[str, int] = {}
        """The documents of packs that could not be made, each with the most that its next pack may hold."""
        self._turn = _Turn()

    def update(self, scan: Scan) -> None:
        if not self._scan or self._scan.key != scan.key:
            self.snapshot, self.built, self._began, self._skipped = None, False, time.time(), {}
        if not self._scan or self._scan.stamps is not scan.stamps:
            self._retry_pause = RETRY_SECONDS
        self._scan, self.settled = scan, False
        self._queue.request(self._step_job)

    def start_over(self) -> None:
        """Its packs were damaged or lost."""
        self.snapshot, self.built, self.settled = None, False, False
        if self._scan:
            self._queue.request(self._step_job)

    def close(self) -> None:
        self._turn.release()

    def _step(self) -> None:
        scan, store = self._scan, self._storage.store
        assert scan
        try:
            self._advance(scan, store)
        except DamagedError as error:
            store.remove(error.packs)
            self._queue.request(self._step_job)
        except BaseException as error:  # Tantivy's panics are not `Exception`s.
            self._queue.request(self._step_job, self._fail(store, error))
        if self._step_job.owner.closed:
            self.close()
        self._changed()

    def _advance(self, scan: Scan, store: Store) -> None:
        # In this order, a batch that ends meanwhile is seen twice, and not missed.
        building = {path for batch in self._batches.copy().values() for path in batch.stamps}
        skipped = {
            path: why for path, (stamp, why) in self._skipped.copy().items() if scan.stamps.get(path) == stamp
        }
        stamp_now = cache(stamp_of)

        def is_fresh(needs: Mapping[str, str]) -> bool:
            return all(stamp_now(path) == stamp for path, stamp in needs.items())

        coverage = self._coverage = self._coverage.revised(
            store.packs(scan.key), scan.stamps, is_fresh, skipped
        )
        # A fetched copy is searched as it was until all of the new one is indexed.
        is_between = coverage.outdated or (self.built and not skipped.keys() >= set(coverage.absent))
        if not (scan.edition and is_between):
            self._publish(scan, store, coverage, skipped)
            unused = [pack for pack in coverage.stale if not coverage.count(pack) and _predates(pack, scan)]
            if unused:
                store.remove(dict.fromkeys(unused, scan.key))

        wanted = [
            *coverage.outdated,
            *(path for path in coverage.absent if path not in skipped or path in self._retry),
        ]
        missing = [path for path in wanted if path not in building]
        untidy = (
            [] if wanted or building else coverage.untidy(self.thorough, lambda pack: _predates(pack, scan))
        )
        untidy = [pack for pack in untidy if self._suspects.keys().isdisjoint(pack.paths)]
        if not (missing or untidy):
            if not building:
                self._rest(scan)
        elif not self._turn.take(store, scan.key, progress=set(coverage.stale)):
            self._queue.request(self._step_job, LOOK_AGAIN_SECONDS)
        elif set(store.packs(scan.key)).difference(coverage.stale):
            # The lock's last holder has just added to them, and may have done this work.
            self._queue.request(self._step_job)
        elif len(self._batches) <= CORES:
            if missing:
                self._start(scan, store, load_batch(scan, missing[: self._suspects.get(missing[0])]))
            else:
                self._start(scan, store, repack_batch(scan, store, coverage, untidy))

    def _publish(self, scan: Scan, store: Store, coverage: Coverage, skipped: dict[str, str]) -> None:
        if scan.key != (self._scan and self._scan.key) or store is not self._storage.store:
            return
        reasons = sorted(skipped[path] for path in coverage.absent if path in skipped)
        snapshot = Snapshot(
            scan, tuple(coverage.used), coverage.stale_ids(), reasons, len(coverage.absent) - len(reasons)
        )
        if not (self.snapshot and self.snapshot.has_rows_of(snapshot)):
            self.snapshot = snapshot
        # A file that is saved again and again may never be current, and must not hold searches up.
        if snapshot.complete and all(pack.created >= self._began for pack in coverage.outdated.values()):
            self.built = True

    def _rest(self, scan: Scan) -> None:
        self._turn.release()
        self.failure = ""
        self.settled = scan is self._scan
        if self.snapshot and self.snapshot.skipped:
            # A file may have failed for a passing reason, so it is tried again, ever more rarely.
            self._queue.request(self._retry_job, self._retry_pause)

    def _retry_skipped(self) -> None:
        self._retry = set(self._skipped.copy())
        self._retry_pause = min(4 * self._retry_pause, MAX_RETRY_SECONDS)
        self._queue.request(self._step_job)

    def _start(self, scan: Scan, store: Store, loaded: Loaded) -> None:
        batch, heavy, cost = loaded
        # Whatever ended a worker must not be tried in the server.
        heavy = heavy or not self._suspects.keys().isdisjoint(batch.stamps)
        self._retry -= batch.stamps.keys()
        job = Job(self._step_job.owner, lambda: self._build(job, scan, store), heavy, cost)
        self._batches[job] = batch
        self._queue.request(job)
        if heavy:
            self._queue.request(self._step_job)

    def _build(self, job: Job, scan: Scan, store: Store) -> None:
        batch = self._batches[job]
        delay = 0.0
        try:
            built = self._in_worker(batch, store) if job.heavy else store.build(batch)
            if not scan.holds():
                store.remove({built.pack: scan.key})
                self._moved()
                delay = LOOK_AGAIN_SECONDS
            else:
                if built.pack.paths:
                    store.add(scan.key, built)
                self._skipped |= {path: (batch.stamps[path], why) for path, why in built.skipped.items()}
                for path in built.pack.paths:
                    self._skipped.pop(path, None)
                    self._suspects.pop(path, None)
            self._write_failures, self.failure = 0, ""
        except BaseException as error:
            delay = self._fail(store, error, batch)
        finally:
            del self._batches[job]
            self._queue.request(self._step_job, delay)

    def _in_worker(self, batch: Batch, store: Store) -> Built:
        while True:
            try:
                return self._workers.run(build, batch, store.folder)
            except BlamedError as error:
                # The files before it are converted and cached by now, so starting again costs little.
                batch.give_up(error.step, error)

    def _fail(self, store: Store, error: BaseException, batch: Batch | None = None) -> float:
        """Gives the pause before the next try. The first time may be chance, as when the cache is deleted."""
        self._write_failures += 1
        self._turn.release()
        is_suspect = batch is not None and self._suspects.keys() >= batch.stamps.keys()
        if self._write_failures < TRIES and not is_suspect:
            return 0
        if not self._storage.works(store):
            self._storage.give_up(store, error)
        elif batch:
            self._narrow(batch, error)
        else:
            self.failure = explain(error, "indexing it")
            return min(2.0 ** min(self._write_failures, 20), MAX_RETRY_SECONDS)
        self._write_failures = 0
        return 0

    def _narrow(self, batch: Batch, error: BaseException) -> None:
        """Have a batch that fails tried in halves, until the document at fault is alone, and is skipped."""
        self._suspects |= dict.fromkeys(batch.stamps, max(len(batch.stamps) // 2, 1))
        if len(batch.stamps) == 1:
            [(path, stamp)] = batch.stamps.items()
            self._skipped[path] = stamp, f"{path}: {explain(error, 'indexing it')}"


def _predates(pack: Pack, scan: Scan) -> bool:
    """Whether the scan is the better judge of a pack. Another process may have seen a later edit."""
    return pack.created < scan.scanned or all(
        scan.stamps.get(path) == stamp for path, stamp in zip(pack.paths, pack.stamps, strict=True)
    )


class _Turn:
    """A source's lock. It only saves doing work twice, so one that is held with no progress is passed over."""

    def __init__(self) -> None:
        self._held: tuple[Store, str] | None = None
        self._lock: BaseFileLock | None = None
        self._progress: object = None
        self._since = 0.0

    def take(self, store: Store, key: str, progress: object) -> bool:
        if self._held == (store, key):
            return True
        if self._held:
            self.release()
        if progress != self._progress:
            self._progress, self._since = progress, time.monotonic()
        lock = store.lock(key)
        try:
            if lock:
                lock.acquire(timeout=0)
            self._lock = lock
        except Timeout:
            if time.monotonic() - self._since < STUCK_SECONDS:
                return False
        self._held = store, key
        return True

    def release(self) -> None:
        lock, self._lock, self._held, self._progress = self._lock, None, None, None
        if lock:
            lock.release()
