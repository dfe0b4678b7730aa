"""Pages with the markup that each generator writes."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmux import Conversion, DocmuxError, Formats, Outline, Root
from docmux_html import docmux_formats
from support import write

[HTML] = docmux_formats()
AROUND = "<nav>chrome</nav><div class='sidebar'>chrome</div>{}<footer>chrome</footer><script>chrome</script>"
PAGES = {
    "sphinx": (
        """<div class="body" role="main"><section id="module-kiln"><span id="kilns"></span>
        <h1>Kilns<a class="headerlink" href="#kilns">¶</a></h1>
        <div class="admonition note"><p class="admonition-title">Note</p>
        <p>See <a href="docbook.html#HEAT">heat</a>.
        </p></div>
        <dl class="py class"><dt class="sig" id="kiln.Kiln"><em>class </em><span class="sig-name">Kiln</span>(size)
        <a class="viewcode-link">[source]</a></dt><dd><p>A walrus.</p><dl class="py method">
        <dt id="kiln.Kiln.fire"><span class="descname">fire</span>()</dt>
        <dt id="kiln.Kiln.burn"><span class="descname">burn</span>()</dt><dd>Fires.</dd></dl></dd></dl>
        <section id="id1"><h2>Use</h2><div class="highlight-pycon"><div class="highlight">
        <pre><span class="linenos">1</span>&gt;&gt;&gt; <span>fire</span>()\n</pre></div></div>
        </section></section></div>""",
        '# Kilns\n<a id="module-kiln"></a>\n\n> **Note**\n>\n> See [heat](docs://docbook.html#HEAT).\n\n'
        "## `kiln.Kiln`\n\n```python\nclass Kiln(size)\n```\n\nA walrus.\n\n"
        '### `kiln.Kiln.fire`\n<a id="kiln.Kiln.burn"></a>\n\n```python\nfire()\nburn()\n```\n\nFires.\n\n'
        "## Use {#id1}\n\n```pycon\n>>> fire()\n```\n",
    ),
    "mkdocs": (
        """<main><article class="md-content__inner"><h1 id="tabs">Tabs</h1><div class="tabbed-set tabbed-alternate">
        <input id="__tabbed_1_1"><div class="tabbed-labels"><label>Linux</label><label>Mac</label></div>
        <div class="tabbed-content"><div class="tabbed-block">apt</div><div class="tabbed-block">brew</div></div></div>
        <h2 id="pkg.fire" class="doc doc-heading"><code class="highlight">fire(heat)</code></h2>
        <details class="mkdocstrings-source"><summary>Source</summary>chrome</details></article></main>""",
        "# Tabs\n\n**Linux**\n\napt\n\n**Mac**\n\nbrew\n\n## `pkg.fire`\n\n```python\nfire(heat)\n```\n",
    ),
    "docusaurus": (
        """<article><div class="theme-doc-markdown"><header><h1>Code</h1></header><p><a href="/sphinx#id1">Use</a></p>
        <pre class="language-js"><code><div class="token-line">a<br></div><div class="token-line"><br></div><div>b<br>
</div></code></pre><div><ul role="tablist"><li role="tab">npm</li><li role="tab">Yarn</li></ul>
        <div><div role="tabpanel">one</div><div role="tabpanel" hidden>two</div></div></div></div></article>""",
        "# Code\n\n[Use](docs://sphinx.html#id1)\n\n```js\na\n\nb\n```\n\n**npm**\n\none\n\n**Yarn**\n\ntwo\n",
    ),
    "vitepress": (
        """<main><div class="vp-doc"><h1 id="a-b">A.B <a class="header-anchor" href="#a-b">\u200b</a></h1>
        <div class="language-sh"><button>Copy</button><span class="lang">sh</span><pre><code>ls</code></pre>
        <div class="line-numbers-wrapper" aria-hidden="true">1</div></div></div></main>""",
        "# A.B {#a-b}\n\n```sh\nls\n```\n",
    ),
    "mdbook": (
        """<main><h2 id="loops"><a class="header" href="#loops">Loops</a></h2><pre><code class="language-rust">\
