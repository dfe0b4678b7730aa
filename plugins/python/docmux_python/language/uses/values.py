"""The names of other packages that one of a project's files uses."""

import builtins
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal, NamedTuple

from tree_sitter import Node

from docmux import Use, syntax
from docmux_python.language.annotations import named_type
from docmux_python.language.classes import MARKERS, head_of
from docmux_python.language.nodes import arguments_of, field_text, flat, parts_of, text_of
from docmux_python.language.uses.project_files import ProjectFiles
from docmux_python.language.uses.scopes import Binding, FileScopes, Scope

MAX_STEPS = 24
CALL = "()"

_COMPOUND = (
    "block",
    "_definition",
    "_clause",
    *(f"{each}_statement" for each in ("if", "try", "with", "for")),
)
_FOR_A_MISSING_NAME = re.compile(r"\b(?:ImportError|ModuleNotFoundError|AttributeError|TypeError)\b")
_ASKS_THE_VERSION = re.compile(r"__version__|VERSION|(?i:version)\w*\W*[<>]|_V\d\b|\bhasattr\(")


class Foreign(NamedTuple):
    """A name in another package."""

    module: str
    steps: tuple[str, ...]
    is_named: bool = True
    """Whether the expression names it, and is not just a variable that holds it."""


class OwnClass(NamedTuple):
    """A class of the project, an instance of it, or `super()` in it."""

    scope: Scope
    form: Literal["class", "instance", "super"]


class OwnFunction(NamedTuple):
    """A function of the project whose result is annotated."""

    binding: Binding


class OwnModule(NamedTuple):
    """A module of the project."""

    place: str


Value = Foreign | OwnClass | OwnFunction | OwnModule
Values = tuple[Value, ...]
"""What an expression may be. There are several only for a class with several bases."""


def uses_among(files: Mapping[str, bytes]) -> Callable[[str], list[Use]]:
    own = ProjectFiles(files)
    reader = _Reader(own)
    return lambda path: _uses(own, own.scopes(path), reader)


def _uses(own: ProjectFiles, scopes: FileScopes, reader: "_Reader") -> list[Use]:
    outside = (each for each in scopes.imports if own.place_of(each.module, each.scope) is None)
    found = [Use(*_imported(each)[:2], syntax.lines_of(each.node)[0], role="import") for each in outside]
    # The inner calls of a chain go first, so that each is worked out from one that is remembered.
    for node, scope in sorted(scopes.reads, key=lambda read: read[0].end_byte):
        with suppress(RecursionError):  # A chain of hundreds of attributes costs only itself.
            found += reader.uses_at(node, scope)
    for scope in scopes.classes:
        found += reader.overrides(scope)
    guarded = _guarded_lines(scopes.top.node)
    found = [replace(each, is_guarded=True) if each.line in guarded else each for each in found]
    return sorted(found, key=lambda each: each.line)


def _guarded_lines(tree: Node) -> set[int]:
    """The lines of code that tries one way and then another, or asks which version it has."""
    lines: set[int] = set()
    pending = [tree]
    for node in pending:
        if node.type == "try_statement":
            handlers = (each for each in node.children if each.type == "except_clause")
            is_guard = any(_FOR_A_MISSING_NAME.search(flat(each.named_child(0))) for each in handlers)
        else:
            is_guard = node.type == "if_statement" and bool(
                _ASKS_THE_VERSION.search(field_text(node, "condition"))
            )
        if is_guard:
            first, last = syntax.lines_of(node)
            lines.update(range(first, last + 1))
        else:
            pending += [each for each in node.named_children if each.type.endswith(_COMPOUND)]
    return lines


def _is_for_checkers(binding: Binding) -> bool:
    statement = binding.block.parent if binding.block else None
    return bool(statement and field_text(statement, "condition").rpartition(".")[2] == "TYPE_CHECKING")


def _imported(binding: Binding) -> Foreign:
    if binding.name:
        return Foreign(binding.module, (binding.name,))
    first, *steps = binding.module.split(".")
    return Foreign(first, tuple(steps))


