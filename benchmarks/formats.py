"""How well and how quickly other formats become Markdown.

It needs the corpus `django`. Ids are checked against the Sphinx site in $SPHINX_HTML, by default that of
Debian's python3-doc, and ranking against `pandoc`; either is left out if it is missing.
"""

import html
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from docutils.frontend import get_default_settings
from docutils.parsers.rst import Parser
from docutils.utils import new_document

from benchmarks.bench import DOCMUX, Bench, docmux, table, tree
from benchmarks.ranking import ask_docmux, mrr
from docmux import Conversion, Outline, Root
from docmux.hooks.host import Plugins

FORMATS = Plugins().formats
CORPUS = "django"
READS = 200
PARTS_AT_1X = 300

_RAW_MARKUP = re.compile(r"^[ >]*\.\. (?:[\w:-]+::|_[^:\n]+:)|:[\w-]+:\\?`|\\`_", re.M)
_CODE = re.compile(r"^[ >]*(?:(?:-|\d+\.) )*(`{3,}).*?^[ >]*\1$|(?<![\\:])(`+)[^\n]*?\2", re.M | re.S)
_SECTION = re.compile(
    r'<section id="([^"]+)">\s*(?:<span id="[^"]*"></span>)*<h\d>(.*?)<a class="headerlink"'
)

# One part of a page in each format. `%d` keeps the parts distinct.
_RST = ".. _part-%d:\n\nPart\n====\n\nSee :ref:`part-0`.\n\n- one\n- ``two``\n\n.. function:: f(x)\n\n   Text.\n\n"
_HTML = '<h2 id="part-%d">Part</h2><p>See <a href="#part-0">it</a>.</p><ul><li>one</li></ul><pre>f(x)</pre>'
_PYTHON = 'def f%d(x: int = 1) -> str:\n    """Text.\n\n    Args:\n        x: More.\n    """\n\n\n'
_TYPESCRIPT = "/** Text.\n * @param x More. */\nexport declare function f%d(x: number): string;\n"


def run(bench: Bench) -> None:
    folder = bench.corpora / CORPUS
    pages = sorted(str(path.relative_to(folder)) for path in folder.glob("docs/**/*.txt"))
    pages.remove("docs/requirements.txt")
    source = {"name": CORPUS, "path": str(folder)}
    convert = _converter(folder)
    texts = {page: convert(page) for page in pages}
    rows = [
        ["Sections with raw markup, %", _raw_share(list(texts.values())), "under 1"],
        *_ids(Path(os.environ.get("SPHINX_HTML", "/usr/share/doc/python3/html"))),
        *_index_cost(bench, source, [folder / page for page in pages]),
        *_read_cost(bench, source, *max(texts.items(), key=lambda each: len(each[1]))),
        *_ranking(bench, source, folder, pages),
    ]
    table("reStructuredText", ["", "Measured", "Target"], rows)
    table("CPU seconds to convert one file", ["", "1x", "10x", "Ratio"], _growth(bench.work / "growth"))


def _converter(folder: Path) -> Callable[[str], str]:
    root, memo = Root(folder), {}

    def convert(path: str) -> str:
        document = FORMATS.of(path).convert(Conversion(root, path, (), memo, list(FORMATS)))
        return document.text if document else ""

    return convert


def _raw_share(texts: list[str]) -> float:
    sections = [
        outline.slice(each.start, each.end) for outline in map(Outline, texts) for each in outline.sections
    ]
    return 100 * statistics.fmean(bool(_RAW_MARKUP.search(_CODE.sub("", each))) for each in sections)


