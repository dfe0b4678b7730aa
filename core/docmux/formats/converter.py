"""Turning a source's files into documents, each once: results are cached until what they were made from changes."""

import hashlib
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from docmux.cache import private_folder, read_checked, write_checked
from docmux.cancelling import check_cancelled
from docmux.errors import DocmuxError, explain
from docmux.formats.format import Conversion
from docmux.formats.formats import Formats
from docmux.formats.markdown import MARKDOWN, is_plain
from docmux.jobs.worker import limited
from docmux.jobs.workers import BlamedError
from docmux.sources.document import Document, File
from docmux.sources.root import MAX_FILE_BYTES, Root
from docmux.sources.stamps import is_intact, stamp_of

# A hang may have been the machine's fault, so it is not held against a file for ever.
GIVE_UP_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Converted:
    document: Document | None = None
    """None if the file has nothing to show, or failed."""
    failure: str = ""
    needs: dict[str, str] = field(default_factory=dict)
    """The absolute path and stamp of every other file that it was made from."""


@dataclass(frozen=True)
class Converter:
    """Converts the files that one scan of one source found. It is sent to workers."""

    formats: Formats
    folder: Path | None
    """The source's entry in the cache."""
    scan: str
    """An id that differs for each scan of each source."""
    immutable: bool
    seal: Mapping[str, str] = field(default_factory=dict)
    """`Source.seal`. A result is not cached if a file that it was made from no longer has this stamp."""
    code: str = ""
    """One stamp for all the source's code files. The Markdown of each depends on all the others."""

    def ready(self, file: File) -> Converted | None:
        """The result if it takes no conversion: the file is plain Markdown, or is in the cache."""
        if self.formats.of(file.path) == MARKDOWN:
            try:
                text = file.root.read_text(file.path)
            except DocmuxError as error:
                return Converted(failure=str(error))
            if is_plain(text):
                return Converted(Document(text))
        kept = read_checked(self._cache_file(file)) if self.folder else None
        if not kept or time.time() > kept["until"] or kept["only_for"] not in ("", self.scan, self.code):
            return None
        stamps = {_absolute(file): kept["stamp"]} | kept["needs"]
        if not self.immutable and any(stamp_of(path) != stamp for path, stamp in stamps.items()):
            return None
        document = Document(**kept["document"]) if kept["document"] else None
        return Converted(document, kept["failure"], kept["needs"])

    def convert(self, file: File, step: str) -> Converted:
        """Convert it now, and keep the result. `step` names it, should it hang or crash the worker."""
        place = _absolute(file)
        stamp = stamp_of(place)
        libraries = [Root(each) for each in file.libraries if os.path.isdir(each)]
        conversion = Conversion(file.root, file.path, libraries, _memo(self.scan), list(self.formats))
        document, failure = None, ""
        # The result may be good for just this state of the code, or after a crash, just this scan.
        only_for = self.code if self.formats.is_code(file.path) else ""
        with limited(step):
            try:
                document = self._run(conversion)
            except BaseException as error:
                check_cancelled()  # That is no fault of the file's, so it must not be cached.
                failure = f"{step}: {explain(error, 'converting it').removeprefix(f'{file.path}: ')}"
                only_for = only_for if isinstance(error, DocmuxError) else self.scan
        needs = {other: its_stamp for other, its_stamp in conversion._stamps.items() if other != place}
        converted = Converted(document, failure, {} if self.immutable else needs)
        if is_intact({each: self.seal[each] for each in [place, *needs] if each in self.seal}):
            self._keep(file, converted, stamp, only_for)
        return converted

    def give_up(self, file: File, error: BlamedError) -> Converted:
        """Cache the failure of a file that hung or crashed its worker. A crash is quick to try again."""
        converted = Converted(failure=str(error))
        self._keep(file, converted, stamp_of(_absolute(file)), "" if error.overdue else self.scan)
        return converted

    def _run(self, conversion: Conversion) -> Document | None:
        format = self.formats.of(conversion.path)
        if not format or format.lack():
            raise DocmuxError(self.formats.lack(conversion.path))
        document = format.convert(conversion)
        if document and len(document.text) > MAX_FILE_BYTES:
            raise DocmuxError("is over the limit of 50 MiB as Markdown; split it")
        return document.plain() if document else None

    def _keep(self, file: File, converted: Converted, stamp: str, only_for: str) -> None:
        if not self.folder:
            return
        document = vars(converted.document) if converted.document else None
        until = time.time() + GIVE_UP_SECONDS if converted.failure else float("inf")
        kept = vars(converted) | {"document": document, "stamp": stamp, "until": until, "only_for": only_for}
        with suppress(OSError):  # It is then converted again when it is next wanted.
            private_folder(self.folder.parent)
            write_checked(self._cache_file(file), kept)

    def _cache_file(self, file: File) -> Path:
        assert self.folder
        return self.folder / "converted" / hashlib.sha256(os.fsencode(file.path)).hexdigest()[:32]


def _absolute(file: File) -> str:
    return os.path.normpath(os.path.join(file.root.real, file.path))


@lru_cache(maxsize=1)
def _memo(scan: str) -> dict[Any, Any]:
    """The `Conversion.memo` of one scan. Only the latest scan's is kept."""
    return {}
