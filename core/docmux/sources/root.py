"""The path guard: every file of a source is listed and opened here."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from docmux.errors import DocmuxError
from docmux.sources.footprint import Footprint
from docmux.sources.globs import Globs
from docmux.sources.stamps import Listing, stamp_of

MAX_FILE_BYTES = 50 * 2**20
MAX_DOWNLOAD_BYTES = 200 * 2**20
# Text picks up a stray NUL now and then. Binary files, and UTF-16, are full of them.
MAX_NUL_SHARE = 0.002
STRAY_NULS = 2


class OutsideRootError(DocmuxError):
    """A path, or a link on the way to it, leads out of the root."""


class Root:
    """A folder that reads stay inside, links resolved. `also` names further folders that they may reach."""

    def __init__(self, path: Path, also: Iterable[Path] = ()) -> None:
        if not os.path.isdir(path):
            raise DocmuxError(f"the folder {path.name!r} does not exist or is not a folder; check the path")
        self.path = path
        self._paths = [path, *also]
        self._locate()

    @property
    def real(self) -> str:
        """Where `path` leads. It follows a link that is pointed elsewhere."""
        if identity_of(self._paths[0]) not in (self._identity, None):
            self._locate()
        return self._real[0]

    def resolve(self, path: str) -> Path:
        """The real place of a relative or absolute `path`, which need not exist."""
        return Path(self._resolve(path))

    def read_bytes(self, path: str) -> bytes:
        with _explained(path), open(self._regular_file(path, MAX_FILE_BYTES), "rb") as file:
            return file.read()

    def read_archive(self, path: str) -> bytes:
        """A package's archive, which may be as large as a download."""
        with _explained(path):
            real = self._regular_file(path, MAX_DOWNLOAD_BYTES, "unpack it, and name its folder")
            return Path(real).read_bytes()

    def read_text(self, path: str) -> str:
        """A UTF-8 file's text, with `\\n` line endings."""
        with _explained(path), open(self._regular_file(path, MAX_FILE_BYTES), encoding="utf-8-sig") as file:
            text = file.read()
        if text.count("\0") > max(STRAY_NULS, MAX_NUL_SHARE * len(text)):
            raise DocmuxError(f"{path}: is binary, not UTF-8 text; save it as UTF-8 or exclude it")
        return text.replace("\0", "")

    def stamp(self, path: str) -> str:
        """A text that changes when the file is edited, appears or goes; empty while it is out of reach."""
        try:
            real = self._resolve(path)
        except DocmuxError:
            return ""
        for place in {real, os.path.normpath(os.path.join(self._real[0], path))}:
            if top := self._holder(place):
                self._footprint.note(place, top)
        return stamp_of(real)

    def names(self, path: str) -> list[str]:
        """The names in one folder, links too; none while it is out of reach. The folder is watched from then on."""
        self.stamp(path)
        try:
            real = self._resolve(path)
            names = sorted(os.listdir(real))
        except (DocmuxError, OSError):
            return []
        self._footprint.note_entries(real)
        return names

    def walk(self, globs: Globs) -> Listing:
        """The files that match, by path. Links are reported, not followed.

        Folders in which nothing has happened are not read again.
        """
        real = self.real  # This may replace the footprint, so it comes first.
        return self._footprint.walk(real, globs)

    def beside(self, path: Path, also: Iterable[Path] = ()) -> "Root":
        """Another root, whose files are watched with this one's. Make it anew at each scan."""
        other = Root(path, also)
        other._footprint = self._footprint
        return other

    def __getstate__(self) -> dict[str, Any]:
        """For a worker process: the real folders as they are now, and an empty footprint."""
        return vars(self) | {"_paths": list(map(Path, self._real)), "_footprint": Footprint()}

    def _locate(self) -> None:
        self._identity = identity_of(self._paths[0])
        self._real = [os.path.realpath(path) for path in self._paths]
        places = [*self._real, *map(str, self._paths)]
        self._drives = {os.path.splitdrive(os.path.abspath(each))[0].lower() for each in places}
        self._footprint = Footprint()

    def _resolve(self, path: str) -> str:
        top = self.real
        real = os.path.join(top, path)
        if _is_direct(top, path):
            return real
        # On Windows, merely resolving a path on another machine would connect to it.
        if os.path.splitdrive(real)[0].lower() in self._drives:
            real = _resolved(real, path)
        if not self._holder(real):
            raise OutsideRootError(f"{path}: leads outside the source's folder; name a file inside it")
        return real

    def _holder(self, real: str) -> str | None:
        """Which of its folders holds a real path."""
        place = os.path.join(real, "")
        return next((top for top in self._real if place.startswith(os.path.join(top, ""))), None)

    def _regular_file(self, path: str, limit: int, cure: str = "split it") -> str:
        real = self._resolve(path)
        status = os.stat(real)
        # Opening a named pipe would block for ever.
        if not stat.S_ISREG(status.st_mode):
            raise DocmuxError(f"{path}: is not a regular file; name a text file")
        if status.st_size > limit:
            raise DocmuxError(f"{path}: is over the limit of {limit >> 20} MiB; {cure}")
        return real


def footprint_of(root: Root) -> Footprint:
    """What a root has looked at. This and `forget` are not methods, to keep them out of the plugins' API."""
    return root._footprint


def forget(root: Root) -> None:
    """Have the next walk read every folder again."""
    root._locate()


def identity_of(path: Path) -> tuple[int, int] | None:
    """A folder's device and inode, which change when it is swapped for another, as by pointing a link."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _is_direct(top: str, path: str) -> bool:
    """Whether `path` goes straight down from a real folder, by no link. It is far quicker than `realpath`."""
    if os.name == "nt" or not path.isprintable():
        return False
    for step in path.split("/"):
        top = f"{top}/{step}"
        if step in ("", ".", "..") or os.path.islink(top):
            return False
    return True


def _resolved(joined: str, path: str) -> str:
    try:
        with suppress(OSError):
            return os.path.realpath(joined, strict=True)
        real = os.path.realpath(joined)
        # At a loop of links, `realpath` gives up and leaves the links after it unresolved.
        if os.path.realpath(real) == real:
            return real
    except (ValueError, RecursionError, OSError):
        pass
    raise DocmuxError(f"{path!r} is not a valid path, or leads through a loop of links")


@contextmanager
def _explained(path: str) -> Iterator[None]:
    # The standard messages would show a client the absolute path.
    try:
        yield
    except UnicodeDecodeError:
        raise DocmuxError(f"{path}: is not UTF-8 text; save it as UTF-8") from None
    except FileNotFoundError:
        raise DocmuxError(f"{path}: no such file; check the path") from None
    except OSError as error:
        raise DocmuxError(f"{path}: cannot be read ({error.strerror})") from None
