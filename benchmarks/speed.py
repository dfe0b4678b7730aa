"""Indexing, start-up, search and idle cost on the largest corpus, beside an earlier release, qmd and a bare server."""

import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil

from benchmarks.bench import (
    DOCMUX,
    Bench,
    Labelled,
    ask_qmd,
    docmux,
    latencies,
    measure,
    megabytes,
    ratio,
    table,
    tree,
)
from benchmarks.stdio import Stdio

STARTS = 5
COLD_RUNS = 3
IDLE_SECONDS = 5
CALLS = 2_000
ROWS = (
    "Cold index, s",
    "Peak memory, MB",
    "On disk, MB",
    "Bare server's handshake, s",
    "Handshake, s",
    "Warm start to first answer, s",
    "Search median, ms",
    "Search 95th percentile, ms",
    "Idle, % of a core",
    "Idle memory, MB",
    "Of that, not mapped files, MB",
)


def run(bench: Bench) -> None:
    corpus = bench.largest
    queries = bench.asked_of(corpus)
    count = len(bench.files(corpus))
    shapes = {
        "docmux": [bench.source(corpus)],
        "one 10 MB file": _one_file(bench, corpus, 10),
    }
    columns = {label: list(_docmux(bench, sources, queries)) for label, sources in shapes.items()}
    if bench.peer("qmd"):
        columns["qmd"] = list(_qmd(bench, corpus, queries))
    table(f"Speed on {corpus} ({count:,} files)", ["", *columns], zip(ROWS, *columns.values(), strict=True))
    if bench.before:
        ratios = [_beside_before(bench, sources, queries) for sources in shapes.values()]
        rows = ("Cold index", "Peak memory", "Warm start to first answer", "Search median")
        table(
            "As a share of the earlier release's (target 1)", ["", *shapes], zip(rows, *ratios, strict=True)
        )

    with docmux(bench.config("speed", shapes["docmux"])) as server:
        sizes = []
        for number, each in enumerate(islice(cycle(queries), CALLS), 1):
            server.text("search_all", query=each.query)
            if number % (CALLS // 10) == 0:
                sizes.append([number, psutil.Process(server.process.pid).memory_info().rss / 1e6])
    table("Memory over many searches", ["Calls", "MB"], sizes)


def _one_file(bench: Bench, corpus: str, size: int) -> list[dict[str, Any]]:
    folder = bench.work / f"file-{size}"
    folder.mkdir(exist_ok=True)
    with (folder / "all.md").open("wb") as joined:
        for file in bench.files(corpus)[::10]:
            if joined.tell() < size * 10**6:
                joined.write(file.read_bytes() + b"\n\n")
    return [tree("file", folder)]


def _docmux(bench: Bench, sources: list[dict[str, Any]], queries: list[Labelled]) -> Iterator[float]:
    cache = bench.work / "cold"
    shutil.rmtree(cache, ignore_errors=True)
    config = bench.config("speed", sources, cache=cache.name)
    yield from measure([*DOCMUX, "index", *config])
    yield megabytes(cache)
    starts = []
    for _ in range(STARTS):
        # In turns, as the machine's speed drifts.
        bare = _bare()
        with Stdio([*DOCMUX, "serve", *config]) as server:
            server.text("search_all", query=queries[0].query)
            starts.append((bare, server.handshake, time.perf_counter() - server.started))
    yield from map(statistics.median, zip(*starts, strict=True))
    with Stdio([*DOCMUX, "serve", *config]) as server:
        yield from latencies(lambda each: server.text("search_all", query=each.query), queries)
        yield from _idle(server)


def _beside_before(bench: Bench, sources: list[dict[str, Any]], queries: list[Labelled]) -> Iterator[float]:
    programs = {"now": DOCMUX, "before": [bench.before]}

    def command(name: str, verb: str) -> list[Any]:
        return [*programs[name], verb, *bench.config(name, sources, cache=f"cache-{name}")]

    def cold(name: str) -> tuple[float, float]:
        shutil.rmtree(bench.work / f"cache-{name}", ignore_errors=True)
        return measure(command(name, "index"))

    def start(name: str) -> float:
        with Stdio(command(name, "serve")) as server:
            server.text("search_all", query=queries[0].query)
            return time.perf_counter() - server.started

    def search(server: Stdio, each: Labelled) -> float:
        started = time.perf_counter()
        server.text("search_all", query=each.query)
        return time.perf_counter() - started

    pairs = [(cold("now"), cold("before")) for _ in range(COLD_RUNS)]
    yield from (statistics.median(now[each] / before[each] for now, before in pairs) for each in (0, 1))
    yield ratio(lambda: start("now"), lambda: start("before"), 4 * STARTS)
    with Stdio(command("now", "serve")) as now, Stdio(command("before", "serve")) as before:
        yield statistics.median(search(now, each) / search(before, each) for each in queries * 3)


def _qmd(bench: Bench, corpus: str, queries: list[Labelled]) -> Iterator[float | None]:
    yield from bench.index_with_qmd(corpus)
    yield megabytes(Path(bench.qmd_home(corpus)["HOME"]))
    with bench.qmd(corpus) as server:
        ask_qmd(server, queries[0])
        yield from (None, server.handshake, time.perf_counter() - server.started)
        yield from latencies(lambda each: ask_qmd(server, each), queries)
        yield from _idle(server)


def _bare() -> float:
    with Stdio([sys.executable, Path(__file__).with_name("bare_server.py")]) as server:
        return server.handshake


def _idle(server: Stdio) -> tuple[float, float, float]:
    parent = psutil.Process(server.process.pid)
    family = [parent, *parent.children(recursive=True)]
    time.sleep(3)
    before = sum(sum(each.cpu_times()[:2]) for each in family)
    time.sleep(IDLE_SECONDS)
    used = sum(sum(each.cpu_times()[:2]) for each in family) - before
    memory = [each.memory_info() for each in family]
    resident = sum(each.rss for each in memory) / 1e6
    return 100 * used / IDLE_SECONDS, resident, resident - sum(each.shared for each in memory) / 1e6
