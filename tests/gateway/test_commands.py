import json
import os
import pty
import shlex
import subprocess
import tomllib
from contextlib import suppress

import pytest

from support import DOCMUX, book


def on_a_terminal(project, *args):
    ours, theirs = pty.openpty()
    env = project.env | {"TERM": "xterm"}
    process = subprocess.Popen(
        [*DOCMUX, *args], stdout=theirs, stderr=theirs, cwd=project.path / "docs", env=env
    )
    os.close(theirs)
    output = b""
    with suppress(OSError):
        while data := os.read(ours, 4096):
            output += data
    assert process.wait() == 0
    return output.decode()


def test_search_and_read(project):
    text = "# Flags\n\nPass `--no-cache` to señal.\n" + "\nmore\n" * 5_000
    docs = project.write({"a.md": text}, "docs")
    assert project.run("search", "--no-cache", cwd=docs).stdout.startswith("1. docs://a#flags~1 (lines 1-")
    found = json.loads(
        project.run("search", "cahce", "--json", "--limit", "1", "--source", "docs", cwd=docs).stdout
    )
    assert found["corrections"] == {"cahce": "cache"} and [hit["path"] for hit in found["hits"]] == ["a.md"]
    assert project.run("read", "docs://a", cwd=docs, env={"LC_ALL": "C", "PYTHONUTF8": "0"}).stdout == text
    assert "did you mean 'docs://a'" in project.run("read", "docs://b", cwd=docs, status=1).stderr


def test_a_terminal_gets_highlights_and_no_control_codes_from_files(project):
    project.write(
        {"a.md": "# A\x1b]0;title\x07\n\nThe walrus \x1b[2J [bold]sleeps.\n", "\x1b[2J.md": b"\xff"}, "docs"
    )
    shown = on_a_terminal(project, "search", "walrus")
    assert "\x1b[33m\x1b[1mwalrus\x1b[0m" in shown
    for output in (shown, on_a_terminal(project, "read", "docs://a"), on_a_terminal(project, "check")):
        assert "\\x1b[2J" in output and "\x1b[2J" not in output and "\x07" not in output


def test_check_lists_every_problem(project):
    chapters = {"a.md": "{{#include gone.rs}}", "b.md": "---\ntitle: a: b\n---\nx", "c.md": b"\xff"}
    project.write(book(chapters, "- [A](a.md)\n- [B](b.md)\n- [C](c.md)\n- [D](d.md)\n"), "book")
    report = project.run("check", "book").stdout
    for part in (
        "a.md: {{#include gone.rs}} is left",
        "b.md: front matter",
        "c.md: is not UTF-8",
        "d.md: is in SUMMARY",
    ):
        assert part in report
    assert "failed: " in project.run("check", "book", "./gone", status=1).stdout


def test_help_version_and_a_mistyped_command(project):
    assert project.run("--version").stdout.startswith("docmux 0.")
    assert "after the command" in project.run("--config", "x.yaml", "check", status=2).stderr
    assert "add --transport http" in project.run("home", "--port", "0", status=2).stderr
    assert "freeze" in project.run("--help").stdout
    assert "did you mean 'search'" in project.run("serach", "x", status=2).stderr


@pytest.mark.parametrize("client", ["claude", "codex", "claude-desktop", "cursor", "vscode"])
def test_a_registration_works_as_printed_from_any_folder(project, client):
    project.write({"a.md": "walrus"}, "my 'docs' é")
    project.config([{"name": "d", "path": "my 'docs' é"}], "my config.yaml")
    target = ["--config", "my config.yaml"] if client.startswith("claude") else ["my 'docs' é"]
    printed = project.run("register", client, *target).stdout
    text = printed.rpartition(":\n")[2]
    if client == "codex":
        entry = tomllib.loads(text)["mcp_servers"]["docs"]
        assert entry["required"] is True
    else:
        entry = json.loads(text)["servers" if client == "vscode" else "mcpServers"]["docs"]
    command = [entry["command"], *entry["args"]]
    if client in ("claude", "codex"):
        words = shlex.split(printed.splitlines()[1])
        assert words[:3] == [client, "mcp", "add"] and words[words.index("--") + 1 :] == command
    assert project.start(program=command, cwd="/", env={"PATH": ""}).found("walrus") == ["a"]
