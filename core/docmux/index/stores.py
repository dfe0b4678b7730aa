"""Where packs are kept: on disk, shared by every process, or in this process's memory."""

import os
import shutil
import threading
import time
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock
from tantivy import Searcher

from docmux.cache import entry_folder, private_folder, prune, read_checked, write_checked
from docmux.errors import log
from docmux.index.building import Batch, Built, build
from docmux.index.packs import Notes, Pack
from docmux.index.schema import schemas
from docmux.index.segments import (
    KEY_DIGITS,
    Joiner,
    Scratch,
    add_rows,
    files_of,
    finish,
    is_intact,
    open_index,
    pack_name,
)
from docmux.jobs.spares import Spares

MEMORY_HEAP_BYTES = 50_000_000
ORPHAN_SECONDS = 3600

Packs = Mapping[Pack, str]
"""Each with the key of its source."""


class Store(ABC):
    """Safe to use from any thread."""

    folder: Path | None = None
    """Where builders write segments."""

    @abstractmethod
    def packs(self, key: str) -> list[Pack]: ...

    @abstractmethod
    def add(self, key: str, built: Built) -> None: ...

    @abstractmethod
    def remove(self, packs: Packs) -> None: ...

    @abstractmethod
    def open(self, packs: Packs) -> list[Searcher]:
        """A searcher for each table, which has these packs, and perhaps others."""

    def build(self, batch: Batch) -> Built:
        """Make a pack in this process."""
        return build(batch, None)

    def keep_only(self, keys: Collection[str]) -> None:  # noqa: B027
        """No other source is open in this process. A store that others share keeps theirs."""

    def lock(self, key: str) -> BaseFileLock | None:
        """Held while indexing a source, only to spare other processes the same work."""
        return None

    def damaged(self, packs: Packs, thorough: bool = False) -> Packs:
        return {}


class MemoryStore(Store):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._packs: dict[Pack, str] = {}
        self._indexes = [open_index(schema, None) for schema in schemas()]

    def packs(self, key: str) -> list[Pack]:
        return [pack for pack, owner in self._packs.copy().items() if owner == key]

    def add(self, key: str, built: Built) -> None:
        with self._lock:
            writers = [index.writer(MEMORY_HEAP_BYTES, num_threads=1) for index in self._indexes]
            add_rows(writers, built.rows)
            finish(writers)
            self._packs[built.pack] = key

    def remove(self, packs: Packs) -> None:
        with self._lock:
            writers = [index.writer(MEMORY_HEAP_BYTES, num_threads=1) for index in self._indexes]
            for pack in packs:
                self._packs.pop(pack, None)
                for writer in writers:
                    writer.delete_documents_by_term("pack", pack.number)
            finish(writers)

    def keep_only(self, keys: Collection[str]) -> None:
        if unused := {pack: key for pack, key in self._packs.copy().items() if key not in keys}:
            self.remove(unused)

    def open(self, packs: Packs) -> list[Searcher]:
        for index in self._indexes:
            index.reload()
        return [index.searcher() for index in self._indexes]

    def damaged(self, packs: Packs, thorough: bool = False) -> Packs:
        return {pack: key for pack, key in packs.items() if pack not in self._packs}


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
        described = vars(built.pack) | {"key": key, "seal": self._seal(built.pack, key)}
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
                if all(map(is_intact, self._files(pack, key))):
                    self._seals[pack.number] = seal
                else:
                    found[pack] = key
        return found

    def sweep(self) -> None:
        """Remove the entries that are long unused, and the files that no pack describes."""
        prune(self.folder.parent)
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
        return [top + name for name in files_of(pack_name(key, pack.number), pack.counts)]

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


class Storage:
    """The store in use: the cache for as long as it works, and from then on memory."""

    def __init__(self, cache: Path | None, on_loss: Callable[[], None]) -> None:
        self.disk = DiskStore(cache) if cache else None
        self.store: Store = self.disk or MemoryStore()
        self.failure = ""
        self._cache = cache
        self._on_loss = on_loss
        self._lock = threading.Lock()

    def give_up(self, store: Store, error: BaseException) -> None:
        """Stop using `store`, which has failed with `error`. There is nothing after memory, so that raises."""
        if store is not self.disk:
            raise error
        with self._lock:
            if self.store is not store:
                return
            self.store = MemoryStore()
            self.failure = (
                f"cannot use the cache in {self._cache} ({error}); free some space or set cache_dir"
            )
        log.warning("%s. Until then, sources are indexed in memory", self.failure)
        self._on_loss()
