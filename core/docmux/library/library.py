"""Finding, searching and reading in all the sources. Every tool, the core's or a plugin's, works through this."""

import math
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from weakref import WeakSet

from docmux.config.settings import Config
from docmux.config.sources import DeclaredSource
from docmux.errors import DocmuxError
from docmux.fetching.downloads import Downloads
from docmux.formats.formats import Formats
from docmux.jobs.queue import Job
from docmux.library.code import ViewName
from docmux.library.indexing import IndexedSources, is_scanned
from docmux.library.links import follow_link, is_web_address
from docmux.library.reader import NotAUriError, Reader
from docmux.mounts.api import Library, Mount
from docmux.mounts.excerpt import Excerpt
from docmux.mounts.mount import LiveMount
from docmux.mounts.packages import LivePackages
from docmux.mounts.scopes import Scope, scopes_named, split_names
from docmux.names import unknown_name
from docmux.packages.package import Package
from docmux.paging import MAX_REPLY_BYTES, REPLY_BYTES
from docmux.ranking.query import Request
from docmux.ranking.results import Results
from docmux.search.access import Access
from docmux.search.pipeline import search
from docmux.search.retrieve import Hybrid
from docmux.sources.uris import Uri
from docmux.symbols.parsing import Parser

KEEP_AFTER_SECONDS = 2


