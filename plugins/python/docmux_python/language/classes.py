"""A class's ancestors, in the order in which Python searches them, and the members that it has through them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from docmux import Symbol
from docmux_python.language.merging import with_facts_from, with_stub
from docmux_python.language.modules import descend, module_of
from docmux_python.language.parsing.bindings import SHADOWED
from docmux_python.language.tasks import Steps, task

MARKERS = frozenset({"object", "Generic", "Protocol", "ABC", "TypedDict", "NamedTuple", "namedtuple"})
"""Bases that say what kind of class it is. They are not looked up."""
CONSTRUCTORS = ("__init__", "__new__")

_NAME = re.compile(r"[\w.]*")


def class_of(symbol: Symbol) -> "Class":
    """The one object for all copies of a class."""
    memo, key = module_of(symbol).memo, (Class, symbol.place)
    if key not in memo:
        memo[key] = Class(_as_defined(symbol))
    found: Class = memo[key]
    return found


def _as_defined(symbol: Symbol) -> Symbol:
    """A class as its module has it: with what its stub adds, and nothing that it inherits."""
    first, *steps = symbol.local_name.split(".")
    module = module_of(symbol)
    found = module.look_up(first).run() if len(module.files) > 1 else module.files[0].members.get(first)
    for step in steps:
        found = found.members.get(step) if found else None
    return found if found and found.place == symbol.place else symbol


def head_of(written: str) -> str:
    """The `a.B` of `a.B[T]` and of `a.B(c)`."""
    found = _NAME.match(written)
    return found[0] if found else ""


class Class:
    """What is worked out about one class. Get it from `class_of`."""

    def __init__(self, symbol: Symbol) -> None:
        self.symbol, self.module = symbol, module_of(symbol)
        self.memo: dict[object, Any] = {}
        self._own: dict[str, Symbol] = {}

    @cached_property
    def base_names(self) -> set[str]:
        """The last names of its bases, as written."""
        return {head_of(each).rpartition(".")[2] for each in self.symbol.bases}

    @cached_property
    def bases(self) -> dict[str, "Class | None"]:
        """Its bases, by how they are written. One that cannot be found is None."""
        bases = {}
        for written in self.symbol.bases:
            name = head_of(written)
            is_call = written.startswith("(", len(name))
            if name.rpartition(".")[2] in MARKERS:
                continue
            found = None if is_call else self._base(name)
            bases[written] = class_of(found) if found else None
            # What a class's own method makes, as in `Base.with_options(...)`, is taken to derive from it.
            if is_call and (maker := self._base(name.rpartition(".")[0])):
                bases[name] = class_of(maker)
        return bases

    def _base(self, name: str) -> Symbol | None:
        found = self._in_scope(name).run() if name else None
        if found and found.kind == "variable" and found.default.startswith("[", len(head_of(found.default))):
            found = module_of(found).find(head_of(found.default)).run()  # An alias such as `Base = Box[int]`.
        return found if found and found.kind == "class" and found.place != self.symbol.place else None

    @task
    def _in_scope(self, name: str) -> Steps[Symbol | None]:
        """What the name of a base stands for where the class is written."""
        first, *steps = name.split(".")
        owner = self.symbol.owner
        beside = owner.members if owner else {}
        is_own_name, is_nested = first == self.symbol.name, bool(owner and owner.owner)
        # In `class A(A)`, the base is an earlier binding of the name: in the file, from a star, or a built-in.
        earlier = beside.get(first + SHADOWED) if is_own_name else beside.get(first) if is_nested else None
        if earlier:
            return (yield from descend((yield from self.module.followed(earlier)), steps))
        if is_own_name and owner and not is_nested:
            found = yield from self.module.from_stars(owner, first)
            builtins = self.module.home.get("builtins")
            if not found and builtins:
                found = yield from builtins.look_up(first)
            return (yield from descend(found, steps))
        return (yield from self.module.find(name))

    @task
    def order(self) -> Steps[list["Class"]]:
        """Itself, then its ancestors."""
        lines = []
        for base in filter(None, self.bases.values()):
            if (line := (yield from base.order())) and self not in line:
                lines.append(line)
        return [self, *(lines[0] if len(lines) == 1 else _linearized(lines))]

    @cached_property
    def ancestry(self) -> list["Class"]:
        return self.order().run()

    @task
    def ancestors_with(self, test: Callable[["Class"], object]) -> Steps[list["Class"]]:
        """Those of its ancestry that pass a test. A long line of single bases is tested only once."""
        bases = list(filter(None, self.bases.values()))
        if len(bases) != 1 or len(self.ancestry) != len(bases[0].ancestry) + 1:
            return list(filter(test, self.ancestry))
        return [self] * bool(test(self)) + ((yield from bases[0].ancestors_with(test)) or [])

    def own(self, name: str) -> Symbol:
        """A member that it defines, with an alias followed, and with its original's text if it has none."""
        if name not in self._own:
            self._own[name] = self.symbol.members[name]  # For an alias that leads back to it.
            member = self._own[name] = self._followed(self._own[name])
            if not member.text and member.kind != "class" and self.symbol.bases:
                self._own[name] = self._with_inherited_text(member, name)
        return self._own[name]

    def _followed(self, member: Symbol) -> Symbol:
        """The function behind an import, an alias, or a call such as `property(_get)`. Else the member itself."""
        if member.kind == "import":
            return self._imported(member).run() or member
        maker, given = member.details.get("made_by", ""), member.details.get("given", ())
        is_wrapped = maker in ("property", "staticmethod", "classmethod") and given
        name = given[0] if is_wrapped else member.details.get("alias")
        if not name or (member.text and not is_wrapped):
            return member
        beside = self.symbol.members.get(name) if name != member.name else None
        found = beside or self.module.find(name).run()
        if not found or (found.kind != "function" and "property" not in found.details):
            return member
        if maker == "property":
            text, details = member.text or found.text, {"property": True}
            return replace(
                found, name=member.name, kind="variable", parameters=[], text=text, details=details
            )
        is_plain_function = found.owner and found.owner.kind == "module" and found.path.endswith(".py")
        takes_self = maker != "staticmethod" and any(each.required for each in found.parameters[:1])
        if is_plain_function and takes_self:
            return replace(found, parameters=found.parameters[1:])
        return found

    @task
    def _imported(self, statement: Symbol) -> Steps[Symbol | None]:
        return (yield from self.module.followed(statement))

    @cached_property
    def _described(self) -> set[str]:
        """The names of its members that have text, or whose parameters have."""
        members = self.symbol.members.items()
        return {name for name, each in members if each.text or any(one.text for one in each.parameters)}

    def _with_inherited_text(self, member: Symbol, name: str) -> Symbol:
        holder = next((each for each in self.ancestry if name in each._described), self)
        if holder is self:
            return member
        original = holder.symbol.members[name]
        # That the original's parameter is deprecated says nothing of this one's.
        texts = [
            replace(each, deprecated="", since="") if each.deprecated or each.since else each
            for each in original.parameters
        ]
        return replace(member, text=original.text, parameters=with_facts_from(member.parameters, texts))

    def member(self, name: str) -> Symbol | None:
        if name in self.symbol.members and not self._defers(name):
            return self.own(name)
        holders = [each for each in self.ancestry if name in each.symbol.members]
        if holders:
            first = holders[0].own(name)
            real = next((each.own(name) for each in holders if not each._defers(name)), first)
            is_code = real.kind == "function" or "property" in real.details
            return with_stub(real, first) if is_code else first
        for each in self.ancestry:
            if line := each.symbol.details.get("sets", {}).get(name):
                return each.symbol.table.adopt(Symbol(name, "variable", line, line, [name]), each.symbol)
        return None

    def _defers(self, name: str) -> bool:
        """Whether its member only sets an attribute or gives a type, so that a base's method or property counts."""
        member = self.symbol.members[name]
        if member.kind == "variable" and "property" not in member.details and not member.default:
            return True
        return "for_checkers" in member.details or (
            member.path != self.symbol.path and member.path.endswith(".pyi")
        )

    @task
    def members(self) -> Steps[dict[str, Symbol]]:
        """The public ones: its own, then those that it inherits."""
        own = {
            name: self.member(name) for name, each in self.symbol.members.items() if _is_public(name, each)
        }
        members = {name: each for name, each in own.items() if each}
        bases = list(filter(None, self.bases.values()))
        if len(bases) == 1:
            inherited = (yield from bases[0].members()) or {}
            return members | inherited | members
        for ancestor in self.ancestry[1:]:
            for name, each in ancestor.symbol.members.items():
                if name not in members and _is_public(name, each) and (found := self.member(name)):
                    members[name] = found
        return members


def _is_public(name: str, member: Symbol) -> bool:
    if not name.startswith("_"):
        return name.isidentifier()
    is_special = name.endswith("__") and member.kind == "function" and name not in CONSTRUCTORS
    return is_special and bool(member.text or name == "__call__")


def _linearized(lines: Sequence[Sequence[Class]]) -> list[Class]:
    """The bases' ancestries merged as Python does it (C3). Where they allow no order, the first in line goes next."""
    pending = [list(reversed(each)) for each in (*lines, [line[0] for line in lines]) if each]
    waiting = Counter(each for line in pending for each in line[:-1])
    order: dict[Class, None] = {}
    while pending:
        chosen = next((line[-1] for line in pending if not waiting[line[-1]]), pending[0][-1])
        order[chosen] = None
        for line in pending:
            while line and line[-1] in order:
                line.pop()
                if line:
                    waiting[line[-1]] -= 1
        pending = [line for line in pending if line]
    return list(order)
