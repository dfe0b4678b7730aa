"""The reference of Python packages: names, signatures, docstrings and placeholders."""

import re
from textwrap import dedent, indent

import pytest

from docmux import Conversion, Outline, Root
from docmux.formats.code import format_of
from docmux_python import PYTHON
from support import write

API = format_of(PYTHON)


@pytest.fixture
def convert(tmp_path):
    """The documents of some files, by path."""

    def documents(files, folder="project"):
        root, memo = Root(write(tmp_path / folder, files)), {}
        found = {path: API.convert(Conversion(root, path, memo=memo)) for path in files if ".py" in path}
        return {path: document for path, document in found.items() if document}

    return documents


def headings(text):
    return re.findall(r"^#+ `(.*)`$", text, re.M)


def names(documents):
    return {path: headings(document.text) for path, document in documents.items()}


def section(document, name):
    """The text under a heading, and the lines that it cites."""
    outline = Outline(document.text)
    [found] = [each for each in outline.sections if each.headings[-1] == name]
    return "\n".join(outline.lines[found.start + 2 : found.end]), document.cite(found.start, found.end)


@pytest.mark.parametrize(
    ("init", "public"),
    [
        ("from ._impl import fire", ["fire"]),
        ("from kiln._impl import fire as bake", ["bake"]),
        ("from ._impl import *", ["fire", "cool"]),
        ("from ._impl import *\n__all__ = ['cool']", ["cool"]),
        ("from ._impl import *\n__all__ = ('cool',)\n__all__ += ['fire']", ["fire", "cool"]),
        ("from ._impl import *\n__all__ = ['cool', 'fire']\n__all__.remove('cool')", ["fire"]),
        ("from . import _impl\nfrom ._impl import *\n__all__ = _impl.__all__ + ['x']", ["fire", "cool"]),
        ("if TYPE_CHECKING:\n    from ._impl import fire\ndef __getattr__(name): ...", ["fire"]),
        ("try:\n    from ._impl import fire\nexcept ImportError:\n    fire = None", ["fire"]),
        ("from . import _impl\nbake = _impl.fire", ["bake"]),
        ("from . import _impl as tools", ["tools", "tools.fire", "tools.cool"]),
    ],
)
def test_an_object_has_the_name_that_users_import(convert, init, public):
    found = convert({"kiln/__init__.py": init, "kiln/_impl.py": "def fire(): ...\ndef cool(): ...\n"})
    assert names(found) == {"kiln/_impl.py": [f"kiln.{name}" for name in public]}


@pytest.mark.parametrize(
    ("folder", "files", "name"),
    [
        ("project", ["src/kiln/__init__.py", "src/kiln/a.py"], "kiln.a"),
        ("project", ["tool/pyproject.toml", "tool/kiln/__init__.py", "tool/kiln/a.py"], "kiln.a"),
        ("project", ["my-scripts/a.py"], "a"),
        ("kiln", ["__init__.py", "a.py"], "kiln.a"),
        ("site-packages", ["acme/lib/kiln/__init__.py", "acme/lib/kiln/a.py"], "acme.lib.kiln.a"),
        ("site-packages", ["kiln/__init__.py", "kiln/loose/a.py"], "kiln.loose.a"),
        ("site-packages", ["kiln-stubs/__init__.pyi", "kiln-stubs/a.pyi"], "kiln.a"),
    ],
)
def test_a_module_is_named_by_where_it_lies(convert, folder, files, name):
    found = convert(dict.fromkeys(files, "") | {files[-1]: "def f(): ..."}, folder)
    assert names(found) == {files[-1]: [name, f"{name}.f"]}


def test_what_is_not_public_is_left_out(convert):
    code = """
        import os
        from typing import TypeVar
        from .other import helper
        T = TypeVar("T")
        log = logging.getLogger(__name__)
        LIMIT = 3
        def _hidden(): ...
        class Pot:
            def __len__(self): ...
            def __iter__(self): "Its shards."
            def _crack(self): ...
        if __name__ == "__main__":
            demo = 1
    """
    files = {"kiln/__init__.py": "", "kiln/a.py": dedent(code), "kiln/tests/test_a.py": "def test_a(): ..."}
    assert names(convert(files)) == {
        "kiln/a.py": ["kiln.a", "kiln.a.LIMIT", "kiln.a.Pot", "kiln.a.Pot.__iter__"]
    }


def test_slots_and_a_named_tuples_fields_are_members(convert):
    code = "class A:\n    __slots__ = ('x', '_y')\nB = namedtuple('B', 'x, y')\nC = namedtuple('C', ['z'])"
    assert names(convert({"m.py": code}))["m.py"] == [
        "m",
        "m.A",
        "m.A.x",
        "m.B",
        "m.B.x",
        "m.B.y",
        "m.C",
        "m.C.z",
    ]


