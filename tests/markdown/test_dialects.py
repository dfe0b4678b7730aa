"""Documentation as people write it: each file's title, headings and searchable words."""

import re

import pytest

from docmux import Outline

CLEAN = "---\ntitle: Setup\n---\n# Install\n\nwalrus\n"
FILES = {
    "colon.md": ("---\ntitle: FAQ: Billing\n---\n# Billing\n\ntext", "Billing", ["Billing"]),
    "number.md": ("---\ntitle: 1.10\n---\ntext", "1.10", []),
    "unclosed.md": ("---\ntitle: Open\n\n# Shut\n\ntext", "Shut", ["Shut"]),
    "typed.md": ("---\nx: !!set [a]\n---\ntext", "typed", []),
    "toml-number.md": (f"+++\ntitle = 0x{'f' * 4_000}\n+++\ntext", "toml-number", []),
    "toml-dots.md": (f"+++\n{'a.' * 50_000}a = 1\n+++\ntext", "toml-dots", []),
    "tags.md": ("---\ntags: aardvark, bison\n---\ntext", "tags", []),
    "rules.md": ("---\n\n# Between\n\n---\ntext", "Between", ["Between"]),
    "false.md": (
        "# Real\n\n~~~\n# fn main() {}\n~~~\n\n- item\n---\n\n## C#\n\ntext",
        "Real",
        ["Real", "C#"],
    ),
    "setext.MD": ("Top\n===\n\nUnder\n---\ntext", "Top", ["Top", "Under"]),
    "marked.markdown": (
        '# <img src="x.png" alt="logo"> A\\_b `c` *d* {#id .x}\n\n## /users/{id}\n\n## Limits<a name="l"></a>\n\ntext',
        "A_b c d",
        ["A_b c d", "/users/{id}", "Limits"],
    ),
    "mkdocs.md": (
        '# Mk\n\n!!! warning "Careful"\n\n    A [cheetah](hiddentarget.md).\n\n'
        '=== "Linux"\n\n    ```sh\n    # dingo\n    ```\n\n## After\n\ntext',
        "Mk",
        ["Mk", "After"],
    ),
    "react.mdx": (
        "import Tabs from '@theme/hiddenimport'\n\n# Mdx\n\n<Tabs>\n<TabItem label=\"Elephant\">\n"
        "## Inner\nferret {/* hiddennote */}\n</TabItem>\n</Tabs>\n",
        "Mdx",
        ["Mdx", "Inner"],
    ),
    "hugo.md": (
        '+++\ntitle = "Hugo"\n# note\n+++\n## Part {{< hiddenbadge >}}\n\n{{% hiddencode %}}gazelle{{% /hiddencode %}}',
        "Hugo",
        ["Part"],
    ),
    "obsidian.md": ("# On [[Other note|herons]]\n\nSee [[Iguana]].", "On herons", ["On herons"]),
    "no heading.md": ("Just a jackal.", "no heading", []),
    "empty.md": ("", "empty", []),
}
SAVED = {
    "mark.md": "\ufeff" + CLEAN,
    "crlf.md": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr.md": CLEAN.replace("\n", "\r"),
    "spaces.md": CLEAN.replace("---\n", "--- \n"),
}


@pytest.fixture(scope="module")
def server(shared):
    return shared.docs({name: text for name, (text, _, _) in FILES.items()} | SAVED | {"clean.md": CLEAN})


@pytest.mark.parametrize("name", FILES)
def test_title_and_headings(server, name):
    _, title, headings = FILES[name]
    uri = f"docs://{name.rpartition('.')[0].replace(' ', '%20')}"
    assert f"- [{title}]({uri})" in server.call("list_sources", source="docs")
    assert re.findall(r"h\d\.\d (.*)", server.call("mdsel", files=uri)) == headings
    assert FILES[name][0].endswith(server.read(uri))


@pytest.mark.parametrize(
    "word", ["bison", "careful", "cheetah", "dingo", "elephant", "ferret", "gazelle", "iguana", "jackal"]
)
def test_what_a_reader_sees_is_found(server, word):
    assert len(server.found(word)) == 1


def test_markup_that_carries_meaning_stays_in_snippets(project):
    text = "Use ~~10~~ 2<sup>10</sup> if [[ -n x ]] or a[[0]].\n\n- [ ] walrus\n"
    reply = project.docs({"a.md": text}).call("search_all", query="walrus")
    assert reply.endswith("Use ~~10~~ 2^10 if [[ -n x ]] or a[[0]]. [ ] walrus")


def test_markup_is_not_found(server):
    assert server.found("hiddentarget hiddenimport hiddennote hiddenbadge hiddencode") == []


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_an_editor_saves_it(server, name):
    stem = name.removesuffix(".md")
    hit = f"docs://{stem}#install (lines 4-6)\n   Setup > Install\n   walrus"
    assert hit in server.call("search_all", query="walrus")
    assert server.read(f"docs://{stem}") == server.read("docs://clean")


def test_bad_front_matter_is_reported(server, shared):
    state = shared.run("check", "docs").stdout
    assert "colon.md: front matter ignored: invalid YAML at line 2" in state
    assert "unclosed.md: front matter has no closing" in state


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("Run wait --for <seconds> on a Vec<T>, <b>now</b><br>", "Run wait --for <seconds> on a Vec<T>, now"),
        ("<your token>\n\ncp <source> <path to file> <Badge />", "<your token> cp <source> <path to file>"),
        ("See [Field][pkg.Field], [`str`][] and grid[x][y].", "See Field, str and grid[x][y]."),
        ("/// note | In short\n\nText\n\n///\n\n//// tab\nMore\n////", "In short Text tab More"),
        ("::: tip\nText\n:::\n\n:::note[Mind `x`]\n\nMore\n\n:::", "tip Text Mind x More"),
        ('- Step\n\n    !!! note "Mind"\n\n        A [link](x.md).\n\n- Next', "Step Mind A link. Next"),
        ('=== "Linux"\n\n    Use *apt*.\n\ntext\n\n    *code*', "Linux Use apt. text *code*"),
        ("> [!NOTE]\n> Text\n\n```{warning}\nA [link](x.md).\n```", "NOTE Text A link."),
        ("A [link](x.md){.external target=_blank} and `f`{x}", "A link and f{x}"),
        (
            "`:::` opens one\n\n```rust\n/// Docs\n```\n\n/// starts a comment",
            "::: opens one /// Docs /// starts a comment",
        ),
    ],
)
def test_the_readers_text(text, seen):
    assert " ".join(block.text for block in Outline(text).blocks).split() == seen.split()


@pytest.mark.parametrize(("after", "shown"), [("{: .wide} walrus", "walrus"), (":::walrus", ":::walrus")])
def test_text_after_an_anchor_does_not_start_its_line(after, shown):
    [block] = Outline(f'<a id="here"></a>{after}').blocks
    assert (block.text, block.anchors) == (shown, ["here"])
