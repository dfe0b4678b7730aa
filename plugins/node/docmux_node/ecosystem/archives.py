"""A package that Yarn keeps in a zip archive, read as if it were a folder."""

import os
import posixpath
import zipfile
import zlib
from functools import lru_cache
from pathlib import Path

from docmux import MAX_FILE_BYTES, DocmuxError, Globs, Listing, Root, folders_above

_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)


class ArchiveRoot(Root):
    """The folder `inside` of an archive. Yarn puts a checksum in an archive's name, and never changes its content."""

    def __init__(self, archive: Path, inside: str) -> None:
        self.archive, self._inside = archive, inside
        super().__init__(archive.parent)

    @property
    def real(self) -> str:
        return os.path.join(self.archive, self._inside)

    def read_bytes(self, path: str) -> bytes:
        archive, files = self._opened()
        entry = files.get(posixpath.normpath(path))
        if not entry:
            raise DocmuxError(f"{path}: no such file; check the path")
        if entry.file_size > MAX_FILE_BYTES:
            raise DocmuxError(f"{path}: is over the limit of {MAX_FILE_BYTES >> 20} MiB")
        try:
            with archive.open(entry) as file:
                return file.read(MAX_FILE_BYTES)
        except _DAMAGE:
            raise self._damaged() from None

    def read_text(self, path: str) -> str:
        try:
            return self.read_bytes(path).decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError:
            raise DocmuxError(f"{path}: is not UTF-8 text") from None

    def stamp(self, path: str) -> str:
        """Only its size: the core would check a fuller stamp against the disk."""
        entry = self._opened()[1].get(posixpath.normpath(path))
        return str(entry.file_size) if entry else ""

    def names(self, path: str) -> list[str]:
        start = posixpath.join(path, "")
        inside = (each.removeprefix(start) for each in self._opened()[1] if each.startswith(start))
        return sorted({each.partition("/")[0] for each in inside})

    def walk(self, globs: Globs) -> Listing:
        try:
            files = self._opened()[1]
        except DocmuxError as error:
            return Listing(problems=[str(error)])
        found = (path for path in files if globs.matches(path))
        kept = (path for path in found if all(globs.enters(each) for each in folders_above(path) if each))
        return Listing({path: str(files[path].file_size) for path in kept})

    def _opened(self) -> tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]:
        try:
            if not self.archive.is_file():
                raise DocmuxError("its archive is not in Yarn's cache; run `yarn`")
            return _open(self.archive, self._inside, self.archive.stat().st_mtime_ns, os.getpid())
        except _DAMAGE:
            raise self._damaged() from None

    def _damaged(self) -> DocmuxError:
        return DocmuxError(f"{self.archive.name}: is damaged; run `yarn cache clean` and `yarn`")


def root_at(real: str) -> Root:
    """A package's real folder, which may be in an archive."""
    archive, found, inside = Path(real).as_posix().partition(".zip/node_modules/")
    if found and not os.path.isdir(real):
        return ArchiveRoot(Path(f"{archive}.zip"), f"node_modules/{inside}")
    return Root(Path(real))


@lru_cache(maxsize=16)
def _open(
    path: Path, inside: str, changed: int, process: int
) -> tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]:
    """An archive and its files. Each process opens its own, as a forked one would share the position in it."""
    archive, start = zipfile.ZipFile(path), f"{inside}/"
    entries = (each for each in archive.infolist() if each.filename.startswith(start) and not each.is_dir())
    files = {each.filename.removeprefix(start): each for each in entries}
    return archive, {name: each for name, each in files.items() if not {"", ".."} & set(name.split("/"))}
