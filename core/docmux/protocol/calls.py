"""Running calls in threads: a few at a time, so that one that is cancelled while it waits never starts."""

import asyncio
import threading
from collections.abc import Callable
from typing import TypeVar

import anyio

from docmux.cancelling import Call, current_call
from docmux.errors import DocmuxError, explain

AT_ONCE = 2
STEP_ASIDE_SECONDS = 1
"""A call that has run this long may be waiting for something, so it stops counting toward `AT_ONCE`."""
THREADS = 200

T = TypeVar("T")


class CrashError(DocmuxError):
    """The fault is the server's, not the request's."""


class Calls:
    """The calls under way, and those that wait for a place. Create it in the event loop that will run it."""

    def __init__(self) -> None:
        self._places = asyncio.Semaphore(AT_ONCE)
        self._threads = anyio.CapacityLimiter(THREADS)
        self._count = 0

    @property
    def busy(self) -> bool:
        return self._count > 0

    async def run(self, doing: str, work: Callable[[], T]) -> T:
        """`work`'s result, or a `DocmuxError` that a client may be shown."""
        cancelled = threading.Event()
        has_place = True
        loop = asyncio.get_running_loop()

        def guarded() -> T:
            current_call.set(Call(cancelled, lambda: loop.call_soon_threadsafe(leave_place)))
            try:
                return work()
            except DocmuxError:
                raise
            # A native library's panic, or a plugin's `exit`, ends only the call.
            except BaseException as error:
                raise CrashError(explain(error, doing)) from None

        def leave_place() -> None:
            nonlocal has_place
            if has_place:
                has_place = False
                self._places.release()

        self._count += 1
        try:
            await self._places.acquire()
            timer = loop.call_later(STEP_ASIDE_SECONDS, leave_place)
            try:
                return await anyio.to_thread.run_sync(guarded, limiter=self._threads, abandon_on_cancel=True)
            except anyio.get_cancelled_exc_class():
                cancelled.set()
                raise
            finally:
                timer.cancel()
                leave_place()
        finally:
            self._count -= 1
