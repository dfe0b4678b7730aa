"""How each source stands: what `list_sources` and `docmux check` say of it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from docmux.library.library import LiveLibrary
from docmux.mounts.mount import LiveMount
from docmux.mounts.tracker import Tracker
from docmux.names import counted
from docmux.paging import REPLY_BYTES, check_offset, clip, next_line

NO_SOURCES = (
    "There are no sources: the root and the home folder are not served unasked. Name a folder in the server's "
    "command, as in `docmux /path/to/docs`, or list sources in a file and pass `--config FILE`."
)
PROBLEMS_SHOWN = 3


def headline(library: LiveLibrary, tracker: Tracker) -> str:
    """A source or a member on one line."""
    mount = tracker.mount
    facts = [] if mount.member else [_kind_of(mount)]
    if tracker.error and tracker.awaits_copy:
        facts.append("fetching")
    elif tracker.error:
        facts.append(f"failed: {tracker.error}")
    else:
        if mount.version:
            facts.append(mount.version if mount.version == "latest" else f"version {mount.version}")
        if copy := mount.copy:
            if copy.commit:
                facts.append(f"commit {copy.commit[:12]}")
            facts.append(f"fetched {_ago(copy.age)}")
        facts += _state(library, tracker) if tracker.started_at else ["indexed when a call names it"]
    description = f" - {mount.description}" if mount.description else ""
    return f"{mount.member.name if mount.member else mount.name}: {', '.join(facts)}{description}"


def problems_of(tracker: Tracker) -> list[str]:
    """A source's problems, then those of its members."""
    found = tracker.problems()
    for member in tracker.family():
        if member is not tracker and member.mount.member:
            name = member.mount.member.name
            lines = [member.error] if member.error else member.problems()
            found += [line if line.startswith(f"{name}/") else f"{name}: {line}" for line in lines]
    return found


def source_lines(library: LiveLibrary, tracker: Tracker) -> Iterator[str]:
    yield headline(library, tracker)
    problems = problems_of(tracker)
    yield from (f"  ! {problem}" for problem in problems[:PROBLEMS_SHOWN])
    if len(problems) > PROBLEMS_SHOWN:
        yield f"  ! and {len(problems) - PROBLEMS_SHOWN:,} more; `docmux check` lists them all"


def page_of_lines(
    lines: Iterable[str], offset: int, total: int, above: Sequence[str] = (), budget: int = REPLY_BYTES
) -> str:
    """`above`, then as many of `lines` as fit. They are the ones from `offset` on, out of `total`."""
    check_offset(offset, total)
    shown: list[str] = []
    size = len(next_line(total))
    for line in chain(above, lines):
        line = clip(line, 1_200)
        size += len(line.encode()) + 1
        if size > budget:
            return "\n".join(shown) + next_line(offset + len(shown) - len(above))
        shown.append(line)
    return "\n".join(shown)


def document_count(tracker: Tracker) -> int:
    """The documents of a source and its members, less those that were skipped or have nothing to show."""
    family = [each for each in tracker.family() if not each.error]
    snapshots = [snapshot for each in family if (snapshot := each.snapshot)]
    skipped = sum(len(each.skipped) for each in snapshots)
    empty = sum(notes.empty for each in snapshots for notes in each.notes.values())
    return sum(each.progress()[1] for each in family) - skipped - empty


def _kind_of(mount: LiveMount) -> str:
    """Its type. The one that takes any folder has a name that tells nothing to a user who never chose it."""
    if mount.settings.type or not mount.type.fallback:
        return mount.type.name
    if os.path.isfile(mount.settings.path):
        return "file"
    if mount.copy and mount.copy.commit:
        return "repository"
    return "site" if mount.copy and mount.copy.urls else "folder"


def _ago(seconds: float) -> str:
    for unit, length in (("day", 24 * 3600), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"


def _state(library: LiveLibrary, tracker: Tracker) -> list[str]:
    family = [each for each in tracker.family() if not each.error]
    snapshots = [snapshot for each in family if (snapshot := each.snapshot)]
    done = sum(each.progress()[0] for each in family)
    skipped = sum(len(each.skipped) for each in snapshots)
    is_ready = all(each.built and each.snapshot and each.snapshot.complete for each in family)
    facts = [
        counted(document_count(tracker), "document"),
        "ready" if is_ready else f"indexing ({done:,} done)",
    ]
    if skipped:
        facts.append(f"{counted(skipped, 'file')} skipped")
    if library.meaning and snapshots:
        states = [library.meaning.state(each) for each in snapshots]
        facts.append(next((state for state in states if state.startswith("embedding")), states[0]))
    return facts
