"""Packs: the unit in which documents are indexed.

A pack holds the rows of some documents of one source, as they were at given stamps, and never changes.
An edit adds a small pack, and leaves the document's earlier rows stale until their pack is made again.
So a killed process or a full disk can lose nothing, and any process can use the packs of any other.
"""

import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import compress, count
from operator import eq, not_
from typing import NamedTuple

_PLACE_BITS = 19
MAX_DOCUMENTS = 1 << _PLACE_BITS

SMALL_BYTES = 1_000_000
MAX_SMALL_PACKS = 8
STALE_SHARE = 0.02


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


@dataclass
class Cover:
    """Which rows of which packs stand for a source's documents."""

    places: dict[Pack, list[int]] = field(default_factory=dict)
    """For each pack, the places of the documents that it stands for."""
    outdated: dict[str, tuple[Pack, int]] = field(default_factory=dict)
    """Of those, the ones that have changed since: they serve until they are indexed again."""
    absent: list[str] = field(default_factory=list)
    """The documents that no pack has."""

    @classmethod
    def choose(
        cls,
        packs: Iterable[Pack],
        stamps: Mapping[str, str],
        is_fresh: Callable[[Mapping[str, str]], bool],
        failed: Iterable[str],
    ) -> "Cover":
        """`is_fresh` judges a document's needs. Those that `failed` to be indexed again lose their old rows."""
        cover = cls()
        wanted = dict(stamps)
        for pack in sorted(packs, key=lambda pack: pack.created, reverse=True):
            # This runs several times for each edit, so the passes over all documents are left to C.
            current = list(map(eq, map(wanted.get, pack.paths), pack.stamps))
            if spoilt := {path for path, notes in pack.notes.items() if not is_fresh(notes.needs)}:
                current = [
                    same and path not in spoilt for same, path in zip(current, pack.paths, strict=True)
                ]
            places = cover.places[pack] = list(compress(count(), current))
            list(map(wanted.pop, compress(pack.paths, current)))
            for place in compress(count(), map(not_, current)) if len(places) < len(current) else ():
                cover.outdated.setdefault(pack.paths[place], (pack, place))
        kept = wanted.keys() - failed
        cover.outdated = {path: each for path, each in cover.outdated.items() if path in kept}
        for pack, place in cover.outdated.values():
            cover.places[pack].append(place)
        cover.absent = [path for path in wanted if path not in cover.outdated]
        return cover

    def stale_ids(self) -> frozenset[int]:
        """The documents whose rows searches must pass over."""
        return frozenset(
            pack.id_of(place)
            for pack, places in self.places.items()
            if 0 < len(places) < len(pack.paths)
            for place in set(range(len(pack.paths))).difference(places)
        )

    def untidy(self, thorough: bool, may_change: Callable[[Pack], bool]) -> list[Pack]:
        """The packs worth making again: stale rows skew scores a little, and many packs slow searches."""
        used = {pack: len(places) for pack, places in self.places.items() if places}
        spoilt = [pack for pack, live in used.items() if live < len(pack.paths) and may_change(pack)]
        stale = sum(len(pack.paths) - used[pack] for pack in spoilt)
        if not thorough and stale < STALE_SHARE * sum(used.values()):
            spoilt = []
        small = [pack for pack in used if pack.size < SMALL_BYTES and used[pack] == len(pack.paths)]
        if len(small) > MAX_SMALL_PACKS or (spoilt and sum(pack.size for pack in spoilt) < SMALL_BYTES):
            return spoilt + small
        return spoilt
