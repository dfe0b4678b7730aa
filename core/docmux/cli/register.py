"""The entries that tell each client how to start docmux."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from docmux.config.urls import is_url

FILES = {
    "claude": ".mcp.json in a project",
    "codex": "~/.codex/config.toml",
    "claude-desktop": "claude_desktop_config.json (Settings > Developer > Edit Config)",
    "cursor": "~/.cursor/mcp.json",
    "vscode": ".vscode/mcp.json",
}


def server_command(config: Path | None, paths: Sequence[str], fetch: bool) -> list[str]:
    """Absolute throughout: clients start servers in any folder, with a short `PATH`."""
    script = os.path.abspath(sys.argv[0])
    # `-P` keeps a folder called `docmux` in the client's working folder from being imported.
    program = [sys.executable, "-P", "-m", "docmux"] if script.endswith(".py") else [script]
    named = ["--config", _absolute(config)] if config else []
    places = [path if is_url(path) else _absolute(path) for path in paths]
    return [*program, "serve", *named, *(["--fetch"] if fetch else []), *places]


def _absolute(path: str | Path) -> str:
    return os.path.abspath(os.path.expanduser(path))


def registration(client: str, name: str, command: list[str]) -> str:
    program, *arguments = command
    entry = {"command": program, "args": arguments}
    if client == "codex":
        # JSON's strings and arrays are TOML's too. Unless it is required, Codex waits one second for a server.
        keys = entry | {"required": True, "startup_timeout_sec": 30}
        lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items()]
        text = "\n".join([f"[mcp_servers.{name}]", *lines])
    else:
        servers = (
            {"servers": {name: {"type": "stdio"} | entry}}
            if client == "vscode"
            else {"mcpServers": {name: entry}}
        )
        text = json.dumps(servers, indent=2, ensure_ascii=False)
    run = {
        "claude": ["claude", "mcp", "add", "--scope", "user", "--transport", "stdio", name, "--", *command],
        "codex": ["codex", "mcp", "add", name, "--", *command],
    }.get(client)
    if not run:
        return f"# Add to {FILES[client]}:\n{text}"
    line = subprocess.list2cmdline(run) if os.name == "nt" else shlex.join(run)
    then = "Then make its entry read like this, in" if client == "codex" else "Or add to"
    return f"# Run:\n{line}\n\n# {then} {FILES[client]}:\n{text}"
