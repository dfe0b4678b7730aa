"""Stopping a call that its client no longer wants."""

import threading
from contextvars import ContextVar

from docmux.errors import DocmuxError

cancelled: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)
"""Set for each call; the event is set if the client gives the call up."""


class CancelledError(DocmuxError):
    pass


def check_cancelled() -> None:
    """Raise if the client has cancelled this call. A tool that may run long should ask now and then."""
    event = cancelled.get()
    if event and event.is_set():
        raise CancelledError("the call was cancelled")
