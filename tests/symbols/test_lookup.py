"""Naming symbols, finding them again, and keeping parsed files."""

from dataclasses import fields

import pytest

from docmux import Symbol
from docmux.symbols.lookup import children_of, follow, fragment_of, slug_of, with_slug
from docmux.symbols.naming import name_all
from docmux.symbols.parsing import KEPT_FROM_BYTES, Parser
from packages.installs import wheel
from python.symbols import Symbols

KILN = {
    "kiln/__init__.py": """
        from ._oven import Kiln, Kiln as Oven, Small, default, fire, Fire
        from clay import Slip
        __all__ = ["Oven", "Kiln", "Small", "default", "fire", "Fire", "Slip"]
    """,
    "kiln/_oven.py": '''
        class _Base:
            def cool(self): ...
        class _Hidden:
            def peek(self): ...
        class Small(_Base): ...
        class Kiln(_Base):
            def __init__(self, cone=6, vent=1, door=2):
                """:param door: Which one."""
                self.cone = cone
                self.vent = max(vent, 0)
                self.door = door or 0
            window: _Hidden
            def load(self, pots): ...
        default: _Hidden
        def fire(): ...
        class Fire: ...
    ''',
}


@pytest.fixture(scope="module")
def kiln(tmp_path_factory):
    clay = wheel("clay", "1", {"clay.py": "class Slip:\n    def pour(self): ..."})
    return Symbols.of(tmp_path_factory.mktemp("app"), KILN, more=clay)


@pytest.fixture(scope="module")
def table(kiln):
    return kiln["kiln"].table


def test_each_definition_has_one_entry_under_its_best_name(table):
    entries = name_all(table)["kiln/_oven.py"]
    assert [each.name.removeprefix("kiln.") for each in entries] == [
        *("Kiln.cool", "default.peek", "Small", "Kiln", "Kiln.cone", "Kiln.vent", "Kiln.door"),
        *("Kiln.window", "Kiln.load", "default", "fire", "Fire"),
    ]
    assert {each.name: each.other_names for each in entries if each.other_names} == {
        "kiln.Kiln": ["kiln.Oven"]
    }


def test_a_name_leads_as_far_as_it_can(table):
    found = follow(table, "kiln.Kiln.load.jugs.size")
    assert (found.name, found.owner.name, list(found.rest)) == ("kiln.Kiln.load", "Kiln", ["jugs", "size"])
    assert follow(table, "clay.Slip") is None


def test_of_a_parameter_and_an_attribute_the_one_that_tells_more(kiln):
    kinds = [kiln[f"kiln.Kiln.{name}"].kind for name in ("cone", "vent", "door")]
    assert kinds == ["parameter", "variable", "parameter"]
    assert children_of(kiln["kiln.Kiln"])["door"].text == "Which one."


@pytest.mark.parametrize(
    ("name", "fragment"),
    [
        ("kiln", "kiln"),
        ("kiln.Kiln.load", "kilnkilnload"),
        ("kiln.Kiln.load.pots", "kilnkilnloadpots"),
        ("kiln.fire", "kiln.fire"),
        ("kiln.Oven.load", "kiln.Oven.load"),
        ("kiln.Small.cool", "kiln.Small.cool"),
        ("kiln.Slip.pour", "kiln.Slip.pour"),
    ],
)
def test_a_fragment_is_a_slug_only_where_that_is_sure(table, name, fragment):
    assert fragment_of(follow(table, name)) == fragment
    assert name in [each.name for each in with_slug(table, slug_of(name))]


def test_a_slug_is_that_of_a_heading(table):
    assert slug_of("_Xy.$a-b.__init__") == "xya-b__init"
    assert {each.name for each in with_slug(table, "kilnfire")} == {"kiln.fire", "kiln.Fire"}


def plain(value):
    if isinstance(value, Symbol):
        return [plain(getattr(value, each.name)) for each in fields(value)]
    if isinstance(value, dict):
        return [(key, plain(each)) for key, each in value.items()]
    return list(map(plain, value)) if isinstance(value, list | tuple) else value


@pytest.mark.parametrize("place", ["cache", "memory"])
def test_a_kept_file_is_as_it_was_parsed_and_is_never_anothers(table, tmp_path, place):
    parser = Parser(tmp_path) if place == "cache" else Parser(memory={})
    padding = "#" * KEPT_FROM_BYTES
    files = [
        (path, f"{padding}\nclass A(B):\n    def f(self, x: int = {n}, *y): 'Text.'\ndef (".encode())
        for path, n in [("a.py", 1), ("a.py", 2), ("b.py", 2)]
    ]
    for _ in range(2):
        for file in files:
            assert plain(parser.parse(table.language, *file)) == plain(table.language.rules.parse(*file))
        kept = list(tmp_path.glob("symbols/*"))
        assert len(kept or parser.memory) == len(files)
    for damaged, file in zip(kept, files, strict=False):
        damaged.write_bytes(b"half")
        assert parser.parse(table.language, *file)[0].members["A"].bases == ["B"]
