"""What each name in a project's file is bound to, scope by scope, and where names are read."""

from dataclasses import dataclass, field
from typing import Literal

from tree_sitter import Node

from docmux import syntax

_FUNCTION_EXPRESSIONS = frozenset({"function_expression", "generator_function"})
FUNCTIONS = _FUNCTION_EXPRESSIONS | {
    *("function_declaration", "generator_function_declaration", "arrow_function", "method_definition"),
    *("function_signature", "method_signature", "abstract_method_signature", "call_signature"),
    *("construct_signature", "function_type", "constructor_type"),
}
_NAMED_INSIDE = _FUNCTION_EXPRESSIONS | {"class", "index_signature"}
"""The name of one of these is known only inside it."""
_EMPTY_DECLARATIONS = ("variable_declarator", "public_field_definition")
CLASSES = frozenset({"class_declaration", "abstract_class_declaration", "class"})
_TYPES = frozenset({"interface_declaration", "type_alias_declaration", "enum_declaration", "internal_module"})
_BLOCKS = frozenset(
    {"statement_block", "for_statement", "for_in_statement", "catch_clause", "switch_body", "index_signature"}
)
_READS = frozenset(
    {
        *("identifier", "type_identifier", "shorthand_property_identifier", "member_expression"),
        *("nested_type_identifier", "subscript_expression", "call_expression", "new_expression"),
        *("jsx_opening_element", "jsx_self_closing_element", "satisfies_expression", "as_expression"),
    }
)


@dataclass(eq=False)
class Scope:
    node: Node
    outer: "Scope | None"
    names: dict[str, "Binding"] = field(default_factory=dict)
    fields: dict[str, "Binding"] = field(default_factory=dict)
    """A class's own members."""

    def find(self, name: str) -> "Binding | None":
        scope: Scope | None = self
        while scope and name not in scope.names:
            scope = scope.outer
        return scope.names[name] if scope else None

    def around(self, kinds: frozenset[str]) -> "Scope":
        """The nearest of these kinds, or else the file's."""
        scope = self
        while scope.outer and scope.node.type not in kinds:
            scope = scope.outer
        return scope

    def owning_class(self) -> "Scope | None":
        """The class that `this` is an instance of. A plain function has a `this` of its own."""
        scope = self.around(CLASSES | (FUNCTIONS - {"arrow_function"}))
        is_method = scope.node.parent and scope.node.parent.type == "class_body"
        found = scope.outer if is_method else scope
        return found if found and found.node.type in CLASSES else None


@dataclass(eq=False)
class Binding:
    how: Literal["import", "value", "type", "function", "class", "unknown"]
    node: Node
    """The module's name, the expression, the annotation or the declaration."""
    scope: Scope
    steps: tuple[str, ...] = ()
    """The members of that which it takes, as in `{ a: { b } }`."""


