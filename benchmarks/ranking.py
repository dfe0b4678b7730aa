"""MRR@10, hit@5 and reply size, each corpus searched alone."""

import json
import re
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from benchmarks.bench import Bench, Labelled, ask_qmd, docmux, table
from benchmarks.stdio import Stdio

SPLIT_INTO = 5


@dataclass(frozen=True)
class Answer:
    asked: Labelled
    pages: list[str]
    size: int

    @property
    def reciprocal_rank(self) -> float:
        right = set(map(_key, self.asked.pages))
        pages = list(dict.fromkeys(map(_key, self.pages)))[:10]
        return next((1 / rank for rank, page in enumerate(pages, 1) if page in right), 0)


def _key(path: str) -> str:
    """Servers differ in how they spell a path: qmd changes its case and punctuation."""
    return re.sub(r"[^\w/]+|_+", "-", path.lower().removesuffix(".md").removeprefix("src/"))


def ask_docmux(bench: Bench, corpus: str, sources: list[dict[str, Any]], **settings: Any) -> Iterator[Answer]:
    with docmux(bench.config(corpus, sources, **settings)) as server:
        for each in bench.asked_of(corpus):
            # At most two hits a document, so twenty hold ten documents.
            text = server.text("search_all", query=each.query, limit=20)
            pages = [unquote(address) for address in re.findall(r"^\d+\. \S+?://([^#\s]+)", text, re.M)]
            yield Answer(each, pages, len(server.text("search_all", query=each.query).encode()))


def _ask_qmd(bench: Bench, corpus: str) -> Iterator[Answer]:
    with bench.qmd(corpus) as server:
        for each in bench.asked_of(corpus):
            reply = ask_qmd(server, each)
            found = reply.get("structuredContent", {}).get("results", [])
            pages = [hit["file"].removeprefix("qmd://").partition("/")[2] for hit in found]
            yield Answer(each, pages, len(json.dumps(found, ensure_ascii=False).encode()))


def _ask_mdbook_server(bench: Bench, corpus: str) -> Iterator[Answer]:
    with Stdio(
        [bench.peer("mdbook-mcp-server")], {"MDBOOK_ROOT_PATH": str(bench.corpora / corpus)}
    ) as server:
        for each in bench.asked_of(corpus):
            text = server.text("search_content", query=each.query)
            yield Answer(each, [hit["path"] for hit in json.loads(text)["results"]], len(text.encode()))


def mrr(answers: Iterable[Answer]) -> float:
    return statistics.fmean(each.reciprocal_rank for each in answers)


def report(title: str, systems: dict[str, list[Answer]]) -> None:
    first = next(iter(systems.values()))
    groups = [
        (field, value)
        for field in ("file", "kind")
        for value in sorted({getattr(each.asked, field) for each in first})
    ]
    rows = []
    for field, value in [*groups, (None, "all")]:
        row: list[object] = [value]
        for answers in systems.values():
            chosen = [each for each in answers if not field or getattr(each.asked, field) == value]
            if chosen:
                hits = statistics.fmean(each.reciprocal_rank >= 1 / 5 for each in chosen)
                row += [mrr(chosen), hits, int(statistics.median(each.size for each in chosen))]
            else:
                row += [None] * 3
        rows.append(row)
    table(title, ["", *(text for name in systems for text in (f"{name} MRR@10", "hit@5", "bytes"))], rows)


def run(bench: Bench) -> None:
    systems = {
        "docmux": [each for name in bench.names for each in ask_docmux(bench, name, [bench.source(name)])]
    }
    if bench.peer("qmd"):
        systems["qmd"] = [each for name in bench.names for each in _ask_qmd(bench, name)]
    if bench.peer("mdbook-mcp-server"):
        books = filter(bench.is_book, bench.names)
        systems["mdbook-mcp-server"] = [each for name in books for each in _ask_mdbook_server(bench, name)]
    report("Ranking", systems)

    rows = []
    for name in bench.names:
        whole = bench.copy(name, "whole", lambda _: "all")
        count = len(bench.files(name))
        # Neighbours stay together, so that each source has its own subjects, as real ones do.
        split = bench.copy(name, "split", lambda number, count=count: f"part{number * SPLIT_INTO // count}")
        rows.append([name, mrr(ask_docmux(bench, name, whole)), mrr(ask_docmux(bench, name, split))])
    table("MRR@10 of the same files in one source and in several", ["", "one", str(SPLIT_INTO)], rows)
