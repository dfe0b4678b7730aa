"""What a source has looked at on disk. That decides what to watch, what to list again, and which events matter."""

import os
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from docmux.sources.globs import Globs
from docmux.sources.ignores import GITIGNORE, Ignores
from docmux.sources.stamps import Listing, stamp_from


@dataclass
class _Folder:
    """One folder as a walk found it."""

    prefix: str
    """Its path from the root, ending in `/`."""
    ignores: Ignores
    listing: Listing = field(default_factory=Listing)
    subfolders: list[str] = field(default_factory=list)
    outdated: bool = False


class Footprint:
    """The folders that a root has walked and the files that it has stamped, by their real, absolute paths.

    One thread at a time may walk or absorb; any may do the rest.
    """

    def __init__(self) -> None:
        self._walked: dict[str, dict[Globs, _Folder]] = {}
        self._listings: dict[Globs, Listing] = {}
        """What each walk found, for as long as no file comes or goes."""
        self._stamped: set[str] = set()
        self._stamped_folders: set[str] = set()
        self._listed: set[str] = set()
        """The folders in which every entry matters."""

    def folders(self) -> set[str]:
        """The folders to watch."""
        return self._stamped_folders.union(self._walked)

    def walked(self) -> list[str]:
        """The folders that a walk has listed."""
        return list(self._walked)

    def note(self, place: str, top: str) -> None:
        """Remember that `place` was stamped. The folders on the way to it from `top` matter too."""
        if place in self._stamped and os.path.dirname(place) in self._stamped_folders:
            return
        self._stamped.add(place)
        while place != top and (parent := os.path.dirname(place)) != place:
            place = parent
            self._stamped.add(place)
            if place not in self._stamped_folders and os.path.isdir(place) and not os.path.islink(place):
                self._stamped_folders.add(place)

    def note_entries(self, folder: str) -> None:
        """Remember that every entry of `folder` matters."""
        self._listed.add(folder)
        self._stamped_folders.add(folder)

    def walk(self, top: str, globs: Globs) -> Listing:
        globs = globs.under(top)
        whole = self._listings.get(globs)
        if whole is None:
            whole = Listing()
            for folder in self._descend(top, "", Ignores(), globs):
                whole.stamps.update(folder.listing.stamps)
                whole.problems.extend(folder.listing.problems)
            self._listings[globs] = whole
        return Listing(whole.stamps.copy(), whole.problems.copy())

    def absorb(self, paths: Collection[str]) -> bool:
        """Take in file events, and say whether they change what a scan would find."""
        changed = False
        for path in paths:
            parent, name = os.path.split(path)
            walks = self._walked.get(parent, {})
            is_top = path in self._walked and not walks
            if is_top or (name == GITIGNORE and any(globs.gitignore for globs in walks)):
                self._walked, self._listings = {}, {}
                return True
            changed |= path in self._stamped or parent in self._listed
            if path in self._stamped_folders and not os.path.isdir(path):
                self._stamped_folders.discard(path)
            for globs, folder in list(walks.items()):
                if self._restamp(path, folder, globs):
                    changed = True
                    continue
                folder.outdated = True
                self._listings.pop(globs, None)
                had = self._drop(path, globs) or _lists(folder, name)
                changed |= self._has_documents(path, folder, globs) or had
        return changed

    def may_have_missed(self, paths: Collection[str]) -> bool:
        """Whether events fall in a folder that was stamped but not walked. A plugin may have listed it by itself."""
        parents = {os.path.dirname(path) for path in paths}
        return any(each in self._stamped_folders and each not in self._walked for each in parents)

    def _restamp(self, place: str, folder: _Folder, globs: Globs) -> bool:
        """If a listed file has only been edited, note its new stamp. That spares listing its folder again."""
        path = folder.prefix + os.path.basename(place)
        with suppress(OSError):
            if path in folder.listing.stamps and stat.S_ISREG((status := os.lstat(place)).st_mode):
                folder.listing.stamps[path] = stamp_from(status)
                if whole := self._listings.get(globs):
                    whole.stamps[path] = folder.listing.stamps[path]
                return True
        return False

    def _descend(self, top: str, prefix: str, ignores: Ignores, globs: Globs) -> Iterator[_Folder]:
        """A folder and all under it. Only those that are new or outdated are listed."""
        pending = [(top, prefix, ignores)]
        while pending:
            place, prefix, ignores = pending.pop()
            walks = self._walked.setdefault(place, {})
            if globs not in walks or walks[globs].outdated:
                walks[globs] = _list_folder(place, prefix, ignores, globs)
            folder = walks[globs]
            yield folder
            for name in reversed(folder.subfolders):
                pending.append((os.path.join(place, name), f"{prefix}{name}/", folder.ignores))

    def _drop(self, top: str, globs: Globs) -> bool:
        """Forget a folder and all under it, and say whether they held anything."""
        held = False
        pending = [top]
        while pending:
            place = pending.pop()
            walks = self._walked.get(place, {})
            if folder := walks.pop(globs, None):
                held |= folder.listing != Listing()
                pending += [os.path.join(place, name) for name in folder.subfolders]
                if not walks:
                    del self._walked[place]
        return held

    def _has_documents(self, place: str, parent: _Folder, globs: Globs) -> bool:
        """Whether a walk would now list or report anything at `place`."""
        path = parent.prefix + os.path.basename(place)
        is_folder = os.path.isdir(place)
        if not (os.path.lexists(place) and _wanted(path, is_folder, globs, parent.ignores)):
            return False
        if not is_folder or os.path.islink(place):
            return True
        found = list(self._descend(place, f"{path}/", parent.ignores, globs))
        # The parent is listed anew only at the next scan, but must know of this folder to drop it.
        if os.path.basename(place) not in parent.subfolders:
            parent.subfolders.append(os.path.basename(place))
        return any(folder.listing != Listing() for folder in found)


