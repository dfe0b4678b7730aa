"""An agent asks from its memory of an older version. The first reply must still lead to today's answer."""

import pytest

from docmux.symbols.facts import facts_in
from docmux_rust import RUST
from packages.installs import manifest, npm, pyproject, wheel

KILN = '''from kiln_core import Burner


class Hasher:
    """Stretches a **pass word**."""

    rounds = 1_000_000

    def mix(self):
        deprecate("Hasher.mix", 14, "blend")


class Gate:
    """Lets calls through.

    spare says how many may wait.
    """

    spare: int


def trace(show=False, locals_max_length=10, OTHERS, locals_max_depth=None):
    """Prints a failure. It can be long. It is in colour. It goes to a terminal.

    Args:
        locals_max_length: How many items of a list to print.
    """


def threads(count):
    """Sets the maximum number of threads. They start late. They idle. They stop. The default value is 512."""


def _wait(task):
    return getattr(task, "backoff_ceiling", 600)


def _load(text):
    try:
        return decode_recipe(text)
    except ValueError:
        raise OSError(f"cannot parse the recipe for {text}")


def _too_hot(limit):
    return OSError(f"Maximum heat of {limit} degrees exceeded")


def _heat(kiln, host):
    if kiln.heat > kiln.max_heat:
        raise _too_hot(kiln.max_heat)
    raise KeyError(f"Potter {host!r} is not trusted.")


MAX_SHELVES = 7
_SOAK_MINUTES = 45


def _soak(task):
    return getattr(task, "dwell", _SOAK_MINUTES)


def stack(shelves=MAX_SHELVES):
    """:param shelves: How high to pile."""


def _plugins():
    print("ImportError while loading conftest")


def skip_import(name):
    """Skips a test when a module is not installed."""
'''.replace("OTHERS", ", ".join(f"other_{number}=1" for number in range(30)))
TYPES = """declare function loom(options?: { width?: number }): loom.LoomInstance;
declare namespace loom {
  interface LoomInstance { /** Weaves a trial piece. */ sample(): void }
  class Shuttle { throwAcross(): void }
  interface Options { requestTimeout?: number; handlerTimeout?: number; colour?: string }
}
export = loom;
"""
SCRIPT = """class Shuttle {
  /**
   * @param {Object} options All of them
   * @param {Number} [options.maxKnots=16384] The most knots that one
   *     thread may have
   * @param {Number} [options.speed=3] How fast
   */
  constructor(options) {}

  throwAcross() {
    if (this._allowSlack) return;
    this.count += 1;
    throw new Error("the warp is too slack to weave");
  }

  _check(key) {
    throw new Error(`Heddle option \\`${key}\\` does not exist`);
  }

  bobbinStatus() {
    return this._status;
  }
}
"""
ICONS = 'import { Html } from "html";\nexport function Bin(props: Html & { size?: 1 }): void;'
# Its code has its name far more often than its README does.
BOBBIN = {f"{n}.d.ts": f"/** A bobbin. */\nexport const bobbin{n}: 1;" for n in range(60)} | {
    "index.d.ts": "".join(f'export * from "./{n}";\n' for n in range(60)),
    "README.md": "![Logo](logo.png)\n\n# About\n\n" + "It holds yarn. " * 90,
}
FILES = {
    **pyproject("kiln", "glaze"),
    **wheel(
        "kiln",
        "1",
        {
            "kiln.py": f"__all__ = ['Burner', 'Hasher', 'trace', 'threads', 'skip_import', 'stack', 'Gate']\n{KILN}"
        },
        headers="Requires-Dist: kiln-core\n",
    ),
    **wheel("kiln_core", "1", {"kiln_core.py": 'class Burner:\n    """Mixes propane with air."""\n'}),
    **manifest("loom", "loom-warp-beam", "plain", "icons", "bobbin"),
    **npm(
        "html",
        "1.0.0",
        {"index.d.ts": f"export interface Html {{ {''.join(f'a{n}?: 1; ' for n in range(150))}}}"},
    ),
    **npm("icons", "1.0.0", {"index.d.ts": ICONS}),
    **npm(
        "loom-warp-beam", "1.0.0", {"index.d.ts": "/** Sets the tension. */\nexport function wind(): void;"}
    ),
    **npm("plain", "1.0.0", {"index.js": "", "README.md": "# About\n\nIt spins.\n\n# Plain\n\nPlain plain."}),
    **npm("bobbin", "1.0.0", BOBBIN),
    "README.md": "# About\n\nIt spins.\n\n# Parts\n\nA footrest.",
    **npm("loom", "1.0.0", {"index.d.ts": TYPES, "index.js": SCRIPT}),
}


