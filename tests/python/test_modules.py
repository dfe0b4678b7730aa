"""What a module's names lead to."""

import random

import pytest

from docmux.symbols.naming import name_all
from packages.installs import wheel
from python.symbols import OWN_INTERPRETER, OWN_SITE, Symbols

FIRE = "def fire(): 'From {}.'\n"


def test_only_the_files_on_the_way_are_read(app):
    files = {"kiln/__init__.py": "from .a import fire\nfrom .b import cool", "kiln/b.py": "def cool(): ..."}
    files["kiln/a.py"] = "from .b import cool\ndef fire(): ...\ndef _crack(): ..."
    kiln = Symbols.of(app, files)
    assert kiln["kiln.fire"].table.bytes_read == len(files["kiln/__init__.py"] + files["kiln/a.py"])
    assert kiln.get("kiln.a._crack") and kiln.members("kiln") == ["fire", "cool", "a", "b"]


def test_an_import_under_its_own_name_is_exported(app):
    files = {"kiln/__init__.py": "", "kiln/_b.py": "def fire(): ...\ndef cool(): ..."}
    files["kiln/a.py"] = (
        "from ._b import fire as fire, cool\nimport clay as clay\nimport slip\ndef own(): ..."
    )
    assert Symbols.of(app, files).members("kiln.a") == ["fire", "clay", "own"]


def test_the_last_star_import_wins(app):
    files = {f"kiln/_{name}.py": FIRE.format(name) for name in "abc"}
    files["kiln/_c.py"] += "__all__ = []"
    kiln = Symbols.of(
        app, files | {"kiln/__init__.py": "from ._a import *\nfrom ._b import *\nfrom ._c import *"}
    )
    assert kiln["kiln.fire"].text == "From b."


def test_a_name_with_several_bindings_is_not_guessed_at(app):
    init = """
        try:
            from ._fast import *
        except ImportError:
            Crack = Slow
        class Slow: ...
        class Quick: ...
        if can_hurry():
            Best = Quick
        else:
            Best = Slow
    """
    kiln = Symbols.of(app, {"kiln/__init__.py": init, "kiln/_fast.pyi": "class Crack: ..."})
    assert (kiln["kiln.Crack"].path, kiln["kiln.Best"].kind) == ("kiln/_fast.pyi", "variable")


@pytest.mark.parametrize(
    "init",
    [
        "__getattr__, __dir__, __all__ = lazy.attach(__name__, submod_attrs={'_a': ['fire']})",
        "_LAZY = {'fire': '._a', 'other': 'nothing'}\ndef __getattr__(name):\n    return load(_LAZY[name])",
        "_LAZY = {'fire': ('kiln._a', 'fire')}\ndef __getattr__(name):\n    return load(*_LAZY.get(name))",
        "_LAZY = {'_a': ['fire']}\ndef __getattr__(name):\n    return load(_LAZY, name)",
        "def __getattr__(name):\n    if name == 'fire':\n        from ._a import fire\n        return fire",
    ],
)
def test_lazy_exports(app, init):
    kiln = Symbols.of(app, {"kiln/__init__.py": init, "kiln/_a.py": FIRE.format("a")})
    assert kiln.members("kiln") == ["fire"] and kiln["kiln.fire"].text == "From a."
    assert "more names when it runs" in kiln.unexpanded("kiln")


@pytest.mark.parametrize("what", ["fire", "*"])
def test_a_chain_of_imports_has_no_limit_of_length(app, what):
    files = {f"kiln/_m{n}.py": f"from ._m{n + 1} import {what}" for n in range(1100)}
    files |= {"kiln/__init__.py": f"from ._m0 import {what}", "kiln/_m1100.py": FIRE.format("afar")}
    kiln = Symbols.of(app, files)
    assert kiln["kiln.fire"].text == "From afar." and kiln.members("kiln") == ["fire"]


@pytest.mark.parametrize("seed", range(15))
def test_any_circle_of_imports_ends_and_finds_what_can_be_reached(tmp_path, seed):
    chance, count = random.Random(seed), 8
    sources = {n: chance.sample(range(count), 2) for n in range(1, count)}
    files = {f"kiln/m{n}.py": "".join(f"from .m{each} import *\n" for each in sources[n]) for n in sources}
    kiln = Symbols.of(tmp_path / "app", files | {"kiln/__init__.py": "", "kiln/m0.py": FIRE.format("m0")})
    reaching = {0}
    for _ in range(count):
        reaching |= {n for n in sources if reaching & set(sources[n])}
    order = chance.sample(range(count), count)
    assert {n for n in order if kiln.get(f"kiln.m{n}.fire")} == reaching
    assert {n for n in order if "fire" in kiln.members(f"kiln.m{n}")} == reaching
    assert [each.name for each in name_all(kiln["kiln"].table)["kiln/m0.py"]] == ["kiln.m0", "kiln.m0.fire"]


