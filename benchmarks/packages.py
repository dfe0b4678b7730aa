"""Real projects' installed packages: how soon they answer, and what they cost."""

import json
import re
import shutil
import statistics
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from benchmarks.bench import DOCMUX, Bench, measure, ratio, table
from benchmarks.ranking import ask_docmux, mrr
from benchmarks.stdio import Stdio

RUNS = 3
QUICK_RUNS = 11
IDLE_SECONDS = 20
NAMES = {"pandas": "pandas.read_csv", "django": "django.db.models.QuerySet.filter"}
QUESTIONS = {"pandas": "pandas read a file in chunks", "django": "django lock rows in a transaction"}
COST_ROWS = (
    "Cold index, s",
    "Beside the earlier release (target 0.6)",
    "Peak memory, MB",
    "Beside the earlier release (1)",
    "A copy of the project, share of that time",
    "Handshake, beside the earlier release (1.1)",
    "Packages installed",
    "Idle memory after one question, MB (200)",
    "Packages that the project declares",
    "Idle memory after a question about each, MB",
    "Of that, not mapped files, MB",
    "Idle share of a core (0.01)",
)
SPEED_ROWS = (
    "python -m pydoc NAME, s",
    "Empty cache, handshake to that name, beside it (target 2)",
    "Warm docmux read NAME, beside it (1)",
    "Warm docmux search NAME, beside a bare server's handshake (1)",
    "The same for a question in words (1)",
    "Empty cache to a whole answer in words, s (10)",
)


def run(bench: Bench) -> None:
    columns = {each.name: list(_costs(bench, each)) for each in bench.projects}
    table("The cost of packages", ["", *columns], zip(COST_ROWS, *columns.values(), strict=True))
    asked = [
        (name, each) for each in filter(is_python, bench.projects) for name in NAMES if name in declared(each)
    ]
    columns = {name: list(_speeds(bench, project, name)) for name, project in asked}
    table("The first answer", ["", *columns], zip(SPEED_ROWS, *columns.values(), strict=True))
    for project in [each for each in bench.projects if is_python(each) and "uv" in bench.names][:1]:
        alone = mrr(ask_docmux(bench, "uv", [bench.source("uv")]))
        beside = mrr(ask_docmux(bench, "uv", [bench.source("uv"), deps(project)], cache=cache_of(project)))
        header = ["Alone", f"Beside the packages of {project.name}"]
        table("MRR@10 on uv (it may fall by 0.03)", header, [[alone, beside]])


def deps(project: Path) -> dict[str, Any]:
    return {"name": "deps", "type": "packages", "path": str(project)}


def cache_of(project: Path) -> str:
    return f"cache-{project.name}"


def is_python(project: Path) -> bool:
    return (project / ".venv").exists()


def copy_of(project: Path, place: Path) -> Path:
    shutil.rmtree(place, ignore_errors=True)
    return shutil.copytree(project, place, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))


def declared(project: Path) -> list[str]:
    if not is_python(project):
        return list(json.loads((project / "package.json").read_text())["dependencies"])
    if (project / "pyproject.toml").exists():
        listed = tomllib.loads((project / "pyproject.toml").read_text())["project"]["dependencies"]
    else:
        listed = (project / "requirements.txt").read_text().split()
    return [re.split(r"[^\w-]", each)[0].lower() for each in listed]


def _costs(bench: Bench, project: Path) -> Iterator[float | None]:
    config = bench.config("packages", [deps(project)], cache=cache_of(project))
    old_config = bench.config("packages-before", [deps(project)], cache="cache-before")

    def cold(command: list[Any], cache: str) -> tuple[float, float]:
        shutil.rmtree(bench.work / cache, ignore_errors=True)
        return measure(command)

    # In turns, as the machine's speed drifts.
    runs = []
    for _ in range(RUNS):
        seconds, megabytes = cold([*DOCMUX, "index", *config], cache_of(project))
        old = cold([bench.before, "index", *old_config], "cache-before") if bench.before else None
        runs.append((seconds, old and seconds / old[0], megabytes, old and megabytes / old[1]))
    yield from (each[0] and statistics.median(each) for each in zip(*runs, strict=True))
    copy = bench.config("copy", [deps(copy_of(project, bench.work / "copy"))], cache=cache_of(project))
    yield measure([*DOCMUX, "index", *copy])[0] / seconds
    commands = [*DOCMUX, "serve", *config], [bench.before, "serve", *old_config]
    yield bench.before and ratio(*(partial(_handshake, each) for each in commands), QUICK_RUNS)
    with Stdio(commands[0]) as server:
        process, names = psutil.Process(server.process.pid), declared(project)

        def memory_after(names: list[str]) -> Any:
            for name in names:
                server.text("search_all", query=f"{name} timeout")
            while process.children():
                time.sleep(1)
            return process.memory_info()

        yield from (_installed(project), memory_after(names[:1]).rss / 1e6, len(names))
        memory = memory_after(names[1:])
        yield from (memory.rss / 1e6, (memory.rss - memory.shared) / 1e6)
        yield process.cpu_percent(IDLE_SECONDS) / 100


def _installed(project: Path) -> int:
    """Those that lie inside others are not counted."""
    patterns = ".venv/lib/*/site-packages/*.dist-info", "node_modules/[!@.]*", "node_modules/@*/*"
    return sum(len(list(project.glob(each))) for each in patterns)


def _speeds(bench: Bench, project: Path, package: str) -> Iterator[float]:
    name = NAMES[package]
    warm = bench.config("packages", [deps(project)], cache=cache_of(project))
    cold = bench.config("cold", [deps(project)], cache="cache-cold")

    def from_empty(query: str) -> float:
        shutil.rmtree(bench.work / "cache-cold", ignore_errors=True)
        with Stdio([*DOCMUX, "serve", *cold]) as server:
            started = time.perf_counter()
            while not server.text("search_all", query=query).startswith("1. "):
                pass
            return time.perf_counter() - started

    pydoc = partial(_seconds, [project / ".venv/bin/python", "-m", "pydoc", name])
    bare = partial(_handshake, [sys.executable, Path(__file__).with_name("bare_server.py")])
    yield statistics.median(pydoc() for _ in range(RUNS))
    yield ratio(lambda: from_empty(name), pydoc, QUICK_RUNS)
    yield ratio(lambda: _seconds([*DOCMUX, "read", name, *warm]), pydoc, QUICK_RUNS)
    yield ratio(lambda: _seconds([*DOCMUX, "search", name, *warm]), bare, QUICK_RUNS)
    yield ratio(lambda: _seconds([*DOCMUX, "search", QUESTIONS[package], *warm]), bare, QUICK_RUNS)
    yield statistics.median(from_empty(QUESTIONS[package]) for _ in range(RUNS))


def _seconds(command: list[Any]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def _handshake(command: list[Any]) -> float:
    with Stdio(command) as server:
        return server.handshake