def _lists(folder: _Folder, name: str) -> bool:
    """Whether a folder's listing has an entry, as a document or as a problem."""
    path, listing = folder.prefix + name, folder.listing
    return path in listing.stamps or any(each.startswith(f"{path}:") for each in listing.problems)


def _wanted(path: str, is_folder: bool, globs: Globs, ignores: Ignores) -> bool:
    if is_folder:
        return globs.enters(path) and not ignores.names(f"{path}/")
    return globs.matches(path) and not ignores.names(path)


def _list_folder(place: str, prefix: str, ignores: Ignores, globs: Globs) -> _Folder:
    try:
        with os.scandir(place) as found:
            entries = {entry.name: entry for entry in found}
    except OSError as error:
        problem = f"{prefix or '.'}: cannot be listed ({error.strerror})"
        return _Folder(prefix, ignores, Listing(problems=[problem]))
    if globs.gitignore and GITIGNORE in entries:
        ignores = ignores.plus(entries[GITIGNORE], prefix)
    folder = _Folder(prefix, ignores)
    stamps, problems = folder.listing.stamps, folder.listing.problems
    for name in sorted(entries):
        entry, path = entries[name], prefix + name
        is_link = entry.is_symlink()
        is_folder = os.path.isdir(entry) if is_link else entry.is_dir()
        if not _wanted(path, is_folder, globs, ignores):
            continue
        if not name.isascii() and (readable := path.encode(errors="replace").decode()) != path:
            problems.append(f"{readable}: skipped, as its name is not UTF-8; rename it")
        elif is_link or (is_folder and _is_junction(entry)):
            problems.append(f"{path}: skipped, as links are not followed; add its target as a source")
        elif is_folder:
            folder.subfolders.append(name)
        else:
            try:
                stamps[path] = stamp_from(entry.stat())
            except FileNotFoundError:  # Removed since it was listed.
                pass
            except OSError as error:
                problems.append(f"{path}: cannot be read ({error.strerror})")
    return folder


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """Whether it is Windows' second kind of link to a folder, whose tag is `IO_REPARSE_TAG_MOUNT_POINT`."""
    return os.name == "nt" and getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == 0xA0000003
