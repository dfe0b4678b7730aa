"""Running functions in worker processes. If one hangs or crashes, the file that it was converting is blamed."""

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from docmux.cancelling import step_aside
from docmux.errors import DocmuxError
from docmux.jobs import worker
from docmux.jobs.queue import CORES
from docmux.jobs.spares import Spares

IDLE_SECONDS = 8
ATTEMPTS = 3
# Heavy jobs take up to `CORES + 1`, which leaves one for reads.
MAX_WORKERS = CORES + 2

T = TypeVar("T")


class BlamedError(DocmuxError):
    """A worker was lost in a step that `worker.limited` marked."""

    def __init__(self, step: str, cause: str, overdue: bool = False) -> None:
        super().__init__(f"{step}: {cause}")
        self.step, self.cause, self.overdue = step, cause, overdue


class _LostError(Exception):
    """A worker did not start, or died. `overdue` says that it was killed for taking too long over `step`."""

    def __init__(self, step: str | None = None, overdue: bool = False) -> None:
        self.step = step
        self.overdue = overdue


class Workers:
    """A pool of processes, which start when they are needed and end when they have been idle for a while."""

    def __init__(self) -> None:
        self.low_priority = False
        """Whether those that start from now on give way to the user's other programs."""
        self._places = threading.Semaphore(MAX_WORKERS)
        self._spares = Spares(lambda: _Worker(self.low_priority), IDLE_SECONDS)

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """`function(*arguments)`. Where no worker can take it, this process does it."""
        try:
            request = pickle.dumps((function, arguments))
        except Exception:  # A plugin has passed an object of its own, such as a `Root` with a lock in it.
            return function(*arguments)
        step_aside()
        suspect = None
        for _ in range(ATTEMPTS):
            try:
                with self._places, self._spares.borrow() as process:
                    result: T = process.ask(request)
                    return result
            except _LostError as lost:
                if lost.step and lost.overdue:
                    cause = f"converting it takes over {worker.LIMIT_SECONDS} s; split or exclude it"
                    raise BlamedError(lost.step, cause, overdue=True) from None
                # Once may be chance, such as the system running short of memory.
                if lost.step and lost.step == suspect:
                    break
                suspect = lost.step
        if suspect:
            raise BlamedError(suspect, "converting it crashes, perhaps for lack of memory; exclude it")
        return function(*arguments)

    def close(self) -> None:
        self._spares.close()


class _Worker:
    def __init__(self, low_priority: bool) -> None:
        # `-P` keeps a `signal.py` in the working folder, perhaps a stranger's, from being imported.
        command = [sys.executable, "-P", "-c", f"import {worker.__name__} as w; w.main({low_priority})"]
        self._step: tuple[str | None, float] = None, 0
        """What it is working on, and since when."""
        self._overdue = False
        try:
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError:
            raise _LostError() from None

    def ask(self, request: bytes) -> Any:
        assert self._process.stdin and self._process.stdout
        answered = threading.Event()
        threading.Thread(target=self._watch, args=[answered], name="watchdog", daemon=True).start()
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            while (message := pickle.load(self._process.stdout))[0] == "step":
                self._step = message[1], time.monotonic()
        except (OSError, EOFError, pickle.UnpicklingError):
            raise _LostError(self._step[0], self._overdue) from None
        finally:
            answered.set()
        if message[0] == "failed":
            raise RuntimeError(message[1])
        return message[1]

    def _watch(self, answered: threading.Event) -> None:
        while not answered.wait(1):
            step, since = self._step
            if step and time.monotonic() - since > worker.LIMIT_SECONDS:
                self._overdue = True
                self._process.kill()

    def close(self) -> None:
        self._process.kill()
        # Leaving the block closes its pipes and waits for it.
        with suppress(OSError), self._process:
            pass
