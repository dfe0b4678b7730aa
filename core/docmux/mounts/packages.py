"""The symbols of every source's installed packages, kept true to what is on disk."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from docmux.mounts.tracker import Tracker
from docmux.packages.package import Package
from docmux.packages.tables import Tables
from docmux.packages.usage import imports_in
from docmux.sources.root import Root
from docmux.sources.uris import Uri
from docmux.symbols.lookup import Found, fragment_of
from docmux.symbols.parsing import Parser

MAX_BYTES_READ = 25_000_000
"""Of source. Past this the tables are dropped, to keep a long-running server small."""
CHECKING_SHARE = 0.02
"""Looking at all of a package's files may take this share of the time between calls."""
QUICK_SECONDS = 0.002


class Packages(Tables):
    """The packages as one scan found them. Hold `lock` while using any symbol."""

    def __init__(self, members: Sequence[Tracker], parser: Parser) -> None:
        super().__init__((package for each in members if (package := each.mount.package)), parser)
        self.members = members
        self._imports: dict[tuple[str, str], set[str]] = {}
        self.lock = threading.RLock()
        self._trackers = {
            package.manifest: each for each in reversed(members) if (package := each.mount.package)
        }

    def tracker(self, package: Package) -> Tracker:
        return self._trackers[package.manifest]

    def uri(self, found: Found) -> Uri:
        """The file that defines it, and a fragment that reads it under the name that it was found by."""
        symbol = found.symbol
        mount = self.tracker(self.owner(symbol)).mount
        return Uri(mount.name, mount.prefix + symbol.path, fragment_of(found))

    def on_disk(self, package: Package, path: str) -> str:
        """Where a file is, from the source's folder if it is in the project, and else in full."""
        tracker = self.tracker(package)
        place = Path(package.root.real, path)
        root = tracker.parent and tracker.parent.mount.root
        if root and (place.is_relative_to(root.real) or place.is_relative_to(package.project)):
            return Path(os.path.relpath(place, root.real)).as_posix()
        return (
            f"~/{place.relative_to(Path.home()).as_posix()}"
            if place.is_relative_to(Path.home())
            else str(place)
        )

    def project_of(self, package: Package) -> str:
        """Its project's folder, from the source's."""
        parent = self.tracker(package).parent
        root = parent and parent.mount.root
        return Path(os.path.relpath(package.project, root.real)).as_posix() + "/" if root else package.project

    def imported(self, package: Package) -> list[str]:
        """The package's other entry points that the project's own code imports."""
        language = package.on_disk.language
        if not (language and language.imports and package.project):
            return []
        if (key := (package.project, language.name)) not in self._imports:
            self._imports[key] = imports_in(Root(Path(package.project)), language)
        return [each for each in self._imports[key] if each.startswith(f"{package.name}/")]


class LivePackages:
    """Installed packages are not watched, as they have too many folders. Each is looked at when it is used."""

    def __init__(self, sources: Callable[[], Sequence[Tracker]], parser: Parser) -> None:
        self._sources, self._parser = sources, parser
        self._packages = Packages([], parser)
        self._check_at: dict[Tracker, float] = {}
        self._lock = threading.Lock()

    def now(self) -> Packages:
        members = [
            each for source in self._sources() for each in source.all_members.values() if each.mount.package
        ]
        with self._lock:
            known = self._packages
            if members != known.members:
                self._check_at = {}
            if members != known.members or known.is_outdated or known.bytes_read > MAX_BYTES_READ:
                self._packages = Packages(members, self._parser)
            return self._packages

    def renew(self, packages: Packages, used: Iterable[Tracker]) -> bool:
        """Catch up with any change to the `used` packages' files. True if what was made of them must be made again."""
        opened = [packages.tracker(each) for each in packages.opened()]
        used = [each for each in dict.fromkeys(used) if each.mount.package]
        replaced = [
            each for each in [*used, *opened] if each.mount.package and each.mount.package.is_replaced
        ]
        for source in {each.parent for each in replaced if each.parent and not each.owner.closed}:
            source.mount.rescan()
        changed = [each for each in used if not replaced and self._has_changed(each)]
        for tracker in changed:
            if tracker.mount.scanned:
                tracker.mount.rescan()
        return bool(replaced or changed) or packages.is_outdated

    def _has_changed(self, tracker: Tracker) -> bool:
        started = time.monotonic()
        if not tracker.mount.package or started < self._check_at.get(tracker, 0):
            return False
        changed = tracker.mount.package.look_again()
        seconds = time.monotonic() - started
        if not changed and seconds > QUICK_SECONDS:
            self._check_at[tracker] = started + min(seconds / CHECKING_SHARE, 2)
        return changed
