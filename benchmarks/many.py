"""The same files as one source, as many sources, and as the members of one; and the cost of other files' changes."""

import os
import statistics
import time
from pathlib import Path
from typing import Any

import psutil

from benchmarks.bench import DOCMUX, Bench, docmux, latencies, table
from benchmarks.stdio import Stdio

SOURCES, MEMBERS = 200, 300
STARTS = 3
FOLDERS = 20_000
NOISY_SECONDS = 10

PLUGIN = """
import docmux

class Folder(docmux.Source):
    def __init__(self, path):
        self.root, self.identity = docmux.Root(path), f"{path} {path.stat().st_ctime_ns}"
    def scan(self):
        return self.root.walk(docmux.Globs(["**/*.md"]))
    def load(self, path):
        return docmux.File(self.root, path)

class Shelf(docmux.Source):
    def __init__(self, settings):
        self.path = settings.path
    def scan(self):
        return docmux.Listing()
    def load(self, path):
        raise KeyError(path)
    def members(self):
        return [docmux.Member(each.name, Folder(each)) for each in sorted(self.path.iterdir())]

@docmux.hookimpl
def docmux_source_types():
    return [docmux.SourceType("shelf", Shelf)]
"""


def run(bench: Bench) -> None:
    corpus = bench.largest
    total = len(bench.files(corpus))

    def deal(label: str, parts: int) -> list[dict[str, Any]]:
        return bench.copy(corpus, label, lambda n: None if n % 10 else f"part{n * parts // total}")

    deal("members", MEMBERS)
    shapes = {
        "One source": deal("one", 1),
        f"{SOURCES} sources": deal("sources", SOURCES),
        f"{MEMBERS} members": [{"name": "shelf", "type": "shelf", "path": str(bench.work / "members")}],
    }
    _install_plugin(bench.work / "site")
    rows = [[label, *_measure(bench, sources)] for label, sources in shapes.items()]
    del os.environ["PYTHONPATH"]
    header = [
        "",
        "Warm start to first answer, s",
        "Search median, ms",
        "Most threads",
        "A new file in each, s",
    ]
    table(f"A tenth of {corpus}", header, rows)
    table(f"Other files changing among {FOLDERS:,} folders", ["% of a core"], [[_noise(bench)]])


def _install_plugin(site: Path) -> None:
    info = site / "shelf-1.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (site / "shelf.py").write_text(PLUGIN)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: shelf\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[docmux]\nshelf = shelf\n")
    os.environ["PYTHONPATH"] = str(site)


def _measure(bench: Bench, sources: list[dict[str, Any]]) -> list[float | None]:
    queries, config = bench.asked_of(bench.largest), bench.config("many", sources)
    with docmux(config) as server:
        median, _ = latencies(lambda each: server.text("search_all", query=each.query), queries)
    starts = []
    for _ in range(STARTS):
        with Stdio([*DOCMUX, "serve", *config]) as server:
            server.text("search_all", query=queries[0].query)
            starts.append(time.perf_counter() - server.started)
    with Stdio([*DOCMUX, "serve", *config]) as server:
        server.text("search_all", query=queries[0].query)
        time.sleep(3)
        process = psutil.Process(server.process.pid)
        threads, pending = (
            process.num_threads(),
            [each["name"] for each in sources if each["type"] != "shelf"],
        )
        started = time.perf_counter()
        for each in sources if pending else []:
            Path(each["path"], "new.md").write_text("zyzzyva")
        while pending:
            time.sleep(0.1)
            threads = max(threads, process.num_threads())
            reply = server.text("search_all", query="zyzzyva", source=pending[:50], limit=50)
            pending = [name for name in pending if f" {name}://new" not in reply]
        shown = time.perf_counter() - started if sources[0]["type"] != "shelf" else None
    return [statistics.median(starts), median, threads, shown]


def _noise(bench: Bench) -> float:
    top = bench.work / "noisy"
    for number in range(FOLDERS):
        (top / str(number % 200) / str(number)).mkdir(parents=True, exist_ok=True)
    (top / "a.md").write_text("walrus")
    with docmux(bench.config("noisy", [{"name": "noisy", "path": str(top)}])) as server:
        server.text("search_all", query="walrus")
        time.sleep(5)
        process = psutil.Process(server.process.pid)
        process.cpu_percent()
        for number in range(3 * NOISY_SECONDS):
            (top / "dev.log").write_text(str(number))
            (top / "__pycache__").mkdir()
            (top / "7/scratch").mkdir()
            time.sleep(1 / 6)
            (top / "__pycache__").rmdir()
            (top / "7/scratch").rmdir()
            time.sleep(1 / 6)
        return float(process.cpu_percent())
