"""Running a function in another process, which a file that hangs or crashes it can then be blamed for."""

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
# Beyond those of heavy jobs, there is one for reads.
MAX_WORKERS = CORES + 2

T = TypeVar("T")


class BlamedError(DocmuxError):
    """A worker was lost in a step that `worker.limited` marked."""

    def __init__(self, step: str, cause: str) -> None:
        super().__init__(f"{step}: {cause}")
        self.step = step


class _LostError(Exception):
    def __init__(self, step: str | None = None, overdue: bool = False) -> None:
        self.step = step
        self.overdue = overdue


class Workers:
    """The processes start when they are needed, and end when they have been idle for a while."""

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
        for _ in range(3):
            try:
                with self._places, self._spares.borrow() as process:
                    result: T = process.ask(request)
                    return result
            except _LostError as lost:
                if lost.step and lost.overdue:
                    cause = f"converting it takes over {worker.LIMIT_SECONDS} s; split or exclude it"
                    raise BlamedError(lost.step, cause) from None
                # Once may be chance, such as the system running short of memory.
                if lost.step and lost.step == suspect:
                    raise BlamedError(lost.step, "converting it crashes; exclude it") from None
                suspect = lost.step
        if suspect:
            raise BlamedError(suspect, "converting it crashes; exclude it")
        return function(*arguments)

    def close(self) -> None:
        self._spares.close()


class _Worker:
    def __init__(self, low_priority: bool) -> None:
        # `-P` keeps a `signal.py` in the working folder, perhaps a stranger's, from being imported.
        command = [sys.executable, "-P", "-c", f"import {worker.__name__} as w; w.main({low_priority})"]
        self._step: tuple[str | None, float] = None, 0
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
        with suppress(OSError), self._process:
            pass
