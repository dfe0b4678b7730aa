"""A worker process. It takes pickled calls on standard input, and ends when that closes."""

import gc
import logging
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import BinaryIO

LIMIT_SECONDS = 30

_replies: BinaryIO | None = None
"""The pipe to the parent; None outside a worker."""
_step: str | None = None


@contextmanager
def limited(step: str | None) -> Iterator[None]:
    """Mark work that may hang or crash. The parent ends a worker that takes too long over it, and blames `step`."""
    start_step(step)
    yield
    start_step(None)


def start_step(step: str | None) -> None:
    """Within `limited`: from now on, blame this step."""
    global _step
    _step = step
    restart_clock()


def restart_clock() -> None:
    """Start a conversion's time limit afresh. One that must read many other files calls this for each."""
    if _replies:
        _send("step", _step)


def main(low_priority: bool) -> None:
    global _replies
    # Whatever a plugin prints must not get among the replies.
    _replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    logging.basicConfig(format="docmux: %(message)s")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if low_priority and hasattr(os, "nice"):
        os.nice(10)
    gc.freeze()
    gc.set_threshold(100_000)
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=[requests], daemon=True).start()
    while request := requests.get():
        try:
            function, arguments = pickle.loads(request)
            _send("done", function(*arguments))
        except BaseException as error:  # Tantivy's panics are not `Exception`s.
            _send("failed", f"{type(error).__name__}: {error}")
        # Symbols refer to each other, so only this frees one package's before the next is read.
        gc.collect()


def _receive(requests: SimpleQueue[bytes]) -> None:
    """Read the requests. It has its own thread, so that even a busy worker ends as soon as its parent does."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    os._exit(0)


def _send(kind: str, value: object) -> None:
    assert _replies
    try:
        _replies.write(pickle.dumps((kind, value)))
        _replies.flush()
    except OSError:
        os._exit(0)