@pytest.fixture(scope="module")
def server(shared, start):
    return start(shared.write(FILES, "app"))


@pytest.mark.parametrize(
    ("query", "also", "shown"),
    [
        ("kiln trace limit nesting", ["locals_max_length"], "Similar: locals_max_depth"),
        ("loom time limit for a route", ["Options.requestTimeout"], "Similar: handlerTimeout"),
        ("kiln stretch a pass word", [], "rounds=1_000_000"),
        ("kiln default maximum number of threads", [], "The default value is 512."),
        ("Maximum heat of 1300 degrees exceeded", [], "Called in _heat:\n   if kiln.heat > kiln.max_heat:"),
        ("Potter 'jo.b:80' is not trusted.", ["kiln.Hasher"], 'raise KeyError(f"Potter'),
        ("OSError: cannot parse the recipe for Hasher.salt", [], "In _load:"),
        ("kiln stretch", [], "Stretches a pass word."),
        ("kiln dwell", [], "_SOAK_MINUTES = 45"),
        ("kiln how high to pile", [], "MAX_SHELVES = 7"),
        ("loom warp beam tension", [], "1. deps://loom-warp-beam/"),
        ("plain", [], "1. deps://plain/README#about"),
        ("bobbin", [], "1. deps://bobbin/README#about"),
        ("kiln.Hasher.mix", [], 'Deprecated: `deprecate("Hasher.mix", 14, "blend")`'),
        ("kiln.Gate.spare", [], "spare says how many may wait."),
        ("Heddle option `ca` does not exist", ["kiln.Hasher.rounds"], "1. deps://loom/index.js"),
        ("kiln longest backoff", [], '"backoff_ceiling", 600'),
        ("kiln mix propane", [], "class kiln.Burner"),
        ("OSError: cannot parse the recipe for bisque_2", [], "try: return decode_recipe(text)"),
        ("Error: the warp is too slack to weave", [], "if (this._allowSlack) return; ..."),
        (
            "loom most knots in a thread",
            [],
            "[options.maxKnots=16384] The most knots that one thread may have",
        ),
        ("loom status of the bobbin", [], "In loom.Shuttle.bobbinStatus:"),
        ("loom.Shuttle.bobbinStatus", [], "In loom.Shuttle.bobbinStatus:"),
        ("loom.sample", [], "Weaves a trial piece."),
        ("Does kiln skip a test whose module raises ImportError while loading?", [], "kiln.skip_import"),
    ],
)
def test_the_first_reply_has_it_and_denies_nothing(server, query, also, shown):
    reply = server.call("search_all", query=query, also=also)
    assert shown in reply and " has no " not in reply


def test_guesses_that_agree_do_not_crowd_out_what_the_query_finds(server):
    also = ["kiln.trace", "kiln.trace show", "kiln.Hasher", "kiln.Hasher rounds"]
    assert "Burner" in server.call("search_all", query="kiln propane", also=also, limit=2)


def test_a_name_in_a_package_that_is_not_installed_is_not_anothers(server):
    reply = server.call("search_all", query="glaze.Hasher.rounds")
    assert "not installed" in reply and "deps://" not in reply


def test_a_section_of_the_projects_that_a_package_has_too_is_one_hit(server):
    assert server.call("search_all", query="spins").count("It spins.") == 1


def test_a_word_that_is_found_joined_to_the_next_is_not_called_absent(server):
    assert server.call("search_all", query="foot rest", source="app").startswith("1. app://README#parts")


def test_a_name_in_a_package_with_no_types_gets_the_cause(server):
    assert "plain has no API that can be read" in server.error("read_uri", uri="plain.spin")


def test_hundreds_of_another_packages_options_are_one_line(server):
    text = server.read("icons.Bin")
    assert "150 options of other packages (`Html`)" in text and "size" in text and "a149" not in text
    assert "a149?: 1" in server.read("icons.Bin.a149")


def test_a_message_in_a_match_arm_comes_with_its_pattern():
    arm = 'fn f() {\n  match k {\n    Kind::Uneven {\n      len,\n    } => write!(f, "found too few {}"),'
    assert "Kind::Uneven" in facts_in(RUST, arm)[0].text


def test_the_slug_of_a_member_that_is_not_listed_reads_it(server):
    assert server.read("deps://loom/index.d.ts#loomshuttleprototype").startswith("# `loom.Shuttle.prototype`")
