"""Python's names, beside what each project's own interpreter finds for them."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

from benchmarks.bench import Bench, docmux, table
from docmux import Formats, Place, Root, Symbol, Tables
from docmux.symbols.lookup import find, slug_of
from docmux_python import PYTHON
from docmux_python.ecosystem.project import PythonProject

SEED = 1
MEMBERS = 500
STANDARD_NAMES = 300
ORACLE = Path(__file__).with_name("members_in_python.py")
ROWS = (
    "`Class.member` names sampled",
    "Share that lead to the interpreter's definition (target 0.98)",
    "Share of those with its parameters' names (0.98)",
    "Names of the standard library sampled",
    "Share that lead to an entry",
    "Real names of both samples that are said not to exist (0)",
    "Share of the library's whose own entry a search gives first (0.95)",
)


def run(bench: Bench) -> None:
    projects = [each for each in bench.projects if (each / ".venv/bin/python").exists()]
    columns = {each.name: [*figures(each), first_in_search(bench, each)] for each in projects}
    table("Python's names", ["", *columns], zip(ROWS, *columns.values(), strict=True))


def figures(folder: Path, seed: int = SEED, count: int = MEMBERS) -> list[float]:
    project = PythonProject(Formats([], [PYTHON]), Place(folder))
    root = Root(folder, project.reach())
    declared = project.declared(root, workspaces=True)
    packages = project.installed(root, declared).packages
    tables = Tables(packages)
    imported = [next(iter(each.modules)) for each in packages if each.name in declared.names and each.modules]

    members = _ask(folder, "members", seed, count, *imported)
    symbols = [(row, _symbol(tables, row["name"])) for row in members]
    right = [(row, symbol) for row, symbol in symbols if symbol and _is_at(symbol, row)]
    alike = [row for row, symbol in right if _parameters(symbol) == row["parameters"]]
    standard = [row["name"] for row in _ask(folder, "standard", seed, STANDARD_NAMES)]
    absent = [name for name in standard if not _symbol(tables, name)]
    denied = [name for name in [*(row["name"] for row in members), *standard] if _is_denied(tables, name)]
    print(f"Missed in {folder.name}:", *(row["name"] for row in members if row not in alike), *absent)
    shares = len(right) / len(members), len(alike) / len(right)
    return [len(members), *shares, len(standard), 1 - len(absent) / len(standard), len(denied)]


def first_in_search(bench: Bench, folder: Path) -> float:
    source = {"name": "deps", "type": "packages", "path": str(folder)}
    names = [row["name"] for row in _ask(folder, "standard", SEED, STANDARD_NAMES)]
    with docmux(bench.config("python", [source], cache=f"cache-{folder.name}")) as server:
        missed = [name for name in names if not _is_first(name, server.text("search_all", query=name))]
    print(f"Not first in {folder.name}:", *missed)
    return 1 - len(missed) / len(names)


def _is_first(name: str, reply: str) -> bool:
    first = re.search(r"^1\. deps://python/\S*#(\S+)", reply, re.M)
    return bool(first and slug_of(first[1]) == slug_of(name))


def _ask(folder: Path, *arguments: object) -> list[dict[str, Any]]:
    command = [folder / ".venv/bin/python", "-B", "-P", ORACLE, *map(str, arguments)]
    # Else setuptools swaps its own copy in for a part of the standard library.
    env = os.environ | {"SETUPTOOLS_USE_DISTUTILS": "stdlib"}
    output = subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout
    return list(map(json.loads, output.splitlines()))


def _symbol(tables: Tables, name: str) -> Symbol | None:
    found = (
        find(table, name) for table in map(tables.of, tables.providing(name) or tables.providing("")) if table
    )
    return next((each for each in found if each and each.kind != "import"), None)


def _is_denied(tables: Tables, name: str) -> bool:
    owner = _symbol(tables, name.rpartition(".")[0])
    return bool(owner and not _symbol(tables, name) and not owner.api.unexpanded(owner))


def _is_at(symbol: Symbol, row: dict[str, Any]) -> bool:
    file = os.path.realpath(symbol.table.code.root.resolve(symbol.path))
    return file == row["file"] and symbol.first_line <= row["line"] <= symbol.last_line


def _parameters(symbol: Symbol) -> list[str]:
    return [each.name for each in symbol.api.parameters(symbol) if each.kind == "parameter"]
