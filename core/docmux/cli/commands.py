"""The core's subcommands, and the group that adds the plugins'."""

import math
import os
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
from docmux.cli.sync import fetch_missing, sync
from docmux.cli.terminal import harmless, say
from docmux.errors import DocmuxError
from docmux.gateway.contents import contents_page
from docmux.gateway.gateway import Gateway
from docmux.gateway.hits import heading_lines, no_hits, snippet_size
from docmux.gateway.listing import NO_SOURCES, headline, problems_of
from docmux.gateway.tools import MAX_ALSO, gateway_service
from docmux.names import unknown_name
from docmux.paging import to_json
from docmux.protocol import running
from docmux.search.query import Request
from docmux.streams import diverted_stdout


class Commands(click.Group):
    """Takes anything that is not a command as the arguments of `serve`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *installed_plugins().commands()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.commands.get(cmd_name) or installed_plugins().commands().get(cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else "-"
        if first in ("--help", "-h", "--version") or (first[:1] != "-" and self.get_command(ctx, first)):
            return super().parse_args(ctx, args)
        if first.replace("-", "").isalpha() and first[0] != "-" and not os.path.exists(first):
            reasons = [
                unknown_name("command or path", first, self.list_commands(ctx)),
                *installed_plugins().failures.values(),
            ]
            raise click.UsageError("\n".join(reasons), ctx)
        return super().parse_args(ctx, ["serve", *args])


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="docmux", message="docmux %(version)s")
def docmux() -> None:
    """Give coding agents the right section of your documentation. With no command, it serves."""


docmux.add_command(add)
docmux.add_command(sync)
docmux.add_command(register)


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


@docmux.command(context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1, required=True)
@config_option
@click.option("--also", multiple=True, metavar="TEXT", help="Another wording of the same need; up to four.")
@click.option(
    "--source",
    default="",
    metavar="NAMES",
    help="Only these sources, packages or SOURCE/FOLDER, with commas.",
)
@click.option("--limit", type=click.IntRange(1, 50), help="How many hits.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def search(
    query: Sequence[str],
    config: Path | None,
    also: Sequence[str],
    source: str,
    limit: int | None,
    as_json: bool,
) -> None:
    """Search the sources."""
    if len(also) > MAX_ALSO:
        raise click.UsageError(f"--also can be given {MAX_ALSO} times at most; keep the likeliest wordings")
    gateway = open_gateway(config)
    if not gateway.library.mounts:
        raise DocmuxError(NO_SOURCES)
    fetch_missing(gateway)
    text = " ".join(query)
    with diverted_stdout():
        scopes = gateway.library.scopes(source)
        build(gateway.library, scopes)
        results = gateway.library.find(
            Request(text, also, limit or gateway.config.search.max_results), scopes, True, math.inf
        )
    if as_json:
        hits = [
            {
                "uri": str(hit.uri),
                "source": hit.uri.source,
                "path": hit.path,
                "lines": [hit.passage.first_line, hit.passage.last_line] if hit.passage.first_line else [],
                "headings": hit.passage.trail,
                "score": round(hit.score, 3),
                "snippet": hit.snippet(snippet_size(hit, number)).text,
            }
            for number, hit in enumerate(results.hits, 1)
        ]
        return say(
            to_json(
                {
                    "query": text,
                    "corrections": results.corrections,
                    "notes": results.misses + results.notes,
                    "hits": hits,
                }
            )
        )
    for line in results.remarks:
        say(line)
    if not results.hits:
        say(no_hits(text, results))
    for number, hit in enumerate(results.hits, 1):
        citation, trail = map(harmless, heading_lines(gateway.library, hit, number))
        pieces = [
            click.style(harmless(piece), fg="yellow", bold=True) if marked else harmless(piece)
            for piece, marked in hit.snippet(snippet_size(hit, number)).pieces()
        ]
        click.echo(
            f"{click.style(citation, fg='cyan')}\n{click.style(trail, bold=True)}\n   {''.join(pieces)}".rstrip()
        )
    return None


@docmux.command()
@click.argument("uri")
@config_option
def read(uri: str, config: Path | None) -> None:
    """Print a document or section, whole; or the contents of a source that has no page at its top."""
    gateway = open_gateway(config)
    fetch_missing(gateway)
    with diverted_stdout():
        mount, parsed = gateway.library.locate(uri)
        is_top = parsed.address.strip("/") == mount.prefix.strip("/")
        if is_top and (mount.member or not mount.inventory().addresses.find(parsed.address)):
            build(gateway.library, gateway.library.scopes(mount.label))
            text = contents_page(gateway.library, mount.label, 0) + "\n"
        else:
            text = gateway.library.read(uri).text
    say(text, end="")


@docmux.command()
@paths_argument
@config_option
def check(paths: Sequence[str], config: Path | None) -> int:
    """List the sources and every problem in them."""
    return _report(open_gateway(config, paths), problems=True)


@docmux.command()
@paths_argument
@config_option
def index(paths: Sequence[str], config: Path | None) -> int:
    """Build or update the cache, and exit."""
    return _report(open_gateway(config, paths), problems=False)


def _report(gateway: Gateway, problems: bool) -> int:
    """Build the index and say how each source stands. The exit status is 1 if one is unusable."""
    library = gateway.library
    fetch_missing(gateway)
    build(library, library.scopes(), thorough=not problems)
    for tracker in library.trackers:
        say(headline(library, tracker))
        if tracker.error:
            remote = tracker.mount.declared.remote
            if remote:
                say(f"  ! its url is {remote.shown}")
            else:
                say(f"  ! its path is {tracker.mount.settings.path}")
        elif problems:
            for line in problems_of(tracker):
                say(f"  ! {line}")
    for line in gateway.plugins.failures.values():
        say(line)
    if not library.mounts:
        say(NO_SOURCES)
    if library.storage.failure and not problems:
        raise DocmuxError("the index was not saved; the cache is as it was")
    return 1 if not library.mounts or any(tracker.error for tracker in library.trackers) else 0
