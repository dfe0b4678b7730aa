"""Opening and scanning one source, or one member of a source."""

import os
import secrets
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from docmux.cache import entry_folder
from docmux.cancelling import step_aside
from docmux.config.sources import DeclaredSource
from docmux.errors import DocmuxError, explain, log
from docmux.fetching.store import edition_at
from docmux.formats.converter import Converter
from docmux.formats.formats import Formats
from docmux.index.analysis import language_problem
from docmux.index.code import PackageCode
from docmux.index.snapshot import Scan
from docmux.jobs.workers import Workers
from docmux.mounts.api import Inventory
from docmux.mounts.caching import cache_key, join_stamps, language_of, list_documents
from docmux.packages.package import Package
from docmux.paging import clip
from docmux.revision import revision
from docmux.sources.document import Document, File, Summary
from docmux.sources.remote import Copy
from docmux.sources.root import Root, footprint_of, forget
from docmux.sources.source import Member, Source
from docmux.sources.stamps import Listing, is_intact
from docmux.sources.uris import Addresses
from docmux.symbols.parsing import Parser


@dataclass(frozen=True)
class SharedByMounts:
    """What all the mounts of a process share."""

    formats: Formats = field(default_factory=Formats)
    cache: Path | None = None
    workers: Workers = field(default_factory=Workers)

    @cached_property
    def revision(self) -> object:
        """Identifies all the code that makes a cache entry, for its key."""
        return revision(), [(each.name, each.revision, bool(each.lack())) for each in self.formats]


