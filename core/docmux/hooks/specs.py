"""The hooks that a plugin may implement. Each is optional, may leave out its arguments, and returns a sequence."""

# mypy: disable-error-code="empty-body"

from collections.abc import Sequence

import click
import pluggy

from docmux.fetching.fetchers import Fetcher, Fetchers
from docmux.formats.format import Format
from docmux.formats.formats import Formats
from docmux.mounts.api import Library
from docmux.offers.service import Prompt, Resource, Tool
from docmux.packages.ecosystem import Ecosystem
from docmux.sources.source import SourceType
from docmux.symbols.language import Language

hookspec = pluggy.HookspecMarker("docmux")
hookimpl = pluggy.HookimplMarker("docmux")


@hookspec
def docmux_languages() -> Sequence[Language]:
    """The programming languages whose code the plugin reads as symbols. Called once."""


@hookspec
def docmux_ecosystems() -> Sequence[Ecosystem]:
    """The kinds of project whose installed packages the plugin finds. Called once."""


@hookspec
def docmux_formats() -> Sequence[Format]:
    """The formats that the plugin turns into Markdown. Called once."""


@hookspec
def docmux_fetchers() -> Sequence[Fetcher]:
    """The ways in which the plugin brings a `url` into a folder. Called once."""


@hookspec
def docmux_source_types(
    formats: Formats, fetchers: Fetchers, ecosystems: Sequence[Ecosystem]
) -> Sequence[SourceType]:
    """The types of source that the plugin can open. Called once, before the config is read."""


@hookspec
def docmux_tools(library: Library) -> Sequence[Tool]:
    """Its tools. Called before the handshake, and when the sources change: read no documents here."""


@hookspec
def docmux_prompts(library: Library) -> Sequence[Prompt]:
    """Its prompts as they are now. Called for each request about prompts."""


@hookspec
def docmux_resources(library: Library) -> Sequence[Resource]:
    """Resources other than documents, which the core offers. Called for each request about resources."""


@hookspec
def docmux_commands() -> Sequence[click.Command]:
    """Subcommands of `docmux`."""
