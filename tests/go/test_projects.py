"""Which modules a Go project builds with, and where they are."""

import json

import pytest

from docmux import Origin
from go.kilns import KILN, TOOLCHAIN, cached, requiring, under

CODE = {"kiln.go": "package kiln\n\nfunc Fire() {}\n"}
APP = {"app/go.mod": requiring(f"{KILN} v1.0.0")}
ONE = cached(KILN, "v1.0.0", CODE)


def test_the_required_version_is_taken_and_indirect_modules_are_not_declared(opened):
    found = opened(
        {"app/go.mod": requiring(f"{KILN} v1.0.0", "example.com/Clay/v2 v2.1.0-RC1 // indirect; for tests")}
        | cached(KILN, "v1.0.0", CODE | {"go.mod": requiring("example.com/Clay/v2 v2.0.0", module=KILN)})
        | cached(KILN, "v1.1.0", CODE)
        | under("modules/example.com/!clay/v2@v2.1.0-!r!c1", {"clay.go": "package clay\n"})
    )
    clay = found.packages["example.com/Clay/v2"]
    assert found.versions == {KILN: "v1.0.0", clay.name: "v2.1.0-RC1", "go": "1.24.2"}
    assert found.declared.names == {KILN: True}
    assert found.packages[KILN].requires == {clay.name: clay.manifest}
    assert "Clay" in clay.aliases


@pytest.mark.parametrize(
    "text",
    [
        f"module a\nrequire {KILN} v1.0.0",
        f'\ufeffmodule "a"\r\nrequire(\r\n  // a note\r\n  "{KILN}"  v1.0.0// why\r\n)\r\n',
        f"module a\nrequire ()\nretract [v0.1.0, v0.2.0]\ntool (\n\ta/b\n)\nrequire {KILN} v1.0.0\n",
    ],
)
def test_a_manifest_as_people_save_it(opened, text):
    found = opened({"app/go.mod": text} | ONE)
    assert (found.versions[KILN], found.declared.names, found.declared.problems) == (
        "v1.0.0",
        {KILN: True},
        [],
    )


@pytest.mark.parametrize("line", ["example.com/clay latest", "../../goroot v1.0.0", "<<<<<<< HEAD"])
def test_a_bad_line_is_named_and_costs_no_other(opened, line):
    found = opened({"app/go.mod": requiring(line, f"{KILN} v1.0.0")} | ONE)
    assert found.declared.problems == ["go.mod: line 6 is not understood; correct it"]
    assert list(found.versions) == [KILN, "go"]


@pytest.mark.parametrize("files", [{}, ONE | {f"modules/cache/download/{KILN}/@v/v1.0.0.partial": ""}])
def test_a_module_that_is_not_downloaded_gets_its_cure(opened, files):
    found = opened(APP | cached(KILN, "v0.9.0", CODE) | files)
    assert KILN not in found.packages
    assert "`go mod download`" in found.installed.lacking["kiln"]


@pytest.mark.parametrize("line", ["GOMODCACHE={}/elsewhere/pkg/mod", "GOPATH={}/elsewhere"])
def test_the_cache_is_where_go_env_wrote(opened, monkeypatch, tmp_path, line):
    monkeypatch.delenv("GOMODCACHE")
    moved = under(f"elsewhere/pkg/mod/{KILN}@v1.0.0", CODE)
    assert opened(APP | moved | {"go-env": line.format(tmp_path) + "\n"}).get("kiln.Fire")


@pytest.mark.parametrize(
    ("replace", "version", "function"),
    [
        (f"{KILN} => ../kiln", "devel", "Local"),
        (f"{KILN} v1.0.0 => example.com/fork v1.5.0", "v1.5.0", "Forked"),
        (f"(\n{KILN} v1.0.0=>example.com/fork v1.5.0\n{KILN} => ../kiln\n)", "v1.5.0", "Forked"),
        (f"{KILN} v0.1.0 => ../kiln", "v1.0.0", "Fire"),
    ],
)
def test_replace(opened, replace, version, function):
    found = opened(
        {"app/go.mod": f"{APP['app/go.mod']}replace {replace}\n"}
        | under("kiln", {"go.mod": f"module {KILN}\n", "a.go": "package kiln\nfunc Local()\n"})
        | under("kiln/other", {"go.mod": f"module {KILN}/other\n", "a.go": "package other\nfunc Apart()\n"})
        | cached("example.com/fork", "v1.5.0", {"a.go": "package kiln\nfunc Forked()\n"})
        | ONE
    )
    assert (found.versions[KILN], found.names()) == (version, ["kiln", f"kiln.{function}"])
    assert ("example.com/fork" in found.packages[KILN].remark(found.get("kiln"))) == (function == "Forked")


def test_a_replacement_that_is_no_module_is_not_served(opened):
    found = opened(
        {"app/go.mod": f"{APP['app/go.mod']}replace {KILN} => ../notes\n", "notes/a.md": "# A"} | ONE
    )
    assert KILN not in found.packages
    assert "'notes', which has no go.mod" in found.installed.problems[0]


