"""The members of a type, as far as they can be told without a type checker. What cannot be is noted as a gap."""

from dataclasses import replace
from typing import NamedTuple

from docmux import Symbol
from docmux_node.language import shapes
from docmux_node.language.memo import remembered
from docmux_node.language.merging import CALL, INDEX, NEW, Parts, merged, parts_of
from docmux_node.language.parsing.declarations import Form
from docmux_node.language.scopes import (
    exports,
    file_of,
    is_type,
    is_value,
    lookup,
    lookup_type,
    with_augmentations,
    with_condition,
)
from docmux_node.language.shapes import EMPTY, Arguments, Shape, gap

MAX_INSTANCES = 10
"""How many generic types deep the arguments are followed."""
MAX_METHODS = 2
"""A type that requires more is an object that does things, and no bag of options."""

_SIGNS = {"Partial": "?", "Required": "-?", "Readonly": "", "NonNullable": "", "NoInfer": ""}
_UTILITIES = frozenset({*_SIGNS, "Omit", "Pick", "Record", "Exclude", "Extract"})
_CYCLE = gap("a type that refers to itself")
Keys = frozenset[str] | None


class Context(NamedTuple):
    """Where a type is written, which decides what its names mean."""

    scope: Symbol
    arguments: Arguments | None = None
    bags_only: bool = False
    """Whether only bags count: plain object types that a caller writes out as options, unlike a class."""

    def shape(self, form: Form) -> Shape:
        if form is None:
            return EMPTY
        if isinstance(form, str):
            return self._named(form, (), form)
        match form:
            case ["generic", name, given, written]:
                return self._named(name, given, written)
            case ["object", keys]:
                return self._object(keys)
            case ["or", forms]:
                return shapes.unite(map(self.shape, forms))
            case ["and", forms]:
                return shapes.intersect(map(self.shape, forms))
            case ["if", first, second, written]:
                return shapes.either(self.shape(first), self.shape(second), written)
            case ["mapped", ["keyof", source], sign, _, _]:
                return shapes.with_sign(self.shape(source)._replace(calls=()), sign)
            case ["mapped", keys, sign, value, written]:
                return self._record(keys, sign, value, written)
            case ["typeof", name]:
                parts = tuple(filter(is_value, lookup(self.scope, name, is_value)))
                return value_of(parts[0], parts, self.bags_only) if parts else gap(f"typeof {name}")
            case ["at", source, ["text", key], written]:
                owner = self._replace(bags_only=False).shape(source)
                member = owner.members.get(key)
                found = value_of(member, parts_of(member), self.bags_only) if member else gap(written)
                return found._replace(is_generic=owner.is_generic)
            case ["builtin", name]:
                return EMPTY if self.bags_only else Shape(builtins=(name,))
            case ["text", _] | ["keyof", _]:
                return EMPTY if self.bags_only else Shape(builtins=("String",))
        return gap(form[-1], is_generic=form[0] == "at")

    def keys(self, form: Form, depth: int = 0) -> Keys:
        """The texts that a type allows, if they are all known."""
        if isinstance(form, str):
            form = ["generic", form, (), form]
        match form if depth < MAX_INSTANCES else ():
            case None:
                return frozenset()
            case ["text", value]:
                return frozenset([value])
            case ["or", forms]:
                found = [self.keys(each, depth + 1) for each in forms]
                return None if None in found else frozenset().union(*filter(None, found))
            case ["keyof", source]:
                shape = self._replace(bags_only=False).shape(source)
                return None if shape.gaps or shape.doubts else frozenset(shape.members)
            case ["generic", "Exclude" | "Extract" as name, [first, second], _]:
                left, right = self.keys(first, depth + 1), self.keys(second, depth + 1)
                if left is not None and right is not None:
                    return left - right if name == "Exclude" else left & right
            case ["generic", name, given, _]:
                if declaring := self.declaring(name):
                    argument = self._argument(declaring, name)
                    return argument[0].keys(argument[1], depth + 1) if argument else None
                parts = tuple(filter(is_type, lookup_type(self.scope, name)))
                if parts and parts[0].details.get("keyword") == "type":
                    inner = Context(parts[0], self._arguments_for(parts, given))
                    return inner.keys(parts[0].details["form"], depth + 1)
        return None

    def _object(self, keys: list[str]) -> Shape:
        members = {
            member.name: with_condition(member) for member in map(self.scope.members.__getitem__, keys)
        }
        calls = tuple((members.pop(name), self.arguments) for name in (CALL, NEW) if name in members)
        index = members.pop(INDEX, None)
        gaps = tuple(f"{{ {each} }}" for each in index.signatures) if index else ()
        return Shape(members, calls, gaps, is_generic=bool(calls)) if keys else EMPTY

    def _named(self, name: str, given: Form, written: str) -> Shape:
        if declaring := self.declaring(name):
            return self._type_parameter(declaring, name)
        if name in _UTILITIES and given and not self._is_redefined(name):
            return self._utility(name, given, written)
        if name == "InstanceType" and given and isinstance(given[0], list) and given[0][0] == "typeof":
            return self._named(given[0][1], (), written)
        if name in ("Array", "ReadonlyArray") and not self.scope.bases and not self._is_redefined(name):
            return self.shape(["builtin", "Array"])
        declarations = lookup_type(self.scope, name)
        parts = tuple(filter(is_type, declarations))
        if not parts or parts[0].kind == "import":
            return gap(written)
        if self.bags_only and not _is_bag(parts[0], declarations):
            return EMPTY
        shape = instance_of(parts[0], parts, None, self.bags_only)
        if not (shape.is_generic and "generics" in parts[0].details):
            return shape._replace(is_generic=False) if shape.is_generic else shape
        arguments = self._arguments_for(parts, given)
        if arguments.depth > MAX_INSTANCES or arguments.is_recursive:
            return gap(written, is_generic=True)
        shape = instance_of(parts[0], parts, arguments, self.bags_only)
        return shape if shape.is_generic else shape._replace(is_generic=True)

    def _type_parameter(self, declaring: Symbol, name: str) -> Shape:
        """The shape of its argument, or with none, of its bound."""
        if argument := self._argument(declaring, name):
            context, form = argument
            return context.shape(form)._replace(is_generic=True)
        bound, whole = _bound_of(declaring, name, self.bags_only), _bound_of(declaring, name, False)
        # No argument makes a text or a class into a bag of options.
        is_closed = self.bags_only and not bound.members and (whole.builtins or whole.members)
        return bound._replace(gaps=bound.gaps or (() if is_closed else (name,)), is_generic=True)

    def _is_redefined(self, name: str) -> bool:
        """Whether a module has its own type of a built-in one's name."""
        found = lookup(self.scope, name, is_type, is_global=False)
        return bool(found) and not file_of(found[0]).details["script"]

    def _arguments_for(self, parts: Parts, given: Form) -> Arguments:
        depth = self.arguments.depth + 1 if self.arguments else 1
        return Arguments(parts, given, id(given), self.scope, self.arguments, depth)

    def declaring(self, name: str) -> Symbol | None:
        """The declaration that has a type parameter of this name."""
        scope: Symbol | None = self.scope
        while scope and name not in scope.details.get("generics", ()):
            scope = scope.owner
        return scope

    def _argument(self, declaring: Symbol, name: str) -> tuple["Context", Form] | None:
        """What was given for a type parameter, and where that is written."""
        arguments, generics = self.arguments, declaring.details["generics"]
        if not arguments or declaring not in arguments.parts:
            return None
        position = list(generics).index(name)
        if position < len(arguments.forms):
            return Context(arguments.scope, arguments.outer, self.bags_only), arguments.forms[position]
        # A default sees only the parameters before it, but a faulty one might name itself.
        earlier = replace(arguments, depth=arguments.depth + 1) if arguments.depth <= MAX_INSTANCES else None
        return Context(declaring, earlier, self.bags_only), generics[name][1]

    def _utility(self, name: str, given: Form, written: str) -> Shape:
        if name == "Record":
            return self._record(given[0], "", written.partition(",")[2].removesuffix(">").strip(), written)
        source, other = self.shape(given[0]), given[-1]
        if name in _SIGNS:
            return shapes.with_sign(source, _SIGNS[name])
        if name in ("Exclude", "Extract"):
            is_plain = name == "Exclude" and not self.shape(other).members
            return source if is_plain else source._replace(doubts=(*source.doubts, written))
        # What a class is cut down to is a bag of options.
        source = self._replace(bags_only=False).shape(given[0]) if name == "Pick" else source
        keys, is_generic = self.keys(other), source.is_generic or self._has_generics()
        if keys is None:
            unsure = source._replace(doubts=(*source.doubts, written)) if name == "Omit" else gap(written)
            return unsure._replace(is_generic=is_generic)
        shape = shapes.keep(source, keys if name == "Pick" else source.members.keys() - keys)
        is_whole = name == "Pick" and len(shape.members) == len(keys)
        return shape._replace(gaps=() if is_whole else shape.gaps, is_generic=is_generic)

    def _record(self, form: Form, sign: str, value: str, written: str) -> Shape:
        keys, is_generic = self.keys(form), self._has_generics()
        if keys is None:
            return gap(written, is_generic)
        members = {
            key: _mapped_member(self.scope, key, "" if "-" in sign else sign[-1:], value)
            for key in sorted(keys)
        }
        return Shape(members, is_generic=is_generic)

    def _has_generics(self) -> bool:
        return "generics" in self.scope.details


