"""mdBook projects. Replaces mdbook-mcp-server."""

import os

import click

from docmux import DocmuxError, Library, Service, SourceType, Tool, hookimpl, serve, stand_in, validate
from docmux_mdbook.book import Book, BookSettings
from docmux_mdbook.tools import tools

MDBOOK = SourceType("mdbook", Book, BookSettings, recognises=lambda path: (path / "book.toml").is_file())


@click.command()
def mdbook() -> None:
    """Stand in for mdbook-mcp-server, on the book at $MDBOOK_ROOT_PATH."""
    root = os.environ.get("MDBOOK_ROOT_PATH")
    if not root:
        raise DocmuxError("MDBOOK_ROOT_PATH is not set; set it to the folder that holds book.toml")
    try:
        library = stand_in(MDBOOK, validate(BookSettings, {"name": "book", "path": root}), cache=True)
    except DocmuxError as error:
        raise DocmuxError(f"MDBOOK_ROOT_PATH is not a book: {error}") from None
    serve(Service(os.environ.get("MDBOOK_SERVER_NAME") or "mdbook-mcp-server", tools(library), library))


@hookimpl
def docmux_source_types() -> list[SourceType]:
    return [MDBOOK]


@hookimpl
def docmux_tools(library: Library) -> list[Tool]:
    return tools(library) if library.of_type("mdbook") else []


@hookimpl
def docmux_commands() -> list[click.Command]:
    return [mdbook]
