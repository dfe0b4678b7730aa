"""Python code that a source includes, as a client sees it."""

import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmux import Conversion, DocmuxError, Outline, Root
from docmux.formats.code import format_of
from docmux_python import PYTHON
from support import eventually, split_page, write

API = format_of(PYTHON)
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
}
SOURCE = {"name": "code", "path": "code", "include": ["src/**/*.py", "docs/*"]}


@pytest.fixture(scope="module")
def server(shared):
    shared.write(FILES, "code")
    return shared.gateway([SOURCE])


def test_a_hit_is_the_definition_and_cites_its_lines(server):
    uri = next(each for each in server.search("kiln.Client.fire") if "docs/" not in each)
    first, body, _ = split_page(server.call("read_uri", uri=uri))
    assert uri.startswith("code://src/kiln/_client.py#") and "9-11" in first
    assert "def fire(self, cone: int = 6) -> None" in body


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
    code = "import sys, docmux_python; print([name for name in sys.modules if 'tree_sitter' in name])"
    assert project.run("-c", code, program=[sys.executable]).stdout == "[]\n"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """A root with secrets beside it, and links that lead to them."""
    python = "def leak():\n    'SECRET'\n"
    top = write(tmp_path_factory.mktemp("guarded"), {"out/__init__.py": python, "out.py": python})
    root = write(top / "root", {"pkg/__init__.py": ""})
    for name in ("link", "pkg/link"):
        (root / name).symlink_to(top / "out")
    for name in ("file.py", "pkg/file.py"):
        (root / name).symlink_to(top / "out.py")
    return root


@settings(max_examples=50)
@given(
    st.lists(
        st.sampled_from(["..", ".", "out", "link", "file", "pkg", "TOP"]),
        min_size=1,
        max_size=3,
    )
)
def test_no_import_or_re_export_reads_outside_the_root(guarded, parts):
    path = "/".join(parts).replace("TOP", str(guarded.parent))
    dotted = "".join(part if "." in part else f"{part}." for part in parts).removesuffix(".") or "."
    code = f"from {dotted} import *\nfrom .{dotted} import leak as leak\nown = 1\n"
    root = Root(write(guarded, {"pkg/__init__.py": code}))
    texts = [API.convert(Conversion(root, "pkg/__init__.py")).text]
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
    *["Args:", "Example::", ":param a:", ".. note::", ".. code-block::", ">>> a", "- ", "1. # x", "`", ""],
    *["Parameters", "Returns", "a : int", "!!! note", ":class:`~", '<a id="x">', ".. deprecated:: 1"],
]


@settings(max_examples=100)
@given(st.lists(st.tuples(st.sampled_from(["", "  ", "    "]), st.sampled_from(PIECES)), max_size=8))
def test_no_text_breaks_the_tree_of_sections(tmp_path_factory, lines):
    text = "\n".join(map("".join, lines))
    code = f"def a(a, **b):\n    '''\n{text}\n'''\ndef b(): ...\n"
    root = Root(write(tmp_path_factory.getbasetemp() / "texts", {"m.py": code}))
    sections = Outline(API.convert(Conversion(root, "m.py")).text).sections
    assert [each.headings[-1] for each in sections] == ["m", "m.a", "m.b"]


TOKENS = re.findall(
    r"\S+",
    """def class a B ( ) [ ] { } < > : = , . ; * @ "x" ''' from import as __all__ += type Annotated[ Doc( if
    cdef lambda with for global sys.version_info \\ self.a __init__""",
)


@settings(max_examples=100)
@given(st.lists(st.sampled_from([*TOKENS, "\n", "\n    "]), max_size=25))
def test_any_code_gives_a_document_nothing_or_a_named_error(tmp_path_factory, tokens):
    files = dict.fromkeys(["m.py", "n.pyx"], " ".join(tokens))
    root = Root(write(tmp_path_factory.getbasetemp() / "soup", files))
    for path in files:
        try:
            document = API.convert(Conversion(root, path))
        except DocmuxError as error:
            assert str(error).startswith(path)
        else:
            assert all(each.line >= 1 for each in PYTHON.rules.uses({path: root.read_bytes(path)})(path))
            assert not document or len(document.line_numbers) == len(document.text.split("\n"))


@pytest.mark.parametrize("page", ["docs/a.md", "docs/b.rst"])
def test_docstrings_fill_placeholders(server, page):
    text = server.read(f"code://{page}")
    assert "`kiln.Client`" in text and "Talks to a kiln." in text
