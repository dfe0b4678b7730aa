"""One TypeScript declaration as a symbol, with its members, its parameters and the form of its type.

A form is what `types` needs of a type, as JSON. It is None for a type with no members, a name, or one of these:

    ["generic", name, arguments, written]   ["object", keys in `members`]   ["or", forms]    ["and", forms]
    ["mapped", keys, sign, value, written]  ["if", then, else, written]     ["typeof", name] ["keyof", form]
    ["at", form, key, written]              ["builtin", name]               ["text", value]  ["unknown", written]
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from tree_sitter import Node

from docmux import Symbol, clip, syntax
from docmux_node.language import jsdoc
from docmux_node.language.merging import CALL, INDEX, NEW, add_overload, add_text, store
from docmux_node.language.parsing.grammar import SyntaxTree, one_line

Form = Any
Edit = tuple[Node, bytes]
"""A part of a signature, and what is shown in its place."""
MAX_TYPE = 800
MAX_TYPE_PARAMETERS = 200
MAX_WRITTEN = 80
MAX_NESTING = 16

_WITH_BODY = {
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "class": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
}
_METHODS = frozenset({"method_signature", "abstract_method_signature", "method_definition"})
_NAMELESS = {"call_signature": CALL, "construct_signature": NEW, "index_signature": INDEX}
_NAMES = frozenset({"type_identifier", "nested_type_identifier", "identifier", "member_expression"})
_WRAPPERS = frozenset(
    {"type_annotation", "parenthesized_type", "readonly_type", "constraint", "default_type"}
)
_PREDEFINED: dict[str, Form] = {
    "string": ["builtin", "String"],
    "number": ["builtin", "Number"],
    "boolean": ["builtin", "Boolean"],
    **{name: ["unknown", name] for name in ("any", "unknown", "object")},
}
_PUBLIC_NAME = re.compile(r"[^\W_][\w$-]*|\$[\w$]*")
_NO_COMMENT = jsdoc.Comment("")


class Declarations:
    def __init__(self, tree: SyntaxTree, since: str) -> None:
        """`since` holds for all that the file declares."""
        self._tree, self._since = tree, since

    def read(self, node: Node, statement: Node) -> Iterator[Symbol]:
        """What a declaration defines, if anything. `statement` is the declaration with its `export` or `declare`."""
        tree, kind = self._tree, node.type
        if kind in ("lexical_declaration", "variable_declaration"):
            for each in syntax.descendants(node, "variable_declarator"):
                new, comment = self.new(tree.field(each, "name"), statement)
                self._read_value(new, each, each.child_by_field_name("type"), collapse=True)
                new.signatures[0] = f"{tree.text(node.children[0])} {new.signatures[0]}"
                yield _with_parameter_tags(new, comment)
        elif kind in ("function_signature", "function_declaration"):
            new, comment = self.new(tree.field(node, "name"), statement)
            self._read_function(new, node)
            yield _with_parameter_tags(new, comment)
        elif kind == "type_alias_declaration":
            new, comment = self._new_type(node, statement, "type")
            self._read_value(new, node, node.child_by_field_name("value"), collapse=True)
            new.type = ""
            yield _with_parameter_tags(new, comment)
        elif kind in _WITH_BODY and (body := node.child_by_field_name("body")):
            new, comment = self._new_type(node, statement, _WITH_BODY[kind])
            new.signatures = [self._signature(node, end=body.start_byte).rstrip()]
            new.details["form"] = self._object(new, body, is_own=True)
            self._read_bases(new, node)
            yield _with_parameter_tags(new, comment)

    def new(self, name: str, node: Node) -> tuple[Symbol, jsdoc.Comment]:
        """A variable with the lines of a node, and what its comment says."""
        new = Symbol(name, "variable", node.start_point[0] + 1, node.end_point[0] + 1, since=self._since)
        written = self._tree.comments.get(node.start_byte)
        if not written:
            return new, _NO_COMMENT
        comment = jsdoc.read(written.decode())
        new.text, new.default, new.deprecated = comment.text, comment.default, comment.deprecated
        new.since = comment.since or self._since
        return new, comment

    def _new_type(self, node: Node, statement: Node, keyword: str) -> tuple[Symbol, jsdoc.Comment]:
        new, comment = self.new(self._tree.field(node, "name") or "default", statement)
        new.kind, new.details["keyword"] = "class", keyword
        self._read_generics(new, node)
        return new, comment

    def _read_bases(self, new: Symbol, node: Node) -> None:
        forms = []
        for child in node.named_children:
            if child.type == "extends_type_clause":
                new.bases += map(self._tree.line, child.named_children)
                forms += [self._form(new, each, 1) for each in child.named_children]
            elif child.type == "class_heritage" and child.named_children[0].type == "extends_clause":
                clause = child.named_children[0]
                new.bases.append(self._tree.line(clause).removeprefix("extends").strip())
                arguments = clause.child_by_field_name("type_arguments")
                given = [self._form(new, each, 1) for each in arguments.named_children] if arguments else []
                forms.append(
                    ["generic", self._tree.field(clause, "value"), given, new.bases[-1][:MAX_WRITTEN]]
                )
        if forms:
            new.details["bases"] = forms

    def _read_generics(self, new: Symbol, node: Node) -> None:
        """Note each type parameter's bound and default."""
        if listed := node.child_by_field_name("type_parameters"):
            new.details["generics"] = {
                self._tree.field(each, "name"): [
                    self._form(new, each.child_by_field_name(part), 1) for part in ("constraint", "value")
                ]
                for each in listed.named_children
            }

    def _read_value(self, new: Symbol, node: Node, typed: Node | None, collapse: bool = False) -> None:
        """With `collapse`, its signature leaves out the object types whose members are listed anyway."""
        new.details["form"] = self._form(new, typed, 0)
        edits = _collapsing(typed) if typed and collapse and new.members else ()
        new.signatures.append(self._signature(node, edits, size=MAX_TYPE))
        if typed:
            new.type = self._tree.line(typed).removeprefix(":").strip()[:MAX_TYPE]
        elif value := node.child_by_field_name("value"):
            new.default = self._tree.line(value)[: syntax.MAX_VALUE]

    def _read_function(self, new: Symbol, node: Node) -> None:
        tree = self._tree
        new.kind, new.signatures = "function", [self._signature(node)]
        if result := node.child_by_field_name("return_type") or node.child_by_field_name("type"):
            new.type = tree.line(result).removeprefix(":").strip()[:MAX_TYPE]
        self._read_generics(new, node)
        listed = node.child_by_field_name("parameters")
        for each in listed.named_children if listed else ():
            pattern = tree.field(each, "pattern")
            if pattern and pattern != "this":
                name = pattern.removeprefix("...")
                parameter = self.new("options" if name.startswith(("{", "[")) else name, each)[0]
                parameter.kind, parameter.passing = "parameter", "position" if name == pattern else "rest"
                parameter.required = name == pattern and each.type == "required_parameter"
                parameter.since = "" if parameter.since == self._since else parameter.since
                self._read_value(parameter, each, each.child_by_field_name("type"))
                new.parameters.append(parameter)

    def _signature(
        self, node: Node, edits: Iterable[Edit] = (), end: int = 0, size: int = syntax.MAX_SIGNATURE
    ) -> str:
        """A declaration on one line, up to the byte `end`."""
        code, position, edited = self._tree.code, node.start_byte, b""
        listed = node.child_by_field_name("type_parameters")
        # Long bounds would bury the signature.
        if listed and listed.end_byte - listed.start_byte > MAX_TYPE_PARAMETERS:
            names = ", ".join(self._tree.field(each, "name") for each in listed.named_children)
            edits = [(listed, f"<{names}>".encode()), *edits]
        for part, replacement in edits:
            edited += code[position : part.start_byte] + replacement
            position = part.end_byte
        return clip(one_line(edited + code[position : end or node.end_byte]).rstrip(";,"), size)

    def _form(self, owner: Symbol, node: Node | None, depth: int) -> Form:
        """A type's form. The members of the object types in it are added to `owner`."""
        while node and (kind := node.type) in _WRAPPERS:
            node = node.named_child(0) if node.named_child_count else None
        if not node:
            return None
        tree = self._tree
        if kind in _NAMES:
            return tree.text(node)
        if kind == "predefined_type":
            return _PREDEFINED.get(tree.text(node))
        if kind == "literal_type":
            text = tree.text(node)
            if text in ("true", "false"):
                return _PREDEFINED["boolean"]
            return None if text in ("undefined", "null") else ["text", text.strip("\"'")]
        if kind in ("array_type", "tuple_type", "template_literal_type"):
            return ["builtin", "String" if kind == "template_literal_type" else "Array"]
        form = self._compound(owner, node, depth + 1) if depth < MAX_NESTING else None
        return form or ["unknown", self._written(node)]

    def _compound(self, owner: Symbol, node: Node, depth: int) -> Form:
        def form_of(field: str) -> Form:
            return self._form(owner, node.child_by_field_name(field), depth)

        match node.type:
            case "generic_type":
                given = [self._form(owner, each, depth) for each in node.named_children[-1].named_children]
                return ["generic", self._tree.field(node, "name"), given, self._written(node)]
            case "union_type" | "intersection_type":
                forms = [self._form(owner, each, depth) for each in _operands(node)]
                return ["or" if node.type == "union_type" else "and", [each for each in forms if each]]
            case "object_type":
                return self._mapped(owner, node, depth) or self._object(owner, node)
            case "function_type" | "constructor_type" if owner.kind == "parameter":
                return ["object", []]
            case "function_type" | "constructor_type":
                name = CALL if node.type == "function_type" else NEW
                call = Symbol(name, "function", *syntax.lines_of(node))
                self._read_function(call, node)
                call.details["inline"] = True
                return ["object", [store(owner.members, call.name, call)]]
            case "type_query":
                return ["typeof", self._tree.line(node.named_children[0]).partition("<")[0]]
            case "index_type_query":
                return ["keyof", self._form(owner, node.named_children[0], depth)]
            case "lookup_type":
                forms = [self._form(owner, each, depth) for each in node.named_children[:2]]
                return ["at", *forms, self._written(node)]
            case "conditional_type":
                if self._tree.field(node, "right") in ("any", "unknown"):
                    return form_of("consequence")
                return ["if", form_of("consequence"), form_of("alternative"), self._written(node)]
        return None

    def _mapped(self, owner: Symbol, body: Node, depth: int) -> Form:
        entry = body.named_child(0) if body.named_child_count == 1 else None
        clause = entry.named_child(0) if entry and entry.type == "index_signature" else None
        if not (entry and clause and clause.type == "mapped_type_clause"):
            return None
        if clause.child_by_field_name("alias"):
            return ["unknown", self._written(body)]
        sign, _, value = self._written(entry.named_children[-1]).partition(":")
        keys = self._form(owner, clause.child_by_field_name("type"), depth)
        return ["mapped", keys, sign, value.strip(), self._written(body)]

    def _object(self, owner: Symbol, body: Node, is_own: bool = False) -> Form:
        """`is_own` is for the body of a class or an interface, whose nameless members show in its signature."""
        keys: dict[tuple[str, bool], str] = {}
        for node in body.named_children:
            if not (found := self._member(node)):
                continue
            member, is_static = found
            if is_own and member.name in (CALL, NEW, INDEX):
                owner.signatures.append(f"    {member.signatures[0]}")
                notice = f"`{member.signatures[0]}`: {member.deprecated}"
                add_text(owner, clip(notice, syntax.MAX_SIGNATURE) if member.deprecated else member.text)
            if key := keys.get((member.name, is_static)):
                add_overload(owner.members[key], member)
            else:
                keys[member.name, is_static] = store(owner.members, member.name, member)
        if statics := [key for (_, is_static), key in keys.items() if is_static]:
            owner.details["statics"] = ["object", statics]
        return ["object", [key for (_, is_static), key in keys.items() if not is_static]]

    def _member(self, node: Node) -> tuple[Symbol, bool] | None:
        """A member that users can reach, and whether it is static."""
        tree, kind = self._tree, node.type
        if kind in _NAMELESS:
            member, comment = self.new(_NAMELESS[kind], node)
            self._read_function(member, node)
            return _with_parameter_tags(member, comment), False
        named = node if kind in ("property_identifier", "string") else node.child_by_field_name("name")
        if not named:
            return None
        modifiers = tree.code[node.start_byte : named.start_byte].split()
        name = tree.text(named).strip("\"'")
        if b"private" in modifiers or named.type == "private_property_identifier":
            return None
        is_constructor = name == "constructor" and kind in _METHODS
        member, comment = self.new(NEW if is_constructor else name, node)
        member.required = not tree.code.startswith(b"?", named.end_byte)
        if kind not in _METHODS:
            typed = node.child_by_field_name("type")
            self._read_value(member, node, typed)
            # Nested options are listed as members, with their comments.
            if typed and member.members and any(each.text for each in member.members.values()):
                member.signatures = [self._signature(node, _collapsing(typed), size=MAX_TYPE)]
        elif b"get" in modifiers or b"set" in modifiers:
            self._read_value(member, node, node.child_by_field_name("return_type"))
        else:
            self._read_function(member, node)
        if not is_constructor and (comment.is_hidden or not _PUBLIC_NAME.fullmatch(name)):
            member.details["hidden"] = True
        return _with_parameter_tags(member, comment), is_constructor or b"static" in modifiers

    def _written(self, node: Node) -> str:
        """The start of a type's text, to name it by."""
        end = min(node.end_byte, node.start_byte + 3 * MAX_WRITTEN)
        return clip(one_line(self._tree.code[node.start_byte : end]), MAX_WRITTEN)


