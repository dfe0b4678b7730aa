"""Fetching guides, from a package index on loopback and from repositories that git is pointed to."""

import hashlib
import io
import json
import os
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from docmux import Copy, DocmuxError, Fetcher
from docmux_python.ecosystem.indexes import indexes
from packages.installs import NO_ENVIRONMENT, Scanned, manifest, npm, pyproject, wheel
from support import eventually, write

SDIST = {
    "setup.py": "raise SystemExit('never run')",
    "doc/build/conf.py": "",
    "doc/build/index.rst": "Kiln\n====\n\nFiring schedules.\n\n.. literalinclude:: ../../examples/cone.py\n",
    "doc/build/api.rst": "Reference\n=========\n\n.. autofunction:: kiln.fire\n",
    "examples/cone.py": "cone = 10\n",
}
SOURCE = "Project-URL: Source, https://git.example/clay\n"


class Index(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/simple"
        self.pages, self.asked = {}, []

    def publish(self, name, version, files, as_json=True, sha256=None):
        packed, filename = io.BytesIO(), f"{name}-{version}.tar.gz"
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            for path, text in files.items():
                info = tarfile.TarInfo(f"{name}-{version}/{path}")
                info.size = len(text)
                archive.addfile(info, io.BytesIO(text.encode()))
        sha256 = hashlib.sha256(packed.getvalue()).hexdigest() if sha256 is None else sha256
        names = [f"{name}-{version}-py3-none-any.whl", f"{name}-{version}1.tar.gz", filename]
        listed = [
            {"filename": each, "url": f"../../files/{each}", "hashes": {"sha256": sha256}} for each in names
        ]
        page = json.dumps({"meta": {"api-version": "1.0"}, "name": name, "files": listed})
        links = "".join(f'<a href="/files/{each}#sha256={sha256}" data-yanked>{each}</a>' for each in names)
        kind, text = ("application/vnd.pypi.simple.v1+json", page) if as_json else ("text/html", links)
        self.pages[f"/simple/{name}/"] = kind, text.encode()
        self.pages[f"/files/{filename}"] = "application/gzip", packed.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        kind, body = self.server.pages.get(self.path, ("text/plain", b""))
        self.send_response(200 if body else 403 if self.path.startswith("/bucket/") else 404)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def index(nothing_of_this_machine, monkeypatch, tmp_path):
    """All that a fetch may reach: this index, and for git the folder `forge`."""
    settings = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": f"url.{tmp_path.as_uri()}/forge/.insteadOf"}
    settings |= {
        "GIT_CONFIG_VALUE_0": "https://",
        "PIP_CONFIG_FILE": os.devnull,
        "UV_CONFIG_FILE": os.devnull,
    }
    with Index() as server:
        for name, value in (settings | {"PIP_INDEX_URL": server.url}).items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def publish(tmp_path, address, releases):
    """A repository with a commit for each tag, and a later one with none."""
    folder = write(tmp_path / "forge" / address, {})

    def git(*arguments):
        person = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
        subprocess.run(["git", *person, *arguments], cwd=folder, check=True, capture_output=True)

    git("init", "-b", "main")
    for tag, files in [*releases.items(), ("", {"docs/unreleased.md": "# Unreleased"})]:
        write(folder, files)
        git("add", ".")
        git("commit", "-m", "Release")
        if tag:
            git("tag", tag)


def fetch(deps, name, trusted=True):
    [task] = [each for each in deps.source.fetch_tasks(trusted) if each.name == name]
    copy = task.run()
    deps.scan()
    return copy


def test_sync_brings_guides_to_a_running_server_and_says_what_it_could_not(index, project, tmp_path):
    index.publish("kiln", "1.0", SDIST)
    index.publish("clay", "2.0", {"README.md": "# Clay"})
    publish(tmp_path, "git.example/clay", {"v2.0": {"docs/wedging.md": "# Wedging\n\nSpiral."}})
    files = wheel("kiln", "1.0", {"kiln/__init__.py": 'def fire():\n    """Heats ware."""\n'})
    files |= wheel("clay", "2.0", headers=SOURCE) | wheel("slip", "3.0") | wheel("indirect", "1")
    app = project.write(pyproject("kiln", "clay", "slip") | files, "app")
    env = os.environ | NO_ENVIRONMENT | {"DOCMUX_CACHE_DIR": str(project.cache)}
    server = project.start(cwd=app, env=env)
    assert "kiln: Its guides are not installed; `docmux sync`" in server.call(
        "search_all", query="kiln schedules"
    )
    assert index.asked == []

    table = [" ".join(row.split()) for row in project.run("sync", cwd=app, env=env).stdout.splitlines()]
    assert table[1:3] == ["deps/clay 2.0 git v2.0 1", "deps/kiln 1.0 sdist 2"] and len(table) == 4
    assert "none: sdist: no index has the package. " in table[3] and 'packages: {"slip": {url:' in table[3]

    eventually(lambda: server.found("kiln schedules")[:1] == ["kiln/docs/index.rst"])
    assert "cone = 10" in server.read("deps://kiln/docs/index.rst")
    assert "Heats ware." in server.read("deps://kiln/docs/api.rst")
    # The server takes up each package's copy separately.
    cited = "docs/wedging#wedging (lines 1-3) [version 2.0]"
    eventually(lambda: cited in server.call("search_all", query="spiral", source="clay"))

    for flags, asked in (([], 0), (["--force"], 1)):
        index.asked.clear()
        project.run("sync", *flags, cwd=app, env=env)
        assert index.asked.count("/files/kiln-1.0.tar.gz") == asked


def test_a_server_fetches_only_for_a_config_that_was_named(index, project):
    index.publish("kiln", "1.0", {"docs/a.md": "# Schedules", "docs/b.md": "# Cones"})
    project.write(pyproject("kiln") | wheel("kiln", "1.0"))
    config = project.config([{"name": "deps", "type": "packages", "path": ".", "fetch": True}], "docmux.yaml")
    found = project.start(env=os.environ | NO_ENVIRONMENT)
    assert found.found("kiln") == ["kiln/README"] and index.asked == []
    project.start("--config", config, env=os.environ | NO_ENVIRONMENT)
    eventually(lambda: found.found("schedules") == ["kiln/docs/a"])
    assert index.asked == ["/simple/kiln/", "/files/kiln-1.0.tar.gz"]


@pytest.mark.parametrize("as_json", [True, False])
def test_an_sdist_is_fetched_once_for_all_projects(index, tmp_path, as_json):
    index.publish("kiln", "1.0", SDIST, as_json)
    files = pyproject("kiln") | wheel("kiln", "1.0.0")
    first = Scanned(tmp_path / "a", files)
    assert fetch(first, "kiln").route == "sdist" and first.files("kiln/docs") == ["api.rst", "index.rst"]
    index.asked.clear()
    second = Scanned(tmp_path / "b", files)
    assert second["kiln/docs"].identity == first["kiln/docs"].identity != ""
    assert fetch(second, "kiln").pages == 2 and index.asked == []


@pytest.mark.parametrize(("sha256", "said"), [("0" * 64, "does not have the hash"), ("", "gives no SHA-256")])
def test_an_sdist_must_have_its_hash(index, app, sha256, said):
    index.publish("kiln", "1.0", SDIST, sha256=sha256)
    with pytest.raises(DocmuxError, match=said):
        fetch(Scanned(app, pyproject("kiln") | wheel("kiln", "1.0")), "kiln")


@pytest.mark.parametrize(
    ("extra", "version", "info"),
    [
        ("bucket", "1.0", {}),
        ("wheels", "1.0+cpu", {}),
        ("", "1.0", {"INSTALLER": "conda", "direct_url.json": '{"url": "file:///work", "dir_info": {}}'}),
    ],
)
def test_an_sdist_is_found_however_its_release_was_installed(index, app, monkeypatch, extra, version, info):
    index.publish("kiln", "1.0", SDIST)
    index.pages["/wheels/kiln/"] = "text/html", b'<a href="/a.whl">kiln-1.0+cpu-py3-none-any.whl</a>'
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", index.url.replace("simple", extra or "simple"))
    assert fetch(Scanned(app, pyproject("kiln") | wheel("kiln", version, info=info)), "kiln").route == "sdist"


def test_pythons_manual_comes_from_its_versions_tag(app, tmp_path):
    publish(
        tmp_path,
        "github.com/python/cpython",
        {"v3.99.1": {"Doc/os.rst": "os\n==\n"}, "v3.99.2": {"Doc/new.rst": ""}},
    )
    write(tmp_path, {"base/lib/python3.99/os.py": ""})
    settings = {".venv/pyvenv.cfg": f"home = {tmp_path}/base/bin\nversion = 3.99.1\n"}
    deps = Scanned(app, pyproject() | wheel("kiln", "1") | settings)
    assert fetch(deps, "python").route == "git v3.99.1" and deps.files("python/docs") == ["os.rst"]


def test_no_index_is_asked_about_a_package_from_a_path(index, app):
    local = wheel("kiln", "1.0", info={"direct_url.json": '{"url": "file:///kiln", "dir_info": {}}'})
    with pytest.raises(DocmuxError, match="names no repository or site"):
        fetch(Scanned(app, pyproject("kiln") | local), "kiln")
    assert index.asked == []


def test_a_missing_tag_is_said_and_only_a_site_stands_in_as_latest(app, tmp_path):
    publish(tmp_path, "git.example/clay", {"v1.0.0": {"docs/old.md": "# Old"}})
    repository = "https://git.example/clay"
    deps = Scanned(app, manifest("clay") | npm("clay", "2.0.0", repository=repository))
    with pytest.raises(DocmuxError, match=r"no tag is for version 2\.0\.0"):
        fetch(deps, "clay")

    # A site in the metadata must be public, so a stand-in answers for it.
    def site(remote, draft):
        if (remote.url, remote.trusted) != ("https://clay.example/llms.txt", False):
            raise DocmuxError("it answers with status 404")
        draft.write("a.md", [b"# A"])
        return Copy(draft.root, "llms.txt", urls={remote.url: "a.md"})

    deps = Scanned(
        app, npm("clay", "2.0.0", repository=repository, homepage="http://clay.example/en/index.html")
    )
    deps.fetchers._all.insert(0, Fetcher("site", lambda remote: "clay.example" in remote.url, site))
    assert fetch(deps, "clay").route == "llms.txt [latest] - repository: no tag is for version 2.0.0"
    assert deps["clay/docs"].version == "latest" and deps.files("clay/docs") == ["a.md"]


def test_metadata_cannot_name_a_repository_on_this_machine(app, tmp_path):
    publish(tmp_path, "private", {"v1.0.0": {"docs/secret.md": "# Secret"}})
    deps = Scanned(
        app, manifest("clay") | npm("clay", "1.0.0", repository=f"{tmp_path.as_uri()}/forge/private")
    )
    with pytest.raises(DocmuxError, match="HTTPS"):
        fetch(deps, "clay")


def test_a_found_config_cannot_name_a_repository_outside_its_folder(project, tmp_path):
    publish(tmp_path, "private", {"v1": {"docs/secret.md": "# Secret"}})
    chosen = {"clay": {"url": f"{tmp_path.as_uri()}/forge/private", "ref": "v1"}}
    config = {"sources": [{"name": "deps", "type": "packages", "path": ".", "packages": chosen}]}
    app = project.write(manifest("clay") | npm("clay", "1.0.0") | {"docmux.yaml": json.dumps(config)}, "app")
    assert "pass it with --config" in project.run("sync", cwd=app).stdout
    assert "Warning" not in project.run("sync", "--config", "docmux.yaml", cwd=app).stderr
    assert project.run("read", "deps://clay/docs/secret", "--config", "docmux.yaml", cwd=app).stdout
    project.run("read", "deps://clay/docs/secret", cwd=app, status=1)


def test_a_monorepo_the_table_and_installed_guides(app, tmp_path):
    pages = ["packages/clay/docs/en/a.md", "packages/clay/docs/ja/a.md", "packages/slip/docs/b.md"]
    publish(tmp_path, "git.example/pots", {"clay@1.0.0": dict.fromkeys(pages, "# A")})
    publish(tmp_path, "github.com/reactjs/react.dev", {"x": {"src/content/learn.md": "# Learn"}})
    files = npm("clay", "1.0.0", repository={"url": "https://git.example/pots", "directory": "packages/clay"})
    files |= npm("react", "19.0.0") | npm("kiln", "1.0.0", {"docs/a.md": "# A"})
    deps = Scanned(app, manifest("clay", "react", "kiln") | files)
    routes = [fetch(deps, name).route for name in ("clay", "react", "kiln")]
    assert routes == ["git clay@1.0.0", "git main [latest]", "installed"]
    assert (deps.files("clay/docs"), deps.files("react/docs")) == (["a.md"], ["learn.md"])


@pytest.mark.parametrize(
    ("chosen", "version"),
    [
        ({"path": "notes"}, "1.0.0"),
        ({"ref": "v{version}", "path": "notes"}, "1.0.0"),
        ({"url": "https://git.example/clay", "ref": "main", "path": "notes"}, "latest"),
    ],
)
def test_the_config_says_where_guides_are(app, tmp_path, chosen, version):
    publish(tmp_path, "git.example/clay", {"v1.0.0": {"notes/a.md": "# A", "docs/b.md": "# B"}})
    files = manifest() | npm("clay", "1.0.0", repository="https://git.example/clay")
    deps = Scanned(app, files, packages={"Clay": chosen})
    fetch(deps, "clay")
    assert (deps.files("clay/docs"), deps["clay/docs"].version) == (["a.md"], version)


def test_a_misspelt_key_of_guides_gets_the_right_one(app):
    with pytest.raises(DocmuxError, match=r"packages\.clay: unknown key 'urll'; did you mean 'url'"):
        Scanned(app, manifest(), packages={"clay": {"urll": "https://git.example/clay"}})


def test_a_branch_that_moves_on_becomes_a_new_member(app, tmp_path):
    publish(tmp_path, "git.example/clay", {})
    chosen = {"clay": {"url": "https://git.example/clay", "ref": "main"}}
    deps = Scanned(app, manifest("clay") | npm("clay", "1.0.0"), packages=chosen, refresh=0)
    fetch(deps, "clay")
    before = deps["clay/docs"].description
    write(tmp_path / "forge/git.example/clay", {"docs/new.md": "# New"})
    publish(tmp_path, "git.example/clay", {})
    fetch(deps, "clay")
    assert deps["clay/docs"].description != before and "new.md" in deps.files("clay/docs")


def test_the_index_is_the_one_in_the_users_settings(monkeypatch, tmp_path):
    files = {
        "pip.conf": "[global]\nindex-url = https://a.example\nextra-index-url =\n https://b.example\n file:///c\n"
        "[install]\nindex_url = https://d.example/%40\n",
        "uv.toml": '[[index]]\nurl = "https://e.example"\ndefault = true\n'
        '[[index]]\nurl = "https://f.example"\nexplicit = true\n',
    }
    write(tmp_path, files)
    monkeypatch.delenv("PIP_INDEX_URL")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    assert indexes() == ["https://b.example", "https://d.example/%40"]
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    monkeypatch.setenv("UV_INDEX", "own=https://g.example/?a=b")
    assert indexes() == ["https://g.example/?a=b", "https://b.example", "https://e.example"]
    monkeypatch.setenv("PIP_NO_INDEX", "yes")
    assert indexes() == []
    write(tmp_path, {"pip.conf": "index-url = https://me:secret@a.example"})
    with pytest.raises(
        DocmuxError, match=r"^your pip\.conf cannot be read, so the index is not known; correct it$"
    ):
        indexes()
