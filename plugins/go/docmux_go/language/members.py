"""The fields and methods of a type, with those that embedding promotes."""

from collections import defaultdict
from collections.abc import Iterator

from docmux import Symbol

_PREDECLARED = """any bool byte comparable complex64 complex128 float32 float64 int int8 int16 int32 int64 rune string
uint uint8 uint16 uint32 uint64 uintptr"""
WITHOUT_MEMBERS = frozenset(_PREDECLARED.split())
MAX_STEPS = 8
"""From a value to the one that it is made from."""


def resolve(symbol: Symbol, name: str) -> Symbol | None:
    return symbol.api.resolve(symbol, name) if name else None


def typed(symbol: Symbol) -> Symbol:
    """The symbol that gives the type of one such as `var A = B` or `var A = New()`. Any other gives its own."""
    for _ in range(MAX_STEPS):
        source = symbol.details.get("made_from", "")
        found = resolve(symbol, source.removesuffix("()"))
        found = found.api.result(found) if found and source.endswith("()") else found
        if not found:
            break
        symbol = found
    return symbol


def underlying(type: Symbol) -> Symbol:
    """The last in a line of types that are each defined as the next."""
    *_, last = _definitions(type, [])
    return last


class Members:
    """The shallowest of a name wins. Two at one depth hide each other, and all that are deeper."""

    def __init__(self, start: Symbol) -> None:
        self.found: dict[str, Symbol] = {}
        """Private ones too, the shallowest first."""
        self.unknown: list[str] = []
        """The types on the way that could not be found."""
        level, seen, taken = [start], set[object](), set[str]()
        while level:
            # A type that is embedded twice at one depth clashes with itself. A third time changes nothing.
            level = [each for n, each in enumerate(level) if level[:n].count(each) < 2]
            seen.update(each.place for each in level)
            named: dict[str, list[Symbol]] = defaultdict(list)
            below = []
            for type in level:
                own, embedded = self._opened(type)
                below += [each for each in embedded if each.place not in seen]
                for name, member in own.items():
                    named[name].append(member)
            self.found |= {
                name: each[0] for name, each in named.items() if len(each) == 1 and name not in taken
            }
            taken.update(named)
            level = below

    def _opened(self, type: Symbol) -> tuple[dict[str, Symbol], list[Symbol]]:
        """What it has at depth 0, and the types that it embeds."""
        own: dict[str, Symbol] = {}
        has_methods = True
        for last in _definitions(type, self.unknown):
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
            *_, inner = _definitions(each, self.unknown)
            own |= {name: member for name, member in inner.members.items() if name not in own}
            embedded += [base for base in self._bases(inner) if base not in embedded]
        return own, []

    def _bases(self, type: Symbol) -> list[Symbol]:
        return [base for name in type.bases if (base := _type_named(type, name, self.unknown))]


def _definitions(type: Symbol, unknown: list[str]) -> Iterator[Symbol]:
    """A type, then the one that it is defined as, and so on."""
    seen = set()
    while type.place not in seen:
        seen.add(type.place)
        yield type
        type = _type_named(type, type.details.get("type_name", ""), unknown) or type


def _type_named(symbol: Symbol, name: str, unknown: list[str]) -> Symbol | None:
    """The type that a name in a symbol's declaration means. One that is not found is added to `unknown`."""
    if not name or name in WITHOUT_MEMBERS:
        return None
    found = resolve(symbol, name)
    if not found and name not in unknown:
        unknown.append(name)
    return found if found and found.kind == "class" else None
