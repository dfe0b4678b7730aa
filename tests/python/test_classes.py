"""What a class has: by inheritance, through types, and what cannot be known."""

import random

import pytest

from docmux.symbols.naming import name_all
from packages.installs import wheel
from python.symbols import OWN_INTERPRETER, OWN_SITE, Symbols


@pytest.mark.parametrize("seed", range(15))
def test_any_hierarchy_resolves_as_pythons_own_order_does(app, seed):
    chance, code, classes = random.Random(seed), "", {}
    for number in range(14):
        bases = chance.sample([name for name in classes if name[0] == "C"], min(number, chance.randrange(4)))
        methods = "".join(f"    def {name}(self): ...\n" for name in chance.sample("abcdef", 2))
        for text in (f"class C{number}({', '.join(bases)}):\n{methods}", f"class C{number}:\n{methods}"):
            try:
                exec(text, classes)
            except TypeError:  # Python allows these bases no order.
                continue
            code += text
            break
    kiln = Symbols.of(app, code)
    for name in chance.sample([f"C{number}" for number in range(14)], 14):
        real = {key: getattr(classes[name], key).__qualname__ for key in dir(classes[name]) if key[0] != "_"}
        listed = kiln[f"kiln.{name}"].api.members(kiln[f"kiln.{name}"])
        assert {key: each.local_name for key, each in listed.items()} == real
        assert {key: kiln[f"kiln.{name}.{key}"].local_name for key in real} == real


def test_inheritance_has_no_limit_of_depth(app):
    code = "class C0:\n    def __init__(self, cone): ...\n    def fire(self): 'Heats.'\n"
    kiln = Symbols.of(app, code + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(1500)))
    assert kiln["kiln.C1500.fire"].text == "Heats." and list(kiln.parameters("kiln.C1500")) == ["cone"]
    assert len(name_all(kiln["kiln"].table)["kiln.py"]) == 1503


def test_bases_that_go_round_in_a_circle_end(app):
    kiln = Symbols.of(app, "class A(B):\n    a = 1\nclass B(A):\n    b = 1\nclass C(C): ...")
    assert kiln.members("kiln.A") == ["a", "b"] and kiln.members("kiln.B") == ["b", "a"]
    assert "members of `C`" in kiln.unexpanded("kiln.C")


def test_a_child_has_its_parents_text_and_constructor_across_packages(app):
    clay = '''class Pot:
    def __init__(self, size: int = 1):
        """:param size: In litres."""
    def fill(self, level):
        """To the brim.

        :param level: How high."""
'''
    code = "import clay\nclass Vase(clay.Pot):\n    def fill(self, level=2): ...\n"
    code += "from clay import Pot\nclass Pot(Pot): ..."
    kiln = Symbols.of(app, code, more=wheel("clay", "1", {"clay.py": clay}))
    fill = kiln["kiln.Vase.fill"]
    assert (fill.path, fill.text, kiln["kiln.Vase.fill.level"].text) == (
        "kiln.py",
        "To the brim.",
        "How high.",
    )
    assert kiln["kiln.Vase"].signatures == ["class Vase(clay.Pot)", "def __init__(self, size: int = 1)"]
    assert kiln["kiln.Vase.size"].text == "In litres." and kiln["kiln.Pot.fill"].path == "clay.py"


def test_the_real_definition_comes_before_what_only_sets_or_types_it(app):
    kiln = Symbols.of(
        app,
        """
        def _stir(self, speed): ...
        class Base:
            @property
            def size(self) -> int: "In litres."
            def like(self, other): ...
            def _depth(self): "How deep."
            depth = property(_depth)
            stir = _stir
            similar = like
        class Pot(Base):
            def __init__(self, n):
                self.size = n
            def heat(self):
                self.warm = True
            if TYPE_CHECKING:
                def like(self, other: int): ...
        Pot.glaze = "blue"
        """,
    )
    homes = {
        name: kiln[f"kiln.Pot.{name}"].local_name for name in ("size", "like", "similar", "warm", "glaze")
    }
    assert homes == {
        "size": "Base.size",
        "like": "Base.like",
        "similar": "Base.like",
        "warm": "Pot.warm",
        "glaze": "Pot.glaze",
    }
    assert (kiln["kiln.Pot.depth"].kind, kiln["kiln.Pot.depth"].text) == ("variable", "How deep.")
    assert list(kiln.parameters("kiln.Pot.stir")) == ["speed"]


