"""Remembering what is worked out about a symbol, however long the chain or the cycle that it depends on."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

MAX_DEPTH = 16
"""How many remembered calls may be on Python's stack at once."""

Function = TypeVar("Function", bound=Callable[..., Any])
Call = tuple[Callable[..., Any], tuple[Any, ...]]

_UNKNOWN = object()


class _TooDeep(Exception):
    """Unwinds the stack, so that the call that it holds can be made first."""


class _Run:
    """The outermost remembered call of a thread, with all that it leads to."""

    def __init__(self) -> None:
        self.depth = 0
        self.cycles = 0
        """How often a call has been given an unsure result."""
        self.unsure: dict[Call, Any] = {}
        """The calls under way, and the results that rest on a cycle. Those depend on where the run began."""

    def finish(self, call: Call) -> Any:
        """Make the outermost call, after any that lie too deep in it."""
        waiting = [call]
        try:
            while waiting:
                try:
                    result = self.make(waiting[-1])
                    waiting.pop()
                except _TooDeep as deeper:
                    self.unsure[waiting[-1]] = _UNKNOWN
                    waiting.append(deeper.args[0])
            return result
        finally:
            self.unsure.clear()

    def make(self, call: Call) -> Any:
        function, arguments = call
        cycles = self.cycles
        self.unsure[call] = _UNKNOWN
        self.depth += 1
        try:
            result = function(*arguments)
        finally:
            self.depth -= 1
            del self.unsure[call]
        if cycles == self.cycles:
            arguments[0].table.api.memo[function][arguments] = result
        else:
            self.unsure[call] = result
        return result


class _Thread(threading.local):
    def __init__(self) -> None:
        self.run = _Run()


_thread = _Thread()


def remembered(in_cycle: object) -> Callable[[Function], Function]:
    """For a function of a symbol and other hashable values. A call that needs its own result gets `in_cycle`."""

    def decorate(function: Function) -> Function:
        @wraps(function)
        def recall(*arguments: Any) -> Any:
            results = arguments[0].table.api.memo[function]
            if (result := results.get(arguments, _UNKNOWN)) is not _UNKNOWN:
                return result
            run, call = _thread.run, (function, arguments)
            if not run.depth:
                return results.setdefault(arguments, run.finish(call))
            if call in run.unsure:
                run.cycles += 1
                return in_cycle if run.unsure[call] is _UNKNOWN else run.unsure[call]
            if run.depth >= MAX_DEPTH:
                raise _TooDeep(call)
            return run.make(call)

        return cast(Function, recall)

    return decorate
