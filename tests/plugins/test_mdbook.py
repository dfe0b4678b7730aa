import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmux import DocmuxError, Root
from docmux_mdbook.includes import Chapter
from docmux_mdbook.summary import parse_summary
from support import book, eventually, write

SUMMARY = """# Summary

[Preface](./preface.md)

<!-- - [Hidden](hidden.md) -->

# Part *One*

- [The `[a]` **chapter**](a%20b.md)
    - [Deep](<deep/c d.md>)
       - [Draft]()
- [Missing](missing.md)

---

[日本語](ja.md)
"""
CODE = (
    "one\n// ANCHOR: outer\ntwo\n// ANCHOR: inner\nthree\n// ANCHOR_END: inner\n// ANCHOR_END: outer\nfour\n"
)
# But for the hidden lines of `rustdoc_include`, each result is what mdBook 0.5 gives.
INCLUDES = {
    "{{#include ../code.rs}}": CODE.removesuffix("\n"),
    "{{#include ../code.rs:3}}": "two",
    "{{#include ../code.rs::1}}": "one",
    "{{#include ../code.rs:7:}}": "// ANCHOR_END: outer\nfour",
    "{{#include ../code.rs:3:5}}": "two\n// ANCHOR: inner\nthree",
    "{{#include ../code.rs:99}}": "",
    "{{ #include ../code.rs:outer }}": "two\nthree",
    "{{#include ../code.rs:absent}}": "",
    "{{#rustdoc_include ../code.rs:inner}}": "three",
    "{{#rustdoc_include ../code.rs:1}}": "one",
    "{{#include ../parts/outer.md}}": "before inner after",
    "{{#playground ../parts/inner.md editable}}": "```rust,editable\ninner\n```\n",
    "{{#title Other}}": "",
    "\\{{#include ../code.rs}}": "{{#include ../code.rs}}",
    "{{#include gone.rs}}": "{{#include gone.rs}}",
    "{{#unknown x}}": "{{#unknown x}}",
}
FILES = book(
    {
        "preface.md": "# Before\n\n{{#include ../code.rs:outer}}\n\n## After\n\n[x](walrus.md) <!-- walrus -->"
        + "filler " * 30
        + "🦀 walrus "
        + "filler " * 30,
        "a b.md": "# A\n\nA walrus, and a walrus.\n",
        "deep/c d.md": "# C\n\n" + "A long line of text.\n" * 2_000,
        "ja.md": "# 所有権\n\nひらがなとカタカナと漢字。\n",
        "unlisted.md": "narwhal",
        "notes.txt": "plain {{#include x}}",
    }
    | {f"i{number}.md": f"<{directive}>" for number, directive in enumerate(INCLUDES)},
    SUMMARY,
    '[book]\ntitle = "A Book"\nauthors = ["The Team"]\n\n[preprocessor.x]\ncommand = "touch ran"\n',
) | {"code.rs": CODE, "parts/outer.md": "before {{#include inner.md}} after", "parts/inner.md": "inner\n"}


@pytest.fixture(scope="module")
def server(shared):
    return shared.start("mdbook", env={"MDBOOK_ROOT_PATH": str(shared.write(FILES, "book"))})


def test_the_stand_in_lists_exactly_the_originals_tools(server, shared):
    arguments = {name: list(tool.input_schema["properties"]) for name, tool in server.tools().items()}
    assert arguments == {
        "list_structure": [],
        "read_content": ["path"],
        "search_content": ["query", "maxResults"],
    }
    assert server.client.server_info.name == "mdbook-mcp-server"
    named = shared.start("mdbook", env={"MDBOOK_ROOT_PATH": "book", "MDBOOK_SERVER_NAME": "mine"})
    assert named.client.server_info.name == "mine"
    # `rglob` would raise when the server removes a scratch folder from its cache.
    assert not [top for top, folders, files in os.walk(shared.path) if "ran" in folders + files]


@pytest.mark.parametrize(
    ("env", "message"), [({}, "is not set"), ({"MDBOOK_ROOT_PATH": "home"}, "not a book")]
)
def test_the_stand_in_needs_a_book(project, env, message):
    done = project.run("mdbook", env=env, status=1)
    assert message in done.stderr and done.stdout == ""


