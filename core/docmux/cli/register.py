"""`docmux register`: the entries that tell each client how to start docmux."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from docmux.cli import instructions
from docmux.cli.clients import ADD, CODEX_KEYS, NAME, add_server, toml_lines
from docmux.cli.options import config_option, fetch_option, open_gateway, paths_argument, tools_option
from docmux.cli.terminal import say
from docmux.config.sources import absolute_path
from docmux.config.urls import is_url
from docmux.errors import log

FILES = {
    "claude": ".mcp.json in a project",
    "codex": "~/.codex/config.toml",
    "claude-desktop": "claude_desktop_config.json (Settings > Developer > Edit Config)",
    "cursor": "~/.cursor/mcp.json",
    "vscode": ".vscode/mcp.json",
}
WITHOUT_FOLDER = ("claude-desktop", "cursor")
"""The clients that start servers in `/` or the home folder."""


@click.command()
@click.argument("client", type=click.Choice(list(FILES)))
@paths_argument
@config_option
@fetch_option
@tools_option
@click.option("--apply", is_flag=True, help="Run the client's own `mcp add`. For claude and codex.")
@click.option(
    "--instruct",
    is_flag=True,
    help="Tell the agent when to ask docmux, in this project's CLAUDE.md or AGENTS.md.",
)
def register(
    client: str,
    paths: Sequence[str],
    config: Path | None,
    fetch: bool,
    tools: str | None,
    apply: bool,
    instruct: bool,
) -> None:
    """Print the command and config entry that add docmux to a client, or with --apply add it."""
    if absent := [path for path in paths if not (is_url(path) or os.path.exists(path))]:
        raise click.UsageError(f"Path {absent[0]!r} does not exist.")
    if apply and client not in ADD:
        raise click.UsageError(
            f"--apply is for {' and '.join(ADD)}; leave it out to see the entry for {client}"
        )
    if instruct and client not in instructions.FILES:
        raise click.UsageError(f"{client} reads no project's instructions; leave out --instruct")
    listed = open_gateway(config, paths).config.tools if config else "all"
    flags = ["--config", str(absolute_path(config))] if config else []
    flags += ["--fetch"] if fetch else []
    flags += ["--tools", tools] if tools else []
    places = [path if is_url(path) else str(absolute_path(path)) for path in paths]
    command = [*_program(), "serve", *flags, *places]
    if apply:
        add_server(client, command)
        say(f"Added to {client} as {NAME!r}. Its next session starts: {_quoted(command)}")
    else:
        say(_registration(client, command))
    if instruct:
        note = instructions.GATEWAY_NOTE if (tools or listed) == "gateway" else instructions.NOTE
        log.info("%s now says when to ask docmux", instructions.add_note(client, Path.cwd(), note))
    if client in WITHOUT_FOLDER and not (paths or config):
        log.warning(
            "warning: %s starts servers in no project's folder, so this entry serves nothing unless the client "
            "offers roots; give a path or --config FILE",
            client,
        )
    if not tools and listed == "all":
        log.info("--tools gateway saves context: it lists only the three main tools, without package_changes")


def _program() -> list[str]:
    """The command that starts docmux. It is absolute, as clients have any working folder and a short `PATH`."""
    script = os.path.abspath(sys.argv[0])
    # `-P` keeps a folder called `docmux` in the client's working folder from being imported.
    return [sys.executable, "-P", "-m", "docmux"] if script.endswith(".py") else [script]


def _quoted(command: list[str]) -> str:
    return subprocess.list2cmdline(command) if os.name == "nt" else shlex.join(command)


def _registration(client: str, command: list[str]) -> str:
    program, *arguments = command
    entry = {"command": program, "args": arguments}
    if client == "codex":
        text = "\n".join([f"[mcp_servers.{NAME}]", *toml_lines(entry | CODEX_KEYS)])
    elif client == "vscode":
        text = json.dumps({"servers": {NAME: {"type": "stdio"} | entry}}, indent=2, ensure_ascii=False)
    else:
        text = json.dumps({"mcpServers": {NAME: entry}}, indent=2, ensure_ascii=False)
    if client not in ADD:
        return f"# Add to {FILES[client]}:\n{text}"
    line = _quoted([client, *ADD[client], *command])
    then = "Then make its entry read like this, in" if client == "codex" else "Or add to"
    return f"# Run this, or have --apply do it all:\n{line}\n\n# {then} {FILES[client]}:\n{text}"
