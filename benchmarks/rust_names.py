"""Rust's names, beside the pages that `cargo doc` writes for the same project."""

import os
import random
import re
import resource
import shutil
import subprocess
import time
from pathlib import Path

from benchmarks.answers import server_in
from benchmarks.bench import DOCMUX, Bench, table
from docmux import Formats, Place, Root, Tables
from docmux.symbols.lookup import follow
from docmux_rust import RUST
from docmux_rust.ecosystem.project import CargoProject

SEED = 1
NAMES = 300
ROWS = (
    "Public names that `cargo doc` lists for the direct dependencies",
    "Share of them all that lead to a symbol",
    "Those that are said not to exist (target 0)",
    f"Share of {NAMES} seeded ones whose own entry is the first hit (0.92)",
    "Cold `cargo doc`, CPU seconds",
    "Cold index, CPU seconds",
    "Their ratio (0.2)",
    "Their ratio by the clock",
)

_PAGE = re.compile(r'<li><a href="([^"]+)">([\w:]+)</a>')
_MEMBER = re.compile(r'id="(?:method|tymethod|variant|structfield|associatedconstant)\.([A-Za-z_]\w*)"')
# What follows these is the same for most types, or is about other types.
_OTHERS = re.compile(
    r'<h2 id="(?:trait-implementations|synthetic-impl|blanket-impl|implementors|foreign-impls)'
)


def run(bench: Bench) -> None:
    projects = [each for each in bench.projects if (each / "Cargo.lock").exists()]
    columns = {each.name: figures(each, bench.work / f"rust-{each.name}") for each in projects}
    table("Rust's names", ["", *columns], zip(ROWS, *columns.values(), strict=True))


def figures(folder: Path, work: Path) -> list[float]:
    # `cargo doc` takes minutes, so its pages and times are kept for the next run.
    if not (work / "seconds").exists():
        shutil.rmtree(work, ignore_errors=True)
        seconds = _timed(["cargo", "doc", "--offline", "--target-dir", str(work)], folder, {})
        (work / "seconds").write_text("{} {}".format(*seconds))
    doc_cpu, doc_clock = map(float, (work / "seconds").read_text().split())
    shutil.rmtree(work / "cache", ignore_errors=True)
    cpu, clock = _timed([*DOCMUX, "index"], folder, {"DOCMUX_CACHE_DIR": str(work / "cache")})

    tables, crates = tables_of(folder)
    names = [name for crate in crates for name in names_in(work / "doc", crate)]
    found = {name: follow(tables.of(tables.providing(name)[0]), name) for name in names}
    absent = {name: each.symbol for name, each in found.items() if each.rest or each.symbol.kind == "import"}
    denied = [name for name, owner in absent.items() if not owner.api.unexpanded(owner)]
    with server_in(folder, work / "cache") as server:
        sample = random.Random(SEED).sample(names, NAMES)
        missed = [name for name in sample if not _is_first(server.text("search_all", query=name), name)]
    print(f"Missed in {folder.name}:", *missed, "\nDenied:", *denied)
    shares = 1 - len(absent) / len(names), len(denied), 1 - len(missed) / NAMES
    return [len(names), *shares, doc_cpu, cpu, cpu / doc_cpu, clock / doc_clock]


def tables_of(folder: Path) -> tuple[Tables, list[str]]:
    """A project's tables, and the names of the crates that it depends on directly."""
    project = CargoProject(Formats([], [RUST]), Place(folder))
    root = Root(folder, project.reach())
    declared = project.declared(root, workspaces=True)
    packages = project.installed(root, declared).packages
    return Tables(packages), sorted(
        name for each in packages if each.name in declared.names for name in each.modules
    )


def names_in(doc: Path, crate: str) -> list[str]:
    """Each item with a page, and the members that it has of its own or by `Deref`."""
    names = []
    for page, item in _PAGE.findall((doc / crate / "all.html").read_text()):
        own = _OTHERS.split((doc / crate / page).read_text())[0]
        names += [f"{crate}::{item}", *(f"{crate}::{item}::{each}" for each in _MEMBER.findall(own))]
    return sorted(set(names))


def _is_first(reply: str, name: str) -> bool:
    """Whether the first hit is a card that is headed by the name. A miss has its nearest hits after a remark."""
    first = re.search(r"^1\. \w+://.*\n(.*)", reply, re.M)
    return bool(first and re.search(rf"(?<![\w:]){re.escape(name)}(?!\w|::)", first[1]))


def _timed(command: list[str], folder: Path, env: dict[str, str]) -> tuple[float, float]:
    """The seconds of CPU and of the clock."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(["nice", *command], cwd=folder, env=os.environ | env, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), time.perf_counter() - started
