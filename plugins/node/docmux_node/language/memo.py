"""Remembering what is worked out about a symbol, however long the chain or the cycle that it depends on."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

MAX_DEPTH = 16

Function = TypeVar("Function", bound=Callable[..., Any])
Call = tuple[Callable[..., Any], tuple[Any, ...]]


class _Stack(threading.local):
    def __init__(self) -> None:
        self.depth = 0
        self.unfinished: set[Call] = set()
        self.provisional: dict[Call, Any] = {}
        """What was worked out from within a cycle. It is dropped at the end, as it depends on where that began."""
        self.guesses = 0


class _TooDeep(Exception):
    """Unwinds the stack, so that the call that it holds can be made first."""


_stack = _Stack()


def remembered(in_cycle: object) -> Callable[[Function], Function]:
    """For a function of a symbol and other hashable values. A call that needs its own result gets `in_cycle`."""

    def decorate(function: Function) -> Function:
        @wraps(function)
        def recall(*arguments: Any) -> Any:
            call, memo = (function, arguments), arguments[0].table.api.memo
            if call in memo:
                return memo[call]
            if call in _stack.unfinished or call in _stack.provisional:
                _stack.guesses += 1
                return _stack.provisional.get(call, in_cycle)
            if _stack.depth >= MAX_DEPTH:
                raise _TooDeep(call)
            return _make(call) if _stack.depth else _make_deepest_first(call)

        return cast(Function, recall)

    return decorate


def _make(call: Call) -> Any:
    function, arguments = call
    _stack.unfinished.add(call)
    _stack.depth += 1
    guesses = _stack.guesses
    try:
        result = function(*arguments)
        (arguments[0].table.api.memo if guesses == _stack.guesses else _stack.provisional)[call] = result
        return result
    finally:
        _stack.depth -= 1
        _stack.unfinished.discard(call)


def _make_deepest_first(call: Call) -> Any:
    waiting = [call]
    try:
        while waiting:
            try:
                result = _make(waiting[-1])
                waiting.pop()
            except _TooDeep as deeper:
                _stack.unfinished.add(waiting[-1])
                waiting.append(deeper.args[0])
        return call[1][0].table.api.memo.setdefault(call, result)
    finally:
        _stack.unfinished.clear()
        _stack.provisional.clear()