@remembered(None)
def _mapped_member(owner: Symbol, name: str, sign: str, value: str) -> Symbol:
    details = {"mapped": True, "form": ["unknown", value]}
    key = Symbol(
        name, "variable", owner.first_line, owner.last_line, [f"{name}{sign}: {value}"], details=details
    )
    key.type, key.required = value, not sign
    return owner.table.adopt(key, owner)


@remembered(_CYCLE)
def _bound_of(declaring: Symbol, name: str, bags_only: bool) -> Shape:
    """What any argument for a type parameter must have."""
    return Context(declaring, None, bags_only).shape(declaring.details["generics"][name][0])


@remembered(_CYCLE)
def instance_of(first: Symbol, parts: Parts, arguments: Arguments | None, bags_only: bool) -> Shape:
    """The shape of the type that these declarations make."""
    contexts = [Context(each, arguments, bags_only) for each in parts if each.kind == "class"]
    own = shapes.merge(each.shape(each.scope.details["form"]) for each in contexts)
    bases = [each.shape(base) for each in contexts for base in each.scope.details.get("bases", ())]
    return shapes.inherit([own, *bases])


@remembered(_CYCLE)
def value_of(first: Symbol, parts: Parts, bags_only: bool) -> Shape:
    """The shape of what these declarations make when the code runs. A class's has its static members."""
    found = []
    for each in parts:
        if each.kind == "function":
            found.append(Shape(calls=((each, None),)))
        elif each.kind == "import":
            found.append(gap(each.name))
        elif each.details.get("keyword") == "class":
            found.append(_statics(Context(each, None, bags_only)))
        elif each.kind != "module" and is_value(each):
            found.append(Context(each, None, bags_only).shape(each.details.get("form")))
    shape = shapes.unite(found) if first.kind == "parameter" else shapes.merge(found)
    if bags_only or all(each.kind != "module" for each in parts):
        return shape
    inner = {
        name: merged(with_augmentations(each))
        for name, each in exports(parts).items()
        if any(map(is_value, each))
    }
    return shapes.inherit([Shape(inner), shape])


