"""Comparing the public names of two versions, as users reach them."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from functools import cached_property

from docmux import Symbol, check_cancelled
from docmux_changes.calls import call_changes, deprecated_parameters
from docmux_changes.model import Change, notice_of, plain
from docmux_changes.sides import Side

MAX_PLACES = 2

_IS_UNREAD = re.compile(r"also has the members of .*(?:not found|cannot be read)")


class Surface:
    def __init__(self, old: Side, new: Side) -> None:
        self.old, self.new = old, new
        self.separator = new.table.language.separator

    def changes(self) -> list[Change]:
        """Each once. One in a base class is under the name of that class, if that is public."""
        found: dict[object, Change] = {}
        for change in self._walk():
            # Each of a symbol's names is one that users may have imported.
            is_export = (
                not change.parameter
                and change.kind in ("removed", "moved", "renamed")
                and _is_top(change.symbol)
            )
            key = change.name if is_export else change.key
            if key not in found or (self._is_at_home(change) and not self._is_at_home(found[key])):
                found[key] = change
        return list(found.values())

    def removal(
        self, name: str, key: str, was: Symbol, owners: tuple[Symbol, Symbol] | None
    ) -> Change | None:
        """What to say of a name that the new version does not have. None if its owner's members are not known."""
        doubt, heir = "", ""
        if owners:
            old, new = owners
            members = new.api.members(new)
            if new.kind not in ("module", "class") and not members:
                return None
            doubt = next(iter(self._doubts(old, new)), "")
            heir = _heir(key, was, old, members)
        doubt = doubt or self._unread(was.path)
        gone = "no longer declared" if doubt else "removed"
        change = Change("removed", name, was, f" is {gone}.", doubt=doubt, advice=plain(was))
        if heir:
            change.kind, change.text = "renamed", f" is {gone}; `{heir}` looks like its new name."
        elif (not owners or owners[0].kind == "module") and (places := self._new_places(key, was)):
            change.kind, change.text = "moved", f" is {gone}; it is at {' and '.join(places)}."
        return change

    def _doubts(self, old: Symbol, new: Symbol) -> list[str]:
        """Why it may have members that are not known. None moves into another package that neither version can read."""
        idle = [] if self.new.is_lacking else list(filter(_IS_UNREAD.search, old.api.unexpanded(old)))
        return [each for each in new.api.doubts(new, old) if each not in idle]

    def _unread(self, path: str) -> str:
        """A name may be defined far from its owner, as a macro is, and is likely to be in the file that it was in."""
        table = self.new.table
        if path in table.code.paths:
            table.file(path)
        return f"Not all of {path} could be read." if path in table.problems else ""

    def earlier(self, now: Symbol) -> Symbol | None:
        """The old version's class of the same public name."""
        modules = (name for name, each in self._exports.get(now.name, ()) if each.place == now.place)
        found = (self._in_old(name, now.name) for name in modules)
        return next((each for each in found if each and each.kind == now.kind == "class"), None)

    def joined(self, name: str, key: str) -> str:
        return f"{name}{self.separator}{key}" if name else key

    def _is_at_home(self, change: Change) -> bool:
        return change.name.endswith(self.separator + change.symbol.local_name)

    def _walk(self) -> Iterator[Change]:
        pending: deque[tuple[str, Symbol, Symbol]] = deque()
        values: deque[tuple[str, Symbol, Symbol]] = deque()
        yield from self._of_roots(pending)
        seen = set()
        while pending or values:
            # A class gives its members better names than a value of that class does.
            name, old, new = (pending or values).popleft()
            check_cancelled()
            if (
                (old.place, new.place) in seen
                or self._is_shared(old, new)
                or "import" in (old.kind, new.kind)
            ):
                continue
            seen.add((old.place, new.place))
            yield from _of_symbol(name, old, new)
            # The type of a member is not opened unless it is written in place: types refer to each other without end.
            if not (old.kind in ("module", "class") or old.members or _is_top(old)):
                continue
            before, after = old.api.members(old), new.api.members(new)
            for key, was in before.items():
                inner = self.joined(name, key)
                if now := after.get(key) or new.api.member(new, key):
                    (values if was.kind == "variable" else pending).append((inner, was, now))
                elif change := self.removal(inner, key, was, (old, new)):
                    yield change
            for key, now in after.items():
                if key not in before and not old.api.member(old, key):
                    yield Change("added", self.joined(name, key), now, " is added.")

    def _of_roots(self, pending: deque[tuple[str, Symbol, Symbol]]) -> Iterator[Change]:
        missing, reported = set(), set()
        for name in dict.fromkeys([*self.old.roots, *self.new.roots]):
            old, new = self.old.root(name), self.new.root(name)
            parent, _, last = name.rpartition(self.separator)
            if old and new:
                pending.append((name, old, new))
                continue
            missing.add(name)
            if parent and (parent in missing or self.old.root(parent)):
                continue  # It is a member of that.
            # A Go package has two names.
            if not (only := old or new) or only.place in reported:
                continue
            reported.add(only.place)
            if old and (change := self.removal(name, last, old, None)):
                yield change
            elif new:
                yield Change("added", name, new, " is added.")

    def _is_shared(self, old: Symbol, new: Symbol) -> bool:
        """Whether both are one symbol of a dependency that stays as it is."""
        return old.place[1:] == new.place[1:] and self.old.owner(old).manifest == self.new.owner(new).manifest

    def _new_places(self, key: str, was: Symbol) -> list[str]:
        """Where the new version exports that name. One that the old version had for something else is not it."""
        places = []
        for module_name, now in self._exports.get(key, ()):
            earlier = self._in_old(module_name, key)
            if now.kind == was.kind and (earlier.place == was.place if earlier else _is_alike(was, now)):
                places.append((now, self.joined(module_name, key)))
        best: dict[object, str] = {}
        for now, name in sorted(
            places, key=lambda each: (bool(each[0].deprecated), each[1].count(self.separator))
        ):
            best.setdefault(now.place, f"`{name}`")
        return list(best.values())[:MAX_PLACES]

    def _in_old(self, module_name: str, key: str) -> Symbol | None:
        module = self._old_modules.get(module_name)
        return module.api.member(module, key) if module else None

    @cached_property
    def _old_modules(self) -> dict[str, Symbol]:
        return self._modules_of(self.old)

    @cached_property
    def _exports(self) -> dict[str, list[tuple[str, Symbol]]]:
        """What the new version's modules offer under each name."""
        found = defaultdict(list)
        for name, module in self._modules_of(self.new).items():
            for key, member in module.api.members(module).items():
                found[key].append((name, member))
        return found

    def _modules_of(self, side: Side) -> dict[str, Symbol]:
        pending = [(name, root) for name in side.roots if (root := side.root(name))]
        opened = {root.place for _, root in pending}
        for name, module in pending:
            for key, member in module.api.members(module).items():
                if (
                    member.kind == "module"
                    and member.place not in opened
                    and not side.owner(member).is_standard
                ):
                    opened.add(member.place)
                    pending.append((self.joined(name, key), member))
        return dict(pending)


