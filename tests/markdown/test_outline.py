from hypothesis import given, settings
from hypothesis import strategies as st

from docmux import Outline, rewrite_links

LINES = [
    "",
    "# A",
    "## A",
    "### é 🦀",
    "text",
    "---",
    "===",
    "```",
    "> q",
    "- i",
    "    code",
    "<div>",
    "<Tabs>",
    "| a |",
    "|---|",
    "[^1]: n",
    "[r]: x.md",
    "a: b",
    "!!! note",
    "\x0b\u2028",
    "[t](x.md)",
]
documents = st.lists(st.sampled_from(LINES), max_size=14).map("\n".join)


def fragments(text):
    return [section.fragment for section in Outline(text).sections]


def test_fragments():
    assert fragments("intro\n# A\n") == ["document", "a"]
    text = "# Hello,  `World`!\n# _x_-y_\n# 🦀\n# Document\n# A\n# A\n# A 1\n# 所有権とは？\n"
    assert fragments(text) == [
        "hello-world",
        "x-y",
        "section",
        "document-1",
        "a",
        "a-1",
        "a-1-1",
        "所有権とは",
    ]


def test_a_fragment_as_another_generator_spells_it():
    assert Outline("# Foo & Bar\n").find("foo--bar").fragment == "foo-bar"


def test_a_heading_stays_with_an_oversized_block():
    outline = Outline(f"# A\n\n{'x' * 5_000}\n\nshort\n\nshort\n")
    parts = outline.parts(outline.sections[0])
    assert [(part.fragment, len(part.blocks)) for part in parts] == [("a~1", 2), ("a~2", 2)]


@settings(max_examples=500)
@given(documents)
def test_each_fragment_finds_its_own_section_and_sections_do_not_overlap(text):
    outline = Outline(text)
    end = 0
    for section in outline.sections:
        assert outline.find(section.fragment) is section
        assert end <= section.start < section.end <= section.tree_end <= len(outline.lines)
        end = section.end


@given(documents)
def test_rewriting_links_changes_only_their_targets(text):
    assert rewrite_links(text, "a.md", lambda path, _: "y.md").replace("y.md", "x.md") == text
