"""`docmux sync`, and the fetching that other commands do before they start."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import click

from docmux.cli.building import build
from docmux.cli.options import config_option, open_gateway
from docmux.cli.terminal import harmless, say
from docmux.errors import DocmuxError
from docmux.gateway.gateway import Gateway
from docmux.gateway.listing import document_count
from docmux.library.fetches import AT_ONCE
from docmux.mounts.scopes import Scope
from docmux.mounts.tracker import Tracker
from docmux.names import counted
from docmux.protocol.running import resume_collecting
from docmux.sources.globs import is_under
from docmux.sources.remote import Copy, FetchTask
from docmux.streams import diverted_stdout

PROBLEMS_SHOWN = 10
NOTHING_TO_FETCH = (
    "Nothing to fetch. `docmux check` names any packages that are not installed, "
    "and `docmux add URL` adds a repository or a site."
)


@dataclass(frozen=True)
class Row:
    """One fetch and how it ended: of a source's `url`, or of a package's guides."""

    tracker: Tracker
    task: FetchTask
    outcome: Copy | DocmuxError

    @property
    def has_url(self) -> bool:
        return self.tracker.mount.declared.remote is not None

    @property
    def failure(self) -> str:
        if isinstance(self.outcome, DocmuxError):
            return str(self.outcome)
        return self.tracker.error if self.has_url else ""


@click.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@config_option
@click.option(
    "--force", is_flag=True, help="Fetch everything again, tags too, and accept a copy that loses pages."
)
def sync(sources: Sequence[str], config: Path | None, force: bool) -> int:
    """Fetch what is missing or old, packages' guides too, and index it."""
    gateway = open_gateway(config)
    if force:
        gateway.plugins.fetchers.force()
    rows = synchronise(gateway, ",".join(sources))
    say("\n".join(table(rows)) if rows else NOTHING_TO_FETCH)
    return 1 if any(row.failure for row in rows if row.has_url) else 0


def synchronise(gateway: Gateway, names: str = "") -> list[Row]:
    """Fetch what the sources or packages in `names` need, or all if it is empty, and index them."""
    library = gateway.library
    with diverted_stdout():
        scopes = library.scopes(names)
        tasks = [(tracker, task) for tracker in library.trackers for task in _tasks(gateway, tracker, scopes)]
        rows = _run(gateway, tasks)
        for tracker in {row.tracker for row in rows if not row.has_url}:
            tracker.mount.rescan()
        scopes = library.scopes(names)
    build(library, scopes, thorough=True)
    return rows


def fetch_missing(gateway: Gateway) -> None:
    """Bring each `url` that has no copy yet, where the network is allowed. An old copy is left to `sync`."""
    waiting = [tracker for tracker in gateway.library.trackers if tracker.awaits_copy]
    with diverted_stdout():
        tasks = [(each, task) for each in waiting for task in gateway.fetches.tasks(each, by_command=True)]
        _run(gateway, tasks)


def table(rows: Sequence[Row]) -> list[str]:
    cells = [("SOURCE", "VERSION", "ROUTE", "PAGES"), *map(_cells, rows)]
    widths = [max(len(line[column]) for line in cells) for column in range(3)]
    lines = ["  ".join([*map(str.ljust, line, widths), line[3]]) for line in cells]
    for row in rows:
        if isinstance(row.outcome, Copy):
            problems = row.outcome.problems
            lines += [f"! {row.task.name}: {problem}" for problem in problems[:PROBLEMS_SHOWN]]
            if more := problems[PROBLEMS_SHOWN:]:
                lines.append(f"! {row.task.name}: and {len(more):,} more; `docmux check` lists them all")
    return lines


def _cells(row: Row) -> tuple[str, str, str, str]:
    mount, task, copy = row.tracker.mount, row.task, row.outcome
    name = task.name if row.has_url else f"{mount.name}/{task.name}"
    version = (mount.version if row.has_url else "") or task.version or "-"
    if isinstance(copy, DocmuxError) or row.failure:
        start = "kept the last copy" if row.has_url and not row.tracker.error else "none"
        return name, version, "-", f"{start}: {row.failure}"
    return name, version, copy.route, f"{document_count(row.tracker) if row.has_url else copy.pages:,}"


def _tasks(gateway: Gateway, tracker: Tracker, scopes: Sequence[Scope]) -> list[FetchTask]:
    """A source's fetch tasks, or only those for its members that `scopes` name."""
    mount = tracker.mount
    named = [
        scope.tracker.mount.prefix.rstrip("/") for scope in scopes if scope.tracker.mount.name == mount.name
    ]
    if not named:
        return []
    if mount.may_fetch:
        with suppress(DocmuxError):
            mount.inventory()  # Only a scan tells which members there are.
    tasks = gateway.fetches.tasks(tracker, by_command=True)
    return [task for task in tasks if any(not each or is_under(each, task.name) for each in named)]


def _run(gateway: Gateway, tasks: Sequence[tuple[Tracker, FetchTask]]) -> list[Row]:
    """Run the tasks, a few at a time, and show how far they are."""
    if not tasks:
        return []
    from rich.console import Console

    resume_collecting()
    console = Console(stderr=True)
    # Not in `with`, which would wait for every download after Ctrl-C.
    pool = ThreadPoolExecutor(AT_ONCE)
    futures = [pool.submit(gateway.fetches.run, *each) for each in tasks]
    pool.shutdown(wait=False)
    done, pending = 0, dict(zip(futures, tasks, strict=True))
    with console.status("Fetching") as status:
        while pending:
            for future in wait(pending, timeout=0.05).done:
                _, task = pending.pop(future)
                done += 1
                if not console.is_terminal:
                    click.echo(f"[{done}/{len(tasks)}] {harmless(task.name)}", err=True)
            files = counted(gateway.plugins.fetchers.arrived(), "file")
            status.update(f"Fetching: {done} of {len(tasks)} done, {files} on the way")
    return [Row(*each, future.result()) for each, future in zip(tasks, futures, strict=True)]
