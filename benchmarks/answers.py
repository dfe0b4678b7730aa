"""Questions about installed packages: whether the first reply holds the answer, in how many bytes, and how soon."""

import json
import re
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.bench import DOCMUX, Bench, table
from benchmarks.stdio import Stdio

INSTALLED = (".venv", "node_modules")
GREPPED = "timeout"
HEADER = (
    "Questions",
    "First calls answered (target 0.95)",
    "Bytes (1,100)",
    "Bare questions answered (0.75)",
    "Bytes",
    "Median search, ms",
    "Beside grep -rn (0.2)",
)


@dataclass(frozen=True)
class Question:
    id: str
    project: str
    text: str
    arguments: dict[str, Any]
    key: list[str]

    def is_answered_by(self, reply: str) -> bool:
        """Only the hits count: the lines before them may echo the query."""
        first = re.search(r"^1\. \w+://", reply, re.M)
        return bool(first) and all(each in reply[first.start() :] for each in self.key)


def load(folder: Path) -> list[Question]:
    questions, answers, calls = (
        {row["id"]: row for row in map(json.loads, (folder / f"{name}.jsonl").read_text().splitlines())}
        for name in ("questions", "answers", "first-calls")
    )
    return [
        Question(id, row["project"], row["question"], calls[id]["arguments"], answers[id]["must_contain"])
        for id, row in questions.items()
    ]


def server_in(project: Path, cache: Path) -> Stdio:
    """As it is registered: with no config. It waits long enough for any package to be indexed."""
    env = {"DOCMUX_CACHE_DIR": str(cache), "DOCMUX_SEARCH__WAIT_SECONDS": "45", "VIRTUAL_ENV": ""}
    subprocess.run([*DOCMUX, "index"], cwd=project, env=Stdio.environment(env), capture_output=True)
    return Stdio([*DOCMUX, "serve"], env, cwd=project)


def run(bench: Bench) -> None:
    table("Questions about packages", HEADER, [_row(bench, *each) for each in bench.questions])


def _row(bench: Bench, folder: Path, projects: Path) -> list[object]:
    questions = load(folder)
    first, bare, times, ratios = {}, {}, [], []
    for name in sorted({each.project for each in questions}):
        asked = [each for each in questions if each.project == name]
        with server_in(projects / name, bench.work / "cache-questions") as server:
            first |= {each.id: server.text("search_all", **each.arguments) for each in asked}
            bare |= {each.id: server.text("search_all", query=each.text) for each in asked}
            own = [_seconds(lambda each=each: server.text("search_all", **each.arguments)) for each in asked]
        times += own
        if places := [projects / name / each for each in INSTALLED if (projects / name / each).exists()]:
            grep = ["grep", "-rn", GREPPED, *places]
            seconds = min(
                _seconds(lambda grep=grep: subprocess.run(grep, capture_output=True)) for _ in range(3)
            )
            ratios.append(f"{name} {statistics.median(own) / seconds:.2f}")
    row: list[object] = [folder.name]
    for replies in (first, bare):
        missed = [each.id for each in questions if not each.is_answered_by(replies[each.id])]
        print(f"Missed in {folder.name}: {' '.join(missed)}")
        row += [
            1 - len(missed) / len(questions),
            statistics.mean(len(each.encode()) for each in replies.values()),
        ]
    return [*row, 1000 * statistics.median(times), ", ".join(ratios)]


def _seconds(work: Any) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
