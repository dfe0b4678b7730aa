"""The scopes of a project's file: what each binds, and where names are read."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from tree_sitter import Node

from docmux_python.language.nodes import field_text, last_name, parts_of, text_of

_COMPREHENSIONS = frozenset(
    {"list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"}
)
_LEAVES = frozenset({"comment", "integer", "float", "none", "true", "false", "string_content", "dotted_name"})


@dataclass(eq=False)
class Binding:
    how: Literal["import", "value", "type", "function", "class", "self", "cls", "unknown"]
    node: Node
    """The import's name, the value, the annotation or the definition."""
    scope: "Scope"
    """Where `node` is read. For a class, `self` and `cls`, that of the class's body."""
    block: Node | None = None
    """The block for whose rest it is sure to have run."""
    module: str = ""
    name: str = ""


@dataclass(eq=False)
class Scope:
    kind: Literal["module", "class", "function"]
    node: Node
    outer: "Scope | None" = None
    names: dict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))
    """A class's also has what its methods set on `self`."""
    passed_up: set[str] = field(default_factory=set)
    """Its `global` and `nonlocal` names."""

    def holder(self, name: str) -> "Scope | None":
        """The scope that a name which is read here belongs to."""
        scope: Scope | None = self
        while scope:
            if (
                name in scope.names
                and name not in scope.passed_up
                and (scope is self or scope.kind != "class")
            ):
                return scope
            scope = scope.outer
        return None

    @property
    def enclosing_class(self) -> "Scope | None":
        scope = self.outer
        while scope and scope.kind != "class":
            scope = scope.outer
        return scope


