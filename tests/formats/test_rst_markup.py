"""What each construct of reStructuredText and Sphinx becomes."""

from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmux import Conversion, DocmuxError, Outline, Root
from docmux_rst.convert import convert
from support import write


def converted(folder, text, files=None):
    write(folder, {"page.rst": dedent(text).lstrip("\n")} | (files or {}))
    return convert(Conversion(Root(folder), "page.rst"))


CASES = {
    "sections": ("===\nTop\n===\n\nSub\n---\n\nText.\n\nNext\n----\n", "# Top\n\n## Sub\n\nText.\n\n## Next"),
    "a short underline": ("Long title\n=====\n\nText.", "# Long title\n\nText."),
    "emphasis and code": ("*a* **b** ``c `d` e`` `f`", "*a* **b** `` c `d` e `` `f`"),
    "lists": ("- a\n\n  3. b\n  4. c\n\n- d", "- a\n\n  3. b\n  4. c\n- d"),
    "definitions": ("``a``\n  One.\nb : int\n  Two.", "- `a`: One.\n- b : int: Two."),
    "option lists": ("-a, --all  Everything.", "- `-a, --all`: Everything."),
    "fields": (
        ":orphan:\n:param x: One.\n:type x: int\n:param str y: Two.\n:raises OSError: Never.",
        "- `x` (int): One.\n- `y` (str): Two.\n- Raises OSError: Never.",
    ),
    "a quote": ("Said:\n\n  Words.\n\n  -- Ann", "Said:\n\n> Words.\n>\n> — Ann"),
    "a line block": ("| a\n| b", "a  \nb"),
    "literal blocks": ("Run::\n\n  a ``` b", "Run:\n\n````\na ``` b\n````"),
    "the page's language": (".. highlight:: c\n\n::\n\n  int a;", "```c\nint a;\n```"),
    "code": (
        ".. code-block:: yaml\n   :caption: ``a.yml``\n\n   a:\n     b: 1",
        "`a.yml`:\n\n```yaml\na:\n  b: 1\n```",
    ),
    "code with no blank line": (".. code:: sh\n   ls\n   pwd", "```sh\nls\npwd\n```"),
    "code that starts indented": (".. code:: text\n\n     a\n   b", "```\n  a\nb\n```"),
    "code in a list": ("- a::\n\n    b\n\n    c", "- a:\n\n  ```\n  b\n\n  c\n  ```"),
    "doctests": (">>> 1 # doctest: +SKIP\n1", "```pycon\n>>> 1\n1\n```"),
    "parsed literals": (".. parsed-literal::\n\n   pip *x* |v|\n\n.. |v| replace:: 2", "```\npip x 2\n```"),
    "a note": (".. Note:: One\n   two.\n\n   Three.", "> **Note:** One\n> two.\n>\n> Three."),
    "a note that starts with a role": (".. seealso::\n   :func:`a`", "> **See also:** `a()`"),
    "an admonition": (".. admonition:: Why?\n   :class: x\n\n   - So.", "> **Why?**\n>\n> - So."),
    "version notes": (
        ".. versionadded:: 2.0\n.. deprecated:: 3.1 Use b.\n.. versionchanged:: 4\n   Now c.",
        "> **Added in version 2.0.**\n\n> **Deprecated since version 3.1:** Use b.\n\n"
        "> **Changed in version 4:** Now c.",
    ),
    "a grid table": (
        "+---+-----+\n| a | b   |\n+===+=====+\n| c | d|e |\n+   +-----+\n|   | f   |\n+---+-----+",
        "| a | b |\n| --- | --- |\n| c | d\\|e |\n|  | f |",
    ),
    "a ragged table": ("+---+\n| a  |\n+---+", "```\n+---+\n| a  |\n+---+\n```"),
    "a list table": (
        ".. list-table::\n   :header-rows: 1\n\n   * - a\n     - b\n   * - c\n     - ::\n\n         d\n         e",
        "| a | b |\n| --- | --- |\n| c | `d`<br>`e` |",
    ),
    "a CSV table": (
        '.. csv-table:: Sizes\n   :header: "a", "b"\n\n   "1, 2", ``3``',
        "**Sizes**\n\n| a | b |\n| --- | --- |\n| 1, 2 | `3` |",
    ),
    "links": (
        "A_, `b <https://b.test/(x)>`_, b_, `c`__ and type_.\n\n.. _a: d_\n.. _d: https://d.test\n__ https://c.test",
        "[A](https://d.test), [b](https://b.test/%28x%29), [b](https://b.test/%28x%29), [c](https://c.test)"
        " and type\\_.",
    ),
    "a link to a title": (
        "See `My part`_.\n\nMy part\n=======",
        "See [My part](page.rst#my-part).\n\n# My part",
    ),
    "footnotes": (
        "A [#]_ [B]_.\n\n.. [#] One.\n.. [B] Two.",
        "A [^note1] [^b].\n\n[^note1]: One.\n\n[^b]: Two.",
    ),
    "substitutions": (
        "|a| |C| |loop| |copy|\n\n.. |a| replace:: *b* |c|\n.. |c| unicode:: U+2192 .. arrow\n"
        ".. |loop| replace:: |loop|\n.. include:: <isonum.txt>",
        "*b* → → |loop| ©",
    ),
    "roles": (
        ":class:`~a.B` :py:meth:`.B.c` :func:`!d` :attr:`it <a.e>` :term:`f <g>` :pep:`8` :mine:`h` :math:`\\pi`",
        "`B` `B.c()` `d()` `it` f PEP 8 `h` `\\pi`",
    ),
    "a page's own role": (".. role:: red\n.. role:: js(code)\n\n:red:`a` :js:`b <c>`", "a `b <c>`"),
    "an unknown label": (":ref:`the guide <other:guide>` :ref:`gone`", "the guide gone"),
    "an unknown directive": (
        ".. banner:: Read this first\n   :tone: loud\n\n   Some *text*.",
        "**Banner:** Read this first (tone: loud)\n\nSome *text*.",
    ),
    "unevenly indented options": (
        ".. change::\n     :tags: bug\n\n   Text.",
        "**Change:** (tags: bug)\n\nText.",
    ),
    "tabs": (".. tabs::\n\n   .. group-tab:: Linux\n\n      Text.", "**Linux**\n\nText."),
    "what no reader sees": (".. a comment\n\n.. index:: x\n.. contents::\n\nText.", "Text."),
    "docutils' own class": (".. class:: no-web\n\nText.", "Text."),
    "an image": (".. figure:: a.png\n   :alt: Plan\n\n   Caption.", "![Plan](a.png)\n\nCaption."),
    "a glossary": (
        ".. glossary::\n\n   a b\n   c\n      Text.",
        '<a id="term-c"></a>\n\n# a b, c {#term-a-b}\n\nText.',
    ),
    "a label on a paragraph": (".. _a_b:\n\nText.", '<a id="a-b"></a>Text.'),
    "a label that is the slug": (".. _setup:\n\nSetup\n=====", "# Setup {#id1}"),
    "a title whose id needs no anchor": ("What's new?\n===========", "# What's new?"),
    "a C function's type": (".. c:type:: void (*a)(int)", "# `a` {#c.a}\n\n```c\nvoid (*a)(int)\n```"),
    "a class": (
        ".. currentmodule:: a\n.. class:: B(c)\n\n   .. method:: d(e)\n      :async:\n\n   .. attribute:: B.f\n"
        "      :type: int\n\n.. data:: G",
        "# `a.B` {#a.B}\n\n```python\nclass B(c)\n```\n\n## `a.B.d` {#a.B.d}\n\n```python\nasync d(e)\n```\n\n"
        "## `a.B.f` {#a.B.f}\n\n```python\nB.f: int\n```\n\n# `a.G` {#a.G}",
    ),
    "an object under its own title": (
        "``b()``\n=======\n\n.. method:: A.b(c)\n\nText.",
        "# `b()` {#A.b}\n\n```python\nA.b(c)\n```\n\nText.",
    ),
    "one whose title lacks its class": ("``b``\n=====\n\n.. attribute:: A.b", "# `b` {#A.b}\n\n`A.b`"),
    "a table with no bottom": ("=  =\na  b\nText.\n\nMore.", "```\n=  =\na  b\nText.\n\nMore.\n```"),
    "an option": (
        ".. program:: a\n.. option:: -v, --verbose",
        '<a id="cmdoption-a-v"></a>\n\n# `--verbose` {#cmdoption-a-verbose}\n\n```\n-v, --verbose\n```',
    ),
    "a C function": (
        ".. c:function:: int *a_b(void)",
        "# `a_b` {#c.a_b}\n\n```c\nint *a_b(void)\n```",
    ),
    "a project's own kind": (".. knob:: MAX_SIZE\n\n   Text.", "# `MAX_SIZE` {#knob-MAX_SIZE}\n\nText."),
    "one that marks a title": (".. setting:: A_B\n\n``A_B``\n=======", "# `A_B` {#std-setting-A_B}"),
}


