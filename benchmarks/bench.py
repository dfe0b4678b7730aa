"""What the benchmarks share: the data, the servers under test, and the printing of tables."""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil

from benchmarks.stdio import Stdio

DOCMUX = [sys.executable, "-P", "-m", "docmux"]
# An installed program has its bytecode, and a checkout must not be timed without.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@dataclass(frozen=True)
class Labelled:
    file: str
    corpus: str
    kind: str
    query: str
    pages: list[str]
    heading: str = ""
    also: tuple[str, ...] = ()


@dataclass
class Bench:
    corpora: Path
    query_folder: Path
    peers: Path | None
    work: Path
    projects: Sequence[Path] = ()
    clones: Path | None = None
    before: Path | None = None
    """The program of an earlier release, to measure against."""
    questions: Sequence[tuple[Path, Path]] = ()
    """Each folder of questions, with the folder that holds their projects."""

    @cached_property
    def queries(self) -> list[Labelled]:
        return [
            Labelled(
                file.stem,
                row["corpus"],
                row["kind"],
                row["query"],
                row["pages"],
                row.get("heading", ""),
                tuple(row.get("also", ())),
            )
            for file in sorted(self.query_folder.glob("*.jsonl"))
            for row in map(json.loads, file.read_text(encoding="utf-8").splitlines())
        ]

    @cached_property
    def names(self) -> list[str]:
        return sorted({each.corpus for each in self.queries})

    @cached_property
    def largest(self) -> str:
        return max(self.names, key=lambda name: len(self.files(name)))

    def files(self, corpus: str) -> list[Path]:
        return sorted(path for path in (self.corpora / corpus).rglob("*.md") if path.is_file())

    def asked_of(self, corpus: str) -> list[Labelled]:
        return [each for each in self.queries if each.corpus == corpus]

    def is_book(self, corpus: str) -> bool:
        return (self.corpora / corpus / "book.toml").exists()

    def is_markdown(self, corpus: str) -> bool:
        return not (self.corpora / corpus / "docs/conf.py").exists()

    def source(self, corpus: str) -> dict[str, Any]:
        folder = self.corpora / corpus
        is_recognised = self.is_book(corpus) or not self.is_markdown(corpus)
        return {"name": corpus, "path": str(folder)} if is_recognised else tree(corpus, folder)

    def config(
        self, label: str, sources: list[dict[str, Any]], cache: str = "cache", **more: Any
    ) -> list[str]:
        """Write a config, and return the arguments that name it."""
        file = self.work / f"{label}.yaml"
        file.write_text(json.dumps({"cache_dir": cache, "sources": sources} | more))
        return ["--config", str(file)]

    def copy(self, corpus: str, label: str, place: Callable[[int], str | None]) -> list[dict[str, Any]]:
        """Deal a corpus's files out among folders, by their number, and return a source for each folder."""
        top = self.work / label
        shutil.rmtree(top, ignore_errors=True)
        for number, file in enumerate(self.files(corpus)):
            if name := place(number):
                target = top / name / file.relative_to(self.corpora / corpus)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)
        return [tree(folder.name, folder) for folder in sorted(top.iterdir())]

    def peer(self, name: str) -> str | None:
        return shutil.which(name, path=self.peers.resolve() / "node_modules/.bin" if self.peers else None)

    def qmd_home(self, corpus: str) -> dict[str, str]:
        home = self.work / "qmd" / corpus
        return {"HOME": str(home), "XDG_CACHE_HOME": str(home), "XDG_CONFIG_HOME": str(home)}

    def index_with_qmd(self, corpus: str) -> tuple[float, float]:
        home = Path(self.qmd_home(corpus)["HOME"])
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(parents=True)
        command = [self.peer("qmd"), "collection", "add", self.corpora / corpus, "--name", corpus]
        return measure(command, self.qmd_home(corpus))

    def qmd(self, corpus: str) -> Stdio:
        if not os.path.exists(self.qmd_home(corpus)["HOME"]):
            self.index_with_qmd(corpus)
        return Stdio([self.peer("qmd"), "mcp"], self.qmd_home(corpus))


def tree(name: str, folder: Path) -> dict[str, Any]:
    return {"name": name, "type": "acdc", "path": str(folder), "include": ["**/*.md"]}


def docmux(config: list[str]) -> Stdio:
    """A server whose index is whole."""
    subprocess.run([*DOCMUX, "index", *config], check=True, capture_output=True)
    return Stdio([*DOCMUX, "serve", *config])


def ask_qmd(server: Stdio, each: Labelled) -> dict[str, Any]:
    searches = [{"type": "lex", "query": each.query}]
    return server.call("query", searches=searches, rerank=False, collections=[each.corpus], limit=10)


def measure(command: list[Any], env: dict[str, str] | None = None) -> tuple[float, float]:
    """A command's seconds, and the peak of resident megabytes over all its processes."""
    started, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    process = psutil.Popen(command, stdout=quiet, stderr=quiet, env=os.environ | (env or {}))
    while True:
        with suppress(psutil.Error):
            peak = max(
                peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
            )
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.2):
                raise RuntimeError(f"{command} failed")
            return time.perf_counter() - started, peak / 1e6


def ratio(ours: Callable[[], float], theirs: Callable[[], float], runs: int) -> float:
    """The median over pairs, as the machine's speed drifts. Either may go first, as its cores can differ too."""
    chance, ratios = random.Random(0), []
    for _ in range(runs):
        seconds = {each: each() for each in chance.sample([ours, theirs], 2)}
        ratios.append(seconds[ours] / seconds[theirs])
    return statistics.median(ratios)


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def latencies(ask: Callable[[Labelled], object], queries: Sequence[Labelled]) -> tuple[float, float]:
    """The median and 95th percentile in milliseconds, over two passes after one to warm up."""
    times = []
    for each in [*queries] * 3:
        started = time.perf_counter()
        ask(each)
        times.append(1000 * (time.perf_counter() - started))
    return percentiles(times[len(queries) :])


def percentiles(times: Sequence[float]) -> tuple[float, float]:
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.{3 if value < 1.995 else 1 if value < 100 else 0}f}"
        return "" if value is None else str(value)

    print(f"\n## {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(map(cell, row))} |", flush=True)
