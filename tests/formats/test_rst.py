"""A Sphinx project, as a client sees it."""

from importlib.metadata import requires, version
from inspect import isfunction

import pytest
from docutils.parsers.rst import states
from packaging.requirements import Requirement

from docmux_rst import parser
from support import eventually

CONF = '''
open(__file__ + ".ran", "w").close()
extensions = ["sphinx.ext.autosectionlabel"]
extlinks = {"ticket": ("https://bugs.test/%s", "#%s")}
release = "2.1"
rst_epilog = """
.. |product| replace:: Kiln
"""
'''
FILES = {
    "README.rst": "Kiln\n====\n\nFires pots.\n",
    "docs/conf.py": CONF,
    "docs/requirements.txt": "sphinx\n",
    "docs/index.txt": (
        "Manual\n======\n\n|product| |release| has :ref:`limits`, :ref:`a guide <Glazing>`, :doc:`/ref/settings`"
        " and :ticket:`7`.\n\n.. toctree::\n   :glob:\n\n   Start <guide>\n   ref/*\n"
    ),
    "docs/guide.rst": "Guide\n=====\n\nGlazing\n-------\n\nDip the pot::\n\n    dip(pot)\n",
    "docs/ref/settings.txt": (
        "Settings\n========\n\n.. _limits:\n\nThe ``heat`` limits\n-------------------\n\nKeep cool.\n\n"
        ".. confval:: max_heat\n   :default: ``900``\n\n   In degrees.\n"
    ),
}


@pytest.fixture(scope="module")
def server(shared):
    return shared.docs(FILES)


def test_links_and_the_projects_settings(server, shared):
    assert server.read("docs://docs/index.txt") == (
        "# Manual\n\nKiln 2.1 has [The `heat` limits](docs://docs/ref/settings.txt#limits),"
        " [a guide](docs://docs/guide.rst#glazing), [Settings](docs://docs/ref/settings.txt)"
        " and [#7](https://bugs.test/7).\n\n"
        "- [Start](docs://docs/guide.rst)\n- [Settings](docs://docs/ref/settings.txt)\n"
    )
    assert not (shared.path / "docs/docs/conf.py.ran").exists()


def test_a_label_is_a_fragment(server):
    assert server.read("docs://docs/ref/settings.txt#limits").startswith("## The `heat` limits")


def test_an_object_is_found_by_its_name_and_cites_its_lines(server):
    [first, *_] = server.search("max_heat")
    reply = server.call("read_uri", uri=first)
    assert "11-14" in reply.partition("\n")[0]
    assert "Default: `900`\n\nIn degrees." in reply


def test_code_is_python_unless_it_says_otherwise(server):
    assert "```python\ndip(pot)\n```" in server.read("docs://docs/guide.rst#glazing")


def test_only_pages_are_served(server):
    assert "4 documents" in server.state()


def test_text_files_are_pages_only_where_sphinx_would_read_them(project):
    page = "Title\n=====\n\nzebra\n"
    files = {"a/conf.py": "", "b/conf.py": "source_suffix = '.rst'", "a/requirements-dev.txt": "zebra==1\n"}
    server = project.docs(
        files | dict.fromkeys(["a/deep/constraints.txt", "b/x.txt", "b/y.rst", "c/x.txt"], page)
    )
    assert sorted(server.found("zebra")) == ["a/deep/constraints.txt", "b/y.rst"]


def test_docstrings_fill_autodoc(project):
    code = '''
class Oven:
    """Bakes pots. Slowly."""

    def fire(self, heat=900):
        """Light it."""

    def cool(self):
        """Let it rest."""


def glaze(pot):
    """Dip it. Then dry it."""
'''
    page = """
API
===

.. currentmodule:: kiln

.. autoclass:: Oven
   :members:
   :exclude-members: cool

   Mind your hands.

   .. attribute:: door

.. autosummary::

   glaze

Cooling
-------

.. automethod:: kiln.Oven.cool
"""
    server = project.docs({"src/kiln/__init__.py": code, "docs/api.rst": page})
    oven = server.read("docs://docs/api.rst#kiln.Oven")
    in_order = ["Bakes pots.", "Mind your hands.", "### `kiln.Oven.door`", "### `kiln.Oven.fire`", "heat=900"]
    assert sorted(in_order, key=oven.index) == in_order and "Let it rest." not in oven
    assert "- `kiln.glaze`: Dip it.\n" in server.read("docs://docs/api.rst")
    assert "Let it rest." in server.read("docs://docs/api.rst#cooling")


def test_a_page_follows_what_it_draws_on(project):
    files = {"a.rst": "A\n==\n\n:ref:`b`\n\n.. include:: part.inc\n", "b.rst": ".. _b:\n\nOld\n===\n"}
    server = project.docs(files | {"part.inc": "First."})
    assert "[Old]" in server.read("docs://a.rst")
    project.write({"b.rst": ".. _b:\n\nNew\n===\n", "part.inc": "Second."}, "docs")
    assert eventually(lambda: "[New](docs://b.rst#b)\n\nSecond." in server.read("docs://a.rst"))


def test_docutils_is_bounded_and_still_has_what_is_overridden():
    [needed] = [each for each in map(Requirement, requires("docmux")) if each.name == "docutils"][:1]
    assert version("docutils") in needed.specifier and "1.0" not in needed.specifier
    pairs = [
        (parser._State, states.Body),
        (parser._Machine, states.RSTStateMachine),
        (parser.Inliner, states.Inliner),
    ]
    for ours, theirs in pairs:
        methods = [name for name, each in vars(ours).items() if isfunction(each) and not name.startswith("_")]
        assert methods and [name for name in methods if not hasattr(theirs, name)] == []
