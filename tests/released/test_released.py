"""What commit 7a55b50 offered keeps working. The data and the plugin here are from it: never edit them."""

import json
import runpy
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "interface.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def today():
    return runpy.run_path(str(HERE / "describe.py"))["interface"]()


@pytest.fixture(scope="module")
def server(shared):
    return shared.start("--config", HERE / "config.yaml")


def test_every_public_name_remains(today):
    assert set(RELEASED["names"]) <= set(today["names"])


def test_every_call_takes_the_same_arguments_and_needs_no_more(today):
    for name, before in RELEASED["calls"].items():
        now = today["calls"][name]
        assert [each.rstrip("=") for each in now[: len(before)]] == [each.rstrip("=") for each in before], (
            name
        )
        assert {each for each in now if not each.endswith("=")} <= set(before), name


@pytest.mark.parametrize("kind", ["flags", "keys"])
def test_every_command_flag_and_config_key_remains(today, kind):
    for name, before in RELEASED[kind].items():
        assert set(before) <= set(today[kind][name]), name


def test_every_tool_takes_the_same_arguments_and_needs_no_more(server):
    tools = server.tools()
    for name, before in RELEASED["tools"].items():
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