def test_structure(server):
    draft = {"title": "Draft", "path": None, "level": 2}
    deep = {"title": "Deep", "path": "deep/c d.md", "level": 1, "children": [draft]}
    assert server.json("list_structure") == {
        "title": "A Book",
        "authors": ["The Team"],
        "language": "en",
        "src": "src",
        "chapters": [
            {"title": "Preface", "path": "preface.md", "level": 0},
            {"title": "Part One", "path": None, "level": 0, "kind": "part"},
            {"title": "The [a] chapter", "path": "a b.md", "level": 0, "children": [deep]},
            {"title": "Missing", "path": "missing.md", "level": 0},
            {"title": "---", "path": None, "level": 0},
            {"title": "日本語", "path": "ja.md", "level": 0},
        ],
    }
    assert "missing.md: is in SUMMARY.md" in server.log


def test_reading(server, shared):
    os.utime(shared.path / "book/src/notes.txt", ns=(0, 1_762_778_096_789_000_000))
    assert server.json("read_content", path="notes.txt") == {
        "path": "notes.txt",
        "content": "plain {{#include x}}",
        "metadata": {"size": 20, "lastModified": "2025-11-10T12:34:56.789Z"},
    }
    assert server.json("read_content", path="./deep/c d.md")["content"] == FILES["src/deep/c d.md"]


@pytest.mark.parametrize(("number", "directive"), list(enumerate(INCLUDES)))
def test_includes(server, number, directive):
    assert server.json("read_content", path=f"i{number}.md")["content"] == f"<{INCLUDES[directive]}>"


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("read_content", {"path": "../book.toml"}, "outside the book's source folder"),
        ("read_content", {"path": "prefase.md"}, "did you mean 'preface.md'"),
        ("read_content", {"path": "deep"}, "not a regular file"),
        ("read_content", {}, "path: this argument is required"),
        ("search_content", {"query": "  "}, "blank"),
    ],
)
def test_failures(server, tool, arguments, message):
    text = server.error(tool, **arguments)
    assert text.startswith("Error: ") and message in text


def test_search(server):
    reply = server.json("search_content", query="walrsu")
    first, second = reply["results"]
    assert (reply["query"], reply["totalMatches"]) == ("walrsu", 2)
    assert (first["path"], first["title"]) == ("a b.md", "The [a] chapter") and 0 < first["score"] < second[
        "score"
    ] < 1
    [match] = second["matches"]
    assert (
        second["matchCount"] == 1 and match["snippet"].startswith("...") and match["snippet"].endswith("...")
    )
    assert server.json("read_content", path="preface.md")["content"][match["position"] :].startswith("walrus")
    assert server.json("search_content", query="long line")["results"][0]["matchCount"] == 3


@pytest.mark.parametrize(
    ("query", "paths"),
    [
        ("ひらがな", ["ja.md"]),
        ("カタカナ", ["ja.md"]),
        ("漢字", ["ja.md"]),
        ("three", ["preface.md"]),
        ("narwhal", []),
    ],
)
def test_what_is_searched(server, query, paths):
    assert [each["path"] for each in server.json("search_content", query=query)["results"]] == paths


def test_the_number_of_results(project):
    project.write(book({f"p{n}.md": "walrus" for n in range(120)}, toml=""), "book")
    server = project.start("mdbook", env={"MDBOOK_ROOT_PATH": "book"})
    counts = [
        server.json("search_content", query="walrus", **more)["totalMatches"]
        for more in ({}, {"maxResults": 500})
    ]
    assert counts == [10, 100]
    assert (
        server.json("list_structure").items()
        >= {"title": "Untitled", "authors": [], "language": "en"}.items()
    )


def test_files_as_people_save_them(project):
    toml = '\ufeff[book]\r\ntitle = 1.10\r\nauthors = "Équipe"\r\nsrc = "./text/"\r\n'
    project.write(
        {
            "book.toml": toml,
            "text/SUMMARY.md": "\ufeff# S\r\n\r\n* [É](é.md)  \r\n",
            "text/é.md": "\ufeffa\r\n",
        },
        "book",
    )
    server = project.start("book")
    structure = server.json("list_structure")
    assert (structure["title"], structure["authors"]) == ("1.10", ["Équipe"])
    assert (
        structure["chapters"] == [{"title": "É", "path": "é.md", "level": 0}]
        and server.read("book://é") == "a\n"
    )


