"""The names of other packages that one of a project's files uses, as far as that file alone can tell."""

import re
from collections import ChainMap
from dataclasses import dataclass, replace

from tree_sitter import Node

from docmux import Use, syntax
from docmux_go.language.grammar import (
    bare_type,
    first_result,
    imports_in,
    names_in,
    parts_of,
    receiver_of,
    tree_of,
    type_name,
)
from docmux_go.paths import assumed_name, exactly

_FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")
_SCOPES = (
    *("block", "if_statement", "for_statement", "expression_switch_statement", "select_statement"),
    *("expression_case", "default_case", "communication_case"),
)
_ELEMENT_FIELDS = {
    **dict.fromkeys(("slice_type", "array_type", "implicit_length_array_type"), "element"),
    **dict.fromkeys(("map_type", "channel_type"), "value"),
}


@dataclass(frozen=True)
class Foreign:
    """What some steps lead to from an import."""

    module: str
    steps: tuple[str, ...] = ()

    def then(self, step: str) -> "Foreign":
        return Foreign(self.module, (*self.steps, step))


@dataclass(frozen=True)
class Typed:
    """A value of a type that is written in this file, such as a slice or one of its own structs."""

    type: Node
    name: str = ""


Value = Foreign | Typed | None


def uses_in(data: bytes) -> list[Use]:
    tree = tree_of(data)
    imports = [(alias, path) for alias, path in imports_in(tree) if alias not in ("_", ".")]
    named = {alias: path for alias, path in imports if alias}
    unnamed = [path for alias, path in imports if not alias]
    named = {_likely_name(path): path for path in unnamed} | named
    reader = _Reader(tree, named)
    # Go allows no unused import, so one that seems unused has a name that its path does not show.
    unused = [path for path in unnamed if all(each.module != exactly(path) for each in reader.uses)]
    guessed = {name: path for path in unused for name in reader.unbound if name in re.sub(r"\W", "", path)}
    if not guessed and len(unused) == len(reader.unbound) == 1:
        guessed = dict.fromkeys(reader.unbound, unused[0])
    found = _Reader(tree, named | guessed).uses if guessed else reader.uses
    specs = (each for each in syntax.descendants(tree, "import_spec", "block") if each.type != "block")
    imported = [Use(exactly(syntax.field_text(each, "path")[1:-1]), (), _line(each)) for each in specs]
    return imported + sorted(found, key=lambda each: (each.line, len(each.steps)))


def _likely_name(path: str) -> str:
    # A module's path never ends in `/v1`, so such a folder is the package's name.
    return "v1" if path.endswith("/v1") else assumed_name(path)


def _line(node: Node) -> int:
    return node.start_point[0] + 1


