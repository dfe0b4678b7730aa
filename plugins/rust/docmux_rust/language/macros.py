"""What can be told of a macro from its text, as none is ever expanded."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from docmux import syntax

CONDITIONAL = ("cfg_if", "cfg_select")
MAKE_NOTHING = ("compile_error",)
TRANSPARENT = ("pin_project",)
"""Other crates' macros that pass their items on, and add nothing public."""

_ITEM = re.compile(
    r"(?m)^\s*+(?:pub\b|(?:unsafe )?impl\b|(?:mod|use|struct|enum|trait|type|macro_rules!) |\w+! ?[{(])"
)
_DEFINES = re.compile(r"(?m)\bpub\b(?!\()|:\s*(?:vis|item|tt)\b|^\s*+(?!macro_rules)\w+!")
_TAKES_ITEMS = re.compile(r".\s*(?:#!\[\$\w+:meta\]\s*)?(?:\$\(\s*)?\$(\w+)\s*:\s*item\s*(?:\)\s*[*+]\s*)?.")
_INNER_CALL = re.compile(r"(?m)^\s*(\w+)!\s*\{")


def has_items(code: str) -> bool:
    return bool(_ITEM.search(code))


def may_define(definition: str) -> bool:
    """Whether a call of it may add a public name to a module."""
    return bool(_DEFINES.search(definition))


def wrapping(pattern: str, body: str) -> tuple[str, list[str]] | None:
    """A sample item as a rule leaves it, and the macros that the rule passes it on to.

    None unless the rule does nothing but put attributes on items, as tokio's `cfg_rt!` does.
    """
    if not (taken := _TAKES_ITEMS.fullmatch(pattern)):
        return None
    before, *after = re.split(rf"\${taken[1]}\b", body)
    if len(after) != 1 or re.search(r"\w", after[0]):
        return None
    return _INNER_CALL.sub("", before).replace("$(", "") + "struct Item;", _INNER_CALL.findall(before)


def without_variables_in_paths(body: str) -> str:
    """The grammar takes a metavariable in most places, but not as any step of a path."""
    return re.sub(r"\$(?=(?!crate\b)\w+::)|(?<=::)\$", "", body)


def as_items(name: str, code: str) -> str:
    """A macro's arguments in the syntax of items, on the same lines."""
    if name == "bitflags":
        code = re.sub(r"\bstruct (\w+): \w+ \{", r"struct \1; impl \1 {", code)
        return re.sub(r"\bconst (\w+) =", r"pub const \1: Self =", code)
    return re.sub(r"\bstatic ref ", "static ", code)


def branches(tokens: Node) -> Iterator[tuple[str, Node]]:
    """The predicate and the brackets of each branch of a `cfg_if!` or `cfg_select!`."""
    earlier: list[str] = []
    head = ""
    for token in tokens.children[1:-1]:
        if token.type == "token_tree" and token.children[0].type == "{":
            own = re.sub(r"^(?:else)?(?:if)?(?:#\[cfg\((.*)\)\])?|_?=>$", r"\1", head.lstrip(","), flags=re.S)
            yield own or f"not(any({','.join(earlier)}))", token
            earlier.append(own)
            head = ""
        elif not token.type.endswith("comment"):
            head += syntax.text_of(token)
