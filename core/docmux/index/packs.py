"""Packs: the unit in which documents are indexed.

A pack holds the rows of some documents of one source, as they were at given stamps, and never changes.
An edit adds a small pack, and leaves the document's earlier rows stale until their pack is made again.
So a killed process or a full disk can lose nothing, and any process can use the packs of any other.
"""

import secrets
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

_PLACE_BITS = 19
MAX_DOCUMENTS = 1 << _PLACE_BITS

SMALL_BYTES = 1_000_000


class Notes(NamedTuple):
    """What is known of a document beside its rows."""

    needs: dict[str, str]
    """The absolute path and stamp of every other file that it was made from."""
    problems: list[str]
    children: list[str]
    empty: bool
    """Whether its format found nothing to show."""


NO_NOTES = Notes({}, [], [], False)


@dataclass(frozen=True, eq=False)
class Pack:
    number: int
    created: float
    paths: list[str]
    stamps: list[str]
    notes: dict[str, Notes]
    """Only for the documents that have any."""
    size: int
    """About how many bytes of text it holds."""
    counts: tuple[int, int]
    """Of its rows in each table."""

    @cached_property
    def places(self) -> dict[str, int]:
        """Where each path is in `paths`."""
        return {path: place for place, path in enumerate(self.paths)}

    @cached_property
    def stamped(self) -> dict[str, str]:
        """The stamp of each path."""
        return dict(zip(self.paths, self.stamps, strict=True))

    def id_of(self, place: int) -> int:
        return document_id(self.number, place)


def new_number() -> int:
    return secrets.randbits(63 - _PLACE_BITS)


def document_id(number: int, place: int) -> int:
    """The id in the rows of the document at `place` in the pack of that `number`."""
    return number << _PLACE_BITS | place


def pack_number(document_id: int) -> int:
    return document_id >> _PLACE_BITS


def place_in_pack(document_id: int) -> int:
    return document_id % MAX_DOCUMENTS
