"""Packs on disk, as Tantivy's segments. This is the one file that relies on how Tantivy lays out a folder.

An index there is a set of segments that never change, each a few files named by its id, and a `meta.json`
that lists them. So segments that were written apart can be put in one folder, and any choice of them opened
as a single index, with exact statistics, by listing just those. An open index keeps its files mapped, and
does not read `meta.json` again.
"""

import json
import os
import shutil
import tempfile
import threading
import uuid
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock
from tantivy import Document, Index, IndexWriter, Schema, Searcher

from docmux.cache import private_folder
from docmux.index.rows import Rows
from docmux.index.schema import schemas

KINDS = ("fast", "fieldnorm", "idx", "pos", "store", "term")
KEY_DIGITS = 20
# Tantivy starts a second segment when the heap is full. It takes only what it uses.
HEAP_BYTES = 2_000_000_000
LOCK_SECONDS = 10


def pack_name(key: str, number: int) -> str:
    """With the digit of a table, the id of a segment. It tells whose a file is."""
    return f"{key[:KEY_DIGITS]}{number:011x}"


def segment_files(name: str, counts: tuple[int, int]) -> Iterator[str]:
    return (f"{name}{table}.{kind}" for table, count in enumerate(counts) if count for kind in KINDS)


def open_index(schema: Schema, folder: Path | None) -> Index:
    """A new index, in memory if there is no `folder`."""
    index = Index(schema, str(folder) if folder else None, reuse=False)
    index.config_reader("manual")
    return index


def add_rows(writers: Iterable[IndexWriter], documents: Iterable[Rows]) -> None:
    writers = list(writers)
    for rows in documents:
        for writer, schema, table in zip(writers, schemas(), rows, strict=True):
            for row in table:
                writer.add_document(Document.from_dict(row, schema))


def finish(writers: Iterable[IndexWriter]) -> None:
    for writer in writers:
        writer.commit()
        writer.wait_merging_threads()


class Scratch:
    """A place to write segments, which are then moved to `folder`."""

    def __init__(self, folder: Path) -> None:
        private_folder(folder.parent)
        self._folder = private_folder(folder)
        self._top = Path(tempfile.mkdtemp(".tmp", dir=folder))
        self._places = [self._top / "documents", self._top / "sections"]
        self._writers: list[IndexWriter] = []

    def write(self, documents: Iterable[Rows], name: str) -> None:
        writers = self._writers = self._writers or self._start(self._create())
        for writer in writers:
            writer.delete_all_documents()
        add_rows(writers, documents)
        for writer in writers:
            writer.commit()
        self._move_out(name)

    def merge(self, packs: Mapping[str, tuple[int, int]], name: str) -> None:
        """Copy the rows of `packs` into one. Tantivy does so unasked for eight or more segments of a size."""
        indexes = self._create()
        for table, place in enumerate(self._places):
            for file in (f"{pack}{table}.{kind}" for pack in packs for kind in KINDS):
                shutil.copyfile(self._folder / file, place / file)
            meta = json.loads((place / "meta.json").read_bytes())
            (place / "meta.json").write_text(json.dumps(meta | {"segments": _listed(packs, table)}))
        finish(self._start(indexes))
        self._move_out(name)

    def _create(self) -> list[Index]:
        return list(map(open_index, schemas(), map(private_folder, self._places)))

    def _start(self, indexes: list[Index]) -> list[IndexWriter]:
        return [index.writer(HEAP_BYTES, num_threads=1) for index in indexes]

    def _move_out(self, name: str) -> None:
        for table, place in enumerate(self._places):
            segments = json.loads((place / "meta.json").read_bytes())["segments"]
            assert len(segments) <= 1
            for segment in segments:
                for kind in KINDS:
                    written = place / f"{uuid.UUID(segment['segment_id']).hex}.{kind}"
                    written.replace(self._folder / f"{name}{table}.{kind}")

    def close(self) -> None:
        self._writers = []
        shutil.rmtree(self._top, ignore_errors=True)


class Joiner:
    """Opens segments of `folder` as one index."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._turn = threading.Lock()
        self._tables: list[tuple[Index, dict[str, Any]]] = []

    def open(self, packs: Mapping[str, tuple[int, int]]) -> list[Searcher]:
        """A searcher for each table, given the name and the counts of rows of each pack."""
        meta = private_folder(self._folder) / "meta.json"
        searchers = []
        with self._turn, FileLock(self._folder / "lock", timeout=LOCK_SECONDS):
            for schema in schemas()[len(self._tables) :]:
                meta.unlink(missing_ok=True)
                (self._folder / ".managed.json").unlink(missing_ok=True)
                self._tables.append((open_index(schema, self._folder), json.loads(meta.read_bytes())))
            for table, (index, empty) in enumerate(self._tables):
                _overwrite(meta, json.dumps(empty | {"segments": _listed(packs, table)}).encode())
                index.reload()
                searchers.append(index.searcher())
        return searchers


def _listed(packs: Mapping[str, tuple[int, int]], table: int) -> list[dict[str, Any]]:
    """The segments of one table, as `meta.json` lists them."""
    return [
        {"segment_id": str(uuid.UUID(f"{name}{table}")), "max_doc": counts[table], "deletes": None}
        for name, counts in packs.items()
        if counts[table]
    ]


def _overwrite(path: Path, data: bytes) -> None:
    """In place and never shorter: some file systems flush a file that is truncated, which is slow."""
    with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
        file.write(data.ljust(os.fstat(file.fileno()).st_size))


def has_right_checksum(path: str) -> bool:
    """A segment's file is its data, a JSON footer with their CRC-32, the footer's length and a magic number."""
    try:
        with open(path, "rb") as file:
            data = memoryview(file.read())
        end = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
        return bool(json.loads(bytes(data[end:-8]))["crc"] == zlib.crc32(data[:end]))
    except (OSError, ValueError, LookupError, TypeError):
        return False
