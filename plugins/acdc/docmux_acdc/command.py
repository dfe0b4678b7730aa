"""The command `docmux acdc`."""

import os
import re
from dataclasses import replace
from functools import partial
from typing import Any

import click

from docmux import DocmuxError, Service, serve, stand_in
from docmux_acdc.flags import FLAGS, read_settings
from docmux_acdc.tools import offered_prompts, tools
from docmux_acdc.tree import Tree, acdc_type

SWITCHES = ("cross-ref", "search-in-memory")
"""The flags that may be given with no value."""


def _run(**flags: tuple[str, ...]) -> None:
    settings = read_settings(flags)
    library = stand_in(acdc_type(None), settings.source, cache=not settings.in_memory)
    manifest = library.mounts[0].source_as(Tree).manifest
    folder = os.path.basename(os.path.abspath(settings.source.path))
    service = Service(
        name=f"{folder} Documentation",
        tools=tools(library),
        library=library,
        instructions=f"The documentation of {folder}. Call search to find the right chunk, then read with its URI.",
        prompts=partial(offered_prompts, library),
    )
    if manifest:
        texts = {tool.name: tool.description for tool in manifest.tools}
        reworded = [
            replace(tool, description=texts.get(tool.name, tool.description)) for tool in service.tools
        ]
        service = replace(service, tools=reworded, **manifest.server.model_dump())
    serve(service, settings.http if settings.transport == "sse" else None, settings.auth)


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # The original's parser takes `-p=80`, and exits with 1 at a wrong flag.
        args = [part for each in args for part in (each.split("=", 1) if re.match(r"-\w=", each) else [each])]
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise DocmuxError(error.format_message()) from None


def _option(flag: str) -> click.Option:
    short, _, text = FLAGS[flag]
    switch: dict[str, Any] = {"is_flag": False, "flag_value": "true"} if flag in SWITCHES else {}
    return click.Option([f"--{flag}", *filter(None, [short])], multiple=True, help=text, **switch)


acdc = _Command("acdc", callback=_run, params=list(map(_option, FLAGS)), help="Stand in for acdc-mcp.")
click.version_option(None, "--version", "-v", package_name="docmux", message="docmux %(version)s")(acdc)
