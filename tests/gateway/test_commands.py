import json
import os
import pty
import re
import shlex
import subprocess
import sys
import tomllib
from contextlib import suppress
from importlib.metadata import version

import pytest
from click.testing import CliRunner

from docmux.hooks.host import Plugins
from support import DOCMUX, book

# Like `codex mcp add` and `codex mcp remove`, on a file whose last entry is the one named.
CODEX = """
import json, pathlib, sys
file = pathlib.Path.home() / ".codex/config.toml"
text = file.read_text().partition("[mcp_servers.docs]")[0]
if sys.argv[1:5] == ["mcp", "add", "docs", "--"]:
    text += f"[mcp_servers.docs]\\ncommand = {json.dumps(sys.argv[5])}\\nargs = {json.dumps(sys.argv[6:])}\\n"
file.write_text(text)
"""


def on_a_terminal(project, *args, env=None):
    ours, theirs = pty.openpty()
    env = project.env | {"TERM": "xterm"} | (env or {})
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


def test_a_narrow_encoding_loses_no_output(project):
    docs, narrow = project.write({"a.md": "walrus a → b"}, "docs"), {"PYTHONIOENCODING": "cp1252"}
    assert "walrus a → b" in project.run("search", "walrus", cwd=docs, env=narrow).stdout
    assert "walrus a \\u2192 b" in on_a_terminal(project, "read", "docs://a", env=narrow)


def test_an_escape_in_a_wrong_argument_is_shown_as_text(project):
    shown = project.run("read", "docs://a", "\x1b[2J→", status=2, env={"PYTHONIOENCODING": "ascii"}).stderr
    assert "\\x1b[2J" in shown and "\x1b" not in shown


def test_an_unknown_language_is_named_and_a_stray_nul_is_served(project):
    project.write({"a.md": "The wal\0rus sleeps."}, "docs")
    languages = ["klingon", "pt-BR", "German", "ja"]
    server = project.gateway([{"name": each, "path": "docs", "language": each} for each in languages])
    assert server.read(server.search("walrus", source="klingon")[0]) == "The walrus sleeps."
    for report in (server.state(), server.log):
        assert "'klingon' has no stemmer" in report and report.count("has no stemmer") == 1


@pytest.mark.parametrize("name", ["acdc", "mdbook", "mdsel", "catalogue"])
def test_a_stand_in_tells_its_version(name):
    result = CliRunner().invoke(Plugins().commands()[name], ["--version"])
    assert (result.exit_code, result.output) == (0, f"docmux {version('docmux')}\n")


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


def test_a_client_with_no_working_folder_gets_a_warning(project):
    assert "serves nothing" in project.run("register", "claude-desktop").stderr
    assert "serves nothing" not in project.run("register", "claude-desktop", "home").stderr


def test_apply_runs_the_clients_command_and_makes_codex_wait(project):
    mine = '# Mine\n[mcp_servers.other]\ncommand = "x"\n'
    project.write(
        {"bin/codex": f"#!{sys.executable}{CODEX}", "home/.codex/config.toml": mine, "a $b/a.md": "walrus"}
    )
    (project.path / "bin/codex").chmod(0o700)
    file, env = (
        project.path / "home/.codex/config.toml",
        {"PATH": str(project.path / "bin"), "CODEX_HOME": ""},
    )
    assert "--tools gateway" in project.run("register", "codex", "--apply", env=env).stderr
    project.run("register", "codex", "a $b", "--apply", "--tools", "gateway", env=env)
    entry = tomllib.loads(file.read_text())["mcp_servers"]["docs"]
    assert entry["required"] is True and file.read_text().startswith(mine)
    server = project.start(program=[entry["command"], *entry["args"]], cwd="/")
    assert server.found("walrus") == ["a"] and set(server.tools()) == {
        "search_all",
        "read_uri",
        "list_sources",
    }

    file.write_text(theirs := mine.replace("other", "docs"))
    assert "another server" in project.run("register", "codex", "--apply", env=env, status=1).stderr
    assert file.read_text() == theirs
    assert "not on the PATH" in project.run("register", "claude", "--apply", env=env, status=1).stderr


def test_what_the_commands_say_where_there_is_no_page_to_show(project):
    docs = project.write({"a.md": "# Kiln\n\ntext", "stray.html": "<p>text</p>"}, "docs")
    assert "- [Kiln](docs://a)" in project.run("read", "docs://", cwd=docs).stdout
    assert "1 html file not taken for documentation" in project.run("check", cwd=docs).stdout
    assert "There are no sources" in project.run("search", "x", cwd=project.path / "home", status=1).stderr


def test_a_first_config_keeps_the_folders_own_documents(project):
    repository = project.write({"a.md": "beluga"}, "lib")
    for command in ("init -q -b main", "add .", "-c user.name=t -c user.email=t@example.org commit -qm a"):
        subprocess.run(["git", *command.split()], cwd=repository, check=True)
    app = project.write({"README.md": "walrus"}, "app")
    assert "now needs --config" in project.run("add", repository.as_uri(), "--ref", "main", cwd=app).stdout
    found = project.run("search", "walrus beluga", "--config", "docmux.yaml", cwd=app).stdout
    (app / "docmux.yaml").unlink()
    said = project.run("add", "../lib", "--config", "docmux.yaml", cwd=app).stdout
    assert "without a config: app" in said and "now needs --config" in said
    assert "app://README" in found and "lib://a" in found


def test_add_makes_the_config_that_a_variable_names_and_only_if_it_works(project):
    project.write({"notes/a.md": "walrus", "broken.json": "{", "docmux.yaml": "not: [this one"})
    project.run("add", "broken.json", "--config", "new.yaml", status=1)
    assert not (project.path / "new.yaml").exists()
    project.run("add", "notes", env={"DOCMUX_CONFIG": "new.yaml"})
    assert (project.path / "new.yaml").read_text() == "sources:\n  - {name: notes, path: notes}\n"


def test_read_prints_long_contents_whole(project):
    docs = project.write({f"page{n}.md": f"# The rather long title of page {n}" for n in range(250)}, "docs")
    assert project.run("read", "docs://", cwd=docs).stdout.count("(docs://page") == 250


def test_help_lists_the_stand_ins_apart(project):
    own, _, stand_ins = project.run("--help").stdout.partition("Stand-ins for other MCP servers:")
    assert sorted(re.findall(r"^  (\w+)", stand_ins, re.M)) == ["acdc", "catalogue", "mdbook", "mdsel"]
    assert {"serve", "sync", "freeze"} <= set(re.findall(r"^  (\w+)", own, re.M))
