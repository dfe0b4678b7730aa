"""Which names of packages a project's file uses."""

import pytest

from docmux import Use
from docmux_node.language.api import TypeScriptApi


def uses(code, path="app.tsx"):
    return list(TypeScriptApi.uses({path: code.encode()})(path))


def names(code, path="app.tsx"):
    return {".".join([each.module, *each.steps]) for each in uses(code, path)}


def test_a_call_has_its_options_and_their_lines():
    code = 'import * as k from "kiln";\nnew k.Pot(1, {\n  size: 2,\n  lid: { tight },\n})\n  .fill(...more);'
    assert [each for each in uses(code) if each.module] == [
        Use("kiln", (), 1),
        Use("kiln", (), 2),
        Use("kiln", ("Pot",), 2, 2, {"size": 3, "lid": 4}),
        Use("kiln", ("Pot", "lid", "tight"), 4),
        Use("kiln", ("Pot", "()", "fill"), 6, 0, spreads=True),
    ]


def test_the_attributes_of_an_element_are_options():
    found = uses('import { Pot as P } from "kiln";\n<div><P key="a"\n  size={2} /></div>')
    assert found[-1] == Use("kiln", ("Pot",), 2, 1, {"size": 3}) and len(found) == 3


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ('import k from "kiln"; k.fire()', "kiln.default.fire"),
        ('import k = require("kiln"); k.fire()', "kiln.fire"),
        ('const { fire: f } = require("kiln/hot"); f().log', "kiln/hot.fire.().log"),
        ('async function f() { (await import("kiln")).fire() }', "kiln.fire"),
        ('export { fire as bake } from "kiln"', "kiln.fire"),
        ('import type * as k from "kiln"; let a: k.pots.Pot<1>[]', "kiln.pots.Pot"),
        ("structuredClone(a)", ".structuredClone"),
    ],
)
def test_imports(code, name):
    assert name in names(code) and name in names(f"\ufeff{code}\r\n", "app.ts")


@pytest.mark.parametrize(
    "code",
    [
        "const pot = new Pot(); const other = pot; other?.fill()",
        "function f() { pot.fill() } const pot = await Pot()",
        "const { fill } = Pot()",
        "let pot; function a() { pot = new Pot() } pot!['fill']",
        "function f(pot: Pot<1> | undefined) { pot.fill() }",
        "const f = ({ fill = 1 }: Pot) => 1",
        "type Own = Pot; const pot: Own = { fill: 1 }",
        "const pot = { fill() {} } satisfies Pot",
        "(load() as Pot).fill",
        "async function make(): Promise<Pot> {} (await make()).fill()",
        "class A { f() { this.pot.fill() } constructor() { this.pot = new Pot() } }",
        "class A { constructor(private pot: Pot) {} f = () => this.pot.fill }",
        "class A extends Pot {} class B extends A { f() { this.fill() } }",
        "class A extends Pot { fill() {} }",
        "class A { @Pot.fill() a = 1 }",
    ],
)
def test_a_value_whose_type_is_plain(code):
    assert names(f'import {{ Pot }} from "kiln";\n{code}') & {"kiln.Pot.().fill", "kiln.Pot.fill"}


@pytest.mark.parametrize(
    "code",
    [
        "other.Pot.fill(); f({ Pot: 1 }); 'Pot.fill'; // Pot.fill",
        "function f(Pot) { Pot.fill() }",
        "function f() { Pot.fill(); { var Pot = 1 } }",
        "Pot => Pot.fill",
        "for (const Pot of kinds) Pot.fill",
        "try {} catch ({ Pot }) { Pot.fill }",
        "{ class Pot {} Pot.fill() }",
        "function f<Pot>(pot: Pot) { pot.fill }",
        "{ const pot = new Pot() } pot.fill()",
        "let pot = new Pot(); pot = load(); pot.fill()",
        "const [pot] = Pot(); pot.fill",
        "function f(pot: Pot | Vase, pots: Pot[]) { pot.fill; pots.fill }",
        "class A extends Pot { f() { return function () { this.fill } } }",
        'import { Vase } from "./kiln"; Vase.fill',
    ],
)
def test_a_name_that_only_looks_alike(code):
    found = names(f'import {{ Pot }} from "kiln";\n{code}')
    assert "kiln.Pot" in found and not [each for each in found if "kiln" in each and "fill" in each]


def test_a_very_long_chain_costs_only_itself():
    assert "kiln.fire" in names(f'import * as k from "kiln"; k{".a()" * 3000};\nk.fire()')


@pytest.mark.parametrize(
    ("specifier", "path"), [("./pots.js", "pots.ts"), ("./pots.ts", "pots.ts"), ("./pots.cjs", "pots.cts")]
)
def test_a_value_is_followed_into_another_of_the_projects_files(specifier, path):
    files = {
        path: b'import { Pot } from "kiln"; export const pot = new Pot()',
        "app.ts": f'import {{ pot }} from "{specifier}"; pot.fill()'.encode(),
    }
    assert [each.steps for each in TypeScriptApi.uses(files)("app.ts")] == [("Pot", "()", "fill")]
