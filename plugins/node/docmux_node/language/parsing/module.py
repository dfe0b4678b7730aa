"""The declarations, imports and exports of one declaration file.

A file, a namespace and a `declare module` block are each a module, whose `members` are all the names in its scope.
A symbol's `details` may hold these:

    a module     exports         the key in `members` of each exported name
                 stars           the modules that it passes on with `export *`
                 assigned        the key of its `export =`
                 blocks, block   the keys of the `declare module` and `global` blocks in it; it is such a block
    a file       script, broken  it has no import or export, so its names are global; it has a syntax error
    an import    module, target  what it names, and where
    a type       keyword         `class`, `interface`, `enum` or `type`
                 bases, statics  the forms of its bases, and of its static members
    a function   overloads       the parameters of each
                 inline          it is the call signature of a function type
    any          form, generics  the form of its type; those of each type parameter's bound and default
                 others          how many more declarations of its name lie beside it
                 hidden          it can be read by name, but is not listed
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from docmux import Symbol, syntax
from docmux_node.language.merging import add_overload, store
from docmux_node.language.parsing.declarations import Declarations
from docmux_node.language.parsing.grammar import SyntaxTree

WHOLE = "*"
"""As what an import names: the module itself."""
GLOBAL = "global"

_EDITION = re.compile(r"(?:^|/)lib\.es(\d{4}|next)\.")
_NAMELESS_DEFAULT = re.compile(r"export default function ?[(<]")


def parse(path: str, data: bytes) -> tuple[Symbol, str]:
    tree = SyntaxTree(path, data)
    problem = syntax.syntax_problem(tree.root)
    is_module = any(each.type in ("import_statement", "export_statement") for each in tree.root.children)
    file = Symbol(path, "module", 1, tree.root.end_point[0] + 1)
    file.details = {"script": not is_module, "broken": bool(problem)}
    edition = _EDITION.search(path)
    _Reader(tree, f"ES{edition[1].title()}" if edition else "").read_body(tree.root, file)
    return file, problem


def _statements(body: Node) -> Iterator[Node]:
    for statement in body.named_children:
        if statement.is_error:
            yield from _statements(statement)
        else:
            yield statement


class _Reader:
    def __init__(self, tree: SyntaxTree, since: str) -> None:
        self._tree = tree
        self._declarations = Declarations(tree, since)

    def read_body(self, body: Node | None, scope: Symbol) -> None:
        scope.details["exports"], declared, lists_exports = {}, [], False
        for statement in _statements(body) if body else ():
            if statement.type == "import_statement":
                self._read_import(statement, scope)
            elif statement.type == "export_statement":
                lists_exports |= self._read_export(statement, scope)
            else:
                declared += self._declare(statement, statement, scope)
        if not lists_exports:
            scope.details["exports"] |= {each.name: each.name for each in declared if each.kind != "import"}

    def _unquoted(self, node: Node | None) -> str:
        return self._tree.text(node).strip("\"'")

    def _reference(self, node: Node, name: str, module: str, target: str) -> Symbol:
        """A name for `target` of another module or, with no `module`, for a dotted name in scope."""
        shown = f"* as {name}" if target == WHOLE else f"{{ {target} }}"
        signature = f'export {shown} from "{module}"' if module else f"export {shown}"
        details = {"module": module, "target": target}
        return Symbol(name, "import", *syntax.lines_of(node), [signature], details=details)

    def _read_import(self, statement: Node, scope: Symbol) -> None:
        source = statement.child_by_field_name("source")
        module = self._unquoted(source or next(syntax.descendants(statement, "string"), None))
        for node in syntax.descendants(statement, "import_specifier", "identifier"):
            if node.type == "import_specifier":
                target = self._unquoted(node.child_by_field_name("name"))
                name = self._tree.field(node, "alias") or target
            else:
                name = self._tree.text(node)
                target = "default" if node.parent and node.parent.type == "import_clause" else WHOLE
            store(scope.members, name, self._reference(node, name, module, target))

    def _read_export(self, statement: Node, scope: Symbol) -> bool:
        """Add its exports, and say whether it is of a kind that keeps the scope's other declarations private."""
        parts = {child.type: child for child in statement.children}
        module, exports = self._unquoted(statement.child_by_field_name("source")), scope.details["exports"]

        def export(node: Node, name: str, target: str) -> None:
            exports.setdefault(name, f"export {name}")
            scope.members[f"export {name}"] = self._reference(node, name, module, target)

        if declaration := statement.child_by_field_name("declaration") or parts.get("class"):
            for each in self._declare(declaration, statement, scope):
                exports["default" if "default" in parts else each.name] = each.name
            return False
        if "namespace" in parts:  # `export as namespace` is for script tags.
            return False
        if "export_clause" in parts:
            for node in parts["export_clause"].named_children:
                target = self._unquoted(node.child_by_field_name("name"))
                export(node, self._unquoted(node.child_by_field_name("alias")) or target, target)
        elif "namespace_export" in parts:
            export(statement, self._unquoted(parts["namespace_export"].children[-1]), WHOLE)
        elif "*" in parts:
            scope.details.setdefault("stars", []).append(module)
        elif value := parts.get("identifier") or parts.get("member_expression"):
            export(statement, "default", self._tree.text(value))
            if "=" in parts:
                scope.details["assigned"] = exports.pop("default")
        return True

    def _declare(self, node: Node, statement: Node, scope: Symbol) -> list[Symbol]:
        """Add what a declaration names to a scope. `statement` is the declaration with its `export`."""
        kind = node.type
        if kind in ("ambient_declaration", "expression_statement") and node.named_child_count:
            inner = node.named_children[0]
            if inner.type == "statement_block":
                return self._declare_block(GLOBAL, inner, statement, scope)
            return self._declare(inner, statement, scope)
        if kind in ("module", "internal_module"):
            return self._declare_namespace(node, statement, scope)
        if kind == "import_alias":
            name, target = map(self._tree.text, node.named_children[:2])
            return [scope.members[store(scope.members, name, self._reference(statement, name, "", target))]]
        declared = [each for each in self._declarations.read(node, statement) if each.name]
        for each in declared:
            if each.kind == "function" and _NAMELESS_DEFAULT.match(self._tree.text(statement)):
                each.name, each.signatures = "default", [each.signatures[0].removeprefix("default ")]
            old = scope.members.get(each.name)
            if old and old.kind == each.kind == "function":
                add_overload(old, each)
            else:
                store(scope.members, each.name, each)
        return declared

    def _declare_namespace(self, node: Node, statement: Node, scope: Symbol) -> list[Symbol]:
        name, body = self._tree.field(node, "name").strip(), node.child_by_field_name("body")
        if not name or name[0] in "'\"":
            return self._declare_block(name[1:-1] or GLOBAL, body, statement, scope)
        declared: list[Symbol] = []
        for step in name.split("."):
            new = self._declarations.new(step, statement)[0]
            new.kind, new.signatures = "module", [f"namespace {step}"]
            store(scope.members, step, new)
            if declared:
                scope.details["exports"] = {step: step}
            declared.append(scope := new)
        self.read_body(body, scope)
        return declared[:1]

    def _declare_block(self, name: str, body: Node | None, statement: Node, scope: Symbol) -> list[Symbol]:
        """`declare module "name"` or `declare global`. Its key is quoted, as it is no name in the scope."""
        block = self._declarations.new(name, statement)[0]
        block.kind, block.details["block"] = "module", True
        scope.details.setdefault("blocks", []).append(store(scope.members, f'"{name}"', block))
        self.read_body(body, block)
        return []
