import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmux import DocmuxError, Outline
from docmux_mdsel.nodes import ParsedFile
from docmux_mdsel.search import search
from docmux_mdsel.select import select
from docmux_mdsel.syntax import is_selector
from support import REPOSITORY, split_next

TEA = "# Tea\nPick a _leaf_.\n## Brewing\n- boil\n- steep\n### Timer\n```sh\nsleep 180\n```\n## Storage\n> Keep dry.\n"
STORAGE = "## Storage\n> Keep dry.\n"
FILES = {
    "Tea.md": TEA,
    "01-intro.md": "---\ntitle: x\n---\n# Intro\n",
    "a/README.md": "# A\n",
    "b/readme.MD": "# B\n",
    "two.md": "## A\n\none\n\n## B\n\n> two\n>\n> > three\n\nfour\n\n| a |\n|---|\n",
    ".env": "secret",
}


@pytest.fixture(scope="module")
def server(shared):
    shared.write({"outside.md": "# Out\n"})
    return shared.start("mdsel", cwd=shared.write(FILES, "notes"))


def test_the_stand_in_has_one_tool_and_no_index(server, shared):
    assert {name: list(tool.input_schema["properties"]) for name, tool in server.tools().items()} == {
        "mdsel": ["files", "selector"]
    }
    assert not (shared.path / "home/.cache").exists()


@pytest.mark.parametrize(
    ("selector", "text"),
    [
        (None, "h1.0 Tea\n h2.0 Brewing\n  h3.0 Timer\n h2.1 Storage\n---\ncode:1 para:1 list:1 quote:1\n"),
        *(
            (each, STORAGE)
            for each in ("h2.1", "h2[1]", "heading:h2[1]", "TEA::h2.1", "h2.1-99", "h1/h2.1", "root/h2.1")
        ),
        *((each, "```sh\nsleep 180\n```\n") for each in ("h2.0/code.0", "code", "block:code[0]")),
        *((each, "Pick a _leaf_.\n") for each in ("para", "paragraph.0", "block:paragraph")),
        *((each, "> Keep dry.\n") for each in ("quote", "blockquote", "block:blockquote", "quote/para.0")),
        ("list", "- boil\n- steep\n"),
        ("*", TEA),
        ("*?tail=1", "[truncated]\n> Keep dry.\n"),
        ("h2.1?head=2", STORAGE),
        *(
            (f"{each}?head=1", "h2.0:\n## Brewing\n[truncated]\nh2.1:\n## Storage\n[truncated]\n")
            for each in ("h2.0-1", "h2", "h2.0,1", "h2[0, 1]", "h2[0-1]", "h2.0?head=1, h2.1")
        ),
        ("zzqq", "No matches found for: zzqq"),
        ("storage", 'Search results for "storage":\n\ntea::h2.1 (100% match)\n  Storage\n'),
    ],
)
def test_selectors(server, selector, text):
    assert server.call("mdsel", files=["Tea.md"], selector=selector) == text


def test_inner_steps_count_within_each_match(server):
    assert server.call("mdsel", files="two.md", selector="h2/para.0") == "para.0:\none\npara.1:\nfour\n"
    assert (
        server.call("mdsel", files="two.md", selector="quote/quote/para, table")
        == "quote.0/quote.0/para.0:\n> > three\ntable.0:\n| a |\n|---|\n"
    )


def test_several_files(server):
    files = ["01-intro.md", "a/README.md", "b/readme.MD"]
    index = "01-intro 01-intro.md\nh1.0 Intro\nreadme a/README.md\nh1.0 A\nreadme-2 b/readme.MD\nh1.0 B\n"
    assert server.call("mdsel", files=files) == index
    assert (
        server.call("mdsel", files=files, selector="readme-2::h1.0,01-intro::h1")
        == "readme-2::h1.0:\n# B\n01-intro::h1.0:\n# Intro\n"
    )
    assert server.call("mdsel", files=files, selector="h1").count("::h1.0:\n") == 3


def test_failures_follow_the_matches(server):
    assert (
        server.call("mdsel", files="Tea.md", selector="h2.5,h2.1")
        == STORAGE + "!h2.5\nno match: there are 2 h2 there, h2.0 to h2.1\n~h2.1\n~h2.0\n"
    )
    assert (
        server.call("mdsel", files=["gone.md", "Tea.md"], selector="h2.1")
        == STORAGE + "!gone.md\nno such file; check the path\n"
    )


