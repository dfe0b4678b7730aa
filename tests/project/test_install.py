"""The built package, and the example plugin, in an environment of their own."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from packages.installs import NO_ENVIRONMENT, manifest, npm, pyproject, wheel
from support import REPOSITORY, skip_offline

CODE = '''"""Pools."""


class Pool:
    def try_acquire(self, timeout=5):
        """Take a walrus without waiting."""
'''
HTML = "<html><title>Kiln</title><body><main><h1>Kiln</h1><p>The walrus fires pots.</p></main></body></html>"
FILES = {
    "rst/a.rst": "Kiln\n====\n\nThe walrus fires pots.\n",
    "html/index.html": HTML,
    "notebook/a.ipynb": json.dumps({"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "walrus"}]}),
    "api/pool.py": CODE,
    "git/README.md": "walrus",
    "rust/Cargo.toml": '[package]\nname = "app"\nversion = "1.0.0"\n[dependencies]\nkiln = { path = "kiln" }\n',
    "rust/kiln/Cargo.toml": '[package]\nname = "kiln"\nversion = "1.0.0"\n',
    "rust/kiln/src/lib.rs": "/// Takes a walrus.\npub fn fire() {}\n",
    "go/go.mod": "module app\nrequire example.org/kiln v1.0.0\nreplace example.org/kiln => ./kiln\n",
    "go/kiln/go.mod": "module example.org/kiln\n",
    "go/kiln/kiln.go": "package kiln\n\n// Fire takes a walrus.\nfunc Fire() {}\n",
}
LANGUAGES = ("python", "node", "rust", "go")
GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
UV = [sys.executable, "-m", "uv", "--quiet"]


def run(*command, cwd):
    subprocess.run([*map(str, command)], check=True, cwd=cwd)


def as_repository(folder):
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        run(*GIT, *arguments, cwd=folder)
    return folder.as_uri()


@pytest.fixture(scope="module")
def dist(shared):
    # The wheel is built from the sdist, so this tries both.
    for project in (REPOSITORY, REPOSITORY / "examples/docmux-pydoc"):
        run(
            *UV, "build", "--no-build-isolation", "-p", sys.executable, "-o", "dist", project, cwd=shared.path
        )
    return shared.path / "dist"


@pytest.fixture(scope="module")
def install(shared):
    """Leaves the environment with just what is named. They share one, as compiling its code takes seconds."""
    run(*UV, "venv", "-p", sys.executable, "env", cwd=shared.path)
    command = [*UV, "pip", "install", "-p", "env", "-c", REPOSITORY / "requirements-dev.txt"]
    probe = [*command, "--dry-run", "--no-cache", "pluggy"]
    if subprocess.run(probe, cwd=shared.path, env=os.environ | {"UV_HTTP_RETRIES": "0"}).returncode:
        skip_offline("the package index")

    def install(*requirements):
        run(*command, "--exact", *requirements, cwd=shared.path)
        return [shared.path / "env/bin/docmux"]

    return install


@pytest.fixture
def installed(dist, install):
    return install(*dist.glob("*.whl"))


@pytest.fixture(scope="module")
def sources(shared):
    """For each plugin that reads or fetches, a source with a walrus in it."""
    shared.write(FILES)
    shared.write(pyproject("kiln") | wheel("kiln", "1.0", {"kiln/__init__.py": CODE}), "packages")
    shared.write(pyproject("kiln") | wheel("kiln", "1.0", {"kiln/__init__.py": CODE}), "python")
    declared = {"index.d.ts": "/** Takes a walrus. */\nexport function fire(): void;"}
    shared.write(manifest("kiln") | npm("kiln", "1.0.0", declared), "node")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=shared.path / "html")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever).start()
        keys = {name: {"path": name, "include": ["*"]} for name in ("rst", "html", "notebook", "api")}
        keys |= {name: {"path": name, "type": "packages"} for name in ("packages", *LANGUAGES)}
        keys["git"] = {"url": as_repository(shared.path / "git")}
        keys["web"] = {"url": f"http://127.0.0.1:{site.server_port}/"}
        yield {name: {"name": name} | each for name, each in keys.items()}
        site.shutdown()


def with_a_walrus(shared, project, program, sources):
    """The names of the sources in which one is found, from an empty cache."""
    config = shared.config(list(sources), cache_dir=str(project.cache))
    done = project.run("search", "walrus", "--json", "--config", config, program=program, env=NO_ENVIRONMENT)
    return {hit["source"] for hit in json.loads(done.stdout)["hits"]}


def test_the_wheel_holds_what_it_should(dist):
    archive = zipfile.ZipFile(next(dist.glob("docmux-*.whl")))
    names = archive.namelist()
    packages = {"docmux", *(folder.name for folder in REPOSITORY.glob("plugins/*/docmux_*"))}
    assert {name.partition("/")[0] for name in names if ".dist-info" not in name} == packages
    assert {f"{name}/py.typed" for name in packages} <= set(names)
    assert any(name.endswith("LICENSE") for name in names)
    metadata = archive.read(next(name for name in names if name.endswith("/METADATA"))).decode()
    extras = {f"docmux_{name}" for name in re.findall(r"^Provides-Extra: (\w+)", metadata, re.M)}
    assert extras >= packages - {"docmux"}
    # An installer could take that for a stranger's package of the same name.
    assert "Requires-Dist: docmux" not in metadata


def test_a_plain_install_does_the_main_job(shared, installed):
    server = shared.start("--config", REPOSITORY / "config.example.yaml", program=installed)
    assert len(server.tools()) == 12 and "backoff" in server.read(server.search("retry backoff")[0])


def test_a_plain_install_is_quiet_until_an_extra_is_needed(shared, installed, sources):
    folder = shared.write(pyproject("kiln") | {"README.md": "walrus"}, "quiet")
    done = shared.run("check", cwd=folder, program=installed)
    assert (done.stdout, done.stderr) == ("quiet: folder, 1 document, ready\n", "")
    config = shared.config(list(sources.values()))
    report = shared.run("check", "--config", config, program=installed, status=1).stdout
    assert set(re.findall(r'pip install "docmux\[(\w+)\]"', report)) == {
        "rst",
        "html",
        "python",
        "packages",
        "web",
    }
    assert len(re.findall(r"^(notebook|git): .*1 document, ready", report, re.M)) == 2


def test_semantic_search_without_its_extra_names_it(shared, installed):
    config = REPOSITORY / "config.example.yaml"
    done = shared.run(
        "search", "backoff", "--config", config, program=installed, env={"DOCMUX_SEARCH__SEMANTIC": "true"}
    )
    assert "kettle://jobs" in done.stdout and 'pip install "docmux[semantic]"' in done.stderr


def test_the_example_plugin(shared, installed):
    shared.write({"code/db/pool.py": CODE, "code/broken.py": "def"})
    server = shared.start(
        "--config", shared.config([{"name": "py", "type": "pydoc", "path": "code"}]), program=installed
    )
    assert server.call("search_all", query="walrus").startswith(
        "1. py://db/pool.py#pooltry_acquire (lines 5-5)"
    )
    assert "Pool.try_acquire(self, timeout=5)" in server.call("pydoc", name="try_acquire")
    assert "broken.py: is not valid Python" in server.state()


@pytest.mark.parametrize("extra", ["rst", "html", "api", "packages", "web", *LANGUAGES])
def test_an_extra_alone_runs_its_plugin(shared, project, dist, install, sources, extra):
    program = install(f"{next(dist.glob('docmux-*.whl'))}[{extra}]")
    assert with_a_walrus(shared, project, program, [sources[extra]]) == {extra}


def test_the_changes_extra_alone_compares_two_versions(project, dist, install):
    program = install(f"{next(dist.glob('docmux-*.whl'))}[changes]")
    files = pyproject("kiln") | wheel("kiln", "1.0", {"kiln/__init__.py": CODE})
    app = project.write(files | {"main.py": "from kiln import Pool"}, "app")
    newer = project.write(wheel("kiln", "2.0", {"kiln/__init__.py": "def fire(): ..."}), "newer") / ".venv"
    done = project.run(
        "changes", "kiln", "--new", newer, cwd=app, program=program, env=NO_ENVIRONMENT, status=1
    )
    assert "main.py:1" in done.stdout


def test_all_from_a_git_url_runs_every_plugin(shared, project, dist, install, sources):
    shutil.unpack_archive(next(dist.glob("docmux-*.tar.gz")), project.path)
    program = install(f"docmux[all] @ git+{as_repository(next(project.path.glob('docmux-*')))}")
    config = shared.config(list(sources.values()), cache_dir=str(project.cache), search={"wait_seconds": 45})
    server = project.start("--config", config, program=program, env=NO_ENVIRONMENT)
    assert [name for name in sources if not server.search("walrus", source=name)] == []
