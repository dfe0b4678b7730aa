"""`search_docs`, `read_doc` and `read_recipe_file`."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from docmux import (
    DocmuxError,
    Library,
    Model,
    Offset,
    OneSource,
    SourceNames,
    Tool,
    page_items,
    to_json,
    unknown_name,
    unused_arguments,
)
from docmux_catalogue.format import Page
from docmux_catalogue.source import CAUTION, CatalogueSource
from docmux_catalogue.utf16 import cut

DEFAULT_LIMIT = 8


class SearchDocs(Model):
    query: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=256)] = Field(
        description="Key words, up to 256 characters."
    )
    limit: int = Field(DEFAULT_LIMIT, ge=1, le=20, description="How many pages, 1 to 20. Default 8.")
    source: SourceNames = ""
    offset: Offset = 0


class ReadDoc(Model):
    id: str = Field(description="A page's id, from search_docs.")
    offset: Offset = 0
    length: int = Field(8_000, ge=1, le=16_000, description="UTF-16 units, 1 to 16000. Default 8000.")
    source: OneSource = ""


class ReadRecipeFile(ReadDoc):
    file: str = Field(description="A name from the page's files.")


def search_docs(library: Library, call: SearchDocs) -> str:
    mounts = library.select(call.source, "catalogue")
    found = library.search(call.query, mounts, call.limit)
    catalogues = {mount.name: mount.source_as(CatalogueSource) for mount in mounts if not mount.error}
    results = []
    for hit in sorted(found.hits, key=lambda hit: (-round(hit.score, 4), hit.path)):
        catalogue = catalogues[hit.uri.source]
        result = catalogue.pages[hit.path].model_dump(include={"id", "title", "summary", "url"})
        origin = {"source": hit.uri.source} | catalogue.release.model_dump(exclude={"basePath"})
        results.append(result | {"score": round(hit.score, 4)} | (origin if len(mounts) > 1 else {}))
    best = catalogues[found.hits[0].uri.source] if found.hits else next(iter(catalogues.values()))
    head = best.release.model_dump() | {"total": found.total()}

    def reply(shown: Sequence[object], more: int | None) -> str:
        extra = {"notes": found.remarks, "nextOffset": more}
        return to_json(head | {"results": shown} | {key: value for key, value in extra.items() if value})

    return page_items(results, call.offset, reply, library.budget(large=call.limit > DEFAULT_LIMIT))


def read_doc(library: Library, call: ReadDoc) -> str:
    page, head = _find(library, call)
    return to_json(head | cut(page.markdown, call.offset, call.length))


def read_recipe_file(library: Library, call: ReadRecipeFile) -> str:
    page, head = _find(library, call)
    files = {file.path: file.content for file in page.files}
    if call.file not in files:
        raise DocmuxError(unknown_name("file", call.file, files, 3))
    return to_json(head | {"file": call.file} | cut(files[call.file], call.offset, call.length))


def _find(library: Library, call: ReadDoc) -> tuple[Page, dict[str, Any]]:
    mount = library.choose(
        call.source, "catalogue", lambda each: call.id in each.source_as(CatalogueSource).pages, call.id
    )
    catalogue = mount.source_as(CatalogueSource)
    page = catalogue.pages.get(call.id)
    if not page:
        raise DocmuxError(unknown_name("id", call.id, catalogue.pages, 3))
    about = {"id": page.id, "url": page.url, "title": page.title, "files": [file.path for file in page.files]}
    return page, catalogue.release.model_dump() | about


def tools(library: Library) -> list[Tool]:
    unlisted = unused_arguments(library, "catalogue")
    return [
        Tool(
            "search_docs",
            f"Search a package's versioned documentation; returns page ids as JSON. {CAUTION}",
            SearchDocs,
            partial(search_docs, library),
            unlisted,
            superseded_by="search_all",
        ),
        Tool(
            "read_doc",
            f"Read a page of versioned documentation. Follow nextOffset until it is null. {CAUTION}",
            ReadDoc,
            partial(read_doc, library),
            unlisted - {"offset"},
            superseded_by="read_uri",
        ),
        Tool(
            "read_recipe_file",
            f"Read a file embedded in a page, paged as read_doc is. {CAUTION}",
            ReadRecipeFile,
            partial(read_recipe_file, library),
            unlisted - {"offset"},
        ),
    ]
