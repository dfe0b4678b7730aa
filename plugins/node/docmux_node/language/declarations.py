"""One TypeScript declaration as a definition, with its members."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from docmux import clip
from docmux_api.package import Definition
from docmux_api.syntax import descendants, field_text, lines_of, one_line, text_of

MAX_TYPE = 800
MAX_TYPE_PARAMETERS = 200

_WITH_BODY = ("class_declaration", "abstract_class_declaration", "interface_declaration", "enum_declaration")
_EXTENDS = ("extends_clause", "extends_type_clause")
_METHODS = ("method_signature", "abstract_method_signature", "method_definition")
_NAMELESS = ("call_signature", "construct_signature", "index_signature")
_TYPE_NAMES = ("type_identifier", "nested_type_identifier", "identifier", "member_expression")
_HIDDEN = re.compile(r"(?:^|\s)@(?:internal|private|hidden|ignore)\b")
_BUNDLER_SUFFIX = re.compile(r"(?<=[A-Za-z])\$\d\b")
_MARGIN = re.compile(r"^[ \t]*\*(?!\*) ?", re.M)
_MEMBER_NAME = re.compile(r"[^\W_][\w$-]*|\$[\w$]*")


def read(node: Node, statement: Node, path: str) -> Iterator[Definition]:
    """What a declaration defines, if anything. `statement` is the declaration with its `export` or `declare`."""
    new = Definition(
        "class", field_text(node, "name"), path, *lines_of(statement), text=comment_above(statement)
    )
    if node.type in _WITH_BODY and (body := node.child_by_field_name("body")):
        new.signatures = [_signature(node, end=body.start_byte)]
        header = (child for child in node.children if child != body)
        for clause in (each for child in header for each in descendants(child, *_EXTENDS)):
            new.bases += filter(None, map(_type_name, clause.named_children))
        _read_members(new, body)
        yield new
    elif node.type in ("function_signature", "function_declaration"):
        new.kind, new.signatures = "function", [_signature(node)]
        yield new
    elif node.type == "type_alias_declaration":
        _read_type(new, node, node.child_by_field_name("value"), "")
        yield new
    elif node.type in ("lexical_declaration", "variable_declaration"):
        for each in descendants(node, "variable_declarator"):
            variable = Definition(
                "variable", field_text(each, "name"), path, new.start, new.end, text=new.text
            )
            _read_type(variable, each, each.child_by_field_name("type"), f"{text_of(node.children[0])} ")
            yield variable


def merge(names: dict[str, Definition], new: Definition) -> Definition:
    """Add a definition. Overloads, and a type, value and namespace with one name, become one."""
    old = names.get(new.name)
    if not old or old.kind == "import":
        names[new.name] = new
        return new
    if old.kind == "namespace":
        old.kind, old.start, old.end = new.kind, new.start, new.end
    elif old.kind == new.kind == "function":
        old.end = new.end
    old.signatures += new.signatures
    old.bases += new.bases
    if old.text and new.text:
        old.further_texts.append(new.text)
    old.text = old.text or new.text
    for member in new.members.values():
        merge(old.members, member)
    return old


def comment_above(node: Node) -> str:
    """The text of the JSDoc comment that belongs to a node."""
    above = node.prev_sibling
    while above and above.type == "comment":
        if (comment := text_of(above)).startswith("/**"):
            return _MARGIN.sub("", comment[3:-2].rstrip("*")).strip()
        above = above.prev_sibling
    return ""


def _signature(node: Node, edits: Iterable[tuple[Node, str]] = (), end: int | None = None) -> str:
    return _BUNDLER_SUFFIX.sub("", one_line(node, end, [*edits, *_short_parameters(node)])).rstrip(";,")


def _short_parameters(node: Node) -> list[tuple[Node, str]]:
    """An edit that leaves only the names of type parameters whose bounds would bury the signature."""
    parameters = node.child_by_field_name("type_parameters")
    if not parameters or len(text_of(parameters)) <= MAX_TYPE_PARAMETERS:
        return []
    names = filter(None, (field_text(each, "name") for each in parameters.named_children))
    return [(parameters, f"<{', '.join(names)}>")]


def _type_name(node: Node) -> str:
    if node.type == "generic_type":
        return field_text(node, "name")
    return text_of(node) if node.type in _TYPE_NAMES else ""


def _read_type(new: Definition, node: Node, value: Node | None, keyword: str) -> None:
    """For a type alias or a variable: object types give it members, and named types bases."""
    parts, bodies = [value] if value else [], []
    while parts:
        part = parts.pop()
        if part.type in ("type_annotation", "intersection_type", "parenthesized_type"):
            parts += reversed(part.named_children)
        elif part.type == "object_type" and not any(descendants(part, "mapped_type_clause")):
            bodies.append(part)
        elif name := _type_name(part):
            new.bases.append(name)
    new.signatures = [clip(keyword + _signature(node, [(body, "{ ... }") for body in bodies]), MAX_TYPE)]
    for body in bodies:
        _read_members(new, body)


def _read_members(owner: Definition, body: Node) -> None:
    for node in body.named_children:
        if node.type == "comment" or text_of(node).startswith("private "):
            continue
        written = text_of(node) if node.type == "property_identifier" else field_text(node, "name")
        name = written.strip("\"'")
        text = comment_above(node)
        if _HIDDEN.search(text):
            continue
        if node.type in _NAMELESS or name == "constructor":
            owner.signatures.append(f"    {_signature(node)}")
            if text:
                owner.further_texts.append(text)
        elif _MEMBER_NAME.fullmatch(name):
            member = Definition("function", name, owner.path, *lines_of(node), [_signature(node)], text)
            if node.type not in _METHODS:
                member.kind, member.signatures = "variable", [clip(member.signatures[0], MAX_TYPE)]
                # Nested options are documented inside their type, and would be lost with its comments.
                if (typed := node.child_by_field_name("type")) and b"/**" in (typed.text or b""):
                    _read_type(member, node, typed, "")
            merge(owner.members, member)
