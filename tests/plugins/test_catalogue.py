import json
import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmux import DocmuxError
from docmux_catalogue.format import parse_catalogue
from docmux_catalogue.utf16 import cut
from support import REPOSITORY, Wire, book, catalogue

TEXT = "# Chat\r\n\r\n🦀🦀 A walrus room.\r\n" + "x" * 9_000
PAGES = {
    "recipes/chat": {
        "markdown": TEXT,
        "summary": "Narwhal talk.",
        "files": [{"path": "src/app.tsx", "content": "a🦀"}],
        "source": "x",
    },
    "b": "same words",
    "a": "same words",
}
HEAD = {"packageVersion": "1.2.0", "channel": "unreleased", "basePath": "/docs/reference/unreleased"}


@pytest.fixture(scope="module")
def server(shared):
    data = catalogue(PAGES, channel="unreleased") | {"llms": "ignored"}
    shared.write({"c.json": "\ufeff" + json.dumps(data, indent=1).replace("\n", "\r\n")})
    started = shared.start("catalogue", "c.json")
    (shared.path / "c.json").unlink()
    return started


def test_the_stand_in(server, shared):
    tools = server.tools()
    assert {name: set(tool.input_schema["properties"]) for name, tool in tools.items()} == {
        "search_docs": {"query", "limit"},
        "read_doc": {"id", "offset", "length"},
        "read_recipe_file": {"id", "file", "offset", "length"},
    }
    assert all("published version lacks" in tool.description for tool in tools.values())
    assert (
        server.json("search_docs", query="walrus")["total"] == 1
        and not (shared.path / "home/.cache").exists()
    )


def test_search(server):
    reply = server.json("search_docs", query=" same ", limit=1)
    assert list(reply.items())[:4] == [*HEAD.items(), ("total", 2)]
    [result] = reply["results"]
    assert result.pop("score") > 0 and result == {
        "id": "a",
        "title": "A",
        "summary": "",
        "url": "/docs/reference/unreleased/a.md",
    }
    for word in ("recipes", "narwhal", "room"):
        assert [each["id"] for each in server.json("search_docs", query=word)["results"]] == ["recipes/chat"]


def test_reading(server):
    first = server.json("read_doc", id="recipes/chat")
    assert first == HEAD | {
        "id": "recipes/chat",
        "url": "/docs/reference/unreleased/recipes/chat.md",
        "title": "Recipes/Chat",
        "files": ["src/app.tsx"],
        "totalCharacters": len(TEXT) + 2,
        "offset": 0,
        "nextOffset": 8_000,
        "text": TEXT[:7_998],
    }
    assert first["text"] + server.json("read_doc", id="recipes/chat", offset=8_000)["text"] == TEXT
    pages = [
        server.json("read_recipe_file", id="recipes/chat", file="src/app.tsx", offset=at, length=n)
        for at, n in [(0, 2), (1, 1), (3, 1)]
    ]
    assert [(each["text"], each["nextOffset"]) for each in pages] == [("a", 1), ("🦀", None), ("", None)]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        *(("search_docs", {"query": each}) for each in (" ", "x" * 257)),
        *(("search_docs", {"query": "x", "limit": each}) for each in (0, 21, 1.5)),
        *(
            ("read_doc", {"id": "a"} | each)
            for each in ({"offset": 11}, {"offset": -1}, {"length": 0}, {"length": 16_001}, {"id": "c"})
        ),
        ("read_recipe_file", {"id": "recipes/chat", "file": "../c.json"}),
    ],
)
def test_wrong_calls(server, tool, arguments):
    assert "failed with" not in server.error(tool, **arguments)


@settings(max_examples=300)
@given(st.text("a\r\n🦀é𝒳", max_size=30), st.integers(1, 7))
def test_pages_join_to_the_exact_text(text, length):
    joined, offset = "", 0
    while offset is not None:
        page = cut(text, offset, length)
        assert offset == len(joined.encode("utf-16-le")) // 2
        assert len(page["text"].encode("utf-16-le")) // 2 <= max(length, 2)
        joined, offset = joined + page["text"], page["nextOffset"]
    assert joined == text


def files(*paths):
    return {"files": [{"path": path, "content": ""} for path in paths]}


@pytest.mark.parametrize(
    ("top", "page", "message"),
    [
        *(({"schemaVersion": each}, {}, "schemaVersion must be 1") for each in (2, "1", True, None)),
        ({"pages": []}, {}, "at least one page"),
        *(({"packageVersion": each}, {}, "semantic version") for each in ("1.2", 1.2, "01.2.0", "1.2.0\n")),
        ({"channel": "beta"}, {}, "channel must be"),
        ({"basePath": "/docs"}, {}, "basePath must be"),
        ({}, {"id": "a", "url": "/docs/reference/1.2.0/a.md"}, "page 'a': its id repeats"),
        *(({}, {"id": each}, "id must be groups") for each in ("B", "b--c", "b/", "../b", "b\n")),
        ({}, {"id": "b" * 129}, "id: String should have at most 128"),
        ({}, {"url": "/b.md"}, "page 'b': url must be"),
        ({}, {"sha256": "0" * 64}, "page 'b': sha256"),
        ({}, {"title": "x" * 257}, "page 'b': title"),
        ({}, {"summary": "x" * 2_049}, "page 'b': summary"),
        ({}, {"markdown": "\ud800"}, "page 'b'"),
        ({}, files(*map(str, range(101))), "page 'b': files"),
        ({}, files("x", "x"), "repeats"),
        ({}, files("x" * 257), "256"),
        *(({}, files(each), "must be relative") for each in ("a\\b", "c:a", "/a", "a//b", "./a", "a/../b")),
    ],
)
def test_each_rule(top, page, message):
    data = catalogue({"a": "", "b": ""})
    data["pages"][1] |= page
    with pytest.raises(DocmuxError, match=re.escape(message)):
        parse_catalogue(json.dumps(data | top).encode())


