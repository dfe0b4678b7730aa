"""All the sources of a running server. Every tool, the core's or a plugin's, works through this."""

import math
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from docmux.config.settings import Config
from docmux.config.sources import Declared
from docmux.errors import DocmuxError
from docmux.formats.formats import Formats
from docmux.index.bundles import make_bundles
from docmux.index.snapshot import Snapshot
from docmux.index.storage import StoreInUse
from docmux.index.views import Views
from docmux.jobs.queue import Job, Owner
from docmux.library.code import View
from docmux.library.links import follow_link, is_web_address
from docmux.library.reader import Reader
from docmux.mounts.api import Library, Mount
from docmux.mounts.excerpt import Excerpt
from docmux.mounts.mount import LiveMount, SharedByMounts
from docmux.mounts.packages import LivePackages
from docmux.mounts.scopes import Scope, resolve, split_names
from docmux.mounts.tracker import BRIEF_WAIT_SECONDS, Background, Tracker
from docmux.mounts.waiting import Waiting
from docmux.mounts.watcher import Watcher
from docmux.names import unknown_name
from docmux.paging import MAX_REPLY_BYTES, REPLY_BYTES
from docmux.ranking.query import Request
from docmux.ranking.results import Results
from docmux.search.access import Access
from docmux.search.pipeline import search
from docmux.search.retrieve import Hybrid
from docmux.semantic.meaning import Meaning
from docmux.sources.uris import Uri
from docmux.symbols.parsing import Parser

SWEEP_AFTER_SECONDS = 30
BUNDLE_AFTER_SECONDS = 4


@dataclass(frozen=True)
class Change:
    kind: Literal["sources", "documents", "text"]
    """Sources came or went; or the documents of `mount` did; or only their text changed."""
    mount: LiveMount | None = None


