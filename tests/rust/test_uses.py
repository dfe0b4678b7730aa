import pytest

from docmux_rust.language.api import RustApi


def used(code):
    return {
        "::".join((each.module, *each.steps)) for each in RustApi.uses({"main.rs": code.encode()})("main.rs")
    }


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("use kiln::{a::{self, Oven as O}}; fn f() { O::new(); }", "kiln::a::Oven::new"),
        ("use a::Oven; use kiln::a;", "kiln::a::Oven"),
        (
            "fn f() { kiln::Oven::new().heat::<u8>(1)?.load().await.shut(); }",
            "kiln::Oven::new::()::heat::()::?::load::()::await::shut",
        ),
        ("fn f() { let o = kiln::open().unwrap(); o.fire(); }", "kiln::open::()::?::fire"),
        ("fn f() { if let Ok(o) = kiln::open() { o.fire(); } }", "kiln::open::()::?::fire"),
        ('fn f(o: &Arc<kiln::Oven>) { println!("{}", o.door); }', "kiln::Oven::door"),
        ("struct S { o: kiln::Oven } impl S { fn f(&self) { self.o.fire(); } }", "kiln::Oven::fire"),
        ("#[derive(Debug, kiln::Fired)] struct S;", "kiln::Fired"),
        ("#[kiln::main(hot)] fn main() {}", "kiln::main"),
        ("use kiln::kiln; fn f() { kiln!(); kiln::bake!(1); }", "kiln::bake"),
        ("use kiln::prelude::*; fn f() { Oven::new(); }", "kiln::prelude::Oven::new"),
        ("use kiln::Oven; mod tests { use super::*; fn f() { Oven::new(); } }", "kiln::Oven::new"),
        ("impl kiln::Heat for S { fn warm(&self) {} }", "kiln::Heat::warm"),
        ("fn f(c: C) { match c { kiln::Cone::Six => {} } }", "kiln::Cone::Six"),
    ],
)
def test_uses_are_found(code, name):
    assert name in used(code)


@pytest.mark.parametrize(
    "code",
    [
        "fn f(o: kiln::Oven) { let o = other(); o.fire(); }",
        "fn f(o: kiln::Oven) { all.map(|o| o.fire()); for o in all { o.fire(); } }",
        "fn f(o: kiln::Oven) { match x { Some(o) => o.fire() } }",
        "fn f() { { let o: kiln::Oven = x; } o.fire(); }",
        "use kiln::Oven; mod m { struct Oven; fn f() { Oven::fire(); } }",
        "use kiln::Oven; fn f<Oven>() { Oven::fire(); }",
        "mod kiln {} fn f() { kiln::fire(); }",
        "use kiln::*; fn fire() {} fn f() { fire(); }",
        'fn f() { "kiln::fire()"; } // kiln::fire()',
    ],
)
def test_a_name_that_looks_alike_is_no_use(code):
    assert not [each for each in used(code) if each.endswith("fire")]


@pytest.mark.parametrize("half_typed", ["match a { => 1 }", "if let = a {}"])
def test_a_pattern_with_no_name_costs_no_other_use(half_typed):
    assert "kiln::fire" in used(f"fn f() {{ {half_typed} kiln::fire(); }}")


def test_calls_and_literals_have_their_arguments_and_lines():
    code = b"fn f() {\n kiln::Load {\n cone: 6,\n hold, ..rest }\n .fire(1, 2); }"
    literal, call = RustApi.uses({"main.rs": code})("main.rs")
    assert (literal.line, literal.keywords, literal.spreads) == (2, {"cone": 3, "hold": 4}, True)
    assert (call.steps, call.line, call.arguments) == (("Load", "fire"), 5, 2)


def test_a_chain_is_followed_through_self_results_and_futures(kiln):
    code = """pub struct Oven; pub struct Log { pub peak: u32 }
impl Oven {
    pub fn new() -> Self {}
    pub fn heat(&mut self) -> std::io::Result<&mut Self> {}
    pub async fn fire(self) -> Result<Box<Log>, Error> {}
}"""
    *_, use = RustApi.uses({"main.rs": b"fn f() { kiln::Oven::new().heat()?.fire().await?.peak; }"})(
        "main.rs"
    )
    symbol = kiln(code).find(use.module)
    for step in use.steps:
        symbol = symbol.api.result(symbol) if step == "()" else symbol.api.member(symbol, step)
    assert symbol.signatures == ["peak: u32"]
