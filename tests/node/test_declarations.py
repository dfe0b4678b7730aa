"""Declaration files: entry points, exports, signatures and JSDoc."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmux import Conversion, DocmuxError, Outline, Root
from docmux.formats.code import format_of
from docmux.symbols.lookup import with_slug
from docmux.symbols.markdown import reference
from docmux_node import TYPESCRIPT
from node.kilns import Installation
from packages.installs import npm
from support import write

FIRE = "export declare function fire(): void;\n"
convert = format_of(TYPESCRIPT).convert


@pytest.mark.parametrize(
    ("manifest", "path", "name"),
    [
        ({}, "index.d.ts", "kiln.fire"),
        ({"typings": "./dist/main.d.ts"}, "dist/main.d.ts", "kiln.fire"),
        ({"main": "lib"}, "lib/index.d.ts", "kiln.fire"),
        ({}, "server.d.ts", "kiln/server.fire"),
        ({}, "dist/inner.d.ts", None),
        ({"exports": "./dist/a.mjs"}, "dist/a.d.mts", "kiln.fire"),
        ({"exports": {"browser": "./b.js", "import": [{"types": "./a.d.ts"}]}}, "a.d.ts", "kiln.fire"),
        ({"exports": {"./hot": {"require": "./a.cjs"}}}, "a.d.cts", "kiln/hot.fire"),
        ({"exports": {"./*": "./dist/*.js"}}, "dist/a/b.d.ts", "kiln/a/b.fire"),
        ({"exports": {"./*": "./dist/*.js", "./a/*": None}}, "dist/a/b.d.ts", None),
        ({"exports": {".": "./index.js"}}, "server.d.ts", None),
        ({"exports": {"default": "./a.js", "types": "./index.d.ts"}}, "a.d.ts", "kiln.fire"),
        ({"typesVersions": {"<4": {"*": ["old/*"]}, ">=4": {"*": ["new/*"]}}}, "new/index.d.ts", "kiln.fire"),
    ],
)
def test_the_manifest_says_what_users_import(install, manifest, path, name):
    files = {"index.d.ts": "export {};", path: FIRE, re.sub(r"\.d\..*", ".js", path): ""}
    assert install(files, **manifest).names() == ({path: [name]} if name else {})


@pytest.mark.parametrize(
    ("index", "public"),
    [
        ('export * from "./dist/a.js";', ["kiln.fire"]),
        ('export type * from "./dist/a";', ["kiln.fire"]),
        ('export { fire as bake } from "./dist/a";', ["kiln.bake"]),
        ('import { fire as f } from "./dist/a"; export { f as bake };', ["kiln.bake"]),
        ('export * as tools from "./dist/a";', ["kiln.tools.fire"]),
        ('import * as k from "./dist/a"; export { k, k as default };', ["kiln.k.fire"]),
        ('import a = require("./dist/a"); export = a;', ["kiln.fire"]),
        ('import * as a from "./dist/a"; export import bake = a.fire;', ["kiln.bake"]),
        ('import { fire } from "./dist/a"; export default fire;', ["kiln.fire"]),
        ('export * from "./index"; export * from "./dist/a"; export * from "absent";', ["kiln.fire"]),
    ],
)
def test_exports_are_followed_and_copies_left_out(install, index, public):
    files = {"index.d.ts": index, "dist/a.d.ts": FIRE, "dist/a.d.cts": FIRE, "dist/a.d.mts": FIRE}
    assert install(files).names() == {"dist/a.d.ts": public}


def test_a_short_file_for_es_modules_is_read_where_the_manifest_names_it(install):
    files = {
        "a.d.mts": 'export * from "./b.mjs";',
        "b.d.mts": FIRE,
        "a.d.ts": f"/* {'bundle ' * 20} */ export {{}};",
    }
    assert install(files, exports={"import": "./a.mjs"}).names() == {"b.d.mts": ["kiln.fire"]}


def test_a_longer_sibling_is_no_copy(install):
    assert install({"index.d.ts": "export {};", "index.d.mts": FIRE}).names() == {
        "index.d.mts": ["kiln.fire"]
    }


@pytest.mark.parametrize(
    ("code", "public"),
    [
        ("declare function k(): void; declare namespace k { const v: 1 } export = k;", ["kiln", "kiln.v"]),
        ("declare namespace k { export { k, k as default } } export = k;", ["kiln"]),
        ("declare const a: 1; declare const b: 1; export { a };", ["kiln.a"]),
        ("export namespace a.b { enum E { X } }", ["kiln.a", "kiln.a.b", "kiln.a.b.E", "kiln.a.b.E.X"]),
        ('declare module "other" { function f(): void }', ["other.f"]),
        ("export default function (a: 1): void;", ["kiln.default"]),
        ("export class A { private a; #b; _c; /** @internal */ d; static e: 1 }", ["kiln.A", "kiln.A.e"]),
        (
            "interface B { b: 1 }\nexport type A = B & { a: 1 }; export {};",
            ["kiln.A", "kiln.A.b", "kiln.A.a"],
        ),
        ("export interface A { a: { /** Text. */ b: 1 } }", ["kiln.A", "kiln.A.a", "kiln.A.a.b"]),
        ("export interface A { a: 1 } export interface A { b: 1 }", ["kiln.A", "kiln.A.a", "kiln.A.b"]),
        (
            "export interface A { abstract?: 1; using(a: 1): 1 }",
            ["kiln.A", "kiln.A.abstract", "kiln.A.using"],
        ),
    ],
)
def test_what_is_public(install, code, public):
    assert sorted(install(code).names()["index.d.ts"]) == sorted(public)


@pytest.mark.parametrize(
    ("code", "signature"),
    [
        ("function x(\n  a: 1, // first\n  b?: 2,\n): void;", "function x(a: 1, b?: 2): void"),
        ("function x(a: 1): 1;\nexport function x(a: 2): 2;", "function x(a: 1): 1\nfunction x(a: 2): 2"),
        (
            "class x<in out T, in U> extends B$1 { constructor(a: T); }",
            "class x<in out T, in U> extends B\n    constructor(a: T)",
        ),
        ("interface x {\n  (): A\n  /** */\n  <T>(a: T): T\n}", "interface x\n    (): A\n    <T>(a: T): T"),
        ('const x: import("./a").B<1>;', 'const x: import("./a").B<1>'),
        ("type x = `Install \\`${A}\\``;", "type x = `Install \\`${A}\\``"),
        ("type x = { [K in Keys]: 1 };", "type x = { [K in Keys]: 1 }"),
        (f"function x<T extends {'A' * 200}, U>(): T;", "function x<T, U>(): T"),
    ],
)
def test_signatures(install, code, signature):
    kiln = install(f"export {code}")
    assert "\n".join(kiln.get("kiln.x").signatures) == signature and not kiln.table().problems


@pytest.mark.parametrize(
    ("comment", "markdown"),
    [
        ("Fire.\n@param {number} cone - How hot.\n@param b", "Fire.\n\n**Parameters:**\n- `cone`: How hot."),
        (
            "@returns {Pot} A pot.\n@deprecated\n@default 3",
            "Deprecated. Default: 3.\n\n**Returns:** A pot.",
        ),
        (
            "See {@link Pot} or {@link https://a.example the site}.",
            "See `Pot` or [the site](https://a.example).",
        ),
        ("@example\n// hot\nfire(<A />)", "**Example:**\n```ts\n// hot\nfire(<A />)\n```"),
        (
            "# Use\n```ts\n@Hot()\nimport('a').then(f)\n```",
            "**Use**\n```ts\n@Hot()\nimport('a').then(f)\n```",
        ),
    ],
)
def test_jsdoc(install, comment, markdown):
    lines = "".join(f" * {line}\r\n" for line in comment.split("\n"))
    fire = install(f"\ufeff/**\r\n{lines} */\r\n// lint\r\n{FIRE}").get("kiln.fire")
    assert reference(fire, "fire").endswith(f"void\n```\n\n{markdown}\n")


def test_a_comment_with_no_stars_is_not_taken_for_code(install):
    kiln = install("export interface A {\n\t/**\n\tHeats.\n\n\tSlowly.\n\t*/\n\ta: 1 }")
    assert kiln.get("kiln.A.a").text == "Heats.\n\nSlowly."


def test_export_star_passes_on_all_but_the_default(install):
    kiln = install({"index.d.ts": 'export * from "./a";', "a.d.ts": f"{FIRE}export default class Pot {{}}"})
    assert kiln.members("kiln") == ["fire"] and not kiln.get("kiln.default") and not kiln.get("kiln.Pot")


def test_a_minified_name_may_be_a_keyword(install):
    files = {
        "index.d.ts": 'export { a, in as fire } from "./a";',
        "a.d.ts": f"{FIRE}export {{ fire as in }};",
    }
    assert install(files).get("kiln.fire").kind == "function"


def test_the_default_export_of_the_packages_name_lends_it_its_members(install):
    base = npm("@types/core", "1.0.0", {"index.d.ts": "export interface Base { get(): void }"})
    code = 'import { Base } from "core"; interface Api extends Base { (url: string): 1 }'
    kiln = install(f"{code} declare const kiln: Api; export default kiln;", base)
    assert [each.name for each in with_slug(kiln.table(), "kilnget")] == ["kiln.get"]
    assert list(kiln.parameters("kiln")) == ["url"]


def test_an_alias_is_imported_by_the_name_that_it_is_installed_as(install):
    alias = {"node_modules/old/package.json": '{"name": "kiln"}', "node_modules/old/index.d.ts": FIRE}
    assert install("export {};", alias).names("old") == {"index.d.ts": ["old.fire"]}


@pytest.mark.parametrize(("typescript", "path"), [("4.9.5", "ts4/index.d.ts"), ("5.0.2", "index.d.ts")])
def test_types_versions_follow_the_projects_typescript(install, typescript, path):
    versions = {"<=4.9": {"*": ["ts4/*"]}}
    files = dict.fromkeys(["index.d.ts", "ts4/index.d.ts"], FIRE)
    assert install(files, npm("typescript", typescript), typesVersions=versions).names() == {
        path: ["kiln.fire"]
    }


def test_references_bring_in_globals_that_merge(install):
    files = {
        "index.d.ts": '/// <reference path="a.d.ts" />\n/// <reference path="./b.d.ts" />\nexport = k;',
        "a.d.ts": "declare const k: Pots.Pot;\ndeclare namespace Pots { interface Pot { a: 1 } }",
        "b.d.ts": "declare namespace Pots { interface Pot { b: 1 } }",
        "unused.d.ts": "declare namespace Pots { interface Pot { c: 1 } }",
    }
    kiln = install(files)
    assert kiln.members("kiln") == kiln.members("Pots.Pot") == ["a", "b"]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(0, 3)), max_size=12))
def test_any_cycle_of_re_exports_ends_alike_in_any_order(tmp_path_factory, links):
    forms = ["*", "{ fire }", "* as inner", "{ fire as bake, bake as fire }"]
    files = {f"m{number}.d.ts": "export {};" for number in range(5)} | {"m4.d.ts": FIRE}
    for source, target, form in links:
        files[f"m{source}.d.ts"] += f'export {forms[form]} from "./m{target}";'
    names, answers = [f"kiln/m{number}.{name}" for number in range(5) for name in ("fire", "bake")], []
    for order in (names, names[::-1]):
        kiln = Installation(tmp_path_factory.mktemp("cycle"), files, exports={"./*": "./*.js"})
        answers.append({name: getattr(kiln.get(name), "kind", "") == "function" for name in order})
        assert len(kiln.names()["m4.d.ts"]) >= 1
    assert answers[0] == answers[1]


@pytest.mark.parametrize("passed", ["*", "{ fire }"])
def test_a_chain_of_400_re_exports(install, passed):
    files = {f"dist/{number}.d.ts": f'export {passed} from "./{number + 1}";' for number in range(400)}
    kiln = install(files | {"dist/400.d.ts": FIRE}, types="dist/0.d.ts")
    assert kiln.names() == {"dist/400.d.ts": ["kiln.fire"]}


def test_a_half_written_file_says_that_members_may_be_missing(install):
    kiln = install(f"{FIRE}export interface Pot {{ a: 1; b(: }}")
    assert kiln.get("kiln.fire") and "not understood" in kiln.unexpanded("kiln")


@pytest.mark.parametrize(
    ("manifest", "name"), [({"name": "glaze", "types": "main.d.ts"}, "glaze"), ({}, "web/main")]
)
def test_any_folder_may_include_declarations(tmp_path, manifest, name):
    files = {"web/package.json": json.dumps(manifest), "web/main.d.ts": f"\n/** Heats. */\n{FIRE}"}
    document = convert(Conversion(Root(write(tmp_path, files)), "web/main.d.ts"))
    section = Outline(document.text).find(f"{name}.fire")
    assert "Heats." in document.text and document.cite(section.start, section.tree_end) == (3, 3)


@pytest.mark.parametrize("path", ["../out", "./link", "./file", "link", "./../out/index"])
def test_no_re_export_reads_outside_the_root(tmp_path, path):
    write(tmp_path, dict.fromkeys(["out/index.d.ts", "out.d.ts"], f"/** SECRET */\n{FIRE}"))
    manifest = json.dumps({"name": "pkg", "exports": {".": "./index.d.ts", "./a": path}})
    root = write(
        tmp_path / "root", {"package.json": manifest, "index.d.ts": f'export * from "{path}"; export let a'}
    )
    (root / "link").symlink_to(tmp_path / "out")
    (root / "file.d.ts").symlink_to(tmp_path / "out.d.ts")
    text = convert(Conversion(Root(root), "index.d.ts")).text
    assert "pkg.a" in text and "SECRET" not in text


PIECES = [
    "```",
    "~~~",
    "# a",
    "===",
    "<!--",
    "<pre>",
    "@example",
    "@param a",
    "@deprecated",
    "@default",
    "> ",
    "a",
]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["", "  ", "    "]), st.sampled_from(PIECES)), max_size=8))
def test_no_comment_breaks_the_tree_of_sections(tmp_path_factory, lines):
    text = "\n".join(map("".join, lines))
    code = f"/**\n{text}\n*/\nexport function a(a: 1): void;\nexport function b(): void;\n"
    root = Root(write(tmp_path_factory.getbasetemp() / "texts", {"m.d.ts": code}))
    sections = Outline(convert(Conversion(root, "m.d.ts")).text).sections
    assert [each.headings[-1] for each in sections][-2:] == ["m.a", "m.b"] and len(sections) <= 3


TOKENS = """class a B ( ) [ ] { } < > : = , . ; * & | ? "x" from import as in keyof typeof type export default declare
namespace module global interface extends const function /** */ => Omit<""".split()  # noqa: SIM905


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*TOKENS, "\n"]), max_size=25))
def test_any_code_gives_a_document_nothing_or_a_named_error(tmp_path_factory, tokens):
    root = Root(write(tmp_path_factory.getbasetemp() / "soup", {"m.d.ts": " ".join(tokens)}))
    try:
        document = convert(Conversion(root, "m.d.ts"))
    except DocmuxError as error:
        assert "Error" not in str(error)
    else:
        assert not document or len(document.line_numbers) == len(document.text.split("\n"))
