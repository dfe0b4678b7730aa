import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import MCPError

from support import REPOSITORY, split_next, split_page, uris

GUIDE = """---
title: The Guide
---
Before any heading.

# Guide

## Install {#setup}

Run the installer.

### On Linux

Use the package.

<a name="old-name"></a>
## Upgrade

Run the installer again.

## Upgrade

Twice.
"""
LONG = "# Long\n\n" + "".join(f"Paragraph {n} 🦀 " + "word " * 60 + "\n\n" for n in range(100))


@pytest.fixture(scope="module")
def server(shared):
    many = {
        f"many/{n:03}.md": f"# Page {n} of the many\n\n## A\n\n{'common ' * 99}\n\n## B\n\ncommon\n\n## C\n\ncommon\n"
        for n in range(250)
    }
    shared.write(
        {"ref/guide.md": GUIDE, "long.md": LONG, "ref/index.md": "# Reference\n\nAll.\n"} | many, "docs"
    )
    shared.write({"note.md": "# Note\n\nThe installer is slow.\n"}, "notes")
    return shared.gateway(
        [{"name": "docs", "path": "docs", "description": "Our guides"}, {"name": "notes", "path": "notes"}]
    )


@pytest.fixture(scope="module")
def example(shared):
    return shared.start("--config", REPOSITORY / "config.example.yaml")


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_main_job_in_both_protocol_eras(project, mode):
    server = project.start("serve", "--config", REPOSITORY / "config.example.yaml", mode=mode)
    assert (server.client.protocol_version == "2026-07-28") == (mode == "auto")
    assert "kettle, shop, notes, api" in server.client.instructions[:100]
    hits = server.search("retries")
    assert {uri.partition(":")[0] for uri in hits} == {"kettle", "shop", "notes", "api"}
    for uri in hits:
        assert server.read(uri) == server.resource(uri) != ""
    assert 'backoff = "2s"' in server.read("kettle://jobs#retries")


def test_a_hit_cites_its_section(server):
    assert server.call("search_all", query="package") == (
        "1. docs://ref/guide#on-linux (lines 12-16)\n   The Guide > Guide > Install > On Linux\n   Use the package."
    )


def test_sources_can_be_chosen(server):
    assert server.found("installer", source="notes") == ["note"]
    for both in ("docs, notes", ["docs", "NOTES"], '["docs", "notes"]'):
        assert set(server.found("installer", source=both)) == {"note", "ref/guide"}
    assert (
        server.error("search_all", query="x", source="dosc") == "unknown source 'dosc'; did you mean 'docs'?"
    )


def test_a_document_gives_at_most_two_hits(server):
    hits = server.search("common", limit=50)
    assert len(hits) == 50
    assert max(sum(uri.startswith(each.partition("#")[0]) for uri in hits) for each in hits) <= 2
    assert len(server.search("common")) == 8
    assert len(server.call("search_all", query="common").encode()) <= 3_000


def test_no_match_says_what_to_do(server):
    assert re.fullmatch(
        r"No results for 'zzqqxx'\. 'zzqqxx' occurs nowhere .* Try .*`also`.*list_sources\.",
        server.call("search_all", query="zzqqxx"),
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "query: this argument is required"),
        ({"query": " "}, "blank"),
        ({"query": "x" * 1001}, "1,000 characters"),
        ({"query": "x", "limit": 0}, "limit: should be greater than or equal to 1"),
        ({"query": "x", "limit": 51}, "limit: should be less than or equal to 50"),
        ({"query": "x", "limt": 5}, "unknown argument 'limt'; did you mean 'limit'?"),
    ],
)
def test_wrong_arguments(server, arguments, message):
    assert message in server.error("search_all", **arguments)


def test_arguments_as_clients_send_them(server):
    assert len(server.search("common", limit="3", source=None)) == 3
    assert server.found(249) == ["many/249"]


@pytest.mark.parametrize(
    ("uri", "first", "start", "end"),
    [
        ("docs://ref/guide", "docs://ref/guide (lines 4-23)", "Before any", "Twice.\n"),
        ("docs://ref/guide#document", "docs://ref/guide#document (lines 4-4)", "Before", "heading.\n"),
        ("docs://ref/guide#install", "docs://ref/guide#install (lines 8-16)", "## Install", "</a>\n"),
        ("docs://ref/guide.md#setup", "docs://ref/guide#install (lines 8-16)", "## Install", "</a>\n"),
        (
            "docs://ref/guide.html#old-name",
            "docs://ref/guide#upgrade (lines 17-19)",
            "## Upgrade",
            "again.\n",
        ),
        ("DOCS://ref/guide#upgrade-1", "docs://ref/guide#upgrade-1 (lines 21-23)", "## Upgrade", "Twice.\n"),
        ("docs://ref/", "docs://ref/index (lines 1-3)", "# Reference", "All.\n"),
    ],
)
def test_reading(server, uri, first, start, end):
    header, text, more = split_page(server.call("read_uri", uri=uri))
    assert (header, more) == (first, None)
    assert text.startswith(start) and text.endswith(end)


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        ("docs://ref/giude", "did you mean 'docs://ref/guide'"),
        ("docs://ref/guide#instal", "did you mean 'install'"),
        ("dcos://ref/guide", "did you mean 'docs'"),
        ("the guide", "is not a URI"),
    ],
)
def test_an_unknown_uri_gets_the_nearest(server, uri, message):
    assert message in server.error("read_uri", uri=uri)


