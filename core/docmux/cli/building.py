"""Waiting for the indexes at a terminal, with a progress bar."""

import os
import sys
import time
from collections.abc import Callable

from docmux.gateway.gateway import Gateway
from docmux.protocol.running import resume_collecting
from docmux.streams import diverted_stdout

QUIET_SECONDS = 1


def build(gateway: Gateway, embed: bool = False) -> None:
    """Bring every index up to date, and if `embed`, the vectors too."""
    library = gateway.library
    resume_collecting()
    with diverted_stdout():
        library.index()
        wait(
            "Indexing",
            lambda: all(each.idle.is_set() for each in library.trackers.values()),
            library.progress,
        )
        if meaning := library.meaning:
            meaning.start(cores=os.cpu_count() or 1)
            wait("Embedding", lambda: meaning.finished or not embed, meaning.progress)


def wait(label: str, finished: Callable[[], bool], progress: Callable[[], tuple[int, int]]) -> None:
    started = time.monotonic()
    while not finished():
        if sys.stderr.isatty() and time.monotonic() - started > QUIET_SECONDS:
            return _show_bar(label, finished, progress)
        time.sleep(0.02)
    return None


def _show_bar(label: str, finished: Callable[[], bool], progress: Callable[[], tuple[int, int]]) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left")
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(label, total=None)
        while not finished():
            done, total = progress()
            bar.update(task, completed=done, total=total or None)
            time.sleep(0.1)
