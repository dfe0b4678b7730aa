"""Includes, and every other way in which a page can name a file."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmux import Conversion, DocmuxError, Root
from docmux_rst.convert import convert
from support import write

CODE = "import os\n\n# start\nclass A:\n    @staticmethod\n    def b():\n        pass\n# end\n"
READERS = [
    ".. include:: {}",
    ".. include:: {}\n   :literal:",
    ".. include:: <{}>",
    ".. literalinclude:: {}",
    ".. csv-table::\n   :file: {}",
    ".. csv-table::\n   :url: file://{}",
    ".. raw:: html\n   :file: {}",
    ".. raw:: html\n   :url: file://{}",
    ".. figure:: {}\n   :figwidth: image",
    "|a|\n\n.. |a| raw:: html\n   :file: {}",
    ".. |a|\n   include:: {}",
    ".. toctree::\n\n   {}",
    ".. toctree::\n   :glob:\n\n   {}*",
    ":doc:`{}`",
]


def converted(folder, files, page="page.rst"):
    return convert(Conversion(Root(write(folder, files)), page))


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        (":lines: 1,7-", "import os\n        pass\n# end"),
        (":pyobject: A.b\n   :dedent:", "@staticmethod\ndef b():\n    pass"),
        (":start-after: start\n   :end-before: @static", "class A:"),
        (":start-at: def b\n   :end-at: pass\n   :prepend: ...", "...\n    def b():\n        pass"),
    ],
)
def test_literalinclude(tmp_path, options, shown):
    document = converted(tmp_path, {"page.rst": f".. literalinclude:: a.py\n   {options}", "a.py": CODE})
    assert document.text == f"```python\n{shown}\n```\n"


def test_an_included_file_is_part_of_the_page(tmp_path):
    files = {
        "page.rst": "Top\n===\n\n|name|\n\n.. include:: parts/a.inc\n   :start-after: cut\n\nLast\n----\n",
        "parts/a.inc": "Gone.\n\n.. cut\n\nPart\n----\n\n.. include:: b.inc\n",
        "parts/b.inc": ".. |name| replace:: Kiln\n",
    }
    assert converted(tmp_path, files).text == "# Top\n\nKiln\n\n## Part\n\n## Last\n"


def test_in_sphinx_a_leading_slash_starts_at_the_project(tmp_path):
    files = {"doc/conf.py": "", "doc/a/page.rst": ".. include:: /b.inc", "doc/b.inc": "Text."}
    assert converted(tmp_path, files, "doc/a/page.rst").text == "Text.\n"


def test_a_setting_may_have_a_type_annotation(tmp_path):
    files = {"conf.py": "release: str = '1.2'\nversion: str\n", "page.rst": "|release|"}
    assert converted(tmp_path, files).text == "1.2\n"


def test_labels_are_found_in_a_folder_called_build(tmp_path):
    files = {"build/conf.py": "", "build/a.rst": ":ref:`x`", "build/b.rst": ".. _x:\n\nEx\n=="}
    assert converted(tmp_path, files, "build/a.rst").text == "[Ex](b.rst#x)\n"


@pytest.mark.parametrize(
    ("directive", "cause"),
    [
        (".. include:: gone.rst", "line 3: include gone.rst is left out: gone.rst: no such file"),
        (".. include:: page.rst", "includes itself"),
        (".. include:: loop.inc", "includes itself"),
        (".. include:: a.py\n   :start-line: x", "whole numbers"),
        (".. literalinclude:: a.py\n   :start-after: absent", "does not hold 'absent'"),
        (".. literalinclude:: a.py\n   :pyobject: A.c", "does not define 'A.c'"),
        (".. literalinclude:: a.py\n   :lines: x", "not a range of lines"),
        (".. literalinclude:: a.py\n   :lines: 70-", "only 8 lines"),
        (".. csv-table::\n   :url: http://127.0.0.1:1/a.csv", "never fetched"),
        (".. toctree::\n\n   gone", "names 'gone', which is no page"),
        (".. autoclass:: absent.A", "autoclass absent.A is left unfilled"),
        ("|what|", "|what| is left as written"),
    ],
)
def test_what_stays_unfilled_is_reported(tmp_path, directive, cause):
    files = {
        "page.rst": f"Before.\n\n{directive}\n\nAfter.",
        "a.py": CODE,
        "loop.inc": ".. include:: loop.inc",
    }
    document = converted(tmp_path, files)
    [problem] = document.problems
    assert cause in problem
    assert document.text.startswith("Before.") and document.text.endswith("After.\n")


def test_includes_that_multiply_are_refused(tmp_path):
    files = {f"{n}.rst": f".. include:: {n + 1}.rst\n" * 9 for n in range(9)} | {"9.rst": "Text."}
    with pytest.raises(DocmuxError, match="limit of 5,000 includes"):
        converted(tmp_path, files, "0.rst")


@pytest.fixture(scope="module")
def fenced(tmp_path_factory):
    top = write(tmp_path_factory.mktemp("fenced"), {"secret.rst": "Hidden\n======\n", "root/a/conf.py": ""})
    (top / "root/a/up").symlink_to(top)
    (top / "root/a/link.rst").symlink_to(top / "secret.rst")
    return top


@settings(max_examples=40)
@given(
    start=st.sampled_from(["", "/", "TOP/", "../" * 12 + "TOP/"]),
    steps=st.lists(st.sampled_from(["../", "../../", "up/", "a/", "./"]), max_size=3),
    name=st.sampled_from(["secret.rst", "secret", "link.rst", "link"]),
)
def test_no_way_of_reading_leaves_the_root(fenced, start, steps, name):
    path = start.replace("TOP", str(fenced)) + "".join(steps) + name
    page = "\n\n".join(reader.format(path) for reader in READERS)
    document = converted(fenced / "root", {"a/page.rst": page}, "a/page.rst")
    assert "Hidden" not in document.text + "".join(document.problems)
