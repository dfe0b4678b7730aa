"""The cache is shared between projects, and must never show one version's text as another's."""

import random
import re
import shutil
import threading

import pytest

from packages.installs import NO_ENVIRONMENT, SITE, manifest, npm, pyproject, wheel
from support import eventually, write

MODULES = 40


def kiln(version):
    """Each docstring says which version it is from."""
    files = {
        f"kiln/m{n}.py": f'def fire{n}():\n    """Walrus of release{version}."""\n' for n in range(MODULES)
    }
    readme = f"Kiln\n====\n\nNarwhal of release{version}.\n"
    return wheel("kiln", f"{version}.0", files | {"kiln/__init__.py": "", "kiln/docs/a.rst": readme})


def loom(version):
    text = f"/** Walrus of release{version}. */\nexport declare function fire0(): void;"
    files = {f"m{n}.d.ts": text for n in range(MODULES)} | {"index.d.ts": text}
    return npm("kiln", f"{version}.0", files | {"README.md": f"Narwhal of release{version}."})


def upgrade_as_pip_does(folder, version):
    shutil.rmtree(folder / SITE / "kiln-1.0.dist-info")
    write(folder, kiln(version))


def upgrade_as_npm_does(folder, version):
    (folder / "node_modules/kiln").rename(folder / "node_modules/.kiln-old")
    write(folder, loom(version))


def labels_and_texts(reply):
    """For each hit: the version that it is cited as, and those that its text is from."""
    hits = re.split(r"^\d+\. ", reply, flags=re.M)[1:]
    return {
        (re.search(r"\[version (\d)", hit)[1], each)
        for hit in hits
        for each in re.findall(r"release(\d)", hit)
    }


def said(server, query):
    result = server.ask("call_tool", "search_all", {"query": query})
    return labels_and_texts(result.content[0].text)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("old", "upgrade"),
    [(pyproject("kiln") | kiln(1), upgrade_as_pip_does), (manifest("kiln") | loom(1), upgrade_as_npm_does)],
    ids=["pip", "npm"],
)
def test_an_upgrade_at_any_moment_of_a_build_spoils_nothing(project, old, upgrade, seed):
    env = NO_ENVIRONMENT | {"DOCMUX_CACHE_DIR": str(project.cache)}
    moving, staying = project.write(old, "moving"), project.write(old, "staying")
    server = project.start(cwd=moving, env=env)
    # The moment is the input here: a build takes about this long, most of it to start a worker.
    upgrading = threading.Timer(random.Random(seed).uniform(0, 0.8), upgrade, [moving, 2])
    upgrading.start()
    seen = set()
    eventually(lambda: seen.update(last := said(server, "kiln walrus")) or last == {("2", "2")}, 60)
    upgrading.join()
    assert seen <= {("1", "1"), ("2", "2")}
    other = project.start(cwd=staying, env=env)
    for query in ("kiln walrus", "kiln narwhal"):
        assert eventually(lambda query=query: said(other, query), 60) == {("1", "1")}
    assert said(other, "release2") == set()


def test_files_that_change_between_their_digest_and_their_reading_are_not_shared(project):
    """The plugin upgrades the package just as a worker starts to convert its guide."""
    code = """
import pathlib, docmux

def convert(conversion):
    marker = pathlib.Path(conversion.root.real, "upgrade")
    if marker.exists():
        marker.unlink()
        pathlib.Path(conversion.root.real, conversion.path).write_text("Narwhal of release2.")
    return docmux.Document(conversion.read_text(conversion.path))

@docmux.hookimpl
def docmux_formats():
    return [docmux.Format("racing", [".race.md"], convert)]
"""
    project.plugin("racing", code)
    env = NO_ENVIRONMENT | {"DOCMUX_CACHE_DIR": str(project.cache)}
    files = manifest("kiln") | npm("kiln", "1.0", {"docs/a.race.md": "Narwhal of release1."})
    project.run("index", cwd=project.write(files | {"node_modules/kiln/upgrade": ""}, "moving"), env=env)
    staying = project.write(files, "staying")
    assert "release1" in project.run("search", "narwhal", cwd=staying, env=env).stdout
    assert "release1" in project.run("read", "deps://kiln/docs/a.race", cwd=staying, env=env).stdout


