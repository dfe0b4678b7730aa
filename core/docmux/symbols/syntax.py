"""Helpers for tree-sitter's trees.

Its grammars are used, and not `ast`, as a package may be written for a newer Python than docmux runs on.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from docmux.paging import clip

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_VALUE = 300
MAX_SIGNATURE = 4_000
NO_KEYWORD = "\ue000"
"""Put after a word that a grammar would take for a keyword. It is never shown."""

_MAY_HOLD_A_COMMENT = re.compile(rb"#|//|/\*|\\")
_STRING_OR_GAP = re.compile(
    r"""("[^"\n]*"|'[^'\n]*')|,\s*\n\s*(?=[)\]>])|(?<=[(\[<])(?<!<<)\s+|\s++(?=[)\]])|\n\s*+(?=>)|(\s+)"""
)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode().replace(NO_KEYWORD, "") if node else ""


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))


def lines_of(node: Node) -> tuple[int, int]:
    return node.start_point[0] + 1, node.end_point[0] + 1


def descendants(node: Node, *types: str) -> Iterator[Node]:
    """The outermost nodes of these types, in order."""
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in types:
            yield node
        else:
            pending += reversed(node.named_children)


def one_line(node: Node, end: int | None = None, edits: Iterable[tuple[Node, str]] = ()) -> str:
    """A node's code up to the byte `end`, without comments, and with other text for the nodes in `edits`."""
    code = (node.text or b"")[: None if end is None else end - node.start_byte]
    changes = list(edits)
    if _MAY_HOLD_A_COMMENT.search(code):
        changes += [(comment, "") for comment in _comments(node, node.start_byte + len(code))]
    pieces, position = [], 0
    for part, replacement in sorted(changes, key=lambda change: change[0].start_byte):
        if (start := part.start_byte - node.start_byte) >= position:
            pieces += [code[position:start].decode(), replacement]
            position = part.end_byte - node.start_byte
    joined = "".join([*pieces, code[position:].decode()]).replace(NO_KEYWORD, "")
    return clip(_STRING_OR_GAP.sub(lambda m: m[1] or (" " if m[2] else ""), joined).strip(), MAX_SIGNATURE)


def _comments(node: Node, end: int) -> Iterator[Node]:
    for child in node.named_children:
        if child.start_byte < end:
            yield from descendants(child, "comment", "line_comment", "block_comment", "line_continuation")


def syntax_problem(node: Node) -> str:
    """Where the first thing is that the grammar could not read, if there is any."""
    if not node.has_error:
        return ""
    # The Python grammar stumbles over a type parameter's default, but nothing is lost by that.
    faulty = [child for child in node.children if child.has_error and child.type != "type_parameter"]
    if node.is_error or not node.children:
        return (
            f"line {lines_of(node)[0]}: the syntax is not understood, so definitions near it may be missing"
        )
    return next(filter(None, map(syntax_problem, faulty)), "")
