"""The core's subcommands, and the group that adds the plugins'."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from docmux.cli.add import add
from docmux.cli.building import build
from docmux.cli.options import (
    config_option,
    fetch_option,
    installed_plugins,
    open_gateway,
    paths_argument,
    tools_option,
)
from docmux.cli.register import register
from docmux.cli.search import read, search
from docmux.cli.sync import fetch_missing, sync
from docmux.cli.terminal import say
from docmux.errors import DocmuxError
from docmux.gateway.gateway import Gateway
from docmux.gateway.listing import NO_SOURCES, headline, problems_of
from docmux.gateway.tools import gateway_service
from docmux.names import unknown_name
from docmux.protocol import running
from docmux.streams import diverted_stdout


class Commands(click.Group):
    """The core's commands and the plugins'. Anything else is taken as the arguments of `serve`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *installed_plugins().commands()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.commands.get(cmd_name) or installed_plugins().commands().get(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the stand-ins apart. They are the plugins' commands that are named after a type of source."""
        stand_ins = installed_plugins().source_types().known.keys() - self.commands.keys()
        groups: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for name in self.list_commands(ctx):
            if (command := self.get_command(ctx, name)) and not command.hidden:
                title = "Stand-ins for other MCP servers" if name in stand_ins else "Commands"
                groups[title].append((name, command.get_short_help_str(200)))
        for title, rows in groups.items():
            with formatter.section(title):
                formatter.write_dl(rows)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else ""
        is_word = bool(first) and not first.startswith("-")
        if first in ("--help", "-h", "--version") or (is_word and self.get_command(ctx, first)):
            return super().parse_args(ctx, args)
        # A plain word that is no path is likelier a mistyped command.
        if is_word and first.replace("-", "").isalpha() and not os.path.exists(first):
            unknown = unknown_name("command or path", first, self.list_commands(ctx))
            raise click.UsageError("\n".join([unknown, *installed_plugins().failures.values()]), ctx)
        return super().parse_args(ctx, ["serve", *args])


@click.group(
    cls=Commands,
    commands=[register, search, read, add, sync],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="docmux", message="docmux %(version)s")
def docmux() -> None:
    """Give coding agents the right section of your documentation. With no command, it serves."""


@docmux.command()
@paths_argument
@config_option
@fetch_option
@tools_option
@click.option("--transport", type=click.Choice(["stdio", "http"]), help="Default: stdio.")
@click.option("--host", help="The address that HTTP listens on. Default: 127.0.0.1.")
@click.option("--port", type=int, help="The port that HTTP listens on. Default: 8080.")
def serve(
    paths: Sequence[str],
    config: Path | None,
    fetch: bool,
    tools: str | None,
    transport: str | None,
    **address: Any,
) -> None:
    """Serve the sources to MCP clients."""
    if misplaced := [path for path in paths if path in docmux.commands and not os.path.exists(path)]:
        raise click.UsageError(f"put options after the command, as in: docmux {misplaced[0]} --config FILE")
    gateway = open_gateway(config, paths, fetch, tools=tools, transport=transport, http=address)
    if gateway.config.transport == "stdio" and any(each is not None for each in address.values()):
        raise click.UsageError("--host and --port are for HTTP; add --transport http")
    with diverted_stdout():
        service = gateway_service(gateway)
    settings = gateway.config
    running.serve(service, settings.http if settings.transport == "http" else None, settings.auth)


@docmux.command()
@paths_argument
@config_option
def check(paths: Sequence[str], config: Path | None) -> int:
    """List the sources and every problem in them."""
    return _report(open_gateway(config, paths), list_problems=True, thorough=False)


@docmux.command()
@paths_argument
@config_option
def index(paths: Sequence[str], config: Path | None) -> int:
    """Build or update the cache, and exit."""
    gateway = open_gateway(config, paths)
    status = _report(gateway, list_problems=False, thorough=True)
    if gateway.library.storage.failure:
        raise DocmuxError("the index was not saved; the cache is as it was")
    return status


def _report(gateway: Gateway, list_problems: bool, thorough: bool) -> int:
    """Build the index and say how each source stands. The exit status is 1 if one is unusable."""
    library = gateway.library
    fetch_missing(gateway)
    build(library, library.scopes(), thorough)
    gateway.fetches.recall()
    for tracker in library.trackers:
        say(headline(library, tracker))
        if tracker.error:
            remote, path = tracker.mount.declared.remote, tracker.mount.settings.path
            say(f"  ! its url is {remote.shown}" if remote else f"  ! its path is {path}")
        elif list_problems:
            for line in tracker.mount.source.findings:
                say(f"  {line}")
            for line in problems_of(tracker):
                say(f"  ! {line}")
    for line in gateway.plugins.failures.values():
        say(line)
    if not library.mounts:
        say(NO_SOURCES)
        return 1
    return 1 if any(tracker.error for tracker in library.trackers) else 0