class _Reader:
    def __init__(self, tree: Node, imports: dict[str, str]) -> None:
        self.uses: list[Use] = []
        self.unbound: set[str] = set()
        """The names before a dot that the file does not declare."""
        self._imports = {name: Foreign(exactly(path)) for name, path in imports.items()}
        self._scope: ChainMap[str, Value] = ChainMap({}, dict(self._imports))
        self._types: dict[str, Node | None] = {}
        self._methods: dict[tuple[str, str], Node] = {}
        for node in tree.named_children:
            name = syntax.field_text(node, "name")
            if node.type == "function_declaration":
                self._scope[name] = Typed(node)
            elif node.type == "method_declaration":
                self._methods[receiver_of(node), name] = node
            elif node.type == "type_declaration":
                for spec in parts_of(node):
                    self._declare_type(spec)
        # A function sees the variables that are declared below it too.
        for node in sorted(tree.named_children, key=lambda each: each.type in _FUNCTIONS):
            self._visit(node)

    def _declare_type(self, spec: Node) -> None:
        type = spec.child_by_field_name("type")
        # `type A pkg.B` has none of the methods of B.
        is_plain = spec.type == "type_alias" or not type_name(type)
        self._types[syntax.field_text(spec, "name")] = type if is_plain else None

    def _visit(self, node: Node | None) -> Value:
        """Note the uses in a node, and give its value."""
        if not node:
            return None
        field = node.child_by_field_name
        match node.type:
            case "identifier":
                return self._scope.get(syntax.text_of(node))
            case "selector_expression" | "qualified_type":
                return self._selected(node)
            case "call_expression":
                return self._called(node)
            case "composite_literal":
                return self._built(field("type"), field("body"))
            case "type_assertion_expression" | "type_conversion_expression":
                return self._converted(node)
            case "parenthesized_expression" | "literal_element" if parts_of(node):
                return self._visit(parts_of(node)[0])
            case "unary_expression":
                value, operator = self._visit(field("operand")), syntax.field_text(node, "operator")
                return self._element(value) if operator == "<-" else value
            case "index_expression":
                self._visit(field("index"))
                return self._element(self._visit(field("operand")))
            case "short_var_declaration" | "range_clause" | "receive_statement":
                self._assign(node)
            case "var_spec" | "const_spec" | "parameter_declaration" | "variadic_parameter_declaration":
                self._declare(node)
            case "type_switch_statement":
                self._switch(node)
            case kind if kind in _SCOPES or kind in _FUNCTIONS or kind in ("function_type", "method_elem"):
                self._scope = self._scope.new_child()
                self._visit_children(node)
                self._scope = self._scope.parents
                return Typed(node) if kind == "func_literal" else None
            case kind:
                if kind in ("type_spec", "type_alias") and len(self._scope.maps) > 2:
                    # It may hide a type of the file's, or be hidden by one of another function.
                    self._types[syntax.field_text(node, "name")] = None
                self._visit_children(node)
        return None

    def _visit_children(self, node: Node) -> None:
        pending = node.named_children[::-1]
        while pending:
            # A long sum is too deep for recursion.
            if (child := pending.pop()).type == "binary_expression":
                pending += child.named_children[::-1]
            elif child.named_child_count:
                self._visit(child)

    def _declare(self, node: Node) -> None:
        type = node.child_by_field_name("type")
        self._visit(type)
        values = [self._visit(each) for each in parts_of(node.child_by_field_name("value"))]
        if type:
            values = [] if node.type.startswith("variadic") else [self._instance(type)] * len(names_in(node))
        self._bind(names_in(node), values)

    def _assign(self, node: Node) -> None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        values = [
            self._visit(each)
            for each in (parts_of(right) if right and right.type == "expression_list" else [right])
        ]
        if node.type == "range_clause":
            is_channel = isinstance(values[0], Typed) and values[0].type.type == "channel_type"
            values = [self._element(values[0])] if is_channel else [None, self._element(values[0])]
        if any(each.type == ":=" for each in node.children):
            names = list(map(syntax.text_of, parts_of(left)))
            # One that this scope has already is only assigned to, and keeps its type.
            kept = {name: self._scope[name] for name in names if name in self._scope.maps[0]}
            self._bind(names, values)
            self._scope.update(kept)
        else:
            self._visit(left)

    def _bind(self, names: list[str], values: list[Value]) -> None:
        for number, name in enumerate(names):
            self._scope[name] = values[number] if number < len(values) else None

    def _switch(self, node: Node) -> None:
        self._scope = self._scope.new_child()
        self._visit(node.child_by_field_name("initializer"))
        self._visit(node.child_by_field_name("value"))
        for case in (each for each in node.named_children if each.type.endswith("_case")):
            types = [each for each in case.children_by_field_name("type") if each.is_named]
            value = self._instance(types[0]) if len(types) == 1 else None
            self._scope = self._scope.new_child({syntax.field_text(node, "alias"): value})
            self._visit_children(case)
            self._scope = self._scope.parents
        self._scope = self._scope.parents

    def _selected(self, node: Node) -> Value:
        start, *_, last = parts_of(node)
        name = syntax.text_of(last)
        is_name = start.type in ("identifier", "package_identifier")
        if is_name and syntax.text_of(start) not in self._scope and name[:1].isupper():
            self.unbound.add(syntax.text_of(start))
        value = self._scope.get(syntax.text_of(start)) if is_name else self._visit(start)
        if isinstance(value, Foreign):
            self.uses.append(Use(value.module, (*value.steps, name), _line(last)))
            return value.then(name)
        if not value:
            return None
        if method := self._methods.get((value.name, name)):
            return Typed(method)
        fields = parts_of(parts_of(value.type)[0]) if value.type.type == "struct_type" else []
        field = next((each for each in fields if name in _field_names(each)), None)
        return self._instance(field.child_by_field_name("type")) if field else None

    def _called(self, node: Node) -> Value:
        function = node.child_by_field_name("function")
        arguments = parts_of(node.child_by_field_name("arguments"))
        self._visit(node.child_by_field_name("type_arguments"))
        called = self._visit(function)
        if isinstance(called, Foreign) and function and function.type == "selector_expression":
            self._note_call(arguments)
        for each in arguments:
            self._visit(each)
        if function and function.type == "identifier" and function.text in (b"new", b"make") and arguments:
            return self._instance(arguments[0])
        if isinstance(called, Foreign):
            return called.then("()")
        return self._instance(first_result(called.type)) if called else None

    def _note_call(self, arguments: list[Node]) -> None:
        """Add a call's arguments to the last use. Another call, as the only argument, may stand for several."""
        plain = [each for each in arguments if each.type != "variadic_argument"]
        spreads = plain != arguments or [each.type for each in plain] == ["call_expression"]
        self.uses[-1] = replace(self.uses[-1], arguments=len(plain), spreads=spreads)

    def _converted(self, node: Node) -> Value:
        type, operand = node.child_by_field_name("type"), node.child_by_field_name("operand")
        self._visit(type)
        self._visit(operand)
        return self._instance(type)

    def _built(self, type: Node | None, body: Node | None, is_written: bool = True) -> Value:
        """A composite literal. One inside another may have a `type` that is not written there."""
        value, number = self._instance(type), len(self.uses)
        if is_written:
            self._visit(type)
        elements = parts_of(body)
        keyed = [parts_of(each) for each in elements if each.type == "keyed_element"]
        if isinstance(value, Foreign) and body:
            keys = {
                syntax.text_of(key): _line(key) for key, *_ in keyed if syntax.text_of(key).isidentifier()
            }
            use = Use(
                value.module, value.steps[:-1], _line(body), 0 if len(keyed) == len(elements) else None, keys
            )
            # It replaces the plain use that its type has just been noted as.
            is_noted = len(self.uses) > number and self.uses[number].steps == use.steps
            self.uses[number : number + is_noted] = [use]
        for element in elements:
            *key, item = parts_of(element) if element.type == "keyed_element" else [element]
            for each in key:
                self._visit(each)
            if (nested := parts_of(item)) and nested[0].type == "literal_value":
                self._built(_element_type(value), nested[0], is_written=False)
            else:
                self._visit(item)
        return value

    def _element(self, value: Value) -> Value:
        return self._instance(_element_type(value))

    def _instance(self, type: Node | None) -> Value:
        """A value of a type."""
        type, names = bare_type(type), list[str]()
        while type and type.type == "type_identifier":
            name = syntax.text_of(type)
            type = None if name in names else bare_type(self._types.get(name))
            names.append(name)
        if not type or type.type != "qualified_type":
            return type and Typed(type, "".join(names[:1]))
        package = self._imports.get(syntax.field_text(type, "package"))
        return package and package.then(syntax.field_text(type, "name")).then("()")


def _element_type(value: Value) -> Node | None:
    if isinstance(value, Typed) and value.type.type in _ELEMENT_FIELDS:
        return value.type.child_by_field_name(_ELEMENT_FIELDS[value.type.type])
    return None


def _field_names(field: Node) -> list[str]:
    return names_in(field) or [
        syntax.text_of(bare_type(field.child_by_field_name("type"))).rpartition(".")[2]
    ]