def test_more_than_a_thousand_pages_are_taken():
    assert (
        len(parse_catalogue(json.dumps(catalogue({f"p{n}": "" for n in range(1_001)})).encode()).pages)
        == 1_001
    )


@pytest.mark.parametrize(
    ("name", "message"), [("gone.json", "no such file"), ("bad.json", "JSON"), ("big.json", "16 MiB")]
)
def test_the_stand_in_refuses_a_bad_file(project, name, message):
    project.write({"bad.json": "[" * 100_000, "big.json": ""})
    os.truncate(project.path / "big.json", 16 * 2**20 + 1)
    done = project.run("catalogue", name, status=1)
    assert done.stdout == "" and message in done.stderr


def test_the_stand_in_refuses_a_message_over_64_kib(project):
    wire = Wire(project.spawn("catalogue", REPOSITORY / "examples/releases/1.2.0.json")).ready()
    wire.send({"id": 5, "method": "ping", "params": {"x": "x" * 2**16}})
    assert "65,536 bytes" in wire.receive()["error"]["message"]
    assert "client" in wire.call("search_docs", query="enqueue")


def test_several_catalogues_in_a_gateway(project):
    project.write(
        {
            "old.json": json.dumps(catalogue({"a": "walrus"})),
            "new.json": json.dumps(catalogue({"a": "walrus", "b": "x"}, "2.0.0", "unreleased")),
        }
    )
    server = project.gateway(
        [{"name": name, "path": f"{name}.json", "description": "API"} for name in ("old", "new")]
    )
    results = server.json("search_docs", query="walrus")["results"]
    assert {(each["source"], each["packageVersion"], each["channel"]) for each in results} == {
        ("old", "1.2.0", "1.2.0"),
        ("new", "2.0.0", "unreleased"),
    }
    assert server.json("read_doc", id="b")["packageVersion"] == "2.0.0"
    assert "one of: old, new" in server.error("read_doc", id="a")
    assert server.state().count("published version lacks") == 1


def test_freezing(project):
    chapters = {
        "Intro.md": "# Intro\n\n{{#include ../x.rs}} [a](<sub/a b.md#top>) [b](sub/a-b.html) "
        "[j](日本.md) `[c](Intro.md)`\n",
        "sub/a b.md": "# Spaced\n\n[up](../Intro.md)\n",
        "sub/a-b.md": "# Dashed\n",
        "日本.md": "# 日本\n",
        "中国.md": "# 中国\n",
        f"{'long' * 40}.md": "long\n",
    }
    project.write(
        book(chapters, "".join(f"- [T](<{name}>)\n" for name in chapters)) | {"x.rs": "walrus"}, "book"
    )
    project.run("freeze", "book", "--version", "1.0.0", "--output", "a.json")
    config = project.config([{"name": "mine", "path": "book"}])
    project.run("freeze", "mine", "--config", config, "--version", "1.0.0", "--output", "out/b.json")
    data = (project.path / "a.json").read_bytes()
    assert data == (project.path / "out/b.json").read_bytes()
    intro, spaced, dashed, japanese, *_ = ids = list(parse_catalogue(data).pages)
    assert len(ids) == 6 and (intro, dashed) == ("intro", "sub/a-b")
    server = project.start("a.json")
    assert (
        server.read("a://intro")
        == f"# Intro\n\nwalrus [a]({spaced}.md#top) [b](sub/a-b.md) [j]({japanese}.md) `[c](Intro.md)`\n"
    )
    assert server.read(f"a://{spaced}").endswith("[up](../intro.md)\n")


def test_freezing_never_loses_a_file(project):
    project.write({"docs/a.md": "a", "out.json": "mine"})
    command = ["freeze", "docs", "--output", "out.json", "--version"]
    assert "--force" in project.run(*command, "1.0.0", status=1).stderr
    assert "semantic version" in project.run(*command, "1.0", "--force", status=1).stderr
    assert (project.path / "out.json").read_text() == "mine"
    project.run(*command, "1.0.0", "--force", "--channel", "unreleased")
    assert json.loads((project.path / "out.json").read_text())["channel"] == "unreleased"
    assert sorted(each.name for each in project.path.iterdir()) == ["docs", "home", "out.json"]
