"""One Python file as a module: all that it binds, private names and imports too.

A symbol's `details` may hold these:

    a module    all, stars      the names in `__all__`, and the modules of `import *`, each with its conditions
                computed        `__all__` may hold more than is seen
                conditional     some of its bindings have conditions, so it needs `choose_bindings`
                lends           it hands its globals to a call
                added_docs      the arguments of each `add_newdoc` call
    an import   module, target  what it imports from where; `target` is empty for the module itself
                lazy            how it is imported on demand
    a class     decorators, keywords  as written
                sets            the line of each attribute that only its methods assign
    a variable  alias           the name that it is assigned
                made_by, given  the name that is called for its value, and the names among the arguments
                field           the options of a call such as `field(...)`
                property, instance  it is a property; it is set on `self`
    a function  overload, results_differ  it has only overloads; they return several types
                passes          how a constructor passes its `**kwargs` on
                adapter         a decorator that may take old arguments for it
    any         when            its conditions
                dynamic         it sets names that are computed
                for_checkers, fallback  it is bound under a test of `TYPE_CHECKING`; or by an `except`
"""

import posixpath
import re
from collections.abc import Iterable

from tree_sitter import Node

from docmux import Symbol, syntax
from docmux_python.language.docstrings.sections import Sections, as_field, describe, document, place_options
from docmux_python.language.nodes import (
    DOTTED,
    arguments_of,
    as_utf8,
    called_name,
    cleandoc,
    docstring,
    field_text,
    first_statement,
    flat,
    last_name,
    strings_in,
    text_of,
    tree_of,
)
from docmux_python.language.parsing import (
    cython,
    deprecations,
    dynamic,
    lazy,
    signatures,
    templates,
    variables,
)
from docmux_python.language.parsing.bindings import bind
from docmux_python.language.parsing.bodies import outline_of
from docmux_python.language.parsing.conditions import FOR_CHECKERS, ON_FAILURE, Guards, statements_in

_SHOWN_DECORATOR = re.compile(
    r"(?:async)?contextmanager|\w*property|(?:class|static|abstract)method|dataclass"
)
_ADAPTER = re.compile(r"(?:deprecat|renam|alias|legacy|compat).*(?:arg|param|key|sig|pos)|renam", re.I)
_PROPERTY = re.compile(r"\w*property|cache_readonly|\w*memoized_attribute|reify|lazy_?attr\w*", re.I)


def parse(path: str, data: bytes) -> tuple[Symbol, str]:
    source = as_utf8(path, data)
    if path.endswith((".pyx", ".pxi")):
        source = cython.as_python(source.decode()).encode()
    tree = outline_of(source) if path.endswith(".py") else tree_of(source)
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    module = Symbol(posixpath.basename(folder) if name == "__init__" else name, "module")
    _Reader(module, source).read(tree)
    return module, syntax.syntax_problem(tree)


def _read_decorator_names(function: Symbol, names: list[str], owner: Symbol) -> None:
    """Note what the last names of a function's decorators say of it."""
    if "overload" in names:
        function.details["overload"] = True
    elif owner.kind == "class" and any(map(_PROPERTY.fullmatch, names)):
        function.kind, function.details["property"], function.parameters = "variable", True, []
    if adapter := next(filter(_ADAPTER.search, names), None):
        function.details["adapter"] = adapter