class LiveLibrary(IndexedSources, Library):
    """The `Library` that plugins see."""

    def __init__(
        self,
        sources: Sequence[DeclaredSource],
        config: Config,
        cache: Path | None,
        formats: Formats,
        gateway: bool = True,
        paged: bool = True,
        fetch: bool = False,
    ) -> None:
        super().__init__(sources, config, cache, formats)
        self.gateway = gateway
        self.paged = paged
        self._fetch = fetch
        self._kept: WeakSet[Package] = WeakSet()
        self._keep_job = Job(self._owner, self.keep_versions)
        self.packages = LivePackages(lambda: self.trackers, Parser(cache, self._shared.workers.run))
        self.is_patient = False
        """Whether a call waits for the index however long that takes, as at a terminal."""

    def keep_versions(self) -> None:
        """Keep the API of each direct dependency that has been indexed or read, for after it is upgraded."""
        packages = self.packages.now()
        used = [*(each.mount.package for each in self.started()), *packages.opened()]
        for package in dict.fromkeys(filter(None, used)):
            member = packages.tracker(package).mount.member if package in packages.packages else None
            if package.history and member and member.eager and package not in self._kept:
                self._kept.add(package)
                package.history.keep(package, packages)

    def _indexed(self, renewed: bool) -> None:
        super()._indexed(renewed)
        if renewed and self._background.watcher:
            self._background.queue.request(self._keep_job, KEEP_AFTER_SECONDS)

    def scopes(self, names: str = "") -> list[Scope]:
        """What the `source` argument of a call names."""
        known = {tracker.mount.name.lower() for tracker in self.trackers}
        if any(name.partition("/")[0].rstrip(":").lower() not in known for name in split_names(names)):
            # It may be the bare name of a member, which only a scan can tell.
            collections = [each for each in self.trackers if each.mount.may_have_members]
            for tracker in collections:
                tracker.start(with_members=False)
            self.wait(collections, is_scanned, self._deadline())
        return scopes_named(names, self.trackers)

    def find(self, request: Request, scopes: Sequence[Scope], by_meaning: bool) -> Results:
        """The core's search, which may be of members and folders too. Plugins have `search`."""
        hybrid = self.meaning.retrieve if self.meaning and by_meaning else None
        return search(request, scopes, self.packages, self._access(hybrid))

    @property
    def mounts(self) -> list[LiveMount]:
        return [tracker.mount for tracker in self.trackers]

    def budget(self, large: bool = False) -> int:
        if not self.paged:
            return sys.maxsize
        return MAX_REPLY_BYTES if large else REPLY_BYTES

    def downloads(self, mount: Mount) -> Downloads:
        """`fetch` says that `--fetch` was given. A config that was only found asks for nothing."""
        is_asked = isinstance(mount, LiveMount) and mount.declared.trusted and mount.settings.fetches
        return Downloads(self.config.cache_dir, self._fetch or is_asked)

    def of_type(self, type: str | None) -> list[LiveMount]:
        return [mount for mount in self.mounts if type in (None, mount.type.name)]

    def select(self, names: str = "", type: str | None = None) -> list[LiveMount]:
        known = {mount.name.lower(): mount for mount in self.of_type(type)}
        wanted = split_names(names)
        for name in wanted:
            if name.lower() not in known:
                kind = f"{type} source" if type else "source"
                raise DocmuxError(unknown_name(kind, name, [mount.name for mount in known.values()]))
        return list(dict.fromkeys(known[name.lower()] for name in wanted) or known.values())

    def choose(
        self, name: str, type: str | None, fits: Callable[[Mount], object] = lambda _: True, wanted: str = ""
    ) -> LiveMount:
        mounts = self.select(name, type)
        if len(mounts) == 1:
            return mounts[0]
        fitting = [mount for mount in mounts if not mount.error and fits(mount)]
        if len(fitting) == 1:
            return fitting[0]
        names = ", ".join(mount.name for mount in fitting or mounts)
        if wanted and not fitting:
            raise DocmuxError(f"{wanted[:200]!r} is in none of {names}; search for it to get its exact name")
        raise DocmuxError(f"several sources fit; pass `source` as one of: {names}")

    def locate(self, text: str, type: str | None = None) -> tuple[LiveMount, Uri]:
        uri = Uri.parse(text)
        is_own = uri and any(mount.name.lower() == uri.source.lower() for mount in self.mounts)
        if self.gateway and not is_own and (not uri or is_web_address(text)):
            self.wait_briefly()
            uri = follow_link(text, self.trackers)
        if not uri:
            example = f"{self.mounts[0].name if self.mounts else 'source'}://folder/document#heading"
            raise NotAUriError(f"{text[:200]!r} is not a URI; pass one from a search, such as {example}")
        mount = self.select(uri.source, type)[0]
        fetching = [each for each in self.trackers if each.mount is mount and each.awaits_copy]
        self.wait(fetching, lambda each: not each.awaits_copy, self._deadline())
        holder = mount.holder(uri.address) if uri.address else mount
        return holder, uri

    def top_at(self, text: str) -> LiveMount | None:
        """The source or member that a URI names as a whole."""
        if not Uri.parse(text) or is_web_address(text):
            return None
        mount, uri = self.locate(text)
        return mount if uri.address.strip("/") == mount.prefix.strip("/") else None

    def read(self, text: str, subsections: bool = True, view: ViewName = "docs") -> Excerpt:
        """It takes the name of a symbol too."""
        return Reader(self.locate, self.scopes(), self.packages, self._access(None)).read(
            text, subsections, view
        )

    def search(
        self, query: str, mounts: Sequence[Mount], limit: int, per_document: int = 1, by_meaning: bool = False
    ) -> Results:
        trackers = {
            each.mount: each for tracker in self.trackers for each in (tracker, *tracker.members.values())
        }
        scopes = [
            Scope(tracker)
            for mount in mounts
            if isinstance(mount, LiveMount) and (tracker := trackers.get(mount))
        ]
        return self.find(Request(query, limit=limit, per_document=per_document), scopes, by_meaning)

    def _access(self, hybrid: Hybrid | None) -> Access:
        return Access(self._waiting, self._views, self._wait_seconds, hybrid)

    @property
    def _wait_seconds(self) -> float:
        return math.inf if self.is_patient else self.config.search.wait_seconds

    def _deadline(self) -> float:
        return time.monotonic() + self._wait_seconds
