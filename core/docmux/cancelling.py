"""How code that runs for a client's call learns that it was cancelled, or lets other calls pass."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

from docmux.errors import DocmuxError


@dataclass(frozen=True)
class Call:
    cancelled: threading.Event
    step_aside: Callable[[], object]
    """Lets the next call start."""


current_call: ContextVar[Call | None] = ContextVar("current_call", default=None)


def check_cancelled() -> None:
    """Raise if the client has cancelled this call. A tool that may run long should ask now and then."""
    call = current_call.get()
    if call and call.cancelled.is_set():
        raise DocmuxError("the call was cancelled")


def step_aside() -> None:
    """Say that this call is about to wait, so that it need not keep others from starting."""
    if call := current_call.get():
        call.step_aside()
