"""Why fetches failed, kept on disk so that every process says so until they work."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from docmux.cache import private_folder, prune, read_checked, write_checked
from docmux.fetching.store import announce, key_from


class Failure(NamedTuple):
    task: str
    version: str
    reason: str


class Failures:
    """One source's failed fetches. Each has a file of its own, so no process overwrites another's."""

    def __init__(self, cache: Path, key: str) -> None:
        self._cache = cache
        self._folder = Path(os.path.realpath(cache), "fetched", "failures", key)

    def read(self) -> list[Failure]:
        notes = []
        with suppress(OSError):
            notes = [read_checked(file) for file in self._folder.glob("[!.]*")]
            os.utime(self._folder)
        return sorted(Failure(*note) for note in notes if note)

    def note(self, task: str, version: str, reason: str) -> None:
        """Keep how a task ended. With no `reason`, it worked."""
        file, noted = self._folder / key_from(task), [task, version, reason] if reason else None
        # A cloned repository can bring its own `cache_dir`, with links.
        if read_checked(file) == noted or os.path.realpath(self._folder) != str(self._folder):
            return
        with suppress(OSError):  # This process keeps the failure in memory too.
            if noted:
                private_folder(self._folder.parent.parent)
                write_checked(file, noted)
            else:
                file.unlink()
            announce(self._cache)
            prune(self._folder.parent)
