"""Remembered calls that may call each other to any depth, and in circles.

A chain of imports or of bases can be longer than Python's stack allows, so these run on a stack of their own.
Inside a task, `yield from other(...)` gives another's result. Outside, `other(...).run()` does.
"""

from collections.abc import Callable, Generator
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar

Result = TypeVar("Result")
Steps = Generator["Task[Any]", Any, Result]


class Remembering(Protocol):
    memo: dict[object, Any]


Owner = TypeVar("Owner", bound=Remembering)
Arguments = ParamSpec("Arguments")


class Task(Generic[Result]):
    """A call that comes back to itself gets None there."""

    __slots__ = ("key", "memo")

    def __init__(self, memo: dict[object, Any], key: tuple[Any, ...]) -> None:
        self.memo, self.key = memo, key

    def __iter__(self) -> Steps[Result | None]:
        result: Result | None = self.memo[self.key] if self.key in self.memo else (yield self)
        return result

    def run(self) -> Result:
        if self.key not in self.memo:
            self.memo[self.key] = self._work_out()
        result: Result = self.memo[self.key]
        return result

    def _work_out(self) -> Any:
        stack: list[tuple[Task[Any], Steps[Any]]] = [(self, self._start())]
        # What was worked out from a part of a circle holds for this run alone: the next may start elsewhere in it.
        unsure: dict[object, Any] = {self.key: None}
        unsure_depth = 0
        result = None
        while stack:
            current, steps = stack[-1]
            try:
                wanted = steps.send(result)
            except StopIteration as stop:
                result = stop.value
                unsure[current.key] = result
                if len(stack) > unsure_depth:
                    current.memo[current.key] = result
                stack.pop()
                unsure_depth = min(unsure_depth, len(stack))
                continue
            if wanted.key in unsure:
                result, unsure_depth = unsure[wanted.key], len(stack)
            else:
                result = unsure[wanted.key] = None
                stack.append((wanted, wanted._start()))
        return result

    def _start(self) -> Steps[Result]:
        steps: Steps[Result] = self.key[0](*self.key[1:])
        return steps


def task(
    method: Callable[Concatenate[Owner, Arguments], Steps[Result]],
) -> Callable[Concatenate[Owner, Arguments], Task[Result]]:
    def call(owner: Owner, /, *arguments: Arguments.args, **_: Arguments.kwargs) -> Task[Result]:
        return Task(owner.memo, (method, owner, *arguments))

    return call
