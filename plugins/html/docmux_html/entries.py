"""API entries and defined terms: each becomes a section that its name finds."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docmux_html.inline import classes_of, code_text, is_own_id

_DOTTED = re.compile(r"[\w.]+")
_RUST_MEMBER = re.compile(
    r"(?:(?:ty)?method|associatedtype|associatedconstant|variant|structfield)\.(\w+)(?:-\d+)?"
)
_LANGUAGES = {"py": "python", "c": "c", "cpp": "cpp", "js": "js"}


@dataclass(frozen=True)
class ApiEntry:
    name: str
    """Empty for a term that is words, as in a glossary."""
    signature: str = ""
    language: str = ""


def term_entry(terms: list[LexborNode]) -> ApiEntry | None:
    """The entry of the `<dt>`s that share one definition. Without an id they stay plain terms."""
    term = next((each for each in terms if is_own_id(each.id or "")), None)
    if term is None or "label" in classes_of(term):
        return None
    signature = "\n".join(" ".join(code_text(each).split()) for each in terms)
    if short := term.css_first(".sig-name, .descname"):
        domains = classes_of(term.parent) if term.parent else []
        language = next((_LANGUAGES[name] for name in domains if name in _LANGUAGES), "")
        return ApiEntry(_sphinx_name(term, short.text().strip(), language), signature, language)
    code = term.css_first(".function, .varname") or term.css_first("code")
    name = " ".join(code.text().split()) if code else ""
    return ApiEntry(name, signature) if name and signature.startswith(name) else ApiEntry("")


def _sphinx_name(term: LexborNode, short: str, language: str) -> str:
    """An object's full name. That is its id, except for options and the like, whose ids have a prefix, and in C++."""
    name = term.id or ""
    if language == "c":
        name = name.removeprefix("c.")
    if _DOTTED.fullmatch(name) and name.endswith(short):
        return name
    owner = term.css_first(".sig-prename") if language == "cpp" else None
    return (owner.text().strip() if owner else "") + short


def heading_entry(node: LexborNode, crate: str) -> ApiEntry | None:
    """The entry of a heading of mkdocstrings or rustdoc. `crate` is what `crate_path` gives for the page."""
    classes = classes_of(node)
    if "doc-heading" in classes and _DOTTED.fullmatch(node.id or ""):
        code = node.css_first("code.highlight")
        return ApiEntry(node.id or "", " ".join(code.text().split()) if code else "", "python")
    if not crate:
        return None
    if node.tag == "h1":
        return ApiEntry(crate)
    holder = node.parent if "code-header" in classes else node
    if holder and (member := _RUST_MEMBER.fullmatch(holder.id or "")):
        return ApiEntry(f"{crate}::{member[1]}", code_text(node).strip(), "rust")
    return None


def crate_path(tree: LexborHTMLParser) -> str:
    """What a rustdoc page is about, such as `std::vec::Vec`. Its title is "Vec in std::vec - Rust"."""
    title = tree.css_first("title")
    found = re.fullmatch(r"(?:(\S+) in )?(\S+) - Rust", title.text()) if title else None
    if not found or not tree.css_first("body.rustdoc"):
        return ""
    return f"{found[2]}::{found[1]}" if found[1] else found[2]
