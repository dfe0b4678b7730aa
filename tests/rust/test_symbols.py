import pytest

from docmux.symbols.facts import facts_in
from docmux_rust import RUST
from support import write

WRAPPERS = """
macro_rules! cfg_rt { ($($item:item)*) => { $( #[cfg(feature = "rt")] $item )* } }
macro_rules! cfg_test { ($($item:item)*) => { $( #[cfg(test)] $item )* } }
macro_rules! feature { (#![$meta:meta] $($item:item)*) => { $( #[cfg($meta)] $item )* } }
"""
LIBRARY = ".rustup/toolchains/stable-x86_64-unknown-linux-gnu/lib/rustlib"


def test_modules_offer_what_is_public_by_any_way(kiln):
    code = """
        mod a; #[path = "other/place.rs"] pub mod b;
        pub use a::{Oven as Stove, deep::*, Cone::*};
        pub(crate) fn shy() {}
        #[doc(hidden)] pub fn secret() {}
        #[cfg(test)] pub fn checked() {}
        cfg_if::cfg_if! { if #[cfg(unix)] { pub fn both() {} pub fn one() {} } else { pub fn both() {} } }
        include!("more.rs");
    """
    files = {
        "src/a.rs": "pub mod deep; pub struct Oven; pub enum Cone { Six }\n"
        "#[macro_export] macro_rules! heat { () => {} }",
        "src/a/deep/mod.rs": "pub use crate::*; pub fn fire() {} use std::fmt;",
        "src/other/place.rs": "pub use super::a::Oven;",
        "src/more.rs": "pub const HOT: u32 = 1200;",
    }
    app = kiln(code, files)
    assert app.members("kiln") == ["HOT", "Six", "Stove", "b", "both", "fire", "heat", "one"]
    assert app.find("kiln::b::Oven").place == app.find("kiln::Stove").place
    assert app.find("kiln::secret") and not app.find("kiln::shy") and not app.gaps("kiln")
    assert [app.find(f"kiln::{each}").condition for each in ("one", "both")] == ["Unix", ""]


def test_an_alias_has_its_own_impl_first(kiln):
    app = kiln("""pub struct Atom<T>(T);
pub type Flag = Atom<bool>;
pub type Count = Atom<u8>;
impl Flag { pub fn load(&self) -> bool {} }
impl Count { pub fn load(&self) -> u8 {} }
const _: () = {
    impl<T> Atom<T> { pub fn new() {} }
};""")
    assert [app.find(f"kiln::{each}::load").type for each in ("Flag", "Count")] == ["bool", "u8"]
    assert app.members("kiln::Count") == ["load", "new"]


def test_a_function_and_a_module_share_a_name(kiln):
    app = kiln("pub mod serve { pub fn serve(port: u16) {} pub struct Listener; } pub use serve::serve;")
    assert app.find("kiln::serve").signatures == ["fn serve(port: u16)"]
    assert app.find("kiln::serve::Listener")


def test_a_type_has_the_members_of_impls_traits_and_deref(kiln):
    code = """
mod far;
#[derive(Clone)]
pub struct Oven { pub door: u8, inner: Shelf }
impl Oven { pub fn new() -> Self {} fn private(&self) {} }
pub struct Shelf;
impl Shelf { pub fn load(&self) {} pub fn build() {} }
impl std::ops::Deref for Oven { type Target = Shelf; fn deref(&self) -> &Shelf {} }
pub trait Heat {
    /// Warms it.
    fn warm(&self);
    fn preheat(&self) {}
}
pub trait HeatExt { fn roast(&self) {} }
impl<T: Heat + ?Sized> HeatExt for T {}
"""
    far = "use crate::Oven as Kiln;\nimpl Kiln { pub fn far(&self) {} }"
    far += "\nimpl crate::Heat for Kiln { fn warm(&self) {} }"
    far += "\npub struct Oven;\nimpl self::Oven { pub fn alike(&self) {} }"
    app = kiln(code, {"src/far.rs": far})
    assert app.members("kiln::Oven") == ["door", "far", "load", "new", "preheat", "roast", "warm"]
    assert app.members("kiln::Shelf") == ["build", "load"]
    assert app.find("kiln::Oven::warm").text == "Warms it."
    assert app.find("kiln::Oven::clone") and not app.find("kiln::Shelf::clone")
    assert not app.gaps("kiln::Oven")


@pytest.mark.parametrize(
    ("code", "name", "cause"),
    [
        ("pub struct Oven;\nmethods!(Oven);", "kiln::Oven", "`methods!`"),
        ("pub struct Oven;\nimpl Oven { getters!(); }", "kiln::Oven", "`getters!`"),
        ("#[derive(Builder)] pub struct Oven;", "kiln::Oven", "derive(Builder)"),
        ("pub struct Oven;\nimpl mud::Wet for Oven {}", "kiln::Oven", "`Wet`"),
        ("pub struct Oven;\nfn f() {\n  impl Oven { pub fn a() {} }\n}", "kiln::Oven", "src/lib.rs"),
        ("pub type Oven = mud::Pit;", "kiln::Oven", "mud::Pit"),
        ("pub use mud::*;", "kiln", "`mud`"),
        ("generate!();", "kiln", "`generate!`"),
        ("pub fn a() {}\npub struct {{ ?", "kiln", "src/lib.rs"),
    ],
)
def test_what_may_be_missing_is_said(kiln, code, name, cause):
    assert cause in kiln(code, clay=None).gaps(name)


