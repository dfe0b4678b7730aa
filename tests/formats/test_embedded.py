"""Markup of one kind inside a page of another."""

import pytest

from docmux import Outline

RST = """.. py:function:: fire(cone=6)

   Fires a *walrus* at ``cone``.

.. include:: part.txt

.. include:: gone.txt
"""
RUBY = {
    "plain": "<ruby>図<rt>と</rt>書<rt>しょ</rt></ruby>",
    "fallback": '<ruby lang="ja"><rb>図</rb><rp>(</rp><rt>と</rt><rp>)</rp>書<rp>(</rp><rt>しょ</rt><rp>)</rp></ruby>',
    "unclosed": "<ruby><rb>図<rb>書<rt>と<rt>しょ</ruby>",
    "wrapped": "<RUBY>図<RT>と</RT>\n  書<RT>しょ</RT></RUBY>",
}
PAGES = {
    f"{name}-{form}{suffix}": page.format(ruby)
    for name, ruby in RUBY.items()
    for form, suffix, page in [
        ("inline", ".md", "町の{}館へ行く"),
        ("block", ".md", "<div>町の{}館へ行く</div>"),
        ("page", ".html", '<meta charset="utf-8"><h1>町</h1><p>町の{}館へ行く</p>'),
    ]
}


@pytest.fixture(scope="module")
def server(shared):
    quoted = "".join(f"> {line}\n" for line in "```{eval-rst}\n**Hot**\n\n* ``clay``\n```".splitlines())
    files = {
        "ticks.md": f"# Kiln\n\n## API\n\n```{{eval-rst}}\n{RST}```\n\nAfter.\n",
        "colons.md": ":::{eval-rst}\n.. note:: Mind the ``door``.\n:::\n",
        "quoted.md": quoted,
        "example.md": "````md\n```{eval-rst}\n``x``\n```\n````\n",
        "part.txt": "A **part**.",
    }
    return shared.gateway(
        [{"name": "docs", "path": str(shared.write(files | PAGES, "docs")), "include": ["*.md", "*.html"]}]
    )


def test_restructuredtext_in_myst_is_converted(server):
    text = server.read("docs://ticks")
    assert "\n### `fire`\n" in text and "Fires a *walrus* at `cone`." in text and "eval-rst" not in text
    assert text.endswith("A **part**.\n\nAfter.\n") and "gone.txt: no such file" in server.state()
    assert server.search("walrus") == ["docs://ticks#fire"]
    assert server.read("docs://colons") == "> **Note:** Mind the `door`.\n"
    assert server.read("docs://quoted") == "> **Hot**\n>\n> - `clay`\n"
    assert "```{eval-rst}\n``x``" in server.read("docs://example")


@pytest.mark.parametrize("query", ["図書", "図書館", "としょ"])
def test_ruby_text_is_found_by_its_word_and_by_its_reading(server, query):
    assert sorted(server.found(query, limit=50)) == sorted(name.removesuffix(".md") for name in PAGES)


@pytest.mark.parametrize("heading", ["## {}館", "<h2>{}館</h2>"])
def test_a_heading_is_named_without_its_readings(heading):
    outline = Outline(heading.format(RUBY["plain"]))
    assert outline.sections[0].headings == ("図書館",)
    assert outline.find("図書館") is outline.find("図と書しょ館") is outline.sections[0]


@pytest.mark.parametrize(
    ("heading", "is_id"),
    [
        ("## Plans <!-- #pricing -->", True),
        ("## Plans<!--#pricing--> ##", True),
        ("## Plans <!-- {#pricing} -->", True),
        ('Plans <!-- id="pricing" -->\n---', True),
        ("## Plans <!-- see #pricing -->", False),
        ("## Plans `<!-- #pricing -->`", False),
    ],
)
def test_an_id_in_a_comment(heading, is_id):
    outline = Outline(f"# Kiln\n\n{heading}\n\nText\n")
    assert outline.find("pricing") is (outline.find("plans") if is_id else None)
    assert not is_id or outline.find("pricing").headings == ("Kiln", "Plans")
