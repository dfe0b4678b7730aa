"""The background life of one mount: scanning it when something happens, and having it indexed."""

import os
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from docmux.errors import DocmuxError
from docmux.index.analysis import language_problem
from docmux.index.indexer import Indexer
from docmux.index.snapshot import Snapshot
from docmux.index.storage import StoreInUse
from docmux.jobs.queue import Job, Owner, Queue
from docmux.jobs.workers import Workers
from docmux.mounts.api import Inventory
from docmux.mounts.mount import LiveMount
from docmux.mounts.watcher import TICK_SECONDS, Watcher
from docmux.sources.root import footprint_of, identity_of
from docmux.sources.uris import Addresses

# Scans that only check for a missed change may take this share of the time.
IDLE_SCAN_SHARE = 0.01
HEAD_START_SECONDS = 0.7
"""How long a new server waits before it indexes packages. A first call for a name needs no index."""
BRIEF_WAIT_SECONDS = 2
"""How long after its start a listing waits for a source's first scan."""


@dataclass
class Background:
    """What all the trackers of a library share."""

    storage: StoreInUse
    workers: Workers
    on_scan: Callable[[LiveMount, bool], None]
    """Told of a scan that found a change, and whether documents or members came or went."""
    on_progress: Callable[[bool], None]
    """Told whenever a scan or an index has moved on, and whether there is a new snapshot."""
    queue: Queue = field(default_factory=Queue)
    watcher: Watcher | None = None
    """None until a server starts to follow changes."""
    polls: bool = False
    thorough: bool = False


