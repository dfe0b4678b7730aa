"""The names of other packages that one of a project's files uses."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from tree_sitter import Node

from docmux import Use, syntax
from docmux_node.language.uses.project_files import ProjectFiles, is_own
from docmux_node.language.uses.scopes import Binding, FileScopes, Scope, unquoted

CALL = "()"
MAX_STEPS = 24

_WRAPPERS = ("await_expression", "parenthesized_expression", "non_null_expression", "satisfies_expression")
_IDENTIFIERS = ("identifier", "type_identifier", "shorthand_property_identifier")
_MEMBERS = ("member_expression", "nested_type_identifier", "nested_identifier", "subscript_expression")
_ELEMENTS = ("jsx_opening_element", "jsx_self_closing_element")
_KEYLESS = ("array", "string", "template_string", "number", "arrow_function", "function_expression")
_OPAQUE = ("identifier", "member_expression", "call_expression", "spread_element", "ternary_expression")


class Foreign(NamedTuple):
    """A name in another package."""

    module: str
    steps: tuple[str, ...]


class OwnModule(NamedTuple):
    """A module of the project."""

    top: Scope


class OwnType(NamedTuple):
    """One of the project's own object types."""

    body: Node | None
    scope: Scope
    bases: list["Value"]


Value = Foreign | Binding | Scope | OwnModule | OwnType | None
"""What an expression is: a name, one of the project's functions, classes, types or modules, or unknown."""


def uses_among(files: Mapping[str, bytes]) -> Callable[[str], list[Use]]:
    own = ProjectFiles(files)
    reader = _Reader(own)
    return lambda path: _uses(own.scopes(path), reader)


def _uses(scopes: FileScopes, reader: "_Reader") -> list[Use]:
    found: list[Use] = []
    # From the inside out, so that a long chain of calls needs no deep recursion.
    for node, scope in reversed(scopes.reads):
        with suppress(RecursionError):  # A chain of hundreds of variables costs only itself.
            found += reader.uses_at(node, scope)
    with suppress(RecursionError):
        outside = ((node, binding) for node, binding in scopes.taken if not _is_own_import(binding))
        taken = (each for node, binding in outside for each in _use(reader.bound(binding), node))
        found += [replace(each, role="import") for each in taken]
        found += [each for node, binding in scopes.literals for each in _keys(reader.bound(binding), node)]
        found += [each for scope in scopes.classes for each in reader.overrides(scope)]
    # A name that is called is not listed again as a mere mention.
    calls = [each for each in found if each.arguments is not None]
    mentions = {(each.module, each.steps, each.line): each for each in found if each.arguments is None}
    for each in calls:
        mentions.pop((each.module, each.steps, each.line), None)
    return sorted([*calls, *mentions.values()], key=lambda each: (each.line, each.module, each.steps))


