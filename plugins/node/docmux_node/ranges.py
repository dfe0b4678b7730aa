"""Versions and ranges of them, as npm writes them. Pre-release tags are ignored."""

import re

_NUMBERS = r"(\d{1,9}(?:\.\d{1,9}){0,2})"
_COMPARISON = re.compile(rf"([<>]=?|[~^=]|) ?v?{_NUMBERS}(?:-[\w.]++)?")
_NEWEST = (10**9,)


def numbers_in(version: str) -> tuple[int, ...]:
    found = re.search(_NUMBERS, version)
    return tuple(map(int, found[1].split("."))) if found else ()


def satisfies(version: str, wanted: str) -> bool:
    """No version counts as the newest."""
    own = (*numbers_in(version), 0, 0)[:3] if version else _NEWEST
    choices = (_COMPARISON.findall(each) for each in _choices(wanted))
    return any(all(_holds(own, sign, numbers_in(other)) for sign, other in each) for each in choices)


def oldest(wanted: str) -> tuple[int, ...]:
    """The oldest version that a range names, with only the numbers that it gives. Empty if it names none."""
    bounds = (_COMPARISON.findall(each) for each in _choices(wanted))
    lowest = (max((numbers_in(each) for sign, each in one if "<" not in sign), default=()) for one in bounds)
    return min(lowest)


def _choices(wanted: str) -> list[str]:
    return [f">={each.replace(' - ', ' <=')}" if " - " in each else each for each in wanted.split("||")]


def _holds(own: tuple[int, ...], sign: str, other: tuple[int, ...]) -> bool:
    start = own[: len(other)]
    if sign in ("^", "~"):
        fixed = min(len(other), 1 if sign == "^" else 2)
        return start >= other and own[:fixed] == other[:fixed]
    if start == other:
        return sign not in ("<", ">")
    return sign.startswith("<" if start < other else ">")
