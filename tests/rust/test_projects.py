import json

import pytest

from docmux_rust.ecosystem.lock import fits
from rust.cargo import UNPACKED, Opened, download, homes, lock, manifest
from support import eventually, write

COMMIT = "0123456789abcdef0123456789abcdef01234567"


def app(folder, dependencies, graph, files=None, **sources):
    own = {
        "Cargo.toml": manifest("app", more=f"[dependencies]\n{dependencies}"),
        "Cargo.lock": lock(graph, **sources),
    }
    return write(folder / "app", own | (files or {}))


def test_a_workspace_inherits_renames_and_has_two_versions(home, tmp_path):
    download(home, "clay", "1.0.0", "pub struct Old;")
    download(home, "clay", "2.0.0", "pub struct New;")
    download(home, "kiln", code="pub use clay::*;", more='[dependencies]\nclay = "1"')
    graph = {
        "app 1.0.0": ["clay 2.0.0", "kiln"],
        "kiln 1.0.0": ["clay 1.0.0"],
        "clay 1.0.0": [],
        "clay 2.0.0": [],
    }
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\n'
        '[workspace.dependencies]\nmud = { package = "clay", version = "2" }',
        "Cargo.lock": lock(graph),
        "crates/app/Cargo.toml": manifest("app", more='[dependencies]\nmud.workspace = true\nkiln = "1"'),
    }
    top = write(tmp_path / "top", files)
    for opened in (Opened(top), Opened(top / "crates/app", [top])):
        assert opened.declared.names == {"clay": True, "kiln": True}
        assert opened.versions == ["clay 2.0.0", "kiln 1.0.0", "clay 1.0.0"]
        assert [each.is_nested for each in opened.installed.packages] == [False, False, True]
        assert "mud" in opened.installed.packages[0].aliases
        assert (opened.members("clay"), opened.members("kiln")) == (["New"], ["Old"])


def test_sources_are_vendored_checked_out_patched_or_in_folders(home, tmp_path):
    download(home, "patched", code="pub struct Published;")
    checkout = {
        ".cargo-ok": "",
        "Cargo.toml": '[workspace]\n[workspace.package]\nversion = "3.0.0"',
        "inner/Cargo.toml": '[package]\nname = "cloned"\nversion.workspace = true',
    }
    write(home / ".cargo/git/checkouts/pots-99ff/0123456", checkout)
    files = {
        ".cargo/config.toml": '[source.own]\ndirectory = "third"',
        "third/kept/Cargo.toml": manifest("kept"),
        "third/kept/.cargo-checksum.json": "{}",
        "../near/Cargo.toml": manifest("near"),
        "../fork/Cargo.toml": manifest("patched"),
        "../fork/src/lib.rs": "pub struct Forked;",
    }
    asked = 'kept = "1"\ncloned = { git = "x" }\nnear = { path = "../near" }\npatched = "1"\n'
    asked += '[patch.crates-io]\npatched = { path = "../fork" }'
    crates = ["kept 1.0.0", "cloned 3.0.0", "near 1.0.0", "patched 1.0.0"]
    graph = {"app 1.0.0": [each.split()[0] for each in crates]} | {each: [] for each in crates}
    git = f"git+https://forge.example/o/pots.git?branch=main#{COMMIT}"
    opened = Opened(app(tmp_path, asked, graph, files, cloned=git, near="", patched=""))
    assert opened.versions == crates
    assert opened.members("patched") == ["Forked"]
    assert opened.installed.packages[1].origin.commit == COMMIT


def test_guides_are_sought_at_the_published_commit(home, tmp_path):
    published = json.dumps({"git": {"sha1": COMMIT}, "path_in_vcs": "crates/kiln"})
    download(
        home,
        "kiln",
        more='repository = "https://forge.example/o/r"',
        files={".cargo_vcs_info.json": published},
    )
    [kiln] = Opened(app(tmp_path, 'kiln = "1"', {"app 1.0.0": ["kiln"], "kiln 1.0.0": []})).installed.packages
    assert (kiln.origin.repository, kiln.origin.folder, kiln.origin.commit) == (
        "https://forge.example/o/r",
        "crates/kiln",
        COMMIT,
    )


def test_no_other_version_stands_in_for_one_that_is_missing(home, tmp_path):
    graph = {"app 1.0.0": ["kiln"], "kiln 1.0.0": []}
    download(home, "kiln")
    assert Opened(app(tmp_path, 'kiln = "2"', graph)).versions == []
    assert Opened(app(tmp_path, 'kiln = "1"', graph, kiln="sparse+https://other.example/")).versions == []
    (home / UNPACKED / "kiln-1.0.0/.cargo-ok").unlink()
    assert "cargo fetch" in Opened(app(tmp_path, 'kiln = "1"', graph)).installed.lacking["kiln"]


@pytest.mark.parametrize(
    ("requirement", "fitting", "other"),
    [
        ("1.2", "1.9.0", "2.0.0"),
        ("0.2.3", "0.2.9", "0.3.0"),
        ("~1.2.1", "1.2.5", "1.3.0"),
        ("1.2.*", "1.2.5", "1.3.0"),
        (">=1.2, <1.5", "1.4.9", "1.5.0"),
        ("=1.0.0", "1.0.0+build", "1.0.1"),
    ],
)
def test_requirements(requirement, fitting, other):
    assert fits(fitting, requirement) and not fits(other, requirement)


def test_a_running_server_follows_downloads_upgrades_and_features(project):
    home = project.path / "home"
    code = '/// Fires at cone {}.\n#[cfg(feature = "rt")]\npub fn fire() {{}}'
    download(
        home,
        "kiln",
        "1.0.0",
        code.format("six"),
        "[features]\nrt = []",
        {"README.md": "# Kiln\n\nGlazing tips."},
    )
    folder = app(project.path, 'kiln = "1"', {"app 1.0.0": ["kiln"], "kiln 1.0.0": []})
    server = project.start("serve", cwd=folder, env=homes(home) | {"DOCMUX_CACHE_DIR": str(project.cache)})

    def says(text):
        return eventually(lambda: text in server.call("search_all", query="kiln::fire"))

    says("Fires at cone six. Needs feature `rt`.")
    says("cargo add kiln -F rt")
    assert "Glazing tips" in server.call("search_all", query="kiln glazing")
    assert server.read("kiln::fire", view="code").strip() == "pub fn fire() {}"
    app(
        project.path, 'kiln = { version = "1", features = ["rt"] }', {"app 1.0.0": ["kiln"], "kiln 1.0.0": []}
    )
    says("The project has the feature.")
    app(project.path, 'kiln = "1"', {"app 1.0.0": ["kiln"], "kiln 1.1.0": []})
    says("cargo fetch")
    download(home, "kiln", "1.1.0", code.format("ten"))
    says("cone ten")
