"""The definitions and imports of one Python file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from docmux import clip
from docmux_api.package import Definition, Kind
from docmux_api.python import signatures
from docmux_api.syntax import MAX_VALUE, descendants, field_text, lines_of, one_line, syntax_problem, text_of

_PYTHON = Language(tree_sitter_python.language())
_BRANCHES = frozenset(
    {"block", "if_statement", "elif_clause", "else_clause", "try_statement", "except_clause"}
    | {"finally_clause", "with_statement", "ERROR"}
)
_SUBSTANCE = {"variable": 0, "import": 1, "function": 2, "class": 2}
_DOTTED = re.compile(r"[^\W\d][\w.]*")
_SCRIPT = re.compile(r"""__name__\s*==\s*["']__main__""")


@dataclass
class Module:
    definition: Definition
    names: dict[str, Definition] = field(default_factory=dict)
    stars: list[Definition] = field(default_factory=list)
    listed: list[str] | None = None
    """What `__all__` is seen to hold."""
    computed: bool = False
    """Whether `__all__` may hold more."""
    added_docs: dict[str, str] = field(default_factory=dict)
    """The docstrings that it gives to compiled objects, by their full names."""
    problem: str = ""


def parse(path: str, source: str) -> Module:
    return _Reader(path, source).module


def _statements(node: Node) -> Iterator[Node]:
    """The statements of a body, and of every branch in it, since any of them may be the one that runs."""
    for child in node.named_children:
        if child.type not in _BRANCHES:
            if child.type != "comment":
                yield child
        elif not _SCRIPT.search(field_text(child, "condition")):
            yield from _statements(child)


def _first_statement(body: Node | None) -> Node | None:
    return next((each for each in body.named_children if each.type != "comment"), None) if body else None


def _bind(names: dict[str, Definition], new: Definition) -> None:
    """Keep the binding that tells most. Of equals that is the first: later ones are fallbacks, or wrap it."""
    if not new.name.isidentifier():  # The grammar makes up what broken code lacks.
        return
    old = names.setdefault(new.name, new)
    if _SUBSTANCE[new.kind] > _SUBSTANCE[old.kind]:
        names[new.name] = new
    names[new.name].text = names[new.name].text or old.text or new.text


