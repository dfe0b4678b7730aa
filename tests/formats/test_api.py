"""The API reference as a client sees it, in both languages."""

import json
import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmux import Conversion, DocmuxError, Outline, Root
from docmux_api import API
from support import eventually, split_page, write

CLIENT = '''import os

open(os.path.join(os.path.dirname(__file__), "ran"), "w")


class Client:
    """Talks to a kiln."""

    def fire(self, cone: int = 6) -> None:
        """Heat the chamber slowly."""
        return None
'''
FILES = {
    "src/kiln/__init__.py": "from ._client import Client\n",
    "src/kiln/_client.py": CLIENT,
    "docs/a.md": "# A\n\n::: kiln.Client\n",
    "docs/b.rst": "B\n=\n\n.. autoclass:: kiln.Client\n",
    "src/kiln/_unused.py": "def spare():\n    'Never exported.'\n",
    "src/kiln/broken.py": "def whole():\n    'Still served.'\n\n\ndef half(:\n",
    "src/kiln/binary.py": b"\xff\xfe\x00",
    "web/package.json": json.dumps({"name": "glaze", "types": "main.d.ts"}),
    "web/main.d.ts": "\n/** Stirs the bucket. */\nexport declare function mix(\n  grams: number,\n): void;\n",
}
SOURCE = {"name": "code", "path": "code", "include": ["src/**/*.py", "web/*.d.ts", "docs/*"]}


@pytest.fixture(scope="module")
def server(shared):
    shared.write(FILES, "code")
    return shared.gateway([SOURCE])


@pytest.mark.parametrize(
    ("query", "path", "lines", "text"),
    [
        ("kiln.Client.fire", "src/kiln/_client.py", "9-11", "def fire(self, cone: int = 6) -> None"),
        ("stirs the bucket", "web/main.d.ts", "3-5", "function mix(grams: number): void"),
    ],
)
def test_a_hit_is_the_definition_and_cites_its_lines(server, query, path, lines, text):
    uri = next(each for each in server.search(query) if "docs/" not in each)
    first, body, _ = split_page(server.call("read_uri", uri=uri))
    assert uri.startswith(f"code://{path}#") and lines in first and text in body


def test_nothing_is_run_and_nothing_private_is_served(server, shared):
    assert server.search("exported") == []
    assert not (shared.path / "code/src/kiln/ran").exists()


def test_a_bad_file_is_named_and_costs_only_itself(server, shared):
    assert server.found("still served") == ["src/kiln/broken.py"]
    state = server.state()
    assert "src/kiln/broken.py: line 5: the syntax is not understood" in state
    assert "src/kiln/binary.py: is not UTF-8 text" in state and str(shared.path) not in state


def test_an_edit_shows_in_a_running_server(project):
    project.write(FILES, "code")
    server = project.gateway([SOURCE])
    assert server.search("chamber")
    project.write({"src/kiln/_client.py": CLIENT.replace("chamber", "furnace")}, "code")
    eventually(lambda: server.search("furnace"))


def test_the_plugin_loads_no_parser_until_it_is_used(project):
    code = "import sys, docmux_api; print([name for name in sys.modules if 'tree_sitter' in name])"
    assert project.run("-c", code, program=[sys.executable]).stdout == "[]\n"


def test_what_a_process_remembers_is_dropped_when_a_file_changes(tmp_path):
    root, memo = Root(write(tmp_path, FILES)), {}
    assert "`kiln.Client`" in API.convert(Conversion(root, "src/kiln/_client.py", memo=memo)).text
    write(tmp_path, {"src/kiln/__init__.py": "from ._client import Client as Kiln\n"})
    assert "`kiln.Kiln`" in API.convert(Conversion(root, "src/kiln/_client.py", memo=memo)).text


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """A root with secrets beside it, and links that lead to them."""
    python, types = "def leak():\n    'SECRET'\n", "/** SECRET */\nexport declare function leak(): void;\n"
    files = {"out/__init__.py": python, "out/index.d.ts": types, "out.py": python, "out.d.ts": types}
    files |= {"node_modules/out/package.json": "{}", "node_modules/out/index.d.ts": types}
    top = write(tmp_path_factory.mktemp("guarded"), files)
    root = write(top / "root", {"pkg/__init__.py": "", "node_modules/.keep": ""})
    for name in ("link", "pkg/link", "node_modules/link"):
        (root / name).symlink_to(top / "out")
    for suffix in (".py", ".d.ts"):
        (root / f"file{suffix}").symlink_to(top / f"out{suffix}")
    return root


