"""The declarations, imports and exports of one TypeScript declaration file."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from docmux_api.package import Definition
from docmux_api.syntax import descendants, field_text, lines_of, syntax_problem, text_of
from docmux_api.typescript import declarations
from docmux_api.typescript.grammar import tree_of

WHOLE = "*"
"""As what an import names: the module itself."""


@dataclass(eq=False)
class Scope:
    """A file, a namespace or a `declare module` block."""

    definition: Definition
    parent: "Scope | None"
    names: dict[str, Definition] = field(default_factory=dict)
    """What it declares or imports."""
    exports: dict[str, Definition] = field(default_factory=dict)
    stars: list[Definition] = field(default_factory=list)
    assigned: Definition | None = None
    """Its `export =`."""
    lists_exports: bool = False
    """If it does not, all that it declares is exported."""


@dataclass
class File:
    scope: Scope
    ambient: dict[str, Scope] = field(default_factory=dict)
    """Its `declare module "name"` blocks."""
    inner: dict[Definition, Scope] = field(default_factory=dict)
    """The scope that a module or namespace opens."""
    outer: dict[Definition, Scope] = field(default_factory=dict)
    """The scope in which a declaration or an import stands."""
    is_module: bool = False
    problem: str = ""


def parse(path: str, source: str) -> File:
    tree = tree_of(source)
    file = File(Scope(Definition("module", path, path), None), problem=syntax_problem(tree))
    file.is_module = any(each.type in ("import_statement", "export_statement") for each in tree.children)
    _Reader(file).read_body(tree, file.scope)
    return file


def _statements(body: Node) -> Iterator[Node]:
    for statement in body.named_children:
        yield from _statements(statement) if statement.is_error else [statement]


def _unquoted(node: Node | None) -> str:
    return text_of(node).strip("\"'")


class _Reader:
    def __init__(self, file: File) -> None:
        self._file = file
        self._path = file.scope.definition.path

    def read_body(self, body: Node, scope: Scope) -> None:
        self._file.inner[scope.definition] = scope
        declared = []
        for statement in _statements(body):
            if statement.type == "import_statement":
                self._read_import(statement, scope)
            elif statement.type == "export_statement":
                self._read_export(statement, scope)
            else:
                declared += self._declare(statement, statement, scope)
        if not scope.lists_exports:
            scope.exports |= {each.name: each for each in declared if each.kind != "import"}

    def _reference(self, scope: Scope, node: Node, name: str, module: str, target: str) -> Definition:
        """A name for `target` of another module or, with no `module`, for a dotted name in scope."""
        shown = f"* as {name}" if target == WHOLE else f"{{ {target} }}"
        signatures = [f'export {shown} from "{module}"' if module else f"export {shown}"]
        new = Definition(
            "import", name, self._path, *lines_of(node), signatures, module=module, target=target
        )
        self._file.outer[new] = scope
        return new

    def _read_import(self, statement: Node, scope: Scope) -> None:
        module = _unquoted(
            next(descendants(statement.child_by_field_name("source") or statement, "string"), None)
        )
        for node in descendants(statement, "import_specifier", "identifier"):
            if node.type == "import_specifier":
                target = _unquoted(node.child_by_field_name("name"))
                name = field_text(node, "alias") or target
            else:
                name = text_of(node)
                target = "default" if node.parent and node.parent.type == "import_clause" else WHOLE
            scope.names[name] = self._reference(scope, node, name, module, target)

    def _read_export(self, statement: Node, scope: Scope) -> None:
        parts = {child.type: child for child in statement.children}
        module = _unquoted(statement.child_by_field_name("source"))
        if declaration := statement.child_by_field_name("declaration"):
            for each in self._declare(declaration, statement, scope):
                scope.exports["default" if "default" in parts else each.name] = each
            return
        if "namespace" in parts:  # `export as namespace` is for script tags.
            return
        scope.lists_exports = True
        if "export_clause" in parts:
            for node in descendants(parts["export_clause"], "export_specifier"):
                target = _unquoted(node.child_by_field_name("name"))
                name = _unquoted(node.child_by_field_name("alias")) or target
                scope.exports.setdefault(name, self._reference(scope, node, name, module, target))
        elif "namespace_export" in parts:
            name = _unquoted(parts["namespace_export"].children[-1])
            scope.exports[name] = self._reference(scope, statement, name, module, WHOLE)
        elif "*" in parts:
            scope.stars.append(self._reference(scope, statement, WHOLE, module, WHOLE))
        elif value := parts.get("identifier") or parts.get("member_expression"):
            reference = self._reference(scope, statement, "default", "", text_of(value))
            if "=" in parts:
                scope.assigned = reference
            else:
                scope.exports["default"] = reference

    def _declare(self, node: Node, statement: Node, scope: Scope) -> list[Definition]:
        """Add what a declaration names to a scope. `statement` is the declaration with its `export`."""
        if node.type in ("ambient_declaration", "expression_statement") and node.named_children:
            return self._declare(node.named_children[0], statement, scope)
        if node.type in ("module", "internal_module"):
            return self._declare_namespace(node, statement, scope)
        if node.type == "import_alias":
            name, target = map(text_of, node.named_children[:2])
            scope.names[name] = self._reference(scope, statement, name, "", target)
            return [scope.names[name]]
        return [
            self._add(scope, each) for each in declarations.read(node, statement, self._path) if each.name
        ]

    def _add(self, scope: Scope, new: Definition) -> Definition:
        merged = declarations.merge(scope.names, new)
        self._file.outer[merged] = scope
        return merged

    def _declare_namespace(self, node: Node, statement: Node, scope: Scope) -> list[Definition]:
        name, body = field_text(node, "name"), node.child_by_field_name("body")
        text, lines = declarations.comment_above(statement), lines_of(statement)
        declared: list[Definition] = []
        if name.startswith(("'", '"')):
            module = Definition("module", "", self._path, *lines, text=text)
            scope = self._file.ambient.setdefault(name[1:-1], Scope(module, scope))
        else:
            for part in name.split("."):
                new = self._add(
                    scope, Definition("namespace", part, self._path, *lines, [f"namespace {part}"], text)
                )
                if declared:
                    scope.exports[part] = new
                declared.append(new)
                scope = self._file.inner.setdefault(new, Scope(new, scope))
        if body:
            self.read_body(body, scope)
        return declared[:1]
