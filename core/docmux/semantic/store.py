"""One model's vectors, by the hash of their text, shared by every source and process."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import TypeVar

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from docmux.cache import UNUSED_SECONDS, private_folder, prune
from docmux.errors import log
from docmux.semantic.encoder import Encoder, Vector

FILE = "vectors-2.sqlite"
"""Raise the number when the format changes."""

T = TypeVar("T")


class VectorStore:
    """An SQLite file in the cache, or a database in memory where that cannot be written."""

    def __init__(self, cache: Path, model: Encoder) -> None:
        self.losses = 0
        """How often it has had to start again, empty."""
        self._folder: Path | None = cache / "vectors" / model.key
        self._dimensions = model.dimensions
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def get(self, ids: Sequence[int]) -> tuple[list[int], NDArray[np.int8]]:
        """Those of `ids` that it has, and their vectors, which are not of unit length."""
        query = "SELECT id, vector FROM vectors WHERE id IN (SELECT value FROM json_each(?)) AND length(vector) = ?"
        rows = self._run(lambda db: db.execute(query, (str(list(ids)), self._dimensions)).fetchall())
        matrix = np.frombuffer(b"".join(vector for _, vector in rows), dtype=np.int8)
        return [each for each, _ in rows], matrix.reshape(len(rows), self._dimensions)

    def put(self, vectors: Mapping[int, Vector]) -> None:
        rows = [
            (key, np.round(each * (127 / np.abs(each).max())).astype(np.int8).tobytes())
            for key, each in vectors.items()
        ]
        self._run(lambda db: db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows))

    def keep(self, source_key: str, ids: NDArray[np.int64]) -> None:
        """Note all that a source now uses, and drop the vectors that no source does."""

        def update(db: sqlite3.Connection) -> None:
            given_up = db.execute(
                "DELETE FROM uses WHERE source = ? OR seen < ? RETURNING ids",
                (source_key, time.time() - UNUSED_SECONDS),
            ).fetchall()
            db.execute("INSERT INTO uses VALUES (?, ?, ?)", (source_key, time.time(), ids.tobytes()))
            unused = np.setdiff1d(_ids(given_up), ids)
            if len(unused):
                unused = np.setdiff1d(unused, _ids(db.execute("SELECT ids FROM uses").fetchall()))
                db.executemany("DELETE FROM vectors WHERE id = ?", ([each] for each in unused.tolist()))

        self._run(update)

    def lock_for(self, source_key: str) -> AbstractContextManager[object]:
        """The lock to hold while embedding for a source. Raises `filelock.Timeout` if another process has it."""
        with suppress(OSError):
            if self._folder and os.access(private_folder(self._folder), os.W_OK):
                return FileLock(self._folder / f"{source_key}.lock", timeout=0)
        return nullcontext()

    def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Do `work` in a transaction. A damaged file is replaced; if that does not help, memory stands in."""
        with self._lock:
            replaced = False
            while True:
                try:
                    self._connection = self._connection or self._connect()
                    with self._connection:
                        return work(self._connection)
                except (sqlite3.Error, OSError) as error:
                    if not self._folder:
                        raise
                    self.losses += 1
                    self._connection = None
                    if type(error) is sqlite3.DatabaseError and not replaced:
                        replaced = True
                        for file in self._folder.glob(f"{FILE}*"):
                            with suppress(OSError):
                                file.unlink()
                    else:
                        log.warning(
                            "cannot keep vectors in %s (%s), so they stay in memory", self._folder, error
                        )
                        self._folder = None

    def _connect(self) -> sqlite3.Connection:
        if self._folder:
            private_folder(self._folder.parent)
            os.utime(private_folder(self._folder))
            prune(self._folder.parent)
            (self._folder / "vectors-1.sqlite").unlink(missing_ok=True)
        path = self._folder / FILE if self._folder else ":memory:"
        connection = sqlite3.connect(path, timeout=30, check_same_thread=False)
        connection.execute("CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, vector BLOB)")
        connection.execute("CREATE TABLE IF NOT EXISTS uses (source TEXT PRIMARY KEY, seen REAL, ids BLOB)")
        return connection


def _ids(rows: list[tuple[bytes]]) -> NDArray[np.int64]:
    return np.frombuffer(b"".join(ids for (ids,) in rows), dtype=np.int64)
