"""`search`, `read`, and the prompts of all sources together."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial

from pydantic import Field

from docmux import (
    DocmuxError,
    Hit,
    Library,
    Model,
    Mount,
    Offset,
    OneSource,
    Prompt,
    SourceNames,
    Tool,
    page,
    unused_arguments,
)
from docmux_acdc.settings import TreeSettings
from docmux_acdc.tree import Tree

SNIPPET_SIZE = 240


class Search(Model):
    query: str = Field(description="A question or key words; * matches everything.")
    source: SourceNames = ""
    offset: Offset = 0


class Read(Model):
    uri: str = Field(description="A document's or a chunk's URI, from search.")
    source: OneSource = ""
    offset: Offset = 0


def search(library: Library, call: Search) -> str:
    mounts = {mount.name: mount for mount in library.select(call.source, "acdc")}
    settings = {
        name: mount.settings for name, mount in mounts.items() if isinstance(mount.settings, TreeSettings)
    }
    with_text = {name for name, each in settings.items() if each.result_mode == "content"}
    limit = max(each.max_results for each in settings.values())
    per_document = 2 if with_text else 1
    # One more of each document is asked for, as its best may be passed over below.
    results = library.search(call.query, list(mounts.values()), limit * (per_document + 1), per_document + 1)
    entries: list[str] = []
    shown: Counter[tuple[str, str]] = Counter()
    for hit in results.hits:
        source = hit.uri.source
        if hit.uri.fragment and not hit.passage.text:
            continue  # In the original, a heading with nothing under it is no hit.
        if len(entries) < limit and shown[source, hit.path] < (2 if source in with_text else 1):
            shown[source, hit.path] += 1
            with suppress(DocmuxError):  # Changed since it was indexed.
                entries.append(_entry(mounts[source], hit, source in with_text))
    if entries:
        text = f"Search results for '{call.query}':\n\n" + "".join(entries) + "\n".join(results.remarks)
    else:
        text = "\n".join([f"No results found for '{call.query}'", *results.notes])
    breaks = [text.find(entry) for entry in entries] if library.paged else []
    return page(text, call.offset, budget=library.budget(large=bool(with_text) or limit > 10), breaks=breaks)


def _entry(mount: Mount, hit: Hit, with_text: bool) -> str:
    passage = hit.passage
    trail = " > ".join([mount.source_as(Tree).folder + hit.path, *passage.headings])
    snippet = "".join(
        f"**{text}**" if marked else text for text, marked in hit.snippet(SNIPPET_SIZE).pieces()
    )
    chunk = ""
    if with_text:
        chunk = mount.read(hit.path, hit.uri.fragment, subsections=False).text.rstrip("\n") + "\n\n"
    lines = f" · lines {passage.first_line}-{passage.last_line}" if passage.first_line else ""
    return (
        f"- **{passage.title}** · [{hit.uri}]({hit.uri})\n"
        f"  - {trail}{lines} · score {hit.score:.2f}\n"
        f"  - {snippet}\n\n{chunk}"
    )


def read(library: Library, call: Read) -> str:
    library.select(call.source, "acdc")  # A URI names its source, but a wrong name is still an error.
    excerpt = library.read(call.uri, subsections=False)
    return page(excerpt.text, call.offset, budget=library.budget(), breaks=excerpt.breaks)


def tools(library: Library) -> list[Tool]:
    unlisted = unused_arguments(library, "acdc")
    return [
        Tool(
            "search",
            "Search the Markdown documentation. Returns the best chunks, with URIs, lines and snippets.",
            Search,
            partial(search, library),
            unlisted,
            superseded_by="search_all",
        ),
        Tool(
            "read",
            "Read a document, or one chunk without its subsections, as raw Markdown.",
            Read,
            partial(read, library),
            unlisted | {"source"},
            superseded_by="read_uri",
        ),
    ]


def offered_prompts(library: Library) -> list[Prompt]:
    found: list[tuple[str, Prompt]] = []
    for mount in library.of_type("acdc"):
        with suppress(DocmuxError):  # `list_sources` says why it has failed.
            found += [(mount.name, prompt) for prompt in mount.source_as(Tree).prompts]
    uses = Counter(prompt.name for _, prompt in found)
    return [
        replace(each, name=f"{source}-{each.name}") if uses[each.name] > 1 else each for source, each in found
    ]
