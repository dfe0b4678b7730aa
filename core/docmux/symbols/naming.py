"""The public names of all that a package defines. Each definition gets one entry, under its best name."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from docmux.symbols.model import Symbol
from docmux.symbols.table import Table

_STEP = re.compile(r"::|[./]")


@dataclass(eq=False, slots=True)
class Named:
    symbol: Symbol
    name: str
    other_names: list[str] = field(default_factory=list)
    owner: "Named | None" = None
    """What it is named as a member of. None for what a module exports."""


def name_all(table: Table) -> dict[str, list[Named]]:
    """The entries of each file, in the file's order. It reads every file that a public name leads to."""
    exported = sorted(_exports(table), key=_prominence)
    named = {each.symbol.place: each for each in exported}
    seen: set[Symbol] = set()

    def name_members(owners: list[Named], inherited: bool) -> list[Named]:
        """Add the members that have no name yet, and theirs. Gives `owners` and all that were added."""
        for owner in owners:
            for key, member in _members(owner, inherited):
                if member not in seen and member.table is table:
                    seen.add(member)
                    if member.place not in named:
                        name = f"{owner.name}{table.language.separator}{key}"
                        owners.append(named.setdefault(member.place, Named(member, name, owner=owner)))
        return owners

    # What a private class defines is named after the most prominent public one that inherits it.
    name_members(name_members(exported, inherited=False), inherited=True)
    by_file = defaultdict(list)
    for each in sorted(named.values(), key=lambda each: each.symbol.first_line):
        by_file[each.symbol.path].append(each)
    return dict(by_file)


def steps_in(name: str) -> list[str]:
    return _STEP.split(name)


def _exports(table: Table) -> Iterator[Named]:
    """All that modules offer. A module with several names, even one that holds itself, is opened only once."""
    api, separator, number = table.api, table.language.separator, count()
    found: dict[object, tuple[Symbol, list[str]]] = {}
    pending: list[tuple[bool, int, int, str, Symbol]] = []
    opened = set()

    def add(name: str, symbol: Symbol, opens: bool) -> None:
        if symbol.table is table:
            found.setdefault(symbol.place, (symbol, []))[1].append(name)
            if opens:
                order = api.is_borrowed(name, symbol), len(steps_in(name)), next(number)
                heapq.heappush(pending, (*order, name, symbol))

    for name in api.roots():
        if root := api.root(name):
            add(name, root, opens=True)
    while pending:
        *_, name, module = heapq.heappop(pending)
        if module.place not in opened:
            opened.add(module.place)
            for key, member in api.members(module).items():
                add(f"{name}{separator}{key}" if name else key, member, opens=member.kind == "module")
    for symbol, names in found.values():
        # The module of globals has no name.
        if ranked := sorted(set(names) - {""}, key=lambda name: _rank(name, symbol)):
            yield Named(symbol, ranked[0], ranked[1:])


def _rank(name: str, symbol: Symbol) -> tuple[bool, int, bool, int, str]:
    steps = steps_in(name)
    return symbol.api.is_borrowed(name, symbol), len(steps), steps[-1] != symbol.name, len(name), name


def _prominence(each: Named) -> tuple[int, bool, int, int, str]:
    """Sorts first what users most likely mean: a class near the top that has much to offer."""
    symbol = each.symbol
    return (
        len(steps_in(each.name)),
        symbol.kind == "variable",
        -len(symbol.members),
        len(each.name),
        each.name,
    )


def _members(owner: Named, inherited: bool) -> list[tuple[str, Symbol]]:
    symbol = owner.symbol
    # The type of a member is not opened unless it is written in place: types refer to each other without end.
    is_open = bool(symbol.members) or symbol.kind == "class" or (inherited and not owner.owner)
    if symbol.kind in ("module", "import") or not is_open:
        return []
    members = symbol.api.members(symbol)
    return (
        list(members.items())
        if inherited
        else [(key, members[key]) for key in symbol.members if key in members]
    )
