"""Telling from a package's metadata, and a repository's tags, where its guides are."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docmux import Origin
from docmux_packages.guides.tags import tag_for
from packages.installs import Scanned, manifest, npm, pyproject, wheel

KILN = "https://github.com/pots/kiln"
STYLES = [
    "{}",
    "v{}",
    "V{}",
    "kiln@{}",
    "@pots/kiln@{}",
    "kiln-v{}",
    "kiln/{}",
    "Kiln-{}",
    "rel_{}",
    "release-{}",
]
VERSIONS = st.tuples(*[st.integers(0, 12)] * 3).map(lambda parts: ".".join(map(str, parts)))


@given(st.sampled_from(STYLES), st.sampled_from("._"), st.sets(VERSIONS), VERSIONS)
def test_a_version_has_its_own_tag_or_none(style, dot, released, version):
    tags = {each: style.format(each.replace(".", dot)) for each in released}
    others = [f"{name}@{version}" for name in ("clay", "kiln-cli", "create-kiln", "kiln2")] + [
        f"v{version}rc1"
    ]
    assert tag_for("@pots/kiln", version, [*others, *tags.values()]) == tags.get(version)
    own = style.format(version.replace(".", dot))
    assert tag_for("@pots/kiln", version, [*others, *tags.values(), own]) == own


@given(st.text(), st.text(), st.lists(st.text(alphabet="v0123._-@/k٣(")), st.text())
def test_any_names_give_one_of_the_tags_or_none(name, version, tags, folder):
    assert tag_for(name, version, tags, folder) in [*tags, None]


@pytest.mark.parametrize(
    ("version", "tags", "folder", "wanted"),
    [
        ("1.2.0", ["v1.2", "v1.20"], "", "v1.2"),
        ("2.0.0rc1", ["v2.0.0", "v2.0.0-rc.1"], "", "v2.0.0-rc.1"),
        ("2.0.0b1", ["rel_2_0_0", "rel_2_0_0b1"], "", "rel_2_0_0b1"),
        ("2.0.0-canary.3", ["v2.0.0", "v2.0.0-canary.3"], "", "v2.0.0-canary.3"),
        ("1.0.0", ["v1.0.0", "kiln@1.0.0"], "", "kiln@1.0.0"),
        ("1.0.0", ["v1.0.0", "core@1.0.0"], "packages/core", "core@1.0.0"),
        ("1.0.0", ["v1.0.0", "kiln@0.9.0"], "packages/kiln", None),
    ],
)
def test_tags(version, tags, folder, wanted):
    assert tag_for("kiln", version, tags, folder) == wanted


@pytest.mark.parametrize(
    ("headers", "repository", "folder"),
    [
        (f"Project-URL: Source Code, {KILN}.git\n", KILN, ""),
        (f"Project-URL: GitHub, {KILN}/tree/main/libs/kiln/\n", KILN, "libs/kiln"),
        (
            f"Project-URL: Homepage, https://github.com/sponsors/pots\nProject-URL: Issues, {KILN}/issues\n",
            KILN,
            "",
        ),
        (f"Home-page: {KILN}#readme\n", KILN, ""),
        ("Project-URL: code, https://gitlab.com/a/b/c/-/tree/main\n", "https://gitlab.com/a/b/c", ""),
        ("Project-URL: Repository, https://me:secret@git.example/kiln\n", "https://git.example/kiln", ""),
        ("Home-page: https://kiln.example\n", "", ""),
    ],
)
def test_the_repository_in_python_metadata(app, headers, repository, folder):
    origin = Scanned(app, pyproject() | wheel("kiln", "1", headers=headers))["kiln"].origin
    assert (origin.repository, origin.folder, origin.has_archive) == (repository, folder, True)


@pytest.mark.parametrize(
    "stated",
    ["pots/kiln", "github:pots/kiln", "git@github.com:pots/kiln.git", "git://github.com/pots/kiln.git#main"],
)
def test_the_repository_in_package_json(app, stated):
    files = npm("a", "1.0.0", repository=stated, homepage=f"{KILN}#readme")
    files |= npm("b", "1.0.0", repository={"url": f"git+{KILN}.git", "directory": "./packages/b/"})
    deps = Scanned(app, manifest() | files)
    assert (deps["a"].origin, deps["b"].origin) == (Origin(KILN), Origin(KILN, "packages/b"))


def test_a_package_from_a_repository_is_read_at_its_commit(app):
    url = {"url": "ssh://git@github.com/fork/kiln.git", "vcs_info": {"vcs": "git", "commit_id": "ab" * 20}}
    files = wheel("kiln", "1", headers=f"Home-page: {KILN}\n", info={"direct_url.json": json.dumps(url)})
    assert Scanned(app, pyproject() | files)["kiln"].origin == Origin(
        "https://github.com/fork/kiln", "", "ab" * 20
    )