def test_other_names_are_anchors_and_a_borrowed_name_is_not_the_heading(convert):
    files = {
        "kiln/__init__.py": "",
        "kiln/forms/__init__.py": "from kiln.core.errors import Crack",
        "kiln/core/errors.py": "class Crack:\n    depth = 1\n",
    }
    outline = Outline(convert(files)["kiln/core/errors.py"].text)
    assert outline.find("kiln.forms.Crack").headings[-1] == "kiln.core.errors.Crack"


def test_a_private_twin_is_cited_and_another_package_is_shown_as_its_import(convert):
    files = {
        "kiln/__init__.py": "from _kiln.a import fire\nfrom gone import x as x",
        "_kiln/__init__.py": "",
        "_kiln/a.py": "\ndef fire(): ...",
    }
    found = convert(files, "site-packages")
    assert section(found["_kiln/a.py"], "kiln.fire")[1] == (2, 2)
    assert section(found["kiln/__init__.py"], "kiln.x") == ("```python\nfrom gone import x as x\n```", (2, 2))


def test_what_a_private_base_defines_is_shown_once_under_an_heir(convert):
    code = """
        class _Base:
            def close(self): ...
            def open(self): ...
        class Pot(_Base):
            def open(self): ...
        class Vase(_Base): ...
        class Teapot(Pot): ...
    """
    document = convert({"kiln.py": dedent(code)})["kiln.py"]
    cited = {name: section(document, name)[1] for name in headings(document.text) if name.count(".") == 2}
    assert cited == {"kiln.Pot.close": (3, 3), "kiln.Pot.open": (6, 6), "kiln.Vase.open": (4, 4)}


def test_a_stub_gives_types_and_compiled_names(convert):
    files = {
        "kiln/__init__.py": "from ._fast import zeros\nfrom missing import *\n\ndef fire(cone):\n    'Heat.'\n",
        "kiln/__init__.pyi": "from absent import Cone\ndef fire(cone: Cone) -> None: ...\n",
        "kiln/_fast.pyi": "def zeros(count: int) -> list[int]: ...\n",
        "kiln/_add_newdocs.py": "add_newdoc('kiln._fast', 'zeros', '''\n  zeros(n)\n  --\n\n  All nought.''')",
    }
    found = convert(files)
    assert names(found) == {"kiln/__init__.py": ["kiln", "kiln.fire"], "kiln/_fast.pyi": ["kiln.zeros"]}
    fire = "```python\ndef fire(cone: Cone) -> None\n```\n\nHeat."
    assert section(found["kiln/__init__.py"], "kiln.fire") == (fire, (4, 5))
    assert section(found["kiln/_fast.pyi"], "kiln.zeros")[0].endswith("```\n\nAll nought.")


def test_imports_that_go_round_in_a_circle_end(convert):
    files = {
        "kiln/__init__.py": "from .a import *\nfrom .a import a\nimport kiln as kiln",
        "kiln/a.py": "from . import *\ndef a(): ...\nclass B(B): ...\nc = c\nd = d.e()",
    }
    assert set(names(convert(files))["kiln/a.py"]) == {"kiln.a", "kiln.B", "kiln.c", "kiln.d"}


@pytest.mark.parametrize(
    ("code", "signature", "text"),
    [
        (
            "async def x(\n    a,  # first\n    *, b='p  q',\n) -> int: ...",
            "async def x(a, *, b='p  q') -> int",
            "",
        ),
        ("@cache\n@deprecated('Use y.')\ndef x(): ...", "def x()", "Deprecated: Use y."),
        ("@overload\ndef x(a: int): ...\ndef x(a=1): 'Text.'", "def x(a=1)\ndef x(a: int)", "Text."),
        ("def x[T = int](a: T):\n    return f'{a['k']}'", "def x[T = int](a: T)", ""),
        ("type x[T] = list[T]", "type x[T] = list[T]", ""),
        ("class x[T = int](B): 'Text.'", "class x[T = int](B)", "Text."),
        ("class x:\n  'A.'\n  def __init__(s, n=1): 'B.'", "class x\ndef __init__(s, n=1)", "A.\n\nB."),
        (
            "def x(a: Annotated[int, Doc('How many.')] = 1): ...",
            "def x(a: int = 1)",
            "**Parameters:**\n- `a`: How many.",
        ),
        ("x: t.Annotated[int, Doc('How many.')] = 1", "x: int = 1", "How many."),
        ("x = 1\n'''Below.'''", "x = 1", "Below."),
        ("#: Above,\n#: twice.\nx = 1", "x = 1", "Above,\ntwice."),
        ("x = 'é'  #: After.", "x = 'é'", "After."),
        ("x = f()\nx.__doc__ = 'Given.'", "x = f()", "Given."),
        ("x = '" + "a" * 999 + "'", "x = '" + "a" * 296 + "...", ""),
    ],
)
def test_signatures(convert, code, signature, text):
    document = convert({"m.py": code})["m.py"]
    expected = f"```python\n{signature}\n```\n\n{text}".strip()
    assert section(document, "m.x")[0] == expected and not document.problems


