"""What an item's attributes and doc comments say."""

import re
from dataclasses import dataclass, field
from textwrap import dedent
from typing import Any

from docmux import Symbol
from docmux_rust.conditions import conjuncts, split

INCLUDED = "\0"
"""Marks both ends of a path in a doc comment, where `include_str!` puts that file's text."""

_ATTRIBUTE = re.compile(r"([\w:]+)\s*(?:\((.*)\)|=\s*(.*))?", re.S)
_STRING = re.compile(r'r(#*)"(.*?)"\1|"((?>(?:[^"\\]++|\\.)*))"', re.S)
_ESCAPE = re.compile(r"\\(\n\s*|.)", re.S)
_ESCAPES = {"n": "\n", "t": "\t", '"': '"', "'": "'", "\\": "\\"}
_FLAGS = {
    "macro_export": "exported",
    "macro_pub": "public",
    "non_exhaustive": "open",
    "proc_macro": "procedural",
    "proc_macro_attribute": "procedural",
}
_INERT = re.compile(
    r"allow|warn|deny|forbid|expect|repr|must_use|inline|cold|track_caller|lang|fundamental|macro_\w*|pin|project\w*"
    r"|rustc_\w+|(?:rustfmt|clippy|diagnostic)::\w+"
)


@dataclass
class Attributes:
    lines: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    deprecated: str = ""
    since: str = ""
    is_dead: bool = False
    """Whether it is left out of every build that a dependent makes."""

    def add_comment(self, comment: str) -> None:
        if comment.startswith("//"):
            self.lines.append(comment[3:].rstrip("\n"))
        else:
            self.lines.append(re.sub(r"(?m)^\s*\*(?= |$)", "", comment[3:-2]))

    def add(self, attribute: str) -> None:
        """`attribute` is what lies between the square brackets."""
        if not (found := _ATTRIBUTE.fullmatch(attribute.strip())):
            return
        name, inside, value = found[1], found[2] or "", found[3] or ""
        if name == "cfg":
            self.require(inside)
        elif name == "cfg_attr":
            predicate, *attributes = split(inside) or [""]
            for each in attributes if conjuncts(predicate) is not None else ():
                # A `cfg` or a `doc(hidden)` that holds only in some builds is ignored.
                if not re.match(r"cfg\(|doc\(hidden", each):
                    self.add(each)
        elif name == "doc":
            self._add_doc(inside, value)
        elif name == "deprecated":
            since, note = _value(inside, "since"), _value(inside, "note") or _string(value)
            self.deprecated = f"Deprecated{since and f' since {since}'}{note and f': {note}'}"
        elif name == "stable":
            since = _value(inside, "since")
            self.since = "" if since == "1.0.0" else since
        elif name == "unstable":
            self.details["nightly"] = _value(inside, "feature")
        elif name in ("path", "rustc_doc_primitive"):
            self.details.setdefault(name, _string(value))
        elif name in ("derive", "derive_const"):
            self.details.setdefault("derives", []).extend(re.sub(r"\s", "", each) for each in split(inside))
        elif name == "proc_macro_derive":
            self.details |= {"procedural": True, "derive": split(inside)}
        elif name in _FLAGS:
            self.details[_FLAGS[name]] = True
        elif not _INERT.fullmatch(name):
            self.details["attribute"] = name  # It may be a macro, which may add members.

    def require(self, predicate: str) -> None:
        if (parts := conjuncts(predicate)) is None:
            self.is_dead = True
        elif parts:
            self.details["cfg"] = [*self.details.get("cfg", ()), *parts]

    def apply(self, symbol: Symbol) -> Symbol:
        text = dedent("\n".join(self.lines)).strip()
        symbol.text = "\n\n".join(filter(None, [text, symbol.text]))
        symbol.deprecated, symbol.since = self.deprecated or symbol.deprecated, self.since or symbol.since
        cfg = [*self.details.get("cfg", ()), *symbol.details.get("cfg", ())]
        symbol.details |= self.details | ({"cfg": cfg} if cfg else {})
        return symbol

    def _add_doc(self, inside: str, value: str) -> None:
        if "hidden" in split(inside):
            self.details["hidden"] = True
        elif re.match(r'(?:\w*::)*include_str!\s*\(\s*"', value):
            self.lines.append(f" {INCLUDED}{_string(value)}{INCLUDED}")
        elif _STRING.fullmatch(value):
            self.lines.append(" " + _string(value).removeprefix(" "))


def _value(arguments: str, key: str) -> str:
    return next((_string(each) for each in split(arguments) if re.match(rf"{key}\s*=", each)), "")


def _string(code: str) -> str:
    if not (found := _STRING.search(code)):
        return ""
    return found[2] or _ESCAPE.sub(lambda escape: _ESCAPES.get(escape[1], ""), found[3] or "")