def _ids(site: Path) -> Iterator[list[object]]:
    """An id counts only if it reads a section with the heading that the site shows under it."""
    if not site.is_dir():
        return
    converters = {".html": _converter(site), ".rst.txt": _converter(site / "_sources")}
    for suffix, convert in converters.items():
        if not FORMATS.of(suffix):
            continue
        right = []
        for file in sorted((site / "_sources").rglob("*.rst.txt")):
            page = str(file.relative_to(site / "_sources")).removesuffix(".rst.txt")
            if not (site / f"{page}.html").exists():
                continue
            outline = Outline(convert(page + suffix))
            for id, heading in _SECTION.findall((site / f"{page}.html").read_text(encoding="utf-8")):
                found = outline.find(id)
                title = html.unescape(re.sub(r"<[^>]*>", "", heading))
                right.append(bool(found) and _words(found.blocks[0].text) == _words(title))
        yield [
            f"Of {len(right):,} section ids, those that resolve in {suffix}, %",
            100 * statistics.fmean(right),
            "98",
        ]


def _words(heading: str) -> str:
    """Its letters alone, since a site adds numbers and typographic marks."""
    return re.sub(r"[\W\d_]", "", heading)


def _index_cost(bench: Bench, source: dict[str, str], files: list[Path]) -> Iterator[list[object]]:
    settings = get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.syntax_highlight = "none"
    started = time.process_time()
    for file in files:
        Parser().parse(file.read_text(encoding="utf-8"), new_document(file.name, settings))
    bare = time.process_time() - started

    shutil.rmtree(bench.work / "cold", ignore_errors=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [*DOCMUX, "index", *bench.config("cold", [source], "cold")], check=True, capture_output=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cold = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    yield ["Docutils' bare parse, CPU s", bare, None]
    yield ["Cold index, CPU s", cold, None]
    yield ["Ratio", cold / bare, "at most 1.5"]


def _read_cost(bench: Bench, source: dict[str, str], page: str, text: str) -> Iterator[list[object]]:
    folder = bench.work / "twin"
    folder.mkdir(exist_ok=True)
    (folder / "page.md").write_text(text, encoding="utf-8")
    sections = Outline(text).sections
    times: dict[str, list[float]] = {f"{CORPUS}://{page}": [], "twin://page": []}
    with docmux(bench.config("reads", [source, tree("twin", folder)], "cold")) as server:
        for number in range(READS):
            for uri, each in times.items():
                started = time.perf_counter()
                server.text("read_uri", uri=f"{uri}#{sections[number % len(sections)].fragment}")
                each.append(1000 * (time.perf_counter() - started))
    converted, markdown = map(statistics.median, times.values())
    yield [f"A read from {page}, ms", converted, None]
    yield ["From the same text as Markdown, ms", markdown, None]
    yield ["Ratio", converted / markdown, "at most 3"]


def _ranking(bench: Bench, source: dict[str, str], folder: Path, pages: list[str]) -> Iterator[list[object]]:
    yield ["MRR@10", mrr(ask_docmux(bench, CORPUS, [source], cache="cold")), "pandoc's, or more"]
    if not shutil.which("pandoc"):
        return
    for page in pages:
        target = bench.work / "pandoc" / f"{page}.md"
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            command = ["pandoc", "--quiet", "--from=rst", "--to=gfm", "-o", target, folder / page]
            subprocess.run(command, check=True)
    yield ["MRR@10 after pandoc", mrr(ask_docmux(bench, CORPUS, [tree(CORPUS, bench.work / "pandoc")])), None]


def _growth(folder: Path) -> Iterator[list[object]]:
    def repeated(part: str) -> Callable[[int], str]:
        return lambda count: "".join(part % number for number in range(count))

    def notebook(count: int) -> str:
        cells = [{"cell_type": "markdown", "source": f"## Part {n}\nText."} for n in range(count)]
        return json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})

    makers = {
        "page.rst": repeated(_RST),
        "page.html": repeated(_HTML),
        "page.ipynb": notebook,
        "module.py": repeated(_PYTHON),
        "index.d.ts": repeated(_TYPESCRIPT),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, make in makers.items():
        if not FORMATS.of(name):
            continue
        times = []
        # The first round only loads the libraries.
        for count in (1, PARTS_AT_1X, 10 * PARTS_AT_1X):
            (folder / name).write_text(make(count), encoding="utf-8")
            convert = _converter(folder)
            started = time.process_time()
            convert(name)
            times.append(time.process_time() - started)
        yield [name, times[1], times[2], times[2] / times[1]]
