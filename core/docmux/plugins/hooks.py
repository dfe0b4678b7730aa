"""The hooks that a plugin may implement. Each is optional, and each returns a sequence."""

from collections.abc import Sequence

import click
import pluggy

from docmux.library.library import Library
from docmux.server.offers import Prompt, Resource, Tool
from docmux.sources.source import SourceType

hookspec = pluggy.HookspecMarker("docmux")
hookimpl = pluggy.HookimplMarker("docmux")


@hookspec
def docmux_source_types() -> Sequence[SourceType]:
    """The types of source that the plugin can open. Called once, before the config is read."""
    return ()


@hookspec
def docmux_tools(library: Library) -> Sequence[Tool]:
    """Its tools. Called once, before the handshake: look at `library.of_type`, but read no documents."""
    return ()


@hookspec
def docmux_prompts(library: Library) -> Sequence[Prompt]:
    """Its prompts as they are now. Called for each request about prompts."""
    return ()


@hookspec
def docmux_resources(library: Library) -> Sequence[Resource]:
    """Resources other than documents, which the core offers. Called for each request about resources."""
    return ()


@hookspec
def docmux_commands() -> Sequence[click.Command]:
    """Subcommands of `docmux`."""
    return ()
