"""`list_structure`, `read_content` and `search_content`."""

import os
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from docmux import (
    DocmuxError,
    Hit,
    Library,
    Model,
    Mount,
    Offset,
    OneSource,
    OutsideRootError,
    SourceNames,
    Tool,
    page,
    page_items,
    to_json,
    unknown_name,
    unused_arguments,
)
from docmux_mdbook.book import Book
from docmux_mdbook.includes import ROOTS_CURE
from docmux_mdbook.summary import SummaryItem

DEFAULT_RESULTS = 10
MAX_RESULTS = 100
MATCHES = 3
CONTEXT = 50

# Comments and link targets, which are not searched. Code is matched only to be kept.
_UNSEEN = re.compile(r"(?P<code>```.*?(?:```|\Z)|`[^`\n]*`)|<!--.*?(?:-->|\Z)|\]\([^()\s]*\)", re.S)


class ListStructure(Model):
    source: OneSource = ""
    offset: Offset = 0


class ReadContent(Model):
    path: str = Field(description="Relative to the book's source folder, such as guide/intro.md.")
    source: OneSource = ""
    offset: Offset = 0


class SearchContent(Model):
    query: str = Field(description="The words to look for.")
    maxResults: int = Field(DEFAULT_RESULTS, ge=1, description="How many chapters, 1 to 100. Default 10.")
    source: SourceNames = ""
    offset: Offset = 0


def list_structure(library: Library, call: ListStructure) -> str:
    book = library.choose(call.source, "mdbook").source_as(Book)
    about = book.table.model_dump(exclude={"description"})

    def reply(items: Sequence[SummaryItem], more: int | None) -> str:
        return to_json(about | {"chapters": _tree(items)} | _next(more))

    return page_items(book.items, call.offset, reply, library.budget())


def read_content(library: Library, call: ReadContent) -> str:
    def holds(mount: Mount) -> bool:
        with suppress(DocmuxError):
            return bool(_locate(mount.source_as(Book), call.path))
        return False

    mount = library.choose(call.source, "mdbook", holds, call.path)
    path, file = _locate(mount.source_as(Book), call.path)
    text, status = mount.load(path).text, file.stat()
    modified = datetime.fromtimestamp(status.st_mtime, UTC).isoformat(timespec="milliseconds")
    metadata = {"size": status.st_size, "lastModified": modified.replace("+00:00", "Z")}

    def reply(content: str, more: int | None) -> str:
        return to_json({"path": call.path, "content": content, "metadata": metadata} | _next(more))

    return page(text, call.offset, reply, budget=library.budget())


def search_content(library: Library, call: SearchContent) -> str:
    found = library.search(
        call.query, library.select(call.source, "mdbook"), min(call.maxResults, MAX_RESULTS)
    )
    results = []
    for hit in found.hits:
        with suppress(DocmuxError):  # Removed since it was indexed.
            results.append(_result(library, hit))
    notes = {"notes": found.remarks} if found.remarks else {}

    def reply(shown: Sequence[object], more: int | None) -> str:
        return to_json(
            {"query": call.query, "totalMatches": len(shown), "results": shown} | notes | _next(more)
        )

    return page_items(results, call.offset, reply, library.budget(large=call.maxResults > DEFAULT_RESULTS))


def _next(offset: int | None) -> dict[str, Any]:
    return {} if offset is None else {"nextOffset": offset}


def _tree(items: Sequence[SummaryItem]) -> list[dict[str, Any]]:
    top: list[dict[str, Any]] = []
    parents: list[dict[str, Any]] = []
    for item in items:
        node: dict[str, Any] = {"title": item.title, "path": item.path, "level": item.level}
        while parents and parents[-1]["level"] >= item.level:
            parents.pop()
        (parents[-1].setdefault("children", []) if parents else top).append(node)
        if item.kind == "chapter":
            parents.append(node)
        elif item.kind == "part":
            node["kind"] = "part"
    return top


def _locate(book: Book, given: str) -> tuple[str, Path]:
    """A file under the source folder: its path from there, and its real place."""
    path = posixpath.normpath(given.replace("\\", "/"))
    # A chapter may be a link to a file elsewhere in the book's folders, such as its README.
    is_chapter = path in book.trails and not path.startswith(("../", "/"))
    if not posixpath.isabs(path):
        with suppress(OutsideRootError):
            file = book.root.resolve(book.file(path))
            if is_chapter or file.is_relative_to(book.root.resolve(book.table.src)):
                if not os.path.exists(file):
                    raise DocmuxError(f"file not found: {unknown_name('path', path, book.trails, 3)}")
                return path, file
    cure = ROOTS_CURE if is_chapter else "give a path inside it"
    raise DocmuxError(f"{given}: is outside the book's source folder; {cure}")


def _result(library: Library, hit: Hit) -> dict[str, Any]:
    mount = library.choose(hit.uri.source, "mdbook")
    text = mount.load(hit.path).text
    spans = hit.matcher.matches(_UNSEEN.sub(lambda found: found["code"] or " " * len(found[0]), text))
    matches: list[dict[str, object]] = []
    while spans and len(matches) < MATCHES:
        best = spans[hit.matcher.best(spans, CONTEXT)]
        start, end = max(best.start - CONTEXT, 0), best.end + CONTEXT
        snippet = ("..." if start else "") + text[start:end] + ("..." if end < len(text) else "")
        matches.append({"snippet": snippet, "position": best.start})
        spans = [span for span in spans if span.end <= start or span.start >= end]
    source = {"source": mount.name} if len(library.of_type("mdbook")) > 1 else {}
    return source | {
        "path": hit.path,
        "title": mount.source_as(Book).trails.get(hit.path, [hit.passage.title])[-1],
        "score": round(1 / (1 + hit.score), 4),
        "matchCount": len(matches),
        "matches": matches,
    }


def tools(library: Library) -> list[Tool]:
    tool = partial(Tool, unlisted=unused_arguments(library, "mdbook"), error_prefix="Error: ")
    return [
        tool(
            "list_structure",
            "An mdBook's title, authors and table of contents, as JSON.",
            ListStructure,
            partial(list_structure, library),
            superseded_by="list_sources",
        ),
        tool(
            "read_content",
            "Read a chapter of an mdBook, includes expanded, or another text file beside it, as JSON.",
            ReadContent,
            partial(read_content, library),
            superseded_by="read_uri",
        ),
        tool(
            "search_content",
            "Search an mdBook's chapters, forgiving typos. JSON, best first; a lower score is better.",
            SearchContent,
            partial(search_content, library),
            superseded_by="search_all",
        ),
    ]
