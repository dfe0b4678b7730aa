"""What an agent gets for a name, a question or a pasted error about an installed package."""

import json
import re

import pytest

from packages.installs import SITE, manifest, npm, pyproject, wheel
from support import split_page, uris

KILN = '''import os
import warnings

from clay import Vessel

Atmosphere = Literal["oxidation", "reduction"]
# Seconds between two looks at the thermocouple.
_POLL_INTERVAL = 15.0


class CrackError(Exception):
    """A pot did not survive."""


class Kiln(Vessel):
    """An oven for pots."""

    def __init__(self, cone: int = 6, *, vent: bool = False):
        """:param vent: Whether fumes are drawn off."""
        self.vent = vent
        self.cone = cone

    def fire(self, load, hold: int = 0, atmosphere: Atmosphere = "oxidation", soak=None):
        """Fires a load and waits for it to cool. Shelves must be dry. Glaze must be thin.

        Args:
            hold: How long to stay at the peak. It is in minutes. Zero is the default.
            atmosphere: How much air gets in.
            soak: The time at the top.

                .. deprecated:: 2.0
                    Use `hold`.
        """
        if len(load) > self.shelves:
            raise CrackError(
                f"Cannot stack {len(load)} pots on shelf '{self.name}', "
                "as it would sag in the heat"
            )

    def fire_bisque(self, tray, flue: int = 1):
        """Hardens.

        Args:
            flue: How far the damper is open.
        """

    def fire_glaze(self, tray, flue: int = 1):
        """Melts.

        Args:
            flue: How far the damper is open.
        """


class KilnFire:
    """The flames."""


def _log_folder():
    return os.environ.get("KILN_LOG_DIRECTORY", "~/.kiln")


def _label(name):
    raise TypeError(f"Pot '{name}' labelled twice")


def _temper(x):
    quench_rate = x * 2
    return quench_rate


_cold = """\\
Opened outside of any firing.

Light the burners first."""
# Never wedge twice.
'''
CLAY = '''class Vessel:
    def empty(self):
        """Takes everything out."""


class Slip:
    """Liquid clay."""

    def __init__(self, deflocculant=None):
        """:param deflocculant: What keeps it from settling."""
'''
DIALECT = """/** Declares a table. */
export declare function table(name: string): void;
export declare class {0}Insert {{ /** Keeps the caller's own id. */ overriding(): {0}Insert }}
"""
SCRIPT = """function migrate(config) {
  const table = config.table ?? "__loom_migrations";
  if (config.twice) {
    throw new Error(`There are multiple threads between "${config.a}" and "${config.b}"`);
  }
}
"""
GUIDE = """Kiln
====

.. py:method:: kiln.Kiln.fire_glaze(tray)

   Melts the glaze onto the pots in one go.
"""
FILES = {
    **pyproject("kiln", "requests"),
    **wheel(
        "kiln",
        "2.1.0",
        {
            "kiln/__init__.py": "from ._oven import CrackError, Kiln, KilnFire\n",
            "kiln/_oven.py": KILN,
            "kiln/docs/api.rst": GUIDE,
        },
        headers="Requires-Dist: clay\n",
    ),
    **wheel("clay", "1.0", {"clay.py": CLAY}),
    **wheel("requests", "3.0", {"requests.py": 'def get():\n    """Fires failed requests at a peak."""\n'}),
    **wheel("strayz", "1.0", {"strayz.py": 'def wander(meander_limit=3):\n    """Walks off."""\n'}),
    **manifest("loom"),
    **npm(
        "loom",
        "0.4.0",
        {"index.d.ts": "export declare function migrate(config: object): void;", "index.js": SCRIPT}
        | {f"{name.lower()}-core/index.d.ts": DIALECT.format(name) for name in ("Gel", "My", "Pg")},
        exports={".": "./index.js"}
        | {f"./{name}-core": f"./{name}-core/index.js" for name in ("gel", "my", "pg")},
    ),
    "src/schema.ts": 'import { table } from "loom/my-core";\n',
}


@pytest.fixture(scope="module")
def server(shared, start):
    return start(shared.write(FILES, "app"))


def ask(server, query, *also):
    return server.call("search_all", query=query, also=list(also))


def test_a_parameter_is_read_alone(server):
    citation, text, _ = split_page(server.call("read_uri", uri="kiln.Kiln.fire.hold"))
    assert citation.endswith(f"(lines 23-23) [version 2.1.0] in {SITE}/kiln/_oven.py")
    assert "hold: int = 0" in text and "at the peak" in text and "air" not in text


