"""Tar and zip archives. Only their plain files are read, and the draft decides where each may lie."""

import bz2
import gzip
import io
import lzma
import posixpath
import stat
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, cast

from docmux.errors import DocmuxError
from docmux.fetching.draft import MAX_UNPACKED_BYTES, MAX_UNPACKED_FILES, Draft
from docmux.sources.remote import Copy, Remote

MAX_HEADER_BYTES = 2**20
USUAL_HEADER_BYTES = 4096
"""What the headers of a tar's entries may take on average."""

_OPENERS: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_STARTS = (b"PK\x03\x04", *_OPENERS)
_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    ValueError,
    RuntimeError,
)


@dataclass(frozen=True)
class _Entry:
    name: str
    size: int
    open: Callable[[], IO[bytes] | None] | None
    """None for a link or a device."""


def is_archive(data: bytes) -> bool:
    return data.startswith(_STARTS) or data[257:262] == b"ustar"


def unpack(data: bytes, remote: Remote, draft: Draft) -> Copy:
    """All of an archive, or the documentation that `remote` asks for."""
    with _explained():
        entries = _by_path(_listed(data), remote.path)
        order = {path: number for number, path in enumerate(entries)}

        def bring(paths: Sequence[str]) -> None:
            # A compressed tar can be read only from its start.
            for path in sorted(paths, key=order.__getitem__):
                _write(path, entries[path], draft)

        if remote.find_docs or remote.path:
            links = [path for path, each in entries.items() if not (each.open or posixpath.splitext(path)[1])]
            folder = draft.take_docs(remote, entries, bring, dict.fromkeys(links, "it is a link"))
        else:
            folder = ""
            bring(list(entries))
    pinned = bool(remote.sha256)
    return Copy(draft.root, "archive", folder, found=not remote.path, pinned=pinned, problems=draft.problems)


def unpack_files(data: bytes, draft: Draft, wants: Callable[[str], object]) -> None:
    """The files that are wanted, by their paths below the one folder that holds them all, if one does."""
    with _explained():
        for path, entry in _by_path(_listed(data), "").items():
            if wants(path):
                _write(path, entry, draft)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise  # The disk's fault, not the archive's.
        raise DocmuxError("it is not a tar or zip archive that can be read, or it is cut short") from None


def _listed(data: bytes) -> list[_Entry]:
    """An archive's files. The limits go by the sizes that it states, as neither library reads beyond those."""
    entries, size = [], 0
    for count, entry in enumerate(_of_zip(data) if data.startswith(b"PK") else _of_tar(data), 1):
        size += entry.size
        if size > MAX_UNPACKED_BYTES or count > MAX_UNPACKED_FILES:
            raise DocmuxError(f"it is over the limit of 1 GiB or {MAX_UNPACKED_FILES:,} files unpacked")
        if not entry.name.endswith("/"):
            entries.append(entry)
    return entries


def _of_zip(data: bytes) -> Iterator[_Entry]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    for info in archive.infolist():
        is_link = stat.S_ISLNK(info.external_attr >> 16)
        # Some Windows programs write their own separator.
        name = info.filename.replace("\\", "/")
        yield _Entry(name, info.file_size, None if is_link else partial(archive.open, info))


class _LimitedReader:
    """A file that gives only as many bytes as it is allowed. `tarfile` would read a name of any length whole."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        self.allowed = MAX_HEADER_BYTES
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable
        self._file = file

    def read(self, size: int) -> bytes:
        if not 0 <= size <= self.allowed:
            raise tarfile.ReadError
        self.allowed -= size
        return self._file.read(size)


def _of_tar(data: bytes) -> Iterator[_Entry]:
    packed = io.BytesIO(data)
    opener = next((each for start, each in _OPENERS.items() if data.startswith(start)), None)
    file = _LimitedReader(opener(packed) if opener else packed)
    archive = tarfile.open(fileobj=cast(IO[bytes], file), mode="r:")  # noqa: SIM115
    for info in archive:
        if info.size < 0:
            raise tarfile.ReadError
        file.allowed = min(file.allowed + USUAL_HEADER_BYTES, MAX_HEADER_BYTES)
        name = f"{info.name}/" if info.isdir() else info.name
        yield _Entry(name, info.size, partial(archive.extractfile, info) if info.isfile() else None)
    file.allowed = sys.maxsize  # What is read from now on has a size that was checked.


def _by_path(entries: list[_Entry], wanted: str) -> dict[str, _Entry]:
    """The entries by their paths, less the one folder that holds them all, unless `wanted` starts with it."""
    named = {each.name.removeprefix("./"): each for each in entries if not _is_metadata(each.name)}
    tops = {name.partition("/")[:2] for name in named if not name.startswith(("/", "../"))}
    top = "".join(tops.pop()) if len(tops) == 1 else ""
    if not top.endswith("/"):
        return named
    inner = {name.removeprefix(top): each for name, each in named.items()}
    folder = f"{wanted}/"
    # In `docs/docs/a.md`, the path `docs` means the inner one.
    if folder.startswith(top) and not any(f"{name}/".startswith(folder) for name in inner):
        return named
    return inner


def _is_metadata(name: str) -> bool:
    """What macOS adds beside each file."""
    return name.startswith("__MACOSX/") or posixpath.basename(name).startswith("._")


def _write(path: str, entry: _Entry, draft: Draft) -> None:
    file = entry.open() if entry.open else None
    if not file:
        draft.problems.append(f"{path[:200]}: left out, as it is a link and not a plain file")
        return
    with file:
        draft.write(path, iter(partial(file.read, 2**20), b""))
