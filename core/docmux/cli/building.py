"""Waiting for the index at a terminal, with a progress bar."""

import math
import os
import sys
import time
from collections.abc import Callable, Sequence

from docmux.library.library import LiveLibrary
from docmux.mounts.scopes import Scope
from docmux.protocol.running import resume_collecting
from docmux.streams import diverted_stdout

QUIET_SECONDS = 1


def build(library: LiveLibrary, scopes: Sequence[Scope], thorough: bool = False) -> None:
    """Bring the index of `scopes` up to date. If `thorough`, leave no stale row, and embed too."""
    resume_collecting()
    with diverted_stdout():
        library.index(scopes, thorough)
        _wait("Indexing", lambda: library.settled, library.progress)
        if meaning := library.meaning:
            meaning.start(os.cpu_count() or 1, lambda: library.ready)
            _wait("Embedding", lambda: meaning.finished or not thorough, meaning.progress)
        if thorough and library.storage.disk:
            library.bundle()
            library.storage.disk.sweep()


def _wait(label: str, finished: Callable[[], bool], progress: Callable[[], tuple[int, int]]) -> None:
    """Wait until `finished`. At a terminal, a long wait shows a bar."""
    quiet_until = time.monotonic() + QUIET_SECONDS if sys.stderr.isatty() else math.inf
    while time.monotonic() < quiet_until:
        if finished():
            return
        time.sleep(0.02)
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left")
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(label, total=None)
        while not finished():
            done, total = progress()
            bar.update(task, completed=done, total=total or None)
            time.sleep(0.1)