def test_a_class_starts_with_all_its_members(server):
    listed = server.read("kiln.Kiln").partition("An oven for pots.")[0]
    assert "- fire(): Fires a load and waits for it to cool.\n" in listed
    assert "From `Vessel`:\n- empty(): Takes everything out." in listed


def test_an_inherited_member_has_the_name_asked_for_and_the_version_that_defines_it(server):
    reply = server.call("read_uri", uri="kiln.Kiln.empty")
    assert reply.startswith("deps://clay/clay.py#kiln.Kiln.empty (lines 2-3) [version 1.0]")
    assert "# `kiln.Kiln.empty`" in reply and "Defined in `Vessel`." in reply


def test_the_code_view_is_the_definition_as_written(server):
    assert server.read("kiln.KilnFire", view="code") == 'class KilnFire:\n    """The flames."""\n'
    assert server.read("deps://loom/index.js", view="code") == SCRIPT


@pytest.mark.parametrize("name", ["Kiln.fire", "kn.Kiln.fire", "`Kiln.fire()`", "kiln.Kiln#fire", "fire"])
def test_names_as_people_write_them(server, name):
    assert server.read(name).startswith("# `kiln.Kiln.fire`")


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("kiln.Kiln.fier", "kiln.Kiln has no member or parameter `fier`. It has: fire,"),
        ("kiln.Kilm", "kiln has no member `Kilm`. It has: Kiln,"),
        ("CrackEror", "did you mean 'kiln.CrackError'"),
        ("Kilm.fire", "did you mean 'kiln.Kiln.fire'?"),
        ("Kilm.levitate", "start it with its package's name"),
        ("overriding", "fits several symbols; pass one in full:\n- loom/"),
        ("deps://kiln/kiln/_oven.py#kilnkilm", "did you mean 'kiln.Kiln'"),
    ],
)
def test_a_wrong_name_gets_the_right_ones(server, name, said):
    assert said in server.error("read_uri", uri=name)


def test_a_class_that_was_only_guessed_is_not_denied_for_every_package(server):
    assert ask(server, "KilnFire.douse").endswith("If you mean another package's, name that package.")
    assert "another package" not in ask(server, "kiln.KilnFire.douse")


def test_a_card_has_what_is_asked_about_with_its_type_and_little_else(server):
    assert ask(server, "kiln fire how much air") == (
        "1. deps://kiln/kiln/_oven.py#kiln.Kiln.fire (lines 23-38) [version 2.1.0]\n"
        '   def kiln.Kiln.fire(self, load, hold: int = 0, atmosphere: Atmosphere = "oxidation", soak=None)\n'
        "   Fires a load and waits for it to cool.\n"
        '   atmosphere: Atmosphere = "oxidation". How much air gets in.\n'
        '   Atmosphere = Literal["oxidation", "reduction"]'
    )


def test_a_default_and_a_deprecation_come_with_their_parameter(server):
    assert "Zero is the default." in ask(server, "kiln stay at the peak")
    assert "Deprecated since 2.0: Use `hold`." in ask(server, "kiln fire soak")


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        (
            "CrackError: Cannot stack 14 pots on shelf 'top left', as it would sag in the heat",
            "if len(load) > self.shelves:",
        ),
        (
            'Traceback (most recent call last):\n  File "/a/main.py", line 3, in <module>\n    go()\n'
            + '  File "/a/.venv/lib/site-packages/kiln/_oven.py", line 34, in fire\n    raise CrackError(\n'
            * 20
            + "kiln.CrackError: Cannot stack 3 pots on shelf 'a', as it would sag in the heat",
            "In kiln.Kiln.fire:",
        ),
        (
            'Error: There are multiple threads between "a" and "b"\n    at migrate (/a/index.js:4:11)',
            "if (config.twice) {",
        ),
        ("TypeError: Pot 'tall_jug' labelled twice", "In _label:"),
        ("KILN_LOG_DIRECTORY", '"~/.kiln"'),
        ("kiln environment variable for the log folder", "KILN_LOG_DIRECTORY"),
        ("kiln seconds between looks at the thermocouple", "_POLL_INTERVAL = 15.0"),
        ("loom default migrations table", '"__loom_migrations"'),
        ("RuntimeError: Opened outside of any firing.", "Opened outside of any firing."),
        ('"Light the burners first"', "Light the burners first."),
        ('"wedge twice"', "# Never wedge twice."),
        ("“wedge twice”", "# Never wedge twice."),
        ("quench_rate", "In _temper:\n   quench_rate = x * 2"),
    ],
)
def test_what_only_the_code_says_is_the_first_hit(server, query, shown):
    assert shown in re.split(r"\n2\. ", ask(server, query))[0]


