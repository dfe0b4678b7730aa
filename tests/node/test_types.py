"""The members of types, and the parameters and options of functions."""

import pytest

from packages.installs import npm

BASE = """
interface B { /** One. */ a: 1; b?: 2; c: 3 }
type Less<T, K extends keyof T> = T extends any ? Omit<T, K> : never;
type Sure<T, K extends keyof T> = T & { [_ in K]: {} };
type Flat<T> = { [K in keyof T]: T[K] } & {};
type Keys = "a" | "b";
declare class Pot { static make(): Pot; fill(): void }
"""


@pytest.mark.parametrize(
    ("code", "members"),
    [
        ('interface A extends Omit<B, "a"> { d: 1 }', "d b? c"),
        ("type A = Pick<B, Keys>", "a b?"),
        ('type A = Pick<B, Exclude<keyof B, "b">>', "a c"),
        ("type A = Partial<B>", "a? b? c?"),
        ("type A = Readonly<Required<B>>", "a b c"),
        ("type A = B & { d?: 1 }", "a b? c d?"),
        ("type A = { a: 1; b: 1 } | { a: 2; c: 1 } | undefined", "a b? c?"),
        ('interface A<T = 1> extends Less<Sure<B, "b">, "a" | "c"> {}', "b"),
        ("type A = Flat<Less<B, Keys>>", "c"),
        ("type A = Record<Keys, 1>", "a b"),
        ('type A = { inner: B }["inner"]', "a b? c"),
        ("const A: typeof Pot", "make"),
        ("type A = InstanceType<typeof Pot>", "fill"),
        ("class A extends Pot {}", "fill make"),
        ("const A: { prototype: Pot; new (): Pot }", "fill"),
        ('type A = import("./index").B', "a b? c"),
    ],
)
def test_members(install, code, members):
    kiln = install(f"{BASE}export {code}")
    symbol = kiln.get("kiln.A")
    found = [name + "?" * (not each.required) for name, each in symbol.api.members(symbol).items()]
    assert found == members.split() and not kiln.unexpanded("kiln.A")


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("interface A extends Gone<1> {}", "It also has the members of `Gone<1>`, not expanded."),
        ("interface A { [key: string]: 1 }", "`{ [key: string]: 1 }`"),
        ("type A<T> = T & B", "`T`"),
        ("type A<T> = T extends 1 ? B : Pot", "`T extends 1 ? B : Pot`"),
        ("type A<K> = Omit<B, K>", "`Omit<B, K>` may leave out some of these."),
        ("type A<T> = T & A<T[]>", "not expanded"),
        ("interface A extends A {}", "refers to itself"),
        ("function A(options: any): void", "It may also take the options of `any`"),
        ('{ A } from "gone"', "It comes from `gone`"),
    ],
)
def test_what_is_not_expanded_is_said(install, code, said):
    assert said in install(f"{BASE}export {code}").unexpanded("kiln.A")


def test_a_module_that_passes_on_one_that_is_not_installed_says_so(install):
    assert "It also exports what `gone` does" in install('export * from "gone";').unexpanded("kiln")


def test_a_type_is_the_same_whatever_was_asked_before(install):
    kiln = install(f"{BASE}type A = Partial<B>; interface C extends B {{ a: 1 }}")
    assert not kiln.get("kiln.A.a").required and kiln.get("kiln.B.a").required
    assert kiln.get("kiln.C.a").text == "One." and kiln.get("kiln.A.a").place == kiln.get("kiln.B.a").place


def test_1500_bases(install):
    code = "".join(f"interface A{number} extends A{number + 1} {{}}\n" for number in range(1500))
    assert install(f"{code}export interface A1500 {{ a: 1 }}").members("kiln.A0") == ["a"]


