"""The folders that hold indexes between runs."""

import json
import os
import re
import shutil
import time
import zlib
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

UNUSED_SECONDS = 30 * 24 * 3600
TABLES = ("documents", "sections")

_ENTRY = re.compile(r"[0-9a-f]{32}")


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.stat().st_mode & 0o077:
        path.chmod(0o700)
    return path


def prune(parent: Path) -> None:
    """Remove the entries of `parent` that no process has used for a long time."""
    with suppress(OSError):
        for entry in parent.iterdir():
            if _ENTRY.fullmatch(entry.name) and time.time() - entry.stat().st_mtime > UNUSED_SECONDS:
                shutil.rmtree(entry)


class CacheEntry:
    """One source's index on disk. Whoever holds `lock` may change it; anyone may read it."""

    def __init__(self, cache: Path, key: str) -> None:
        self.folder = cache / "indexes" / key
        self._verified: set[tuple[str, int, int]] = set()

    def claim(self) -> None:
        """Make sure that it exists, and mark it as in use."""
        private_folder(self.folder.parent)
        for table in TABLES:
            (self.folder / table).mkdir(parents=True, exist_ok=True)
        os.utime(self.folder)
        prune(self.folder.parent)

    def lock(self) -> BaseFileLock:
        return FileLock(self.folder / "lock")

    def clear(self) -> None:
        """Files are removed, never rewritten: a process that has them mapped keeps what it had."""
        for table in TABLES:
            shutil.rmtree(self.folder / table, ignore_errors=True)
        self.claim()

    def verify(self) -> None:
        """Raise unless every file in use has its checksum. Tantivy would read a damaged one as it is."""
        verified = set()
        for table in TABLES:
            meta = json.loads((self.folder / table / "meta.json").read_bytes())
            segments = {segment["segment_id"].replace("-", "") for segment in meta["segments"]}
            deletes = {str(each["deletes"]["opstamp"]) for each in meta["segments"] if each["deletes"]}
            for file in (self.folder / table).iterdir():
                # `SEGMENT.KIND`, or `SEGMENT.OPSTAMP.del` for a list of deleted rows.
                segment, *opstamp = file.stem.split(".")
                if segment in segments and deletes.issuperset(opstamp):
                    status = file.stat()
                    mark = (file.name, status.st_size, status.st_mtime_ns)
                    if mark not in self._verified:
                        _check_footer(file, status.st_size)
                    verified.add(mark)
        self._verified = verified


def _check_footer(path: Path, size: int) -> None:
    """A file is its data, a JSON footer with their CRC-32, the footer's length and a magic number."""
    with path.open("rb") as file:
        file.seek(-8, os.SEEK_END)
        footer_size = int.from_bytes(file.read(4), "little")
        remaining = file.seek(size - 8 - footer_size)
        expected = json.loads(file.read(footer_size))["crc"]
        file.seek(0)
        crc = 0
        while data := file.read(min(remaining, 2**22)):
            crc = zlib.crc32(data, crc)
            remaining -= len(data)
    if crc != expected:
        raise ValueError("an index file is damaged")
