"""What the `source` argument of a call names: sources, their members, or folders in them."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from docmux.errors import DocmuxError
from docmux.mounts.tracker import Tracker
from docmux.names import unknown_name
from docmux.sources.globs import is_under


@dataclass(frozen=True)
class Scope:
    """A source or a member, or a part of one."""

    tracker: Tracker
    prefix: str = ""
    """A folder or document, from the top of the source, to leave out the rest."""

    @property
    def label(self) -> str:
        return f"{self.tracker.mount.name}/{self.prefix}" if self.prefix else self.tracker.mount.label


@lru_cache(maxsize=4096)
def loose(name: str) -> str:
    """A name as people may spell it: `Flask_Login` is `flask-login`."""
    return re.sub(r"[-_.]+", "-", name.lower())


def names_of(member: Tracker) -> list[str]:
    """A member's name, then its aliases."""
    assert member.mount.member
    return [member.mount.member.name, *member.mount.member.aliases]


def split_names(names: str) -> list[str]:
    return [name.strip().removesuffix("://") for name in names.split(",") if name.strip()]


def scopes_named(names: str, trackers: Sequence[Tracker]) -> list[Scope]:
    """The scopes in a list with commas; with an empty one, every source."""
    found = [scope for name in split_names(names) for scope in _named(name, trackers)]
    return list(dict.fromkeys(found)) or [Scope(tracker) for tracker in trackers]


def with_nested(member: Tracker, members: Iterable[Tracker]) -> list[Tracker]:
    """A member, and those that lie under it, as a package's guides may."""
    return [other for other in members if other.mount.prefix.startswith(member.mount.prefix)]


def _named(name: str, trackers: Sequence[Tracker]) -> list[Scope]:
    first, _, rest = name.replace("://", "/", 1).partition("/")
    for tracker in trackers:
        if tracker.mount.name.lower() == first.lower():
            prefix = posixpath.normpath(f"/{rest}").strip("/")
            return _inside(tracker, prefix) if prefix else [Scope(tracker)]
    if found := [scope for tracker in trackers for scope in _in_members(tracker, name.strip("/"))]:
        return found
    for tracker in trackers:
        if reason := tracker.mount.lacks(name):
            raise DocmuxError(reason)
    known = [each for tracker in trackers for each in (tracker.mount.name, *tracker.members)]
    raise DocmuxError(unknown_name("source", name, known))


def _inside(tracker: Tracker, prefix: str) -> list[Scope]:
    tracker.mount.inventory()
    if found := _in_members(tracker, prefix):
        return found
    if reason := tracker.mount.lacks(prefix):
        raise DocmuxError(reason)
    return [Scope(tracker, _existing(tracker, prefix))]


def _in_members(tracker: Tracker, text: str) -> list[Scope]:
    """The member that `text` names, perhaps with a folder after it; or else all those under it, as in `@scope`."""
    members = list(tracker.members.values())
    steps = text.split("/")
    for count in range(len(steps), 0, -1):
        wanted = loose("/".join(steps[:count]))
        named = [each for each in members if loose(names_of(each)[0]) == wanted]
        named = named or [each for each in members if wanted in map(loose, names_of(each))]
        if named and count == len(steps):
            return [Scope(each) for member in named for each in with_nested(member, members)]
        if named:
            return [Scope(named[0], _existing(named[0], named[0].mount.prefix + "/".join(steps[count:])))]
    return [Scope(each) for each in members if is_under(names_of(each)[0], text)]


def _existing(tracker: Tracker, prefix: str) -> str:
    """The folder or document that `prefix` spells."""
    inventory = tracker.mount.inventory()
    paths = inventory.listing.stamps
    for form in (prefix, unquote(prefix)):
        if any(is_under(path, form) for path in paths):
            return form
    if path := inventory.addresses.find(unquote(prefix)):
        return path
    folders = dict.fromkeys([*tracker.members, *(posixpath.dirname(path) for path in paths)])
    known = [f"{tracker.mount.name}/{folder}" for folder in folders if folder]
    kind = "folder or package" if tracker.members else "folder"
    raise DocmuxError(unknown_name(kind, f"{tracker.mount.name}/{prefix}", known, 3))
