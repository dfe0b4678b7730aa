"""Which section a fragment names. The slugs are those that the generators themselves give."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmux import Outline

CONTESTED = {
    "id": "## Install {#old}\n\nwalrus first\n\n## New way {#install}\n\nwalrus second\n",
    "flag": "## `--force`\n\nwalrus first\n\n## Force\n\nwalrus second\n",
    "preamble": "walrus first\n\n## Document\n\nwalrus second\n",
}
KILN = '<div align="center">\n<h1>Kiln</h1>\n<p>Fires clay.</p>\n</div>\n\n<h2 id="glaze">Glazing</h2>\nDip it.\n'
HTML = {"a": KILN + "\n<!-- <h2>Old</h2> -->\n", "b": "<p>Hello</p>\n", "c": KILN + "\n## Real\n"}


@pytest.fixture(scope="module")
def server(shared):
    return shared.docs({f"{name}.md": text for name, text in (CONTESTED | HTML).items()})


def section_of(text, fragment):
    """Its number, counting from 0."""
    outline = Outline(text)
    found = outline.find(fragment)
    return found and outline.sections.index(found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CONTESTED["id"], {"install": 1, "old": 0, "new-way": 1}),
        (CONTESTED["flag"], {"force": 1, "--force": 0, "-force": 0, "force-1": 1, "for_ce": None}),
        (CONTESTED["preamble"], {"document": 1, "document-1": 1}),
        ("## Use {#old}\n## Use\n", {"use": 1, "old": 0}),
        ("## C++\n## C#\n", {"c": 0, "c-1": 1, "c_1": 1, "C#": 1, "c.": None}),
        ("# A\n## Enter {#Pool.__enter__}\n", {"Pool.__enter__": 1}),
        (
            "# A\n## B {: .wide #late }\n## C { data-x='1' #more } ##\n",
            {"late": 1, "more": 2, "b": 1, "c": 2},
        ),
        ("# A\n## B {/* #mdx */}\n## C \\{#a\\_b}\nD {#under}\n---\n", {"mdx": 1, "a_b": 2, "under": 3}),
        ("# A\n## Instalación\n", {"instalacion": 1, "Instalación": 1, "user-content-instalación": 1}),
        ("# 概要\n## 設定\n## ガイド\n", {"_1": 0, "_2": 1, "カ\u3099イト\u3099": 2}),
        ("# A\n## 1. Set up\n## v1.2\n## v12\n", {"_1-set-up": 1, "v1-2": 2}),
        ("# A\n## B\n> ### Quoted\n## C\n- ### Listed {#own}\n", {"quoted": 1, "own": 2}),
        ("# A\n> ## Note\n## Note\n", {"note": 0, "note-1": 1}),
        ("# A\n## B\n!!! note\n\n    ### Boxed\n", {"boxed": 1}),
        ("# A\n## ![logo](x.png) Kiln\n## wait <seconds>\n", {"-kiln": 1, "wait": 2, "wait-seconds": 2}),
        ("# A\n## `os.Path`\n## `os.path`\n", {"os.Path": 1, "os.path": 2}),
        ('# A\ntext\n\n<a id="x"></a>\n\n<a id="y"></a>\n\n## B\n', {"x": 1, "y": 1}),
        ('# A\ntext\n<a id="x"></a>\n## B\n<a name="y"></a>\n\n## C\n', {"x": 1, "y": 1}),
        (
            "# A\n\n(label)=\n## B\n\ntext\n{: #para }\n\n[](){#ref}\n## C\n",
            {"label": 1, "para": 1, "ref": 2},
        ),
        ('# A\n<input name="b">\n\n`{#b}` <!-- <a id="b"> -->\n\nend\n## B\n', {"b": 1}),
    ],
)
def test_fragments(text, expected):
    assert {fragment: section_of(text, fragment) for fragment in expected} == expected


def test_a_section_knows_its_ids():
    outline = Outline('# A\n\n<a id="x.Y"></a><a id="z"></a>\n\n## B {#b_1}\n\n<a id="in"></a>\n\ntext\n')
    assert [section.anchors for section in outline.sections] == [[], ["x.Y", "z", "b_1", "in"]]


def test_every_hit_reads_its_own_section(server):
    for word, other in [("first", "second"), ("second", "first")]:
        texts = [server.read(uri) for uri in server.search(word)]
        assert len(texts) == 3 and all(word in text and other not in text for text in texts)
    assert server.call("read", uri="docs://preamble#document") == "walrus first\n"


LINES = ["## A", "## a", "## `-a`", "## A 1", "## B {#a}", "## A {#a-1}", "> ## A", "## Document", "text", ""]
LINES += ['<a id="a"></a>', "<h2>A</h2>", '<h2 id="document">B</h2>x<h3>A</h3>', "<p>x</p><h2>", "</h2>"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(LINES), max_size=10).map("\n".join))
def test_fragments_and_ids_never_clash(text):
    outline = Outline(text)
    for section in outline.sections:
        assert all(outline.find(name) is section for name in [section.fragment, *section.anchors])
        assert section.start < section.end


def test_html_headings_give_a_title_and_sections(server):
    assert "- [Kiln](docs://a)" in server.call("list_sources", source="docs")
    assert "docs://a#glazing (lines 6-9)\n   Kiln > Glazing\n   Dip it." in server.call(
        "search_all", query="dip"
    )
    assert server.read("docs://a#glaze").startswith('<h2 id="glaze">')
    assert "unknown fragment" in server.error("read_uri", uri="docs://a#old")
    assert server.call("mdsel", files="docs://b") == "Hello\n"
    assert server.call("mdsel", files="docs://c") == " h2.0 Real\n"
