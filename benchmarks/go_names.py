"""Go's names, beside those that `go/doc` finds in the same project."""

import random
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchmarks.answers import server_in
from benchmarks.bench import Bench, table
from benchmarks.stdio import Stdio
from docmux import Formats, Place, Root, Tables
from docmux.symbols.lookup import find
from docmux_go import GO
from docmux_go.ecosystem.project import GoProject
from docmux_go.paths import exactly

SEED = 1
NAMES = 300
ROWS = (
    "Public names that `go/doc` lists",
    "Share of them all that lead to the lines that it gives",
    f"Share of {NAMES} seeded ones whose own entry is the first hit, by import path (target 0.98)",
    "The same by the package's name, where no other listed package has that (0.98)",
)
_LISTED = "{{if .GoFiles}}{{.ImportPath}}\t{{.Name}}\t{{.Dir}}\t{{with .Module}}{{.Indirect}}{{end}}{{end}}"
_FIRST_HIT = re.compile(r"^1\. \w+://([^#\s]+)\S* \(lines? (\d+)(?:-(\d+))?\)", re.M)


@dataclass(frozen=True)
class Name:
    package: str
    full: str
    short: str
    file: Path
    line: int

    def is_first_in(self, reply: str) -> bool:
        hit = _FIRST_HIT.search(reply)
        is_in_file = hit and hit[1].endswith(f"{self.package}/{self.file.name}")
        return bool(is_in_file and int(hit[2]) <= self.line <= int(hit[3] or hit[2]))


def run(bench: Bench) -> None:
    columns = {}
    for folder in (each for each in bench.projects if (each / "go.mod").exists()):
        project = GoProject(Formats([], [GO]), Place(folder))
        root = Root(folder, project.reach())
        declared = project.declared(root, workspaces=True)
        tables = Tables(project.installed(root, declared).packages)
        with server_in(folder, bench.work / "cache-go") as server:
            for label, patterns in (
                (folder.name, [f"{each}/..." for each in declared.names]),
                ("std", ["std"]),
            ):
                columns[label] = figures(names_in(folder, patterns), tables, server)
    table("Go's names", ["", *columns], zip(ROWS, *columns.values(), strict=True))


def figures(names: list[Name], tables: Tables, server: Stdio) -> list[float]:
    astray = [each.full for each in names if not _leads_home(tables, each)]
    print("Astray:", *astray)
    shares = [1 - len(astray) / len(names)]
    sample = random.Random(SEED).sample(names, NAMES)
    for queries in ({each.full: each for each in sample}, {each.short: each for each in sample}):
        missed = [
            query
            for query, name in queries.items()
            if not name.is_first_in(server.text("search_all", query=query))
        ]
        print("Missed:", *missed)
        shares.append(1 - len(missed) / len(queries))
    return [len(names), *shares]


def names_in(folder: Path, patterns: list[str]) -> list[Name]:
    rows = [line.split("\t") for line in _go(folder, "list", "-e", "-f", _LISTED, *patterns)]
    packages = {
        Path(place): (path, name)
        for path, name, place, is_indirect in rows
        if name != "main" and is_indirect != "true" and {"internal", "vendor"}.isdisjoint(path.split("/"))
    }
    counts = Counter(name for _, name in packages.values())
    names = []
    for row in _go(folder, "run", Path(__file__).with_name("names_in_go.go"), *packages):
        local, file, line = row.split("\t")
        path, name = packages[Path(file).parent]
        names.append(
            Name(
                path,
                f"{path}.{local}",
                f"{name if counts[name] == 1 else path}.{local}",
                Path(file),
                int(line),
            )
        )
    return names


def _leads_home(tables: Tables, name: Name) -> bool:
    exact = name.full.replace(name.package, exactly(name.package), 1)
    symbol = next(filter(None, (find(tables.of(each), exact) for each in tables.providing(exact))), None)
    is_in_file = symbol and Path(symbol.table.code.root.real, symbol.path) == name.file.resolve()
    return bool(is_in_file and symbol.first_line <= name.line <= symbol.last_line)


def _go(folder: Path, *arguments: object) -> list[str]:
    command = ["nice", "go", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.splitlines()