def test_features_come_through_wrappers_and_facades(kiln):
    code = """
cfg_rt! { mod run; pub use run::Runtime; }
cfg_test! { pub fn mock() {} }
feature! { #![feature = "fs"]
    pub fn read() {} }
pub use mud::*;
"""
    files = {"src/run.rs": "pub struct Runtime; impl Runtime { pub fn new() {} }"}
    clay = '#[cfg(feature = "wet")] pub fn throw() {}'
    app = kiln(WRAPPERS + code, files, clay, '["rt"]')
    assert app.members("kiln") == ["Runtime", "read", "throw"] and not app.gaps("kiln")
    assert app.find("kiln::Runtime::new").condition == "feature `rt`"
    assert app.remark("kiln::Runtime::new") == "The project has the feature."
    assert app.remark("kiln::read") == "Off in this project: `cargo add kiln -F fs`."
    assert app.remark("kiln::throw") == "Off in this project: `cargo add kiln -F wet`."
    assert (
        kiln(WRAPPERS + code, files, clay, '["full"]').remark("kiln::throw") == "The project has the feature."
    )


def test_a_macro_that_is_given_names_has_its_items_found(kiln):
    code = """pub struct Code(u16);
macro_rules! codes {
    ($( $(#[$doc:meta])* ($number:expr, $name:ident); )+) => {
        impl Code { $( $(#[$doc])* pub const $name: Code = Code($number); )+ }
    }
}
codes! {
    (200, OK);
    /// Not there.
    (404, GONE);
}
"""
    gone = kiln(code).find("kiln::Code::GONE")
    assert (gone.signatures, gone.text, gone.first_line) == (
        ["const GONE: Code = Code(404)"],
        "Not there.",
        10,
    )


@pytest.mark.parametrize(
    "save", [str.encode, lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()]
)
def test_text_reads_as_rustdoc_shows_it(kiln, save):
    code = """#![doc = include_str!("../README.md")]
/// See [`Oven`], [the door](crate::Oven::door) and `a[0]`.
///
/// ```no_run
/// # use kiln::*;
/// fire();
/// ```
///
/// [`Oven`]: struct@Oven
#[deprecated(since = "0.9.0", note = "use `bake`")]
pub fn fire() {}
"""
    app = kiln(save(code), {"README.md": save("Fires pots.\n")})
    fire = app.find("kiln::fire")
    assert fire.api.markdown(fire.text) == "See `Oven`, the door and `a[0]`.\n\n```rust\nfire();\n```"
    assert (fire.deprecated, fire.first_line) == ("Deprecated since 0.9.0: use `bake`", 11)
    assert app.find("kiln").text == "Fires pots."


def test_the_standard_library_has_a_prelude_and_primitives(kiln, home):
    assert "rustup toolchain install" in kiln("").installed.lacking["std"]
    assert "is not served" in kiln("").installed.lacking["Vec"]
    write(home / LIBRARY, {"multirust-channel-manifest.toml": '[pkg.rustc]\nversion = "1.90.0 (abc)"\n'})
    assert "rustup component add rust-src" in kiln("").installed.lacking["std"]
    library = {
        "std/src/lib.rs": "extern crate alloc as alloc_crate; pub use alloc_crate::vec;\n"
        "pub mod prelude { pub mod v1 { pub use crate::vec::Vec; } }",
        "core/src/lib.rs": 'include!("primitive_docs.rs");\nimpl<T> [T] { pub const fn len(&self) -> usize {} }',
        "core/src/primitive_docs.rs": '#[rustc_doc_primitive = "slice"]\nmod prim_slice {}',
        "alloc/src/lib.rs": "pub mod vec;",
        "alloc/src/vec.rs": "pub struct Vec<T>(T);\n"
        'impl<T> Vec<T> { #[stable(since = "1.5.0")] pub fn push(&self) {} }\n'
        "impl<T> const core::ops::Deref for Vec<T> { type Target = [T]; }",
    }
    write(home / LIBRARY / "src/rust/library", library)
    app = kiln("pub type Pots = Vec<u8>;")
    assert "rust 1.90.0" in app.versions
    assert app.find("Vec::push").since == "1.5.0"
    assert app.members("kiln::Pots") == app.members("std::vec::Vec") == ["len", "push"]


