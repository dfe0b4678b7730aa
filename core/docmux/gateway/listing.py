"""What `list_sources` says: every source's state, or one source's table of contents."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from docmux.errors import DocmuxError
from docmux.library.library import Library
from docmux.library.mount import Mount
from docmux.names import counted
from docmux.paging import REPLY_BYTES, check_offset, clip, next_line
from docmux.sources.source import Entry

NO_SOURCES = (
    "There are no sources: the root and the home folder are not served unasked. Name a folder in the server's "
    "command, as in `docmux /path/to/docs`, or list sources in a file and pass `--config FILE`."
)
PROBLEMS_SHOWN = 3


def headline(library: Library, mount: Mount) -> str:
    """A source on one line."""
    tracker = library.trackers[mount]
    facts = [mount.type.name, *([f"version {mount.version}"] if mount.version else [])]
    with suppress(DocmuxError):
        total = len(mount.inventory().listing.stamps)
        snapshot = tracker.snapshot
        skipped = len(snapshot.skipped) if snapshot else 0
        facts.append(counted(total - skipped, "document"))
        facts.append(
            "ready" if snapshot and snapshot.complete else f"indexing ({tracker.progress()[0]:,} done)"
        )
        facts += [f"{counted(skipped, 'file')} skipped"] if skipped else []
        facts += [library.meaning.state(snapshot)] if library.meaning and snapshot else []
    if tracker.error:
        facts[1:] = [f"failed: {tracker.error}"]
    description = f" - {mount.description}" if mount.description else ""
    return f"{mount.name}: {', '.join(facts)}{description}"


def source_lines(library: Library, mount: Mount) -> Iterator[str]:
    yield headline(library, mount)
    problems = library.trackers[mount].problems()
    yield from (f"  ! {problem}" for problem in problems[:PROBLEMS_SHOWN])
    if len(problems) > PROBLEMS_SHOWN:
        yield f"  ! and {len(problems) - PROBLEMS_SHOWN:,} more; `docmux check` lists them all"


def contents_page(library: Library, mount: Mount, offset: int) -> str:
    entries = mount.contents()
    lines = (_entry_line(mount, entry) for entry in islice(entries, offset, None))
    return page_of_lines(lines, offset, len(entries), [] if offset else list(source_lines(library, mount)))


def page_of_lines(lines: Iterable[str], offset: int, total: int, above: list[str]) -> str:
    """As many of `lines` as fit a reply. Their offset counts lines, so that only those shown are made."""
    check_offset(offset, total)
    shown: list[str] = []
    size = len(next_line(total))
    for line in chain(above, lines):
        line = clip(line, 1_200)
        size += len(line.encode()) + 1
        if size > REPLY_BYTES:
            return "\n".join(shown) + next_line(offset + len(shown) - len(above))
        shown.append(line)
    return "\n".join(shown)


def _entry_line(mount: Mount, entry: Entry) -> str:
    indent = "  " * entry.level
    if entry.path is None or entry.path not in mount.inventory().listing.stamps:
        return f"{indent}- {entry.title}"
    return f"{indent}- [{clip(entry.title or mount.summary(entry.path).title, 200)}]({mount.uri(entry.path)})"
