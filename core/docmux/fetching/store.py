"""The fetched copies on disk.

A fetch is made in `work`. Renaming that to `next` commits it, and whichever process next reads the slot
finishes the move into `files`. Only the files that differ are moved, so the others keep their stamps and
are not indexed again. To swap the whole folder would change every stamp, as even a hard link changes
a file's `ctime`. A reader of many files asks for `edition_at` before and after, to know that they are of one copy.
"""

import filecmp
import hashlib
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from docmux.cache import private_folder, prune, read_checked, write_checked
from docmux.errors import DocmuxError
from docmux.fetching.draft import Draft
from docmux.sources.remote import Copy, Remote, without_credentials, without_secrets


def news_of(cache: Path) -> str:
    """A text that changes whenever any process calls `announce`, which it does after each fetch."""
    return str(read_checked(cache / "fetched" / "news"))


def announce(cache: Path) -> None:
    write_checked(cache / "fetched" / "news", secrets.token_hex(8))


def key_from(*facts: object) -> str:
    return hashlib.blake2b(ascii(facts).encode(), digest_size=16).hexdigest()


def key_of(remote: Remote) -> str:
    address = remote.sha256 or without_credentials(remote.url)
    return key_from(address, remote.ref, remote.path, remote.find_docs, remote.near, remote.max_pages)


def edition_at(cache: Path, place: str) -> str:
    """A text that changes with each refresh of the copy that holds a real path; empty if it lies in none.

    It waits for the end of a move.
    """
    top = os.path.join(os.path.realpath(cache), "fetched", "")
    key = place.removeprefix(top).partition(os.sep)[0]
    return Slot(cache, key).edition() if place.startswith(top) else ""


class Slot:
    """The folder in the cache that holds one remote's copy."""

    def __init__(self, cache: Path, key: str) -> None:
        self._cache = cache
        self._folder = Path(os.path.realpath(cache), "fetched", key)
        self._files = self._folder / "files"
        self._work = self._folder / "work"
        self._next = self._folder / "next"

    def read(self) -> Copy | None:
        if not self._has_no_links():
            return None
        with suppress(OSError):  # A cache that cannot be written still serves.
            self._finish_move()
            os.utime(self._folder)
        try:
            copy = Copy(self._files, **read_checked(self._folder / "copy"))
            place = (self._files / copy.folder).resolve(strict=True)
        except (TypeError, OSError, RuntimeError):
            return None
        return copy if place.is_relative_to(self._files) else None

    def read_whole(self) -> Copy | None:
        """Like `read`, but None if a file of the copy has been deleted."""
        copy, record = self.read(), self.record()
        is_whole = record and all(os.path.exists(f"{self._files}/{path}") for path in record["paths"])
        return copy if is_whole else None

    def edition(self) -> str:
        with suppress(OSError):
            if self._has_no_links():
                self._finish_move()
        try:
            status = os.stat(self._folder / "record")
        except OSError:
            return "none"
        return f"{status.st_ino}:{status.st_mtime_ns}"

    def record(self) -> Any:
        """The `paths` and `memory` of the draft that the copy was made from; None if that is lost."""
        return read_checked(self._folder / "record")

    @contextmanager
    def fetching(self) -> Iterator[Path]:
        """An empty folder to fetch into, for one process at a time. Errors come out fit to be shown."""
        if not self._has_no_links():
            raise DocmuxError("the folder `fetched` in `cache_dir` holds a link; remove that folder")
        try:
            private_folder(self._folder.parent)
            with FileLock(private_folder(self._folder) / "fetch.lock"):
                shutil.rmtree(self._work, ignore_errors=True)
                self._work.mkdir()
                try:
                    yield self._work
                finally:
                    shutil.rmtree(self._work, ignore_errors=True)
        except DocmuxError as error:
            raise DocmuxError(without_secrets(str(error))) from None
        except OSError as error:
            raise DocmuxError(f"the copy cannot be saved ({error.strerror}); check `cache_dir`") from None

    def commit(self, draft: Draft, copy: Copy) -> Copy:
        write_checked(self._work / "record", {"paths": sorted(draft.paths), "memory": draft.memory})
        copy = self._save(self._work, copy)
        with FileLock(self._folder / "move.lock"):
            shutil.rmtree(self._next, ignore_errors=True)
            self._work.rename(self._next)
            # Announced first, so that a server finishes the move if this process is killed.
            announce(self._cache)
            self._move()
        prune(self._folder.parent)
        return copy

    def confirm(self, copy: Copy) -> Copy:
        """Note that the copy is still what the remote has."""
        copy = self._save(self._folder, copy)
        announce(self._cache)
        return copy

    def _has_no_links(self) -> bool:
        """Whether no link leads out of the slot. A cloned repository can bring its own `cache_dir`, with links."""
        return all(os.path.realpath(each) == str(each) for each in (self._files, self._next / "files"))

    def _save(self, folder: Path, copy: Copy) -> Copy:
        problems = list(map(without_secrets, copy.problems))
        copy = replace(copy, root=self._files, problems=problems, fetched=time.time())
        write_checked(folder / "copy", {key: value for key, value in vars(copy).items() if key != "root"})
        return copy

    def _finish_move(self) -> None:
        if self._next.exists():
            with FileLock(self._folder / "move.lock"):
                self._move()

    def _move(self) -> None:
        """Move a committed fetch into place. Every step can be repeated, so a try that was stopped does no harm."""
        if record := read_checked(self._next / "record"):
            if not self._files.exists():
                (self._next / "files").rename(self._files)
            else:
                _remove_others(self._files, set(record["paths"]))
                _move_changed(self._next / "files", self._files)
            with suppress(FileNotFoundError):
                (self._next / "copy").replace(self._folder / "copy")
            (self._next / "record").replace(self._folder / "record")
        shutil.rmtree(self._next, ignore_errors=True)


def _remove_others(top: Path, kept: set[str]) -> None:
    for folder, folders, files in os.walk(top, topdown=False):
        for place in (Path(folder, name) for name in folders + files):
            if place.is_symlink() or (place.is_file() and place.relative_to(top).as_posix() not in kept):
                place.unlink()
            elif place.is_dir() and not any(place.iterdir()):
                place.rmdir()


def _move_changed(new: Path, old: Path) -> None:
    # `filecmp` caches its answers by size and time, which two versions of a file can share.
    filecmp.clear_cache()
    for folder, _, files in os.walk(new):
        target = old / Path(folder).relative_to(new)
        target.mkdir(exist_ok=True)
        for name in files:
            fetched, kept = Path(folder, name), target / name
            if not (kept.exists() and filecmp.cmp(fetched, kept, shallow=False)):
                fetched.replace(kept)
