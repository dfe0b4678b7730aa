"""Rust: its source as symbols, and the crates that a Cargo project builds with. Nothing is ever run."""

from docmux import Ecosystem, Language, hookimpl
from docmux_rust.facts import DEFINITION, FACTS

RUST = Language(
    "rust",
    (".rs",),
    "docmux_rust.language.api:RustApi",
    fence="rust",
    separator="::",
    facts=FACTS,
    definition=DEFINITION,
    needs=("tree_sitter", "tree_sitter_rust"),
)


@hookimpl
def docmux_languages() -> list[Language]:
    return [RUST]


@hookimpl
def docmux_ecosystems() -> list[Ecosystem]:
    return [Ecosystem("rust", ("Cargo.toml",), "docmux_rust.ecosystem.project:CargoProject")]
