"""The parts of an item's signature, as text."""

import re

from tree_sitter import Node

from docmux import syntax
from docmux_rust.language.grammar import name_of, path_of


def one_line(node: Node | None) -> str:
    return _tidy(syntax.one_line(node)) if node else ""


def reference_in(written: str) -> str:
    """The `&` or `&mut` that a type or a `self` starts with, if any."""
    found = re.match(r"&\s*(?:'\w+\s*)?(mut\b)?", written)
    return f"&{found[1] or ''}" if found else ""


def declaration(node: Node, body: Node | None) -> str:
    """An item up to its `body`, without attributes or `pub`."""
    has_attributes = b"#[" in (node.text or b"")[: body.start_byte - node.start_byte if body else None]
    edits = [(each, "") for each in syntax.descendants(node, "attribute_item")] if has_attributes else []
    edits = [each for each in edits if not body or each[0].start_byte < body.start_byte]
    return (
        _tidy(syntax.one_line(node, body.start_byte if body else None, edits))
        .removeprefix("pub ")
        .rstrip(";, ")
    )


def _tidy(code: str) -> str:
    # `syntax.one_line` takes the code between two lifetimes for a quoted string, and leaves its spaces.
    return " ".join(code.split())


def generics_of(node: Node) -> dict[str, list[str]]:
    """Its type parameters, each with its bounds."""
    listed = node.child_by_field_name("type_parameters")
    generics = {
        name_of(each): bounds_in(each.child_by_field_name("bounds"))
        for each in (listed.named_children if listed else ())
        if each.type == "type_parameter"
    }
    for clause in (each for each in node.children if each.type == "where_clause") if generics else ():
        for each in clause.named_children:
            generics.get(syntax.field_text(each, "left"), []).extend(
                bounds_in(each.child_by_field_name("bounds"))
            )
    return generics


def bounds_in(node: Node | None) -> list[str]:
    """The traits in a list of bounds, less lifetimes and `?Sized`."""
    bounds = (each for each in node.named_children if each.type != "lifetime") if node else ()
    return [
        "::".join(path_of(each)) or one_line(each) for each in bounds if not one_line(each).startswith("?")
    ]
