"""Following a name through a package, step by step. Only the files on its way are read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from docmux.symbols.model import Symbol
from docmux.symbols.naming import steps_in
from docmux.symbols.table import Table
from docmux.symbols.wording import home_of

_SEPARATOR = re.compile(r"::|\.|$")
_NOT_IN_SLUG = re.compile(r"[^\w-]")


@dataclass(frozen=True)
class Found:
    """How far a name leads."""

    symbol: Symbol
    name: str
    """The part of the name that leads to it."""
    owner: Symbol | None = None
    """What it was found as a member of."""
    rest: Sequence[str] = ()
    """The steps that were not found, the first of them being no member of `symbol`."""

    @property
    def home(self) -> str:
        """The type that defines it, if `owner` only inherits it."""
        home = home_of(self.symbol) if self.owner and not self.symbol.is_parameter else ""
        return "" if self.owner and home == self.owner.local_name else home

    def child(self, key: str, member: Symbol) -> "Found":
        name = f"{self.name}{self.symbol.table.language.separator}{key}" if self.name else key
        return Found(member, name, self.symbol)


def find(table: Table, name: str) -> Symbol | None:
    found = follow(table, name)
    return found.symbol if found and not found.rest else None


def follow(table: Table, name: str) -> Found | None:
    """As far as a full name leads from one of the package's roots. None if it starts with none of them."""
    best = None
    for end in _SEPARATOR.finditer(name):
        start = name[: end.start()]
        if start and (root := table.api.root(start)):
            found = descend(Found(root, start), steps_in(name[end.end() :]) if end[0] else [])
            if not found.rest:
                return found
            if not best or len(found.rest) < len(best.rest):
                best = found
    if not best and "" in table.api.roots() and (root := table.api.root("")):
        found = descend(Found(root, ""), steps_in(name))
        return found if found.name else None
    return best


def descend(found: Found, steps: Sequence[str]) -> Found:
    for number, step in enumerate(steps):
        member = child_of(found.symbol, step)
        if not member:
            return replace(found, rest=steps[number:])
        found = found.child(step, member)
    return found


def child_of(symbol: Symbol, name: str) -> Symbol | None:
    """A member or a parameter. Where a class keeps a parameter as an attribute, the one that tells more."""
    member = symbol.api.member(symbol, name)
    if member and (member.text or member.kind != "variable"):
        return member
    parameter = next((each for each in symbol.api.parameters(symbol) if each.name == name), None)
    return parameter if parameter and (parameter.text or not member or is_copy(member)) else member


def is_copy(member: Symbol) -> bool:
    """Whether it is only set from a parameter of its own name, as in `self.x = x`."""
    return not member.text and any(each.endswith(f" = {member.name}") for each in member.signatures)


def children_of(symbol: Symbol) -> dict[str, Symbol]:
    parameters = {each.name: each for each in symbol.api.parameters(symbol)}
    members = symbol.api.members(symbol)
    return parameters | {key: each for key, each in members.items() if each.text or key not in parameters}


def slug_of(name: str) -> str:
    """A name as a fragment: what `markdown.slugs.slug` makes of it as a heading."""
    return _NOT_IN_SLUG.sub("", name.lower()).strip("-_")


def fragment_of(found: Found) -> str:
    """Its name's slug, if `with_slug` is sure to tell it from the others of its file by that. Else its name."""
    symbol, table = found.symbol, found.symbol.table
    is_home = any(found.name.startswith(module) for module in table.code.modules)
    if symbol.owner and not (is_home and found.name.endswith(table.language.separator + symbol.local_name)):
        return found.name
    slug, module = slug_of(symbol.local_name), table.file(symbol.path)
    pending = [(each.name, each) for each in module.members.values()] if module and symbol.owner else []
    alike = set()
    for name, each in pending:
        if slug.startswith(slug_of(name)):
            if slug_of(name) == slug:
                alike.add(name)
            pending += [
                (f"{name}.{inner.name}", inner) for inner in (*each.members.values(), *each.parameters)
            ]
    return slug_of(found.name) if len(alike) < 2 and is_home and slug_of(found.name) else found.name


def with_slug(table: Table, slug: str) -> Iterator[Found]:
    """All that the package offers under a name with this slug."""

    def fits(name: str) -> bool:
        return slug.startswith(slug_of(name))

    pending = [
        Found(root, name) for name in table.api.roots() if fits(name) and (root := table.api.root(name))
    ]
    for found in pending:
        if found.name and slug_of(found.name) == slug:
            yield found
        # A name such as `$` adds nothing to a slug, so a way through several might have no end.
        if not found.owner or any(map(slug_of, steps_in(found.name)[-2:])):
            keys = [key for key in children_of(found.symbol) if fits(f"{found.name}.{key}")]
            # A member that is not listed, such as `prototype`, may be the last step.
            last = slug.removeprefix(slug_of(found.name))
            if last and not keys and found.symbol.kind != "module" and child_of(found.symbol, last):
                keys = [last]
            pending += [descend(found, [key]) for key in keys]
