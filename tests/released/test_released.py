"""What each release offered keeps working: commit 7a55b50, and in `second`, commit ac8bffb.

The data and the plugins here are from those commits: never edit them.
"""

import json
import runpy
import sys
from importlib.metadata import metadata
from pathlib import Path

import pytest

from support import REPOSITORY, split_page

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "interface.json").read_text(encoding="utf-8"))
SECOND = json.loads((HERE / "second/interface.json").read_text(encoding="utf-8"))
each_release = pytest.mark.parametrize("released", [RELEASED, SECOND], ids=["7a55b50", "ac8bffb"])


@pytest.fixture(scope="module")
def today():
    return runpy.run_path(str(HERE / "describe.py"))["interface"]()


@pytest.fixture(scope="module")
def server(shared):
    return shared.start("--config", HERE / "config.yaml")


@each_release
def test_every_public_name_remains(today, released):
    assert set(released["names"]) <= set(today["names"])


@each_release
def test_every_call_takes_the_same_arguments_and_needs_no_more(today, released):
    for name, before in released["calls"].items():
        now = today["calls"][name]
        assert [each.rstrip("=") for each in now[: len(before)]] == [each.rstrip("=") for each in before], (
            name
        )
        assert {each for each in now if not each.endswith("=")} <= set(before), name


@pytest.mark.parametrize("kind", ["flags", "keys"])
@each_release
def test_every_command_flag_and_config_key_remains(today, kind, released):
    for name, before in released[kind].items():
        assert set(before) <= set(today[kind][name]), name


@each_release
def test_every_tool_takes_the_same_arguments_and_needs_no_more(server, released):
    tools = server.tools()
    for name, before in released["tools"].items():
        schema = tools[name].input_schema
        assert (
            before["types"].items()
            <= {key: each["type"] for key, each in schema["properties"].items()}.items()
        )
        assert set(schema.get("required", [])) <= set(before["required"])


def test_its_config_and_catalogue_open_whole_and_its_uris_read_the_same(server):
    assert server.state().count(", ready") == 7 and "!" not in server.state()
    assert {uri: server.read(uri) for uri in RELEASED["reads"]} == RELEASED["reads"]
    for page in json.loads((HERE / "catalogue.json").read_text(encoding="utf-8"))["pages"]:
        assert server.json("read_doc", id=page["id"], source="frozen")["text"] == page["markdown"]


def test_its_example_plugin(project):
    project.plugin("docmux_pydoc", (HERE / "docmux_pydoc.py").read_text())
    project.write(
        {"code/pool.py": 'def acquire(timeout=5):\n    """Take a walrus."""\n', "code/bad.py": "def"}
    )
    server = project.gateway([{"name": "py", "type": "pydoc", "path": "code"}])
    assert server.search("walrus") == ["py://pool.py#acquire"]
    assert "acquire(timeout=5)" in server.call("pydoc", name="acquire")
    assert "bad.py: is not valid Python" in server.state()


def test_a_plugins_keys_keep_their_meaning_though_the_core_now_has_them_too(project):
    code = """
import docmux

class Settings(docmux.SourceSettings):
    url: str
    ref: int = 0
    version: str = "1"

class Echo(docmux.Source):
    def __init__(self, settings):
        self.text = f"walrus {settings.url} {settings.ref} {settings.version}"
    def scan(self):
        return docmux.Listing({"a": "same"})
    def load(self, path):
        return docmux.Document(self.text)

@docmux.hookimpl
def docmux_source_types():
    return [docmux.SourceType("echo", Echo, Settings)]
"""
    project.plugin("echo", code)
    for version in ("2", "3"):
        source = {"name": "e", "type": "echo", "path": ".", "url": "db:wiki", "ref": 7, "version": version}
        reply = project.run("search", "walrus", "--config", project.config([source])).stdout
        assert f"walrus db:wiki 7 {version}" in reply


def test_every_extra_remains():
    assert set(SECOND["extras"]) <= set(metadata("docmux").get_all("Provides-Extra"))


def misread(server, names):
    """The URIs that do not read what they named. A part of a long section need not have its heading."""

    def reads(uri, name):
        citation, text, _ = split_page(server.call("read_uri", uri=uri))
        is_part = "~" in uri and citation.startswith(uri.partition("~")[0])
        return is_part or text.partition("\n")[0].strip("#` ") == name

    return [uri for uri, name in names.items() if not reads(uri, name)]


def test_a_config_of_packages_opens_and_their_uris_read_their_symbols(project):
    project.write(runpy.run_path(str(HERE / "second/packages.py"))["FILES"])
    project.write({"config.yaml": (HERE / "second/config.yaml").read_bytes()})
    server = project.start("--config", "config.yaml")
    assert server.state().count(", ready") == 2 and "!" not in server.state()
    assert misread(server, SECOND["uris"]) == []


def test_the_uris_of_real_packages_read_their_symbols(project):
    """A seeded sample, from packages that requirements-dev.txt pins."""
    source = {"name": "deps", "type": "packages", "path": str(REPOSITORY), "environment": sys.prefix}
    server = project.gateway([source | {"include": ["click", "pluggy", "pydantic", "anyio", "rich"]}])
    assert misread(server, SECOND["real"]) == []


def test_a_format_a_fetcher_and_a_source_with_members(project):
    project.plugin("docmux_released", (HERE / "second/docmux_released.py").read_text())
    sources = [{"name": "m", "url": "memory://pots", "include": ["*.shows"]}]
    server = project.gateway([*sources, {"name": "s", "type": "shelf", "path": "."}])
    assert server.found("walrus") == ["pot.shows"]
    assert "def fire(cone=6)" in server.read("m://pot.shows")
    assert server.call("search_all", query="pot narwhal").startswith(
        "1. s://jar/lid#lid (lines 1-3) [version 3]"
    )