@pytest.mark.parametrize("name", CASES)
def test_constructs(tmp_path, name):
    source, expected = CASES[name]
    write(tmp_path, {"page.rst": source})
    document = convert(Conversion(Root(tmp_path), "page.rst"))
    assert document.text == expected + "\n"
    assert not document.problems


@pytest.mark.parametrize(
    "text",
    [
        "run wait --for <seconds> &amp; more",
        "__init__ and a*b*c and x~y~z",
        "a[0](b) and [[c]] and [^d]",
        "one\n# two\n> three\n1. four\n- five\n=",
        "[x]: y",
    ],
)
def test_text_stays_text(tmp_path, text):
    [block] = Outline(converted(tmp_path, text).text).blocks
    assert (block.kind, block.text) == ("para", text.replace("\n", " "))


def test_sphinxs_ids_read_their_own_sections(tmp_path):
    page = """
        What's new in 3.1
        =================

        .. module:: kiln.fire

        Usage
        -----
        First [1]_.

        .. _日本語:
        .. _notes:

        Usage
        -----
        Second.

        Notes
        -----
        Third.
        """
    outline = Outline(converted(tmp_path, page).text)
    top, first, second, third = outline.sections
    expected = {"what-s-new-in-3-1": top, "module-kiln.fire": top, "usage": first, "id4": third}
    expected |= dict.fromkeys(["id3", "notes", "日本語"], second)
    assert {id: outline.find(id) for id in expected} == expected


