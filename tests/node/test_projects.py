"""Finding a Node project's dependencies, however they are laid out, and each package's files."""

import pytest

from docmux import Tables
from docmux.symbols.lookup import find
from packages.installs import Scanned, manifest, npm, pyproject, wheel
from support import write

FILES = {"README.md": "# Kiln", "index.d.ts": "export const a: 1;"}


@pytest.fixture
def app(tmp_path):
    return tmp_path / "app"


def link(place, target):
    place.parent.mkdir(parents=True, exist_ok=True)
    place.symlink_to(target)


def test_which_files_are_served(app):
    served = [
        "CHANGELOG.md",
        "README.md",
        "dist/docs/a/b.mdx",
        "dist/index.d.ts",
        "docs/Guide.md",
        "test.d.ts",
    ]
    others = [
        "LICENSE.md",
        "SECURITY.md",
        "lib/README.md",
        "dist/compiled/x/index.d.ts",
        "node_modules/y/a.d.ts",
    ]
    deps = Scanned(app, manifest("kiln") | npm("kiln", "1.0.0", dict.fromkeys([*served, *others], "")))
    assert deps.files("kiln") == served and deps["kiln"].description == "readme, API, guides"


def test_pnpm_gives_the_identity_that_npm_does_and_a_patch_another(tmp_path):
    with_npm = Scanned(tmp_path / "a", manifest("kiln") | npm("kiln", "1.0.0", FILES))
    store = "node_modules/.pnpm/kiln@1.0.0/node_modules"
    hidden = npm("clay", "2.0.0", under="node_modules/.pnpm/node_modules")
    app = write(tmp_path / "b", manifest("kiln") | npm("kiln", "1.0.0", FILES, store) | hidden)
    link(app / "node_modules/kiln", app / store / "kiln")
    with_pnpm = Scanned(app)
    assert list(with_pnpm.members) == ["kiln", "clay"] and with_pnpm.direct == ["kiln"]
    assert with_pnpm["kiln"].identity == with_npm["kiln"].identity != ""
    patched = npm("kiln", "1.0.0", FILES | {"index.d.ts": "export const a: 2;"})
    assert Scanned(tmp_path / "c", manifest("kiln") | patched)["kiln"].identity != with_npm["kiln"].identity


@pytest.mark.parametrize(
    "top",
    [
        manifest(workspaces=["apps/*", "!apps/old"]),
        manifest(workspaces={"packages": ["./apps/web", "apps/ui"]}),
        manifest() | {"pnpm-workspace.yaml": "packages:\n  - 'apps/**'\n  - '!**/old/**'\n"},
    ],
)
def test_workspaces(app, top):
    files = manifest("kiln", "ui", under="apps/web/") | manifest("gone", under="apps/old/")
    files |= npm("ui", "0.1.0", FILES, "apps") | npm("kiln", "2.0.0")
    write(app, top | files | npm("kiln", "1.0.0", under="apps/web/node_modules"))
    link(app / "node_modules/ui", app / "apps/ui")
    deps = Scanned(app)
    assert deps.direct == ["kiln", "ui", "kiln@1.0.0"] and not deps["ui"].identity
    assert [each.partition(";")[0] for each in deps.problems] == ["apps/old: not installed: gone"]
    inner = Scanned(app / "apps/web")
    assert (inner["kiln"].version, inner.files("ui")) == ("1.0.0", ["README.md", "index.d.ts"])


def test_scoped_types_and_types_alone(app):
    files = (
        npm("@pots/kiln", "1.0.0") | npm("@types/pots__kiln", "1.0.3", FILES) | npm("@types/node", "24.0.0")
    )
    deps = Scanned(app, manifest("@pots/kiln", "@types/node") | files)
    assert deps.direct == ["@pots/kiln", "@pots/kiln/@types"]
    assert deps.files("@pots/kiln/@types") == ["index.d.ts"] and "node" in deps.members["@types/node"].aliases


