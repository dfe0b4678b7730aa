"""Real projects' installed packages: how soon they serve, how well names are found, and what they cost."""

import json
import os
import re
import shutil
import statistics
import subprocess
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.bench import DOCMUX, Bench, Labelled, docmux, latencies, measure, table
from benchmarks.ranking import ask_docmux, mrr
from benchmarks.stdio import Stdio

SEED = 1
NAMES = 300
STARTS = 5
FIRST_QUESTIONS = {"httpx": "httpx.Client.stream", "fastify": "fastify onRequest hook"}
ROWS = (
    "Handshake, beside that with no packages (target 1.1)",
    "Empty cache to the first answer about a package, s (10)",
    "Cold index, s (90)",
    "Peak memory, MB (800)",
    "A copy of the project, share of that time (0.25)",
    "Files that the copy converts (0)",
    "Names sampled",
    "Share that give their own section first (0.95)",
    "Median search, beside that on the largest corpus (2)",
)


def run(bench: Bench) -> None:
    with docmux(bench.config("largest", [bench.source(bench.largest)])) as server:
        yardstick = _median_search(server, bench.asked_of(bench.largest))
    columns = {each.name: list(_figures(bench, each, yardstick)) for each in bench.projects}
    table("Packages", ["", *columns], zip(ROWS, *columns.values(), strict=True))
    for project in filter(is_python, bench.projects):
        alone = mrr(ask_docmux(bench, "uv", [bench.source("uv")]))
        beside = mrr(ask_docmux(bench, "uv", [bench.source("uv"), deps(project)], cache=cache_of(project)))
        header = ["Alone", f"Beside the packages of {project.name}"]
        table("MRR@10 on uv (it may fall by 0.03)", header, [[alone, beside]])


def deps(project: Path) -> dict[str, Any]:
    return {"name": "deps", "type": "packages", "path": str(project)}


def cache_of(project: Path) -> str:
    return f"cache-{project.name}"


def is_python(project: Path) -> bool:
    return (project / "pyproject.toml").exists()


def copy_of(project: Path, place: Path) -> Path:
    shutil.rmtree(place, ignore_errors=True)
    return shutil.copytree(project, place, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))


def _figures(bench: Bench, project: Path, yardstick: float) -> Iterator[float | None]:
    cache = bench.work / cache_of(project)
    config = bench.config("packages", [deps(project)], cache=cache.name)
    packages = declared(project)
    shutil.rmtree(cache, ignore_errors=True)
    question = next((text for name, text in FIRST_QUESTIONS.items() if name in packages), packages[0])
    with Stdio([*DOCMUX, "serve", *config]) as server:
        while not re.search(r"^1\. ", server.text("search_all", query=question), re.M):
            pass
        first_answer = time.perf_counter() - server.started
    shutil.rmtree(cache, ignore_errors=True)
    seconds, megabytes = measure([*DOCMUX, "index", *config])
    yield from (_handshakes(bench, project), first_answer, seconds, megabytes)

    before = _converted(cache)
    copy = copy_of(project, bench.work / "copy")
    yield measure([*DOCMUX, "index", *bench.config("copy", [deps(copy)], cache=cache.name)])[0] / seconds
    yield len(_converted(cache) - before)

    names = _sample(project, packages)
    with docmux(config) as server:
        missed = [name for name in names if not _gives_own_section(server, name)]
        print(f"Missed in {project.name}: {' '.join(missed)}")
        yield from (len(names), 1 - len(missed) / len(names))
        yield _median_search(server, bench.asked_of(bench.largest)) / yardstick


def declared(project: Path) -> list[str]:
    if is_python(project):
        listed = tomllib.loads((project / "pyproject.toml").read_text())["project"]["dependencies"]
        return [re.split(r"[^\w-]", each)[0] for each in listed]
    return list(json.loads((project / "package.json").read_text())["dependencies"])


def _handshakes(bench: Bench, project: Path) -> float:
    own = bench.source("uv")
    configs = [
        bench.config(f"start-{len(sources)}", sources, cache=cache_of(project))
        for sources in ([own], [own, deps(project)])
    ]
    ratios = []
    for _ in range(STARTS):
        # In turns, as the machine's speed drifts.
        without, with_packages = map(_handshake, configs)
        ratios.append(with_packages / without)
    return statistics.median(ratios)


def _handshake(config: list[str]) -> float:
    with Stdio([*DOCMUX, "serve", *config]) as server:
        return server.handshake


def _converted(cache: Path) -> set[tuple[Path, int]]:
    return {(file, file.stat().st_mtime_ns) for file in cache.glob("indexes/*/converted/*")}


def _sample(project: Path, packages: list[str]) -> list[str]:
    here = Path(__file__).parent
    if is_python(project):
        python = project / ".venv" / ("Scripts/python" if os.name == "nt" else "bin/python")
        command = [python, "-I", here / "names_in_python.py"]
    else:
        command = ["node", here / "names_in_node.js"]
    return subprocess.check_output(
        [*command, str(SEED), str(NAMES), *packages], cwd=project, text=True
    ).split()


def _gives_own_section(server: Stdio, name: str) -> bool:
    """Whether the first hit is the section that the name, as a fragment of its document, reads."""
    first = re.search(r"^1\. ([^\s#]+)#([^\s~]+)", server.text("search_all", query=name, limit=1), re.M)
    if not first:
        return False
    reply = server.call("read_uri", uri=f"{first[1]}#{name}", length=1)
    return reply["content"][0]["text"].startswith(f"{first[1]}#{first[2]} ")


def _median_search(server: Stdio, queries: list[Labelled]) -> float:
    return latencies(lambda each: server.text("search_all", query=each.query), queries)[0]