def test_sections_cite_their_lines_on_disk(tmp_path):
    page = """
        =====
        Title
        =====

        .. index:: x

        One\u2028two
        three.

        .. _label:
        .. _other:

        Code
        ----

        .. code-block:: c

           a;
           b;

        .. function:: f()

           .. note:: Four
              five.

        Table
        -----

        =  =
        a  b
        c  d
        =  =

        Doctest
        -------

        >>> 1
        1

        Included
        --------

        .. include:: part.inc

        End
        ---
        """
    document = converted(tmp_path, page, {"part.inc": "Six.\n\nSeven.\n"})
    cited = [document.cite(each.start, each.end) for each in Outline(document.text).sections]
    assert cited == [(2, 8), (13, 19), (21, 24), (26, 31), (34, 38), (40, 43), (45, 45)]


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    clean = "Title\n=====\n\n.. note::\n\n        See :doc:`page`.\n"
    saved = "\ufeff" + clean.replace(" " * 8, "\t").replace("\n", " \r\n")
    assert converted(tmp_path, saved) == converted(tmp_path, clean)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("".join(f"{'  ' * n}- a\n\n" for n in range(400)), "nested too deeply"),
        (
            "|a0|\n\n" + "".join(f".. |a{n}| replace:: {f'|a{n + 1}| ' * 9}\n" for n in range(12)),
            "limit of 50 MiB",
        ),
    ],
)
def test_limits(tmp_path, text, cause):
    with pytest.raises(DocmuxError, match=cause):
        converted(tmp_path, text)


LINES = sorted({line for source, _ in CASES.values() for line in source.split("\n")})
BARE = "toctree include literalinclude autoclass autosummary csv-table list-table glossary class option role"


@settings(max_examples=200)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["", "", "   "]),
            st.sampled_from(LINES + [f".. {name}::" for name in BARE.split()])
            | st.text("`*_|:<>.\\ a", max_size=9),
        ),
        max_size=12,
    )
)
def test_any_mix_of_markup_converts(tmp_path, lines):
    document = converted(tmp_path, "\n".join(map("".join, lines)))
    assert len(document.line_numbers) == document.text.count("\n") or not document.text.strip()
    assert all(1 <= number <= max(len(lines), 1) for number in document.line_numbers)
