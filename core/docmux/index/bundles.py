"""Bundles: copies of many small packs in one, since a search pays a little for every pack that it opens.

A bundle is kept like a pack, with the names of its packs for `paths`. Its rows are theirs, unchanged, so it can
stand in for them wherever all of them are searched.
"""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import closing

from docmux.index.building import Built
from docmux.index.disk import DiskStore
from docmux.index.packs import SMALL_BYTES, Pack, new_number
from docmux.index.segments import Scratch, pack_name
from docmux.index.stores import SHARED_KEY, Packs, Store

MIN_PACKS, MAX_PACKS = 12, 50
# Tantivy takes segments of under this many rows to be of one size.
SMALL_ROWS = 10_000


def fewest(store: Store, packs: Packs) -> Packs:
    """`packs`, with bundles in place of those that they hold."""
    if len(packs) < MIN_PACKS:
        return packs
    left = _by_name(packs)
    chosen = {}
    for bundle in sorted(store.packs(SHARED_KEY), key=lambda each: (-len(each.paths), each.created)):
        if left.keys() >= set(bundle.paths):
            chosen[bundle] = SHARED_KEY
            for name in bundle.paths:
                del left[name]
    return chosen | {pack: packs[pack] for pack in left.values()}


def make_bundles(store: DiskStore, packs: Packs) -> bool:
    """Bundle those that are small and in no bundle yet, and say whether there were enough."""
    loose = {pack: key for pack, key in fewest(store, packs).items() if key != SHARED_KEY}
    groups = list(_groups(_by_name(loose)))
    for group in groups:
        # The copy gets checksums of its own, so damage that was copied would never be noticed.
        if not store.damaged({pack: packs[pack] for pack in group.values()}):
            _merge(store, group)
    if groups:
        _remove_useless(store)
    return bool(groups)


def _by_name(packs: Packs) -> dict[str, Pack]:
    return {pack_name(key, pack.number): pack for pack, key in packs.items()}


def _groups(packs: Mapping[str, Pack]) -> Iterator[dict[str, Pack]]:
    """Those worth bundling. A bundle is of no use once one of its packs is replaced, so none is large."""
    small = [
        name for name, each in packs.items() if each.size < SMALL_BYTES and 0 < each.counts[1] < SMALL_ROWS
    ]
    for start in range(0, len(small), MAX_PACKS):
        if len(names := small[start : start + MAX_PACKS]) >= MIN_PACKS:
            yield {name: packs[name] for name in names}


def _merge(store: DiskStore, group: Mapping[str, Pack]) -> None:
    counts = {name: pack.counts for name, pack in group.items()}
    documents, sections = map(sum, zip(*counts.values(), strict=True))
    bundle = Pack(new_number(), time.time(), list(group), [], {}, 0, (documents, sections))
    with closing(Scratch(store.folder)) as scratch:
        scratch.merge(counts, pack_name(SHARED_KEY, bundle.number))
    store.add(SHARED_KEY, Built(bundle, {}, []))


def _remove_useless(store: DiskStore) -> None:
    """Remove the bundles of which a pack is gone."""
    for bundle in store.packs(SHARED_KEY):
        if not all(os.path.exists(store.folder / f"{name}0.idx") for name in bundle.paths):
            store.remove({bundle: SHARED_KEY})
