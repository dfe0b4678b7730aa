"""Immutable sources, sources of many members, and naming a part of a source."""

import shutil

import pytest

from support import eventually, uris

SHELF = {
    "zorp/IDENTITY": "zorp 1.0",
    "zorp/guide/retry.md": "# Retries\n\nSet the backoff.",
    "zorp/README.md": "# About\n\nA client with backoff.",
    "quux/IDENTITY": "quux 2.5",
    "quux/README.md": "# Backoff\n\nThe backoff doubles. Each backoff is a backoff. Colours too.",
    "blib/IDENTITY": "blib 3",
    "blib/LAZY": "",
    "blib/README.md": "# Lazy\n\nIts backoff is fixed.",
    "frob/IDENTITY": "frob 4",
    "frob/BROKEN": "",
}
DEPS = {"name": "deps", "type": "shelf", "path": "shelf"}


def test_immutable_content_is_worked_on_once_wherever_it_lies(project, calls):
    for place in ("one", "two"):
        project.write({"IDENTITY": "zorp 1.0", "a.md": "walrus"}, place)
    project.run("index", "--config", project.config([{"name": "a", "type": "files", "path": "one"}]))
    assert calls() == ["load one/a.md", "scan one"]
    server = project.gateway([{"name": "b", "type": "files", "path": "two"}])
    assert server.call("search_all", query="walrus").startswith("1. b://a#document (lines 1-1) [version 1.0]")
    assert calls() == [] and server.read("b://a") == "walrus"


def test_members_have_their_own_version_and_state_and_are_indexed_on_demand(project, calls):
    project.write(SHELF, "shelf")
    server = project.gateway([DEPS])
    reply = server.call("search_all", query="backoff")
    assert reply.startswith("1. deps://quux/README#backoff (lines 1-3) [version 2.5]")
    assert "blib" not in reply and "frob" not in reply and not [each for each in calls() if "blib" in each]
    listed = server.call("list_sources", source="deps")
    assert "- zorp: version 1.0, 2 documents, ready" in listed and "- frob: failed: it is broken" in listed
    assert "Indexed when a call names it: blib 3" in listed

    assert server.found("blib backoff")[0] == "blib/README"
    assert server.found("pyzorp backoff")[0].startswith("zorp/")
    assert server.call("search_all", query="zorp colours").startswith("'deps/zorp' has nothing on this.")
    assert server.call("search_all", query="frob backoff").startswith(
        "Source 'deps/frob' is unavailable: it is broken"
    )
    for name in ("zorp", "deps/zorp", "PyZorp", "deps://zorp/"):
        assert set(server.found("backoff", source=name)) == {"zorp/README", "zorp/guide/retry"}
    assert server.found("backoff", source="zorp/guide") == ["zorp/guide/retry"]
    assert "did you mean 'zorp'" in server.error("search_all", query="x", source="zopr")
    assert "(deps://zorp/guide/retry)" in server.call("read_uri", uri="deps://zorp")
    assert server.call("mdsel", files="deps://zorp/guide/retry", selector="para") == "Set the backoff.\n"


def test_members_come_go_and_change_while_a_server_runs(project, calls):
    shelf = project.write(SHELF, "shelf")
    server = project.gateway([DEPS])
    assert len(server.search("backoff")) == 3
    calls()
    shutil.rmtree(shelf / "quux")
    project.write({"zorp/README.md": "# About\n\nNo more."}, shelf)
    project.write({"zorp/IDENTITY": "zorp 2.0", "new/a.md": "walrus"}, shelf)
    project.write({"new/IDENTITY": "new 1"}, shelf)
    eventually(
        lambda: server.found("walrus") == ["new/a"] and server.found("backoff") == ["zorp/guide/retry"]
    )
    assert "[version 2.0]" in server.call("search_all", query="backoff")


def test_a_search_answers_from_the_members_that_are_ready(project, calls):
    project.write(SHELF, "shelf")
    config = project.config([DEPS], search={"wait_seconds": 1})
    project.run("index", "--config", config)
    project.write({"shelf/late/IDENTITY": "late 1", "shelf/late/a.md": "backoff walrus", "hold-load": ""})
    server = project.start("--config", config)
    reply = eventually(lambda: len(uris(text := server.call("search_all", query="backoff"))) == 3 and text)
    assert reply.startswith("Still being indexed, so not wholly searched: late.")
    assert "occurs nowhere" not in server.call("search_all", query="walrus")


def test_a_member_that_is_not_named_yields_to_the_projects_own_page(project, calls):
    project.write({"own.md": "Glaze the pot, and then let it dry"}, "docs")
    project.write({"zorp/a.md": "Glaze the pot"}, "shelf")
    server = project.gateway([{"name": "docs", "path": "docs"}, DEPS])
    assert server.found("zorp glaze")[0] == "zorp/a" and server.found("glaze") == ["own", "zorp/a"]


def test_members_do_not_reorder_the_projects_own_pages(project, calls):
    project.write({"a.md": "kiln", "b.md": "kiln", "c.md": "kiln", "z.md": "glaze"}, "docs")
    project.write({f"zorp/p{n}.md": "glaze " + "and more " * 50 for n in range(30)}, "shelf")
    server = project.gateway([{"name": "docs", "path": "docs"}, DEPS])
    assert server.found("kiln glaze")[:3] == ["z", "a", "b"]


@pytest.fixture(scope="module")
def server(shared):
    files = {f"{folder}/p{n}.md": f"walrus {n}" for folder in ("api/v", "api/w", "guide") for n in range(110)}
    shared.write(files | {"top.md": "walrus", "guidelines.md": "walrus"}, "docs")
    shared.write({"notes.md": "# Notes\n\nbeluga", "other.md": "beluga"})
    return shared.gateway([{"name": "docs", "path": "docs"}, {"name": "one", "path": "notes.md"}])


def test_a_search_of_one_folder(server):
    assert {each.partition("/")[0] for each in server.found("walrus", source="docs/guide", limit=50)} == {
        "guide"
    }
    assert set(server.found("7 beluga", source="docs/api/w/, one")) == {"api/w/p7", "notes"}
    assert server.found("walrus", source="docs/top") == ["top"]
    assert "did you mean 'docs/guide'" in server.error("search_all", query="x", source="docs/giude")


def test_long_contents_are_one_reply_of_folders(server):
    reply = server.call("list_sources", source="docs")
    assert "- docs/api (220 documents)\n- docs/guide (110 documents)\n" in reply
    assert "(docs://top)" in reply and "next:" not in reply
    opened = server.call("list_sources", source="docs/guide")
    assert opened.count("(docs://guide/") == opened.count("docs://") == 110


def test_a_single_file_is_a_source(server):
    assert server.search("beluga") == ["one://notes#notes"]
    assert "unknown URI" in server.error("read_uri", uri="one://other")