def test_parameters_and_then_the_options_of_all_overloads(install):
    options = (
        "export interface Heat {\n/** How hot.\n@default 6\n@since 2.0\n@deprecated Use `ramp`. */ cone?: 1 }"
    )
    code = """import { Heat } from "core";
        declare class Pot { fill(): void }
        /** Fires.
         * @param load - What to fire. */
        declare function fire(load: Pot): void;
        /** @param options.hold How long. */
        declare function fire<T extends Heat>(load: Pot | string, options: T | { hold: 1 }, ...more: 1[]): void;
        export { fire };"""
    kiln = install(code, npm("core", "1.0.0", {"index.d.ts": options}))
    found = kiln.parameters("kiln.fire")
    assert [(name, each.kind, each.passing, each.required) for name, each in found.items()] == [
        ("load", "parameter", "position", True),
        ("options", "parameter", "position", False),
        ("more", "parameter", "rest", False),
        ("cone", "option", "name", False),
        ("hold", "option", "name", False),
    ]
    cone = kiln.get("kiln.fire.cone")
    assert (cone.text, cone.default, cone.since, cone.deprecated) == (
        "How hot.",
        "6",
        "2.0",
        "Deprecated: Use `ramp`.",
    )
    assert [found[name].text for name in ("load", "hold")] == ["What to fire.", "How long."]
    assert kiln.get("kiln.fire").text == "Fires." and kiln.get("kiln.fire.options.cone").place == cone.place


@pytest.mark.parametrize("typed", ["Fire<B>", "typeof fire"])
def test_a_value_gets_what_is_behind_its_type(install, typed):
    code = "interface Fire<P> { /** Heats. */ (given: P): Promise<Pot> }"
    code += "/** Heats. */ declare function fire(given: B): Promise<Pot>;"
    kiln = install(f"{BASE}{code} export const bake: {typed};")
    bake = kiln.get("kiln.bake")
    assert bake.text == "Heats." and bake.signatures[1].endswith("): Promise<Pot>")
    assert list(kiln.parameters("kiln.bake")) == ["given", "a", "b", "c"]
    assert bake.api.result(bake) is bake.api.resolve(bake, "Pot") is kiln.get("kiln.Pot")


def test_a_class_takes_what_the_nearest_constructor_does(install):
    kiln = install("class A { constructor(options: { a: 1 }) } export class B extends A {}")
    assert list(kiln.parameters("kiln.B")) == ["options", "a"]


def test_a_function_is_deprecated_only_if_all_its_overloads_are(install):
    old = "/** @deprecated Gone. */ export function"
    kiln = install(f"{old} a(): 1; export function a(b: 1): 1; {old} c(): 1;")
    assert (
        not kiln.get("kiln.a").deprecated
        and "Gone." in kiln.get("kiln.a").text
        and kiln.get("kiln.c").deprecated
    )


def test_declarations_merge_across_files(install):
    files = {
        "index.d.ts": 'export * from "./dist/pot";\nimport "./dist/more";',
        "dist/pot.d.ts": "export interface Pot { a: 1 }\nexport interface Vase extends Pot {}",
        "dist/more.d.ts": 'export {};\ndeclare module "../index" { interface Pot { b: 1 } const extra: 1 }\n'
        "declare global { var kilns: { c: 1 } }",
    }
    kiln = install(files)
    assert kiln.members("kiln.Pot") == kiln.members("kiln.Vase") == ["a", "b"]
    assert kiln.get("kiln.extra") and kiln.members("kilns") == ["c"] and not kiln.table().problems


def test_what_only_another_entry_point_adds_says_so(install):
    added = 'export {};\ndeclare module "." { interface Pot { b: 1 } }'
    kiln = install({"index.d.ts": "export interface Pot { a: 1 }", "canary.d.ts": added, "canary.js": ""})
    assert [kiln.get(f"kiln.Pot.{name}").condition for name in "ab"] == ["", "the types of `kiln/canary`"]


