"""Turning documents into rows, on all cores when there are enough of them to repay starting processes."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, suppress
from itertools import chain, islice

from docmux.errors import DocmuxError, explain
from docmux.index.rows import Rows, build_rows
from docmux.index.snapshot import Job
from docmux.sources.document import Document
from docmux.sources.source import Weights

PARALLEL_FROM = 500
FIRST_BUILDS_AT_ONCE = 2
BATCH_SIZE = 200_000
# Past this many, the one process that loads and writes is the bottleneck.
MAX_WORKERS = 8

Batch = list[tuple[int, str, Document | str]]
Built = list[tuple[int, Rows | str]]


class Workers:
    """Shared by all sources. The processes live only while there is a backlog."""

    def __init__(self) -> None:
        self._turns = threading.Semaphore(FIRST_BUILDS_AT_ONCE)
        self._count = min(os.cpu_count() or 1, MAX_WORKERS)
        self._lock = threading.Lock()
        self._backlog = 0
        self._pool: Executor | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Held for a first build. Waiting for it counts as backlog, so the processes stay for the next."""
        with self._pool_for(1), self._turns:
            yield

    def rows_of(self, paths: dict[int, str], job: Job) -> Generator[tuple[int, Rows | str]]:
        """Each document's rows, or the reason that it has none."""
        batches = _batches(paths, job.load)
        pending: deque[Batch] = deque()
        futures: deque[Future[Built]] = deque()
        # Without workers, as where a sandbox forbids them or one was killed, this process does the rest.
        with suppress(BrokenExecutor, OSError, NotImplementedError), self._pool_for(len(paths)) as pool:
            while pool:
                for batch in islice(batches, 4 * self._count - len(futures)):
                    pending.append(batch)
                    futures.append(pool.submit(_build, batch, job.weights, job.language))
                if not futures:
                    break
                yield from futures.popleft().result()
                pending.popleft()
        for batch in chain(pending, batches):
            yield from _build(batch, job.weights, job.language)

    @contextmanager
    def _pool_for(self, count: int) -> Iterator[Executor | None]:
        try:
            with self._lock:
                self._backlog += count
                if count > 1 and self._backlog >= PARALLEL_FROM and not self._pool:
                    self._pool = _start_pool(self._count)
            yield self._pool if count >= PARALLEL_FROM // 10 else None
        finally:
            with self._lock:
                self._backlog -= count
                if self._pool and not self._backlog:
                    self._pool.shutdown(cancel_futures=True)
                    self._pool = None


def _batches(paths: dict[int, str], load: Callable[[str], Document]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for row_id, path in paths.items():
        try:
            document = load(path)
            batch.append((row_id, path, document))
            size += len(document.text) + 1_000
        except DocmuxError as error:
            batch.append((row_id, path, str(error)))
        if size >= BATCH_SIZE:
            yield batch
            batch, size = [], 0
    yield batch


def _build(batch: Batch, weights: Weights, language: str) -> Built:
    built: Built = []
    for row_id, path, document in batch:
        try:
            rows = (
                document
                if isinstance(document, str)
                else build_rows(row_id, path, document, weights, language)
            )
        except BaseException as error:
            rows = f"{path}: {explain(error, 'indexing it')}"
        built.append((row_id, rows))
    return built


def _start_pool(count: int) -> Executor:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Python would let a `signal.py` in the working folder, perhaps a stranger's, run in each worker.
    os.environ["PYTHONSAFEPATH"] = "1"
    return ProcessPoolExecutor(count, get_context("spawn"), _follow_parent)


def _follow_parent() -> None:
    """Make a worker end when the server does, even if that is killed."""
    from multiprocessing import parent_process

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(0)

    # Rows hold no cycles, so collecting would only cost time.
    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
