"""`docmux changes` on real projects, beside the checker that each would run once the upgrade is installed.

A project is the source of a published package that uses the old version.
It needs the registries, npm, cargo and go. The variable PAIRS is a pattern for the libraries to try.
"""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.bench import DOCMUX, Bench, table

UV = [sys.executable, "-m", "uv"]
ERRORS = {
    "python": r"^ *(?P<path>\S+\.py):(?P<line>\d+):(?P<column>\d+) - error: (?P<text>.*)",
    "node": r"^(?P<path>\S+)\((?P<line>\d+),(?P<column>\d+)\): error (?P<text>.*)",
    "rust": r"^(?P<path>\S+\.rs):(?P<line>\d+):\d+: error(?P<text>.*)",
    "go": r"^(?:\./)?(?P<path>\S+\.go):(?P<line>\d+):\d+: (?P<text>.*)",
}
UNKNOWN = re.compile(
    r"unknown import symbol|Cannot access attribute|not a known attribute of module|No parameter named|"
    r"could not be resolved|Expected \d+ positional|Arguments? missing|"
    r"TS(?:2305|2307|2339|2353|2551|2554|2561|2614|2694|2724)|does not exist in type|"
    r"E0(?:061|412|425|432|433|560|599|603|609|624)|"
    r"no required module provides|undefined|unknown field|(?:not enough|too many) arguments"
)
"""The checkers' words for an unknown name or argument. Their other errors are about types."""


@dataclass(frozen=True)
class Pair:
    language: str
    library: str
    old: str
    new: str
    project: str
    """As its package manager takes it."""
    beside: tuple[str, ...] = ()


PAIRS = [
    Pair("python", "httpx", "0.27.2", "0.28.1", "openai==1.40.0 starlette==0.36.3 respx==0.20.2"),
    Pair(
        "python", "sqlalchemy", "1.4.54", "2.0.36", "dataset==1.6.2 sqlalchemy-utils==0.37.8 databases==0.6.2"
    ),
    Pair("python", "pydantic", "1.10.18", "2.10.3", "fastapi==0.95.2 prefect==2.10.0"),
    Pair("python", "werkzeug", "2.0.3", "3.1.3", "flask==2.0.3 flask-login==0.5.0 flask-restx==0.5.1"),
    Pair("node", "@tanstack/react-query", "4.36.1", "5.62.0", "@refinedev/core@4.54.0", ("@types/react@18",)),
    Pair("node", "zod", "3.23.8", "4.1.5", "openai@4.70.0"),
    Pair("rust", "clap", "3.2.25", "4.5.20", "hexyl@0.10.0"),
    Pair("go", "google.golang.org/grpc", "v1.31.0", "v1.65.0", "github.com/sercand/kuberesolver/v3@v3.1.0"),
    Pair(
        "python",
        "marshmallow",
        "3.13.0",
        "4.0.0",
        "webargs==7.0.1 apispec==4.0.0 marshmallow-sqlalchemy==0.24.0",
    ),
    Pair(
        "python", "urllib3", "1.26.18", "2.2.3", "requests==2.25.1 requests-toolbelt==0.9.1 responses==0.13.0"
    ),
    Pair("node", "reselect", "4.1.8", "5.1.1", "@reduxjs/toolkit@1.9.7", ("redux@4", "immer@9")),
    Pair("rust", "syn", "1.0.109", "2.0.87", "thiserror-impl@1.0.30"),
    Pair(
        "go",
        "go.opentelemetry.io/otel/metric",
        "v0.32.1",
        "v0.37.0",
        "github.com/XSAM/otelsql@v0.17.0",
    ),
]

ASK_GRIFFE = """
import griffe, json, sys
old, new = (griffe.load(sys.argv[1], search_paths=[each], allow_inspection=False) for each in sys.argv[2:])
kinds = griffe.BreakageKind.OBJECT_REMOVED, griffe.BreakageKind.PARAMETER_REMOVED
found = [each for each in griffe.find_breaking_changes(old, new) if each.kind in kinds]
print(json.dumps(sorted({(each.obj.path, "" if each.kind is kinds[0] else each.old_value.name) for each in found})))
"""
ASK_PYTHON = """
import inspect, json, pkgutil, sys, warnings
warnings.simplefilter("ignore")
def module_if_it_works(name, parameter):
    try:
        found = pkgutil.resolve_name(name)
        if parameter:
            inspect.signature(found).bind_partial(**{parameter: 0})
    except Exception:
        return None
    return max((each for each in sys.modules if f"{name}.".startswith(f"{each}.")), key=len)
print(json.dumps([module_if_it_works(*each) for each in json.load(sys.stdin)]))
"""


