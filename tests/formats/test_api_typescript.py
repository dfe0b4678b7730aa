"""The reference of Node packages: entry points, exports, signatures and JSDoc."""

import json
import re

import pytest

from docmux import Conversion, Outline, Root
from docmux_api import API
from support import write

FIRE = "export declare function fire(): void;\n"


@pytest.fixture
def convert(tmp_path):
    """The documents of an installed package, by path."""

    def documents(files, folder="node_modules/kiln", **manifest):
        place = write(tmp_path / folder, files | {"package.json": json.dumps({"name": "kiln"} | manifest)})
        root, memo = Root(place, also=[tmp_path]), {}
        found = {path: API.convert(Conversion(root, path, memo=memo)) for path in files if ".d." in path}
        return {path: document for path, document in found.items() if document}

    return documents


def names(documents):
    return {path: re.findall(r"^##+ `(.*)`$", each.text, re.M) for path, each in documents.items()}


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
        ({"name": "@types/acme__kiln"}, "index.d.ts", "@acme/kiln.fire"),
        ({"name": None}, "types/a.d.ts", "types/a.fire"),
    ],
)
def test_the_manifest_says_what_users_import(convert, manifest, path, name):
    files = {"index.d.ts": "export {};", path: FIRE, re.sub(r"\.d\..*", ".js", path): ""}
    assert names(convert(files, **manifest)) == ({path: [name]} if name else {})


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
def test_exports_are_followed_and_copies_left_out(convert, index, public):
    files = {"index.d.ts": index, "dist/a.d.ts": FIRE, "dist/a.d.cts": FIRE, "dist/a.d.mts": FIRE}
    assert names(convert(files)) == {"dist/a.d.ts": public}


def test_a_short_file_for_es_modules_is_read_where_the_manifest_names_it(convert):
    files = {
        "a.d.mts": 'export * from "./b.mjs";',
        "b.d.mts": FIRE,
        "a.d.ts": f"/* {'bundle ' * 20} */ export {{}};",
    }
    assert names(convert(files, exports={"import": "./a.mjs"})) == {"b.d.mts": ["kiln.fire"]}


def test_a_further_name_does_not_take_another_sections_heading(convert):
    code = "export class Fault {} export interface S { Fault: 1 } declare const kiln: S; export default kiln;"
    text = convert({"index.d.ts": code})["index.d.ts"].text
    assert "`kiln.Fault`" in text and 'id="kiln.Fault"' not in text


def test_a_longer_sibling_is_no_copy(convert):
    assert names(convert({"index.d.ts": "export {};", "index.d.mts": FIRE})) == {"index.d.mts": ["kiln.fire"]}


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
def test_what_is_public(convert, code, public):
    assert names(convert({"index.d.ts": code})) == {"index.d.ts": public}


def test_what_another_package_brings_through_pnpms_links(convert, tmp_path):
    store = tmp_path / "node_modules/.pnpm"
    core = {"package.json": '{"name": "core"}', "index.d.ts": "\n\nexport class Pot { fill(): void }"}
    write(store / "core@1/node_modules/core", core)
    (write(store / "kiln@1/node_modules", {}) / "core").symlink_to(store / "core@1/node_modules/core")
    found = convert({"index.d.ts": '\nexport * from "core";'}, store / "kiln@1/node_modules/kiln")
    assert names(found) == {"index.d.ts": ["kiln.Pot", "kiln.Pot.fill"]}
    document = found["index.d.ts"]
    pot = Outline(document.text).sections[1]
    assert "Defined in `core/index.d.ts`." in document.text and document.cite(pot.start, pot.tree_end) == (
        2,
        2,
    )


def test_members_of_a_base_in_a_types_package_and_of_an_instance(convert, tmp_path):
    core = {"package.json": "{}", "index.d.ts": "export interface Base { get(): void }"}
    write(tmp_path / "node_modules/@types/core", core)
    code = 'import { Base } from "core"; export interface Api extends Base {}'
    code += "declare const kiln: Api; export default kiln;"
    outline = Outline(convert({"index.d.ts": code})["index.d.ts"].text)
    assert outline.find("kiln.Api.get") is outline.find("kiln.get") is not None


@pytest.mark.parametrize(
    ("code", "signature"),
    [
        ("function x(\n  a: 1, // first\n  b?: 2,\n): void;", "function x(a: 1, b?: 2): void"),
        ("function x(a: 1): 1;\nexport function x(a: 2): 2;", "function x(a: 1): 1\nfunction x(a: 2): 2"),
        (
            "class x<in out T, in U> extends B$1 { constructor(a: T); }",
            "class x<T, U> extends B\n    constructor(a: T)",
        ),
        ("interface x {\n  (): A\n  /** */\n  <T>(a: T): T\n}", "interface x\n    (): A\n    <T>(a: T): T"),
        ('const x: import("./a").B<1>;', "const x: B<1>"),
        ("type x = `Install \\`${A}\\``;", "type x = `Install ${A}`"),
        ("type x = { [K in Keys]: 1 };", "type x = { [K in Keys]: 1 }"),
        (f"function x<T extends {'A' * 200}, U>(): T;", "function x<T, U>(): T"),
    ],
)
def test_signatures(convert, code, signature):
    document = convert({"index.d.ts": f"export {code}"})["index.d.ts"]
    assert f"## `kiln.x`\n\n```ts\n{signature}\n```\n" in document.text and not document.problems


@pytest.mark.parametrize(
    ("comment", "markdown"),
    [
        ("Fire.\n@param {number} cone - How hot.\n@param b", "Fire.\n\n**Parameters:**\n- `cone`: How hot."),
        (
            "@returns {Pot} A pot.\n@deprecated\n@default 3",
            "**Returns:** A pot.\n\n**Deprecated**\n\n**Default:** 3",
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
def test_jsdoc(convert, comment, markdown):
    lines = "".join(f" * {line}\r\n" for line in comment.split("\n"))
    document = convert({"index.d.ts": f"\ufeff/**\r\n{lines} */\r\n// lint\r\n{FIRE}"})["index.d.ts"]
    assert document.text.endswith(f"void\n```\n\n{markdown}\n")
