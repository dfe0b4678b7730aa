"""TypeScript's names, beside what each project's own type checker finds for them."""

import json
import random
import subprocess
from pathlib import Path
from typing import Any

from benchmarks.bench import Bench, table
from docmux import Formats, Place, Root, Symbol, Tables
from docmux.symbols.lookup import find
from docmux_node import TYPESCRIPT
from docmux_node.ecosystem.project import NodeProject

SEED = 1
MEMBERS = 500
STANDARD_NAMES = 300
ORACLE = Path(__file__).with_name("members_in_node.js")
ROWS = (
    "`Type.member` names sampled, as many of each package",
    "Share that lead to an entry (target 0.9)",
    "Members listed for all the packages' types",
    "Share of those that are real (0.98)",
    "Names of JavaScript, the DOM and Node sampled, a third each",
    "Share that lead to an entry (0.95)",
    "Real names of both samples that are said not to exist (0)",
)


def run(bench: Bench) -> None:
    projects = [each for each in bench.projects if (each / "node_modules/typescript").exists()]
    columns = {each.name: figures(each) for each in projects}
    table("TypeScript's names", ["", *columns], zip(ROWS, *columns.values(), strict=True))


def figures(folder: Path, seed: int = SEED, count: int = MEMBERS) -> list[float]:
    project = NodeProject(Formats([], [TYPESCRIPT]), Place(folder))
    root = Root(folder, project.reach())
    declared = project.declared(root, workspaces=True)
    tables, chance = Tables(project.installed(root, declared).packages), random.Random(seed)

    packages = [name for name in declared.names if not name.startswith("@types/")]
    types = _ask(folder, "types", *packages)
    pools = [
        [
            f"{name}.{each}"
            for name in types
            if name.startswith(f"{package}.")
            for each in types[name]["members"]
        ]
        for package in packages
    ]
    members = _sample(chance, pools, count)
    standard = _sample(chance, list(_ask(folder, "standard").values()), STANDARD_NAMES)
    missed, absent = ([name for name in names if not _symbol(tables, name)] for names in (members, standard))
    denied = [name for name in [*missed, *absent] if _is_denied(tables, name)]

    owners = {name: symbol for name in types if (symbol := _symbol(tables, name))}
    listed = [(name, key) for name, symbol in owners.items() for key in symbol.api.members(symbol)]
    unreal = [
        f"{name}.{key}" for name, key in listed if key not in types[name]["members"] + types[name]["others"]
    ]
    for label, names in {"Missed": missed + absent, "Denied": denied, "Not real": unreal}.items():
        print(f"{label} in {folder.name}:", *chance.sample(names, min(len(names), 40)))
    shares = 1 - len(missed) / len(members), 1 - len(unreal) / len(listed), 1 - len(absent) / len(standard)
    return [len(members), shares[0], len(listed), shares[1], len(standard), shares[2], len(denied)]


def _sample(chance: random.Random, pools: list[list[str]], count: int) -> list[str]:
    """Equal parts of each pool, as far as it goes, so that no large one decides the figure."""
    shuffled = [chance.sample(pool, len(pool)) for pool in pools]
    return [pool[turn] for turn in range(count) for pool in shuffled if turn < len(pool)][:count]


def _ask(folder: Path, *arguments: str) -> Any:
    done = subprocess.run(["node", ORACLE, *arguments], cwd=folder, check=True, capture_output=True)
    return json.loads(done.stdout)


def _symbol(tables: Tables, name: str) -> Symbol | None:
    providers = [*tables.providing(name), *tables.providing("")]
    found = (find(table, name) for table in map(tables.of, providers) if table)
    return next((each for each in found if each and each.kind != "import"), None)


def _is_denied(tables: Tables, name: str) -> bool:
    owner = _symbol(tables, name.rpartition(".")[0])
    return bool(owner and not owner.api.unexpanded(owner))
