"""The fields and methods of a type, with those that embedding promotes."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from docmux import Symbol

_PREDECLARED = """any bool byte comparable complex64 complex128 float32 float64 int int8 int16 int32 int64 rune string
uint uint8 uint16 uint32 uint64 uintptr"""
WITHOUT_MEMBERS = frozenset(_PREDECLARED.split())

Resolve = Callable[[Symbol, str], Symbol | None]


@dataclass
class Selectors:
    resolve: Resolve
    members: dict[str, Symbol] = field(default_factory=dict)
    """Private ones too, the shallowest first."""
    unknown: list[str] = field(default_factory=list)
    """The types on the way that could not be found."""

    def collect(self, start: Symbol) -> "Selectors":
        """The shallowest of a name wins. Two at one depth hide each other, and all that are deeper."""
        level, seen, hidden = [start], set[object](), set[str]()
        while level:
            # A type that is embedded twice at one depth clashes with itself. A third time changes nothing.
            level = [each for n, each in enumerate(level) if level[:n].count(each) < 2]
            seen.update(each.place for each in level)
            found: dict[str, list[Symbol]] = defaultdict(list)
            below = []
            for type in level:
                own, embedded = self._opened(type)
                below += [each for each in embedded if each.place not in seen]
                for name, member in own.items():
                    found[name].append(member)
            for name, (first, *others) in found.items():
                if name not in self.members and name not in hidden:
                    if others:
                        hidden.add(name)
                    else:
                        self.members[name] = first
            level = below
        return self

    def underlying(self, type: Symbol) -> Iterator[Symbol]:
        """A type, then the one that it is defined as, and so on."""
        seen, next_one = set(), type
        while next_one.place not in seen:
            seen.add(next_one.place)
            yield next_one
            next_one = self._named(next_one, next_one.details.get("is", "")) or next_one

    def _opened(self, type: Symbol) -> tuple[dict[str, Symbol], list[Symbol]]:
        """What it has at depth 0, and the types that it embeds."""
        own: dict[str, Symbol] = {}
        has_methods = True
        for last in self.underlying(type):
            is_interface = last.details.get("form") == "interface"
            for name, member in last.members.items():
                if has_methods or is_interface or member.kind != "function":
                    own.setdefault(name, member)
            # `type A B` has the fields of B and none of its methods. An alias, or a variable, has both.
            has_methods &= last.kind != "class" or "is_alias" in last.details
        embedded = self._bases(last)
        if not is_interface:
            return own, embedded
        # An interface's methods are one set, in which the same may come twice.
        for each in embedded:
            *_, inner = self.underlying(each)
            own |= {name: member for name, member in inner.members.items() if name not in own}
            embedded += [base for base in self._bases(inner) if base not in embedded]
        return own, []

    def _bases(self, type: Symbol) -> list[Symbol]:
        return [base for name in type.bases if (base := self._named(type, name))]

    def _named(self, symbol: Symbol, name: str) -> Symbol | None:
        found = self.resolve(symbol, name) if name and name not in WITHOUT_MEMBERS else None
        if name and not found and name not in WITHOUT_MEMBERS and name not in self.unknown:
            self.unknown.append(name)
        return found if found and found.kind == "class" else None
