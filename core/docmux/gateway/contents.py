"""The table of contents of a source, or of a folder or member of one."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from docmux.errors import DocmuxError
from docmux.gateway.listing import headline, page_of_lines, source_lines
from docmux.index.packs import Notes
from docmux.library.library import LiveLibrary
from docmux.mounts.mount import LiveMount
from docmux.mounts.scopes import Scope
from docmux.mounts.tracker import Tracker
from docmux.names import counted
from docmux.paging import REPLY_BYTES, clip
from docmux.sources.globs import is_under
from docmux.sources.source import Entry

MAX_ENTRIES = 300
"""A table with more entries is shown as its folders."""
NAMES_A_LINE = 40

Line = str | Callable[[], str]
"""A line, or what makes it. A title may take a file to be read, so it is made only if it is shown."""


def contents_page(library: LiveLibrary, name: str, offset: int = 0, budget: int = REPLY_BYTES) -> str:
    scopes = library.scopes(name)
    if len({scope.tracker.mount.name for scope in scopes}) > 1:
        raise DocmuxError(
            f"several sources fit; pass `source` as one of: {', '.join(each.label for each in scopes)}"
        )
    trackers = [scope.tracker for scope in scopes]
    for tracker in trackers:
        tracker.start()
    # Only the index knows which files have nothing to show, and how converted ones are nested.
    deadline = time.monotonic() + library.config.search.wait_seconds
    library.wait(
        trackers, lambda each: each.built or (each.has_scanned and _is_markdown_alone(each)), deadline
    )
    lines = [
        line for scope in scopes for line in _lines(library, scope, with_headline=scope is not scopes[0])
    ]
    above = [] if offset else list(source_lines(library, trackers[0]))
    made = (line if isinstance(line, str) else line() for line in lines[offset:])
    return page_of_lines(made, offset, len(lines), above, budget)


def _is_markdown_alone(tracker: Tracker) -> bool:
    inventory = tracker.mount.scanned
    return not inventory or all(path.endswith(".md") for path in inventory.listing.stamps)


def _lines(library: LiveLibrary, scope: Scope, with_headline: bool) -> Iterator[Line]:
    tracker, mount = scope.tracker, scope.tracker.mount
    if with_headline:
        yield partial(headline, library, tracker)
    if not tracker.has_scanned or (with_headline and tracker.error):
        return
    if not scope.prefix:
        yield from _member_lines(library, tracker)
    entries = _entries(mount, tracker.snapshot.notes if tracker.snapshot else {})
    if scope.prefix:
        entries = [each for each in entries if each.path and is_under(each.path, scope.prefix)]
    if len(entries) > MAX_ENTRIES:
        folders, entries = _fold(entries)
        for folder, count in folders.items():
            yield f"- {mount.name}/{folder} ({counted(count, 'document')})"
        if folders:
            yield "Pass a folder above as `source`, to list or search it."
    top = min((entry.level for entry in entries), default=0)
    yield from (partial(_entry_line, mount, entry, top) for entry in entries)


def _member_lines(library: LiveLibrary, tracker: Tracker) -> Iterator[Line]:
    others = []
    for name, member in tracker.members.items():
        if member.started_at:
            yield partial(_member_line, library, member)
        else:
            others.append(f"{name} {member.mount.version}".strip())
    for start in range(0, len(others), NAMES_A_LINE):
        yield f"Indexed when a call names it: {', '.join(others[start : start + NAMES_A_LINE])}"
    if tracker.members:
        yield "Pass a name above as `source`, to list or search it."


def _member_line(library: LiveLibrary, member: Tracker) -> str:
    return f"- {headline(library, member)}"


def _entries(mount: LiveMount, notes: Mapping[str, Notes]) -> list[Entry]:
    paths = [path for path in mount.inventory().listing.stamps if path not in notes or not notes[path].empty]
    if own := mount.source.contents():
        return [
            Entry(each.title, mount.prefix + each.path if each.path else each.path, each.level)
            for each in own
        ]
    return _nested(paths, {path: each.children for path, each in notes.items() if each.children})


def _nested(paths: Sequence[str], children: Mapping[str, Sequence[str]]) -> list[Entry]:
    """Each document once, under the first that names it as its child."""
    listed = {child for each in children.values() for child in each}
    tops = sorted((path for path in paths if path not in listed), key=lambda path: path not in children)
    left = set(paths)
    entries = []
    # Documents that name each other in a circle have no top, and come last.
    pending = [(path, 0) for path in reversed([*tops, *paths])]
    while pending:
        path, level = pending.pop()
        if path in left:
            left.remove(path)
            entries.append(Entry(path=path, level=level))
            pending += [(child, level + 1) for child in reversed(children.get(path, ()))]
    return entries


def _fold(entries: Sequence[Entry]) -> tuple[Counter[str], list[Entry]]:
    """The folders where the paths first part, each with its count; and the documents beside them."""
    steps = {each.path: each.path.split("/") for each in entries if each.path}
    depth = 0
    while (
        all(len(each) > depth + 1 for each in steps.values())
        and len({each[depth] for each in steps.values()}) == 1
    ):
        depth += 1
    folders = Counter("/".join(each[: depth + 1]) for each in steps.values() if len(each) > depth + 1)
    if not folders:
        return folders, list(entries)
    return folders, [
        Entry(each.title, each.path) for each in entries if each.path and len(steps[each.path]) == depth + 1
    ]


def _entry_line(mount: LiveMount, entry: Entry, top: int) -> str:
    indent = "  " * (entry.level - top)
    if entry.path is None or entry.path not in mount.inventory().listing.stamps:
        return f"{indent}- {entry.title}"
    return f"{indent}- [{clip(entry.title or mount.summary(entry.path).title, 200)}]({mount.uri(entry.path)})"