def test_code_says_its_messages_settings_and_defaults():
    code = """const LIMIT: usize = 512;
impl<T> Heat for Oven<T> {
    pub fn fire(&self) {
        // "this is no message"
        let cone = std::env::var("KILN_CONE");
        let hold = self.hold.unwrap_or(30);
        panic!(
            "the door is open, \\
             so shut it"
        );
    }
}
#[cfg(test)]
mod tests {
    const OTHER: u8 = 1;
}
"""
    facts = list(facts_in(RUST, code))
    assert [each.kind for each in facts] == ["constant", "setting", "default", "message"]
    assert (
        facts[-1].inside == "Oven::fire" and "door is open" in facts[-1].text and "shut it" in facts[-1].text
    )


def test_a_macro_that_serves_its_own_file_is_not_taken_for_another(kiln):
    files = {
        "src/a.rs": "macro_rules! methods { () => { pub fn wrong() {} } }\nmethods!();",
        "src/b.rs": "macro_rules! methods { () => { pub fn right() {} } }",
    }
    app = kiln("mod a;\n#[macro_use] mod b;\npub struct Oven;\nimpl Oven { methods!(); }", files)
    assert app.members("kiln::Oven") == ["right"]


@pytest.mark.parametrize(
    ("more", "lent"),
    [
        ("", ["count", "look", "peek", "take"]),
        ("impl std::ops::DerefMut for Oven {}", ["count", "drain", "look", "peek", "sort", "take"]),
    ],
)
def test_deref_lends_only_what_can_be_called(kiln, more, lent):
    app = kiln(
        """pub struct Oven; pub struct Shelf;
impl std::ops::Deref for Oven { type Target = Shelf; }
impl Shelf { pub fn count(&self) {} pub fn sort(&'a mut self) {} }
pub trait Write { fn flush(&mut self); fn drain(mut self) {} }
impl<'a> Write for &'a mut Shelf { fn flush(&mut self) {} }
pub trait Read { fn size(&self); fn take(self) {} }
impl Read for &Shelf { fn size(&self) {} }
pub trait ReadExt { fn skip(&self) {} }
impl<T: Read> ReadExt for T {}
pub trait Look { fn look(&self); fn peek(&self) {} }
impl Look for &Shelf { fn look(&self) -> Borrowed {} }
impl Look for Shelf { fn look(&self) -> Own {} }
pub struct Tray;
impl std::ops::Deref for Tray { type Target = &'static Shelf; }
"""
        + more
    )
    assert app.members("kiln::Oven") == lent
    assert app.find("kiln::Oven::look").type == "Own"
    assert app.find("kiln::Shelf::flush") and app.find("kiln::Shelf::size")
    assert app.members("kiln::Tray") == ["count", "look", "peek", "size", "skip", "take"]


@pytest.mark.parametrize(("platform", "file"), [("linux", "linux"), ("darwin", "apple"), ("win32", "stub")])
def test_the_definition_for_this_system_is_preferred(kiln, monkeypatch, platform, file):
    monkeypatch.setattr("sys.platform", platform)
    code = """cfg_if::cfg_if! {
    if #[cfg(target_os = "haiku")] { mod other; use other as sys; }
    else if #[cfg(target_vendor = "apple")] { mod apple; use apple as sys; }
    else if #[cfg(target_os = "linux")] { mod linux; use linux as sys; }
    else { mod stub; use stub as sys; }
}
pub use sys::Oven;
pub struct Door;
"""
    inner = "pub struct Oven;\nimpl Oven { pub fn heat() {} }\nimpl crate::Door { pub fn shut() {} }"
    app = kiln(code, {f"src/{each}.rs": inner for each in ("other", "apple", "linux", "stub")})
    assert {app.find(f"kiln::{each}").path for each in ("Oven::heat", "Door::shut")} == {f"src/{file}.rs"}


def test_a_last_branch_for_other_systems_has_its_condition(kiln, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    app = kiln("""cfg_if::cfg_if! {
    if #[cfg(feature = "fs")] { pub fn fire() -> Stub {} } else if #[cfg(unix)] { pub fn fire() -> Real {} }
}
cfg_if::cfg_if! { if #[cfg(unix)] {} else if #[cfg(windows)] {} else { pub fn odd() {} } }
#[cfg(not(target_os = "haiku"))] pub fn usual() {}""")
    assert app.find("kiln::fire").type == "Real"
    assert [app.find(f"kiln::{each}").condition for each in ("odd", "usual")] == ["not (Unix or Windows)", ""]


def test_a_module_that_others_stand_in_for_says_so(kiln, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    app = kiln("""cfg_if::cfg_if! {
    if #[cfg(unix)] { mod nix { pub mod a { pub fn fire() {} } } use self::nix as sys; }
    else { mod stub { pub mod a { pub fn fire() {} } } use self::stub as sys; }
}
pub use sys::a::fire;
#[cfg(unix)] pub mod only { pub fn fire() {} }""")
    assert app.find("kiln::only::fire").condition == "Unix"
    assert app.find("kiln::fire").condition == "Unix for this definition; other builds may have their own"
