"""The names of other packages that a project's file uses."""

from textwrap import dedent

import pytest

from docmux import Use
from docmux_python.language.api import PythonApi


def uses(code):
    return list(PythonApi.uses({"app.py": dedent(code).encode()})("app.py"))


def names(code):
    return {".".join([each.module, *each.steps]) for each in uses(code)}


def test_a_call_has_its_arguments_and_their_lines():
    assert uses("import kiln as k\nk.pots.Pot(\n  1, *more,\n  size=2,\n).fill()") == [
        Use("kiln", (), 1),
        Use("kiln", ("pots", "Pot"), 2, 1, {"size": 4}, True),
        Use("kiln", ("pots", "Pot", "()", "fill"), 5, 0),
    ]


@pytest.mark.parametrize(
    "code",
    [
        "Pot().fill",
        "pot = Pot()\nother = pot\nother.fill()",
        "def f(pot: 'Optional[Pot]'):\n    pot.fill()",
        "def f():\n    pot.fill()\npot: Pot | None = load()",
        "async def f():\n    async with Pot() as pot:\n        await pot.fill()",
        "try: ...\nexcept Pot as error:\n    error.fill",
        "if (pot := Pot()):\n    pot.fill",
        "pot = load()\npot = Pot()\npot.fill()",
        "pot = None\ndef a():\n    global pot\n    pot = Pot()\ndef b():\n    pot.fill()",
        "def make() -> Pot: ...\nmake().fill()",
        "Given = Annotated[Pot, Depends(make)]\ndef f(pot: Given):\n    f'{pot.fill}'",
        "class A:\n    def f(self):\n        self.pot.fill()\n    def __init__(self):\n        self.pot = Pot()",
        "class A:\n    pot: Pot\nA().pot.fill()",
        "class A(Pot[int]): ...\nclass B(A):\n    def f(self):\n        self.fill()",
        "class A(Pot):\n    def fill(self):\n        super().fill()",
        "[pot.fill() for _ in x]\npot = Pot()",
    ],
)
def test_a_value_whose_type_is_plain(code):
    assert "kiln.Pot.().fill" in names(f"from kiln import Pot\n{code}")


@pytest.mark.parametrize(
    "code",
    [
        "other.Pot().fill()\nf(Pot=1)\n'Pot().fill'  # Pot().fill",
        "def f(Pot):\n    Pot().fill()",
        "def f():\n    Pot().fill()\n    Pot = 1",
        "lambda Pot: Pot().fill",
        "[Pot().fill for Pot in kinds]",
        "class Pot: ...\nPot().fill()",
        "from .own import Pot\nPot().fill()",
        "def a():\n    pot = Pot()\ndef b():\n    pot.fill()",
        "pot = Pot()\npot = load()\npot.fill()",
        "pot = load()\nif new:\n    pot = Pot()\npot.fill()",
        "pot = Pot()\nfor pot in pots:\n    pot.fill()",
        "pot, lid = Pot()\npot.fill()",
        "def f(pots: list[Pot], *pot: Pot):\n    pots.fill, pot.fill",
        "class A:\n    pot = Pot()\n    def f(self):\n        pot.fill()",
        "class A(Pot):\n    def fill(self): ...\n    def f(self):\n        self.fill()",
        "from .own import Base\nclass A(Base, Pot):\n    def f(self):\n        self.fill()",
        "pot = Pot()\nmatch x:\n    case [pot]:\n        pot.fill()",
    ],
)
def test_a_name_that_only_looks_alike_is_no_use(code):
    assert "kiln.Pot.().fill" not in names(f"from kiln import Pot\n{code}")


def test_decorators_stars_and_overrides():
    code = """
        import kiln.pots
        from clay import *
        @kiln.retry(times=2)
        class A(kiln.pots.Pot):
            def crack(self):
                print(spin)
    """
    assert names(code) == {"kiln.pots", "kiln.retry", "kiln.pots.Pot", "kiln.pots.Pot.crack", "clay.spin"}


def test_a_subclass_passes_arguments_to_its_bases_constructor():
    code = """
        from kiln import Pot
        class A(Pot):
            def __init__(self, own):
                super().__init__(1, size=2)
                Pot.__init__(self, shape=3)
        class B(Pot): ...
        A(own=1), B(lid=4)
    """
    calls = [(each.steps, each.arguments, *each.keywords) for each in uses(code) if each.keywords]
    assert calls == [(("Pot",), 1, "size"), (("Pot",), 0, "shape"), (("Pot",), 0, "lid")]


def test_a_very_long_chain_costs_only_itself():
    assert "kiln.last" in names("import kiln\nkiln" + ".a()" * 2000 + "\nkiln.last")
