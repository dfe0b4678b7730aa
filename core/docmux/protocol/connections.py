"""Keeping an HTTP server open to clients while others hold connections and send nothing."""

import asyncio
import logging
import sys
import time
from collections import Counter
from collections.abc import Iterable
from functools import cache

from uvicorn.protocols.http.h11_impl import H11Protocol

REQUEST_SECONDS = 10
KEEP_ALIVE_SECONDS = 75
MAX_CONNECTIONS = 4_096
FILES_KEPT_FREE = 256
REPEATS_A_MINUTE = 5


class Connection(H11Protocol):
    """A connection that can be dropped when idle. uvicorn's own waits for ever for a request, or the rest of one."""

    idle_since = 0.0
    """When the server last had work to do for it."""
    has_replied = False

    @property
    def idle(self) -> bool:
        """Whether the server is waiting for the client: to send a request, or to read a reply."""
        cycle = self.cycle
        return not cycle or cycle.more_body or cycle.response_complete or self.flow.write_paused

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.idle_since = time.monotonic()
        if len(self.connections) > capacity():
            # The one that has been idle longest goes. If all the others are busy, that is this one.
            idle = [each for each in self.connections if isinstance(each, Connection) and each.idle]
            min(idle, key=lambda each: each.idle_since).drop()

    def on_response_complete(self) -> None:
        self.idle_since = time.monotonic()
        self.has_replied = True
        super().on_response_complete()

    def shutdown(self) -> None:
        if self.cycle and self.cycle.more_body:
            self.drop()
        else:
            super().shutdown()

    def drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()


def drop_overdue(connections: Iterable[object]) -> None:
    now = time.monotonic()
    for each in [each for each in connections if isinstance(each, Connection)]:
        if not each.idle:
            each.idle_since = now
        elif now - each.idle_since > REQUEST_SECONDS + (KEEP_ALIVE_SECONDS if each.has_replied else 0):
            each.drop()


@cache
def capacity() -> int:
    """How many connections leave enough descriptors for the index and the sources."""
    if sys.platform == "win32":
        return MAX_CONNECTIONS
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit == resource.RLIM_INFINITY:
        return MAX_CONNECTIONS
    return min(max(limit // 2, limit - FILES_KEPT_FREE), MAX_CONNECTIONS)


class FewRepeats(logging.Filter):
    """Limits repeats of a library's log line. Libraries log each bad request, so anyone could fill the disk."""

    def __init__(self) -> None:
        super().__init__()
        self._minute = 0
        self._counts: Counter[tuple[str, int]] = Counter()

    def filter(self, record: logging.LogRecord) -> bool:
        if (minute := int(record.created // 60)) != self._minute:
            self._minute = minute
            self._counts.clear()
        place = record.pathname, record.lineno
        self._counts[place] += 1
        return record.name == "docmux" or self._counts[place] <= REPEATS_A_MINUTE