def test_each_project_gets_what_is_on_its_own_disk(shared, start):
    files = pyproject("kiln") | kiln(1)
    patched = shared.write(files | {f"{SITE}/kiln/m0.py": 'def fire0():\n    """A hotfix."""\n'}, "patched")
    (patched / SITE / "kiln/m1.py").unlink()
    first, clean = start(patched), start(shared.write(files, "clean"))
    assert "hotfix" in first.call("search_all", query="kiln hotfix") and not clean.search("kiln hotfix")
    assert "has no member" in first.error("read_uri", uri="kiln.m1") and clean.search("kiln fire1")
    shared.write({f"{SITE}/kiln/m2.py": 'def fire2():\n    """A later edit."""\n'}, "clean")
    eventually(lambda: "A later edit." in clean.call("search_all", query="kiln later edit"))
    assert "later" in clean.read("kiln.m2.fire2") and "later" not in first.read("kiln.m2.fire2")


def test_a_name_that_is_passed_on_twice_has_the_signature_of_its_own_project(shared, start):
    for argument in ("cone", "heat"):
        files = pyproject("top") | wheel("base", "1", {"base.py": f"def f({argument}): ...\n"})
        for name, below in (("top", "mid"), ("mid", "base")):
            code = {f"{name}.py": f"from {below} import f as f\n"}
            files |= wheel(name, "1", code, headers=f"Requires-Dist: {below}\n")
        server = start(shared.write(files, argument))
        assert f"def top.f({argument})" in server.call("search_all", query="top.f")


CONVERTER = """
import docmux

def convert(conversion):
    return docmux.Document("{word}")

@docmux.hookimpl
def docmux_formats():
    return [docmux.Format("fixed", [".fix"], convert)]
"""


def test_new_code_or_a_new_library_makes_a_new_cache(project):
    config = project.config([{"name": "d", "path": str(project.write({"a.fix": ""}, "docs"))}])

    def entries_after(word):
        project.plugin("fixed", CONVERTER.format(word=word), "Requires-Dist: some-grammar\n")
        assert word in project.run("search", word, "--config", config).stdout.partition("1. ")[2]
        return len(list(project.cache.glob("indexes/*/converted")))

    assert [entries_after("walrus"), entries_after("walrus"), entries_after("narwhal")] == [1, 1, 2]
    (project.path / "site/some_grammar-2.dist-info").mkdir()
    assert entries_after("narwhal") == 3


def test_a_file_that_crashed_its_worker_is_tried_again_with_all_that_it_names(project):
    code = """
import os
from docmux_python.language.api import PythonApi

parse = PythonApi.parse

def short_of_memory(path, data):
    if path.endswith("__init__.py") and os.environ.get("CRASH"):
        os.abort()
    return parse(path, data)

PythonApi.parse = staticmethod(short_of_memory)
"""
    project.write({"sitecustomize.py": code}, "site")
    env = NO_ENVIRONMENT | {"DOCMUX_CACHE_DIR": str(project.cache), "PYTHONPATH": str(project.path / "site")}
    files = {"kiln/__init__.py": "from ._a import fire\n", "kiln/_a.py": 'def fire():\n    """Walrus."""\n'}
    files |= {"kiln/b.py": 'def cool():\n    """Narwhal."""\n'}
    app = project.write(pyproject("kiln") | wheel("kiln", "1", files), "app")
    assert (
        "kiln/__init__.py: converting it crashes"
        in project.run("check", cwd=app, env=env | {"CRASH": "1"}).stdout
    )
    assert "def kiln.fire()" in project.run("search", "kiln walrus", cwd=app, env=env).stdout