class ScannedSource:
    """A plugin's `Source`, with what its last scan found.

    Calls into the plugin catch `BaseException`, so that a native panic or an `exit` cannot end a thread.
    """

    def __init__(
        self, declared: DeclaredSource, shared: SharedByMounts, member: Member | None = None
    ) -> None:
        self.declared = declared
        self.name = declared.settings.name
        self.type = declared.type
        self.settings = declared.settings
        self.member = member
        self.prefix = f"{member.name}/" if member else ""
        """How the paths of its documents start."""
        self.members: dict[str, Self] = {}
        self.error = ""
        self.warning = ""
        """Why it serves an older listing, if it does."""
        self.copy: Copy | None = None
        self.fetch_failures: dict[str, str] = {}
        """Why the last try of a fetch task failed, by its name."""
        self.immutable = False
        """Whether it had an identity at the last scan."""
        self.scan: Scan | None = None
        """What the last scan asks of the index. None before the first, and while it is failed."""
        self.on_scan: Callable[[], None] = lambda: None
        self._shared = shared
        self._source = member.source if member else None
        self._inventory: Inventory | None = None
        self._is_wanted = False
        """Whether a scan of it has been tried."""
        self._lock = threading.RLock()
        self._summaries: dict[str, tuple[str, Summary]] = {}
        """By path, each with the stamp that it was made at."""
        if not member:
            if problem := language_problem(self.settings.language):
                log.warning("source %r: %s", self.name, problem)
            self._open()

    @property
    def label(self) -> str:
        return f"{self.name}/{self.member.name}" if self.member else self.name

    @property
    def source(self) -> Source:
        if self.error or not self._source:
            raise self._unavailable()
        return self._source

    @property
    def root(self) -> Root | None:
        return self._source.root if self._source else None

    @property
    def package(self) -> Package | None:
        return self._source if isinstance(self._source, Package) else None

    @property
    def is_served(self) -> bool:
        return not self.package or self.package.is_served

    @property
    def description(self) -> str:
        own, caution = (self._source.description, self._source.caution) if self._source else ("", "")
        configured = "" if self.member else self.settings.description
        return " ".join(f"{clip(configured or own, 400)} {caution}".split())

    @property
    def version(self) -> str:
        own = self._source.version if self._source else ""
        return (own or self.settings.version) if self.member else (self.settings.version or own)

    @property
    def may_have_members(self) -> bool:
        return self._source is not None and type(self._source).members is not Source.members

    @property
    def may_fetch(self) -> bool:
        return self._source is not None and type(self._source).fetch_tasks is not Source.fetch_tasks

    @property
    def scanned(self) -> Inventory | None:
        """Like `inventory`, but it never waits."""
        return self._inventory

    def inventory(self) -> Inventory:
        inventory = self._inventory
        if not inventory or self._has_moved(inventory):
            step_aside()
            with self._lock:
                # Another thread may have scanned meanwhile, and a failed source is retried only in the background.
                if self._inventory is inventory and (inventory or not self.error):
                    self.rescan()
                inventory = self._inventory
        if not inventory:
            raise self._unavailable()
        return inventory

    def rescan(self, paths: Collection[str] | None = None) -> None:
        """Look at everything again, or only if events at `paths` matter. A failed source gets another try."""
        with self._lock:
            source = self._source or self._open()
            if source and source.root:
                if paths is None:
                    forget(source.root)
                elif not (footprint_of(source.root).absorb(paths) or self.error or self.warning):
                    return
            if source:
                self._scan(source)
        self.on_scan()

    def reopen(self) -> None:
        """Open and scan it anew. A fetched copy that has changed may be of another type now."""
        with self._lock:
            self._open()
            self.rescan()

    def holder(self, address: str) -> Self:
        """The member that `address` points into, or else itself. It waits for the first scan."""
        self.inventory()
        return self.member_at(address)

    def member_at(self, address: str) -> Self:
        """Like `holder`, but it never waits."""
        members = self.members
        while members and address:
            if address in members:
                return members[address]
            address = address.rpartition("/")[0]
        return self

    def lacks(self, name: str) -> str:
        return self._source.lacks(name) if self._source else ""

    def _unavailable(self) -> DocmuxError:
        return DocmuxError(f"source {self.label!r} is unavailable: {self.error}")

    def _open(self) -> Source | None:
        try:
            if self.declared.redeclare:
                declared = self.declared.redeclare()
                self.type, self.settings, self.copy = declared.type, declared.settings, declared.copy
            self._source = self.type.open(self.settings)
        except BaseException as error:
            not_fetched = self.fetch_failures.get(self.name)
            self.error = not_fetched or explain(error, f"opening it as {self.type.name}")
        return self._source

    def _has_moved(self, inventory: Inventory) -> bool:
        """Whether its root is a link that has been pointed elsewhere, or a fetched copy that has been refreshed."""
        if (scan := self.scan) and scan.edition and not self.warning:
            return self._edition(inventory.place) != scan.edition
        return bool(self.root and not (self.immutable or self.warning) and self.root.real != inventory.place)

    def _edition(self, place: str) -> str:
        return edition_at(self._shared.cache, place) if self._shared.cache else ""

    def _is_at(self, source: Source, place: str, edition: str) -> bool:
        return (not source.root or source.root.real == place) and self._edition(place) == edition

    def _scan(self: Self, source: Source) -> None:
        before, started = self._inventory, time.time()
        self._is_wanted = True
        if source.root and not os.path.isdir(source.root.path):
            self.error = "its folder is gone; it is served again when that returns"
            self._inventory, self.scan, self.members = None, None, {}
            return
        place = source.root.real if source.root else str(self.settings.path)
        edition = self._edition(place)
        if source.root and edition and edition != (self.scan and self.scan.edition):
            forget(source.root)  # The events so far may tell of only some of the files.
        try:
            if self.package:
                self.package.look_again()
            self.immutable, seal = bool(source.identity), source.seal
            if self.package and self.package.is_replaced:
                raise DocmuxError("it is being installed again; ask again shortly")
            key = cache_key(source, self.type, self.settings, self.prefix, place, self._shared.revision)
            folder = entry_folder(self._shared.cache, key) if self._shared.cache else None
            listing = list_documents(source, self.prefix, folder)
            code, code_paths, code_stamp = self._code_in(listing)
            members = self._mounts_of(source)
            if before and before.listing.stamps.keys() == listing.stamps.keys():
                addresses = before.addresses
            else:
                addresses = Addresses(listing.stamps)
                self._summaries.clear()
        except BaseException as error:
            reason = explain(error, f"scanning it as {self.type.name}")
            if before:  # It goes on serving its last listing.
                self.error, self.warning = "", reason
            else:
                self.error, self.warning = reason, ""
            return
        if edition and edition != self._edition(place):
            self._scan(source)  # The fetched copy was refreshed meanwhile.
            return
        inventory = Inventory(listing, addresses, place)
        # The indexer tells by the identity of the stamps that nothing has changed.
        if before and before == inventory:
            inventory = before
        self.scan = Scan(
            source=self.name,
            member=self.member.name if self.member else "",
            key=key,
            language=language_of(source, self.settings),
            weights=source.weights,
            stamps=inventory.listing.stamps,
            addresses=addresses,
            scanned=started,
            converter=Converter(
                self._shared.formats, folder, secrets.token_hex(8), self.immutable, seal, code_stamp
            ),
            load=self.file,
            holds=lambda: self._is_at(source, place, edition) and is_intact(seal),
            code=code,
            code_paths=code_paths,
            edition=edition,
        )
        self.members, self._inventory, self.error, self.warning = members, inventory, "", ""

    def _code_in(self, listing: Listing) -> tuple[PackageCode | None, frozenset[str], str]:
        """Give all the code files one stamp. Returns a package's code and its paths, if it has any, and that stamp."""
        files = self.package.on_disk if self.package else None
        paths = frozenset(filter(files.is_code if files else self._shared.formats.is_code, listing.stamps))
        stamp = "" if self.immutable else join_stamps(listing, paths, [self.version] if files else [])
        if not (files and files.language):
            return None, frozenset(), stamp
        parser = Parser(self._shared.cache)
        code = PackageCode(
            files.language, files.code, files.indexed, files.indexed_bytes, parser, self.prefix
        )
        return code, paths, stamp

    def _mounts_of(self, source: Source) -> dict[str, Self]:
        mounts = {}
        for member in source.members():
            mount = self.members.get(member.name)
            if not (mount and mount._is_same(member)):
                mount = type(self)(DeclaredSource(self.type, self.settings), self._shared, member)
            mounts[member.name] = mount
        return mounts

    def _is_same(self, member: Member) -> bool:
        """Whether this mount can go on serving what a new scan gives as `member`."""
        if not self.member or _facts_of(self.member) != _facts_of(member):
            return False
        if self.package:
            return True  # It looks at its own files again when it is used.
        # An identity may be slow to learn, so that of a member which nobody has wanted is left unread.
        return not self._is_wanted or self.member.source.identity == member.source.identity

    def file(self, path: str) -> Document | File:
        """A document as its source gives it, before any conversion."""
        try:
            loaded = self.source.load(path.removeprefix(self.prefix))
            return loaded if isinstance(loaded, File) else loaded.plain()
        except BaseException as error:
            raise DocmuxError(explain(error, f"loading {path} as {self.type.name}")) from None


def _facts_of(member: Member) -> object:
    """What must stay the same for a member to be kept from one scan to the next."""
    source = member.source
    place = source.root.real if source.root else None
    shown = source.version, source.description, source.caution
    facts = type(source), shown, place, member.aliases, member.eager
    if not isinstance(source, Package):
        return facts
    installed = source.build, source.manifest, source.manifest_stamp, source.requires, source.details
    return facts, installed, source.project, source.types and source.types.manifest_stamp