def deprecation(name: str, symbol: Symbol) -> Change:
    return Change("deprecated", name, symbol, notice_of(symbol))


def _of_symbol(name: str, old: Symbol, new: Symbol) -> Iterator[Change]:
    if new.deprecated and not old.deprecated:
        yield deprecation(name, new)
    if old.kind != "module" or old.signatures:
        known = {each.name for each in old.api.parameters(old) if each.deprecated}
        deprecated = (each for each in deprecated_parameters(name, new) if each.parameter not in known)
        # A struct's fields are compared as its members.
        fields = {
            each.name for one in (old, new) for each in one.api.parameters(one) if each.kind == "variable"
        }
        changes = [*call_changes(name, old, new), *deprecated]
        yield from (each for each in changes if each.parameter not in fields or each.kind == "required")


def _is_top(symbol: Symbol) -> bool:
    return not symbol.owner or symbol.owner.kind == "module"


def _is_alike(was: Symbol, now: Symbol) -> bool:
    """Whether two things of one name are likely to be the same."""
    inner = [{*each.members, *(one.name for one in each.parameters)} for each in (was, now)]
    is_typed_alike = was.type == now.type or not (was.type and now.type)
    shares = len(inner[0] & inner[1]) * 2 >= min(map(len, inner))
    return (bool(was.text) and was.text == now.text) or (is_typed_alike and shares)


def _heir(key: str, was: Symbol, old: Symbol, members: Mapping[str, Symbol]) -> str:
    """The one new member that is spelt nearly alike, or that has the same text."""
    heirs = [
        name
        for name, now in members.items()
        if now.kind == was.kind
        and (_plain(name) == _plain(key) or (len(was.text) > 30 and now.text == was.text))
        and not old.api.member(old, name)
    ]
    return heirs[0] if len(heirs) == 1 else ""


def _plain(name: str) -> str:
    return name.lower().replace("_", "")