def test_long_text_is_paged_between_blocks(server):
    reply = server.call("read_uri", uri="docs://long")
    _, text, more = split_page(reply)
    assert len(reply.encode()) <= 8_000 and more == len(text) and LONG[more:].startswith("Paragraph")
    assert server.read("docs://long") == server.resource("docs://long") == LONG
    assert 8_000 < len(server.call("read_uri", uri="docs://long", length=10**6).encode()) <= 32_000
    assert "past the end" in server.error("read_uri", uri="docs://long", offset=len(LONG) + 1)


@settings(max_examples=10)
@given(st.integers(300, 40_000))
def test_pages_of_any_length_join_to_the_text(server, length):
    assert server.read("docs://long", length=length) == LONG


def test_a_long_section_has_parts(server):
    [uri] = server.search('"Paragraph 20"')
    assert uri == "docs://long#long~2"
    assert "Paragraph 20 " in server.read(uri) and len(server.read(uri)) <= 4_001


def test_list_sources(server):
    assert (
        server.state() == "docs: folder, 253 documents, ready - Our guides\nnotes: folder, 1 document, ready"
    )


def test_contents_are_paged_and_whole(server):
    text, offset, pages = "", 0, 0
    while offset is not None:
        reply = server.call("list_sources", source="docs", offset=offset)
        page, offset = split_next(reply)
        assert len(reply.encode()) <= 8_000
        text, pages = text + page + "\n", pages + 1
    assert pages > 1 and len(set(re.findall(r"\((docs://\S+)\)", text))) == 253
    assert "- [The Guide](docs://ref/guide)" in text


def test_resources_start_with_the_overviews(server):
    page = server.ask("list_resources")
    found = list(page.resources)
    while page.next_cursor:
        page = server.ask("list_resources", cursor=page.next_cursor)
        found += page.resources
    assert [each.uri for each in found[:2]] == ["docs://", "notes://"] and len(found) == 256
    assert "[Note](notes://note)" in server.resource("notes://")
    assert (found[-1].name, found[-1].description) == ("Note", "The installer is slow.")
    with pytest.raises(MCPError, match="did you mean"):
        server.resource("notes://nope")


def test_concurrent_calls(server):
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda n: server.found(f"page {n}")[0], range(100, 164)))
    assert answers == [f"many/{n}" for n in range(100, 164)]


def listed_bytes(server):
    return len(server.ask("list_tools").model_dump_json(by_alias=True, exclude_none=True).encode())


def test_schemas_are_what_every_client_accepts(example):
    tools = example.tools()
    assert len(tools) == 12
    for name, tool in tools.items():
        assert re.fullmatch("[a-z_]+", name) and tool.output_schema is None
        assert tool.annotations.read_only_hint is True and tool.annotations.open_world_hint is False
        assert not re.search(r'anyOf|\$ref|"null"', json.dumps(tool.input_schema))
        for each in tool.input_schema["properties"].values():
            assert each["description"] and each["type"] in ("string", "integer", "array")
            assert each["type"] != "array" or each["items"]


def test_the_tool_list_stays_small(project):
    places = {"mdbook": "book", "acdc": "app", "mdsel": "notes", "catalogue": "releases/1.2.0.json"}
    sources = [
        {"name": f"{kind}{n}", "type": kind, "path": str(REPOSITORY / "examples" / path)}
        for kind, path in places.items()
        for n in range(5)
    ]
    whole = project.gateway(sources)
    assert listed_bytes(whole) <= 9_000
    sent_to = {name: re.match(r"Use (\w+) instead", tool.description) for name, tool in whole.tools().items()}
    assert {name: found[1] for name, found in sent_to.items() if found} == {
        **dict.fromkeys(["search", "search_content", "search_docs"], "search_all"),
        **dict.fromkeys(["read", "read_content", "read_doc"], "read_uri"),
        "list_structure": "list_sources",
    }
    small = project.gateway(sources, tools="gateway")
    assert listed_bytes(small) <= 2_600 and set(small.tools()) == {"list_sources", "search_all", "read_uri"}
    assert "search_all" not in repr(project.gateway(sources, tools="plugins").tools())


def test_a_catalogue_shows_its_version(example):
    reply = example.call("search_all", query="enqueue")
    assert "[version 1.2.0]" in reply.splitlines()[0]
    assert "[version 1.2.0]" in example.call("read_uri", uri=uris(reply)[0]).splitlines()[0]


def test_a_broken_source_or_file_costs_only_itself(project):
    project.write({"good.md": "# Good\n\nwalrus\n", "latin.md": "# Café walrus".encode("latin-1")}, "docs")
    project.write({"bad.json": "{"})
    sources = [
        {"name": name, "path": path}
        for name, path in [("docs", "docs"), ("gone", "gone"), ("bad", "bad.json")]
    ]
    server = project.gateway(sources)
    reply = server.call("search_all", query="walrus")
    assert uris(reply) == ["docs://good#good"] and "'gone' is unavailable" in reply
    state = server.state()
    assert "1 file skipped" in state and "latin.md: is not UTF-8" in state
    assert "does not exist" in state and "not valid UTF-8 JSON" in state and str(project.path) not in state
    assert "does not exist" in server.error("read_uri", uri="gone://x")