class FileScopes:
    """One walk of a file's tree, and what it finds."""

    def __init__(self, tree: Node) -> None:
        self.reads: list[tuple[Node, Scope]] = []
        """Each call, and each name or chain of attributes that is not a part of a longer one."""
        self.imports: list[Binding] = []
        self.stars: list[str] = []
        self.classes: list[Scope] = []
        self.top = Scope("module", tree)
        self._pending: list[tuple[Node, Scope, Node]] = [(tree, self.top, tree)]
        while self._pending:
            node, self._scope, self._block = self._pending.pop()
            start = len(self._pending)
            self._visit(node)
            self._pending[start:] = reversed(self._pending[start:])

    def _visit_later(self, *nodes: Node | None, scope: Scope | None = None) -> None:
        self._pending += [(each, scope or self._scope, self._block) for each in nodes if each]

    def _visit(self, node: Node) -> None:
        kind, part = node.type, node.child_by_field_name
        if kind in _LEAVES:
            return
        if kind in ("identifier", "attribute", "call"):
            self.reads.append((node, self._scope))
            inner = part("function") if kind == "call" else node
            while inner and inner.type == "attribute":
                inner = inner.child_by_field_name("object")
            self._visit_later(None if inner and inner.type == "identifier" else inner, part("arguments"))
        elif kind == "keyword_argument":
            self._visit_later(part("value"))
        elif kind in ("assignment", "augmented_assignment", "named_expression"):
            self._assignment(node)
        elif kind in ("for_statement", "for_in_clause"):
            self._bind(part("left"), Binding("unknown", node.children[0], self._scope, node))
            self._visit_later(*parts_of(node)[1:])
        elif kind == "as_pattern" and (target := part("alias")):
            # A context manager is taken to give itself, and an exception is an instance of what is caught.
            is_caught = bool(node.parent and node.parent.type.startswith("except"))
            binding = Binding("type" if is_caught else "value", node.children[0], self._scope, self._block)
            self._bind(target.named_child(0) if target.named_child_count else target, binding)
            self._visit_later(node.children[0])
        elif kind in ("function_definition", "lambda"):
            self._function(node)
        elif kind == "class_definition":
            inner_scope = Scope("class", node, self._scope)
            self.classes.append(inner_scope)
            self._bind(part("name"), Binding("class", node, inner_scope, self._block))
            self._visit_later(part("superclasses"))
            self._visit_later(part("body"), scope=inner_scope)
        elif kind in ("import_statement", "import_from_statement"):
            self._import(node)
        elif kind in ("global_statement", "nonlocal_statement"):
            self._scope.passed_up.update(map(text_of, node.named_children))
        elif kind == "case_pattern":
            self._bind(node, Binding("unknown", node, self._scope))
        else:
            self._block = node if kind == "block" else self._block
            scope = Scope("function", node, self._scope) if kind in _COMPREHENSIONS else None
            self._visit_later(*node.named_children, scope=scope)

    def _assignment(self, node: Node) -> None:
        part = node.child_by_field_name
        typed, value = part("type"), part("right") or part("value")
        targets = [part("left") or part("name")]
        while value and value.type == "assignment":
            targets.append(value.child_by_field_name("left"))
            value = value.child_by_field_name("right")
        if typed:
            binding = Binding("type", typed, self._scope, self._block)
        else:
            is_plain = value and node.type != "augmented_assignment"
            binding = Binding("value" if is_plain else "unknown", value or node, self._scope, self._block)
        for target in targets:
            self._bind(target, binding)
        self._visit_later(typed, value)

    def _bind(self, target: Node | None, binding: Binding) -> None:
        pending = [target] if target else []
        for each in pending:
            if each.type == "identifier":
                scope = self._scope
                name = text_of(each)
                while name in scope.passed_up and scope.outer:
                    scope = scope.holder(name) or scope.outer
                scope.names[name].append(binding)
            elif each.type in ("attribute", "subscript"):
                self._visit_later(each)
                self._bind_attribute(each, binding)
            else:
                binding = Binding("unknown", binding.node, binding.scope, binding.block)
                pending += each.named_children

    def _bind_attribute(self, target: Node, binding: Binding) -> None:
        name = field_text(target, "object")
        holder = self._scope.holder(name)
        if holder and (first := holder.names[name][0]).how == "self":
            first.scope.names[field_text(target, "attribute")].append(
                Binding(binding.how, binding.node, binding.scope)
            )

    def _function(self, node: Node) -> None:
        part, outer = node.child_by_field_name, self._scope
        scope = Scope("function", node, outer)
        decorated = node.parent if node.parent and node.parent.type == "decorated_definition" else None
        marks = [last_name(each.children[1]) for each in parts_of(decorated) if each.type == "decorator"]
        is_plain = not marks or marks in (["staticmethod"], ["classmethod"])
        if (result := part("return_type")) and any(each.endswith("property") for each in marks):
            self._bind(part("name"), Binding("type", result, outer, self._block))
        else:
            self._bind(part("name"), Binding("function" if is_plain else "unknown", node, outer, self._block))
        for number, each in enumerate(parts_of(part("parameters"))):
            typed, default = each.child_by_field_name("type"), each.child_by_field_name("value")
            name = text_of(each.children[0] if typed or default else each)
            if not number and outer.kind == "class" and "staticmethod" not in marks and name[:1] != "*":
                binding = Binding("cls" if "classmethod" in marks else "self", each, outer, node)
            else:
                binding = Binding(
                    "type" if typed and name[:1] != "*" else "unknown", typed or each, outer, node
                )
            scope.names[name.lstrip("*")].append(binding)
            self._visit_later(typed, default)
        self._visit_later(result)
        self._visit_later(part("body"), scope=scope)

    def _import(self, node: Node) -> None:
        source = field_text(node, "module_name")
        if node.children[-1].type == "wildcard_import" and not source.startswith("."):
            self.stars.append(source)
        for each in node.children_by_field_name("name"):
            imported, alias = field_text(each, "name") or text_of(each), field_text(each, "alias")
            if source.startswith("."):
                binding = Binding("import", each, self._scope, self._block, source, imported)
            else:
                module, name = (source, imported) if source else (imported, "")
                binding = Binding("import", each, self._scope, self._block, module, name)
                self.imports.append(binding)
                if not (source or alias):
                    binding = Binding("import", each, self._scope, self._block, module.partition(".")[0])
            self._scope.names[alias or imported.partition(".")[0]].append(binding)