@pytest.mark.parametrize(
    ("file", "selector", "message"),
    [
        ("Tea.md", "h2.x", "!h2.x\nsyntax error"),
        ("Tea.md", "h2.1-0", "runs backwards"),
        ("Tea.md", "h2?head=x", "syntax error"),
        ("Tea.md", "tae::h1", "there are: tea\n~h1.0"),
        ("Tea.md", "table", "there are 0 table"),
        ("../outside.md", "*", "--root"),
        (".env", "*", "not a Markdown file"),
    ],
)
def test_when_nothing_succeeds_it_is_an_error(server, file, selector, message):
    assert message in server.error("mdsel", files=[file], selector=selector)


@pytest.mark.parametrize("text", ["installation", "code style", "foo, bar", "std::vec", "list of things"])
def test_what_is_searched(server, text):
    assert re.match("Search results|No matches", server.call("mdsel", files="Tea.md", selector=text))


def test_search_forgives_typos(server):
    assert server.call("mdsel", files="Tea.md", selector="brewinq").splitlines()[2].startswith("tea::h2.0 (")


def test_roots(server, shared):
    shared.write({"home/mine.md": "# Mine\n"})
    assert shared.start("mdsel", cwd="/").call("mdsel", files="mine.md") == "h1.0 Mine\n"
    both = shared.start("mdsel", "--root", "notes/a", "--root", "notes/b")
    assert (
        both.call(
            "mdsel", files=["notes/a/README.md", "readme.MD", str(shared.path / "notes/b/readme.MD")]
        ).count("h1.0")
        == 3
    )
    assert "--root" in both.error("mdsel", files=str(shared.path / "outside.md"))


def test_in_a_gateway_files_are_paths_or_uris(project):
    long = "# Long\n\n" + "A line.\n" * 1_500
    project.write({"one/a.md": "# One\n", "two/a.md": "# Two\n", "two/long.md": long})
    sources = [{"name": name, "type": "mdsel", "path": name} for name in ("one", "two")]
    sources += [
        {"name": name, "path": str(REPOSITORY / "examples" / path)}
        for name, path in [("book", "book"), ("api", "releases/1.2.0.json")]
    ]
    server = project.gateway(sources)
    assert 'backoff = "2s"' in server.call("mdsel", files="book://jobs", selector="jobs::code")
    assert "Client API" in server.call("mdsel", files='["api://client"]')
    assert "one of: one, two" in server.error("mdsel", files="a.md")
    assert server.call("mdsel", files="a.md", source="two") == "h1.0 Two\n" and server.found("line") == [
        "long"
    ]
    text, more = split_next(server.call("mdsel", files="long.md", selector="*"))
    assert text + server.call("mdsel", files="long.md", selector="*", offset=more) == long


BLOCKS = [
    "# tea",
    "## tea",
    "### milk",
    "tea",
    "- tea",
    "```\ntea\n```",
    "> tea\n>\n> ## milk\n> > tea",
    "| tea |\n|---|",
    "<div>",
    "---",
]
documents = st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=8).map("\n\n".join)
namespaces = st.lists(st.text("a1 ,:?[].-*é", min_size=1, max_size=5), min_size=1, max_size=2, unique=True)


@settings(max_examples=200)
@given(documents, namespaces)
def test_every_printed_selector_selects_its_node(text, names):
    files = [ParsedFile.of(name, name, Outline(text)) for name in names]

    def selected(selector):
        assert is_selector(selector, names)
        shown, failed = select(selector, files, qualified=True)
        assert not failed
        return shown

    index = "" if "html" in files[0].root.inside else files[0].index()
    for line in index.split("---")[0].splitlines():
        selector, heading = line.split()
        assert selected(f"{names[0]}::{selector}").startswith(f"{'#' * int(selector[1])} {heading}\n")
    for selector, preview in re.findall(r"^(.*) \(\d+% match\)\n  (.*)", search("tea", files), re.M):
        assert preview in selected(selector)
    labelled = select("*,*,h1,h2,h3,para,list,code,table,quote,quote/para,quote/h2/quote/para", files, True)[
        0
    ]
    _, *parts = re.split(r"^(.*::.*):\n", labelled, flags=re.M)
    for label, shown in zip(parts[::2], parts[1::2], strict=True):
        assert selected(label) == shown


@settings(max_examples=500)
@given(
    st.text(max_size=20)
    | st.lists(st.sampled_from([*"./[],-?*:0 ", "::", "h2", "tea", "code", "head=", "9" * 30, "²"])).map(
        "".join
    )
)
def test_no_string_crashes_the_parser(text):
    files = [ParsedFile.of("tea", "Tea.md", Outline(TEA))]
    try:
        assert any(select(text, files, False)) if is_selector(text, ["tea"]) else search(text, files)
    except DocmuxError:
        pytest.fail("a selector that fails is described, not raised")
