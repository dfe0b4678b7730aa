"""MRR@10, hit@5, the right section and reply size, each corpus searched alone."""

import json
import re
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import unquote

from benchmarks.bench import Bench, Labelled, ask_qmd, docmux, latencies, table
from benchmarks.stdio import Stdio


@dataclass(frozen=True)
class Answer:
    asked: Labelled
    pages: list[str]
    size: int
    trails: Sequence[list[str]] = ()
    """The headings that lead to each hit."""

    @property
    def has_section(self) -> bool:
        """Whether the labelled section, or one directly under it, is among the first three hits."""
        wanted, page = _letters(self.asked.heading), _key(self.asked.pages[0])
        return any(
            _key(path) == page and any(_is_heading(step, wanted) for step in trail[-2:])
            for path, trail in zip(self.pages[:3], self.trails, strict=False)
        )

    @property
    def reciprocal_rank(self) -> float:
        right = set(map(_key, self.asked.pages))
        pages = list(dict.fromkeys(map(_key, self.pages)))[:10]
        return next((1 / rank for rank, page in enumerate(pages, 1) if page in right), 0)


def _key(path: str) -> str:
    """Servers differ in how they spell a path: qmd changes its case and punctuation."""
    return re.sub(r"[^\w/]+|_+", "-", path.lower().removesuffix(".md").removeprefix("src/"))


def _letters(heading: str) -> str:
    return re.sub(r"^:\w+:|\{ *#.*\}|[\W_]", "", heading.lower())


def _is_heading(shown: str, wanted: str) -> bool:
    """An API entry is shown under its full name."""
    return _letters(shown) == wanted or ("." in shown and _letters(shown).endswith(wanted))


def ask_docmux(bench: Bench, corpus: str, sources: list[dict[str, Any]], **settings: Any) -> Iterator[Answer]:
    with docmux(bench.config(corpus, sources, **settings)) as server:
        yield from (_answer(server, replace(each, also=())) for each in bench.asked_of(corpus))


def _answer(server: Stdio, asked: Labelled) -> Answer:
    arguments = {"query": asked.query, "also": asked.also}
    # At most two hits a document while others match, so twenty hold ten documents.
    hits = re.findall(
        r"^\d+\. \S+?://([^#\s]+).*\n   (.*)", server.text("search_all", limit=20, **arguments), re.M
    )
    size = len(server.text("search_all", **arguments).encode())
    return Answer(asked, [unquote(page) for page, _ in hits], size, [trail.split(" > ") for _, trail in hits])


def _search(server: Stdio, reworded: bool, asked: Labelled) -> str:
    return server.text("search_all", query=asked.query, also=asked.also if reworded else [])


def _with_rewordings(bench: Bench) -> None:
    groups: dict[tuple[str, str], list[Answer]] = {}
    times = []
    for corpus in bench.names:
        labelled = [each for each in bench.asked_of(corpus) if each.heading]
        reworded = [each for each in labelled if each.also]
        if not reworded:
            continue
        asked = [(each.kind, replace(each, also=())) for each in labelled]
        asked += [("asked, with also", each) for each in reworded]
        for number, each in enumerate(reworded):
            also, other = list(each.also), reworded[(number + 7) % len(reworded)].also
            also[number % len(also)] = other[number % len(other)]
            asked.append(("asked, one of also swapped", replace(each, also=tuple(also))))
        with docmux(bench.config(corpus, [bench.source(corpus)])) as server:
            for kind, each in asked:
                answer = _answer(server, each)
                for file in (each.file, "all"):
                    groups.setdefault((kind, file), []).append(answer)
            plain, _ = latencies(partial(_search, server, False), reworded)
            fused, _ = latencies(partial(_search, server, True), reworded)
            times.append([corpus, plain, fused, fused / plain])
    rows = [
        [
            *key,
            len(each),
            mrr(each),
            statistics.fmean(a.has_section for a in each),
            int(statistics.median(a.size for a in each)),
        ]
        for key, each in sorted(groups.items())
    ]
    table(
        "Questions with a labelled section", ["", "File", "Queries", "MRR@10", "Section in 3", "Bytes"], rows
    )
    table("Median search, ms", ["", "Plain", "With two rewordings", "Ratio"], times)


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
        systems["qmd"] = [
            each for name in filter(bench.is_markdown, bench.names) for each in _ask_qmd(bench, name)
        ]
    if bench.peer("mdbook-mcp-server"):
        books = filter(bench.is_book, bench.names)
        systems["mdbook-mcp-server"] = [each for name in books for each in _ask_mdbook_server(bench, name)]
    report("Ranking", systems)
    _with_rewordings(bench)