def test_a_module_is_reached_as_a_root_and_as_a_member(app):
    files = {"kiln/__init__.py": "from .fire import fire", "kiln/fire.py": "def fire(): ...\ndef more(): ..."}
    kiln = Symbols.of(app, files | {"kiln/loose/glaze.py": "", "kiln/_own.py": ""})
    api = kiln["kiln"].api
    assert list(api.roots()) == ["kiln", "kiln.fire", "kiln.loose.glaze"]
    assert kiln["kiln.fire"].kind == "function" and kiln.get("kiln.fire.more") and kiln.get("kiln._own")
    assert api.member(api.member(kiln["kiln"], "loose"), "glaze") is api.root("kiln.loose.glaze")


def test_a_package_of_stubs_joins_the_one_that_it_describes(app):
    source = "def get(url, **options):\n    'Fetches.'\nclass Session:\n    def close(self): 'Ends it.'"
    stub = "def get(url: str, *, timeout: int = ...) -> Session: ...\nclass Session:\n    auth: str"
    stubs = wheel(
        "types-kiln", "1", {"kiln-stubs/__init__.pyi": stub, "kiln-stubs/fast.pyi": "def zeros(): ..."}
    )
    kiln = Symbols.of(app, {"kiln/__init__.py": source, "kiln/fast.abi3.so": ""}, more=stubs)
    assert list(kiln.deps.members) == ["kiln", "kiln/@types"] and kiln.get("kiln.fast.zeros")
    get = kiln["kiln.get"]
    assert (get.text, get.api.result(get).name, kiln["kiln.get.timeout"].type) == (
        "Fetches.",
        "Session",
        "int",
    )
    assert kiln.members("kiln.Session") == ["close", "auth"]


def test_a_stubs_class_is_not_taken_for_the_built_in_that_the_source_starts_from(app):
    files = {
        "kiln.py": "from builtins import bool\nglobals().update(TYPES)",
        "kiln.pyi": "class bool:\n    size: int",
    }
    assert Symbols.of(app, files, OWN_SITE, OWN_INTERPRETER).members("kiln.bool") == ["size"]


@pytest.mark.parametrize(
    "code", ["globals()[key] = 1", "sys.modules[__name__] = Lazy()", "def f():\n    global a\n"]
)
def test_a_module_that_makes_names_as_it_runs_says_so(app, code):
    assert "more names when it runs" in Symbols.of(app, code).unexpanded("kiln")


def test_a_compiled_module_with_no_stub_says_so(app):
    kiln = Symbols.of(app, {"kiln/__init__.py": "from .fast import *", "kiln/fast.cpython-399-x86_64.so": ""})
    assert "compiled and has no stub" in kiln.unexpanded("kiln.fast") and "`types-kiln`" in kiln.unexpanded(
        "kiln.fast"
    )
    assert "the names of `kiln.fast`" in kiln.unexpanded("kiln")


CYTHON = '''\
"""Fast."""
cimport cython
include "tools.pxi"

@cython.final
cdef int _hidden(char* text) except -1:
    return <int>text

cdef public class Pot(Base) [ type PotType, object PotObject ]:
    """Holds."""
    cdef readonly unsigned int size, depth
    cdef void* _data

    def fill(self, Pot other not None,  # Which.
             bint full=True):
        """Pours."""
        cdef int n = <int>full
    cpdef list shards(self, double[:] sizes) except *:
        return []
'''


def test_cython_that_a_package_ships_is_read(app):
    files = {"kiln/__init__.py": "", "kiln/fast.pyx": CYTHON, "kiln/tools.pxi": "cdef class Base:\n    pass"}
    kiln = Symbols.of(app, files)
    assert kiln.members("kiln.fast") == ["Base", "Pot"] and kiln.members("kiln") == ["fast"]
    assert kiln.members("kiln.fast.Pot") == ["size", "depth", "fill", "shards"]
    fill = kiln["kiln.fast.Pot.fill"]
    assert (fill.signatures, fill.text, fill.first_line) == (
        ["def fill(self, other: Pot, full: bool = True)"],
        "Pours.",
        14,
    )
    assert fill.table.problems == {}


def test_every_name_of_a_long_chain_of_assignments_has_the_value(app):
    kiln = Symbols.of(app, "".join(f"cone{number} = " for number in range(5_000)) + "6\n'Hot.'")
    assert [(kiln[name].default, kiln[name].text) for name in ("kiln.cone0", "kiln.cone4999")] == [
        ("6", "Hot.")
    ] * 2


def test_only_the_branch_for_running_as_a_script_is_left_out(app):
    kiln = Symbols.of(app, "if __name__ == '__main__':\n    args = parse()\nelse:\n    app = make()")
    assert kiln.members("kiln") == ["app"]


def test_a_module_that_hands_over_its_globals_may_have_more_names(tmp_path):
    assert "hands its globals" in Symbols.of(tmp_path, "lazy(globals(), ['fire'])").unexpanded("kiln")