def test_a_type_that_branches_into_itself_is_not_followed(install):
    branches = " & ".join(f"A<[T, {number}]>" for number in range(8))
    kiln = install(f"export type A<T> = T & {{ a: 1 }} & {branches};")
    assert kiln.members("kiln.A") == ["a"] and "not expanded" in kiln.unexpanded("kiln.A")


AUGMENTING = """
import { Oven } from "clay";
export { Oven } from "clay";
declare module "clay" { interface Oven { glaze(): void; next: Oven } }
export const oven: Oven;
"""
OVEN = "export interface Oven { fire(): void }"


@pytest.mark.parametrize(
    "files",
    [
        {"index.d.ts": OVEN},
        {"index.d.ts": 'export * from "./oven"', "oven.d.ts": OVEN},
        {"index.d.ts": 'export { Oven } from "./oven"', "oven.d.ts": OVEN},
    ],
)
def test_an_augmentation_is_one_with_what_it_augments(install, files):
    kiln = install(AUGMENTING, npm("clay", "1.0.0", files), dependencies={"clay": "1"})
    for name in ("kiln.oven", "kiln.Oven", "kiln.oven.next"):
        assert (sorted(kiln.members(name)), kiln.unexpanded(name)) == (["fire", "glaze", "next"], "")


def test_an_augmentation_of_what_is_not_installed_is_not_taken_for_the_whole(install):
    kiln = install(AUGMENTING)
    assert "not expanded" in kiln.unexpanded("kiln.oven")


def test_what_markup_makes_is_no_bag_of_options(install):
    kiln = install("""
    declare namespace UI {
        interface Made { type: string; props: object }
        interface Portal extends Made { children: 1 }
        interface Options { type: string; hold?: number }
        namespace JSX { interface Element extends Made {} }
    }
    export function show(message: string | UI.Made | UI.Portal, data?: UI.Options): void;
    """)
    assert list(kiln.parameters("kiln.show")) == ["message", "data", "type", "hold"]


def test_a_functions_member_is_not_hidden_by_its_option(install):
    kiln = install("""
    type Fire = (options: {
        /** Whether to skip. */
        skip?: boolean
    }) => void;
    export const fire: Fire & { [key in "skip"]: Fire };
    """)
    skip = kiln.get("kiln.fire.skip")
    assert skip.signatures == ["skip: Fire"]
    assert skip.text == "A call also takes `skip?: boolean`: Whether to skip."


@pytest.mark.parametrize(
    "image", ["![img](data:image/png;base64,AAAA)", '<img src="data:image/png;base64,AAAA">']
)
def test_an_embedded_image_is_left_out(install, image):
    comment = (
        f"/**\n * @component @name Pot\n * @description A pot.\n * @preview {image} - See ![it](pot.png)\n */"
    )
    pot = install(f"{comment}\nexport const Pot: 1").get("kiln.Pot")
    assert "AAAA" not in pot.text
    assert pot.api.markdown(pot.text) == "A pot.\n\n**Preview:** See ![it](pot.png)"


@pytest.mark.parametrize(
    ("fields", "has_api"),
    [
        ({"main": "lib/index.js"}, True),
        ({"main": "./lib"}, True),
        ({"exports": {"./oven": {"import": "./lib/index.js"}}}, True),
        ({"main": "lib/other.js"}, False),
        ({"main": "../../outside.js"}, False),
        ({"main": "/outside.js"}, False),
    ],
)
def test_declarations_beside_a_script_count_as_an_api(install, fields, has_api):
    kiln = install({"lib/index.js": "", "lib/index.d.ts": "export const a: 1"}, **fields)
    assert ("API" in next(each for each in kiln.tables.packages if each.name == "kiln").parts) == has_api


def test_a_parameter_does_not_hide_a_namespace_of_its_name(install):
    kiln = install("""
        declare namespace glaze { interface Options { gloss?: boolean } }
        export function dip(glaze: string, options: glaze.Options): void;
    """)
    assert list(kiln.parameters("kiln.dip")) == ["glaze", "options", "gloss"]