PARAMETERS = "Fire.\n\n**Parameters:**\n- `cone`: (int) How hot,\n  roughly."


@pytest.mark.parametrize(
    ("docstring", "markdown"),
    [
        ("Fire.\n\nParameters:\n    cone (int): How hot,\n        roughly.", PARAMETERS),
        ("Fire.\n\nParameters\n----------\ncone : int\n    How hot,\n    roughly.", PARAMETERS),
        ("Fire.\n:param cone: How hot,\n    roughly.\n:type cone: int", PARAMETERS),
        (
            ":returns: A pot.\n:raises Crack: If wet.",
            "**Returns:** A pot.\n\n**Raises:**\n- `Crack`: If wet.",
        ),
        (
            "See :meth:`~kiln.Pot.fill`, :ref:`glazes <g>`, ``a``, :pep:`8`.",
            "See `fill`, glazes, `a`, PEP 8.",
        ),
        ("`Site <https://a.example>`_ and [`Pot`][kiln.Pot]", "[Site](https://a.example) and `Pot`"),
        ("Use:\n>>> fire()\n# hot", "Use:\n\n```pycon\n>>> fire()\n# hot\n```"),
        ("Like so::\n\n    # hot\n    fire()\n\nDone.", "Like so:\n\n```\n# hot\nfire()\n```\n\nDone."),
        (".. code-block:: toml\n   :caption: a\n\n   a = 1", "```toml\na = 1\n```"),
        ("Example:\n    pot = fire()", "**Example:**\n```python\npot = fire()\n```"),
        (".. deprecated:: 2.0\n   Use :func:`bake`.", "Deprecated since 2.0: Use `bake`."),
        ("!!! warning\n    Hot.", "**Warning:** Hot."),
        (
            "## Usage\n\nNotes\n=====\nPass <name>, not `<id>`.",
            "**Usage**\n\n**Notes:**\n\nPass \\<name>, not `<id>`.",
        ),
        ("* one\nmore\n* two", "* one\n  more\n* two"),
        ("```py\nfire()", "```py\nfire()\n```"),
    ],
)
def test_docstrings(convert, docstring, markdown):
    document = convert({"m.py": f'def x(cone):\n    """\n{indent(docstring, "    ")}\n    """\n'})["m.py"]
    assert section(document, "m.x")[0] == f"```python\ndef x(cone)\n```\n\n{markdown}"


CLEAN = 'class Pot:\n    """Café.\n\n    More.\n    """\n\n    def fill(self): ...\n'


@pytest.mark.parametrize(
    "saved",
    [
        f"\n{CLEAN}".replace("\n", "\r\n").encode("utf-8-sig"),
        f"# coding: latin-1\n{CLEAN}".encode("latin-1"),
        f"\n{CLEAN}".replace("    ", "\t").rstrip().encode(),
    ],
)
def test_a_file_as_editors_save_it(convert, saved):
    assert convert({"m.py": saved}, "saved") == convert({"m.py": f"\n{CLEAN}"}, "clean")


@pytest.mark.parametrize(
    ("name", "members", "shown"),
    [
        (
            "kiln",
            None,
            ["kiln", "kiln.Pot", "kiln.Pot.fill", "kiln.Pot.close", "kiln.Wheel", "kiln.Wheel.spin"],
        ),
        ("kiln.Pot", [], ["kiln.Pot"]),
        ("kiln.Pot", ["close", "absent"], ["kiln.Pot", "kiln.Pot.close"]),
        ("kiln._pot.Pot.fill", None, ["kiln._pot.Pot.fill"]),
        ("kiln._pot._Base", None, ["kiln._pot._Base", "kiln._pot._Base.close"]),
        ("clay.Wheel.spin", None, ["clay.Wheel.spin"]),
        ("kiln.Wheel", None, ["kiln.Wheel", "kiln.Wheel.spin"]),
        ("kiln.Absent", None, []),
        ("absent.Pot", None, []),
    ],
)
def test_a_placeholder_is_filled_from_the_project_or_its_libraries(tmp_path, name, members, shown):
    files = {
        "src/kiln/__init__.py": "from ._pot import Pot\nfrom clay import Wheel as Wheel",
        "src/kiln/_pot.py": "class _Base:\n    def close(self): ...\nclass Pot(_Base):\n    def fill(self): ...",
    }
    library = Root(write(tmp_path / "site", {"clay.py": "class Wheel:\n    def spin(self): ..."}))
    conversion = Conversion(Root(write(tmp_path / "project", files)), "docs/api.md", [library])
    text = API.describe(conversion, name, 3, members)
    assert headings(text or "") == shown
    assert text.startswith("### ") if shown else text is None
