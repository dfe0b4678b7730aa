"""mdBook projects. Replaces mdbook-mcp-server."""

import logging
import os

import click

from docmux import DocmuxError, Library, Service, SourceType, Tool, hookimpl, serve, stand_in, validate
from docmux_mdbook.book import Book, BookSettings
from docmux_mdbook.tools import tools

MDBOOK = SourceType("mdbook", Book, BookSettings, recognises=lambda path: (path / "book.toml").is_file())


@click.command()
@click.version_option(package_name="docmux", message="docmux %(version)s")
@click.option(
    "--include-root",
    "roots",
    multiple=True,
    envvar="MDBOOK_INCLUDE_ROOTS",
    type=click.Path(),
    help="A further folder that chapters and includes may reach. May be repeated.",
)
def mdbook(roots: tuple[str, ...]) -> None:
    """Stand in for mdbook-mcp-server, on the book at $MDBOOK_ROOT_PATH."""
    root = os.environ.get("MDBOOK_ROOT_PATH")
    if not root:
        raise DocmuxError("MDBOOK_ROOT_PATH is not set; set it to the folder that holds book.toml")
    try:
        settings = validate(BookSettings, {"name": "book", "path": root, "include_roots": roots})
        library = stand_in(MDBOOK, settings, cache=True)
    except DocmuxError as error:
        raise DocmuxError(f"MDBOOK_ROOT_PATH is not a book: {error}") from None
    # Its tools have no place to report these.
    for file, problems in library.mounts[0].source_as(Book).unfilled.items():
        for problem in problems:
            logging.getLogger("docmux").warning("%s: %s", file, problem)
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