def run(bench: Bench) -> None:
    work = bench.work / "changes"
    if not (work / "tools").exists():
        _run([*UV, "venv", work / "tools"], bench.work)
        _run([*UV, "pip", "install", "-p", work / "tools", "griffe"], work)
        _run(["npm", "install", "--prefix", "tools", "pyright", "typescript@5"], work)
    lines, names = [], []
    for pair in (each for each in PAIRS if re.search(os.environ.get("PAIRS", ""), each.library)):
        folder = work / pair.library.rpartition("/")[2]
        label = f"{pair.library} {pair.old} to {pair.new}"
        lines.append([label, *_lines(pair, folder)])
        names += [[label, *_names(pair, folder)]] if pair.language == "python" else []
    header = ["Upgrade", "Lines of code", "Newly unknown", "Said to break", "Or that it may"]
    header += ["Said to break", "With a new error", "CPU s", "Checker's", "Reply bytes"]
    table("The lines that an upgrade breaks", header, lines)
    table("Removals that griffe reports", ["Upgrade", "That fail", "Said to break", "Or that it may"], names)


def _lines(pair: Pair, folder: Path) -> list[object]:
    (before, _), (after, checker_seconds) = (_checked(pair, folder, each) for each in ("old", "new"))
    failing = {
        place: text for place, text in after.items() if place not in before or _is_worse(before[place], text)
    }
    unknown = {place for place, text in failing.items() if UNKNOWN.search(text)}
    said, doubted = _said(pair, folder / "old")
    reply, seconds = _timed([*DOCMUX, "changes", pair.library, "--new", pair.new], folder / "old")
    misses = {"missed": unknown - said - doubted, "unconfirmed": said - failing.keys()}
    (folder / "misses.txt").write_text(
        "".join(f"{kind} {each} {after.get(each, '')}\n" for kind in misses for each in sorted(misses[kind]))
    )
    sources = (
        each for each in (folder / "old").rglob("*") if each.suffix in (".py", ".ts", ".tsx", ".rs", ".go")
    )
    own = (
        each
        for each in sources
        if {".venv", "node_modules", "target"}.isdisjoint(each.parts) and each.is_file()
    )
    return [
        sum(each.read_bytes().count(b"\n") for each in own),
        *(len(unknown), len(unknown & said), len(unknown & (said | doubted))),
        *(len(said), len(said & failing.keys())),
        *(f"{seconds:.1f}", f"{checker_seconds:.1f}", len(reply.encode())),
    ]


def _is_worse(before: str, after: str) -> bool:
    return bool(UNKNOWN.search(after) and not UNKNOWN.search(before))


def _names(pair: Pair, folder: Path) -> list[int]:
    """Each removal that really fails is written as a line of a project."""
    sites = [next((folder / each).glob(".venv/lib/*/site-packages")) for each in ("old", "new")]
    asked = _run([folder.parent / "tools/bin/python", "-c", ASK_GRIFFE, pair.library, *sites], folder)
    old, new = (
        json.loads(
            _run([folder / each / ".venv/bin/python", "-c", ASK_PYTHON], folder, asked).splitlines()[-1]
        )
        for each in ("old", "new")
    )
    code = [
        f"import {module}; {name.removesuffix('.__init__')}" + (f"({parameter}=0)" if parameter else "")
        for (name, parameter), module, still in zip(json.loads(asked), old, new, strict=True)
        if module and not still
    ]
    project = folder / "names"
    project.mkdir(exist_ok=True)
    (project / "requirements.txt").write_text(pair.library)
    (project / "a.py").write_text("\n".join(code))
    said, doubted = _said(pair, project, "--old", str(folder / "old/.venv"))
    missed = (line for number, line in enumerate(code, 1) if f"a.py:{number}" not in said | doubted)
    (folder / "missed-names.txt").write_text("\n".join(missed))
    return [len(code), len(said), len(said | doubted)]


def _said(pair: Pair, project: Path, *more: str) -> tuple[set[str], set[str]]:
    """The lines that are said to break, and those that may."""
    reply, _ = _timed([*DOCMUX, "changes", pair.library, "--new", pair.new, "--json", *more], project)
    findings = json.loads(reply)["packages"][0]["findings"]
    said, doubted = (
        {
            f"{line['path']}:{line['line']}"
            for each in findings
            if each["effect"] == effect
            for line in each["lines"]
        }
        for effect in ("breaks", "may break")
    )
    return said, doubted


