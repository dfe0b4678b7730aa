"""Documentation frozen into one JSON file. Replaces Redweb's documentation adapter."""

from pathlib import Path

import click

from docmux import Library, Service, SourceSettings, SourceType, Tool, hookimpl, serve, stand_in, validate
from docmux_catalogue.freeze import freeze
from docmux_catalogue.source import CatalogueSource
from docmux_catalogue.tools import tools

CATALOGUE = SourceType(
    "catalogue", CatalogueSource, recognises=lambda path: path.suffix.lower() == ".json" and not path.is_dir()
)
MAX_REQUEST_BYTES = 64 * 1024


@click.command()
@click.version_option(package_name="docmux", message="docmux %(version)s")
@click.argument("file", type=Path)
def catalogue(file: Path) -> None:
    """Stand in for Redweb's documentation adapter, on one catalogue."""
    library = stand_in(CATALOGUE, validate(SourceSettings, {"name": "catalogue", "path": file}))
    mount = library.mounts[0]
    service = Service(f"{file.stem}-docs", tools(library), library, instructions=mount.description)
    serve(service, max_request=MAX_REQUEST_BYTES)


@hookimpl
def docmux_source_types() -> list[SourceType]:
    return [CATALOGUE]


@hookimpl
def docmux_tools(library: Library) -> list[Tool]:
    return tools(library) if library.of_type("catalogue") else []


@hookimpl
def docmux_commands() -> list[click.Command]:
    return [catalogue, freeze]
