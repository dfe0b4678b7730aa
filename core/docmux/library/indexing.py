"""Keeping all the sources of a running server indexed, from its start to its end."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from docmux.config.settings import Config
from docmux.config.sources import DeclaredSource
from docmux.formats.formats import Formats
from docmux.index.bundles import make_bundles
from docmux.index.snapshot import Snapshot
from docmux.index.storage import StoreInUse
from docmux.index.views import Views
from docmux.jobs.queue import Job, Owner
from docmux.mounts.mount import LiveMount
from docmux.mounts.scanning import SharedByMounts
from docmux.mounts.scopes import Scope
from docmux.mounts.tracker import BRIEF_WAIT_SECONDS, Background, Tracker
from docmux.mounts.waiting import Waiting
from docmux.mounts.watcher import Watcher
from docmux.semantic.meaning import SemanticSearch

SWEEP_AFTER_SECONDS = 30
BUNDLE_AFTER_SECONDS = 4


@dataclass(frozen=True)
class Change:
    kind: Literal["sources", "documents", "text"]
    """Sources came or went; or the documents of `mount` did; or only their text changed."""
    mount: LiveMount | None = None


class IndexedSources:
    def __init__(
        self, sources: Sequence[DeclaredSource], config: Config, cache: Path | None, formats: Formats
    ) -> None:
        self.config = config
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
        self.trackers = [self._track(declared) for declared in sources]
        self.meaning = (
            SemanticSearch(config, self._snapshots, self._views.new) if config.search.semantic else None
        )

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

    def replace(self, sources: Sequence[DeclaredSource]) -> bool:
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
        self.wait(trackers, is_done or is_scanned, latest + BRIEF_WAIT_SECONDS)

    def _track(self, declared: DeclaredSource) -> Tracker:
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


def is_scanned(tracker: Tracker) -> bool:
    return tracker.has_scanned or bool(tracker.error)
