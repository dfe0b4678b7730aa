"""Gathering the documents for the next pack."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from docmux.errors import DocmuxError
from docmux.formats.converter import Converted
from docmux.index.building import Batch, Indexable
from docmux.index.coverage import Coverage
from docmux.index.packs import NO_NOTES, SMALL_BYTES, Pack
from docmux.index.records import About, Record
from docmux.index.snapshot import Scan, Snapshot
from docmux.index.stores import Store
from docmux.index.view import Slice, View
from docmux.jobs.queue import CORES
from docmux.sources.document import Document, File
from docmux.sources.globs import is_markdown

PACK_BYTES = 10_000_000
"""Of Markdown: a second or two of a worker's time."""
LARGE_PACK_BYTES = 30_000_000
"""A batch may grow to this until it has one worker's share. Larger packs are quicker to search, slower to remake."""
CONVERSION_COST, CODE_COST = 12, 2
"""About how many times as long as Markdown another format takes, and code."""
DOCUMENT_COST = 1_000
LOADING_SECONDS = 2
FEW_DOCUMENTS = 20
"""So many of a package go in the pack of its code, as a search pays a little for each pack."""


class Loaded(NamedTuple):
    batch: Batch
    heavy: bool
    """Whether it needs a worker: it is large, or has files to convert."""
    cost: int = 0
    """About how many bytes of Markdown would take as long."""


def load_batch(scan: Scan, paths: Sequence[str]) -> Loaded:
    """As many of `paths` as make one pack."""
    batch = _new_batch(scan)
    size = cost = 0
    deadline = time.monotonic() + LOADING_SECONDS
    if scan.code and not scan.code_paths.isdisjoint(paths):
        # Any file may give names to another's symbols, so a package's code is indexed all at once.
        batch.stamps.update({path: scan.stamps[path] for path in scan.code_paths})
        batch.contents.update(dict.fromkeys(sorted(scan.code_paths), replace(scan.code, crashing={})))
        paths, size = paths if len(paths) - len(scan.code_paths) < FEW_DOCUMENTS else [], SMALL_BYTES + 1
    for path in (path for path in paths if path not in scan.code_paths):
        try:
            content = scan.load(path)
        except DocmuxError as error:
            batch.contents[path] = Converted(failure=str(error))
        else:
            batch.contents[path] = Converted(content) if isinstance(content, Document) else content
            length = len(content.text) if isinstance(content, Document) else _size(content)
            converts = isinstance(content, File) and not is_markdown(content.path)
            size += length + DOCUMENT_COST
            cost += (length + DOCUMENT_COST) * (CONVERSION_COST if converts else 1)
        batch.stamps[path] = scan.stamps[path]
        has_its_share = len(batch.stamps) > len(paths) / (CORES + 1)
        if cost >= (PACK_BYTES if has_its_share else LARGE_PACK_BYTES) or time.monotonic() > deadline:
            break
    code_cost = scan.code.size * CODE_COST if scan.code and scan.code_paths <= batch.stamps.keys() else 0
    return Loaded(batch, size > SMALL_BYTES or not _make_ready(batch), cost + code_cost)


def repack_batch(scan: Scan, store: Store, coverage: Coverage, packs: Sequence[Pack]) -> Loaded:
    """What is still wanted of as many of `packs` as make one. It comes from the index, not from the source."""
    batch = _new_batch(scan, replaces=max(pack.created for pack in packs))
    view = View(store, [Slice(Snapshot(scan, tuple(packs), frozenset(), [], 0))])
    size = 0
    for pack in packs:
        records = dict(view.records(pack))
        for place, path in enumerate(pack.paths):
            if path in coverage.stale[pack]:
                continue
            record = records.get(pack.id_of(place), Record(About([], [], ""), []))
            batch.contents[path] = Indexable(record, pack.notes.get(path, NO_NOTES))
            batch.stamps[path] = pack.stamps[place]
        size += pack.size
        if size >= PACK_BYTES // 2:
            break
    return Loaded(batch, heavy=size > SMALL_BYTES)


def _new_batch(scan: Scan, replaces: float = 0) -> Batch:
    return Batch(scan.key, scan.language, scan.weights, scan.converter, replaces)


def _size(file: File) -> int:
    try:
        return os.stat(os.path.join(file.root.real, file.path)).st_size
    except (OSError, ValueError):
        return 0


def _make_ready(batch: Batch) -> bool:
    """Read the files of a small batch here, unless one must be converted."""
    for path, content in batch.contents.items():
        if isinstance(content, File):
            ready = batch.converter.ready(content)
            if not ready:
                return False
            batch.contents[path] = ready
    return True