class FileScopes:
    """One walk of a file's tree, and what it finds."""

    def __init__(self, tree: Node) -> None:
        self.reads: list[tuple[Node, Scope]] = []
        self.taken: list[tuple[Node, Binding]] = []
        """Each name that is imported, passed on or destructured."""
        self.literals: list[tuple[Node, Binding]] = []
        """Each value that has an annotation."""
        self.classes: list[Scope] = []
        self._bound: set[int] = set()
        self._assigned: list[tuple[Node, Node, Scope]] = []
        self.top = Scope(tree, None)
        pending = [(tree, self.top)]
        while pending:
            node, scope = pending.pop()
            if inner := self._visit(node, scope):
                pending += [(each, inner) for each in reversed(node.named_children)]
        for target, value, scope in self._assigned:
            self._assign(target, value, scope)

    def _visit(self, node: Node, scope: Scope) -> Scope | None:
        """Note what a node binds or reads. Gives the scope of its children, or None if they are of no interest."""
        kind = node.type
        if kind in _READS and node.id not in self._bound:
            self.reads.append((node, scope))
        elif kind in FUNCTIONS or kind in CLASSES or kind in _TYPES or kind in _BLOCKS:
            return self._open(node, scope)
        elif kind in ("import_statement", "export_statement") and self._import(node, scope):
            return None
        elif kind == "variable_declarator":
            is_hoisted = node.parent and node.parent.type == "variable_declaration"
            holder = scope.around(FUNCTIONS) if is_hoisted else scope
            self._bind(node.child_by_field_name("name"), self._declared(node, scope), holder)
        elif kind in ("required_parameter", "optional_parameter"):
            pattern = node.child_by_field_name("pattern")
            binding = self._declared(node, scope, is_fixed=False)
            self._bind(pattern, binding, scope)
            if node.children[0].type in ("accessibility_modifier", "readonly") and scope.outer:
                scope.outer.fields[syntax.text_of(pattern)] = binding
        elif kind == "public_field_definition":
            scope.fields[syntax.field_text(node, "name")] = self._declared(node, scope)
        elif kind in ("type_parameter", "mapped_type_clause", "infer_type"):
            named = node.child_by_field_name("name") or node.named_child(0)
            self._bind(named, Binding("unknown", node, scope), scope)
        elif kind == "assignment_expression":
            left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
            self._assigned += [(left, right, scope)] if left and right else []
        return None if kind == "jsx_closing_element" else scope

    def _open(self, node: Node, scope: Scope) -> Scope:
        kind, inner = node.type, Scope(node, scope)
        if kind in CLASSES:
            self.classes.append(inner)
        if named := node.child_by_field_name("name"):
            value = node.child_by_field_name("value")
            binding = Binding("class" if kind in CLASSES else "function", node, inner)
            if kind in _TYPES:
                binding = Binding("type", value, inner) if value else Binding("unknown", node, inner)
            if kind == "interface_declaration":
                binding = Binding("type", node, inner)
            if "method" in kind:
                scope.fields[syntax.text_of(named)] = binding
            else:
                self._bind(named, binding, inner if kind in _NAMED_INSIDE else scope)
        declares = "left" if node.child_by_field_name("kind") else "parameter"
        self._bind(node.child_by_field_name(declares), Binding("unknown", node, inner), inner)
        return inner

    def _declared(self, node: Node, scope: Scope, is_fixed: bool = True) -> Binding:
        """What a declaration binds to: its type, or else its value. A parameter's default is not a fixed value."""
        typed, value = node.child_by_field_name("type"), node.child_by_field_name("value")
        if typed:
            binding = Binding("type", typed, scope)
            self.literals += [(value, binding)] if value else []
            return binding
        return Binding("value", value, scope) if value and is_fixed else Binding("unknown", node, scope)

    def _bind(self, pattern: Node | None, binding: Binding, holder: Scope) -> None:
        pending = [(pattern, binding)]
        for node, given in pending:
            if not node:
                continue
            kind = node.type
            if kind in ("shorthand_property_identifier_pattern", "pair_pattern"):
                key = node.child_by_field_name("key") or node
                how = "unknown" if key.type == "computed_property_name" else given.how
                given = Binding(how, given.node, given.scope, (*given.steps, unquoted(key)))
                self.taken.append((key, given))
            if kind in ("identifier", "type_identifier", "shorthand_property_identifier_pattern"):
                name = syntax.text_of(node)
                old = holder.names.get(name)
                # A type often has the name of a value.
                if not (old and kind == "type_identifier"):
                    holder.names[name] = (
                        Binding("unknown", node, holder) if old and old.how == "value" else given
                    )
                self._bound.add(node.id)
            elif kind in ("pair_pattern", "assignment_pattern", "object_assignment_pattern"):
                pending.append(
                    (node.child_by_field_name("value" if kind == "pair_pattern" else "left"), given)
                )
            elif kind in ("object_pattern", "array_pattern", "rest_pattern"):
                inner = given if kind != "array_pattern" else Binding("unknown", node, holder)
                pending += [(each, inner) for each in node.named_children]

    def _import(self, statement: Node, scope: Scope) -> bool:
        """Note the names that a statement takes from another module. Gives whether it has such a module."""
        is_import = statement.type == "import_statement"
        source = statement.child_by_field_name("source")
        source = source or (next(syntax.descendants(statement, "string"), None) if is_import else None)
        if not source:
            return False
        self.taken.append((source, Binding("import", source, scope)))
        for node in syntax.descendants(statement, "import_specifier", "export_specifier", "identifier"):
            named = node.child_by_field_name("name")
            is_default = node.parent and node.parent.type == "import_clause"
            steps = (unquoted(named),) if named else ("default",) if is_default else ()
            binding = Binding("import", source, scope, steps)
            self.taken += [(node, binding)] if steps else []
            if is_import:
                scope.names[syntax.text_of(node.child_by_field_name("alias") or named or node)] = binding
        return True

    def _assign(self, target: Node, value: Node, scope: Scope) -> None:
        """Note an assignment. A name with no annotation is known only if it is given a single value."""
        old = None
        if target.type == "identifier":
            old = scope.find(syntax.text_of(target))
        elif syntax.field_text(target, "object") == "this" and (owner := scope.owning_class()):
            old = owner.fields.setdefault(
                syntax.field_text(target, "property"), Binding("unknown", target, scope)
            )
        if not old or old.how == "type" or value.type in ("null", "undefined"):
            return
        is_empty = old.how == "unknown" and (old.node == target or old.node.type in _EMPTY_DECLARATIONS)
        is_first = is_empty or (old.how == "value" and old.node.type in ("null", "undefined"))
        old.how, old.node, old.scope = "value" if is_first else "unknown", value, scope


def unquoted(node: Node | None) -> str:
    return syntax.text_of(node).strip("\"'")
