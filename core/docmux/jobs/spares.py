"""Things that are slow to make, kept for a while after use."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, Protocol, TypeVar


class Closable(Protocol):
    def close(self) -> None: ...


T = TypeVar("T", bound=Closable)


class Spares(Generic[T]):
    """Lends what `make` makes, and closes each one that has lain unused for `idle_seconds`."""

    def __init__(self, make: Callable[[], T], idle_seconds: float) -> None:
        self._make = make
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._idle: dict[T, threading.Timer] = {}

    @contextmanager
    def borrow(self) -> Iterator[T]:
        """The one that was used last, or a new one. It is not kept if the borrower fails."""
        thing = self._take_idle() or self._make()
        try:
            yield thing
        except BaseException:
            thing.close()
            raise
        timer = threading.Timer(self._idle_seconds, self._expire, [thing])
        timer.daemon = True
        with self._lock:
            self._idle[thing] = timer
        timer.start()

    def close(self) -> None:
        for thing in list(self._idle):
            self._expire(thing)

    def _take_idle(self) -> T | None:
        with self._lock:
            if not self._idle:
                return None
            thing, timer = self._idle.popitem()
        timer.cancel()
        return thing

    def _expire(self, thing: T) -> None:
        with self._lock:
            timer = self._idle.pop(thing, None)
        if timer:
            timer.cancel()
            thing.close()
