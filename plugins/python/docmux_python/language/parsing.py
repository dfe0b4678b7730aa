"""One Python file as a module: all that it binds, private names and imports too.

What a symbol's `details` may hold:

- of a module: `all` and `stars`, each entry with its conditions; `computed`, if `__all__` may hold more;
  `added_docs`; `conditional`, if it needs `settle`
- of an import: `module`, `target`, and `lazy` if a table lists it
- of a class: `decorators`, `keywords` as written, and `sets`, the line of each attribute that a method assigns
- of a variable: `alias` or `made_by`, with the names `given` to that call; `field`; `property`; `instance`
- of a function: `overload`, `passes`, and `adapter`, a decorator that may take old arguments for it
- of any: `when`, its conditions; `dynamic`, if it sets names that are computed; `stand_in`, if it is for checkers;
  `fallback`, if an `except` binds it
"""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from docmux import Symbol, syntax
from docmux_python.language import additions, cython, deprecations, lazy, signatures, templates, variables
from docmux_python.language.bodies import outline_of
from docmux_python.language.conditions import IS_CONDITION, bind
from docmux_python.language.nodes import (
    DOTTED,
    arguments_of,
    called_name,
    cleaned,
    docstring,
    field_text,
    first_statement,
    flat,
    last_name,
    source_of,
    strings_in,
    text_of,
    tree_of,
)
from docmux_python.language.sections import Sections, as_field, describe, document, place_options

When = tuple[str, ...]
MAX_CONDITIONS = 8

_BRANCHES = frozenset(
    {"block", "try_statement", "except_clause", "else_clause", "finally_clause", "with_statement", "ERROR"}
)
_FOR_CHECKERS = "TYPE_CHECKING"
_ON_FAILURE = "except"
_SCRIPT = re.compile(r"""__name__\s*==\s*["']__main__""")
_TELLING = re.compile(r"(?:async)?contextmanager|\w*property|(?:class|static|abstract)method|dataclass")
_ADAPTER = re.compile(r"(?:deprecat|renam|alias|legacy|compat).*(?:arg|param|key|sig|pos)|renam", re.I)
_PROPERTY = re.compile(r"\w*property|cache_readonly|\w*memoized_attribute|reify|lazy_?attr\w*", re.I)


def parse(path: str, data: bytes) -> tuple[Symbol, str]:
    source = source_of(path, data)
    if path.endswith((".pyx", ".pxi")):
        source = cython.as_python(source.decode()).encode()
    tree = outline_of(source) if path.endswith(".py") else tree_of(source)
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    module = Symbol(posixpath.basename(folder) if name == "__init__" else name, "module")
    _Reader(module, source).read(tree)
    return module, syntax.syntax_problem(tree)


def _statements(node: Node, when: When = ()) -> Iterator[tuple[Node, When]]:
    """The statements of a body and of every branch in it, each with the conditions that can be judged."""
    for child in node.named_children:
        kind = child.type
        if kind in _BRANCHES:
            yield from _statements(child, (*when, _ON_FAILURE) if kind == "except_clause" else when)
        elif kind != "if_statement":
            yield child, when
        elif not _SCRIPT.search(field_text(child, "condition")):
            others = when
            for branch in (child, *child.children_by_field_name("alternative")):
                test = flat(branch.child_by_field_name("condition"))
                own = (
                    (test,) if IS_CONDITION.search(test) else (_FOR_CHECKERS,) * test.endswith(_FOR_CHECKERS)
                )
                body = branch.child_by_field_name("consequence") or branch.child_by_field_name("body")
                yield from _statements(body, (*others, *own)) if body else ()
                if IS_CONDITION.search(test) and len(others) < MAX_CONDITIONS:
                    others += (f"not ({test})",)


def _read_marks(function: Symbol, marks: list[str], owner: Symbol) -> None:
    """Note what the last names of a function's decorators say of it."""
    if "overload" in marks:
        function.details["overload"] = True
    elif owner.kind == "class" and any(map(_PROPERTY.fullmatch, marks)):
        function.kind, function.details["property"], function.parameters = "variable", True, []
    if adapter := next(filter(_ADAPTER.search, marks), None):
        function.details["adapter"] = adapter