def test_a_workspace_takes_the_highest_version_and_its_own_members(opened, monkeypatch):
    files = {
        "app/go.work": "go 1.22\nuse (\n\t./a\n\t./b\n)\n",
        "app/a/go.mod": requiring(f"{KILN} v1.10.0-rc.1", "example.com/b v0.1.0", module="example.com/a"),
        "app/b/go.mod": requiring(f"{KILN} v1.10.0", module="example.com/b"),
        "app/c/go.mod": requiring(f"{KILN} v1.9.0", module="example.com/c"),
    }
    for version in ("v1.9.0", "v1.10.0-rc.1", "v1.10.0"):
        files |= cached(KILN, version, CODE)
    top = opened(files)
    assert top.versions == {KILN: "v1.10.0", "example.com/b": "devel", "go": "1.24.2"}
    assert top.declared.workspaces == ["a", "b"]
    assert opened({}, start="app/a", above=["app"]).versions == top.versions
    assert opened({}, start="app/c", above=["app"]).versions[KILN] == "v1.9.0"
    monkeypatch.setenv("GOWORK", "off")
    assert opened({}, start="app/a", above=["app"]).versions[KILN] == "v1.10.0-rc.1"


def test_vendored_modules_have_the_version_that_was_copied(opened, monkeypatch):
    vendor = {
        "modules.txt": f"# {KILN} v0.9.0\n## explicit\n{KILN}\n# {KILN}/extra v0.2.0\n{KILN}/extra\n",
        f"{KILN}/a.go": "package kiln\nfunc Old()\n",
        f"{KILN}/extra/a.go": "package extra\nfunc More()\n",
    }
    manifest = {"app/go.mod": requiring(f"{KILN} v1.0.0", f"{KILN}/extra v0.2.0")}
    found = opened(manifest | under("app/vendor", vendor) | ONE)
    assert (found.versions[KILN], found.names()) == ("v0.9.0", ["kiln", "kiln.Old"])
    assert found.get("extra.More")
    assert found.installed.problems == [
        f"vendor has {KILN} v0.9.0, not v1.0.0; run `go mod vendor` in the project"
    ]
    monkeypatch.setenv("GOFLAGS", "-mod=mod")
    assert opened({}).versions[KILN] == "v1.0.0"


def test_the_library_is_found_from_the_program_on_path(opened, monkeypatch, tmp_path):
    monkeypatch.delenv("GOROOT")
    monkeypatch.setenv("PATH", str(tmp_path / "goroot/bin"))
    assert "set GOROOT" in opened(APP | {"goroot/bin/go": "", "goroot/bin/README": ""}).installed.problems[0]
    (tmp_path / "goroot/bin/go").chmod(0o755)
    found = opened({})
    assert found.get("http.Server.Shutdown") is found.get("net/http.Server.Shutdown") is not None
    assert not found.get("cmd/vet/flags.Parse")


def test_a_newer_toolchain_that_the_project_asks_for(opened, monkeypatch):
    found = opened({"app/go.mod": "module a\ngo 1.25\n"})
    assert "go" not in found.packages
    assert "needs Go 1.25.0" in found.installed.problems[0]
    downloaded = under(
        "modules/golang.org/toolchain@v0.0.1-go1.25.3.linux-amd64", TOOLCHAIN | {"VERSION": "go1.25.3"}
    )
    assert (
        opened({"app/go.mod": "module a\ngo 1.25\ntoolchain go1.25.3\n"} | downloaded).versions["go"]
        == "1.25.3"
    )
    monkeypatch.setenv("GOTOOLCHAIN", "local")
    assert opened({}).versions["go"] == "1.24.2"


@pytest.mark.parametrize(
    ("path", "version", "stated", "origin"),
    [
        ("github.com/a/b/v2", "v2.1.0", {}, Origin("https://github.com/a/b", tag="v2.1.0")),
        ("github.com/a/b", "v3.0.0+incompatible", {}, Origin("https://github.com/a/b", tag="v3.0.0")),
        ("github.com/a/b/c/v2", "v2.1.0", {}, Origin("https://github.com/a/b", "c", tag="c/v2.1.0")),
        (KILN, "v1.0.0", {}, Origin()),
        (
            KILN,
            "v0.0.0-20240606120523-5a60cdf6a761",
            {"URL": "https://github.com/a/b", "Subdir": "go", "Hash": "5a60"},
            Origin("https://github.com/a/b", "go", "5a60"),
        ),
    ],
)
def test_where_its_guides_are(opened, path, version, stated, origin):
    record = {f"modules/cache/download/{path}/@v/{version}.info": json.dumps({"Origin": stated})}
    found = opened({"app/go.mod": requiring(f"{path} {version}")} | cached(path, version, CODE) | record)
    assert found.packages[path].origin == origin
