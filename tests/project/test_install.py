"""The built package, and the example plugin, in an environment of their own."""

import subprocess
import sys
import zipfile

import pytest

from support import REPOSITORY

CODE = '''"""Pools."""


class Pool:
    def try_acquire(self, timeout=5):
        """Take a walrus without waiting."""
'''


@pytest.fixture(scope="module")
def installed(shared):
    def run(*command):
        subprocess.run([*map(str, command)], check=True, cwd=shared.path)

    # The wheel is built from the sdist, so this tries both.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", REPOSITORY)
    run(
        sys.executable,
        "-m",
        "build",
        "--no-isolation",
        "--outdir",
        "dist",
        REPOSITORY / "examples/docmux-pydoc",
    )
    run(sys.executable, "-m", "venv", "env")
    wheels = (shared.path / "dist").glob("*.whl")
    run(
        shared.path / "env/bin/pip",
        "install",
        "--quiet",
        "--no-compile",
        "-c",
        REPOSITORY / "requirements-dev.txt",
        *wheels,
    )
    return [shared.path / "env/bin/docmux"]


def test_the_wheel_holds_what_it_should(shared, installed):
    names = zipfile.ZipFile(next((shared.path / "dist").glob("docmux-*.whl"))).namelist()
    packages = {"docmux", *(folder.name for folder in REPOSITORY.glob("plugins/*/docmux_*"))}
    assert {name.partition("/")[0] for name in names if ".dist-info" not in name} == packages
    assert {f"{name}/py.typed" for name in packages} <= set(names) and any(
        name.endswith("LICENSE") for name in names
    )


def test_a_plain_install_does_the_main_job(shared, installed):
    server = shared.start("--config", REPOSITORY / "config.example.yaml", program=installed)
    assert len(server.tools()) == 12 and "backoff" in server.read(server.search("retry backoff")[0])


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