def test_in_a_gateway_books_stand_side_by_side_and_replies_are_paged(project):
    project.write(FILES, "one")
    project.write(book({"preface.md": "walrus"} | {f"page-{n}.md": "" for n in range(300)}), "two")
    server = project.start("one", "two")
    assert {each["source"] for each in server.json("search_content", query="walrus")["results"]} == {
        "one",
        "two",
    }
    assert "one of: one, two" in server.error("read_content", path="preface.md") + server.error(
        "list_structure"
    )
    assert "'nope.md' is in none of one, two" in server.error("read_content", path="nope.md")
    assert server.json("read_content", path="preface.md", source="two")["content"] == "walrus"

    def pages(tool, **arguments):
        offset = 0
        while offset is not None:
            text = server.call(tool, offset=offset, **arguments)
            assert len(text.encode()) <= 8_000
            yield (reply := json.loads(text))
            offset = reply.get("nextOffset")

    assert (
        "".join(each["content"] for each in pages("read_content", path="deep/c d.md"))
        == FILES["src/deep/c d.md"]
    )
    assert sum(len(each["chapters"]) for each in pages("list_structure", source="two")) == 301
    assert "one://preface#before (lines 1-3)" in server.call("search_all", query="three")
    assert server.call("read_uri", uri="one://preface#after").startswith("one://preface#after (lines 5-7)")


def test_include_settings_and_edits_to_included_files(project):
    project.write(book({"a.md": "{{#include ../../code/x.rs}}"}), "book")
    project.write({"code/x.rs": "walrus"})
    variants = {
        "closed": {},
        "open": {"include_roots": "code"},
        "raw": {"include_roots": ["code"], "expand_includes": False},
    }
    server = project.gateway([{"name": name, "path": "book"} | more for name, more in variants.items()])
    assert server.search("walrus") == ["open://a#document"] and "leads outside" in server.state()
    assert server.read("raw://a") == server.read("closed://a") == "{{#include ../../code/x.rs}}"
    project.write({"code/x.rs": "beluga"})
    eventually(lambda: server.search("beluga walrus") == server.search("beluga") == ["open://a#document"])
    project.write({"src/SUMMARY.md": "- [Renamed](a.md)"}, "book")
    eventually(lambda: "Renamed" in server.call("search_all", query="beluga"))


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [
                "- ",
                "  ",
                "\n",
                "[a]",
                "(a.md)",
                "()",
                "# ",
                "---",
                "<!--",
                "-->",
                "`",
                "> ",
                "1. ",
                "![",
                "\\",
            ]
        )
    ).map("".join)
)
def test_any_summary_parses(text):
    assert all(item.level >= 0 and item.path != "" for item in parse_summary(text))


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [
                "{{#include ",
                "{{#playground ",
                "{{#title ",
                "}}",
                "}}",
                "a.md",
                "a.md",
                ":",
                "2",
                "-1",
                "x",
                "\\",
                "\n",
                "\0",
                "ANCHOR: x",
                ".",
            ]
        )
    ).map("".join)
)
def test_any_directive_expands_or_is_an_error(shared, text):
    root = Root(write(shared.path / "any", {"a.md": text}))
    try:
        document = Chapter(root, "a.md").load()
    except DocmuxError:
        assert "\0" in text or text.count("{{#") > 2
    else:
        assert len(document.line_numbers) in (0, document.text.count("\n") + 1)


def test_the_stand_in_says_how_to_reach_files_outside_the_book_and_can_be_given_their_folders(project):
    files = book({"a.md": "{{#include ../../README.md}}\n"}, "- [A](a.md)\n- [B](b.md)\n- [C](c.md)\n")
    folder = project.write(files | {"NOTES.md": "notes\n"}, "repo/book")
    project.write({"repo/README.md": "walrus\n"})
    (folder / "src/b.md").symlink_to("../../README.md")
    (folder / "src/c.md").symlink_to("../NOTES.md")
    env = {"MDBOOK_ROOT_PATH": str(folder)}

    closed = project.start("mdbook", env=env)
    assert closed.json("read_content", path="c.md")["content"] == "notes\n"
    assert "MDBOOK_INCLUDE_ROOTS" in closed.error("read_content", path="b.md")
    assert "README.md}} is left as written" in closed.log and closed.log.count("MDBOOK_INCLUDE_ROOTS") == 2

    opened = project.start("mdbook", env=env | {"MDBOOK_INCLUDE_ROOTS": str(folder.parent)})
    assert [opened.json("read_content", path=path)["content"] for path in ("a.md", "b.md")] == [
        "walrus\n"
    ] * 2


def test_a_source_folder_beside_the_book(project):
    project.write(
        {"book/book.toml": '[book]\nsrc = "../docs"', "docs/SUMMARY.md": "- [A](a.md)", "docs/a.md": "a"}
    )
    env = {"MDBOOK_ROOT_PATH": "book"}
    assert "MDBOOK_INCLUDE_ROOTS" in project.run("mdbook", env=env, status=1).stderr
    server = project.start("mdbook", "--include-root", "docs", env=env)
    assert server.json("read_content", path="a.md")["content"] == "a"
