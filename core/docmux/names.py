"""Choosing names, and answering a wrong one with the nearest right ones."""

from collections.abc import Collection, Container


def free_name(name: str, taken: Container[str]) -> str:
    """`name`, or else the first of `name-2`, `name-3` and so on that is not taken."""
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name}-{number}"
    return free


def nearest_names(name: str, known: Collection[str], limit: int = 3) -> list[str]:
    """The known names that most resemble `name`, best first."""
    from rapidfuzz import fuzz, process

    choices = list(known)
    found = process.extract(
        name[:200], choices, scorer=fuzz.ratio, processor=str.lower, limit=limit, score_cutoff=60
    )
    found = found or process.extract(
        name[:200], choices, scorer=fuzz.partial_ratio, processor=str.lower, limit=limit, score_cutoff=80
    )
    return [choice for choice, _, _ in found]


def unknown_name(kind: str, name: str, known: Collection[str], limit: int = 1) -> str:
    """A message for a name that does not exist, with the nearest ones that do."""
    start = f"unknown {kind} {name[:200]!r}"
    if near := nearest_names(name, known, limit):
        return f"{start}; did you mean {' or '.join(map(repr, near))}?"
    if not known:
        return f"{start}; there are none"
    return f"{start}; choose from {', '.join(list(known)[:12])}{', ...' if len(known) > 12 else ''}"


def counted(count: int, noun: str) -> str:
    """Such as `1 file` and `2,000 files`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
