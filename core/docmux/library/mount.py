"""A source as the running server has it: open or failed, listed, and readable."""

import os
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from docmux.config.sources import Declared
from docmux.errors import DocmuxError, explain
from docmux.formats.format import Conversion
from docmux.formats.formats import Formats
from docmux.library.excerpt import Excerpt, cut_excerpt
from docmux.markdown.links import rewrite_links
from docmux.markdown.outline import Outline
from docmux.names import unknown_name
from docmux.paging import clip
from docmux.sources.document import Document, File, Summary, summarise
from docmux.sources.root import Root, footprint_of, forget
from docmux.sources.source import Entry, Source
from docmux.sources.stamps import Listing
from docmux.sources.uris import Addresses, Uri

S = TypeVar("S", bound=Source)


@dataclass(frozen=True)
class Inventory:
    listing: Listing
    addresses: Addresses
    place: str
    """The real path that was scanned."""


class Mount:
    """Safe to use from any thread. Documents are read from the source at each call, never from the index.

    Calls into the plugin catch `BaseException`, so that a native panic or an `exit` cannot end a thread.
    """

    def __init__(self, declared: Declared, formats: Formats | None = None) -> None:
        self._formats = formats or Formats()
        self._memo: dict[object, object] = {}
        self.name = declared.settings.name
        self.type = declared.type
        self.settings = declared.settings
        self.error = ""
        """Why it cannot serve, if it cannot."""
        self.warning = ""
        """Why it serves an older listing, if it does."""
        self.listeners: list[Callable[[bool], None]] = []
        """Called after a change, with whether documents came or went."""
        self._again = declared.again
        self._source: Source | None = None
        self._inventory: Inventory | None = None
        self._lock = threading.RLock()
        self._summaries: dict[str, tuple[str, Summary]] = {}
        # Paging through a long document would otherwise parse it for each page.
        self._parse = lru_cache(maxsize=2)(Outline)
        self._open()

    @property
    def source(self) -> Source:
        """The plugin's object. Raises `DocmuxError` while the source is failed."""
        if self.error or not self._source:
            raise DocmuxError(f"source {self.name!r} is unavailable: {self.error}")
        return self._source

    def source_as(self, kind: type[S]) -> S:
        """`source`, scanned at least once, as the plugin's own class."""
        self.inventory()
        source = self.source
        assert isinstance(source, kind)
        return source

    @property
    def root(self) -> Root | None:
        return self._source.root if self._source else None

    @property
    def description(self) -> str:
        own, caution = (self._source.description, self._source.caution) if self._source else ("", "")
        return " ".join(f"{clip(self.settings.description or own, 400)} {caution}".split())

    @property
    def version(self) -> str:
        return self._source.version if self._source else ""

    def inventory(self) -> Inventory:
        """Its documents, as of the last scan; the first call waits for one."""
        inventory = self._inventory
        if not inventory:
            with self._lock:
                if not (self._inventory or self.error):
                    self.rescan()
                inventory = self._inventory
        if not inventory:
            raise DocmuxError(f"source {self.name!r} is unavailable: {self.error}")
        return inventory

    def rescan(self, folders: Collection[str] | None = None) -> None:
        """Look again at these real folders, or at all. A failed source gets another try."""
        with self._lock:
            before = self._inventory
            first = not (before or self.error)
            if source := self._source or self._open():
                self._scan(source, folders)
            after = self._inventory
            if before is not after or not after:
                moved = (before and before.addresses) is not (after and after.addresses)
                for listener in self.listeners:
                    listener(moved and not first)

    def _open(self) -> Source | None:
        try:
            if self._again:
                declared = self._again()
                self.type, self.settings = declared.type, declared.settings
            self._source = self.type.open(self.settings)
        except BaseException as error:
            self.error = explain(error, f"opening it as {self.type.name}")
        return self._source

    def _scan(self, source: Source, folders: Collection[str] | None) -> None:
        before = self._inventory
        if source.root:
            self._memo = {}
            forget(source.root) if folders is None else footprint_of(source.root).absorb(folders)
            if not os.path.isdir(source.root.path):
                self.error, self._inventory = "its folder is gone; it is served again when that returns", None
                return
        try:
            listing = source.scan()
            same = before and before.listing.stamps.keys() == listing.stamps.keys()
            addresses = before.addresses if before and same else Addresses(listing.stamps)
        except BaseException as error:
            reason = explain(error, f"scanning it as {self.type.name}")
            self.error, self.warning = ("", reason) if before else (reason, "")
            return
        after = Inventory(listing, addresses, source.root.real if source.root else str(self.settings.path))
        self.error = self.warning = ""
        if after != before:
            self._inventory = after
        if not same:
            self._summaries.clear()

    def uri(self, path: str, fragment: str = "") -> Uri:
        return Uri(self.name, self.inventory().addresses.of_path.get(path, path), fragment)

    def find(self, address: str) -> str | None:
        """The path of the document at `address`, the part of a URI after `://`."""
        return self.inventory().addresses.find(address)

    def path_of(self, address: str) -> str:
        """Like `find`, but an unknown address gets an error with the nearest real ones."""
        if (path := self.find(address)) is None:
            known = [str(Uri(self.name, each)) for each in self.inventory().addresses.paths]
            raise DocmuxError(unknown_name("URI", str(Uri(self.name, address)), known, 3))
        return path

    def load(self, path: str) -> Document:
        try:
            file = self.source.load(path)
            if not isinstance(file, File):
                return file
            format = self._formats.of(file.path)
            assert format
            libraries = [Root(each) for each in file.libraries]
            conversion = Conversion(file.root, file.path, libraries, self._memo, list(self._formats))
            return format.convert(conversion) or Document("")
        except BaseException as error:
            raise DocmuxError(explain(error, f"loading {path} as {self.type.name}")) from None

    def outline(self, path: str) -> Outline:
        document = self.load(path)
        with _in_file(path):
            return self._parse(document.text)

    def read(self, path: str, fragment: str = "", subsections: bool = True) -> Excerpt:
        document = self.load(path)
        with _in_file(path):
            outline = self._parse(document.text)
        relink = (
            (lambda text: rewrite_links(text, path, self._link))
            if self.source.cross_ref or document.cross_ref
            else None
        )
        return cut_excerpt(self.uri(path, fragment), document, outline, subsections, relink)

    def _link(self, target: str, fragment: str) -> str | None:
        path = self.inventory().addresses.linked(target)
        return path and str(self.uri(path, fragment))

    def summary(self, path: str) -> Summary:
        """A document's title and description; for one that cannot be read, its path and the reason."""
        stamp = self.inventory().listing.stamps.get(path, "")
        known = self._summaries.get(path)
        if not known or known[0] != stamp:
            try:
                document = self.load(path)
                summary = summarise(path, document, Outline(document.text))
            except Exception as error:
                summary = Summary(path, f"Skipped: {explain(error, f'reading {path}')}")
            known = self._summaries[path] = stamp, summary
        return known[1]

    def contents(self) -> Sequence[Entry]:
        stamps = self.inventory().listing.stamps
        return self.source.contents() or [Entry(path=path) for path in stamps]


@contextmanager
def _in_file(path: str) -> Iterator[None]:
    try:
        yield
    except DocmuxError as error:
        raise DocmuxError(f"{path}: {error}") from None
