"""A shape: what a type offers. These are the ways in which TypeScript makes one from others."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

from docmux import Symbol
from docmux_node.language.memo import remembered
from docmux_node.language.merging import Parts, merged


@dataclass(frozen=True)
class Arguments:
    """The type arguments in one mention of a generic type."""

    parts: Parts
    """The type."""
    forms: Sequence[Any] = field(compare=False)
    mention: int
    """The identity of `forms`, which cannot be hashed."""
    scope: Symbol
    outer: "Arguments | None"
    """Those of the type that it is mentioned in."""
    depth: int

    @property
    def is_recursive(self) -> bool:
        """Whether the type is mentioned within itself, which may branch without end."""
        outer = self.outer
        while outer and outer.parts != self.parts:
            outer = outer.outer
        return bool(outer)


Call = tuple[Symbol, Arguments | None]


class Shape(NamedTuple):
    members: Mapping[str, Symbol] = {}
    calls: tuple[Call, ...] = ()
    """Its call and construct signatures."""
    gaps: tuple[str, ...] = ()
    """The types, as written, whose members it has too, but that are not expanded."""
    doubts: tuple[str, ...] = ()
    """The types, as written, that may leave out some of its members."""
    builtins: tuple[str, ...] = ()
    """The likes of `String`, whose members it has too, but that nobody wants listed."""
    is_generic: bool = False
    """Whether type arguments make a difference to it."""


EMPTY = Shape()


def gap(written: str, is_generic: bool = False) -> Shape:
    """The shape of a type that is not expanded."""
    return Shape(gaps=(written,), is_generic=is_generic)


def _together(shapes: Sequence[Shape], members: Mapping[str, Symbol]) -> Shape:
    """A shape with these members, and all else that any of `shapes` has."""
    _, calls, gaps, doubts, builtins, is_generic = zip(*shapes, strict=True)
    return Shape(members, _joined(calls), _joined(gaps), _joined(doubts), _joined(builtins), any(is_generic))


def _joined(groups: Sequence[tuple[Any, ...]]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(chain(*groups))) if any(groups) else ()


def _not_empty(shapes: Iterable[Shape]) -> list[Shape]:
    return [each for each in shapes if each is not EMPTY] or [EMPTY]


def inherit(shapes: Iterable[Shape]) -> Shape:
    """The members of all. An earlier shape's overrides a later one's, but takes its text if it has none."""
    first, *others = listed = _not_empty(shapes)
    if not others:
        return first
    members = first.members
    for shape in others:
        overrides = {
            name: _with_text(members[name], shape.members[name])
            for name in members.keys() & shape.members.keys()
        }
        members = {**members, **shape.members, **overrides}
    return _together(listed, members)


def merge(shapes: Iterable[Shape]) -> Shape:
    """The shape of several declarations of one type. Their members of one name are merged."""
    listed = _not_empty(shapes)
    if len(listed) == 1:
        return listed[0]
    if not any(each.members for each in listed[1:]):
        return _together(listed, listed[0].members)
    parts: dict[str, list[Symbol]] = {}
    for shape in listed:
        for name, member in shape.members.items():
            parts.setdefault(name, []).append(member)
    return _together(listed, {name: _one_of(each) for name, each in parts.items()})


def _one_of(members: list[Symbol]) -> Symbol:
    return merged(tuple({each.place: each for each in members}.values())) if members[1:] else members[0]


def intersect(shapes: Iterable[Shape]) -> Shape:
    listed = _not_empty(shapes)
    if len(listed) == 1:
        return listed[0]
    members: dict[str, Symbol] = {}
    for shape in listed:
        for name, new in shape.members.items():
            if old := members.get(name):
                # A key of a mapped type says no more than that it is there.
                best, other = (new, old) if "mapped" in old.details else (old, new)
                new = requiring(_with_text(best, other), old.required or new.required)
            members[name] = new
    return _together(listed, members)


def unite(shapes: Iterable[Shape]) -> Shape:
    """The members of any. One is required only if each choice that has members requires it."""
    listed = _not_empty(shapes)
    choices = [each.members for each in listed if each.members]
    if len(choices) < 2:
        return listed[0] if len(listed) == 1 else _together(listed, choices[0] if choices else {})
    variants: dict[str, list[Symbol]] = {}
    for name, member in (item for each in choices for item in each.items()):
        variants.setdefault(name, []).append(member)
    members = {}
    for name, found in variants.items():
        is_required = len(found) == len(choices) and all(each.required for each in found)
        # `name?: never` only says that another choice has it.
        real = [each for each in found if each.type not in ("never", "undefined")] or found
        members[name] = requiring(_one_of(real), is_required)
    return _together(listed, members)


def either(first: Shape, second: Shape, written: str) -> Shape:
    """One of two, by a condition that only a type checker can decide. What both have is certain."""
    if first is EMPTY or second is EMPTY:
        return second if first is EMPTY else first
    both = {name: each for name, each in first.members.items() if name in second.members}
    shape = _together([first, second], both)
    is_same = len(both) == len(first.members) == len(second.members)
    return shape if is_same else shape._replace(gaps=(written,))


def keep(shape: Shape, names: Collection[str]) -> Shape:
    members = {name: each for name, each in shape.members.items() if name in names}
    return shape._replace(members=members, calls=())


def with_sign(shape: Shape, sign: str) -> Shape:
    """With its members made optional by a mapped type's `?`, or required by its `-?`."""
    if "?" not in sign:
        return shape
    return shape._replace(
        members={name: requiring(each, "-" in sign) for name, each in shape.members.items()}
    )


def requiring(member: Symbol, required: bool) -> Symbol:
    return member if member.required == required else _copy(member, "required", required)


def _with_text(member: Symbol, other: Symbol) -> Symbol:
    return member if member.text or not other.text else _copy(member, "text", other.text)


@remembered(None)
def _copy(member: Symbol, name: str, value: Any) -> Symbol:
    return replace(member, **{name: value})