def _checked(pair: Pair, folder: Path, side: str) -> tuple[dict[str, str], float]:
    """The checker's errors by their lines, and its time once all that the project depends on is built."""
    project, kept = folder / side, folder / f"{side}.json"
    if not kept.exists():
        shutil.rmtree(project, ignore_errors=True)
        project.mkdir(parents=True)
        command = _install(pair, project, pair.old if side == "old" else pair.new)
        if pair.language in ("rust", "go"):
            _timed(command, project)
        kept.write_text(json.dumps(_timed(command, project)))
    output, seconds = json.loads(kept.read_text())
    errors: dict[str, str] = {}
    # What is indented below an error says which overload or property failed.
    for each in re.finditer(
        ERRORS[pair.language] + r"(?P<more>(?:\n +[^/\n ].*)*)", output.replace(f"{project}/", "/"), re.M
    ):
        place = f"{each['path'].removeprefix('/')}:{each['line']}"
        if re.match(r"Expected \d+ positional|TS2554", each["text"]):
            place = _call_around(project, place, int(each["column"]))
        elif "could not be resolved" in each["text"] and pair.library not in each["text"]:
            continue  # The project's other dependencies are not installed.
        errors[place] = errors.get(place, "") + " ".join(f"{each['text']} {each['more']} ".split())
    return errors, seconds


def _call_around(project: Path, place: str, column: int) -> str:
    """The checkers point at the first argument too many, and docmux at the call."""
    path, line = place.split(":")
    *above, own = (project / path).read_text().split("\n")[: int(line)]
    before, depth = "\n".join([*above, own[: column - 1]]), 1
    while depth and before:
        depth += (before[-1] == ")") - (before[-1] == "(")
        before = before[:-1]
    return f"{path}:{before.count(chr(10)) + 1}"


def _install(pair: Pair, project: Path, version: str) -> list[object]:
    """Lay out the project with that version of the library. Gives the command that checks it."""
    tools = project.parents[1] / "tools/node_modules/.bin"
    if pair.language == "python":
        (project / "requirements.txt").write_text(pair.library)
        _run([*UV, "venv"], project)
        _run([*UV, "pip", "install", "-p", ".venv", f"{pair.library}=={version}"], project)
        _run(
            [*UV, "pip", "install", "-p", ".venv", "--no-deps", "--target", ".", *pair.project.split()],
            project,
        )
        return [tools / "pyright", "--pythonpath", project / ".venv/bin/python"]
    if pair.language == "node":
        (project / "package.json").write_text("{}")
        _run(["npm", "install", "--ignore-scripts", f"{pair.library}@{version}", *pair.beside], project)
        archive = _run(["npm", "pack", "--ignore-scripts", pair.project], project).split()[-1]
        _run(["tar", "xf", archive, "--strip-components=1", "package/src"], project)
        options = {
            "strict": True,
            "skipLibCheck": True,
            "jsx": "preserve",
            "target": "esnext",
            "module": "preserve",
        }
        (project / "tsconfig.json").write_text(json.dumps({"compilerOptions": options, "include": ["src"]}))
        return [tools / "tsc", "--noEmit", "--pretty", "false"]
    if pair.language == "rust":
        _run(["cargo", "info", pair.project], project)
        home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
        _copy(next(home.glob(f"registry/src/*/{pair.project.replace('@', '-')}")), project)
        manifest = (project / "Cargo.toml").read_text()
        pinned = re.sub(rf'(?<=\[dependencies.{pair.library}\]\nversion = ").*', f'={version}"', manifest)
        (project / "Cargo.toml").write_text(pinned)
        (project / "Cargo.lock").unlink(missing_ok=True)
        _run(["cargo", "fetch"], project)
        return ["cargo", "check", "--message-format=short"]
    _copy(Path(json.loads(_run(["go", "mod", "download", "-json", pair.project], project))["Dir"]), project)
    for test in project.rglob("*_test.go"):
        test.unlink()
    _run(["go", "get", f"{pair.library}@{version}"], project)
    _run(["go", "mod", "tidy", "-e"], project)
    return ["go", "build", "-gcflags=-e", "./..."]


def _copy(source: Path, project: Path) -> None:
    """Without the read-only modes that a package manager's cache has."""
    for file in (each for each in source.rglob("*") if each.is_file()):
        (copy := project / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def _run(command: list[object], folder: Path, given: str = "") -> str:
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, input=given, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{words[:4]} failed: {done.stderr[-1000:]}")
    return done.stdout


def _timed(command: list[object], folder: Path) -> tuple[str, float]:
    """All that it prints, whatever its status, and its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done.stdout + done.stderr, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
