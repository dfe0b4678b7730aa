"""Many clients over HTTP on loopback, while files change."""

import asyncio
import random
import re
import subprocess
import time
from pathlib import Path
from typing import Any

import psutil
from mcp import Client

from benchmarks.bench import DOCMUX, Bench, measure, percentiles, table

CLIENTS = 50
SECONDS = 30
EDITS_A_SECOND = 2


def run(bench: Bench) -> None:
    programs = {"docmux": DOCMUX} | ({"before": [str(bench.before)]} if bench.before else {})
    sources = bench.copy(bench.largest, "load", lambda _: "docs")
    rows = [[name, *_measure(bench, program, sources)] for name, program in programs.items()]
    header = [
        "",
        "Cold index, s",
        "Calls",
        "Failed",
        "Calls a second",
        "Median, ms",
        "95th percentile, ms",
        "Server's CPU a call, ms",
    ]
    table(f"{CLIENTS} clients for {SECONDS} s, {EDITS_A_SECOND} edits a second", header, rows)


def _measure(bench: Bench, program: list[str], sources: list[dict[str, Any]]) -> list[float]:
    config = bench.config("load", sources)
    indexing, _ = measure([*program, "index", *config])
    command = [*program, "serve", *config, "--transport", "http", "--port", "0"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            queries = [each.query for each in bench.asked_of(bench.largest)]
            files = sorted(Path(sources[0]["path"]).rglob("*.md"))
            times, failures = asyncio.run(_load(url, queries, files))
            used = sum(server.cpu_times()[:2])
        finally:
            server.terminate()
    return [
        indexing,
        len(times),
        len(failures),
        len(times) / SECONDS,
        *percentiles(times),
        1000 * used / len(times),
    ]


async def _load(url: str, queries: list[str], files: list[Path]) -> tuple[list[float], list[object]]:
    times: list[float] = []
    failures: list[object] = []
    chance = random.Random(0)
    connected = asyncio.Barrier(CLIENTS + 1)

    async def client() -> None:
        async with Client(url) as session:
            await session.call_tool("search_all", {"query": queries[0]})
            await connected.wait()
            end = time.perf_counter() + SECONDS
            while (started := time.perf_counter()) < end:
                try:
                    result = await session.call_tool("search_all", {"query": chance.choice(queries)})
                    failures.extend([result] if result.is_error else [])
                except Exception as error:
                    failures.append(error)
                times.append(1000 * (time.perf_counter() - started))

    async def editor() -> None:
        await connected.wait()
        for number in range(SECONDS * EDITS_A_SECOND):
            with chance.choice(files).open("a") as file:
                file.write(f"\nEdit {number}.\n")
            await asyncio.sleep(1 / EDITS_A_SECOND)

    await asyncio.gather(editor(), *(client() for _ in range(CLIENTS)))
    return times, failures