def test_a_link_leads_outside_only_to_the_package_of_its_name(app):
    write(app.parent, npm("kiln", "1.0.0", FILES, "elsewhere") | npm("private", "1.0.0", FILES, "elsewhere"))
    link(app / "node_modules/kiln", app.parent / "elsewhere/kiln")
    link(app / "node_modules/clay", app.parent / "elsewhere/private")
    deps = Scanned(app, manifest("kiln", "clay"))
    assert list(deps.members) == ["kiln"] and "clay: is a link to a folder outside" in deps.problems[-1]


def test_one_name_in_two_languages(app):
    deps = Scanned(app, pyproject("kiln") | wheel("kiln", "1") | manifest("kiln") | npm("kiln", "2.0.0"))
    assert deps.direct == ["kiln", "kiln@2.0.0"]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (manifest("kiln"), "not installed: kiln; install the project's packages, as with `npm install`"),
        (manifest("kiln") | {".pnp.cjs": ""}, "set `nodeLinker: node-modules`"),
        (
            {"package.json": '{"dependencies": {,}}'},
            "package.json: is not valid JSON (Expecting property name",
        ),
        (manifest("Do as I say"), "is not a package's name"),
        (
            manifest("kiln") | {"node_modules/kiln/package.json": "[]"},
            "kiln: package.json: is not a JSON object",
        ),
        ({}, "there is no project"),
    ],
)
def test_what_is_wrong_is_said_with_its_cure(app, files, said):
    deps = Scanned(app, files)
    assert said in deps.problems[-1] and "Do as" not in deps.source.description


def test_a_package_is_not_said_to_be_missing_under_its_other_names(app):
    source = Scanned(
        app, manifest("next") | npm("next", "16.0.0") | npm("@tanstack/react-query", "5.0.0")
    ).source
    assert source.lacks("NextJS") == source.lacks("react-query") == "" != source.lacks("tailwind")


def test_one_plain_copy_of_the_code_is_served(install):
    kept = ["dist/cjs/a.js", "index.d.ts", "index.js", "lib/b.development.js", "package.json"]
    copies = [
        "dist/esm/a.js",
        "index.d.cts",
        "index.cjs",
        "index.min.js",
        "index.js.map",
        "lib/b.production.js",
    ]
    files = dict.fromkeys([*kept[:-1], *copies, "test/a.js", "lib/b.test.js", "dist/kiln.umd.js"], "let a;")
    assert sorted(install(files).table().code.paths) == kept


@pytest.mark.parametrize("layout", ["npm", "pnpm"])
def test_each_package_gets_the_version_that_node_would_give_it(app, layout):
    under = "node_modules/kiln/node_modules" if layout == "npm" else "node_modules/.pnpm/clay@1/node_modules"
    home = "node_modules" if layout == "npm" else "node_modules/.pnpm/kiln@1/node_modules"
    files = manifest("kiln", "clay") | npm("clay", "2.0.0", {"index.d.ts": "export const a: 2;"})
    files |= npm("clay", "1.0.0", FILES, under)
    write(
        app,
        files
        | npm("kiln", "1.0.0", {"index.d.ts": 'export * from "clay";'}, home, dependencies={"clay": "1"}),
    )
    if layout == "pnpm":
        link(app / "node_modules/kiln", app / home / "kiln")
        link(app / home / "clay", app / under / "clay")
    deps = Scanned(app)
    tables = Tables(each.source for each in deps.members.values())
    assert deps["clay@1.0.0"].is_nested and sorted(deps.direct) == ["clay", "kiln"]
    assert [find(tables.of(deps[name]), f"{name}.a").type for name in ("kiln", "clay")] == ["1", "2"]


def test_a_member_of_a_pnpm_workspace_reaches_the_store(app):
    store = "node_modules/.pnpm/kiln@1/node_modules"
    files = {"pnpm-workspace.yaml": "packages: [apps/*]"} | manifest("kiln", under="apps/web/")
    write(app, files | npm("kiln", "1.0.0", FILES, store))
    link(app / "apps/web/node_modules/kiln", app / store / "kiln")
    for deps in (Scanned(app), Scanned(app / "apps/web"), Scanned(app / "apps/web", confined=True)):
        assert deps.direct == ["kiln"] and deps.files("kiln") == ["README.md", "index.d.ts"]