class _Reader:
    def __init__(self, own: ProjectFiles) -> None:
        self._own = own
        self._known: dict[object, Value] = {}

    def uses_at(self, node: Node, scope: Scope) -> Iterator[Use]:
        kind = node.type
        if kind in ("call_expression", "new_expression", *_ELEMENTS):
            named = next(
                filter(None, map(node.child_by_field_name, ("function", "constructor", "name"))), None
            )
            callee = self._value(named, scope)
            if isinstance(callee, Scope):
                callee = None if "constructor" in callee.fields else self._base(callee)
            if _is_dynamic_import(node, scope):
                yield from _use(self._value(node, scope), node)
            elif named and isinstance(callee, Foreign) and callee.steps[-1:] != (CALL,):
                yield from _element(callee, node, named) if kind in _ELEMENTS else _call(callee, node, named)
        elif kind in ("satisfies_expression", "as_expression"):
            yield from _keys(self._type(node.named_children[-1], scope), node.named_children[0])
        elif kind in _IDENTIFIERS:
            binding, parent = scope.find(syntax.text_of(node)), node.parent
            # A variable that only holds something does not name it, and nor does a longer name's last step.
            is_last = parent and parent.type == "nested_type_identifier" and parent.named_children[-1] == node
            is_named = not binding or (
                (binding.how == "import" or binding.steps) and not _is_own_import(binding)
            )
            if is_named and not is_last:
                yield from _use(self._value(node, scope), node)
        else:
            yield from _use(self._value(node, scope), node)

    def overrides(self, scope: Scope) -> Iterator[Use]:
        """A class's methods, as members of its base in another package. The caller sees which that has."""
        for name, binding in scope.fields.items():
            if binding.how == "function" and name != "constructor" and name.isidentifier():
                named = binding.node.child_by_field_name("name") or binding.node
                overridden = _use(self._member(self._base(scope), name), named)
                yield from (replace(each, role="override") for each in overridden)

    def bound(self, binding: Binding) -> Value:
        if binding not in self._known:
            self._known[binding] = None
            value: Value = None
            match binding.how:
                case "import":
                    top = self._own.imported(unquoted(binding.node), binding.scope)
                    value = OwnModule(top) if top else _module(binding.node)
                case "value":
                    value = self._value(binding.node, binding.scope)
                case "type":
                    value = self._type(binding.node, binding.scope)
                case "function":
                    value = binding
                case "class":
                    value = binding.scope
            for step in binding.steps:
                value = self._member(value, step)
            self._known[binding] = value
        return self._known[binding]

    def _value(self, node: Node | None, scope: Scope) -> Value:
        if not node:
            return None
        if node.id not in self._known:
            self._known[node.id] = self._work_out(node, scope)
        return self._known[node.id]

    def _work_out(self, node: Node, scope: Scope) -> Value:
        kind, parts = node.type, [each for each in node.named_children if each.type != "comment"]
        if kind in _IDENTIFIERS:
            name = syntax.text_of(node)
            if node.parent and node.parent.type in _ELEMENTS and name[:1].islower():
                return None
            return self.bound(binding) if (binding := scope.find(name)) else Foreign("", (name,))
        if kind in ("this", "super"):
            owner = scope.owning_class()
            return self._base(owner) if owner and kind == "super" else owner
        if not parts:
            return None
        if kind in _MEMBERS:
            is_plain = kind != "subscript_expression" or parts[-1].type == "string"
            return self._member(self._value(parts[0], scope), unquoted(parts[-1])) if is_plain else None
        if kind in ("call_expression", "new_expression"):
            if _is_dynamic_import(node, scope):
                return _module(parts[-1].named_children[0])
            return self._result(self._value(parts[0], scope))
        if kind == "as_expression":
            return self._type(parts[-1], scope) if parts[1:] else None
        return self._value(parts[0], scope) if kind in _WRAPPERS else None

    def _result(self, callee: Value) -> Value:
        if isinstance(callee, Binding):
            return self._type(callee.node.child_by_field_name("return_type"), callee.scope)
        return self._member(callee, CALL) if isinstance(callee, Foreign) else callee

    def _member(self, owner: Value, name: str) -> Value:
        if isinstance(owner, OwnModule):
            return self.bound(owner.top.names[name]) if name in owner.top.names else None
        if isinstance(owner, OwnType):
            return self._property(owner, name)
        seen = set()
        while isinstance(owner, Scope) and owner not in seen:
            if name in owner.fields:
                return self.bound(owner.fields[name])
            seen.add(owner)
            owner = self._base(owner)
        if isinstance(owner, Foreign) and len(owner.steps) < MAX_STEPS:
            return Foreign(owner.module, (*owner.steps, name))
        return None

    def _property(self, record: OwnType, name: str) -> Value:
        """A type's own property, or else that of its one base from a package, if no unknown base might have it."""
        records = [record]
        for each in records:
            for member in each.body.named_children if each.body else ():
                if syntax.field_text(member, "name") == name:
                    return self._type(member.child_by_field_name("type"), each.scope)
            records += [base for base in each.bases if isinstance(base, OwnType)][: MAX_STEPS - len(records)]
        others = [base for each in records for base in each.bases if not isinstance(base, OwnType)]
        return self._member(others[0], name) if len(others) == 1 else None

    def _base(self, scope: Scope) -> Value:
        heritage = (each for each in scope.node.named_children if each.type == "class_heritage")
        clause = next((each.named_child(0) for each in heritage), None)
        return self._value(clause.child_by_field_name("value"), scope) if clause else None

    def _type(self, node: Node | None, scope: Scope) -> Value:
        """A type's name stands for its instances too. A promise stands for what it gives."""
        parts = node.named_children if node else []
        if not node or node.type in ("type_identifier", "nested_type_identifier"):
            return self._value(node, scope)
        if node.type == "object_type":
            return OwnType(node, scope, [])
        if node.type == "intersection_type":
            return OwnType(None, scope, [self._type(each, scope) for each in parts])
        if node.type == "interface_declaration":
            bases = (
                one for each in parts if each.type == "extends_type_clause" for one in each.named_children
            )
            return OwnType(
                node.child_by_field_name("body"), scope, [self._type(each, scope) for each in bases]
            )
        if node.type == "generic_type":
            is_wrapper = syntax.text_of(parts[0]) in ("Promise", "Partial", "Readonly", "Required")
            return self._type(parts[-1].named_child(0) if is_wrapper else parts[0], scope)
        kept = [each for each in parts if syntax.text_of(each) not in ("null", "undefined")]
        is_plain = node.type in ("type_annotation", "parenthesized_type", "union_type") and len(kept) == 1
        return self._type(kept[0], scope) if is_plain else None


