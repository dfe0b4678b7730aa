"""Rust's syntax trees."""

import re
from collections.abc import Iterator

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

from docmux import syntax

SMART_POINTERS = ("Box", "Arc", "Rc")

_RUST = Language(tree_sitter_rust.language())
# The grammar lacks some newer syntax, which the standard library is full of. No line is added or removed.
_REWRITES = [
    (b"const", re.compile(rb"\[const\] |~const |const (?=(?:unsafe )?(?:trait|impl)\b)"), b""),
    (b"const", re.compile(rb"(impl(?:<[^\n{]*>)? |\n *> )const (?=[\w:]++[ <\n])"), rb"\1"),
    (b"extern ", re.compile(rb"(?<=pub )type(?= \w+(?:<[^;=]*>)?;)"), b"struct"),
    (b"auto trait ", re.compile(rb"auto (?=trait )"), b""),
    (b"unsafe extern", re.compile(rb'unsafe (?=extern (?:"[\w-]+" )?\{)|(?<=pub )safe (?=fn|static)'), b""),
    (
        b"macro ",
        re.compile(rb"(?m)^( *+)(?:(pub)|pub\([\w: ]+\))? ?macro (\w+)(\([^{]*?\))?\s*\{"),
        rb"\1#[macro_\2] macro_rules! \3 { (\4) => {} } compile_error! {",
    ),
]
_WRAPPERS = ("reference_type", "generic_type", "generic_type_with_turbofish", "dynamic_type", "abstract_type")
_BUILT_IN = {"tuple_type": "tuple", "pointer_type": "pointer", "unit_type": "unit"}


def tree_of(data: bytes) -> Node:
    for sign, pattern, replacement in _REWRITES:
        if sign in data:
            data = pattern.sub(replacement, data)
    return Parser(_RUST).parse(data).root_node


def cleaned(data: bytes) -> bytes:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n").encode()


def path_of(node: Node | None) -> list[str]:
    """The steps of a path, or of the name of a type. Nothing if it has no plain one."""
    while node and node.type == "bounded_type":
        node = node.named_children[0]
    while node and node.type in (*_WRAPPERS, "generic_function"):
        node = next(filter(None, map(node.child_by_field_name, ("type", "trait", "function"))), None)
    if not node:
        return []
    if node.type in ("scoped_identifier", "scoped_type_identifier"):
        start = node.child_by_field_name("path")
        steps = path_of(start) if start else [""]
        return steps and [*steps, name_of(node)]
    if node.type == "array_type":
        return ["array" if node.child_by_field_name("length") else "slice"]
    if node.type in _BUILT_IN:
        return [_BUILT_IN[node.type]]
    text = syntax.text_of(node).removeprefix("r#").replace("$crate", "crate")
    return [text] if text.isidentifier() else []


def name_of(node: Node) -> str:
    return syntax.field_text(node, "name").removeprefix("r#")


def imports_in(node: Node | None, start: tuple[str, ...] = ()) -> Iterator[tuple[str, list[str], Node]]:
    """Each name that a `use` tree binds, or `*`, with its path and its node. An empty step is a leading `::`."""
    if not node or node.type.endswith("comment"):
        return
    if node.type == "use_list":
        for each in node.named_children:
            yield from imports_in(each, start)
    elif node.type == "scoped_use_list":
        steps = path_of(node.child_by_field_name("path"))
        yield from imports_in(node.child_by_field_name("list"), (*start, *steps))
    elif node.type == "use_wildcard":
        yield "*", [*start, *path_of(node.named_child(0) if node.named_child_count else None)], node
    elif steps := path_of(node.child_by_field_name("path") if node.type == "use_as_clause" else node):
        steps = list(start) if start and steps == ["self"] else [*start, *steps]
        yield syntax.field_text(node, "alias").removeprefix("r#") or steps[-1], steps, node
