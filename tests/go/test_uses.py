"""The names of other packages that a project's file uses."""

import pytest

from docmux import Use
from docmux_go.language.api import GoApi
from go.kilns import KILN


def uses(code, imports=f'"{KILN}"'):
    return list(GoApi.uses({"app.go": f"package app\nimport ({imports})\n{code}".encode()})("app.go"))


def names(code, **options):
    return {".".join([each.module, *each.steps]) for each in uses(code, **options)}


def test_calls_and_literals_have_their_arguments_and_lines():
    code = "func f() {\nkiln.New(1, 2).\nFill(all...)\n_ = []*kiln.Pot{{\nSize: 1}}\n_ = kiln.Lid{\nTight: true}\n}"
    assert uses(code) == [
        Use(KILN, (), 2),
        Use(KILN, ("New",), 4, 2),
        Use(KILN, ("New", "()", "Fill"), 5, 0, spreads=True),
        Use(KILN, ("Pot",), 6),
        Use(KILN, ("Pot",), 6, 0, {"Size": 7}),
        Use(KILN, ("Lid",), 8, 0, {"Tight": 9}),
    ]


@pytest.mark.parametrize(
    "code",
    [
        "func f(a, p *kiln.Pot) { p.Fill() }",
        "func f() { p, err := kiln.Pot(1); p.Fill() }",
        "func f() { p := &kiln.Pot{}; q := p; go func() { q.Fill() }() }",
        "func f() { p.Fill() }\nvar p = new(kiln.Pot)",
        "func f() { var p kiln.Pot[int]; p, err := g(); p.Fill() }",
        "type A struct{ b B }\ntype B struct{ p *kiln.Pot }\nfunc (a *A) f() { a.b.p.Fill() }",
        "type A struct{ *kiln.Pot }\nfunc (a A) f() { a.Pot.Fill() }",
        "type P = kiln.Pot\nfunc f(p P) { p.Fill() }",
        "func f() { p, _ := g(); p.Fill() }\nfunc g() (*kiln.Pot, error)",
        "type A struct{}\nfunc (A) g() kiln.Pot\nfunc f(a A) { a.g().Fill() }",
        "func f(all []kiln.Pot) { for _, p := range all { p.Fill() } }",
        "func f(m map[string]kiln.Pot) { m[k].Fill() }",
        "func f(x any) { if p, ok := x.(*kiln.Pot); ok { p.Fill() } }",
        "func f(x any) { switch p := x.(type) { case *kiln.Pot: p.Fill() } }",
        "func f(p kiln.Pot) { { p := 1 }; var g func(p int); _ = 1 + p.Fill }",
    ],
)
def test_a_value_whose_type_is_plain(code):
    assert f"{KILN}.Pot.().Fill" in names(code)


@pytest.mark.parametrize(
    "code",
    [
        'func f() { other.Fill(); _ = "kiln.Fill" } // kiln.Fill\nvar _ kiln.Pot',
        "func f(kiln Own) { kiln.Fill() }",
        "func f() { kiln := g(); kiln.Fill() }",
        "func f(p kiln.Pot) { for _, p := range all { p.Fill() } }",
        "func f() { _, err := kiln.New(); err.Fill() }",
        "func f(p ...kiln.Pot) { p.Fill() }",
        "type P kiln.Pot\nfunc f(p P) { p.Fill() }",
        "type P *kiln.Pot\ntype Q kiln.Pot[int]\nfunc f(p P, q Q) { p.Fill(); q.Fill() }",
        "func f(p kiln.Pot) {}\nfunc g() { p.Fill() }",
        "func f(p kiln.Pot) { switch p := x.(type) { case kiln.Pot, Own: p.Fill() } }",
    ],
)
def test_a_name_that_only_looks_alike(code):
    assert not [each for each in names(code) if "Fill" in each]


@pytest.mark.parametrize(
    ("alias", "path", "name"),
    [
        ("k", KILN, "k"),
        ("", "example.com/go-kiln/v2", "kiln"),
        ("", "example.com/kiln.v3", "kiln"),
        ("", "example.com/kiln/v1", "v1"),
        ("", "example.com/kiln-iterator/go", "kilniter"),
        ("", "example.com/oven", "kiln"),
    ],
)
def test_a_package_need_not_be_called_as_its_path_ends(alias, path, name):
    found = names(f"var a = {name}.Fire(errors.New())", imports=f'{alias} "{path}"; "errors"')
    assert found == {path, f"{path}.Fire", "errors/", "errors/.New"}