def _statics(context: Context) -> Shape:
    details = context.scope.details
    own = context.shape(details.get("statics"))
    if "bases" not in details:
        return own
    base = context.shape(["typeof", details["bases"][0][1]])
    # The instance's shape already tells of a base that is not found.
    base = base._replace(gaps=(), calls=() if own.calls else base.calls)
    return shapes.inherit([own, base])


@remembered(False)
def _is_bag(first: Symbol, parts: Parts) -> bool:
    if first.details["keyword"] == "type":
        return True
    if any(is_value(each) and each.kind in ("class", "variable") for each in parts):
        return False
    shape = instance_of(first, tuple(filter(is_type, parts)), None, False)
    required = [each for each in shape.members.values() if each.required]
    if required and (first.path.startswith("lib.es") or _is_element(first, required)):
        return False
    return not shape.calls and sum(each.kind == "function" for each in required) <= MAX_METHODS


def _is_element(first: Symbol, required: list[Symbol]) -> bool:
    """Whether it has the fields of `JSX.Element`, which markup makes and nobody writes out."""
    parts = tuple(filter(is_type, lookup(first, "JSX.Element", is_type, is_global=False)))
    fields = instance_of(parts[0], parts, None, False).members.values() if parts else ()
    return not {each.place for each in fields}.isdisjoint(each.place for each in required)