def _with_parameter_tags(symbol: Symbol, comment: jsdoc.Comment) -> Symbol:
    """Give each `@param` to its parameter, or to an option that is written in place. Any other stays in the text."""
    if not comment.parameters:
        return symbol
    call = symbol.members.get(CALL) or symbol.members.get(NEW) or symbol
    by_name = {each.name: each for each in (*call.parameters, *symbol.parameters)}
    tagged = [name for name in comment.parameters if "." not in name]
    # A tag often has another name than the parameter in its place, and a destructured one has none.
    for name, parameter in zip(tagged, call.parameters, strict=False):
        if parameter.name not in tagged and len(tagged) <= len(call.parameters):
            by_name.setdefault(name, parameter)
    for name, (text, default) in comment.parameters.items():
        first, _, option = name.partition(".")
        found = by_name.get(first)
        if found and option:
            found = found.members.get(option)
        if found:
            found.text, found.default = found.text or text, found.default or default
        elif text:
            symbol.text = f"{symbol.text}\n\n@param {name} {text}".lstrip()
    return symbol


def _operands(node: Node) -> list[Node]:
    """The operands of a union or an intersection, which the grammar nests once for each."""
    kind, found = node.type, []
    while node.type == kind and node.named_child_count:
        node, *others = node.named_children
        found += others
    return [node, *reversed(found)]


def _collapsing(node: Node) -> Iterator[Edit]:
    """The edits that empty the object types that a type is made of, unless it is a choice among them."""
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in ("type_annotation", "intersection_type", "parenthesized_type"):
            pending += reversed(node.named_children)
        elif node.type == "object_type" and any(
            each.child_by_field_name("name") for each in node.named_children
        ):
            yield node, b"{ ... }"
