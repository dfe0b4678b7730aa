"""What counts as a change, and which lines it touches."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

CALLS = [
    ("a, b=1", "a", "fire(1, b=2)", "parameter `b` is removed."),
    ("a, b=1", "a", "fire(1, 2)", "parameter `b` is removed."),
    ("a, b=1", "a", "fire(1)", None),
    ("a, b", "a, c", "fire(1, b=2)", "parameter `b` is renamed `c`."),
    ("a, b", "a, c", "fire(1, 2)", None),
    ("a", "a, b", "fire(1)", "parameter `b` is new, and required."),
    ("a", "a, b", "fire(*given)", None),
    ("a, b=1", "a, b", "fire(1)", "parameter `b` is now required."),
    ("a, b=1", "a, b", "fire(1, b=1)", None),
    ("a, b", "b, a", "fire(1, 2)", "parameter `a` is argument 2 now, not 1: (b, a)."),
    ("a, b", "b, a", "fire(a=1, b=2)", None),
    ("a, b=1", "a, *, b=1", "fire(1, 2)", "parameter `b` must now be given by name."),
    ("a, b=1", "a, *, b=1", "fire(1, b=2)", None),
    ("a", "a, /", "fire(a=1)", "parameter `a` must now be given by position."),
    ("a, *more", "a", "fire(1, 2)", "it takes at most 1 argument by position now: (a)."),
    ("a, **more", "a", "fire(1, b=2)", "it takes no other keywords than its parameters now."),
    ("a, **more", "a, b=1", "fire(1, b=2)", None),
    ("a, b=1", "a, **more", "fire(1, b=2)", None),
    ("a", "a, b=1", "fire(1)", None),
]


@pytest.mark.parametrize(("old", "new", "call", "said"), CALLS)
def test_a_call_breaks_only_if_python_would_bind_it_otherwise(app, old, new, call, said):
    report = app.python(f"def fire({old}): ...", f"def fire({new}): ...", f"from kiln import fire\n{call}")
    assert report.lines() == ({2: f"kiln.fire: {said}"} if said else {})


def test_uses_are_found_however_they_are_written_and_look_alikes_are_not(app):
    kept = "class Kiln:\n    def __init__(self): ...\ndef make() -> Kiln: ...\n"
    old = kept.replace("\ndef", "\n    def vent(self): ...\ndef") + "def timed(f): ..."
    code = """\
        import kiln as k
        from kiln import Kiln as Oven
        Oven().vent()
        def f(oven: Oven, other):
            oven.vent()
            other.vent()
        k.make().vent()
        @k.timed
        class Mine(Oven):
            def go(self):
                self.vent()
        def g(k):
            return k.timed, "k.timed"
        """
    assert sorted(app.python(old, kept, code).lines()) == [3, 5, 7, 8, 11]


def test_what_moves_inside_the_package_or_into_a_base_is_no_change(app):
    old = {"__init__.py": "from ._a import Kiln", "_a.py": "class Kiln:\n    def vent(self, a): ..."}
    new = {
        "__init__.py": "from ._b import Kiln",
        "_b.py": "class _Base:\n    def vent(self, a): ...\nclass Kiln(_Base): ...",
    }
    report = app.python(old, new, "import kiln\nkiln.Kiln().vent(1)")
    assert report.fields["findings"] == report.others == []


def test_the_new_place_is_given_but_not_a_namesakes(app):
    errors = "class Error:\n    code = 1\n"
    old = {"__init__.py": f"def fire(cone): ...\n{errors}", "glaze.py": errors}
    new = {"__init__.py": "", "heat.py": "def fire(cone): ...", "glaze.py": errors}
    report = app.python(old, new, "from kiln import fire\nfrom kiln import Error\nfire(1)")
    assert report.lines() == {
        1: "kiln.fire is removed; it is at `kiln.heat.fire`.",
        2: "kiln.Error is removed.",
    }
    assert [each["line"] for each in report.fields["findings"][0]["later_lines"]] == [3]


def test_a_module_that_is_gone_breaks_its_imports(app):
    old = {"__init__.py": "a = 1", "glaze.py": "def mix(): ..."}
    report = app.python(old, "a = 1", "from kiln.glaze import mix\nimport kiln.glaze\nimport kiln")
    assert report.lines() == dict.fromkeys([1, 2], "kiln.glaze is removed.") and report.others == []


@pytest.mark.parametrize(
    ("new", "code"),
    [
        ("def __getattr__(name): ...\na = 1", "kiln.fire"),
        ("from clay import *\na = 1", "kiln.fire"),
        ("def fire(**options): ...", "kiln.fire(cone=1)"),
        ("@renamed_keyword('cone', 'heat')\ndef fire(*, heat=1): ...", "kiln.fire(cone=1)"),
        ("from clay import Base\nclass Kiln(Base): ...", "kiln.Kiln().vent()"),
        ("class Kiln: ...", "class Mine(kiln.Kiln):\n    def vent(self): ..."),
        ("a = 1", "try:\n    from kiln import fire\nexcept ImportError:\n    fire = None"),
        ("a = 1", "if kiln.__version__ < '2':\n    kiln.fire()"),
    ],
)
def test_what_cannot_be_told_is_said_with_its_doubt(app, new, code):
    old = "def fire(*, cone=1): ...\nclass Kiln:\n    def vent(self): ..."
    [finding] = app.python(old, new, f"import kiln\n{code}").fields["findings"]
    assert finding["effect"] == "may break" and finding["doubt"]


@pytest.mark.parametrize(
    ("call", "is_doubted"),
    [
        ("lazy(\n    globals(),\n    old=OLD)", True),
        ("if a:\n    done = lazy(OLD, into=vars())", True),
        ("lazy(OLD, locals())", True),
        ("def load():\n    lazy(OLD, globals())", True),
        ("def load():\n    lazy(OLD, locals())", False),
        ("lazy(OLD, sorted(globals()), 'a' in globals(), **globals())", False),
    ],
)
def test_a_module_that_hands_over_its_globals_may_get_the_names_written_in_it(app, call, is_doubted):
    new = f"a = 1\nOLD = {{'fire': '.legacy'}}\n{call}"
    report = app.python("def fire(): ...\ndef vent(): ...", new, "import kiln\nkiln.fire\nkiln.vent")
    assert report.lines("may break") == ({2: "kiln.fire is no longer declared."} if is_doubted else {})
    assert report.lines()[3] == "kiln.vent is removed."


def test_a_value_of_an_unknown_type_loses_no_member(app):
    kiln = "class Kiln:\n    def vent(self): ...\n"
    report = app.python(f"{kiln}main = Kiln()", f"{kiln}main = make()", "import kiln\nkiln.main.vent()")
    assert report.fields["findings"] == report.others == []


def test_deprecations_and_new_defaults_break_nothing(app):
    new = "@deprecated('Use `heat`.')\ndef warm(): ...\ndef fire(cone=8, hold=HOLD): ..."
    code = "import kiln\nkiln.warm()\nkiln.fire()\nkiln.fire(cone=1)"
    report = app.python("def warm(): ...\ndef fire(cone=6, hold=5): ...", new, code)
    assert report.lines() == {} and report.lines("deprecated") == {2: "kiln.warm is deprecated: Use `heat`."}
    assert report.lines("default") == {3: "kiln.fire: the default of `cone` is 8 now, not 6."}


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [("'1.0'", "'1'", True), ("'None'", "None", True), ("1.0", "1", False), ("'a'", '"a"', False)],
)
def test_defaults_are_compared_as_values(app, old, new, differs):
    report = app.python(
        f"def fire(cone={old}): ...", f"def fire(cone={new}): ...", "import kiln\nkiln.fire()"
    )
    assert bool(report.lines("default")) == differs


def test_a_change_in_a_base_is_listed_once(app):
    heirs = "class A(Base): ...\nclass B(Base): ..."
    report = app.python(f"class Base:\n    def vent(self): ...\n{heirs}", f"class Base: ...\n{heirs}\nz = 1")
    assert report.others == ["kiln.Base.vent is removed.", "kiln.z is added."]


@pytest.mark.parametrize("encode", [lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), str.encode])
def test_a_line_is_quoted_as_it_is_however_its_file_was_saved(app, encode):
    app.python("def fire(): ...", "a = 1")
    (app.path / "app.py").write_bytes(encode("import kiln\n\x0c\nkiln.fire('é')\n"))
    assert "\n  app.py:3  kiln.fire('é')\n" in app.run("kiln", "--new", "../new", status=1)


NAMES = st.sampled_from(["a", "b", "C", "D"])
PARAMETERS = st.sampled_from([old for old, *_ in CALLS] + [new for _, new, *_ in CALLS])
STATEMENTS = st.one_of(
    st.builds("def {}({}): ...".format, NAMES, PARAMETERS),
    st.builds("@deprecated('x')\ndef {}({}) -> {}: ...".format, NAMES, PARAMETERS, NAMES),
    st.builds(
        "class {}({}):\n    def {}(self, {}): ...".format,
        NAMES,
        NAMES,
        NAMES | st.just("__init__"),
        PARAMETERS,
    ),
    st.builds("@dataclass\nclass {}:\n    {}: {} = 1".format, NAMES, NAMES, NAMES),
    st.builds("{} = {}{}".format, NAMES, NAMES, st.sampled_from(["", "()"])),
    st.builds("from {} import {}".format, st.sampled_from([".", ".x", "._y", "clay"]), NAMES | st.just("*")),
)
MODULES = st.lists(STATEMENTS, max_size=5).map("\n".join)


@settings(max_examples=40)
@given(MODULES, MODULES, MODULES)
def test_a_version_compared_with_itself_has_no_changes(app, top, public, private):
    files = {"__init__.py": f"{top}\nz = 1", "x.py": public, "_y.py": private}
    calls = [f"kiln.{one}(1, b=2).{other}()" for one in "abCD" for other in "abCD"]
    report = app.python(files, files, "\n".join(["import kiln", *calls]))
    assert report.others == [] and {each["effect"] for each in report.fields["findings"]} <= {"deprecated"}


def test_a_value_is_followed_from_file_to_file(app):
    kept = "class Kiln:\n    def fire(self): ...\n"
    db = "import kiln\noven = kiln.Kiln()\nclass Mine(kiln.Kiln): ...\nclass Own(Mine):\n    def vent(self): ..."
    app.write({"src/shop/__init__.py": "from .db import oven", "src/shop/db.py": db})
    code = "from shop import oven, db\noven.vent()\ndb.Mine().vent()\ndb.Own().vent()\ndb.other.vent()"
    assert sorted(app.python(f"{kept}    def vent(self): ...", kept, code).lines()) == [2, 3]


def test_a_class_that_always_set_computed_names_still_loses_a_method(app):
    kept = "class Kiln:\n    def load(self, name):\n        setattr(self, name, 1)\n"
    code = "import kiln\nkiln.Kiln().vent()"
    assert list(app.python(f"{kept}    def vent(self): ...", kept, code).lines()) == [2]
    assert list(app.python("class Kiln:\n    def vent(self): ...", kept, code).lines("may break")) == [2]


def test_a_name_in_a_file_that_cannot_be_read_is_not_called_removed(app):
    top = {"__init__.py": "from ._a import *\nz = 1"}
    new = top | {"_a.py": "def broken(:\n  [[ def fire(): ..."}
    report = app.python(top | {"_a.py": "def fire(): ..."}, new, "from kiln import fire")
    assert report.lines() == {} and list(report.lines("may break")) == [1]


def test_a_result_that_only_the_new_version_annotates(app):
    old, new = (
        "class Kiln:\n    def vent(self): ...\ndef make(): ...",
        "class Kiln: ...\ndef make() -> Kiln: ...",
    )
    assert app.python(old, new, "import kiln\nkiln.make().vent()").lines() == {2: "Kiln.vent is removed."}


def test_the_new_versions_notice_is_not_given_as_the_old_ones(app):
    new = "def fire(cone=8):\n    if cone:\n        warnings.warn('No use.', DeprecationWarning)"
    [finding] = app.python("def fire(cone=6): ...", new, "import kiln\nkiln.fire()").fields["findings"]
    assert (finding["effect"], finding["advice"]) == ("default", "")
