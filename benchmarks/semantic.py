"""Hybrid search beside keyword search: what it gains and what it costs."""

import psutil

from benchmarks.bench import DOCMUX, Bench, ask_qmd, docmux, latencies, measure, megabytes, table
from benchmarks.ranking import ask_docmux, report

MODES = {"keyword": {"semantic": False}, "hybrid": {"semantic": True}}


def run(bench: Bench) -> None:
    corpus = bench.largest
    queries = bench.asked_of(corpus)
    costs = []
    for mode, search in MODES.items():
        config = bench.config(corpus, [bench.source(corpus)], cache=mode, search=search)
        row = [mode, *measure([*DOCMUX, "index", *config]), megabytes(bench.work / mode)]
        with docmux(config) as server:
            row += latencies(lambda each, server=server: server.text("search_all", query=each.query), queries)
            costs.append([*row, psutil.Process(server.process.pid).memory_info().rss / 1e6])
    if bench.peer("qmd"):
        with bench.qmd(corpus) as server:
            costs.append(
                [
                    "qmd, keyword",
                    None,
                    None,
                    None,
                    *latencies(lambda each: ask_qmd(server, each), queries),
                    None,
                ]
            )
    header = ["", "Index, s", "Peak MB", "On disk, MB", "Median, ms", "95th percentile, ms", "Serving, MB"]
    table(f"Cost on {corpus}", header, costs)

    systems = {
        mode: [
            each
            for name in bench.names
            for each in ask_docmux(bench, name, [bench.source(name)], cache=mode, search=search)
        ]
        for mode, search in MODES.items()
    }
    report("Ranking with embeddings", systems)
    english = {
        mode: [each for each in answers if not each.asked.corpus.endswith("-ja")]
        for mode, answers in systems.items()
    }
    report("The same, on the English corpora", english)
