"""Getting the other version, remembering the one before, and the reply: by the command and by the tool."""

import hashlib
import io
import json
import os
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from changes.upgrading import module
from fetched import tar
from packages.installs import SITE, pyproject, wheel
from support import REPOSITORY, eventually, skip_offline, write

OLD = """
    def fire(load, cone=None, heat=None):
        if cone is not None:
            warnings.warn("`cone` is deprecated. Use `heat`.", DeprecationWarning)
    def cool(): ...
    """
NEW = "def fire(load, *, heat=None): ...\ndef vent(): ..."
PIP = [sys.executable, "-m", "uv", "tool", "run", "pip"]
ENVIRONMENT = dict(os.environ)
"""As it is before any test hides the machine's index."""
APP = {"shop/a.py": "import kiln\n\nkiln.fire(1, cone=6)\n"}
CHANGELOG = """\
# Changelog
## 3.0
- `cone` is removed again.
## 2.0
- Added `vent`.
- The deprecated `cone` is removed;
  give a temperature.
## 1.0
- `cone` is deprecated.
"""


class Index(ThreadingHTTPServer):
    def __init__(self, folder):
        self.folder, self.asked = write(folder, {}), []
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.url = f"http://127.0.0.1:{self.server_port}"

    def add(self, name, filename, data, sha256=None, at=""):
        (self.folder / filename).write_bytes(data)
        with (write(self.folder / "simple" / name, {}) / "index.html").open("a") as page:
            page.write(
                f'<a href="{at}/{filename}#sha256={sha256 or hashlib.sha256(data).hexdigest()}">{filename}</a>'
            )

    def publish(self, version, code, name="kiln", headers="", **more):
        packed, files = (
            io.BytesIO(),
            {path.replace("kiln", name): each for path, each in module(code).items()},
        )
        with zipfile.ZipFile(packed, "w") as archive:
            for path, text in wheel(name, version, files, headers=headers, site=".").items():
                archive.writestr(path, text)
        self.add(name, f"{name}-{version}-py3-none-any.whl", packed.getvalue(), **more)


class Handler(SimpleHTTPRequestHandler):
    def log_request(self, *_):
        self.server.asked.append(self.path)


@pytest.fixture
def index(tmp_path, monkeypatch):
    with Index(tmp_path / "index") as server:
        monkeypatch.delenv("PIP_NO_INDEX")
        monkeypatch.setenv("PIP_INDEX_URL", f"{server.url}/simple")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def shop(app):
    app.install("1.0", OLD)
    app.write(APP)
    return app


def stamps(folder):
    return {path: path.stat().st_ctime_ns for path in folder.rglob("*")}


def test_the_reply_gives_the_line_and_the_cure_and_leaves_the_project_alone(index, shop):
    index.publish("2.0", NEW)
    index.add(
        "kiln", "kiln-2.0.tar.gz", tar({"kiln-2.0/CHANGELOG.md": CHANGELOG, "kiln-2.0/setup.py": "1/0"})
    )
    before = stamps(shop.path)
    *lines, notes, unseen = shop.run("kiln", "--new", "2.0", status=1).splitlines()
    assert lines == [
        "kiln 1.0 -> 2.0: 1 change breaks this project",
        "kiln.fire: parameter `cone` is removed. 1.0 said: `cone` is deprecated. Use `heat`.",
        "  shop/a.py:3  kiln.fire(1, cone=6)",
        "  see CHANGELOG.md:6: The deprecated `cone` is removed; give a temperature.",
        "3 other changes to the API (1 removed, 1 reordered, 1 added); "
        "`docmux changes kiln --new 2.0 --all` lists them.",
    ]
    assert notes.endswith("/: CHANGELOG.md:4 (2.0)") and unseen.startswith("Not seen: changes of behaviour")
    index.asked.clear()
    assert "\nkiln.cool is removed.\n" in shop.run("kiln", "--new", "2.0", "--all", status=1)
    assert index.asked == [] and stamps(shop.path) == before