class LiveLibrary(Library):
    """The `Library` that plugins see, and what the core needs besides to start, index and close it."""

    def __init__(
        self,
        sources: Sequence[Declared],
        config: Config,
        cache: Path | None,
        formats: Formats,
        gateway: bool = True,
        paged: bool = True,
    ) -> None:
        self.config = config
        self.gateway = gateway
        self.paged = paged
        self.listeners: list[Callable[[Change], None]] = []
        self.on_tick: Callable[[], None] = lambda: None
        """Called about twice a second while it follows changes. It must be quick."""
        self.storage = StoreInUse(cache, self._lost_store)
        self._shared = SharedByMounts(formats, cache)
        self._background = Background(
            self.storage, self._shared.workers, self._scanned, self._indexed, polls=config.watch == "poll"
        )
        self._waiting = Waiting()
        self.wait = self._waiting.wait
        self._owner = Owner()
        self._bundle_job = Job(self._owner, self.bundle)
        self._views = Views(self.storage)
        self.packages = LivePackages(lambda: self.trackers, Parser(cache, self._shared.workers.run))
        self.is_patient = False
        """Whether a call waits for the index however long that takes, as at a terminal."""
        self.trackers = [self._track(declared) for declared in sources]
        self.meaning = Meaning(config, self._snapshots, self._views.new) if config.search.semantic else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        """Index in the background, and from then on follow changes."""
        # `on_tick` may be set after this.
        self._background.watcher = Watcher(lambda: self.on_tick())
        self._shared.workers.low_priority = True
        for tracker in self.trackers:
            tracker.start()
        if self.storage.disk:
            self.later(self.storage.disk.sweep, SWEEP_AFTER_SECONDS)
        if self.meaning:
            self.meaning.start(1, lambda: self.ready)

    def index(self, scopes: Sequence[Scope], thorough: bool) -> None:
        """Start to index just these, once. If `thorough`, it ends with what a fresh index would hold."""
        self._background.thorough = thorough
        for scope in scopes:
            scope.tracker.start()

    def close(self) -> None:
        """Leave no thread, watch, process or lock behind. A job under way ends by itself."""
        self._background.queue.close(self._owner)
        for tracker in self.trackers:
            tracker.close()
        for part in (self.meaning, self._background.watcher, self._shared.workers, self.storage.disk):
            if part:
                part.close()
        self._views.forget()

    def replace(self, sources: Sequence[Declared]) -> bool:
        """Serve these from now on, and say whether that is a change. Those that are as before go on undisturbed."""
        before = {(each.mount.declared.type.name, each.mount.name): each for each in self.trackers}
        after = []
        for declared in sources:
            known = before.get((declared.type.name, declared.settings.name))
            if known and known.mount.declared.settings == declared.settings:
                after.append(known)
            else:
                after.append(self._track(declared))
        changed = after != self.trackers
        self.trackers = after
        for tracker in before.values():
            if tracker not in after:
                tracker.close()
        for tracker in after:
            tracker.start()
        self._indexed(renewed=True)
        return changed

    def bundle(self) -> None:
        """Merge copies of small packs, so that a search of many small sources is as quick as a search of one."""
        disk = self.storage.disk
        if disk and disk is self.storage.store:
            snapshots = [snapshot for each in self.started() if each.built and (snapshot := each.snapshot)]
            # The packs may be replaced meanwhile, or the disk be full. Searches do without.
            with suppress(OSError, ValueError):
                if make_bundles(disk, {pack: each.scan.key for each in snapshots for pack in each.packs}):
                    self._views.forget()

    def later(self, work: Callable[[], None], delay: float = 0) -> None:
        """Have the queue do `work`."""
        self._background.queue.request(Job(self._owner, work), delay)

    def announce(self, change: Change) -> None:
        """Tell the listeners of a change."""
        if change.kind != "text":
            in_use = {scan.key for each in self.started() if (scan := each.mount.scan)}
            self.storage.store.keep_only(in_use)
        for listener in list(self.listeners):
            listener(change)

    def started(self) -> list[Tracker]:
        """The trackers of the sources and members that are being kept indexed."""
        return [each for tracker in self.trackers for each in tracker.family() if each.started_at]

    @property
    def ready(self) -> bool:
        """Whether a search has no first index to wait for."""
        return all(tracker.built for tracker in self.started())

    @property
    def settled(self) -> bool:
        """Whether all indexing has ended."""
        trackers = self.started()
        # A scan that ends meanwhile may start members.
        return all(tracker.settled for tracker in trackers) and trackers == self.started()

    def progress(self) -> tuple[int, int]:
        """How many documents are indexed, of how many."""
        counts = [tracker.progress() for tracker in self.started()]
        return sum(done for done, _ in counts), sum(total for _, total in counts)

    def wait_briefly(self, is_done: Callable[[Tracker], bool] | None = None) -> None:
        """Wait briefly, just after the start, until each source is scanned or `is_done` holds for it."""
        trackers = [each for each in self.trackers if each.started_at]
        latest = max((each.started_at or 0 for each in trackers), default=0)
        self.wait(trackers, is_done or _is_scanned, latest + BRIEF_WAIT_SECONDS)

    def scopes(self, names: str = "") -> list[Scope]:
        """What the `source` argument of a call names."""
        known = {tracker.mount.name.lower() for tracker in self.trackers}
        if any(name.partition("/")[0].rstrip(":").lower() not in known for name in split_names(names)):
            # It may be the bare name of a member, which only a scan can tell.
            collections = [each for each in self.trackers if each.mount.may_have_members]
            for tracker in collections:
                tracker.start(with_members=False)
            self.wait(collections, _is_scanned, self._deadline())
        return resolve(names, self.trackers)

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
            raise DocmuxError(f"{text[:200]!r} is not a URI; pass one from a search, such as {example}")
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

    def read(self, text: str, subsections: bool = True, view: View = "docs") -> Excerpt:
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

    def _track(self, declared: Declared) -> Tracker:
        return Tracker(LiveMount(declared, self._shared), self._background)

    def _snapshots(self) -> list[Snapshot]:
        return [snapshot for tracker in self.started() if (snapshot := tracker.snapshot)]

    def _scanned(self, mount: LiveMount, moved: bool) -> None:
        self.announce(Change("documents" if moved else "text", mount))

    def _indexed(self, renewed: bool) -> None:
        """A scan or an index has moved on. `renewed` says that the snapshots are not those of before."""
        if renewed:
            self._views.forget()
            if self._background.watcher:
                self._background.queue.request(self._bundle_job, BUNDLE_AFTER_SECONDS)
        self._waiting.wake()

    def _lost_store(self) -> None:
        for tracker in self.started():
            tracker.indexer.start_over()


def _is_scanned(tracker: Tracker) -> bool:
    return tracker.has_scanned or bool(tracker.error)
