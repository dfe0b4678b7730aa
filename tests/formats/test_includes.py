"""The includes and placeholders of site generators."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmux import Conversion, DocmuxError, Format, Root
from docmux.formats.markdown import MARKDOWN, is_plain
from support import write

SECRET = "xylophonic"
FILES = {
    "mkdocs.yml": "x: !!python/name:y\nmarkdown_extensions:\n  - pymdownx.snippets:\n      base_path: [., parts]\n",
    "code/a.py": "one\ntwo\nthree\n",
    "code/marked.py": "a\n# --8<-- [start:mid]\nb\n# --8<-- [end:mid]\n  // #region r\n  c\n  // #endregion r\n",
    "code/kiln.py": "class Kiln:\n    @x\n    def fire(self):\n        pass\n",
    "parts/note.md": 'walrus\n--8<-- "code/a.py:3"\n',
    "docs/part.md": "---\ntitle: T\n---\n## A\n\nfirst\n\n## B\n\n<!-- from -->second<!-- to -->\n",
    "docs/loop.md": '--8<-- "docs/loop.md"\n',
}
PART = FILES["docs/part.md"].split("---\n")[2].rstrip()


@pytest.fixture(scope="module")
def root(shared):
    shared.write({"secret.md": SECRET})
    folder = shared.write(FILES, "site")
    (folder / "out.md").symlink_to(shared.path / "secret.md")
    return Root(folder)


def convert(root, text, formats=()):
    write(root.path, {"docs/page.md": text})
    return MARKDOWN.convert(Conversion(root, "docs/page.md", _formats=formats))


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ('- x\n  ```py\n  --8<-- "code/a.py:1:2"\n  ```', "- x\n  ```py\n  one\n  two\n  ```"),
        ("--8<-- 'code/marked.py:mid'", "b"),
        ("--8<--\nnote.md\n; gone.md\n\ncode/a.py::1\n--8<--", "walrus\nthree\n\none"),
        ("```\n{!> code/a.py [ln:2-3] !}\n```", "```\ntwo\nthree\n```"),
        ('{* code/a.py ln[1,3:3] hl[1] title["x"] *}', "```py\none\nthree\n```"),
        ("<!--@include: ./part.md-->", PART),
        ("See <!-- @include: @/docs/part.md#a -->, <!--@include: ../code/a.py{,1}-->.", "See first, one."),
        ("<<< @/code/marked.py#r{1 ts:line-numbers} [Title]", "```ts\nc\n```"),
        ("```{include} part.md\n```", PART),
        (':::{include} /docs/part.md\n:start-after: <!-- from -->\n:end-before: "<!-- to"\n:::', "second"),
        (
            "```{literalinclude} ../code/a.py\n:start-after: on\n:language: text\n```",
            "```text\ntwo\nthree\n```",
        ),
        ("```{literalinclude} ../code/kiln.py\n:pyobject: Kiln.fire\n:lines: 1\n```", "```py\n    @x\n```"),
        (
            "```{literalinclude} ../code/kiln.py\n:lines: 3,\n:dedent:\n:prepend: ...\n```",
            "```py\n...\ndef fire(self):\n```",
        ),
        ('{%\n  include-markdown "./part.md"\n  start="from -->"\n  end="<!-- to"\n%}', "second"),
    ],
)
def test_an_include_is_filled(root, written, shown):
    document = convert(root, f"# T\n\n{written}\n\nend\n")
    assert (document.text, document.problems) == (f"# T\n\n{shown}\n\nend\n", [])
    assert not is_plain(written)


@pytest.mark.parametrize(
    "text",
    [
        "````md\n<<< @/code/a.py\n```{include} part.md\n```\n::: pkg.Name\n<!--@include: gone.md-->\n````\n",
        'Write `--8<-- "code/a.py"` or `<!--@include: part.md-->`.\n\n;--8<-- "code/a.py"\n',
        "::: tip\nText\n:::\n\n<<<<<<< HEAD\n",
    ],
)
def test_examples_stay_and_are_not_reported(root, text):
    document = convert(root, text)
    assert (document.text, document.problems) == (text, [])


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("{* gone.py *}", "gone.py: no such file"),
        ("<!--@include: ../../secret.md-->", "outside the source's folder"),
        ('--8<-- "out.md"', "outside the source's folder"),
        ('--8<-- "https://example.org/a.md"', "not fetched"),
        ('--8<-- "code/a.py:other"', "no part named 'other'"),
        ('--8<-- "code/a.py:7:9"', "only 3 lines"),
        ('--8<-- "docs/loop.md"', "includes itself"),
        ("::: gone.Name", "neither under the source's folder nor installed"),
    ],
)
def test_what_stays_unfilled_is_reported(root, written, cause):
    document = convert(root, written)
    [problem] = document.problems
    assert (
        document.text == written and problem.startswith(f"{written} is left as written") and cause in problem
    )


def test_includes_that_multiply_are_refused(tmp_path):
    files = {f"{n}.md": f'--8<-- "{n + 1}.md"\n' * 30 for n in range(3)} | {"3.md": "x" * 10_000}
    with pytest.raises(DocmuxError, match="over the limit of 50 MiB"):
        convert(Root(write(tmp_path, files)), '--8<-- "0.md"')


def test_a_placeholder_passes_on_its_level_and_members(root):
    echo = Format("echo", (), None, describe=lambda _, name, level, members: f"{name} {level} {members}\n")
    text = (
        "::: pkg\n\n## H\n\n::: pkg.A\n    options:\n      members:\n        - x\n\n::: pkg.B\n    options:\n"
    )
    text += "      members: false\n      heading_level: 1\n"
    assert convert(root, text, [echo]).text == "pkg 2 None\n\n## H\n\npkg.A 3 ['x']\n\npkg.B 1 []\n"


def test_filled_text_is_found_and_cites_its_directive(project):
    page = '# T\n\n--8<-- "note.md"\n\n## Kiln\n\n::: kiln.fire\n\n{* gone.py *}\n'
    kiln = 'def fire():\n    """Heats a narwhal."""\n'
    server = project.docs(FILES | {"docs/page.md": page, "kiln.py": kiln})
    assert server.call("search_all", query="walrus").startswith("1. docs://docs/page#t (lines 1-3)")
    assert server.search("narwhal") == ["docs://docs/page#kilnfire"]
    assert "{* gone.py *} is left as written" in server.state()


FORMS = ['--8<-- "{}"', "{{!{}!}}", "{{* {} *}}", "<!--@include: {}-->", "<<< {}", "```{{include}} {}\n```"]
FORMS += ["{{% include_relative {} %}}", "--8<--\n{}\n--8<--"]
STEPS = [
    "..",
    ".",
    "",
    "@",
    "docs",
    "out.md",
    "secret.md",
    "page.md",
    "part.md#",
    "part.md:-1:",
    "code",
    "\x01",
]


@settings(max_examples=200)
@given(st.sampled_from(FORMS), st.lists(st.sampled_from(STEPS), min_size=1, max_size=4), st.booleans())
def test_any_include_gives_a_result_or_a_cause_and_stays_inside(root, form, steps, absolute):
    text = form.format("/".join([str(root.path), *steps] if absolute else steps))
    document = convert(root, text)
    assert SECRET not in document.text
    assert absolute or str(root.path) not in str(document.problems)
    assert not is_plain(text) or (document.text, document.problems) == (text, [])
