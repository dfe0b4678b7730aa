"""TypeScript, Rust and Go, with the other version at a path, in the toolchain's cache, or from a stand-in for npm."""

import json
import os
import sys

import pytest

from fetched import tar
from go.kilns import KILN, cached, requiring, variables
from packages.installs import manifest, npm
from rust import cargo
from support import write

NPM = f"""#!{sys.executable}
import pathlib, shutil, sys
shelf = pathlib.Path(__file__).parent
with open(shelf / "calls", "a") as calls:
    print(*sys.argv[1:], sorted(each.name for each in pathlib.Path().iterdir()), file=calls)
packed = shelf / sys.argv[2].replace("/", "-")
shutil.copy(packed, "a.tgz") if packed.exists() else sys.exit("npm error notarget No matching version")
"""


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Put a package where a program called `npm` finds it."""
    shelf = write(tmp_path / "bin", {"npm": NPM})
    (shelf / "npm").chmod(0o700)
    monkeypatch.setenv("PATH", str(shelf))

    def publish(spec, version, files, **fields):
        name = spec.rpartition("@")[0]
        files = files | {"package.json": json.dumps({"name": name, "version": version} | fields)}
        (shelf / spec.replace("/", "-")).write_bytes(
            tar({f"package/{path}": each for path, each in files.items()})
        )

    return publish


def typescript(app, old, new, code):
    app.write(manifest("kiln") | npm("kiln", "1.0.0", {"index.d.ts": old}) | {"app.ts": code})
    write(app.path.parent, npm("kiln", "2.0.0", {"index.d.ts": new}, under="new"))
    return app.report("kiln", "--new", "../new/kiln")


def test_options_are_found_in_literals_but_not_in_other_arguments(app):
    types = "export interface Options {{ {}; vent?: {{ {} }} }}\n"
    types += "export function fire(load: object, options?: Options): void"
    old, new = (
        types.format("cone?: number", "slow?: boolean"),
        types.format("heat?: number", "fast?: boolean"),
    )
    code = """\
        import { fire, type Options } from "kiln"
        fire({}, {
          cone: 6,
          vent: { slow: true } })
        fire({ cone: 6 })
        const options: Options = { cone: 1 }
        """
    assert sorted(typescript(app, old, new, code).lines()) == [3, 4, 6]


def test_an_option_is_named_though_its_name_is_no_identifier(app):
    types = "export function fire(options: {{ cone?: number; {} }}): void"
    code = 'import { fire } from "kiln"\nfire({ $hold: 1 })'
    [finding] = typescript(app, types.format("$hold?: number"), types.format(""), code).fields["findings"]
    assert finding["parameter"] == "$hold"


@pytest.mark.parametrize("fence", ["```", "~~~"])
def test_a_comment_in_a_changelogs_code_is_no_heading(app, fence):
    log = f"# Changelog\n## 2.0.0\n{fence}sh\n# upgrade\n{fence}\n- `kiln.vent` is removed.\n"
    write(app.path.parent, {"new/kiln/CHANGELOG.md": log})
    report = typescript(
        app, "export function vent(): void", "export const a: 1", 'import { vent } from "kiln"'
    )
    assert [each["line"] for each in report.fields["findings"][0]["notes"]] == [6]


def test_a_value_is_followed_from_file_to_file(app):
    app.write({"lib/oven.ts": 'import { Kiln } from "kiln"\nexport const oven = new Kiln()'})
    code = 'import { oven } from "@/lib/oven"\nimport * as own from "./lib/oven.js"\noven.vent()\nown.oven.vent()'
    assert sorted(
        typescript(app, "export class Kiln { vent(): void }", "export class Kiln {}", code).lines()
    ) == [3, 4]


def test_a_value_is_followed_through_the_projects_own_types(app):
    code = """\
        import type { Kiln } from "kiln"
        interface Mine extends Kiln { own: 1 }
        type Props = { oven?: Kiln } & { other: { vent(): void } }
        function f({ oven, other }: Props, { own, ...rest }: Mine, unsure: Kiln & Unknown) {
          oven?.vent()
          rest.vent()
          other.vent(); unsure.vent()
        }
        """
    old, new = "export class Kiln { vent(): void }", "export class Kiln {}"
    assert sorted(typescript(app, old, new, code).lines()) == [5, 6]


def test_a_default_import_is_the_module_if_that_has_no_default_export(app):
    kept, code = "export function fire(): void\n", 'import kiln from "kiln"\nkiln.vent()\nkiln.fire()'
    assert typescript(app, f"{kept}export function vent(): void", kept, code).lines() == {
        2: "kiln.vent is removed."
    }


def test_a_default_export_that_is_gone_breaks_its_import(app):
    kept, code = "export function fire(): void\n", 'import oven from "kiln"'
    assert list(typescript(app, f"{kept}export default function oven(): void", kept, code).lines()) == [1]


def test_a_call_must_fit_an_overload(app):
    kept = "export function find(options: { key: string[] }): void\n"
    old = (
        f"{kept}export function find(key: string[]): void\nexport function pair(a: object, b?: object): void"
    )
    code = """\
        import { find, pair } from "kiln"
        find(["a"])
        find({ key: ["a"] })
        find(either)
        pair(one())
        pair(...both)
        """
    assert typescript(app, old, f"{kept}export function pair(a: object, b: object): void", code).lines() == {
        2: "kiln.find: `key` must now be among its options: (options).",
        5: "kiln.pair: it needs 2 arguments now, not 1: (a, b).",
    }


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("string", "params?: string | Params", False),
        ("string", "params?: Either", False),
        ("Date", "params?: Params | Date", False),
        ("string[]", "params?: Params | Texts", False),
        ("string", "params?: T", False),
        ("string", "text?: string, params?: Params", False),
        ("{ message?: string }", "params?: Params", False),
        ("string", "params?: Params | undefined", True),
        ("string", "params?: Partial<Params>", True),
        ("string", "params?: Bags", True),
        ("string", "params?: { message?: string | (() => string) }", True),
    ],
)
def test_a_parameter_is_made_an_option_only_if_its_position_cannot_take_it(app, old, new, breaks):
    types = """
        export interface Params { message?: string }
        export type Either = string | Params
        export type Bags = Params | { code: number }
        export type Texts = Array<string>
        export function min<T extends Either>(n: number, %s): void
        """
    code = 'import { min } from "kiln"\nmin(1, given)'
    report = typescript(app, types % f"message?: {old}", types % new, code)
    said = "kiln.min: `message` must now be among its options: (n, params?)."
    assert report.lines() == ({2: said} if breaks else {})
    assert not any("among" in each for each in report.others)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for npm is a script")
class TestWithNpm:
    FACADE = {"index.d.ts": 'export * from "core"\nexport const own: 1'}  # noqa: RUF012

    def install(self, app):
        core = npm(
            "core", "1.0.0", {"index.d.ts": "export function fire(): void\nexport function cool(): void"}
        )
        app.write(
            manifest("kiln") | npm("kiln", "1.0.0", self.FACADE, dependencies={"core": "^1.0.0"}) | core
        )
        app.write({"app.ts": 'import { fire } from "kiln"\nimport { cool } from "kiln"'})

    def test_a_dependency_that_names_pass_through_is_fetched_and_no_other(self, app, publish, tmp_path):
        self.install(app)
        publish("kiln@2.0.0", "2.0.0", self.FACADE, dependencies={"core": "^2.0.0", "idle": "1.0.0"})
        publish("core@^2.0.0", "2.1.0", {"index.d.ts": "export function cool(): void"})
        for _ in range(2):
            assert app.report("kiln", "--new", "2.0.0").lines() == {1: "kiln.fire is removed."}
        assert (tmp_path / "bin/calls").read_text().splitlines() == [
            f"pack {spec} --ignore-scripts --loglevel=error ['package.json']"
            for spec in ("kiln@2.0.0", "core@^2.0.0")
        ]

    def test_the_installed_dependency_never_stands_in_for_one_that_cannot_be_had(self, app, publish):
        self.install(app)
        publish("kiln@2.0.0", "2.0.0", self.FACADE, dependencies={"core": "^2.0.0"})
        report = app.report("kiln", "--new", "2.0.0")
        assert report.lines() == {} and sorted(report.lines("may break")) == [1, 2]
        assert report.gaps == [
            "2.0.0: What comes from core ^2.0.0 is not compared: npm says: notarget No matching version."
        ]

    def test_a_package_with_no_declarations_is_compared_by_its_types(self, app, publish):
        types = npm("@types/kiln", "1.0.7", {"index.d.ts": "export function fire(): void"})
        app.write(manifest("kiln") | npm("kiln", "1.0.0", {"index.js": ""}) | types)
        app.write({"app.js": 'require("kiln").fire()'})
        for version in ("1.1.0", "2.3.0", "3.0.0"):
            publish(f"kiln@{version}", version, {"index.js": ""})
        publish("@types/kiln@1", "1.0.7", {"index.d.ts": "export function fire(): void"})
        publish("@types/kiln@2", "2.0.4", {"index.d.ts": "export function heat(): void"})
        reply = app.run("kiln", "--new", "2.3.0", status=1)
        assert reply.startswith("kiln 1.0.0, types 1.0.7 -> 2.3.0, types 2.0.4: 1 change breaks")
        assert "declared only by the same types 1.0.7" in app.run("kiln", "--new", "1.1.0", status=2)
        assert "it has no declarations, and @types/kiln" in app.run("kiln", "--new", "3.0.0", status=2)

    @pytest.mark.parametrize("wanted", ["github:a", "file:a", "1 --foo"])
    def test_only_a_version_reaches_npm(self, app, publish, wanted, tmp_path):
        self.install(app)
        assert "neither a version nor a path" in app.run("kiln", "--new", wanted, status=2)
        assert not (tmp_path / "bin/calls").exists()


def test_a_crate_is_compared_through_its_facade(app, tmp_path, monkeypatch):
    home = tmp_path / "home"
    for name, value in (cargo.homes(home) | {"PATH": ""}).items():
        monkeypatch.setenv(name, value)
    methods = "pub struct Kiln;\nimpl Kiln {{ pub fn new() -> Self {{}} {} }}"
    gone = "pub fn cone(self, n: u8) -> Self {} pub fn hold(self) -> Self {} pub fn fire(self) {}"
    for version, code, features in [("1", gone, "wet = []"), ("2", "pub fn fire(self, n: u8) {}", "")]:
        more = f'[dependencies]\nclay = "{version}"\n[features]\n{features}'
        cargo.download(home, "kiln", f"{version}.0.0", "pub use clay::*;", more)
        cargo.download(home, "clay", f"{version}.0.0", methods.format(code))
    lock = cargo.lock({"app 1.0.0": ["kiln"], "kiln 1.0.0": ["clay"], "clay 1.0.0": []})
    app.write(
        {
            "Cargo.toml": cargo.manifest(
                "app", more='[dependencies]\nkiln = { version = "1", features = ["wet"] }'
            ),
            "Cargo.lock": lock,
            "src/main.rs": "use kiln::Kiln;\nfn main() {\nKiln::new().fire();\nKiln::new().cone(6)\n.hold();\n}",
        }
    )
    assert "not from Cargo's default registry" in app.run("kiln", "--new", "2.0.0", status=2)
    app.write({"Cargo.lock": lock.replace(cargo.REGISTRY, "registry+https://example.org/rust-lang/index")})
    report = app.report("kiln", "--new", "2.0.0")
    assert report.lines() == {
        3: "Kiln::fire: it needs 1 argument now, not 0: (n).",
        4: "Kiln::cone is removed.",
    }
    assert report.lines("may break") == {5: "Kiln::hold is removed."}
    assert report.gaps == ["2.0.0: It has no feature `wet`, which Cargo.toml asks for."]
    assert "the program `cargo` is not on the PATH" in app.run("kiln", "--new", "3.0.0", status=2)


@pytest.fixture
def crate(app, tmp_path, monkeypatch):
    """Reports on two versions of `kiln`, which may use the crate `clay`."""

    def report(old, new, main, **settings):
        home = tmp_path / "home"
        for name, value in (cargo.homes(home) | {"PATH": ""} | settings).items():
            monkeypatch.setenv(name, value)
        clay = "pub trait Wet { type Item; } pub trait Dry {} pub struct Pot { pub lid: u8 }"
        clay += "pub struct Jar { pub cork: u8 } pub struct Tile;"
        cargo.download(home, "clay", code=clay)
        for version, code in [("1.0.0", old), ("2.0.0", new)]:
            cargo.download(home, "kiln", version, f"pub struct Kiln;\n{code}", '[dependencies]\nclay = "1"')
        lock = cargo.lock({"app 1.0.0": ["kiln"], "kiln 1.0.0": ["clay"], "clay 1.0.0": []})
        manifest = cargo.manifest("app", more='[dependencies]\nkiln = "1"')
        app.write({"Cargo.toml": manifest, "Cargo.lock": lock, "src/main.rs": main})
        return app.report("kiln", "--new", str(home / cargo.UNPACKED / "kiln-2.0.0"))

    return report


@pytest.mark.parametrize(
    ("traits", "effect", "message"),
    [
        ("Wet Dry", "may break", "kiln::Kiln::fire is no longer declared."),
        ("Wet", "breaks", "kiln::Kiln::fire is removed."),
        ("", "breaks", "kiln::Kiln::fire is removed."),
    ],
)
def test_only_a_new_trait_may_bring_a_lost_method_from_another_crate(crate, traits, effect, message):
    old = "impl clay::Wet for Kiln {} impl Kiln { pub fn fire(&self) {} }"
    new = "".join(f"impl clay::{each} for Kiln {{}}" for each in traits.split())
    assert crate(old, new, "use kiln::Kiln;\nfn f(kiln: Kiln) { kiln.fire(); }").lines(effect) == {2: message}


def test_an_associated_type_is_not_compared_by_the_members_of_what_it_stands_for(crate):
    code = "impl clay::Wet for Kiln {{ type Item = clay::{}; }} pub type Load = clay::{};"
    report = crate(code.format("Pot", "Jar"), code.format("Tile", "Tile"), "")
    assert report.others == ["kiln::Load::cork is removed."]


def test_what_an_alias_has_from_the_standard_library_is_not_listed(crate, tmp_path):
    std = (
        "pub struct Old; impl Old { pub fn get(&self) {} } pub struct New; impl New { pub fn put(&self) {} }"
    )
    library = write(tmp_path / "library", {f"{each}/src/lib.rs": std for each in ("std", "core", "alloc")})
    old, new = "pub type Flag = std::Old; pub fn vent() {}", "pub type Flag = std::New;"
    assert crate(old, new, "", RUST_SRC_PATH=str(library)).others == ["kiln::vent is removed."]


def test_a_modules_next_major_version_has_another_path(app, tmp_path, monkeypatch):
    for name, value in (variables(tmp_path) | {"PATH": ""}).items():
        monkeypatch.setenv(name, value)
    old = {"kiln.go": "package kiln\ntype Config struct{ Cone, Hold int }\nfunc Fire(c Config) {}"}
    new = {"kiln.go": "package kiln\ntype Config struct{ Hold int }\nfunc Fire(c Config, n int) {}"}
    old["errors/a.go"] = "package errors\nfunc New() {}"
    write(tmp_path, cached(KILN, "v1.0.0", old) | cached(f"{KILN}/v2", "v2.0.0", new))
    code = f'package a\nimport "{KILN}"\nimport "errors"\n'
    code += "func f() {\nkiln.Fire(kiln.Config{\nCone: 1})\nerrors.New()}"
    app.write({"go.mod": requiring(f"{KILN} v1.0.0"), "a.go": code})
    report = app.report("kiln", "--new", "2.0.0")
    assert report.lines() == {
        5: f"{KILN}.Fire: it needs 2 arguments now, not 1: (c, n).",
        6: f"{KILN}.Config: field `Cone` is removed.",
    }
    assert report.gaps == [f"v2.0.0: It is imported as {KILN}/v2."]
    assert report.others == ["errors is removed."]


def test_a_struct_may_lose_all_its_fields(app, tmp_path, monkeypatch):
    for name, value in (variables(tmp_path) | {"PATH": ""}).items():
        monkeypatch.setenv(name, value)
    for version, field in [("v1.0.0", "Cone"), ("v1.1.0", "cone")]:
        write(tmp_path, cached(KILN, version, {"a.go": f"package kiln\ntype Config struct{{ {field} int }}"}))
    code = f'package a\nimport "{KILN}"\nvar a = kiln.Config{{Cone: 1}}\nvar b = kiln.Config{{}}'
    app.write({"go.mod": requiring(f"{KILN} v1.0.0"), "a.go": code})
    report = app.report("kiln", "--new", "1.1.0")
    assert report.lines() == {3: f"{KILN}.Config: field `Cone` is removed."} and report.others == []