def test_a_value_has_the_members_of_its_type(app):
    kiln = Symbols.of(
        app,
        """
        class Strings:
            def contains(self): ...
        class Accessor:
            def __get__(self, instance, owner): ...
        Maybe = Optional["Strings"]
        class Series:
            str = Accessor("str", Strings)
            plain = Strings()
            maybe: Maybe
            either: Strings | Accessor
            def __init__(self, kept: Strings | None):
                self._kept = kept
            @cached_property
            def text(self) -> "Strings": ...
            @contextmanager
            def open(self) -> Iterator[Strings]: ...
            def copy(self) -> Self: ...
        """,
    )
    assert all(
        kiln.get(f"kiln.Series.{name}.contains") for name in ("str", "plain", "maybe", "_kept", "text")
    )
    assert not kiln.get("kiln.Series.either.contains")
    results = [kiln["kiln"].api.result(kiln[f"kiln.Series{name}"]).name for name in ("", ".open", ".copy")]
    assert results == ["Series", "Strings", "Series"]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (
            "from clay import Base\nclass A(Base): ...",
            "members of `Base`, which cannot be read; install `clay`",
        ),
        ("class A(make()): ...", "members of `make()`"),
        (
            "class B:\n    def __getattr__(self, name): ...\nclass A(B): ...",
            "`B.__getattr__` may give it more",
        ),
        ("class A:\n    def set(self, key):\n        setattr(self, key, 1)", "`A` may give it more"),
        ("class A: ...\nfor key in KEYS:\n    setattr(A, key, 1)", "`A` may give it more"),
        ("def add(cls):\n    cls.extra = 1\n@add\nclass A: ...", "`add` may give it more"),
        (
            "class M(type):\n    def __getattr__(cls, name): ...\nclass A(metaclass=M): ...",
            "`M` may give it more",
        ),
        ("def A(**options): ...", "`**options` may take options that are not listed"),
        ("from clay import A as A", "Its definition cannot be read; install `clay`"),
        ("class A:\n    def half(:\n", "line 2: the syntax is not understood"),
    ],
)
def test_what_may_be_missing_is_said(app, code, said):
    assert said in Symbols.of(app, code).unexpanded("kiln.A")


def test_what_python_gives_every_module_class_or_record_is_found(app):
    kiln = Symbols.of(
        app, "class A(NamedTuple):\n    x: int\nclass B(TypedDict): ...", OWN_SITE, OWN_INTERPRETER
    )
    names = ["__file__", "A._replace", "A.count", "B.get", "B.__name__", "A.get", "B.mro", "get"]
    assert [name for name in names if kiln.get(f"kiln.{name}")] == names[:5]


def test_a_plain_class_is_known_whole(app):
    code = "import abc, enum\nclass A(Exception, metaclass=abc.ABCMeta): ...\nclass B(enum.Enum):\n    name_: str = 'b'"
    kiln = Symbols.of(app, code, OWN_SITE, OWN_INTERPRETER)
    assert kiln.unexpanded("kiln.A") == "" and kiln.get("kiln.A.args") and kiln.get("kiln.A.__eq__")
    assert kiln["kiln.A.register"].local_name == "ABCMeta.register"
    assert kiln.members("kiln.B.name_") == [] and kiln.get("kiln.B.name_.upper") and kiln.get("kiln.B.value")


def test_each_attribute_of_a_chained_assignment_is_listed(app):
    kiln = Symbols.of(
        app, "class A:\n    def __init__(self):\n        self.hot = self.lit = other.on = False"
    )
    assert kiln.members("kiln.A") == ["hot", "lit"]
