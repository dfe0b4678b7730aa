"""One thread that notices changes in every source, so that no search has to look."""

import os
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from docmux.errors import DocmuxError, log
from docmux.library.mount import Mount
from docmux.sources.root import footprint_of

TICK_SECONDS = 0.5
ATTEMPTS = 3
# The kernel drops events when its queue is full, and the library does not pass that on.
BURST = 1_000


class Watcher:
    """Watches just the folders that scans have looked in: a recursive watch would enter `node_modules`."""

    def __init__(self, mounts: Sequence[Mount], polled: Collection[Mount]) -> None:
        self._mounts = mounts
        self._polled = set(polled)
        self._identities: dict[Mount, object] = {}
        self._retry_at: dict[Mount, float] = {}
        self._failures = 0

    def start(self) -> None:
        threading.Thread(target=self._run, name="watcher", daemon=True).start()

    def _run(self) -> None:
        for mount in self._mounts:
            self._identities[mount] = _identity(mount)
            with suppress(DocmuxError):
                mount.inventory()
        while True:
            folders = self._folders()
            try:
                self._watch(folders)
            except Exception as error:
                # A watch also fails for passing reasons: a folder that just went, a name that is not UTF-8.
                self._failures += folders == self._folders()
                if self._failures == ATTEMPTS:
                    log.warning("file events are unavailable (%s), so sources are polled instead", error)
                    self._polled.update(self._mounts)

    def _folders(self) -> set[str]:
        roots = [mount.root for mount in self._mounts if mount.root and mount not in self._polled]
        return {
            folder for root in roots for folder in footprint_of(root).folders() if os.access(folder, os.R_OK)
        }

    def _watch(self, folders: set[str]) -> None:
        """Follow `folders` until they are no longer the right ones."""
        for number, paths in enumerate(_changes(folders)):
            self._failures = 0
            touched = {os.path.dirname(path) for path in paths - folders}
            # Anything may have happened before this watch began. And where file names ignore case,
            # events may spell a folder otherwise than its scan did.
            unsure = number == 0 or len(paths) > BURST or not touched <= folders
            # A watch dies with its folder, even if another takes the same name.
            replaced = not folders.isdisjoint(paths)
            rescanned = False
            for mount in self._mounts:
                identity = _identity(mount)
                moved = identity != self._identities[mount]
                self._identities[mount] = identity
                if moved or self._is_due(mount) or (mount.root and unsure):
                    self._rescan_whole(mount)
                elif mount.root and not footprint_of(mount.root).folders().isdisjoint(touched | paths):
                    mount.rescan(paths)
                else:
                    continue
                replaced |= moved
                rescanned |= mount not in self._polled
            if replaced or (rescanned and folders != self._folders()):
                return

    def _rescan_whole(self, mount: Mount) -> None:
        started = time.monotonic()
        mount.rescan()
        # A failure that is slow to confirm is confirmed less often.
        self._retry_at[mount] = started + 200 * (time.monotonic() - started)

    def _is_due(self, mount: Mount) -> bool:
        if mount in self._polled and mount.root:
            return True
        return bool(mount.error) and time.monotonic() >= self._retry_at.get(mount, 0)


def _identity(mount: Mount) -> object:
    """Changes when the source's folder goes, comes, or is swapped for another, as by pointing a link."""
    with suppress(OSError):
        if mount.root:
            status = os.stat(mount.root.path)
            return status.st_dev, status.st_ino
    return None


def _changes(folders: set[str]) -> Iterator[set[str]]:
    """The paths that have changed, at least once a tick."""
    while not folders:
        time.sleep(TICK_SECONDS)
        yield set()
    import watchfiles

    for changes in watchfiles.watch(
        *folders,
        watch_filter=None,
        recursive=False,
        debounce=250,
        rust_timeout=int(TICK_SECONDS * 1000),
        yield_on_timeout=True,
        # True would hide every failure to watch a folder, the system's limit included.
        ignore_permission_denied=False,
    ):
        yield {path for _, path in changes}