class _Reader:
    def __init__(self, path: str, source: str) -> None:
        self._path = path
        self._lines = source.split("\n")
        self._overloaded: set[Definition] = set()
        tree = Parser(_PYTHON).parse(source.encode()).root_node
        self.module = Module(Definition("module", "", path), problem=syntax_problem(tree))
        first = _first_statement(tree)
        if first and (text := signatures.docstring(first)):
            self.module.definition.text, self.module.definition.end = text, lines_of(first)[1]
        self._read_body(tree, self.module.names)

    def _new(self, kind: Kind, name: str, node: Node, signature: str) -> Definition:
        return Definition(kind, name, self._path, *lines_of(node), [signature])

    def _read_body(self, body: Node, names: dict[str, Definition]) -> None:
        for statement in _statements(body):
            match statement.type:
                case "function_definition" | "class_definition" | "decorated_definition":
                    self._read_definition(statement, names)
                case "expression_statement":
                    self._read_expression(statement, names)
                case "type_alias_statement":
                    name = field_text(statement, "left").partition("[")[0]
                    alias = self._new("variable", name, statement, clip(one_line(statement), MAX_VALUE))
                    alias.text = self._text_around(statement)
                    _bind(names, alias)
                case "import_statement" | "import_from_statement" if names is self.module.names:
                    self._read_import(statement)

    def _read_definition(self, statement: Node, names: dict[str, Definition]) -> None:
        node = statement.child_by_field_name("definition") or statement
        decorators = [each.named_children[0] for each in statement.children if each.type == "decorator"]
        marks = set(map(signatures.last_name, decorators))
        name, body = field_text(node, "name"), node.child_by_field_name("body")
        kind: Kind = "class" if node.type == "class_definition" else "function"
        new = self._new(kind, name, statement, signatures.decorations(decorators) + signatures.header(node))
        texts = signatures.docstring(_first_statement(body)), signatures.parameter_docs(node)
        new.text = "\n\n".join(filter(None, texts))
        if kind == "class" and body:
            self._read_class(new, node, body)
        elif name == "__init__" and body:
            self._read_attributes(body, names)
        old = names.get(name)
        if old and old in self._overloaded:
            # The implementation goes first: it has the real defaults.
            old.signatures.insert(len(old.signatures) if "overload" in marks else 0, new.signatures[0])
            old.text, old.end = new.text or old.text, new.end
            if "overload" not in marks:
                self._overloaded.remove(old)
        else:
            _bind(names, new)
            if "overload" in marks:
                self._overloaded.add(new)

    def _read_class(self, new: Definition, node: Node, body: Node) -> None:
        arguments = node.child_by_field_name("superclasses")
        bases = [text_of(each).partition("[")[0] for each in (arguments.named_children if arguments else ())]
        new.bases = [base for base in bases if _DOTTED.fullmatch(base)]
        members: dict[str, Definition] = {}
        self._read_body(body, members)
        if slots := members.get("__slots__"):
            members = slots.members | members
        if constructor := members.get("__init__") or members.get("__new__"):
            new.signatures += ["    " + each.replace("\n", "\n    ") for each in constructor.signatures]
            new.further_texts = [constructor.text]
        for name, member in members.items():
            is_special = name.endswith("__") and member.kind == "function" and member is not constructor
            if not name.startswith("_") or (is_special and (member.text or name == "__call__")):
                new.members[name] = member

    def _read_attributes(self, body: Node, members: dict[str, Definition]) -> None:
        """Add the attributes that `__init__` sets."""
        for statement in _statements(body):
            if statement.type == "expression_statement" and statement.children[0].type == "assignment":
                owner, _, name = field_text(statement.children[0], "left").partition(".")
                if owner == "self" and name.isidentifier():
                    attribute = self._variable(name, statement)
                    attribute.target = ""
                    _bind(members, attribute)

    def _read_expression(self, statement: Node, names: dict[str, Definition]) -> None:
        node: Node | None = statement.children[0]
        if text_of(statement).startswith("__all__") and names is self.module.names:
            self._read_all(statement.children[0])
            return
        self.module.added_docs |= signatures.added_doc(statement.children[0])
        while node and node.type == "assignment":
            left = node.children[0]
            owner, _, attribute = text_of(left).partition(".")
            if attribute == "__doc__" and owner in names:
                text = signatures.string_value(node.child_by_field_name("right"))
                names[owner].text = signatures.cleaned(text) or names[owner].text
            elif left.type == "identifier":
                _bind(names, self._variable(text_of(left), statement))
            elif left.type in ("pattern_list", "tuple_pattern"):
                for name in filter(str.isidentifier, map(text_of, left.named_children)):
                    _bind(names, self._new("variable", name, statement, clip(one_line(statement), MAX_VALUE)))
            node = node.child_by_field_name("right")

    def _variable(self, name: str, statement: Node) -> Definition:
        typed, value = (statement.children[0].child_by_field_name(each) for each in ("type", "right"))
        while value and value.type == "assignment":
            value = value.child_by_field_name("right")
        annotation = signatures.annotation(typed) if typed else ""
        assigned = clip(one_line(value), MAX_VALUE) if value else ""
        signature = name + (f": {annotation}" if annotation else "") + (f" = {assigned}" if assigned else "")
        variable = self._new("variable", name, statement, signature)
        variable.text = self._text_around(statement) or signatures.annotated_doc(typed)
        if variable.text and (text := statement.next_named_sibling) and signatures.docstring(text):
            variable.end = lines_of(text)[1]
        if value and (name == "__slots__" or signatures.last_name(value) == "namedtuple"):
            variable.members = self._fields(name, value)
        called = field_text(value, "function") if value else ""
        if _DOTTED.fullmatch(assigned):
            variable.target = assigned
        elif made_by := _DOTTED.match(annotation.strip("\"'") or called):
            variable.bases = [made_by[0]]
        return variable

    def _fields(self, owner: str, value: Node) -> dict[str, Definition]:
        """The attributes that strings name."""
        return {
            name: self._new("variable", name, string, name)
            for string in descendants(value, "string")
            for name in signatures.string_value(string).replace(",", " ").split()
            if name.isidentifier() and name != owner and not name.startswith("_")
        }

    def _text_around(self, statement: Node) -> str:
        """An assignment's text: a docstring below it, or `#:` comments above or after it."""
        if text := signatures.docstring(statement.next_named_sibling):
            return text
        first, last = lines_of(statement)
        row = first - 1
        while row and self._lines[row - 1].lstrip().startswith("#:"):
            row -= 1
        above = "\n".join(line.lstrip()[2:] for line in self._lines[row : first - 1])
        after = self._lines[last - 1].encode()[statement.end_point[1] :].decode().strip()
        return signatures.cleaned("\n" + above) or (after[2:].strip() if after.startswith("#:") else "")

    def _read_all(self, node: Node) -> None:
        module = self.module
        listed = module.listed = module.listed or []
        value = node.child_by_field_name("right") or node.child_by_field_name("arguments") or node
        strings = list(map(signatures.string_value, descendants(value, "string")))
        if field_text(node, "function") == "__all__.remove":
            module.listed = [name for name in listed if name not in strings]
        else:
            listed += strings
            module.computed |= any(descendants(value, "identifier"))

    def _read_import(self, statement: Node) -> None:
        source = field_text(statement, "module_name")
        if statement.children[-1].type == "wildcard_import":
            self.module.stars.append(
                Definition("import", "*", self._path, *lines_of(statement), module=source)
            )
        for each in statement.children_by_field_name("name"):
            imported, alias = field_text(each, "name") or text_of(each), field_text(each, "alias")
            signature = f"from {source} import {text_of(each)}" if source else f"import {text_of(each)}"
            new = self._new("import", alias or imported.partition(".")[0], each, signature)
            if source:
                new.module, new.target = source, imported
            else:
                new.module = imported if alias else new.name
            _bind(self.module.names, new)
