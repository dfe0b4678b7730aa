"""The standard library of a project's interpreter, joined with the stubs for its version."""

import os
import platform

import pytest

from docmux import Origin
from packages.installs import NO_ENVIRONMENT, Scanned, pyproject, wheel
from python.symbols import OWN_INTERPRETER, OWN_SITE, Symbols
from support import write


def interpreter(folder, version):
    """An interpreter's files, and those of a virtual environment on it."""
    minor = version.rpartition(".")[0]
    library = {"os.py": "", "json/__init__.py": "def dumps(obj):\n    'Writes JSON.'"}
    library |= dict.fromkeys(["test/support.py", "json/tests/a.py", "idlelib/a.py", "site-packages/a.py"], "")
    write(folder / f"lib/python{minor}", library)
    settings = {".venv/pyvenv.cfg": f"home = {folder / 'bin'}\nversion = {version}\n"}
    return settings | wheel(
        "kiln", "1", {"kiln.py": "class A(dict): ..."}, site=f".venv/lib/python{minor}/site-packages"
    )


def test_it_is_the_source_that_the_environment_names(app, tmp_path):
    deps = Scanned(app, pyproject() | interpreter(tmp_path / "base", "3.12.4"))
    assert deps["python"].version == "3.12.4" and deps.files("python") == ["json/__init__.py", "os.py"]
    assert deps["python"].origin == Origin("https://github.com/python/cpython", tag="v3.12.4", guides="Doc")
    assert "(.venv, Python 3.12.4)" in deps.source.findings[0] and deps.direct == []


@pytest.mark.parametrize(
    "record",
    [
        {"include/python3.12/patchlevel.h": '#define PY_VERSION    "3.12.9"'},
        {"conda-meta/python-3.12.9-h1.json": ""},
    ],
)
def test_an_interpreter_that_was_upgraded_has_its_new_version(app, tmp_path, record):
    files = interpreter(write(tmp_path / "base", record), "3.12.4")
    assert Scanned(app, pyproject() | files)["python"].version == "3.12.9"


def test_a_conda_environment_is_its_own_interpreter(app, tmp_path, monkeypatch):
    interpreter(write(tmp_path / "env", {"conda-meta/python-3.12.9-h1.json": ""}), "3.12.9")
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "env"))
    assert Scanned(app, pyproject())["python"].version == "3.12.9"


@pytest.mark.parametrize(
    ("version", "has", "lacks"),
    [
        (
            "3.11.2",
            ["tomllib.loads", "asyncio.TaskGroup", "asyncore"],
            ["itertools.batched", "asyncio.graph"],
        ),
        ("3.12.0", ["itertools.batched", "math.sumprod"], ["asyncore", "itertools.batched.strict"]),
        ("3.13.1", ["itertools.batched.strict", "str.split", "builtins.len"], ["typing_extensions"]),
    ],
)
def test_a_version_has_only_its_own_names(app, tmp_path, version, has, lacks):
    library = Symbols(app, interpreter(tmp_path / "base", version))
    assert [name for name in has + lacks if library.get(name)] == has


def test_each_of_several_projects_gets_its_own_version(app, tmp_path):
    versions = {"a": "3.11.2", "b": "3.13.1"}
    files = {
        f"{name}/{path}": text
        for name, version in versions.items()
        for path, text in (pyproject() | interpreter(tmp_path / name, version)).items()
    }
    library = Symbols(app, files)
    roots = {
        each.version: library.tables.of(each).api.root("itertools")
        for each in library.tables.providing("itertools")
    }
    assert {version: "batched" in root.api.members(root) for version, root in roots.items()} == {
        "3.11.2": False,
        "3.13.1": True,
    }


def test_projects_that_share_an_interpreter_all_inherit_from_its_library(app, tmp_path):
    one = pyproject() | interpreter(tmp_path / "base", "3.12.4")
    library = Symbols(app, {f"{name}/{path}": text for name in "ab" for path, text in one.items()})
    classes = [
        library.tables.of(each).file("kiln.py").members["A"] for each in library.tables.providing("kiln")
    ]
    assert [bool(each.api.member(each, "items")) for each in classes] == [True, True]


def test_a_client_reads_source_and_stubs_as_one(project):
    app = project.write(pyproject() | OWN_INTERPRETER | wheel("kiln", "1", site=OWN_SITE), "app")
    server = project.start(
        cwd=app, env=os.environ | NO_ENVIRONMENT | {"DOCMUX_CACHE_DIR": str(project.cache)}
    )
    reply = server.call("read_uri", uri="textwrap.dedent")
    assert "def dedent(text: str) -> str" in reply and "leading whitespace" in reply
    assert f"[version {platform.python_version_tuple()[0]}.{platform.python_version_tuple()[1]}" in reply
    assert "def sqrt(" in server.call("read_uri", uri="math.sqrt")


def test_its_types_are_found_by_their_bare_names_though_a_package_has_namesakes(project):
    files = interpreter(project.path / "base", "3.12.4") | pyproject("clay")
    library = {
        "pathlib.py": "class Path:\n    def mkdir(self):\n        'Makes a folder.'\n    def walk(self): ...",
        "email/__init__.py": "",
        "email/message.py": "class Message:\n    def walk(self):\n        'Goes through the parts.'",
    }
    project.write(library, "base/lib/python3.12")
    # It has the words, so that nothing else leads to the library.
    clay = "class Path:\n    def walk(self):\n        'Goes round the yard, with no mkdir or Message.'"
    files |= wheel("clay", "1", {"clay.py": clay}, site=".venv/lib/python3.12/site-packages")
    env = NO_ENVIRONMENT | {"DOCMUX_CACHE_DIR": str(project.cache)}
    server = project.start(cwd=project.write(files, "app"), env=env)
    for name, text in [("Path.mkdir", "a folder"), ("Message.walk", "the parts"), ("Path.walk", "the yard")]:
        assert text in server.call("search_all", query=name).partition("\n2. ")[0]
        assert text in server.read(name)
