"""Other versions of packages, kept in the cache. They are read, and never installed, built or run."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from shutil import which

from docmux.cache import private_folder
from docmux.errors import DocmuxError
from docmux.fetching.archives import unpack_files
from docmux.fetching.draft import Draft
from docmux.fetching.store import Slot, key_from
from docmux.formats.formats import Formats
from docmux.sources.remote import REFRESH_SECONDS, Copy, without_secrets
from docmux.sources.root import Root

PROGRAM_SECONDS = 600


class NotFetchedError(DocmuxError):
    """Something is not in the cache, and this process may not use the network."""


@dataclass(frozen=True)
class Downloads:
    cache: Path
    is_allowed: bool
    """Whether the network may be used."""

    def check_allowed(self) -> None:
        if not self.is_allowed:
            raise NotFetchedError("it is not in the cache, and this server may not fetch")

    def fetched(self, key: Sequence[str], fill: Callable[[Draft], object], pinned: bool = True) -> Root:
        """The folder that `fill` has filled from the network, now or earlier. Unless `pinned`, it is good for a day."""
        copy = Slot(self.cache, key_from("download", *key)).read_whole()
        if copy and (pinned or not self.is_allowed or copy.age < REFRESH_SECONDS):
            return Root(copy.root)
        self.check_allowed()
        return self._filled(key, fill, again=not pinned)

    def unpacked(self, archive: Path, wants: Callable[[str], object]) -> Root:
        """The files that are wanted of a tar or zip archive on this machine."""
        data = Root(archive.parent).read_bytes(archive.name)
        return self._filled(
            [hashlib.sha256(data).hexdigest()], lambda draft: unpack_files(data, draft, wants)
        )

    def _filled(self, key: Sequence[str], fill: Callable[[Draft], object], again: bool = False) -> Root:
        slot = Slot(self.cache, key_from("download", *key))
        try:
            with slot.workshop() as folder:
                # Another process may have brought it while this one waited for its turn.
                if again or not (copy := slot.read_whole()):
                    fill(draft := Draft(folder, Formats(), None, {}))
                    copy = slot.commit(folder, Copy(draft.root, "archive"), draft.paths, {})
        except DocmuxError as error:
            raise DocmuxError(without_secrets(str(error))) from None
        except OSError as error:
            raise DocmuxError(f"the copy cannot be saved ({error.strerror}); check `cache_dir`") from None
        return Root(copy.root)


@contextmanager
def empty_folder() -> Iterator[Path]:
    """A place to run a package manager in. Those read settings from the folders above, so it is in no project."""
    import platformdirs

    parent = private_folder(platformdirs.user_cache_path("docmux", appauthor=False))
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def run_program(
    command: Sequence[str], folder: Path, variables: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Run the user's own package manager, with no prompt, so that their mirrors and credentials work."""
    if not (program := which(command[0])):
        raise DocmuxError(f"the program `{command[0]}` is not on the PATH; install it")
    try:
        return subprocess.run(
            [program, *command[1:]],
            cwd=folder,
            env={**os.environ, **(variables or {})},
            input="",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PROGRAM_SECONDS,
            start_new_session=True,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise DocmuxError(f"`{command[0]}` took over the limit of {PROGRAM_SECONDS} s") from None
