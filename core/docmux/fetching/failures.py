"""Why fetches failed, kept on disk so that every process says so until they work."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path

from docmux.cache import private_folder, prune, read_checked, write_checked
from docmux.fetching.store import announce, key_from


@dataclass(frozen=True)
class Failure:
    task: str
    version: str
    reason: str


class Failures:
    """Those of the source that `key` stands for. Each has a file, so no process undoes another's note."""

    def __init__(self, cache: Path, key: str) -> None:
        self._cache = cache
        self._folder = Path(os.path.realpath(cache), "fetched", "failures", key)

    def read(self) -> list[Failure]:
        files: Iterable[Path] = ()
        with suppress(OSError):
            files = list(self._folder.glob("[!.]*"))
            os.utime(self._folder)
        found = [Failure(*noted) for file in files if (noted := read_checked(file))]
        return sorted(found, key=astuple)

    def note(self, task: str, version: str, reason: str) -> None:
        """Keep how a task ended. With no `reason`, it worked."""
        file, noted = self._folder / key_from(task), [task, version, reason] if reason else None
        # A cloned repository can bring its own `cache_dir`, with links.
        if read_checked(file) == noted or os.path.realpath(self._folder) != str(self._folder):
            return
        with suppress(OSError):  # This process still knows.
            if noted:
                private_folder(self._folder.parent.parent)
                write_checked(file, noted)
            else:
                file.unlink()
            announce(self._cache)
            prune(self._folder.parent)
