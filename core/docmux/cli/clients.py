"""Adding docmux to Claude Code or Codex, with that client's own command."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from docmux.cli.files import edit_file
from docmux.errors import DocmuxError

NAME = "docs"
ADD = {
    "claude": ["mcp", "add", "--scope", "user", "--transport", "stdio", NAME, "--"],
    "codex": ["mcp", "add", NAME, "--"],
}
REMOVE = {"claude": ["mcp", "remove", "--scope", "user", NAME], "codex": ["mcp", "remove", NAME]}
CODEX_KEYS = {"required": True, "startup_timeout_sec": 30}
"""Added to Codex's entry. Unless a server is required, Codex waits one second for it."""
TIMEOUT_SECONDS = 60


def add_server(client: str, command: list[str]) -> None:
    """Register `command` with the client, in place of any earlier entry for docmux."""
    if entry := _entry(client):
        if "docmux" not in f"{entry.get('command')} {entry.get('args')}":
            cure = " ".join([client, *REMOVE[client]])
            raise DocmuxError(f"{client} has another server named {NAME!r}; rename it, or run `{cure}`")
        _run(client, REMOVE[client])
    _run(client, [*ADD[client], *command])
    if client == "codex":
        try:
            edit_file(_codex_file(), _with_codex_keys)
        except (DocmuxError, ValueError, KeyError):
            cure = f"put `required = true` in the {NAME!r} entry of Codex's config.toml"
            raise DocmuxError(f"added, but {cure}") from None


def toml_lines(keys: dict[str, Any]) -> list[str]:
    # JSON's strings and arrays are TOML's too.
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items()]


def _codex_file() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")


def _entry(client: str) -> dict[str, Any]:
    """The client's entry of our name. Empty too if its file is damaged, which its own command then reports."""
    try:
        if client == "codex":
            return dict(tomllib.loads(_codex_file().read_text("utf-8-sig"))["mcp_servers"][NAME])
        file = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
        return dict(json.loads(file.read_bytes())["mcpServers"][NAME])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _run(client: str, arguments: list[str]) -> None:
    program = shutil.which(client)
    if not program:
        raise DocmuxError(f"`{client}` is not on the PATH; install it, or leave out --apply to see the entry")
    # Windows hands a script's arguments to cmd.exe, which would obey these.
    if program.lower().endswith((".cmd", ".bat")) and re.search(r'[&|<>^%!"\r\n]', "".join(arguments)):
        raise DocmuxError(
            f"`{client}` cannot be given these paths safely; leave out --apply to see the entry"
        )
    doing = f"`{client} {' '.join(arguments[:2])}`"
    try:
        done = subprocess.run([program, *arguments], input=b"", capture_output=True, timeout=TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        raise DocmuxError(f"{doing} did not run or did not end; leave out --apply to see the entry") from None
    if done.returncode:
        raise DocmuxError(f"{doing} failed: {(done.stderr or done.stdout).decode(errors='replace').strip()}")


def _with_codex_keys(config: bytes) -> bytes:
    """Codex's config with `CODEX_KEYS` under our entry's header, and every other byte as it was."""
    header = re.compile(rf"^\[mcp_servers\.{NAME}\][^\r\n]*(\r?\n)", re.M)
    lines = toml_lines(CODEX_KEYS)
    text = header.sub(lambda found: found[0] + "".join(line + found[1] for line in lines), config.decode(), 1)
    # This raises unless the result is valid and has the key.
    tomllib.loads(text.removeprefix("\ufeff"))["mcp_servers"][NAME]["required"]
    return text.encode()
