"""Which rows of which packs stand for a source's documents."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from docmux.index.packs import SMALL_BYTES, Pack

MAX_SMALL_PACKS = 8
STALE_SHARE = 0.02


@dataclass
class Coverage:
    stamps: Mapping[str, str] = field(default_factory=dict)
    """Of the documents that are wanted."""
    stale: dict[Pack, set[str]] = field(default_factory=dict)
    """For every pack, the documents in it that it no longer stands for."""
    outdated: dict[str, Pack] = field(default_factory=dict)
    """The documents that have changed, each with the pack that serves until it is indexed again."""
    absent: list[str] = field(default_factory=list)
    """The documents that no pack has."""

    def revised(
        self,
        packs: Collection[Pack],
        stamps: Mapping[str, str],
        is_fresh: Callable[[Mapping[str, str]], bool],
        failed: Collection[str],
    ) -> "Coverage":
        """The coverage for these `packs` and `stamps`. It looks only at what differs, so an edit costs little.

        `is_fresh` judges a document's needs. Those that `failed` to be indexed again lose their old rows.
        """
        doubtful = self._doubtful(packs, stamps)
        coverage = Coverage(stamps)
        wanted = doubtful & stamps.keys()
        # The newest pack that has a document as it is now stands for it.
        for pack in sorted(packs, key=lambda pack: pack.created, reverse=True):
            stamped = pack.stamped
            judged = stamped.keys() & doubtful
            current = {path for path in judged if path in wanted and stamped[path] == stamps[path]}
            current -= {path for path, notes in pack.notes.items() if not is_fresh(notes.needs)}
            wanted -= current
            coverage.stale[pack] = (self.stale.get(pack, set()) | judged) - current
        # Failing that, the newest that has it at all.
        for pack in coverage.stale:
            outdated = (coverage.stale[pack] & wanted).difference(failed)
            wanted -= outdated
            coverage.stale[pack] -= outdated
            coverage.outdated |= dict.fromkeys(sorted(outdated), pack)
        coverage.absent = [path for path in stamps if path in wanted] if wanted else []
        return coverage

    def _doubtful(self, packs: Collection[Pack], stamps: Mapping[str, str]) -> set[str]:
        """The documents whose standing may have changed."""
        if not self.stale:
            return set(stamps).union(*(pack.paths for pack in packs))
        changed = () if stamps is self.stamps else stamps.items() ^ self.stamps.items()
        return {path for path, _ in changed}.union(
            self.outdated,
            self.absent,
            *(pack.paths for pack in self.stale.keys() ^ packs),
            *(pack.notes for pack in packs),
        )

    def count(self, pack: Pack) -> int:
        """How many documents a pack stands for."""
        return len(pack.paths) - len(self.stale[pack])

    @property
    def used(self) -> list[Pack]:
        return list(filter(self.count, self.stale))

    def stale_ids(self) -> frozenset[int]:
        """The documents whose rows searches must pass over."""
        return frozenset(pack.id_of(pack.places[path]) for pack in self.used for path in self.stale[pack])

    def untidy(self, thorough: bool, may_change: Callable[[Pack], bool]) -> list[Pack]:
        """The packs worth making again: stale rows skew scores a little, and many packs slow searches."""
        spoilt = [pack for pack in self.used if self.stale[pack] and may_change(pack)]
        stale = sum(len(self.stale[pack]) for pack in spoilt)
        if not thorough and stale < STALE_SHARE * sum(map(self.count, self.used)):
            spoilt = []
        small = [pack for pack in self.used if pack.size < SMALL_BYTES and not self.stale[pack]]
        if spoilt and sum(pack.size for pack in spoilt) < SMALL_BYTES:
            return spoilt + small
        return spoilt + _smallest(small) if len(small) > MAX_SMALL_PACKS else spoilt


def _smallest(packs: list[Pack]) -> list[Pack]:
    """Those to merge. One that outweighs all the smaller ones is left out, or edits would keep rewriting it."""
    packs = sorted(packs, key=lambda pack: pack.size)
    while len(packs) > MAX_SMALL_PACKS // 2 and packs[-1].size > sum(pack.size for pack in packs[:-1]):
        packs.pop()
    return packs