class _Reader:
    def __init__(self, module: Symbol, source: bytes) -> None:
        self._module, self._source = module, source
        self._values: dict[str, Node] = {}
        """What each of the module's variables was last assigned."""

    def read(self, tree: Node) -> None:
        module, first = self._module, first_statement(tree)
        text = docstring(first)
        sections = document(module, text)
        module.last_line = syntax.lines_of(first)[1] if first and text else 1
        self._read_body(tree, module)
        self._describe_attributes(module, sections)
        if b"warn" in self._source:
            deprecations.read_warnings(module, tree)
        dynamic.mark_module(module, self._source)
        if "__getattr__" in module.members:
            self._read_lazy_tables()

    def _bind(self, owner: Symbol, new: Symbol, guards: Guards) -> None:
        if guards:
            if FOR_CHECKERS in guards:
                new.details["for_checkers"] = True
            if ON_FAILURE in guards:
                new.details["fallback"] = True
            if tests := self._tests(guards):
                new.details["when"] = tests
        bind(owner.members, new)

    def _tests(self, guards: Guards) -> list[str]:
        """The guards that test the version or the platform. The module notes that it has some."""
        tests = [each for each in guards if each not in (FOR_CHECKERS, ON_FAILURE)]
        if tests:
            self._module.details["conditional"] = True
        return tests

    def _read_body(self, body: Node, owner: Symbol) -> None:
        for statement, guards in statements_in(body):
            match statement.type:
                case "function_definition" | "class_definition" | "decorated_definition":
                    self._bind(owner, self._definition(statement, owner), guards)
                case "expression_statement":
                    self._read_expression(statement, owner, guards)
                case "type_alias_statement":
                    self._bind(owner, variables.type_alias(statement, self._source), guards)
                case "import_statement" | "import_from_statement":
                    self._read_import(statement, owner, guards)

    def _definition(self, statement: Node, owner: Symbol) -> Symbol:
        node, decorators = statement, []
        if definition := statement.child_by_field_name("definition"):
            written = (each for each in statement.children if each.type == "decorator")
            node, decorators = definition, [inner for each in written for inner in each.named_children[:1]]
        names = list(map(last_name, decorators))
        body = node.child_by_field_name("body")
        new = Symbol(field_text(node, "name"), "function", *syntax.lines_of(statement))
        if node.type == "class_definition":
            header = self._read_class(new, node, body, decorators)
        else:
            is_bound = owner.kind == "class" and "staticmethod" not in names
            header = signatures.read_signature(new, node, is_bound)
            if names:
                _read_decorator_names(new, names, owner)
            if body:
                self._read_function_body(new, body, owner)
        if new.parameters and new.parameters[-1].kind == "option" and (first := first_statement(body)):
            place_options(new, text_of(first), syntax.lines_of(first)[0])
        if decorators:
            deprecations.read_decorators(new, decorators)
            header = "".join(f"@{each} " for each in names if _SHOWN_DECORATOR.fullmatch(each)) + header
        new.signatures.append(header)
        return new

    def _read_function_body(self, new: Symbol, body: Node, owner: Symbol) -> None:
        if text := docstring(first_statement(body)):
            document(new, text)
        if deprecations.may_warn(self._source[body.start_byte : body.end_byte]):
            deprecations.read_warnings(new, body)
        if owner.kind == "module":
            dynamic.mark_function(new, body, self._source)
        elif new.name == "__init__":
            signatures.read_passing_on(new, body)
            for statement, _ in statements_in(body):
                for attribute in variables.attributes(statement, new, self._source):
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
            dynamic.mark_class(new, body, self._source)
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

    def _read_expression(self, statement: Node, owner: Symbol, guards: Guards) -> None:
        node = statement.children[0]
        if owner.kind == "module":
            dynamic.mark_statement(owner, statement, self._source)
        if owner.kind == "module" and self._source.startswith(b"__all__", node.start_byte):
            self._read_all(node, guards)
        if node.type == "call" and last_name(node) == "add_newdoc" and len(strings := strings_in(node)) > 2:
            # It is how packages that follow NumPy's conventions document their compiled parts.
            module, *names, text = strings
            # A line of two dashes ends a signature that is meant for `inspect`.
            docs = self._module.details.setdefault("added_docs", [])
            docs.append([module, ".".join(names), cleandoc(text).rpartition("\n--\n")[2].strip()])
        elif node.type == "assignment":
            self._read_assignment(variables.Assignment.of(statement, self._source), owner, guards)

    def _read_assignment(self, assignment: variables.Assignment, owner: Symbol, guards: Guards) -> None:
        value = assignment.value
        for target in assignment.targets:
            if target.type == "identifier":
                name = text_of(target)
                self._bind(owner, assignment.variable(name), guards)
                if name == "__doc__":
                    self._assign_text(owner, value)
                elif value and owner.kind == "module":
                    self._values[name] = value
            elif target.type in ("pattern_list", "tuple_pattern"):
                lines = syntax.lines_of(assignment.statement)
                written = flat(assignment.statement, syntax.MAX_VALUE)
                for name in map(text_of, target.named_children):
                    self._bind(owner, Symbol(name, "variable", *lines, [written]), guards)
                self._bind_lazy(lazy.from_attach(value) if value else ())
            elif target.type == "attribute" and (holder := owner.members.get(field_text(target, "object"))):
                name = field_text(target, "attribute")
                if name == "__doc__":
                    self._assign_text(holder, value)
                elif holder.kind == "class" and not name.startswith("__"):
                    bind(holder.members, assignment.variable(name))

    def _assign_text(self, symbol: Symbol, value: Node | None) -> None:
        if text := cleandoc(templates.expanded(value, self._values)):
            document(symbol, text)

    def _read_all(self, node: Node, guards: Guards) -> None:
        details = self._module.details
        listed = details.setdefault("all", [])
        value = node.child_by_field_name("right") or node.child_by_field_name("arguments") or node
        strings, tests = strings_in(value), self._tests(guards)
        if called_name(node) == "__all__.remove":
            details["all"] = [each for each in listed if each[0] not in strings]
        else:
            listed += [[name, tests] for name in strings]
            if any(syntax.descendants(value, "identifier")):
                details["computed"] = True

    def _read_import(self, statement: Node, owner: Symbol, guards: Guards) -> None:
        source = field_text(statement, "module_name")
        if statement.children[-1].type == "wildcard_import":
            self._module.details.setdefault("stars", []).append([source, self._tests(guards)])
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
            self._bind(owner, new, guards)

    def _read_lazy_tables(self) -> None:
        hook = self._module.members["__getattr__"]
        code = b"\n".join(self._source.split(b"\n")[hook.first_line - 1 : hook.last_line]).decode()
        self._bind_lazy(lazy.from_getattr(code, hook.first_line))
        for name in dict.fromkeys(DOTTED.findall(code.replace(".", " "))):
            if (table := self._values.get(name)) and table.type == "dictionary":
                self._bind_lazy(lazy.from_table(table))

    def _bind_lazy(self, imports: Iterable[Symbol]) -> None:
        for each in imports:
            if each.name.isidentifier():
                self._module.members.setdefault(each.name, each)
