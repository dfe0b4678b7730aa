"""The manual names everything that a user can set or call, and its examples and links hold."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from pydantic import BaseModel

import docmux
from docmux.cli.commands import docmux as commands
from docmux.config.settings import Config
from docmux.hooks import specs
from docmux.hooks.host import Plugins
from packages.installs import NO_ENVIRONMENT
from support import REPOSITORY, skip_offline

PAGES = {path: path.read_text() for path in [REPOSITORY / "README.md", *(REPOSITORY / "docs").rglob("*.md")]}
MANUAL = "\n".join(PAGES.values())


def page(name):
    return PAGES[REPOSITORY / "docs" / name]


def missing(names, text):
    return [name for name in names if not re.search(rf"[` ]{re.escape(name)}[`( ]", text)]


def keys(model):
    for name, field in model.model_fields.items():
        nested = isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel)
        yield from (f"{name}.{key}" for key in keys(field.annotation)) if nested else [name]


def test_every_setting():
    assert missing([*keys(Config), *keys(docmux.SourceSettings)], page("configuration.md")) == []
    for name, kind in Plugins().source_types().known.items():
        assert (
            missing(set(keys(kind.settings)) - set(keys(docmux.SourceSettings)), page(f"plugins/{name}.md"))
            == []
        )


def test_every_command_and_flag():
    context = click.Context(commands)
    for name in commands.list_commands(context):
        flags = [
            flag
            for each in commands.get_command(context, name).params
            for flag in each.opts
            if flag[0] == "-"
        ]
        assert missing([f"docmux {name}"], page("commands.md")) == missing(flags, MANUAL) == []


def test_every_hook_and_public_name():
    names = [name for name in vars(specs) if name.startswith("docmux_")]
    assert missing([*names, *docmux.__all__], page("plugins/writing.md")) == []


def test_the_example_config_and_every_tool(project):
    server = project.start("--config", REPOSITORY / "config.example.yaml")
    assert server.state().count(", ready") == 4 and "!" not in server.state()
    for name, tool in server.tools().items():
        assert missing([name, *tool.input_schema["properties"]], MANUAL) == []


def test_the_readmes_exchanges(project):
    app = shutil.copytree(REPOSITORY / "examples/weather", project.path / "weather")
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "-p", sys.executable], cwd=app, check=True)
    if subprocess.run([*uv, "pip", "install", "-p", ".venv", "-r", "requirements.txt"], cwd=app).returncode:
        skip_offline("the package index")
    env = (
        os.environ
        | NO_ENVIRONMENT
        | {"DOCMUX_CACHE_DIR": str(project.cache), "DOCMUX_SEARCH__WAIT_SECONDS": "45"}
    )
    server = project.start("--fetch", cwd=app, env=env)
    exchanges = re.findall(r"^> (\w+)\((.*)\)\n((?:.+\n)+?)(?=\n|```)", PAGES[REPOSITORY / "README.md"], re.M)
    assert len(exchanges) == 3
    for tool, arguments, shown in exchanges:
        reply = server.call(
            tool, **{key: json.loads(value) for key, value in re.findall(r'(\w+)=(".*?"|\d+)', arguments)}
        )
        # A last line of dots stands for the rest.
        assert reply.startswith(shown[:-4]) if shown.endswith("\n...\n") else reply == shown.rstrip()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, fragment in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", PAGES[path]):
        file = Path(path.parent, target).resolve() if target else path
        assert file.exists() and (not fragment or docmux.Outline(PAGES[file]).find(fragment)), target


def test_the_architecture_page_names_real_files():
    files = re.findall(r"`(\w+/\w+\.py)`", page("architecture.md"))
    assert files and all((REPOSITORY / "core/docmux" / file).exists() for file in files)


def test_the_plugin_guides_format(project):
    code = re.search(r"```python\n(.*?)```", page("plugins/writing.md"), re.S)[1]
    assert code.count("\n") < 40
    project.plugin("wiki", code)
    server = project.docs({"a.wiki": "= Kiln =\n\n== Firing ==\n{{part.txt}}\n", "part.txt": "Heat\nslowly."})
    assert server.call("search_all", query="heat").startswith("1. docs://a.wiki#firing (lines 3-4)")
