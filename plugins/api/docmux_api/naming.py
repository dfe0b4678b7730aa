"""The public names of a package's definitions, and the file in which each is shown."""

import posixpath
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from docmux_api.package import Definition, Found, Package

# Each further name is an anchor that a reader pays for.
MAX_NAMES = 12
MAX_OWNER_NAMES = 4
MAX_HEIRS = 4
MAX_INHERITED_NAMES = 24


@dataclass(eq=False, slots=True)
class Entry:
    """A public definition: one section."""

    definition: Definition
    names: list[str]
    """The best first."""
    place: Definition
    """The lines that it cites: its own, or those that bring it in from another package."""
    files: set[str]
    """The files that its names and text come from."""
    owner: "Entry | None" = None
    members: dict[str, "Entry"] = field(default_factory=dict)
    """Its own, and those that it inherits from private bases."""
    bases: list["Entry"] = field(default_factory=list)
    """Its nearest public ones."""


class Names:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.entries: dict[Definition, Entry] = {}
        self.by_file: dict[str, list[Entry]] = defaultdict(list)
        self.relays: dict[str, set[str]] = defaultdict(set)
        """For each folder, its files that pass on a name."""
        self._name_exports()
        exported = sorted(self.entries.values(), key=_prominence)
        for entry in exported:
            self._name_members(entry)
        heirs: dict[Entry, int] = defaultdict(int)
        for entry in exported:
            self._name_inherited(entry, heirs)
        headings = {entry.names[0] for entry in self.entries.values()}
        for entry in self.entries.values():
            # A further name is an anchor, which would win over the section that has it as its heading.
            entry.names[1:] = [name for name in entry.names[1:] if name not in headings]
            self.by_file[entry.place.path].append(entry)

    def _name_exports(self) -> None:
        routes: dict[Definition, dict[str, Found]] = defaultdict(dict)
        pending = deque(self.package.modules().items())
        while pending:
            name, found = pending.popleft()
            known = routes[found.definition]
            if name in known or len(known) >= MAX_NAMES:
                continue
            if not _is_detour(name, found.definition, list(known)):
                for key, export in self.package.exports(found.definition).items():
                    pending.append((f"{name}.{key}" if key else name, export.after(*found.via)))
            known[name] = found
        for definition, known in routes.items():
            names = sorted(known, key=lambda name: self._rank(name, definition))
            steps = [*known[names[0]].via, definition]
            place = [step for step in steps if self.package.owns(step.path)][-1]
            relays = {step.path for found in known.values() for step in found.via}
            self.entries[definition] = Entry(definition, names, place, {definition.path, *relays})
            for path in relays:
                self.relays[posixpath.dirname(path)].add(path)

    def _rank(self, name: str, definition: Definition) -> tuple[bool, int, bool, int, str]:
        renamed = name.rpartition(".")[2] != definition.name
        return self.package.is_borrowed(name, definition), _steps(name), renamed, len(name), name

    def _name_members(self, owner: Entry) -> None:
        for key, member in owner.definition.members.items():
            if member not in self.entries:
                self._add_member(owner, key, member, member.path == owner.place.path)
            owner.members[key] = self.entries[member]

    def _add_member(self, owner: Entry, key: str, member: Definition, in_place: bool) -> None:
        names = [f"{name}.{key}" for name in owner.names[:MAX_OWNER_NAMES]]
        place = member if in_place else owner.place
        self.entries[member] = Entry(member, names, place, owner.files | {member.path}, owner)
        self._name_members(self.entries[member])

    def _name_inherited(self, heir: Entry, heirs: dict[Entry, int]) -> None:
        """Name what a class inherits. Such a member is shown once, with its most prominent heirs' names as well."""
        taken = set(heir.definition.members)
        for base, direct in self._ancestors(heir.definition, {heir.definition}, direct=True):
            heir.files |= {step.path for step in (*base.via, base.definition)}
            public = self.entries.get(base.definition)
            if public and direct:
                heir.bases.append(public)
            for key, member in base.definition.members.items():
                if key in taken:
                    continue
                taken.add(key)
                if member not in self.entries:
                    self._add_member(heir, key, member, self.package.owns(member.path))
                entry = self.entries[member]
                if direct and not public:
                    heir.members[key] = entry
                    count = min(MAX_OWNER_NAMES, MAX_INHERITED_NAMES - len(entry.names))
                else:
                    is_prominent = not public or _depth(heir) <= _depth(public)
                    count = 1 if is_prominent and heirs[entry] < MAX_HEIRS else 0
                if count > 0 and entry.owner is not heir:
                    heirs[entry] += 1
                    entry.names += [f"{name}.{key}" for name in heir.names[:count]]
                    entry.files |= heir.files

    def _ancestors(
        self, heir: Definition, seen: set[Definition], direct: bool
    ) -> Iterator[tuple[Found, bool]]:
        """Each base, nearest first, and whether the way to it passes no public one."""
        for base in self.package.bases(heir):
            if base.definition not in seen:
                seen.add(base.definition)
                yield base, direct
                yield from self._ancestors(
                    base.definition, seen, direct and base.definition not in self.entries
                )


def _is_detour(name: str, definition: Definition, known: list[str]) -> bool:
    """Whether a name is a longer way into what already has a name. A namespace may even hold itself."""
    if definition.kind == "module":
        return bool(known) and name.count(".") > max(1, _steps(known[0]))
    return any(name.startswith(f"{each}.") for each in known)


def _steps(name: str) -> int:
    return name.count(".") + name.count("/")


def _depth(entry: Entry) -> int:
    return entry.names[0].count(".")


def _prominence(entry: Entry) -> tuple[int, bool, int, int, str]:
    """Sorts first what users most likely mean: a class near the top that has much to offer."""
    definition, name = entry.definition, entry.names[0]
    return _depth(entry), definition.kind == "variable", -len(definition.members), len(name), name
