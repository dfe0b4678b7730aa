"""The one queue in which all scanning, converting and indexing waits its turn."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from docmux.errors import log

CORES = min(os.cpu_count() or 1, 8)
LIGHT_AT_ONCE = 2
PATIENCE_SECONDS = 0.3
"""A light job that has run this long is taken to be waiting for something, and gives up its place."""
MAX_THREADS = 32


@dataclass(eq=False)
class Owner:
    """The source or library that some jobs belong to. It decides how urgent they are."""

    background: bool = False
    waiting: int = 0
    """How many calls wait for its work now."""
    wanted_at: float = 0
    """When a call last began to wait for it."""
    closed: bool = False

    @property
    def urgency(self) -> tuple[bool, float, bool]:
        return self.waiting > 0, self.wanted_at, not self.background


@dataclass(eq=False)
class Job:
    """Work that may be requested again and again. It never runs twice at once."""

    owner: Owner
    run: Callable[[], None]
    heavy: bool = False
    """Whether it keeps a worker process busy. Light jobs run in this process."""
    cost: int = 0
    """Of equally urgent jobs the costliest goes first, so that the cores finish together."""


class Queue:
    """Runs jobs in threads, the most urgent first. It holds a job once at most, and has no thread while empty."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._due: dict[Job, float] = {}
        self._started: dict[Job, float] = {}
        self._dispatching = False

    def request(self, job: Job, delay: float = 0) -> None:
        """Have `job` run after `delay` seconds, or sooner if that was asked already."""
        with self._changed:
            due = time.monotonic() + delay
            self._due[job] = min(due, self._due.get(job, due))
            self._changed.notify()
            if not self._dispatching:
                self._dispatching = True
                threading.Thread(target=self._dispatch, name="queue", daemon=True).start()

    def close(self, owner: Owner) -> None:
        """Start no more of its jobs."""
        with self._changed:
            owner.closed = True
            self._changed.notify()

    def _dispatch(self) -> None:
        with self._changed:
            while True:
                self._due = {job: due for job, due in self._due.items() if not job.owner.closed}
                if not self._due:
                    self._dispatching = False
                    return
                now = time.monotonic()
                if job := self._choose(now):
                    del self._due[job]
                    self._started[job] = now
                    threading.Thread(target=self._run, args=[job], name="job", daemon=True).start()
                else:
                    soonest = min(self._due.values()) - now
                    # A job that is due lacks a place, and nothing notifies when a slow light job gives one up.
                    self._changed.wait(soonest if soonest > 0 else PATIENCE_SECONDS / 3)

    def _choose(self, now: float) -> Job | None:
        """The most urgent job that is due and has a place to run."""
        if len(self._started) >= MAX_THREADS:
            return None
        heavy = [job.owner for job in self._started if job.heavy]
        light = [job for job, at in self._started.items() if not job.heavy and now - at < PATIENCE_SECONDS]

        def may_start(job: Job) -> bool:
            if not job.heavy:
                return len(light) < LIGHT_AT_ONCE
            # One place more is kept for a source that would otherwise wait for the long work of others.
            if job.owner not in heavy and (job.owner.waiting or not job.owner.background):
                return len(heavy) < CORES + 1
            return len(heavy) < CORES

        ready = (job for job, due in self._due.items() if due <= now and job not in self._started)
        return max(filter(may_start, ready), key=lambda job: (job.owner.urgency, job.cost), default=None)

    def _run(self, job: Job) -> None:
        try:
            job.run()
        except BaseException:
            log.exception("a background job failed")
        finally:
            with self._changed:
                del self._started[job]
                self._changed.notify()
