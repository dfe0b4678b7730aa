"""Other versions of packages, kept in the cache. They are read, and never installed, built or run."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from shutil import which

from docmux.cache import default_cache_dir, private_folder
from docmux.errors import DocmuxError
from docmux.fetching.archives import unpack_files
from docmux.fetching.draft import Draft
from docmux.fetching.store import Slot, key_from
from docmux.formats.formats import Formats
from docmux.sources.remote import REFRESH_SECONDS, Copy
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
        slot = Slot(self.cache, key_from("download", *key))
        copy = slot.read_whole()
        if copy and (pinned or not self.is_allowed or copy.age < REFRESH_SECONDS):
            return Root(copy.root)
        self.check_allowed()
        with slot.fetching() as folder:
            # Another process may have brought it while this one waited for its turn.
            copy = slot.read_whole()
            if not (copy and pinned):
                draft = Draft(folder, Formats(), None, {})
                fill(draft)
                copy = slot.commit(draft, Copy(draft.root, "archive"))
        return Root(copy.root)

    def unpacked(self, archive: Path, wants: Callable[[str], object]) -> Root:
        """The files of a tar or zip archive on this machine that `wants`, a named function, accepts."""
        data = Root(archive.parent).read_archive(archive.name)
        # Two ecosystems may be handed one archive, and want different files of it.
        key = [hashlib.sha256(data).hexdigest(), wants.__module__, wants.__qualname__]
        return replace(self, is_allowed=True).fetched(key, lambda draft: unpack_files(data, draft, wants))


@contextmanager
def empty_folder() -> Iterator[Path]:
    """A place to run a package manager in. Those read settings from the folders above, so it is in no project."""
    parent = private_folder(default_cache_dir())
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
        )
    except subprocess.TimeoutExpired:
        raise DocmuxError(f"`{command[0]}` took over the limit of {PROGRAM_SECONDS} s") from None
    except OSError as error:
        raise DocmuxError(f"`{command[0]}` cannot be started ({error.strerror}); install it again") from None
