"""Selectors that pick headings and blocks out of Markdown. Replaces mdsel-mcp."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from docmux import Library, Root, Service, SourceType, Tool, hookimpl, serve, stand_in
from docmux_mdsel.files import open_in_gateway, open_under
from docmux_mdsel.folder import Folder, FolderSettings
from docmux_mdsel.tool import mdsel_tool


@click.command()
@click.version_option(package_name="docmux", message="docmux %(version)s")
@click.option("--root", "paths", multiple=True, type=Path, metavar="DIR", help="Default: the working folder.")
def mdsel(paths: Sequence[Path]) -> None:
    """Stand in for mdsel-mcp, on the files under each root."""
    here = Path.cwd()
    # Desktop clients start servers in the file system's root.
    roots = [
        Root(path.expanduser().absolute()) for path in paths or [Path.home() if here == here.parent else here]
    ]
    library = stand_in()
    tool = mdsel_tool(library, lambda name, _: open_under(roots, name))
    serve(Service("mdsel-mcp", [tool], library))


@hookimpl
def docmux_source_types() -> list[SourceType]:
    return [SourceType("mdsel", Folder, FolderSettings)]


@hookimpl
def docmux_tools(library: Library) -> list[Tool]:
    return [mdsel_tool(library, partial(open_in_gateway, library))]


@hookimpl
def docmux_commands() -> list[click.Command]:
    return [mdsel]
