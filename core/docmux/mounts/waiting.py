"""Calls that wait for sources to be fetched, scanned or indexed."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from docmux.cancelling import check_cancelled, step_aside
from docmux.mounts.tracker import Tracker

FAVOURED_AT_MOST = 3
"""A call that waits for more sources than this puts none of them before those of other calls."""


class Waiting:
    def __init__(self) -> None:
        self._progress = threading.Condition()

    def wait(self, trackers: Sequence[Tracker], is_done: Callable[[Tracker], bool], deadline: float) -> None:
        """Wait until each is done, or until `deadline` on the monotonic clock. Their jobs go first meanwhile."""
        pending = [tracker for tracker in trackers if not is_done(tracker)]
        if not pending:
            return
        step_aside()
        with self._progress, self.queued_first(pending):
            while (left := deadline - time.monotonic()) > 0:
                pending = [tracker for tracker in pending if not is_done(tracker)]
                if not pending:
                    return
                check_cancelled()
                self._progress.wait(min(left, 0.25))

    def wake(self) -> None:
        """Have every waiting call check its trackers again."""
        with self._progress:
            self._progress.notify_all()

    @contextmanager
    def queued_first(self, trackers: Sequence[Tracker], newest: bool = True) -> Iterator[None]:
        """Meanwhile the queue runs their jobs before those that nobody waits for; if `newest`, before all."""
        owners, now = [tracker.owner for tracker in trackers], time.monotonic()
        with self._progress:
            for owner in owners:
                owner.waiting += 1
                if newest and len(owners) <= FAVOURED_AT_MOST:
                    owner.wanted_at = now
        try:
            yield
        finally:
            with self._progress:
                for owner in owners:
                    owner.waiting -= 1
