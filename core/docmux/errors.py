"""Errors that are meant to be read by a person or a model."""

import logging
from collections.abc import Collection

log = logging.getLogger("docmux")


class DocmuxError(Exception):
    """An expected failure. Clients see its text, so it gives cause and cure, and no absolute path."""


class ConfigError(DocmuxError):
    """Wrong settings, which stop start-up."""


def explain(error: BaseException, doing: str) -> str:
    """What to tell a client. The text of an unexpected error may hold private paths, so it goes to the log."""
    if isinstance(error, DocmuxError):
        return str(error)
    log.error("%s failed", doing, exc_info=error)
    return f"{doing} failed with {type(error).__name__}; the server's log has the details"


def nearest(name: str, known: Collection[str], limit: int = 3) -> list[str]:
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


def unknown(kind: str, name: str, known: Collection[str], limit: int = 1) -> str:
    """A message for a name that does not exist, with the nearest ones that do."""
    start = f"unknown {kind} {name[:200]!r}"
    if near := nearest(name, known, limit):
        return f"{start}; did you mean {' or '.join(map(repr, near))}?"
    if not known:
        return f"{start}; there are none"
    return f"{start}; choose from {', '.join(list(known)[:12])}{', ...' if len(known) > 12 else ''}"
