"""No path, URI, include or link reads outside a root, and each file inside has a URI of its own."""

import json
import os
import re
import unicodedata
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import MCPError

from docmux import DocmuxError, Root, Uri, open_source
from support import book, write

SECRET = "xylophonic"
STEPS = [
    "loop",
    "loop/..",
    "gone/..",
    "..",
    ".",
    "",
    "%2e%2e",
    "..%2f",
    "\\..",
    "src",
    "a.md",
    "out",
    "out.md",
    "self",
    "secret.md",
    "secret",
    "real-2",
    "real",
    "\0",
]
paths = st.lists(st.sampled_from(STEPS), min_size=1, max_size=6).map("/".join)


@pytest.fixture(scope="module")
def server(shared):
    shared.write({"secret.md": SECRET, "real-2/secret.md": SECRET})
    includes = "".join(
        f"{{{{#include {path}}}}}\n" for path in ("../../secret.md", "out.md", shared.path / "secret.md")
    )
    summary = "- [A](a.md)\n- [B](../../secret.md)\n- [C](out.md)\n- [D](out/secret.md)\n- [E](looped.md)\n"
    real = shared.write(book({"a.md": f"# A\n\nwalrus\n{includes}"}, summary), "real")
    for folder in (real, real / "src"):
        (folder / "out.md").symlink_to(shared.path / "secret.md")
        (folder / "out").symlink_to(shared.path)
        (folder / "loop").symlink_to("loop")
        (folder / "looped.md").symlink_to("loop/../out.md")
        (folder / "self").symlink_to(".")
    (shared.path / "root").symlink_to(real)
    return shared.gateway(
        [
            {"name": kind, "type": kind, "path": "root"} | more
            for kind, more in [("mdbook", {}), ("mdsel", {}), ("acdc", {"include": "**/*.md"})]
        ]
    )


def test_only_the_roots_own_files_are_served(server):
    assert server.search(SECRET) == []
    assert sorted(server.search("walrus")) == ["acdc://src/a#a", "mdbook://a#a", "mdsel://src/a#a"]
    assert SECRET not in server.read("mdbook://a")
    for path in ("looped.md", "loop/../out.md", "gone/../loop/../out.md"):
        assert "loop of links" in server.error("mdsel", files=path)


def test_a_sibling_whose_name_starts_like_the_roots_is_outside(server, shared):
    for path in ("../real-2/secret.md", str(shared.path / "real-2/secret.md"), "out/real-2/secret.md"):
        with pytest.raises(DocmuxError, match="leads outside"):
            Root(shared.path / "root").read_text(path)


def test_skipped_links_are_reported(server, shared):
    report = shared.run("check", "--config", "config.yaml").stdout
    for link in ("out.md", "out", "self"):
        assert f"! {link}: skipped, as links are not followed" in report
    assert "{{#include out.md}} is left as written: src/out.md: leads outside" in report


@settings(max_examples=150)
@given(paths, st.booleans())
def test_no_tool_or_resource_reads_outside(server, shared, path, absolute):
    path = f"{shared.path}/root/{path}" if absolute else path
    calls = [
        ("read_content", {"path": path}),
        ("mdsel", {"files": [path, f"mdbook://{path}"], "selector": "*"}),
    ]
    calls += [
        (tool, {"uri": f"{source}://{path}"})
        for tool in ("read", "read_uri")
        for source in ("acdc", "mdbook")
    ]
    replies = [server.ask("call_tool", *call).content[0].text for call in calls]
    with suppress(MCPError):
        replies.append(server.resource(f"mdsel://{path}"))
    for reply in replies:
        assert SECRET not in reply and "failed with" not in reply
        assert absolute or "walrus" in reply or str(shared.path) not in reply


@given(paths)
def test_no_include_reads_outside(server, shared, path):
    write(shared.path / "real/src", {"probe.md": f"{{{{#include {path}}}}} {{{{#playground {path}}}}}"})
    assert SECRET not in server.ask("call_tool", "read_content", {"path": "probe.md"}).content[0].text
    with suppress(DocmuxError):
        assert SECRET not in Root(shared.path / "root").read_text(path)


def test_names_that_could_collide(project):
    names = [
        "a b.md",
        "a-b.md",
        "a%20b.md",
        "a#b.md",
        "A-b.md",
        "a-b.markdown",
        "a?(b).MD",
        "🦀.md",
        "+.md",
        "a-b.md.md",
    ]
    server = project.docs({name: f"walrus {number}\n" for number, name in enumerate(names)})
    found = server.search("walrus", limit=50)
    assert sorted(server.read(uri) for uri in found) == [f"walrus {number}\n" for number in range(len(names))]
    assert {"docs://a%20b#document", "docs://a%2520b#document", "docs://a-b.markdown#document"} <= set(found)
    assert server.found("🦀") == ["🦀"] and server.found("+") == ["+"]


def test_unicode_forms(project):
    name, text = (unicodedata.normalize("NFD", each) for each in ("señal.md", "# Señal\n\nLa señal.\n"))
    server = project.docs({name: text})
    assert server.search("señal") == ["docs://señal#señal"]
    assert server.read("docs://señal#señal") == text


names = st.text("aA %#?().ñn\u0303\n🦀~2", min_size=1, max_size=4).filter(lambda name: name.strip("."))


@settings(max_examples=60)
@given(
    st.sets(
        st.tuples(names, st.sampled_from([".md", ".MD", ".mdx", ".md.md", ".html.md"])).map("".join),
        min_size=1,
        max_size=12,
    )
)
def test_every_uri_reads_back_its_own_document(tmp_path_factory, files):
    mount = open_source(
        str(write(tmp_path_factory.mktemp("names"), {name: json.dumps(name) for name in files}))
    )
    for name in files:
        uri = str(mount.uri(name))
        assert not re.search(r"[\s#?()]", uri)
        assert mount.read(mount.path_of(Uri.parse(uri).address)).text == json.dumps(name)


def test_a_name_that_is_not_utf8_is_reported(project):
    write(project.path / "docs", {os.fsdecode(b"caf\xe9.md"): "x"})
    assert "its name is not UTF-8" in project.docs({"a.md": "a"}).state()
