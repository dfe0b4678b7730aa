"""Bundles: copies of many small packs in one, since a search pays a little for every pack that it opens.

A bundle is kept like a pack, with the names of its packs for `paths`. Its rows are theirs, unchanged, so it can
stand in for them wherever all of them are searched.
"""

from collections.abc import Iterable, Iterator, Mapping

from docmux.index.packs import SMALL_BYTES, Pack

KEY = "b" * 32
"""Of the entry that holds them all."""
MIN_PACKS, MAX_PACKS = 12, 50
# Tantivy takes segments of under this many rows to be of one size.
SMALL_ROWS = 10_000


def covering(bundles: Iterable[Pack], names: Iterable[str]) -> tuple[list[Pack], set[str]]:
    """The bundles that can stand in for some of the packs that have these `names`, and the names that are left."""
    chosen, left = [], set(names)
    for bundle in sorted(bundles, key=lambda each: (-len(each.paths), each.created)):
        if left.issuperset(bundle.paths):
            chosen.append(bundle)
            left.difference_update(bundle.paths)
    return chosen, left


def groups(packs: Mapping[str, Pack]) -> Iterator[dict[str, Pack]]:
    """Those worth bundling. A bundle is of no use once one of its packs is replaced, so none is large."""
    small = [
        name for name, each in packs.items() if each.size < SMALL_BYTES and 0 < each.counts[1] < SMALL_ROWS
    ]
    for start in range(0, len(small), MAX_PACKS):
        if len(names := small[start : start + MAX_PACKS]) >= MIN_PACKS:
            yield {name: packs[name] for name in names}
