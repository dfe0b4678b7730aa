"""The `mdsel` tool."""

from collections.abc import Callable
from pathlib import PurePath

from pydantic import Field

from docmux import (
    MAX_FILE_BYTES,
    DocmuxError,
    Library,
    Model,
    Offset,
    OneSource,
    TextList,
    Tool,
    check_cancelled,
    free_name,
    page,
    unused_arguments,
)
from docmux_mdsel.files import Opened
from docmux_mdsel.nodes import ParsedFile
from docmux_mdsel.search import search
from docmux_mdsel.select import select
from docmux_mdsel.syntax import is_selector, namespace_of

DESCRIPTION = (
    "Pick parts out of Markdown files. With no selector, returns an index of headings and block counts. "
    "Selectors: h2.0 (a heading with its subsections), code.1, para, list, table, quote, * (all); "
    "h2.0-2, h2.0,2, h2.1/code.0, readme::h1, h2?head=5; several with commas. Other text is a fuzzy search."
)


class Mdsel(Model):
    files: TextList = Field(min_length=1, max_length=200, description="Markdown paths, or documents' URIs.")
    selector: str = Field("", max_length=1_000, description="A selector, or words to search for.")
    source: OneSource = ""
    offset: Offset = 0


def mdsel_tool(library: Library, open_file: Callable[[str, str], Opened]) -> Tool:
    """The tool. `open_file` takes an entry of `files`, and the `source` argument."""

    def run(call: Mdsel) -> str:
        files: dict[str, ParsedFile] = {}
        failures, size = "", 0
        for given in call.files:
            check_cancelled()
            try:
                path, outline = open_file(given, call.source)
            except DocmuxError as error:
                failures += f"!{given}\n{error}\n"
                continue
            size += len(outline.text)
            if size > MAX_FILE_BYTES:
                raise DocmuxError("the files are over 50 MiB together; pass fewer")
            check_cancelled()
            name = free_name(namespace_of(PurePath(path).stem), files)
            files[name] = ParsedFile.of(name, given, outline)
        if not files:
            raise DocmuxError(failures)
        several = len(call.files) > 1
        if not call.selector.strip():
            text = "".join(
                (f"{name} {file.given}\n" if several else "") + file.index() for name, file in files.items()
            )
        elif is_selector(call.selector, files):
            text, failed = select(call.selector, list(files.values()), several)
            failures += failed
            if not text:
                raise DocmuxError(failures)
        else:
            text = search(call.selector.strip(), list(files.values()))
        gap = "\n" if text and failures and not text.endswith("\n") else ""
        return page(text + gap + failures, call.offset, budget=library.budget())

    return Tool("mdsel", DESCRIPTION, Mdsel, run, unused_arguments(library, "mdsel"))
