"""Trees of Markdown files, with prompts. Replaces acdc-mcp."""

import click

from docmux import Formats, Library, Prompt, SourceType, Tool, hookimpl
from docmux_acdc.command import acdc
from docmux_acdc.tools import offered_prompts, tools
from docmux_acdc.tree import acdc_type


@hookimpl
def docmux_source_types(formats: Formats) -> list[SourceType]:
    return [acdc_type(formats)]


@hookimpl
def docmux_tools(library: Library) -> list[Tool]:
    return tools(library) if library.of_type("acdc") else []


@hookimpl
def docmux_prompts(library: Library) -> list[Prompt]:
    return offered_prompts(library)


@hookimpl
def docmux_commands() -> list[click.Command]:
    return [acdc]
