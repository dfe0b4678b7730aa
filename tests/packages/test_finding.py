"""Finding projects from wherever the agent starts."""

import os

import pytest

from packages.installs import NO_ENVIRONMENT, SITE, Scanned, manifest, npm, pyproject, wheel
from support import write


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def kiln(version):
    code = {"kiln/__init__.py": f'def fire():\n    """Of release{version}."""\n'}
    return pyproject("kiln") | wheel("kiln", version, code)


MONOREPO = {
    ".git/HEAD": "",
    "backend/src/app/main.py": "",
    **under("backend", kiln("1")),
    **under("services/worker", kiln("2")),
    **under("frontend", manifest("loom") | npm("loom", "3.0.0")),
    **under("backend/tests/fixtures", pyproject("decoy")),
}


@pytest.mark.parametrize(
    ("start", "versions"),
    [
        ("", {"kiln": "1", "loom": "3.0.0", "kiln@2": "2"}),
        ("backend/src/app", {"kiln": "1", "loom": "3.0.0", "kiln@2": "2"}),
        ("services/worker", {"kiln": "2", "loom": "3.0.0", "kiln@1": "1"}),
    ],
)
def test_every_project_of_a_repository_is_found_and_the_nearer_is_first(app, start, versions):
    deps = Scanned(write(app, MONOREPO) / start)
    assert {name: deps[name].version for name in deps.direct} == versions and deps.problems == []


def test_the_search_stops_at_the_top_of_the_repository(app):
    write(app, kiln("1") | {"clone/.git/HEAD": "", "clone/src/a.py": ""})
    deps = Scanned(app / "clone/src")
    assert deps.direct == [] and "above it up to .., or 3 levels down" in deps.problems[0]


def test_the_home_folder_is_no_project(tmp_path):
    write(tmp_path / "home", kiln("1") | {"notes/a.md": ""})
    assert Scanned(tmp_path / "home/notes").direct == []


@pytest.mark.skipif(os.name == "nt", reason="it has no such mode")
def test_a_manifest_that_anyone_could_have_left_is_not_read(app):
    write(app, kiln("1") | {"mine/a.md": ""})
    assert Scanned(app / "mine").direct == ["kiln"]
    app.chmod(0o1777)
    assert Scanned(app / "mine").direct == []


def test_a_config_that_was_only_found_does_not_look_upward(app):
    assert Scanned(write(app, MONOREPO) / "backend/src", confined=True).direct == []


def test_a_language_that_is_not_read_is_named(app):
    assert Scanned(app, {"pom.xml": ""}).problems == ["docmux does not read the packages of Maven projects."]


@pytest.fixture(scope="module")
def monorepo(shared):
    notes = {"docs/a.md": "# A", "ARCHITECTURE.md": "# Walrus", "backend/README.md": "# Narwhal"}
    return shared.write(MONOREPO | notes | {f"backend/{SITE}/stray.md": "# Walrus"}, "repository")


@pytest.fixture(scope="module")
def env(shared):
    return NO_ENVIRONMENT | {"DOCMUX_CACHE_DIR": str(shared.cache)}


def test_a_reply_names_both_versions(shared, monorepo, env):
    server = shared.start(cwd=monorepo / "services/worker", env=env)
    reply = server.call("search_all", query="kiln.fire")
    assert reply.startswith("kiln is 2 in ./ (source kiln) and 1 in ../../backend/ (source kiln@1).\n1. ")
    assert "release2" in reply and "release1" not in reply
    assert "release1" in server.call("search_all", query="kiln.fire", source="kiln@1")
    assert "has version 1, for ../../backend/." in server.read("kiln.fire")


def test_notes_outside_the_docs_folder_are_served_with_no_config(shared, monorepo, env):
    server = shared.start(cwd=monorepo, env=env)
    assert server.found("walrus") == ["ARCHITECTURE"] and server.found("narwhal") == ["backend/README"]


def test_check_shows_each_project(shared, monorepo, env):
    report = shared.run("check", cwd=monorepo, env=env).stdout
    assert "python project in services/worker (.venv" in report
    assert "node project in frontend (node_modules): 1 direct and 0 indirect packages; no API: loom" in report