@settings(max_examples=50)
@given(
    st.lists(
        st.sampled_from(["..", ".", "out", "link", "file", "pkg", "node_modules", "TOP"]),
        min_size=1,
        max_size=3,
    )
)
def test_no_import_or_re_export_reads_outside_the_root(guarded, parts):
    path = "/".join(parts).replace("TOP", str(guarded.parent))
    dotted = "".join(part if "." in part else f"{part}." for part in parts).removesuffix(".") or "."
    manifest = {"name": "pkg", "exports": {".": "./index.d.ts", "./a": f"./{path}", "./b/*": f"{path}/*"}}
    files = {
        "package.json": json.dumps(manifest),
        "index.d.ts": f'export * from "{path}";\nexport {{ leak }} from "./{path}";\n',
        "pkg/__init__.py": f"from {dotted} import *\nfrom .{dotted} import leak as leak\nown = 1\n",
    }
    root = Root(write(guarded, files))
    texts = [API.convert(Conversion(root, path)).text for path in ("index.d.ts", "pkg/__init__.py")]
    texts += [API.describe(Conversion(root, "index.md"), name, 2, None) or "" for name in (dotted, path)]
    assert "SECRET" not in "".join(texts)


PIECES = [
    *[
        "```",
        "````py",
        "~~~",
        "# Title",
        "> ## Quoted",
        "Title",
        "=====",
        "---",
        "<!--",
        "<pre>",
        "<h2>x</h2>",
    ],
    *[
        "Args:",
        "Example::",
        ":param a:",
        ".. note::",
        ".. code-block::",
        ">>> a",
        "- ",
        "1. # x",
        "`",
        "",
        "@param",
    ],
    *["@example", "{@link a", "Returns", "a : int", "!!! note", ":class:`~", '<a id="x">'],
]


@settings(max_examples=100)
@given(st.lists(st.tuples(st.sampled_from(["", "  ", "    "]), st.sampled_from(PIECES)), max_size=8))
def test_no_text_breaks_the_tree_of_sections(tmp_path_factory, lines):
    text = "\n".join(map("".join, lines))
    files = {
        "m.py": f"def a():\n    '''\n{text}\n'''\ndef b(): ...\n",
        "m.d.ts": f"/**\n{text}\n*/\nexport function a(): void;\nexport function b(): void;\n",
    }
    root = Root(write(tmp_path_factory.getbasetemp() / "texts", files))
    for path in files:
        sections = Outline(API.convert(Conversion(root, path)).text).sections
        assert [each.headings[-1] for each in sections] == ["m", "m.a", "m.b"]


TOKENS = re.findall(
    r"\S+",
    """def class a B ( ) [ ] { } < > : = , . ; * @ "x" ''' from import as __all__ += type Annotated[ Doc( if
    export default declare namespace module interface extends const function /** */ \\ self.a __init__""",
)


@settings(max_examples=100)
@given(st.lists(st.sampled_from([*TOKENS, "\n", "\n    "]), max_size=25))
def test_any_code_gives_a_document_nothing_or_a_named_error(tmp_path_factory, tokens):
    files = dict.fromkeys(["m.py", "m.d.ts"], " ".join(tokens))
    root = Root(write(tmp_path_factory.getbasetemp() / "soup", files))
    for path in files:
        try:
            document = API.convert(Conversion(root, path))
        except DocmuxError as error:
            assert str(error).startswith(path)
        else:
            assert not document or len(document.line_numbers) == len(document.text.split("\n"))


@pytest.mark.parametrize("page", ["docs/a.md", "docs/b.rst"])
def test_docstrings_fill_placeholders(server, page):
    text = server.read(f"code://{page}")
    assert "`kiln.Client`" in text and "Talks to a kiln." in text
