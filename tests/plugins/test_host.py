import json

import pytest

from support import Wire

HEAD = """
import os, docmux

class Nothing(docmux.Model):
    pass
"""
TOOL = """
@docmux.hookimpl
def docmux_tools():
    return [docmux.Tool({name!r}, "About", Nothing, lambda call: {body})]
"""


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("raise RuntimeError('/private/path')", "loading it failed with RuntimeError"),
        ("raise SystemExit(3)", "loading it failed with SystemExit"),
        ("@docmux.hookimpl\ndef docmux_tools(wrong): pass", "loading it failed"),
        ("@docmux.hookimpl\ndef docmux_source_types(): 1 / 0", "docmux_source_types failed"),
        ("@docmux.hookimpl\ndef docmux_tools(library): return ['a string']", "docmux_tools failed"),
        ("@docmux.hookimpl\ndef docmux_resources(library): 1 / 0", "docmux_resources failed"),
        (TOOL.format(name="Bad Name", body="''"), "the tool name 'Bad Name'"),
    ],
    ids=range(7),
)
def test_a_broken_plugin_costs_only_itself(project, code, message):
    project.plugin("broken", HEAD + code)
    server = project.docs({"a.md": "walrus"})
    assert (
        server.found("walrus") == ["a"]
        and "mdsel" in server.tools()
        and server.ask("list_resources").resources
    )
    assert f"plugin 'broken': {message}" in server.state() and "/private" not in server.state()


def test_a_source_that_exits_fails_alone(project):
    code = """
class Exits(docmux.Source):
    scan = load = lambda self: exit()

@docmux.hookimpl
def docmux_source_types():
    return [docmux.SourceType("exits", lambda settings: Exits())]
"""
    project.plugin("exits", HEAD + code)
    config = project.config([{"name": "a", "type": "exits", "path": "home"}])
    assert "failed with SystemExit" in project.run("check", "--config", config, status=1).stdout


def test_a_missing_library_names_the_install_command(project):
    project.plugin("fancy", "import absent_library", "Provides-Extra: fancy\n")
    project.write({"docs/a.md": "walrus"})
    server = project.gateway(
        [{"name": "docs", "path": "docs"}, {"name": "f", "type": "fancy", "path": "docs"}]
    )
    assert server.found("walrus") == ["a"]
    assert (
        """needs the module 'absent_library'; install it with: pip install "fancy[fancy]\""""
        in server.error("read_uri", uri="f://a")
    )


def test_two_plugins_with_one_tool_name_stop_start_up(project):
    project.plugin("rival", HEAD + TOOL.format(name="mdsel", body="''"))
    assert "'mdsel' is claimed by both 'mdsel' and 'rival'" in project.run("home", status=2).stderr


def test_a_crash_in_a_tool_is_logged_and_not_shown(project):
    project.plugin("crashing", HEAD + TOOL.format(name="crash", body="open('/private/path')"))
    server = project.docs({})
    assert "/private/path" not in server.error("crash") and "/private/path" in server.log


def test_whatever_a_plugin_prints_stays_off_standard_output(project):
    noise = "(print('noise'), os.write(1, b'noise'), 'quiet')[2]"
    project.plugin(
        "noisy",
        f"{HEAD}\n{noise}\n"
        + TOOL.format(name="noisy", body=noise).replace("    return", f"    {noise}\n    return"),
    )
    wire = Wire(project.spawn("home")).ready()
    assert wire.call("noisy") == "quiet"
    output, errors = wire.process.communicate()
    assert all(json.loads(line)["jsonrpc"] for line in output.splitlines()) and errors.count(b"noise") == 6


def test_hooks_are_ordered_wrapped_and_checked_by_pluggy(project):
    ordered = TOOL.replace("hookimpl", "hookimpl({option}=True)")
    wrapper = """
@docmux.hookimpl(wrapper=True)
def docmux_tools():
    offers = yield
    return {result}
"""
    project.plugin("zfirst", HEAD + ordered.format(option="tryfirst", name="first", body="''"))
    project.plugin("alast", HEAD + ordered.format(option="trylast", name="last", body="''"))
    project.plugin(
        "hider", HEAD + wrapper.format(result="[[t for t in each if t.name != 'read'] for each in offers]")
    )
    project.plugin("faulty", HEAD + wrapper.format(result="1 / 0"))
    project.plugin("typo", HEAD + TOOL.format(name="never", body="''").replace("docmux_tools", "docmux_tool"))
    server = project.docs({})
    assert list(server.tools())[3:] == ["first", "search", "mdsel", "last"]
    assert "plugin 'typo': unknown hook 'docmux_tool'; did you mean 'docmux_tools'?" in server.state()
    assert "plugin 'faulty': docmux_tools failed" in server.state() and "hider" not in server.state()