def test_wheels_as_pip_downloads_them(tmp_path, app, request):
    for version in ("1.1.1", "2.0.0"):
        command = [*PIP, "download", "--no-deps", "-d", tmp_path / "wheels", f"iniconfig=={version}"]
        if subprocess.run(command, env=ENVIRONMENT, capture_output=True).returncode:
            skip_offline("the package index")
    index = request.getfixturevalue("index")
    for each in (tmp_path / "wheels").iterdir():
        index.add("iniconfig", each.name, each.read_bytes())
    app.write(pyproject("iniconfig") | {"a.py": "from iniconfig import IniConfig\nIniConfig('a')._parse([])"})
    report = app.report("iniconfig", "--old", "1.1.1", "--new", "latest")
    assert report.lines() == {2: "iniconfig.IniConfig._parse is removed."} and report.fields["new"] == "2.0.0"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["kiln", "--new", "9"], "kiln 9: the index has no such version; its latest are 2.0, 3.0"),
        (["kiln", "--new", "2.0"], "does not have the hash that was listed"),
        (["kiln", "--new", "3.0"], "kiln 3.0: it has no API that can be read"),
        (["kiln", "--new", "two!"], "neither a version nor a path"),
        (["kiln", "--new", "../nowhere"], "no such file or folder"),
        (["kiln", "--new", "pyproject.toml"], "not a tar or zip archive"),
        (["kiln", "--new", "."], "it is the package 'app'"),
        (["kiln"], "has seen no other version of kiln than 1.0"),
        (["klin", "--new", "2.0"], "did you mean 'kiln'?"),
        (["--new", "2.0"], "name the package"),
    ],
)
def test_what_cannot_be_compared_is_an_error(index, shop, arguments, said):
    index.publish("2.0", NEW, sha256="0" * 64)
    index.publish("3.0", "")
    index.publish("2.5.dev1", NEW)
    assert said in shop.run(*arguments, status=2)


def test_with_no_network_it_is_an_error(index, shop):
    index.shutdown()
    index.server_close()
    assert "the connection to 127.0.0.1 failed" in shop.run("kiln", "--new", "2.0", status=2)


def test_a_file_may_be_on_another_host_of_the_mirrors(index, shop):
    index.publish("2.0", NEW, at=index.url.replace("127.0.0.1", "localhost"))
    assert list(shop.report("kiln", "--new", "2.0").lines()) == [3]


def test_a_version_may_be_an_sdist_a_folder_or_an_environment(index, shop, tmp_path):
    files = {"PKG-INFO": "Name: kiln\nVersion: 2.0\n", "src/kiln/__init__.py": NEW, "../escaped.py": ""}
    sdist = tar({f"kiln-2.0/{path}": text for path, text in files.items()})
    index.add("kiln", "kiln-2.0.tar.gz", sdist)
    write(tmp_path / "other", wheel("kiln", "2.0", module(NEW)))
    for wanted in ("2.0", "../index/kiln-2.0.tar.gz", "../other/.venv", f"../other/{SITE}/kiln"):
        assert list(shop.report("kiln", "--new", wanted).lines()) == [3]
    assert not list(tmp_path.rglob("escaped.py"))


def test_a_dependency_is_fetched_only_if_the_installed_one_will_not_do(index, app):
    app.install("1.0", "from clay import *", headers="Requires-Dist: clay\n")
    app.write({"a.py": "from kiln import wet"})
    app.write(wheel("clay", "1.0", {"clay/__init__.py": "wet = 1\ndry = 1"}))
    index.publish("1.1", "from clay import *", headers="Requires-Dist: clay>=1\n")
    index.publish("2.0", "from clay import *", headers="Requires-Dist: clay>=2\nRequires-Dist: idle\n")
    index.publish("2.5", "dry = 1", name="clay")
    assert app.report("kiln", "--new", "1.1").lines() == {} and "/simple/clay/" not in index.asked
    assert app.report("kiln", "--new", "2.0").lines() == {1: "kiln.wet is removed."}
    assert "/simple/idle/" not in index.asked