class _Reader:
    def __init__(self, own: ProjectFiles) -> None:
        self._own = own
        self._known: dict[object, Values] = {}

    def uses_at(self, node: Node, scope: Scope) -> Iterator[Use]:
        named = node.child_by_field_name("function") or node
        line = syntax.lines_of(named)[1]
        for value in self._value(named, scope):
            if node is named:
                if isinstance(value, Foreign) and value.is_named and value.steps:
                    yield Use(value.module, value.steps, line)
                continue
            for name in self._constructors(value) if isinstance(value, OwnClass) else [value]:
                if isinstance(name, Foreign) and name.steps[-1:] not in ((), (CALL,)):
                    yield _call(name, line, node, is_unbound=name.steps[-1] == "__init__")

    def overrides(self, scope: Scope) -> Iterator[Use]:
        """All that a class defines, as members of its bases in other packages. The caller sees which they have."""
        for base in self._outside_bases(scope):
            for name, (first, *_) in scope.names.items():
                if first.block and not name.startswith("_"):
                    yield Use(
                        base.module, (*base.steps, name), syntax.lines_of(first.node)[0], role="override"
                    )

    def _constructors(self, value: OwnClass) -> list[Foreign]:
        """The bases that get the arguments of a call of one of the project's classes."""
        has_fields = any(each[0].how == "type" for each in value.scope.names.values())
        if value.form != "class" or has_fields:
            return []
        has_constructor = any("__init__" in each.names for each in self._own_ancestry(value.scope))
        return [] if has_constructor else self._outside_bases(value.scope)[:1]

    def _value(self, node: Node | None, scope: Scope) -> Values:
        if not node:
            return ()
        match node.type:
            case "identifier":
                return self._named(text_of(node), scope, node.start_byte)
            case "attribute":
                owners = self._value(node.child_by_field_name("object"), scope)
                return self._members(owners, field_text(node, "attribute")) if owners else ()
            case "call":
                if node.id not in self._known:
                    is_super = field_text(node, "function") == "super" and not scope.holder("super")
                    callee = self._value(node.child_by_field_name("function"), scope)
                    around = scope.enclosing_class if is_super else None
                    self._known[node.id] = (OwnClass(around, "super"),) if around else self._results(callee)
                return self._known[node.id]
            case "await" | "parenthesized_expression":
                return self._value(next(iter(parts_of(node)), None), scope)
        return ()

    def _results(self, callees: Values) -> Values:
        results: list[Value] = []
        for each in callees:
            if isinstance(each, OwnFunction):
                results += self._instance(
                    flat(each.binding.node.child_by_field_name("return_type")), each.binding
                )
            elif isinstance(each, OwnClass):
                results += [OwnClass(each.scope, "instance")] if each.form == "class" else []
            elif isinstance(each, Foreign) and len(each.steps) < MAX_STEPS:
                results.append(Foreign(each.module, (*each.steps, CALL), is_named=False))
        return tuple(results)

    def _members(self, owners: Values, name: str) -> Values:
        members: list[Value] = []
        for owner in owners:
            if isinstance(owner, Foreign) and len(owner.steps) < MAX_STEPS:
                members.append(Foreign(owner.module, (*owner.steps, name)))
            elif isinstance(owner, OwnModule):
                top, inner = self._own.top_of(owner.place), f"{owner.place}/{name}"
                bound = self._common_value(top.names[name]) if top and name in top.names else ()
                members += bound or ([OwnModule(inner)] if self._own.has(inner) else [])
            elif isinstance(owner, OwnClass):
                own = self._own_ancestry(owner.scope)[owner.form == "super" :]
                if holder := next((each for each in own if name in each.names), None):
                    members += self._common_value(holder.names[name])
                    continue
                for base in self._outside_bases(owner.scope)[: 1 if name == "__init__" else None]:
                    steps = () if name == "__init__" else (name,) if owner.form == "class" else (CALL, name)
                    members.append(Foreign(base.module, (*base.steps, *steps)))
        return tuple(members)

    def _bases(self, scope: Scope) -> Values:
        """A class's bases, up to the first that is not known, since that one may have any member."""
        if scope not in self._known:
            self._known[scope] = ()
            bases: Values = ()
            for written in arguments_of(scope.node)[0]:
                name = head_of(text_of(written))
                if name.rpartition(".")[2] not in MARKERS:
                    found = self._dotted(name, scope.outer or scope, scope.node.start_byte)
                    if not found or written.type == "call":
                        break
                    bases += found
            self._known[scope] = bases
        return self._known[scope]

    def _own_ancestry(self, scope: Scope) -> list[Scope]:
        """A class, and its ancestors in the project."""
        line = [scope]
        for each in line:
            line += [
                base.scope
                for base in self._bases(each)
                if isinstance(base, OwnClass) and base.scope not in line
            ]
        return line

    def _outside_bases(self, scope: Scope) -> list[Foreign]:
        ancestry = self._own_ancestry(scope)
        return [base for each in ancestry for base in self._bases(each) if isinstance(base, Foreign)]

    def _dotted(self, dotted: str, scope: Scope, at: int) -> Values:
        first, *steps = dotted.split(".")
        values = self._named(first, scope, at) if first else ()
        for step in steps:
            values = self._members(values, step)
        return values

    def _named(self, name: str, scope: Scope, at: int) -> Values:
        holder = scope.holder(name)
        if not holder:
            stars = () if hasattr(builtins, name) else self._own.file_around(scope).stars
            return tuple(Foreign(each, (name,)) for each in stars)
        bindings = holder.names[name]
        if holder is scope and len(bindings) > 1 and bindings[0].how != "type":
            # The last one before it counts, if that is sure to have run.
            last = bindings[max(0, bisect_right(bindings, at, key=lambda each: each.node.end_byte) - 1)]
            if last.block and last.node.end_byte <= at < last.block.end_byte:
                return self._bound(last)
        return self._common_value(bindings)

    def _common_value(self, bindings: Sequence[Binding]) -> Values:
        """What a name is wherever it is read: its declared type, or the value that its bindings but `None` share."""
        key = "common", id(bindings)
        if key not in self._known:
            self._known[key] = ()
            declared = [each for each in bindings[:1] if each.how == "type" or _is_for_checkers(each)]
            values = {self._bound(each) for each in declared or bindings if each.node.type != "none"}
            self._known[key] = values.pop() if len(values) == 1 else ()
        return self._known[key]

    def _bound(self, binding: Binding) -> Values:
        if binding not in self._known:
            self._known[binding] = ()
            self._known[binding] = self._work_out(binding)
        return self._known[binding]

    def _work_out(self, binding: Binding) -> Values:
        match binding.how:
            case "import":
                if (place := self._own.place_of(binding.module, binding.scope)) is None:
                    return (_imported(binding),)
                return (
                    self._members((OwnModule(place),), binding.name) if binding.name else (OwnModule(place),)
                )
            case "value":
                values = self._value(binding.node, binding.scope)
                return tuple(
                    each._replace(is_named=False) if isinstance(each, Foreign) else each for each in values
                )
            case "type":
                return self._instance(flat(binding.node), binding)
            case "function":
                return (OwnFunction(binding),)
            case "class" | "cls":
                return (OwnClass(binding.scope, "class"),)
            case "self":
                return (OwnClass(binding.scope, "instance"),)
        return ()

    def _instance(self, annotation: str, binding: Binding) -> Values:
        name = named_type(annotation)
        holder = binding.scope.holder(name)
        # An alias, such as `Db = Annotated[Session, Depends(connect)]`.
        if holder and (alias := holder.names[name][0]).node.type in ("subscript", "binary_operator"):
            name = named_type(flat(alias.node))
        classes = self._dotted(name, binding.scope, binding.node.start_byte)
        # What a call has made, such as a `TypeVar`, is no class.
        named = (
            each
            for each in classes
            if isinstance(each, OwnClass) or (isinstance(each, Foreign) and CALL not in each.steps)
        )
        return self._results(tuple(named))


def _call(name: Foreign, line: int, call: Node, is_unbound: bool) -> Use:
    """`is_unbound` is for `Base.__init__(self, ...)`, which is a call of `Base`."""
    arguments = call.child_by_field_name("arguments")
    given = parts_of(arguments) if arguments and arguments.type == "argument_list" else [call]
    keywords = {
        field_text(each, "name"): syntax.lines_of(each)[0]
        for each in given
        if each.type == "keyword_argument"
    }
    spread = sum(each.type.endswith("_splat") for each in given)
    count = max(0, len(given) - len(keywords) - spread - is_unbound)
    return Use(
        name.module, name.steps[:-1] if is_unbound else name.steps, line, count, keywords, bool(spread)
    )
