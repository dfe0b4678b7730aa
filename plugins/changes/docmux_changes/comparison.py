"""Comparing the public names of two versions, as users reach them."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from docmux import Symbol, check_cancelled
from docmux_changes.calls import call_changes, deprecated_parameters
from docmux_changes.model import Change, Kind, deprecation, notice_of
from docmux_changes.sides import Side

MAX_PLACES = 2

_IS_UNREAD = re.compile(r"also has the members of .*(?:not found|cannot be read)")
_IS_ALIAS = re.compile(r"type [^{]* = ")
_LENDS_GLOBALS = "hands its globals to a call"


class Comparison:
    def __init__(self, old: Side, new: Side) -> None:
        self.old, self.new = old, new
        self.separator = new.table.language.separator

    def changes(self) -> list[Change]:
        """Each change once. One in a base class goes under the name of that class, if that is public."""
        found: dict[object, Change] = {}
        for change in self._walk():
            # A lost export is listed under each of its names, as users may have imported any of them.
            is_lost = not change.is_of_call and change.kind in ("removed", "moved", "renamed")
            key = change.name if is_lost and _is_in_module(change.symbol) else change.key
            if key not in found or (
                self._is_named_as_defined(change) and not self._is_named_as_defined(found[key])
            ):
                found[key] = change
        return list(found.values())

    def removed_root(self, name: str, was: Symbol) -> Change:
        """What to say of a module that can no longer be imported."""
        return self._moved(self._removal(name, was, ""), name.rpartition(self.separator)[2])

    def removed_member(
        self, name: str, key: str, was: Symbol, old_owner: Symbol, new_owner: Symbol
    ) -> Change | None:
        """What to say of a member that is gone. None if the new owner's members are not known."""
        members = new_owner.api.members(new_owner)
        if new_owner.kind not in ("module", "class") and not members:
            return None
        change = self._removal(name, was, self._doubt(key, old_owner, new_owner))
        if new_name := _new_name(key, was, old_owner, members):
            return _explained(change, "renamed", f"`{new_name}` looks like its new name")
        return self._moved(change, key) if old_owner.kind == "module" else change

    def old_class(self, now: Symbol) -> Symbol | None:
        """The old version's class of the same public name."""
        modules = (name for name, each in self._new_exports.get(now.name, ()) if each.place == now.place)
        found = (self._in_old(name, now.name) for name in modules)
        return next((each for each in found if each and each.kind == now.kind == "class"), None)

    def _removal(self, name: str, was: Symbol, doubt: str) -> Change:
        # A name may be defined far from its owner, as a macro is. It is likely to be in the file that it was in.
        if not doubt and was.path in self.new.table.code.paths:
            self.new.table.file(was.path)
            if was.path in self.new.table.problems:
                doubt = f"Not all of {was.path} could be read."
        text = " is no longer declared." if doubt else " is removed."
        return Change("removed", name, was, text, doubt=doubt, advice=notice_of(was))

    def _moved(self, removal: Change, key: str) -> Change:
        """The removal as a move, if the new version exports the same thing elsewhere."""
        places = self._new_places(key, removal.symbol)
        return _explained(removal, "moved", f"it is at {' and '.join(places)}") if places else removal

    def _doubt(self, key: str, old: Symbol, new: Symbol) -> str:
        """Why the new owner may have this member, though it is not listed."""
        # A member is not taken to have moved into a base that could not be read in the old version either.
        unread = [] if self.new.lacks_dependency else list(filter(_IS_UNREAD.search, old.api.unexpanded(old)))
        doubts = (each for each in new.api.doubts(new, old) if each not in unread)
        # Such a call is taken to add only names that the module spells out for it.
        return next((each for each in doubts if _LENDS_GLOBALS not in each or _is_written_in(new, key)), "")

    def _joined(self, name: str, key: str) -> str:
        return f"{name}{self.separator}{key}" if name else key

    def _is_named_as_defined(self, change: Change) -> bool:
        return change.name.endswith(self.separator + change.symbol.local_name)

    def _walk(self) -> Iterator[Change]:
        """Compare the names that both versions have, level by level."""
        names = dict.fromkeys([*self.old.roots, *self.new.roots])
        roots = [(name, self.old.root(name), self.new.root(name)) for name in names]
        yield from self._root_changes(roots)
        pending = deque((name, old, new) for name, old, new in roots if old and new)
        variables: deque[tuple[str, Symbol, Symbol]] = deque()
        seen = set()
        while pending or variables:
            # Variables wait, as a class gives its members better names than a variable of that class does.
            name, old, new = (pending or variables).popleft()
            check_cancelled()
            if (
                (old.place, new.place) in seen
                or self._is_shared(old, new)
                or "import" in (old.kind, new.kind)
            ):
                continue
            seen.add((old.place, new.place))
            yield from _own_changes(name, old, new)
            # The type of a member is not opened unless it is written in place: types refer to each other without end.
            is_definition = old.kind == "module" or (old.kind == "class" and not old.type)
            if not (is_definition or old.members or _is_in_module(old)):
                continue
            before, after = _compared_members(self.old, old), _compared_members(self.new, new)
            for key, was in before.items():
                inner = self._joined(name, key)
                if now := after.get(key) or new.api.member(new, key):
                    (variables if was.kind == "variable" else pending).append((inner, was, now))
                elif change := self.removed_member(inner, key, was, old, new):
                    yield change
            for key, now in after.items():
                if key not in before and not old.api.member(old, key):
                    yield Change("added", self._joined(name, key), now, " is added.")

    def _root_changes(self, roots: Sequence[tuple[str, Symbol | None, Symbol | None]]) -> Iterator[Change]:
        """The modules that only one version has."""
        unpaired, reported = set(), set()
        for name, old, new in roots:
            if old and new:
                continue
            unpaired.add(name)
            parent = name.rpartition(self.separator)[0]
            if parent and (parent in unpaired or self.old.root(parent)):
                continue  # It is compared as a member of that.
            # A Go package has two names, and is reported under the first.
            if (only := old or new) and only.place not in reported:
                reported.add(only.place)
                yield self.removed_root(name, old) if old else Change("added", name, only, " is added.")

    def _is_shared(self, old: Symbol, new: Symbol) -> bool:
        """Whether both are one symbol of a dependency that stays as it is."""
        return old.place[1:] == new.place[1:] and self.old.owner(old).manifest == self.new.owner(new).manifest

    def _new_places(self, key: str, was: Symbol) -> list[str]:
        """The full names under which the new version exports it. A namesake that was there before does not count."""
        places = []
        for module_name, now in self._new_exports.get(key, ()):
            earlier = self._in_old(module_name, key)
            if now.kind == was.kind and (earlier.place == was.place if earlier else _is_alike(was, now)):
                places.append((now, self._joined(module_name, key)))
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
    def _new_exports(self) -> dict[str, list[tuple[str, Symbol]]]:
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
                    pending.append((self._joined(name, key), member))
        return dict(pending)