class Tracker:
    """Keeps one mount scanned and indexed. It does nothing until `start`, and `close` ends all its work."""

    def __init__(self, mount: LiveMount, background: Background, parent: "Tracker | None" = None) -> None:
        self.mount = mount
        self.parent = parent
        self.members: dict[str, Tracker] = {}
        self.all_members: dict[str, Tracker] = {}
        """`members`, and the packages that are not served but that others' re-exports may lead into."""
        self.owner = Owner(background=bool(mount.member))
        self.started_at: float | None = None
        self.awaits_copy = bool(mount.declared.remote and mount.declared.trusted and not mount.copy)
        """Whether the first try to fetch it has yet to end."""
        self.indexer = Indexer(
            background.storage, background.queue, background.workers, self.owner, self._indexed, self.notice
        )
        self._background = background
        self._scan_job = Job(self.owner, self._scan)
        self._rescan_job = Job(self.owner, self.notice)
        self._lock = threading.Lock()
        self._events: set[str] | None = set()
        """The paths that have changed since the last scan; None if anything may have."""
        self._scan_seconds = 0.0
        self._polls = (mount.settings.watch or ("poll" if background.polls else "events")) == "poll"
        self._identity = identity_of(mount.root.path) if mount.root else None
        self._last_inventory = mount.scanned
        self._last_snapshot: Snapshot | None = None
        self._needs: set[str] = set()
        """The other files that the documents of that snapshot were made from."""
        self._scans = 0
        self._starts_members = False
        mount.on_scan = self._scanned

    @property
    def error(self) -> str:
        return self.mount.error or self.indexer.failure

    @property
    def snapshot(self) -> Snapshot | None:
        return None if self.error else self.indexer.snapshot

    @property
    def built(self) -> bool:
        """Whether a search has nothing to wait for: the index is whole, or the source has failed."""
        return self.indexer.built or (bool(self.error) and not self.awaits_copy) or self.owner.closed

    @property
    def is_searchable(self) -> bool:
        """Whether a search covers all of it, and so may say that it lacks something."""
        return self.built and not self.error

    @property
    def has_scanned(self) -> bool:
        return self._scans > 0

    @property
    def settled(self) -> bool:
        """Whether it has no more work to do until something changes."""
        return (self.indexer.settled and self.has_scanned) or bool(self.error)

    def family(self) -> Iterator["Tracker"]:
        """Itself, and those of its members that have been started."""
        yield self
        yield from (member for member in self.members.values() if member.started_at)

    def successor(self) -> "Tracker":
        """The member that has its name now, as after an upgrade; else itself."""
        return self.parent.members.get(self.mount.prefix.rstrip("/"), self) if self.parent else self

    def progress(self) -> tuple[int, int]:
        """How many documents are indexed, of how many."""
        scan, snapshot = self.mount.scan, self.snapshot
        total = len(scan.stamps) if scan else 0
        done = snapshot.done if snapshot else 0
        return min(done, total), total

    def problems(self) -> list[str]:
        """Every file that is skipped, or served with a fault."""
        found = [f"serving what it had: {self.mount.warning}"] if self.mount.warning else []
        for name, reason in self.mount.fetch_failures.copy().items():
            if not self.mount.declared.remote:
                found.append(f"{name}: not fetched: {reason}")
            elif not self.error:
                found.append(f"serving the last copy, as the refresh failed: {reason}")
        if copy := self.mount.copy:
            found += copy.problems
        if not self.mount.member and (problem := language_problem(self.mount.settings.language)):
            found.append(problem)
        if inventory := self.mount.scanned:
            found += inventory.listing.problems
        if snapshot := self.snapshot:
            found += snapshot.skipped
            for path, notes in sorted(snapshot.notes.items()):
                found += [f"{path}: {problem}" for problem in notes.problems]
        return found

    def start(self, with_members: bool = True, delay: float = 0) -> None:
        """Scan and index it. Without `with_members`, even the eager ones wait until a call needs them."""
        if not self.started_at:
            self.started_at = time.monotonic()
            self.indexer.thorough = self._background.thorough
        if not self.has_scanned:
            self._background.queue.request(self._scan_job, delay)
        if with_members and not self._starts_members:
            self._starts_members = True
            self._start_members({})

    def close(self) -> None:
        """End its jobs, lock and watch."""
        self._background.queue.close(self.owner)
        self.indexer.close()
        if self._background.watcher:
            self._background.watcher.drop(self)
        for member in self.all_members.values():
            member.close()

    def notice(self, paths: Collection[str] | None = None) -> None:
        """Ask for a scan, as something has happened at `paths`. None means that anything may have changed."""
        with self._lock:
            self._events = None if paths is None or self._events is None else self._events.union(paths)
        self._background.queue.request(self._scan_job)

    def fetch_ended(self) -> None:
        self.awaits_copy = False
        self._background.on_progress(False)

    def poll(self) -> None:
        """Scan at intervals from now on, as file events are not available for this source."""
        self._polls = True
        self.notice()

    def tick(self) -> None:
        """Check whether the root was swapped for another, as by pointing a link. No file event reports that."""
        root = self.mount.root
        if root and (identity := identity_of(root.path)) != self._identity:
            self._identity = identity
            if self._background.watcher:
                self._background.watcher.renew(self)
            self.notice()

    def _scan(self) -> None:
        with self._lock:
            events, self._events = self._events, set()
        started, scans = time.monotonic(), self._scans
        if not scans:
            with suppress(DocmuxError):
                self.mount.inventory()
            self._scanned(only_if_first=True)
        elif events is None or events:
            self._note_needs()
            self.mount.rescan(events)
        if self.parent and self.mount.package and self.mount.package.is_replaced:
            self.parent.notice()
        if self._scans != scans:
            self._scan_seconds = time.monotonic() - started
        if watcher := self._background.watcher:
            self._keep_watch(watcher, ignored=events if events and self._scans == scans else ())

    def _keep_watch(self, watcher: Watcher, ignored: Collection[str]) -> None:
        """Arrange to learn of the next change. `ignored` are the events that were judged to need no scan."""
        root, folders = self.mount.root, set()
        pause = max(self._scan_seconds / IDLE_SCAN_SHARE, TICK_SECONDS)
        if self.mount.error or self.mount.warning:
            self._background.queue.request(self._rescan_job, pause)
        elif self.mount.immutable:
            return
        if self._polls:
            self._background.queue.request(self._rescan_job, max(TICK_SECONDS, 2 * self._scan_seconds))
        elif root:
            self._note_needs()
            footprint = footprint_of(root)
            folders = footprint.folders()
            if footprint.may_have_missed(ignored):
                self._background.queue.request(self._rescan_job, pause)
        watcher.follow(self, folders)
        if self.owner.closed:
            watcher.drop(self)

    def _note_needs(self) -> None:
        """Have the files that its documents were made from watched too."""
        if root := self.mount.root:
            top = root.real
            for place in self._needs:
                is_inside = place.startswith(os.path.join(top, ""))
                footprint_of(root).note(place, top if is_inside else os.path.dirname(place))

    def _scanned(self, only_if_first: bool = False) -> None:
        """Pass on what a scan found. Calls scan too, when they cannot wait for the job."""
        with self._lock:
            mount, before, old = self.mount, self._last_inventory, self.all_members
            if self.owner.closed or (only_if_first and self._scans):
                return
            self._last_inventory = after = mount.scanned
            known = {each.mount: each for each in old.values()}
            self.all_members = {
                name: known.get(member) or Tracker(member, self._background, self)
                for name, member in mount.members.items()
            }
            self.members = {name: each for name, each in self.all_members.items() if each.mount.is_served}
            is_first = not self._scans
            if self.started_at:
                self._start_members(old)
                self._scans += 1
                if mount.scan:
                    self.indexer.update(mount.scan)
        for name, member in old.items():
            if self.all_members.get(name) is not member:
                member.close()
        # Listings do not wait long for a first scan, so clients may have been given one without this source.
        is_late = bool(self.started_at and time.monotonic() - self.started_at > BRIEF_WAIT_SECONDS)
        # Even with the same listing, a prompt or an included file may have changed.
        if is_late or not is_first:
            moved = old != self.all_members or _addresses_of(before) is not _addresses_of(after)
            self._background.on_scan(mount, moved)
        self._background.on_progress(old != self.all_members)

    def _start_members(self, before: dict[str, "Tracker"]) -> None:
        for name, member in self.members.items():
            if name in before and before[name].started_at:
                member.start()
            elif self._starts_members and member.mount.member and member.mount.member.eager:
                waits = member.mount.package and self._background.watcher
                member.start(delay=HEAD_START_SECONDS if waits else 0)

    def _indexed(self) -> None:
        snapshot = self.snapshot
        is_new = snapshot is not self._last_snapshot
        if is_new:
            notes = snapshot.notes.values() if snapshot else []
            needs = {place for each in notes for place in each.needs}
            unwatched = needs - self._needs
            self._last_snapshot, self._needs = snapshot, needs
            # They may have changed before they were watched.
            if self._background.watcher and unwatched:
                self.notice(unwatched)
        self._background.on_progress(is_new)


def _addresses_of(inventory: Inventory | None) -> Addresses | None:
    """Its addresses, which are the same object for as long as no document comes or goes."""
    return inventory.addresses if inventory else None