<span class="boring">fn main() {\n</span>loop {}</code></pre></main>""",
        "# Loops\n\n```rust\nloop {}\n```\n",
    ),
    "rustdoc": (
        """<title>Kiln in kiln - Rust</title><body class="rustdoc"><section id="main-content"><h1>Struct Kiln</h1>
        <details><summary><section id="method.new"><a class="src">Source</a><h4 class="code-header">fn new()</h4>
        </section></summary><div class="docblock">Makes one.</div></details></section>""",
        "# `kiln::Kiln`\n\n#### `kiln::Kiln::new` {#method.new}\n\n```rust\nfn new()\n```\n\nMakes one.\n",
    ),
    "docbook": (
        """<div class="navheader">chrome</div><div class="sect1" id="TOP"><h2>1.1. Settings</h2>
        <div class="toc">chrome</div><dl><dt id="HEAT"><code class="varname">heat</code> (<code>int</code>)
        <a id="id-1.2" class="indexterm"></a></dt><dd><div class="tip"><h3 class="title">Tip</h3>Low.</div></dd>
        <dt>plain</dt><dd>term</dd></dl></div>""",
        "# 1.1. Settings {#TOP}\n\n### `heat` {#HEAT}\n\n```\nheat (int)\n```\n\n"
        "> **Tip**\n>\n> Low.\n\n**plain**\n\nterm\n",
    ),
    "any": (
        """<h1>Any</h1><p># snake_case *x* &lt;b&gt; <em>y </em><code>a`b</code><br>1. z<img src="data:," alt="!"></p>
        <ol start="3"><li>a<ul><li>b</ul><li><pre>c\nd</pre></ol>
        <table><tr><th>k<th>v<tr><td rowspan="2">r<td><code>x|y</code><tr><td><p>one<p>two</table>""",
        "# Any\n\n\\# snake_case \\*x\\* \\<b> *y* `` a`b ``\\\n1\\. z!\n\n3. a\n   - b\n4. ```\n   c\n   d\n   ```\n\n"
        "| k | v |\n|---|---|\n| r | `x\\|y` |\n| r | one two |\n",
    ),
}
ENCODED = {
    "sjis.html": '<meta charset="shift_jis"><h1>設定</h1>'.encode("shift_jis"),
    "utf16.html": "<h1>設定</h1>".encode("utf-16"),
    "marked.HTM": "\ufeff<H1>設定</H1>\r\n".encode(),
}


def convert(folder, path, text):
    return HTML.convert(Conversion(Root(write(folder, {path: text})), path))


@pytest.fixture(scope="module")
def server(shared):
    return shared.docs({f"{name}.html": AROUND.format(page) for name, (page, _) in PAGES.items()} | ENCODED)


@pytest.mark.parametrize("name", PAGES)
def test_a_pages_own_content(server, name):
    assert server.read(f"docs://{name}.html") == re.sub(r"(?m)^<a id=.*</a>$", "", PAGES[name][1])


def test_an_entry_is_a_section_that_its_id_reads(server):
    assert server.call("search_all", query="walrus").startswith("1. docs://sphinx.html#kilnkiln\n")
    for name in ("fire", "burn"):
        assert server.read(f"docs://sphinx.html#kiln.Kiln.{name}").startswith("### `kiln.Kiln.fire`")
    assert server.search("chrome") == []


@pytest.mark.parametrize("name", ENCODED)
def test_the_declared_encoding_is_honoured(server, name):
    assert server.read(f"docs://{name}") == "# 設定\n"


def test_what_cannot_be_read_gets_its_cause(tmp_path):
    assert "<meta charset>" in convert(tmp_path, "a.html", "<p>café</p>".encode("latin-1")).problems[0]
    for text, cause in [
        ("<div>" * 3_000 + "x", "nested too deeply"),
        ("<p>x</p>".encode("utf-16-le"), "is binary"),
    ]:
        with pytest.raises(DocmuxError, match=cause):
            convert(tmp_path, "a.html", text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("genindex-A.html", "<h1>Index</h1>"),
        ("search.html", '<h1>Search</h1><div id="search-results"></div>'),
        ("old.html", '<meta http-equiv="Refresh" content="0; URL=new.html"><p>Moved</p>'),
        ("print.html", '<meta name="robots" content="noindex"><h1>All</h1>'),
        ("app.html", '<div id="app"></div><script>start()</script>'),
    ],
)
def test_generated_pages_are_no_documents(tmp_path, path, text):
    assert convert(tmp_path, path, text) is None
    assert convert(tmp_path, "guide/search.html", "<h1>Searching</h1>").text == "# Searching\n"


PAGE = "<h1>Page</h1><pre>{% example %}</pre>"
BUILT = '<meta name="generator" content="x">' + PAGE


@pytest.mark.parametrize(
    ("files", "picked"),
    [
        (
            {"a.html": PAGE, "ref/templates/b.html": PAGE, "_static/c.html": PAGE},
            ["a.html", "ref/templates/b.html"],
        ),
        ({"README.md": "", "CHANGES.md": "", "docs/a.html": BUILT}, ["docs/a.html"]),
        ({"README.md": "", "index.html": PAGE}, []),
        ({"docs/a.md": "", "docs/b.md": "", "docs/demo.html": BUILT}, []),
        ({"docs/a.md": "", "site/a/index.html": BUILT, "site/404.html": BUILT}, []),
        ({"README.md": "", **{f"app/{n}.html": "{% extends 'x' %}" for n in range(3)}}, []),
    ],
)
def test_html_is_served_unasked_only_where_it_is_the_documentation(tmp_path, files, picked):
    listing = Formats([HTML]).prose(Root(write(tmp_path, files)), ["**/*"])
    assert sorted(path for path in listing.stamps if path.endswith(".html")) == picked


TAGS = [
    "h1",
    "h2 id=a",
    "h3 id='b c'",
    "p",
    "pre",
    "code",
    "em",
    "a href=x",
    "ul",
    "li",
    "dl",
    "dt id=t",
    "dd",
]
TAGS += ["table", "td", "blockquote", "summary"]
PIECES = [f"<{tag}>" for tag in TAGS] + [f"</{tag.split()[0]}>" for tag in TAGS]
PIECES += ["<br>", "```", "# ", "---", "===", "&lt;!--", "\n", "{#a}", "[", "](", "\\", " ", "word"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_markup_loses_text_or_swallows_what_follows(shared, markup):
    document = convert(shared.path / "any", "a.html", f"<div>{markup}</table></div><h2 id=end>Last</h2>")
    outline = Outline(document.text)
    assert "".join(block.text for block in outline.blocks).count("word") >= markup.count("word")
    assert outline.find("end") is outline.sections[-1]
