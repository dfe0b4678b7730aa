"""Go's syntax trees."""

import re
from collections.abc import Iterator

import tree_sitter_go
from tree_sitter import Language, Node, Parser

from docmux import syntax

_GO = Language(tree_sitter_go.language())
# Since Go 1.26 `new` takes any expression, but the grammar wants a type. Spelt `New`, it parses as a call.
_NEW_OF_VALUE = re.compile(rb"new(?<![\w.]new)(?<!func new)(?<!\) new)\((?![\w.]+\))")
_WRAPPERS = ("pointer_type", "parenthesized_type", "generic_type", "type_elem")


def tree_of(data: bytes) -> Node:
    clean = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").encode() + b"\n"
    tree = Parser(_GO).parse(clean).root_node
    return Parser(_GO).parse(_NEW_OF_VALUE.sub(b"New(", clean)).root_node if tree.has_error else tree


def bare_type(node: Node | None) -> Node | None:
    """A type less its pointer, parentheses and type arguments."""
    while node and node.type in _WRAPPERS and (node.type != "type_elem" or node.named_child_count == 1):
        node = node.named_children[0]
    return node


def type_name(node: Node | None) -> str:
    """`Name` or `pkg.Name`. Empty for a type that has none, such as a slice."""
    node = bare_type(node)
    return syntax.text_of(node) if node and node.type in ("type_identifier", "qualified_type") else ""


def parts_of(node: Node | None) -> list[Node]:
    """Its named children, less comments."""
    return [each for each in node.named_children if each.type != "comment"] if node else []


def names_in(node: Node) -> list[str]:
    return [syntax.text_of(each) for each in node.children_by_field_name("name") if each.is_named]


def first_result(function: Node) -> Node | None:
    result = function.child_by_field_name("result")
    if result and result.type == "parameter_list":
        return next((each.child_by_field_name("type") for each in parts_of(result)), None)
    return result


def receiver_of(method: Node) -> str:
    declared = parts_of(method.child_by_field_name("receiver"))
    return type_name(declared[0].child_by_field_name("type")) if declared else ""


def imports_in(file: Node) -> Iterator[tuple[str, str]]:
    """Each import's alias, which may be empty, and its path."""
    for declaration in (each for each in file.named_children if each.type == "import_declaration"):
        for spec in syntax.descendants(declaration, "import_spec"):
            yield syntax.field_text(spec, "name"), syntax.field_text(spec, "path")[1:-1]
