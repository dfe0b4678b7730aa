"""The path guard: every file of a source is listed and opened here."""

import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from docmux.errors import DocmuxError
from docmux.sources.globs import Globs

MAX_FILE_BYTES = 50 * 2**20


class OutsideRootError(DocmuxError):
    """A path, or a link on the way to it, leads out of the root."""


@dataclass(frozen=True)
class Listing:
    stamps: dict[str, str] = field(default_factory=dict)
    """Each document's path, and a cheap text that changes whenever the document does."""
    problems: list[str] = field(default_factory=list)


class Root:
    """A folder that reads stay inside, links resolved. `also` names further folders that they may reach."""

    def __init__(self, path: Path, also: Iterable[Path] = ()) -> None:
        self.path = path
        self.folders: set[str] = set()
        """The real folders whose content has been listed or stamped: the ones worth watching."""
        self._paths = [path, *also]
        self._listings: dict[str, dict[Globs, tuple[Listing, list[str]]]] = {}
        self.forget()
        if not os.path.isdir(path):
            raise DocmuxError(f"the folder {path.name!r} does not exist or is not a folder; check the path")

    @property
    def real(self) -> str:
        """Where `path` led at the last full scan."""
        return self._real[0]

    def resolve(self, path: str) -> Path:
        """The real place of a relative or absolute `path`, which need not exist."""
        real = os.path.join(self._real[0], path)
        # On Windows, merely resolving a path on another machine would connect to it.
        if os.path.splitdrive(real)[0].lower() in self._drives:
            real = _resolved(real, path)
        if not self._holds(real):
            raise OutsideRootError(f"{path}: leads outside the source's folder; name a file inside it")
        return Path(real)

    def read_bytes(self, path: str) -> bytes:
        with _explained(path):
            return self._regular_file(path).read_bytes()

    def read_text(self, path: str) -> str:
        """A UTF-8 file's text, with `\\n` line endings."""
        with _explained(path):
            text = self._regular_file(path).read_text(encoding="utf-8-sig")
        if "\0" in text:
            raise DocmuxError(f"{path}: is binary, not UTF-8 text; save it as UTF-8 or exclude it")
        return text

    def stamp(self, path: str) -> str:
        """Changes when the file is edited, appears or goes; empty while it is out of reach."""
        try:
            real = self.resolve(path)
            for place in (str(real), os.path.normpath(os.path.join(self._real[0], path))):
                while (parent := os.path.dirname(place)) != place and self._holds(place := parent):
                    if (
                        place not in self.folders
                        and os.path.isdir(place)
                        and self._holds(os.path.realpath(place))
                    ):
                        self.folders.add(place)
            return _stamp(real.stat())
        except (OSError, DocmuxError):
            return ""

    def walk(self, globs: Globs) -> Listing:
        """The files that match, by path. Links are reported, not followed.

        Folders in which nothing has happened are not read again for the same `globs` object.
        """
        stamps: dict[str, str] = {}
        problems: list[str] = []
        pending = [""]
        while pending:
            prefix = pending.pop()
            folder = os.path.normpath(os.path.join(self._real[0], prefix))
            known = self._listings.setdefault(folder, {})
            if globs not in known:
                self.folders.add(folder)
                known[globs] = _list_folder(folder, prefix, globs)
            listing, subfolders = known[globs]
            stamps |= listing.stamps
            problems += listing.problems
            pending += reversed(subfolders)
        return Listing(stamps, problems)

    def forget(self, folders: Collection[str] | None = None) -> None:
        """Drop what `walk` remembers of these real folders, or of all."""
        if folders is None:
            self._real = [os.path.realpath(path) for path in self._paths]
            places = [*self._real, *map(str, self._paths)]
            self._drives = {os.path.splitdrive(os.path.abspath(each))[0].lower() for each in places}
            self._listings.clear()
            self.folders = set()
        for folder in folders or ():
            self._listings.pop(folder, None)

    def _holds(self, real: str) -> bool:
        return any(os.path.join(real, "").startswith(os.path.join(root, "")) for root in self._real)

    def _regular_file(self, path: str) -> Path:
        real = self.resolve(path)
        status = real.stat()
        # Opening a named pipe would block for ever.
        if not stat.S_ISREG(status.st_mode):
            raise DocmuxError(f"{path}: is not a regular file; name a text file")
        if status.st_size > MAX_FILE_BYTES:
            raise DocmuxError(f"{path}: is over the limit of 50 MiB; split it")
        return real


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


def _list_folder(folder: str, prefix: str, globs: Globs) -> tuple[Listing, list[str]]:
    listing, subfolders = Listing(), []
    try:
        with os.scandir(folder) as found:
            entries = sorted(found, key=lambda entry: entry.name)
    except OSError as error:
        return Listing(problems=[f"{prefix or '.'}: cannot be listed ({error.strerror})"]), []
    for entry in entries:
        path = prefix + entry.name
        is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
        if not (globs.enters(path) if is_folder else globs.matches(path)):
            continue
        if (readable := path.encode(errors="replace").decode()) != path:
            listing.problems.append(f"{readable}: skipped, as its name is not UTF-8; rename it")
        elif entry.is_symlink() or _is_junction(entry, is_folder):
            listing.problems.append(f"{path}: skipped, as links are not followed; add its target as a source")
        elif is_folder:
            subfolders.append(path + "/")
        else:
            try:
                listing.stamps[path] = _stamp(entry.stat())
            except FileNotFoundError:  # Removed since it was listed.
                pass
            except OSError as error:
                listing.problems.append(f"{path}: cannot be read ({error.strerror})")
    return listing, subfolders


def _is_junction(entry: os.DirEntry[str], is_folder: bool) -> bool:
    """Windows has a second kind of link to a folder."""
    status = os.name == "nt" and is_folder and entry.stat(follow_symlinks=False)
    return getattr(status, "st_reparse_tag", 0) == 0xA0000003


def _stamp(status: os.stat_result) -> str:
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    # A file changed within the file system's current clock tick can change again and keep its times.
    tick = 10**7 if changed % 10**7 else 2 * 10**9
    now = time.time_ns()
    return f"{stamp}:{now}" if abs(now - changed) < tick else stamp
