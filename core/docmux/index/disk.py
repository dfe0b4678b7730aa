"""Packs in the cache, which every process shares."""

import os
import shutil
import time
import zlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

from filelock import BaseFileLock, FileLock
from tantivy import Searcher

from docmux.cache import entry_folder, private_folder, prune, read_checked, write_checked
from docmux.index.building import Batch, Built, build
from docmux.index.packs import Notes, Pack
from docmux.index.segments import (
    KEY_DIGITS,
    Joiner,
    Scratch,
    has_right_checksum,
    pack_name,
    segment_files,
)
from docmux.index.stores import SHARED_KEY, Packs, Store
from docmux.jobs.spares import Spares

ORPHAN_SECONDS = 3600


class DiskStore(Store):
    """A pack is its segments, in a folder that all share, and a description in its source's entry.

    The description is written last and removed first, so a pack that has one is whole.
    """

    folder: Path

    def __init__(self, cache: Path) -> None:
        self.folder = entry_folder(cache, "segments")
        self._cache = cache
        self._joiner = Joiner(self.folder)
        # Each new Tantivy index has a thread for half a second, which adds up over many small packs.
        self._scratches = Spares(lambda: Scratch(self.folder), idle_seconds=1)
        self._known: dict[str, dict[str, Pack]] = {}
        self._seals: dict[int, int] = {}

    def packs(self, key: str) -> list[Pack]:
        entry = str(entry_folder(self._cache, key))
        try:
            names = [name for name in os.listdir(entry) if name.endswith(".pack")]
            os.utime(entry)
        except OSError:
            return []
        known = self._known.get(key, {})
        found = {name: pack for name in names if (pack := known.get(name) or self._read(key, entry, name))}
        self._known[key] = found
        return list(found.values())

    def build(self, batch: Batch) -> Built:
        return build(batch, self.folder, self._scratches.borrow())

    def add(self, key: str, built: Built) -> None:
        described = {each.name: getattr(built.pack, each.name) for each in fields(Pack)}
        described |= {"key": key, "seal": self._seal(built.pack, key)}
        write_checked(self._description(built.pack, key), described)

    def remove(self, packs: Packs) -> None:
        for pack, key in packs.items():
            self._seals.pop(pack.number, None)
            # Windows refuses while another process has a file mapped. `sweep` then gets it later.
            for path in [str(self._description(pack, key)), *self._files(pack, key)]:
                with suppress(OSError):
                    os.unlink(path)

    def open(self, packs: Packs) -> list[Searcher]:
        return self._joiner.open({pack_name(key, pack.number): pack.counts for pack, key in packs.items()})

    def keep_only(self, keys: Collection[str]) -> None:
        """The others' packs stay on disk, for other processes."""
        for key in self._known.copy().keys() - {*keys, SHARED_KEY}:
            self._known.pop(key, None)

    def lock(self, key: str) -> BaseFileLock:
        private_folder(self.folder.parent)
        return FileLock(private_folder(entry_folder(self._cache, key)) / "lock", thread_local=False)

    def damaged(self, packs: Packs, thorough: bool = False) -> Packs:
        """Tantivy would read a damaged file as it is. Files that nothing has touched are trusted unless `thorough`."""
        found = {}
        for pack, key in packs.items():
            try:
                seal = self._seal(pack, key)
            except OSError:
                found[pack] = key
                continue
            if thorough or seal != self._seals.get(pack.number):
                if all(map(has_right_checksum, self._files(pack, key))):
                    self._seals[pack.number] = seal
                else:
                    found[pack] = key
        return found

    def sweep(self) -> None:
        """Remove the entries that are long unused, and the files that no pack describes."""
        prune(self.folder.parent)
        prune(self._cache / "symbols")
        with suppress(OSError):
            entries = {entry.name[:KEY_DIGITS]: entry for entry in self.folder.parent.iterdir()}
            groups: dict[str, list[str]] = {}
            for name in os.listdir(self.folder):
                if name.endswith(".tmp") or len(name.partition(".")[0]) == 32:
                    groups.setdefault(name[:31], []).append(os.path.join(self.folder, name))
            for name, paths in groups.items():
                entry = entries.get(name[:KEY_DIGITS])
                if not (entry and (entry / f"{name[KEY_DIGITS:]}.pack").exists()):
                    _remove_if_old(paths)

    def close(self) -> None:
        self._scratches.close()

    def _description(self, pack: Pack, key: str) -> Path:
        return entry_folder(self._cache, key) / f"{pack.number:011x}.pack"

    def _files(self, pack: Pack, key: str) -> list[str]:
        top = f"{self.folder}{os.sep}"
        return [top + name for name in segment_files(pack_name(key, pack.number), pack.counts)]

    def _seal(self, pack: Pack, key: str) -> int:
        """Changes when any of the pack's files is touched."""
        statuses = map(os.stat, self._files(pack, key))
        return zlib.crc32(
            repr([(each.st_size, each.st_ctime_ns, each.st_mtime_ns) for each in statuses]).encode()
        )

    def _read(self, key: str, entry: str, name: str) -> Pack | None:
        path = os.path.join(entry, name)
        described = read_checked(path)
        if not described or described.pop("key") != key:
            with suppress(OSError):
                os.unlink(path)
            return None
        self._seals[described["number"]] = described.pop("seal")
        notes = {path: Notes(*each) for path, each in described["notes"].items()}
        pack = Pack(**described | {"notes": notes, "counts": tuple(described["counts"])})
        if damaged := self.damaged({pack: key}):
            self.remove(damaged)
            return None
        return pack


def _remove_if_old(paths: Iterable[str]) -> None:
    """A young one may belong to a pack that is being written."""
    for path in paths:
        with suppress(OSError):
            if time.time() - os.stat(path).st_mtime > ORPHAN_SECONDS:
                (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)
