"""One installed package, as a source of its own."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from docmux import Formats, Listing, Root, Source
from docmux_packages.origin import Origin

MAX_API_FILES = 6_000
MAX_API_BYTES = 50 * 2**20
"""A package's names are learnt all at once, which past this takes too much memory."""

_NOT_DOCS = re.compile(
    r"(?:^|[/_-])(?:licen[cs]es?|copying|notices?|authors|contributors|sponsors|backers|code.of.conduct)\b",
    re.I,
)


class Package(Source):
    root: Root
    name: str
    aliases: Sequence[str] = ()
    """The names that it is imported by."""
    parts: Sequence[str] = ()
    """What it has, of `readme`, `API` and `guides`."""
    origin: Origin = Origin()
    """Where to look for its guides."""
    is_linked = False
    """Whether it is somebody's working folder, which has whatever guides there are."""
    libraries: Sequence[Path] = ()
    """The folders whose code fills the placeholders of its guides."""
    types: "Package | None" = None
    """Another package that declares its API."""

    def __init__(self, formats: Formats) -> None:
        self.formats = formats

    def listing(self, found: Listing, root: Root) -> Listing:
        """What is served of the files found: no legal text, nothing unreadable, and no API that is too large."""
        stamps, code, problems = {}, {}, list(found.problems)
        lacks = {format.name: format.lack() for format in self.formats}
        for path, stamp in found.stamps.items():
            format = self.formats.of(path)
            if not format or (format.prose and _NOT_DOCS.search(path)):
                continue
            if lacks[format.name]:
                problems.append(f"some files are left unread, as {lacks[format.name]}")
            elif format.prose:
                stamps[path] = stamp
            else:
                code[path] = stamp
        if len(code) > MAX_API_FILES or _size(root, code) > MAX_API_BYTES:
            problems.append(
                f"its API is left out, as it is over the limit of {MAX_API_FILES:,} files or "
                f"{MAX_API_BYTES >> 20} MiB; serve the part that you need as a source with `include`"
            )
            code = {}
        return Listing(stamps | code, list(dict.fromkeys(problems)))


def digest(parts: Iterable[str | bytes]) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(part if isinstance(part, bytes) else part.encode(errors="replace"))
        total.update(b"\0")
    return total.hexdigest()


def _size(root: Root, paths: Collection[str]) -> int:
    top, total = root.real, 0
    for path in paths:
        with suppress(OSError, ValueError):
            total += os.path.getsize(os.path.join(top, path))
    return total
