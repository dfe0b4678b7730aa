"""Finding a symbol by its name as people write it: in full, by its last steps, or after a short name for its owner."""

import re
import time
from collections.abc import Callable, Iterator, Sequence

from docmux.mounts.packages import Packages
from docmux.mounts.scopes import loose
from docmux.packages.package import Package
from docmux.search.grep import LIMIT_SECONDS
from docmux.search.standard import modules_that_may_offer
from docmux.symbols.lookup import Found, descend, follow
from docmux.symbols.naming import steps_in

NAME = re.compile(r"@?[\w$][\w$-]*+(?>(?:(?:::|[./:#])@?[\w$][\w$-]*+)*)")
_SEPARATOR = re.compile(r"::|\.")
_RECEIVER = re.compile(r"(?<![\w)])\(\*([\w./-]++)\)(?=\.\w)")

Definitions = Callable[[str, Sequence[Package]], list[tuple[Package, str]]]
"""Asks the index for the full names in some packages that end with given steps, the most prominent first."""


class Names:
    def __init__(
        self, packages: Packages, among: Sequence[Package], definitions: Definitions | None = None
    ) -> None:
        """`among` are the packages to look in, the likeliest first. Without the index, only full names are found."""
        self._packages, self._among = packages, among
        self._definitions = definitions or (lambda steps, packages: [])
        self.has_index = definitions is not None

    def find(self, name: str, with_globals: bool = True) -> list[Found]:
        """Each definition that `name` may mean, the likeliest first. Failing that, the nearest that it gets to one."""
        name = name.replace("#", ".")
        as_global = self._as_global if with_globals else self._as_long_global
        ways = [self._in_full, self._after_package, self._by_last_steps, as_global, self._after_owner]
        ways += [self._in_standard_library] if self.has_index else []
        nearest: list[Found] = []
        for way in ways:
            found = list(way(name))
            if whole := [each for each in found if not each.rest]:
                return list({each.symbol.place: each for each in reversed(whole)}.values())[::-1]
            if found and (not nearest or nearest[0].symbol.kind == "module"):
                nearest = [
                    min([*nearest, *found], key=lambda each: (each.symbol.kind == "module", len(each.rest)))
                ]
            # A class that is named in full and lacks the member settles it. A module may have it further down.
            if is_settled(nearest) and way in ways[:2]:
                break
        return nearest

    def exported(self, word: str) -> list[Found]:
        """What the first package that is not indexed, and offers `word` at its top, means by it."""
        deadline = time.monotonic() + LIMIT_SECONDS
        for package in self._among:
            module = next(filter(None, package.modules), "")
            is_unindexed = not (package.is_standard or self._packages.tracker(package).built)
            found = self._in_each([package], f"{module}.{word}") if module and is_unindexed else ()
            if whole := [each for each in found if not each.rest]:
                return whole
            if time.monotonic() > deadline:
                break
        return []

    def _in_full(self, name: str) -> Iterator[Found]:
        providers = set(self._packages.providing(name))
        return self._in_each([each for each in self._among if each in providers], name)

    def _after_package(self, name: str) -> Iterator[Found]:
        """`pd.read_csv`, `z.object` or `drizzle.sql`: a package by another of its names, or by a few of its letters."""
        head, rest = _split(name)
        if not rest or self._packages.providing(name):
            return
        for package in self._among:
            member = self._packages.tracker(package).mount.member
            modules = [each for each in package.modules if each and not package.is_standard]
            is_alias = member and loose(head) in map(loose, member.aliases)
            for module in modules[:3]:
                if is_alias or (member and member.eager and shortens(head, module)):
                    found = self._in_each([package], f"{module}.{rest}")
                    # A few letters may be anything's, so they prove nothing absent.
                    yield from (each for each in found if is_alias or not each.rest or each.owner)

    def _by_last_steps(self, name: str) -> Iterator[Found]:
        """`Client.stream`, or `sqlalchemy.selectinload`, which lies deeper in its package."""
        among = [each for each in self._packages.providing(name) if each in self._among]
        among = [each for each in among if not each.is_flat]
        first, rest = _split(_split(name)[1] if among and _split(name)[1] else name)
        for package, full in self._definitions(first, among or self._among):
            for found in self._in_each([package], full):
                # `client.stream` is about some variable, and not about whatever has a member `client`.
                if not found.rest and (not rest or not found.owner or found.owner.kind == "module"):
                    deeper = descend(found, steps_in(rest) if rest else [])
                    # `index.html` is not a wrong name for a part of some function `index`.
                    if not deeper.rest or (found.symbol.kind == "class" and not first.islower()):
                        yield deeper

    def _after_owner(self, name: str) -> Iterator[Found]:
        """`res.sendFile` or `df.merge`: a variable that is named after its type."""
        head, rest = _split(name)
        member, further = _split(rest)
        for package, full in self._definitions(member, self._among) if rest else ():
            owner = steps_in(full)[-2:][0]
            is_variable = head[0].islower() and (shortens(head, owner) or owner.endswith(head.title()))
            # So many things may be called `Context` that the search by last steps has missed this one.
            if is_variable or owner == head:
                found = self._in_each([package], f"{full}.{further}" if further else full)
                yield from (each for each in found if not each.rest)

    def _in_standard_library(self, name: str) -> Iterator[Found]:
        """`Path.mkdir` or `HashMap::entry`, where that library may not be indexed."""
        head, rest = _split(name)
        for library in (each for each in self._among if each.is_standard and rest and head[0].isupper()):
            for module in modules_that_may_offer(library, head):
                yield from (each for each in self._in_each([library], f"{module}.{name}") if not each.rest)

    def _as_global(self, name: str) -> Iterator[Found]:
        return self._in_each([each for each in self._among if "" in each.modules], name)

    def _as_long_global(self, name: str) -> Iterator[Found]:
        """`Response.json` may well be a package's, but `Array.prototype.toSorted` is not."""
        return (each for each in (self._as_global(name) if len(steps_in(name)) > 2 else ()) if not each.rest)

    def _in_each(self, packages: Sequence[Package], name: str) -> Iterator[Found]:
        tables = filter(None, map(self._packages.of, packages))
        spelt = ((table, each) for table in tables for each in table.api.spellings(name))
        return (found for table, each in spelt if (found := follow(table, each)))


def is_settled(found: Sequence[Found]) -> bool:
    """Whether a name needs no more looking for.

    One that a module lacks may lie deeper in its package. In `fastify.inject`, the package's name is a variable's.
    """
    return bool(found) and not (found[0].rest and (found[0].symbol.kind == "module" or not found[0].owner))


def without_receivers(text: str) -> str:
    """Go's `(*gin.Context).JSON` and `gin.(*Context).JSON` as plain names."""
    return _RECEIVER.sub(r"\1", text)


def is_dotted(name: str) -> bool:
    return bool(_SEPARATOR.search(name))


def _split(name: str) -> tuple[str, str]:
    first, *rest = _SEPARATOR.split(name, maxsplit=1)
    return first, "".join(rest)


def shortens(short: str, word: str) -> bool:
    """Whether `short` is the first letter of `word`, and some of its other letters in their order."""
    letters = iter(word.lower())
    return short[:1].lower() == word[:1].lower() and all(
        each in letters for each in short.lower().replace("_", "")
    )