def test_an_upgrade_is_reported_with_no_network_until_it_breaks_nothing(shop):
    assert shop.run().splitlines()[:4] == [
        "docmux had not seen this project, so it knows of no upgrade. It remembers these versions now.",
        "kiln 1.0: the project uses what is deprecated",
        "kiln.fire: parameter `cone` is deprecated: `cone` is deprecated. Use `heat`.",
        "  shop/a.py:3  kiln.fire(1, cone=6)",
    ]
    shop.install("2.0", NEW)
    for _ in range(2):
        assert shop.run(status=1).startswith("kiln 1.0 -> 2.0: 1 change breaks")
    shop.write({"shop/a.py": "import kiln\nkiln.fire(1)"})
    assert shop.run().startswith("kiln 1.0 -> 2.0: no change breaks")
    assert shop.run().startswith("No direct dependency has changed")
    assert shop.run("kiln").startswith("kiln 1.0 -> 2.0: no change breaks")


def test_an_upgrade_that_cannot_be_compared_is_not_passed_over(shop):
    shop.run()
    shop.install("2.0", "")
    assert json.loads(shop.run("--json", status=2))["packages"][0]["error"].startswith(
        "kiln 2.0: it has no API"
    )


def test_a_project_inside_with_its_own_packages_is_not_searched(shop):
    shop.python(OLD, NEW)
    shop.write({f"shop/{path}": text for path, text in (pyproject("clay") | wheel("clay", "1.0")).items()})
    assert "no file of this project imports it" in shop.run("kiln", "--new", "../new")


def test_the_reply_is_short_however_much_breaks(app):
    names = [f"function_number_{n}" for n in range(200)]
    old = "".join(f"@deprecated('{'Long advice. ' * 50}')\ndef {each}(): ...\n" for each in names)
    app.python(old, "a = 1", "import kiln\n" + "".join(f"kiln.{each}()\n" * 5 for each in names))
    reply = app.run("kiln", "--new", "../new", status=1)
    assert 3_000 < len(reply.encode()) <= 4_001 and "Also break: kiln.function_number_" in reply
    assert "More changes touch the project (breaks: 1" in reply and "\nNot seen: " in reply


def test_the_tool_fetches_only_if_the_server_may(index, shop, project):
    index.publish("2.0", NEW + "".join(f"\ndef added_function_{n}(): ..." for n in range(400)))
    quiet = project.start("serve", cwd=shop.path)
    refusal = quiet.error("package_changes", package="kiln", new="2.0")
    assert "Run `docmux changes kiln --new 2.0`" in refusal and index.asked == []
    assert "leads outside" in quiet.error("package_changes", package="kiln", new="../index")
    fetching = project.start("serve", "--fetch", cwd=shop.path)
    for server in (fetching, quiet):
        assert "\n  shop/a.py:3 " in server.call("package_changes", package="kiln", new="2.0")
    page = quiet.call("package_changes", package="kiln", new="2.0", all=True)
    offset = int(page.rpartition("offset=")[2].rstrip("]"))
    assert "added_function_399" in quiet.call(
        "package_changes", package="kiln", new="2.0", all=True, offset=offset
    )


def test_a_server_remembers_the_version_that_it_saw(shop, project, tmp_path):
    server = project.start("serve", cwd=shop.path)
    eventually(lambda: len(list(tmp_path.glob("home/**/projects/*/*"))) > 1)
    shop.install("2.0", NEW)
    assert server.call("package_changes").startswith("kiln 1.0 -> 2.0: 1 change breaks")
    had = "kiln 1.0, which this project had before, had `kiln.fire.cone` and said: `cone` is deprecated. Use `heat`."
    eventually(lambda: had in server.call("search_all", query="kiln fire cone"))
    assert had in server.call("search_all", query="kiln.fire(cone=6)")
    assert "had `kiln.cool`." in server.error("read_uri", uri="kiln.cool")
    assert "before" not in server.error("read_uri", uri="kiln.never")


def test_the_tool_list_stays_small_with_every_plugin(shop, project):
    places = {"mdbook": "book", "acdc": "app", "mdsel": "notes", "catalogue": "releases/1.2.0.json"}
    sources = [
        {"name": f"{kind}{n}", "type": kind, "path": str(REPOSITORY / "examples" / path)}
        for kind, path in places.items()
        for n in range(2)
    ]
    listed = project.gateway([*sources, {"name": "deps", "type": "packages", "path": "app"}]).ask(
        "list_tools"
    )
    text = listed.model_dump_json(by_alias=True, exclude_none=True)
    assert "package_changes" in text and len(text.encode()) <= 10_000
