"""The folder that a fetcher fills. Nothing lands outside it, and it holds only plain files."""

import errno
import os
import posixpath
import tempfile
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from docmux.errors import DocmuxError
from docmux.fetching.layout import docs_folder, may_hold_docs
from docmux.fetching.selection import described_by, files_at, files_of_docs, included_by
from docmux.formats.formats import Formats
from docmux.names import unknown_name
from docmux.sources.globs import is_under
from docmux.sources.remote import Copy, Remote

MAX_UNPACKED_BYTES = 2**30
MAX_UNPACKED_FILES = 100_000
INCLUDE_DEPTH = 3

_BAD_NAME = (errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ, errno.EISDIR, errno.ENOTDIR, errno.EEXIST)


class Draft:
    """A copy while it is being fetched. Use it from one thread."""

    def __init__(self, folder: Path, formats: Formats, previous: Copy | None, memory: dict[str, Any]) -> None:
        self.root = folder / "files"
        # The name is random, so a program that a killed fetch left running cannot write into the next one.
        self.scratch = Path(tempfile.mkdtemp(dir=folder))
        """An empty folder for the fetcher's own use, removed afterwards."""
        self.previous = previous
        self.memory = memory
        """What the fetcher left here when it made `previous`. It is kept as JSON."""
        self.paths: set[str] = set()
        self.problems: list[str] = []
        self.formats = formats
        self._bytes = 0
        self.root.mkdir()

    def write(self, path: str, chunks: Iterable[bytes]) -> None:
        """Add a file. One whose name is unsafe or impossible is left out, and noted in `problems`."""
        if not _is_plain(path):
            self.problems.append(f"{path[:200]!r}: left out, as its name leads outside the folder")
            return
        if len(self.paths) >= MAX_UNPACKED_FILES:
            raise DocmuxError(
                f"it is over the limit of {MAX_UNPACKED_FILES:,} files; name a folder of it in `path`"
            )
        try:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            with open(self.root / path, "wb") as file:
                for chunk in chunks:
                    self._bytes += len(chunk)
                    if self._bytes > MAX_UNPACKED_BYTES:
                        raise DocmuxError(
                            "it is over the limit of 1 GiB unpacked; name a folder of it in `path`"
                        )
                    file.write(chunk)
        except OSError as error:
            if error.errno not in _BAD_NAME:
                raise
            self.problems.append(f"{path[:200]!r}: left out, as no file here can have that name")
        else:
            self.paths.add(path)

    def take_docs(
        self,
        remote: Remote,
        paths: Collection[str],
        bring: Callable[[Sequence[str]], None],
        closed: Mapping[str, str] | None = None,
    ) -> str:
        """Choose the documentation among a tree's `paths`, with all that it includes, and return its folder.

        `bring` is called with the chosen paths, in several rounds, and must `write` them. `closed` gives the folders
        that cannot be entered, such as links, each with the reason.
        """
        folder = remote.path or docs_folder(paths, remote.near)

        def matters(path: str) -> bool:
            if remote.path:
                return is_under(remote.path, path) or is_under(path, remote.path)
            return may_hold_docs(path) or bool(folder and is_under(path, folder))

        left_out = {
            path: f"{path}: left out, as {why}" for path, why in (closed or {}).items() if matters(path)
        }
        paths = [path for path in paths if path not in left_out]
        try:
            wanted = self._documents(remote, folder, paths)
        except DocmuxError as error:
            raise DocmuxError("; ".join(list(left_out.values())[:3]) or str(error)) from None
        self.problems += left_out.values()
        remaining = set(paths)
        for _ in range(INCLUDE_DEPTH + 1):
            remaining.difference_update(wanted)
            bring(wanted)
            pages = (path for path in wanted if path in self.paths)
            wanted = sorted({each for page in pages for each in included_by(self.root, page, remaining)})
            if not wanted:
                break
        # Code is needed for placeholders, unless the package is installed, or `path` leaves it outside the source.
        if not (remote.find_docs or remote.path):
            bring(described_by(self.root, self.paths, remaining))
        return folder or ""

    def _documents(self, remote: Remote, folder: str | None, paths: Collection[str]) -> list[str]:
        if remote.path:
            if wanted := files_at(remote.path, paths, self.formats):
                return wanted
            folders = {posixpath.dirname(path) for path in files_at("", paths, self.formats)}
            raise DocmuxError(f"path: {unknown_name('folder of documents', remote.path, sorted(folders))}")
        if folder is None and remote.find_docs:
            raise DocmuxError("it has no folder of documentation")
        if wanted := files_of_docs(folder or "", paths, self.formats):
            return wanted
        raise DocmuxError("it has no documents; if they are of another kind, name their folder in `path`")

    def count_pages(self, folder: str) -> int:
        formats = (self.formats.of(path) for path in self.paths if is_under(path, folder))
        return sum(1 for each in formats if each and each.prose)


def _is_plain(path: str) -> bool:
    # Windows reads `C:x` as a drive, and drops the dots and spaces that end a name.
    forbidden = "\0\\:" if os.name == "nt" else "\0\\"
    parts = path.split("/")
    return len(parts) <= 100 and all(part.strip(". ") for part in parts) and not set(path) & set(forbidden)