class _Reader:
    def __init__(self, module: Symbol, source: bytes) -> None:
        self._module, self._source = module, source
        self._values: dict[str, Node] = {}

    def read(self, tree: Node) -> None:
        module, first = self._module, first_statement(tree)
        text = docstring(first)
        sections = document(module, text)
        module.last_line = syntax.lines_of(first)[1] if first and text else 1
        self._read_body(tree, module)
        self._describe_attributes(module, sections)
        if b"warn" in self._source:
            deprecations.read_warnings(module, tree)
        additions.note_for_module(module, self._source)
        if "__getattr__" in module.members:
            self._read_lazy_tables()

    def _bind(self, owner: Symbol, new: Symbol, when: When) -> None:
        if when:
            if _FOR_CHECKERS in when:
                new.details["stand_in"] = True
            if _ON_FAILURE in when:
                new.details["fallback"] = True
            if tests := self._tests(when):
                new.details["when"] = tests
        bind(owner.members, new)

    def _tests(self, when: When) -> list[str]:
        tests = [each for each in when if each not in (_FOR_CHECKERS, _ON_FAILURE)]
        if tests:
            self._module.details["conditional"] = True
        return tests

    def _read_body(self, body: Node, owner: Symbol) -> None:
        for statement, when in _statements(body):
            match statement.type:
                case "function_definition" | "class_definition" | "decorated_definition":
                    self._bind(owner, self._definition(statement, owner), when)
                case "expression_statement":
                    self._read_expression(statement, owner, when)
                case "type_alias_statement":
                    self._bind(owner, variables.type_alias(statement, self._source), when)
                case "import_statement" | "import_from_statement":
                    self._read_import(statement, owner, when)

    def _definition(self, statement: Node, owner: Symbol) -> Symbol:
        node, decorators = statement, []
        if definition := statement.child_by_field_name("definition"):
            marked = (each for each in statement.children if each.type == "decorator")
            node, decorators = definition, [inner for each in marked for inner in each.named_children[:1]]
        marks = list(map(last_name, decorators))
        body = node.child_by_field_name("body")
        new = Symbol(field_text(node, "name"), "function", *syntax.lines_of(statement))
        if node.type == "class_definition":
            header = self._read_class(new, node, body, decorators)
        else:
            is_bound = owner.kind == "class" and "staticmethod" not in marks
            header = signatures.read_signature(new, node, is_bound)
            if marks:
                _read_marks(new, marks, owner)
            if body:
                self._read_function_body(new, body, owner)
        if new.parameters and new.parameters[-1].kind == "option" and (first := first_statement(body)):
            place_options(new, text_of(first), syntax.lines_of(first)[0])
        if decorators:
            deprecations.read_decorators(new, decorators)
            header = "".join(f"@{each} " for each in marks if _TELLING.fullmatch(each)) + header
        new.signatures.append(header)
        return new

    def _read_function_body(self, new: Symbol, body: Node, owner: Symbol) -> None:
        if text := docstring(first_statement(body)):
            document(new, text)
        if deprecations.may_warn(self._source[body.start_byte : body.end_byte]):
            deprecations.read_warnings(new, body)
        if owner.kind == "module":
            additions.note_for_function(new, body, self._source)
        elif new.name == "__init__":
            signatures.read_passing_on(new, body)
            for statement, _ in _statements(body):
                if attribute := variables.attribute(statement, new, self._source):
                    bind(owner.members, attribute)

    def _read_class(self, new: Symbol, node: Node, body: Node | None, decorators: list[Node]) -> str:
        new.kind = "class"
        bases, keywords = arguments_of(node)
        new.bases = [flat(each, syntax.MAX_VALUE) for each in bases]
        if keywords:
            new.details["keywords"] = {key: flat(value, syntax.MAX_VALUE) for key, value in keywords.items()}
        if decorators:
            new.details["decorators"] = [flat(each, syntax.MAX_VALUE) for each in decorators]
        for base in bases:
            if base.type == "call":
                new.members |= variables.named_fields(base)
        if body:
            sections = document(new, docstring(first_statement(body)))
            self._read_body(body, new)
            if slots := new.members.get("__slots__"):
                new.members, slots.members = slots.members | new.members, {}
            self._describe_attributes(new, sections)
            additions.note_for_class(new, body, self._source)
        written = (flat(node.child_by_field_name(each)) for each in ("type_parameters", "superclasses"))
        return f"class {new.name}{''.join(written)}"

    def _describe_attributes(self, owner: Symbol, sections: Sections) -> None:
        for name, entry in sections.attributes.items():
            if member := owner.members.get(name):
                if not member.text:
                    describe(member, entry)
            elif owner.kind == "class" and entry.text:
                attribute = Symbol(name, "variable", owner.first_line, owner.first_line, [name])
                attribute.details["instance"] = True
                describe(attribute, entry)
                owner.members[name] = attribute
            elif entry.text:
                owner.text += as_field("ivar", name, entry.text)

    def _read_expression(self, statement: Node, owner: Symbol, when: When) -> None:
        node = statement.children[0]
        if owner.kind == "module" and self._source.startswith(b"__all__", node.start_byte):
            self._read_all(node, when)
        if node.type == "call" and last_name(node) == "add_newdoc" and len(strings := strings_in(node)) > 2:
            # It is how packages that follow NumPy's conventions document their compiled parts.
            module, *names, text = strings
            # A line of two dashes ends a signature that is meant for `inspect`.
            docs = self._module.details.setdefault("added_docs", [])
            docs.append([module, ".".join(names), cleaned(text).rpartition("\n--\n")[2].strip()])
        elif node.type == "assignment":
            self._read_assignment(variables.Assignment.of(statement, self._source), owner, when)

    def _read_assignment(self, assignment: variables.Assignment, owner: Symbol, when: When) -> None:
        value = assignment.value
        for target in assignment.targets:
            if target.type == "identifier":
                name = text_of(target)
                self._bind(owner, assignment.variable(name), when)
                if name == "__doc__":
                    self._assign_text(owner, value)
                elif value and owner.kind == "module":
                    self._values[name] = value
            elif target.type in ("pattern_list", "tuple_pattern"):
                statement = assignment.statement
                written = flat(statement, syntax.MAX_VALUE)
                for name in map(text_of, target.named_children):
                    self._bind(owner, Symbol(name, "variable", *syntax.lines_of(statement), [written]), when)
                for each in lazy.attached(value) if value else ():
                    self._bind_lazy(each, "attached")
            elif target.type == "attribute" and (holder := owner.members.get(field_text(target, "object"))):
                name = field_text(target, "attribute")
                if name == "__doc__":
                    self._assign_text(holder, value)
                elif holder.kind == "class" and not name.startswith("__"):
                    bind(holder.members, assignment.variable(name))

    def _assign_text(self, symbol: Symbol, value: Node | None) -> None:
        if text := cleaned(templates.filled(value, self._values)):
            document(symbol, text)

    def _read_all(self, node: Node, when: When) -> None:
        details = self._module.details
        listed = details.setdefault("all", [])
        value = node.child_by_field_name("right") or node.child_by_field_name("arguments") or node
        strings, tests = strings_in(value), self._tests(when)
        if called_name(node) == "__all__.remove":
            details["all"] = [each for each in listed if each[0] not in strings]
        else:
            listed += [[name, tests] for name in strings]
            if any(syntax.descendants(value, "identifier")):
                details["computed"] = True

    def _read_import(self, statement: Node, owner: Symbol, when: When) -> None:
        source = field_text(statement, "module_name")
        if statement.children[-1].type == "wildcard_import":
            self._module.details.setdefault("stars", []).append([source, self._tests(when)])
        for each in statement.children_by_field_name("name"):
            written = text_of(each)
            imported, alias = written, ""
            if each.type == "aliased_import":
                imported, alias = field_text(each, "name"), field_text(each, "alias")
            signature = f"from {source} import {written}" if source else f"import {written}"
            new = Symbol(alias or imported.partition(".")[0], "import", *syntax.lines_of(each), [signature])
            if source:
                new.details = {"module": source, "target": imported}
            else:
                new.details = {"module": imported if alias else new.name, "target": ""}
            self._bind(owner, new, when)

    def _read_lazy_tables(self) -> None:
        hook = self._module.members["__getattr__"]
        code = b"\n".join(self._source.split(b"\n")[hook.first_line - 1 : hook.last_line]).decode()
        for each in lazy.imported_in(code, hook.first_line):
            self._bind_lazy(each, "tabled")
        for name in dict.fromkeys(DOTTED.findall(code.replace(".", " "))):
            table = self._values.get(name)
            for each in lazy.tabled(table) if table and table.type == "dictionary" else ():
                self._bind_lazy(each, "tabled")

    def _bind_lazy(self, entry: lazy.Lazy, how: str) -> None:
        name, module, target, line = entry
        signature = f"from {module} import {target}" if target else f"from . import {name}"
        new = Symbol(name, "import", line, line, [signature])
        new.details = {"module": module, "target": target, "lazy": how}
        if name.isidentifier():
            self._module.members.setdefault(name, new)