def test_a_page_that_quotes_a_pasted_error_follows_the_code_that_raises_it(shared, start):
    pages = {
        "docs/cracks.md": "# Cracks\n\n`Cannot stack 9 pots on shelf 'a', as it would sag in the heat`: add props.",
        "docs/shelves.md": "# Shelves\n\nIn the heat, the top shelf would sag. You cannot stack pots on it.",
    }
    server = start(shared.write(FILES | pages, "quoting"))
    reply = ask(server, "kiln.CrackError: Cannot stack 14 pots on shelf 'top', as it would sag in the heat")
    assert "if len(load) > self.shelves:" in reply.partition("\n2. ")[0]
    assert "add props" in reply and "Shelves" not in reply


def test_an_attribute_that_only_keeps_a_parameter_is_that_parameter(server):
    for reply in (ask(server, "kiln cone"), server.read("kiln.Kiln.cone")):
        assert "cone: int = 6" in reply and "cone = cone" not in reply


def test_a_dependency_answers_for_the_package_that_is_named(server):
    assert "deflocculant=None. What keeps it from settling." in ask(server, "kiln keep it from settling")


def test_an_identifier_is_found_in_a_package_that_nobody_named(server):
    assert "def strayz.wander(meander_limit=3)" in ask(server, "meander_limit")


def test_a_bare_name_is_its_definition_though_another_package_mentions_it(shared, start):
    files = pyproject("glaze") | wheel("glaze", "1", {"glaze.py": 'def dip():\n    """Raises SlipError."""'})
    files |= wheel("slip", "1", {"slip.py": "class SlipError(Exception): ..."})
    reply = ask(start(shared.write(files, "bare")), "SlipError")
    assert uris(reply) == ["deps://slip/slip.py#slipsliperror"]


def test_a_package_that_only_another_wording_names_is_searched(shared, start):
    assert server_finds(start(shared.write(FILES, "fresh")), "walks off", "strayz walks") == "strayz"


def server_finds(server, query, *also):
    return uris(ask(server, query, *also))[0].split("/")[2]


def test_a_word_is_not_taken_for_a_second_package(server):
    assert "deps://requests" not in ask(server, "kiln peak of failed requests")


def test_a_miss_is_one_line_that_says_what_was_searched(server):
    assert ask(server, "kiln raku_mode") == "'raku_mode' occurs nowhere in the docs or source of kiln, clay."
    assert ask(server, "Kiln.melt").startswith("kiln.Kiln has no member or parameter `melt`. It has: ")
    assert "\n" not in ask(server, "Kiln.melt")


def test_a_dotted_name_says_which_of_its_steps_nothing_has(server):
    assert ask(server, "zorbix.fire").startswith("'zorbix' occurs nowhere in the docs or source of ")


def test_an_option_that_does_not_exist_gets_those_that_do(server):
    assert ask(server, "kiln.Kiln(fuel=3)").startswith("kiln.Kiln takes no `fuel`. It takes: cone, vent.")


def test_twins_are_one_hit_and_the_projects_dialect_is_first(server):
    reply = ask(server, "kiln how far the damper is open")
    assert len(uris(reply)) == 1 and "Also in Kiln.fire_" in reply
    reply = ask(server, "loom keep the caller's own id")
    assert len(uris(reply)) == 1 and "my-core" in uris(reply)[0] and "PgInsert" in reply
    assert "pg-core" in uris(ask(server, "loom postgres keep own id"))[0]


def test_a_manuals_entry_and_its_symbol_are_one_hit(server):
    reply = ask(server, "kiln fire_glaze melts")
    assert "Guide: deps://kiln/kiln/docs/api.rst#" in reply and not any(
        "api.rst" in each for each in uris(reply)
    )


@pytest.mark.parametrize(
    "query", ["kiln oven", "fire", "flames", "loom table", "kiln empty", "vent", "Kiln.fire.soak"]
)
def test_every_uri_in_a_hit_reads_its_own_symbol(server, shared, query):
    env = {"DOCMUX_CACHE_DIR": str(shared.cache), "VIRTUAL_ENV": ""}
    found = json.loads(shared.run("search", query, "--json", cwd=shared.path / "app", env=env).stdout)["hits"]
    symbols = [hit for hit in found if re.search(r"\.(py|ts)#(?!L\d)", hit["uri"])]
    assert symbols
    for hit in symbols:
        assert server.read(hit["uri"]).startswith(f"# `{hit['headings'][-1]}`")


def test_selectors_see_a_file_as_markdown(server):
    assert "kiln.Kiln.fire" in server.call("mdsel", files="deps://kiln/kiln/_oven.py", selector="h3.2")
