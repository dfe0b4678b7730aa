"""Watching every source's folders for file events, so that no search has to look for changes."""

import os
import sys
import threading
from collections.abc import Callable, Collection
from typing import Protocol

from docmux.errors import log

TICK_SECONDS = 0.5
ATTEMPTS = 3
BURST = 1_000
"""After more events than this at once, all is scanned: the kernel may have dropped some, and nothing says so."""
MAX_RECENT = 200
"""How many folders the second watch takes before the two are made one."""

RECURSIVE = sys.platform in ("darwin", "win32")
"""Whether one watch covers a tree. Linux needs one for each folder, so there only those that matter get one."""


class Follower(Protocol):
    def notice(self, paths: Collection[str] | None = None) -> None: ...
    def poll(self) -> None: ...
    def tick(self) -> None: ...


class Watcher:
    """Tells each follower of the file events in its folders.

    A running watch cannot take more folders, so new ones go into a second, small watch, which is quick to replace.
    """

    def __init__(self, on_tick: Callable[[], None]) -> None:
        self._on_tick = on_tick
        self._followers: dict[Follower, set[str]] = {}
        self._unchecked: dict[Follower, set[str]] = {}
        """Folders that were scanned before a watch covered them, so that a change may have been missed."""
        self._main = _Watch(set(), self._tell)
        self._recent = _Watch(set(), self._tell)
        self._lock = threading.Lock()
        self._outdated = False
        self._failures = 0
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        self._thread.start()

    def follow(self, follower: Follower, folders: set[str]) -> None:
        with self._lock:
            before = self._followers.get(follower, set())
            self._followers[follower] = folders
            if folders != before:
                self._unchecked.setdefault(follower, set()).update(folders - before)
                self._outdated = True

    def drop(self, follower: Follower) -> None:
        with self._lock:
            self._unchecked.pop(follower, None)
            self._outdated |= bool(self._followers.pop(follower, None))

    def renew(self, follower: Follower) -> None:
        """Watch its folders anew, as they may be other ones under the same names."""
        self._mark_unwatched(self._followers.get(follower, set()))

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._closed.wait(TICK_SECONDS):
            self._on_tick()
            for follower in list(self._followers):
                follower.tick()
            if self._outdated:
                self._rewatch()
        self._main.stop()
        self._recent.stop()

    def _rewatch(self) -> None:
        """Make the watches cover the folders that are followed now."""
        with self._lock:
            self._outdated = False
            unchecked, self._unchecked = self._unchecked, {}
            wanted = set[str]().union(*self._followers.values())
        wanted = _topmost(wanted) if RECURSIVE else wanted
        extra = wanted - self._main.folders
        try:
            if not self._main.folders or len(extra) > MAX_RECENT or not self._main.folders <= wanted:
                self._main = self._main.replaced(wanted)
                extra = set()
            if extra != self._recent.folders:
                self._recent = self._recent.replaced(extra)
            self._failures = 0
        except Exception as error:
            self._fail(error, unchecked)
            return
        for follower, folders in unchecked.items():
            if folders:
                follower.notice(_topmost(folders))

    def _fail(self, error: Exception, unchecked: dict[Follower, set[str]]) -> None:
        """Try again at the next tick, as a folder may just have gone; after a few tries, poll instead."""
        self._failures += 1
        with self._lock:
            self._outdated = True
            for follower, folders in unchecked.items():
                self._unchecked.setdefault(follower, set()).update(folders)
        if self._failures >= ATTEMPTS:
            self._failures = 0
            log.warning("file events are unavailable (%s), so some sources are polled instead", error)
            for follower in unchecked:
                self.follow(follower, set())
                follower.poll()

    def _tell(self, paths: set[str], replaced: set[str]) -> None:
        """Pass on the events at `paths`. `replaced` folders are watched anew, as a watch dies with its folder."""
        followers = self._followers.copy()
        for follower, folders in followers.items():
            if len(paths) > BURST:
                follower.notice()
            elif own := {path for path in paths if path in folders or os.path.dirname(path) in folders}:
                follower.notice(own)
        if replaced:
            starts = tuple(os.path.join(each, "") for each in replaced)
            below = {each for folders in followers.values() for each in folders if each.startswith(starts)}
            self._mark_unwatched(replaced | below)

    def _mark_unwatched(self, folders: set[str]) -> None:
        """Count these as not watched, so that the next tick watches and checks them again."""
        with self._lock:
            self._main.folders = self._main.folders - folders
            self._recent.folders = self._recent.folders - folders
            for follower, own in self._followers.items():
                self._unchecked.setdefault(follower, set()).update(own & folders)
            self._outdated = True


class _Watch:
    """A thread that reports the events in some folders."""

    def __init__(self, folders: set[str], tell: Callable[[set[str], set[str]], None]) -> None:
        self.folders = folders
        self._tell = tell
        self._live = threading.Event()
        self._stopped = False
        self._error: Exception | None = None
        if places := [each for each in folders if os.access(each, os.R_OK)]:
            threading.Thread(target=self._run, args=[places], name="watch", daemon=True).start()
            self._live.wait()
        if self._error:
            raise self._error

    def replaced(self, folders: set[str]) -> "_Watch":
        """Its successor, which is live before this one ends, so that no event falls between them."""
        successor = _Watch(folders, self._tell)
        # It may still hold events that it has not reported.
        ending = threading.Timer(TICK_SECONDS, self.stop)
        ending.daemon = True
        ending.start()
        return successor

    def stop(self) -> None:
        self._stopped = True

    def is_set(self) -> bool:
        """Whether to stop. watchfiles asks this of its `stop_event`, and first does so once the watch is live."""
        self._live.set()
        return self._stopped

    def _run(self, places: list[str]) -> None:
        import watchfiles

        try:
            for changes in watchfiles.watch(
                *places,
                watch_filter=None,
                recursive=RECURSIVE,
                debounce=250,
                stop_event=self,
                # True would hide every failure to watch a folder, the system's limit included.
                ignore_permission_denied=False,
            ):
                came_or_went = {path for kind, path in changes if kind != watchfiles.Change.modified}
                self._tell({path for _, path in changes}, came_or_went & self.folders)
        except Exception as error:
            if self._live.is_set():
                # The library gives up at a name that is not UTF-8, with events unreported.
                self._tell(set(), self.folders)
            else:
                self._error = error
                self._live.set()


def _topmost(folders: set[str]) -> set[str]:
    """Those whose parent is not among them. The top of a file system is its own parent."""
    return {each for each in folders if (parent := os.path.dirname(each)) == each or parent not in folders}
