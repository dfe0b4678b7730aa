"""What the subcommands share: the plugins, the usual options, and opening the gateway."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import click

from docmux.gateway.gateway import Gateway
from docmux.hooks.host import Plugins
from docmux.mounts.api import Library
from docmux.protocol.running import resume_collecting
from docmux.streams import diverted_stdout

config_option = click.option(
    "--config",
    type=Path,
    metavar="FILE",
    help="The config file. Default: ./docmux.yaml, which is trusted less unless it is named.",
)
fetch_option = click.option(
    "--fetch", is_flag=True, help="Let the server fetch packages' guides and other versions."
)
tools_option = click.option(
    "--tools",
    type=click.Choice(["all", "gateway", "plugins"]),
    help="Which tools to list; gateway is search_all, read_uri and list_sources alone. Default: all.",
)
paths_argument = click.argument("paths", nargs=-1, metavar="[PATH_OR_URL]...")


@cache
def installed_plugins() -> Plugins:
    return Plugins()


def open_gateway(
    config: Path | None, paths: Sequence[str] = (), fetch: bool = False, **flags: Any
) -> Gateway:
    with diverted_stdout():
        gateway = Gateway(installed_plugins(), config, paths, flags, fetch)
    context = click.get_current_context()
    context.with_resource(gateway.library)
    context.call_on_close(gateway.library.keep_versions)
    return gateway


def open_library(config: Path | None) -> Library:
    """For a plugin's command: the sources that a server here would have. It may fetch, and closes with the command."""
    resume_collecting()
    return open_gateway(config, fetch=True).library