def _is_dynamic_import(call: Node, scope: Scope) -> bool:
    """Whether it is `require("name")` or `import("name")`."""
    callee, given = call.child_by_field_name("function"), call.child_by_field_name("arguments")
    if not (callee and given and [each.type for each in given.named_children] == ["string"]):
        return False
    if callee.type != "identifier" or syntax.text_of(callee) != "require":
        return callee.type == "import"
    own = scope.find("require")
    return not own or "createRequire(" in syntax.text_of(own.node)


def _is_own_import(binding: Binding) -> bool:
    return binding.how == "import" and is_own(unquoted(binding.node))


def _module(specifier: Node) -> Foreign | None:
    name = unquoted(specifier)
    return Foreign(name, ()) if name and not is_own(name) else None


def _use(value: Value, node: Node) -> list[Use]:
    return [Use(value.module, value.steps, syntax.lines_of(node)[1])] if isinstance(value, Foreign) else []


def _entries(literal: Node | None) -> Iterator[tuple[str, Node, Node | None]]:
    """An object literal's keys, each with its node and its value."""
    for each in literal.named_children if literal and literal.type == "object" else ():
        key = each.child_by_field_name("key") or each.child_by_field_name("name") or each
        if key.type in ("property_identifier", "shorthand_property_identifier", "string"):
            yield unquoted(key), key, each.child_by_field_name("value")


def _keys(owner: Value, literal: Node | None) -> Iterator[Use]:
    """The keys of a literal, nested ones too, as members of its type."""
    if isinstance(owner, Foreign) and len(owner.steps) < MAX_STEPS:
        for name, key, value in _entries(literal):
            inner = Foreign(owner.module, (*owner.steps, name))
            yield from (*_use(inner, key), *_keys(inner, value))


def _call(callee: Foreign, call: Node, named: Node) -> Iterator[Use]:
    listed = call.child_by_field_name("arguments")
    if listed and listed.type == "template_string":
        yield Use(callee.module, callee.steps, syntax.lines_of(named)[1], 1, spreads=True)
        return
    given = [each for each in listed.named_children if each.type != "comment"] if listed else []
    entries = [entry for each in given for entry in _entries(each)]
    # Options may be in a variable.
    spreads = any(each.type in _OPAQUE for each in given) or any(
        inner.type == "spread_element"
        for each in given
        if each.type == "object"
        for inner in each.named_children
    )
    count = sum(each.type != "spread_element" for each in given)
    use, *keys = _with_options(callee, named, count, entries, spreads)
    keys_at = {
        number: [name for name, *_ in _entries(each)]
        for number, each in enumerate(given)
        if each.type in _KEYLESS or any(_entries(each))
    }
    yield from (replace(use, counts_all=count == len(given), keys_at=keys_at), *keys)


def _element(callee: Foreign, element: Node, named: Node) -> Iterator[Use]:
    given = element.children_by_field_name("attribute")
    entries = [
        (syntax.text_of(key), key, rest[0].named_child(0) if rest and rest[0].named_child_count else None)
        for key, *rest in (each.named_children for each in given if each.type == "jsx_attribute")
        if syntax.text_of(key) not in ("key", "ref")
    ]
    # What is between the tags is a further property.
    spreads = element.type == "jsx_opening_element" or any(each.type == "jsx_expression" for each in given)
    yield from _with_options(callee, named, 1, entries, spreads)


def _with_options(
    callee: Foreign, named: Node, count: int, entries: list[tuple[str, Node, Node | None]], spreads: bool
) -> Iterator[Use]:
    keywords = {name: syntax.lines_of(key)[0] for name, key, _ in entries}
    yield Use(callee.module, callee.steps, syntax.lines_of(named)[1], count, keywords, spreads)
    for name, _, value in entries:
        yield from _keys(Foreign(callee.module, (*callee.steps, name)), value)