def _explained(removal: Change, kind: Kind, clause: str) -> Change:
    return replace(removal, kind=kind, text=f"{removal.text.removesuffix('.')}; {clause}.")


def _own_changes(name: str, old: Symbol, new: Symbol) -> Iterator[Change]:
    """The changes to a symbol itself and to its parameters, but not to its members."""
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


def _compared_members(side: Side, symbol: Symbol) -> Mapping[str, Symbol]:
    """What an alias or a variable has from a type of the standard library is not the package's to change."""
    members = symbol.api.members(symbol)
    if not (symbol.type or any(map(_IS_ALIAS.match, symbol.signatures))):
        return members
    return {key: each for key, each in members.items() if not side.owner(each).is_standard}


def _is_in_module(symbol: Symbol) -> bool:
    return not symbol.owner or symbol.owner.kind == "module"


def _is_written_in(module: Symbol, name: str) -> bool:
    return name.encode() in module.table.code.root.read_bytes(module.path)


def _is_alike(was: Symbol, now: Symbol) -> bool:
    """Whether two things of one name are likely to be the same."""
    inner = [{*each.members, *(one.name for one in each.parameters)} for each in (was, now)]
    is_typed_alike = was.type == now.type or not (was.type and now.type)
    shares = len(inner[0] & inner[1]) * 2 >= min(map(len, inner))
    return (bool(was.text) and was.text == now.text) or (is_typed_alike and shares)


def _new_name(key: str, was: Symbol, old: Symbol, members: Mapping[str, Symbol]) -> str:
    """The one new member that is spelt nearly alike, or that has the same text."""
    heirs = [
        name
        for name, now in members.items()
        if now.kind == was.kind
        and (_letters(name) == _letters(key) or (len(was.text) > 30 and now.text == was.text))
        and not old.api.member(old, name)
    ]
    return heirs[0] if len(heirs) == 1 else ""


def _letters(name: str) -> str:
    return name.lower().replace("_", "")
