"""Declarations that share a name: overloads, and a type, a value and a namespace. Those are a symbol's parts."""

from collections.abc import Iterable
from dataclasses import replace

from docmux import Symbol
from docmux_node.language.memo import remembered

Parts = tuple[Symbol, ...]

# The names that an object type's nameless members are kept under.
CALL, NEW, INDEX = "()", "new()", "[]"
MAX_TEXTS = 8


def store(members: dict[str, Symbol], name: str, new: Symbol) -> str:
    """Add a declaration beside any others of its name. Gives its key."""
    key = name
    if first := members.get(name):
        first.details["others"] = first.details.get("others", 0) + 1
        key = f"{name} {first.details['others']}"
    members[key] = new
    return key


def stored(scope: Symbol, name: str) -> Parts:
    """All the declarations that `store` has added under a name."""
    first = scope.members.get(name)
    if not first:
        return ()
    if "others" not in first.details:
        return (first,)
    return (first, *(scope.members[f"{name} {n + 1}"] for n in range(first.details["others"])))


def add_text(symbol: Symbol, text: str) -> None:
    """Add another declaration's text, unless its first line is there already, as with most overloads."""
    if not symbol.text:
        symbol.text = text
    elif (
        text and symbol.text.count("@description") < MAX_TEXTS and text.partition("\n")[0] not in symbol.text
    ):
        symbol.text += f"\n\n{text}" if text.startswith("@") else f"\n\n@description {text}"


def add_overload(old: Symbol, new: Symbol) -> None:
    """Join `new` into `old`, while their file is parsed. Parameters of one name stay apart if their types differ."""
    if new.deprecated and not old.deprecated:
        new.text = f"The overload `{new.signatures[0]}`: {new.deprecated}"
    elif old.deprecated and not new.deprecated:
        old.text, new.text = new.text, f"The overload `{old.signatures[0]}`: {old.deprecated}"
        old.deprecated = ""
    add_text(old, new.text)
    old.signatures += new.signatures
    old.last_line, old.type = new.last_line, old.type or new.type
    if "generics" in new.details and not new.members:
        old.details["generics"] = new.details["generics"] | old.details.get("generics", {})
    elif "generics" in new.details:
        # Their bounds have members that only `new` holds.
        unknown = {name: [["unknown", name], None] for name in new.details["generics"]}
        old.details["generics"] = unknown | old.details.get("generics", {})
    old.details["overloads"] = [*_overloads(old), *_overloads(new)]
    required = _required(old) & _required(new)
    kept: dict[tuple[str, str], Symbol] = {}
    # The overload that takes the most gives the order.
    is_longer = len(new.parameters) > len({each.name for each in old.parameters})
    for each in new.parameters + old.parameters if is_longer else old.parameters + new.parameters:
        first = kept.setdefault((each.name, each.type), each)
        first.text, first.required = first.text or each.text, each.name in required
    old.parameters = list(kept.values())


def _required(function: Symbol) -> set[str]:
    return {each.name for each in function.parameters if each.required}


def _overloads(function: Symbol) -> list[list[tuple[str, str, bool]]]:
    joined: list[list[tuple[str, str, bool]]] | None = function.details.get("overloads")
    return joined or [[(each.name, each.type, each.required) for each in function.parameters]]


def overloads_of(function: Symbol) -> list[list[Symbol]]:
    """The parameters of each overload, as they were before `add_overload` joined them."""
    joined = {(each.name, each.type): each for each in function.parameters}
    return [
        [replace(joined[name, type], required=required) for name, type, required in overload]
        for overload in _overloads(function)
    ]


def unique(parts: Iterable[Symbol]) -> Parts:
    return tuple(dict.fromkeys(parts))


def parts_of(symbol: Symbol) -> Parts:
    parts: Parts = symbol.details.get("parts") or (symbol,)
    return parts


def merged(parts: Parts) -> Symbol:
    """One symbol that holds all the parts. It is in the place of the first that is no namespace."""
    if len(parts) == 1:
        return parts[0]
    return _merged(next((each for each in parts if each.kind != "module"), parts[0]), parts)


@remembered(None)
def _merged(main: Symbol, parts: Parts) -> Symbol:
    parts = unique(part for each in parts for part in parts_of(each))
    whole = replace(main, members={}, details=main.details | {"parts": parts})
    whole.signatures = list(dict.fromkeys(line for each in (main, *parts) for line in each.signatures))
    whole.bases = [base for each in parts for base in each.bases]
    for each in parts:
        add_text(whole, each.text)
        whole.members = each.members | whole.members
        whole.default = whole.default or each.default
    if main.kind != "class" and not all(each.deprecated for each in parts if each.kind == main.kind):
        whole.deprecated = ""
    return whole
