"""What a path means in a module: through imports, globs, other crates and the prelude."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import cast

from docmux import Table
from docmux_rust.conditions import holds_here
from docmux_rust.language.modules import Crates, Item, Module, common_cfg

STANDARD = ("std", "core", "alloc")
TYPE, VALUE, MACRO = "type", "value", "macro"

_PRIMITIVE = re.compile(r"[iuf](?:\d+|size)|bool|char|str|slice|array|tuple|pointer|unit")
_PRIMITIVE_DOCS = "core/src/primitive_docs.rs"


def space_of(item: Item) -> str:
    """Its namespace. That of an import which cannot be followed is not known."""
    if item.what in ("use", "macro"):
        return MACRO if item.what == "macro" else ""
    return TYPE if item.symbol.kind in ("class", "module") else VALUE


def names_of(module: Module) -> "Names":
    return _names_in(module.crates.table)


def _names_in(table: Table) -> "Names":
    return cast(Names, table.api.names)  # type: ignore[attr-defined]


class Names:
    """The lookups of one package. Each method may be given a module of another."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.crates = Crates(table)
        self._known: dict[object, list[Item]] = {}
        self._partial: dict[object, list[Item]] = {}
        self._cycles_cut = 0
        self._offers: dict[Module, tuple[list[Item], dict[str, list[Item]]]] = {}
        self._exported: dict[Module, dict[str, list[Item]]] = {}

    def type_at(self, scope: Module, steps: Sequence[str]) -> Item | None:
        found = self.at(scope, steps, TYPE)
        return next((each for each in found if space_of(each) == TYPE), None)

    def at(self, scope: Module, steps: Sequence[str], space: str = "") -> list[Item]:
        """What a path leads to, in each namespace or at least in `space`."""
        if scope.crates is not self.crates:
            return names_of(scope).at(scope, steps, space)
        if not steps:
            return [scope.root.item]
        if steps[0]:
            found, rest = self._first(scope, steps[0], TYPE if steps[1:] else space), steps[1:]
        else:
            found, rest = self._crate(steps[1]) or self.inside(scope.root.item, steps[1], TYPE), steps[2:]
        for number, step in enumerate(rest, 1):
            holder = next((each for each in found if space_of(each) == TYPE), None)
            if holder and holder.module and step == "super":
                found = [(holder.module.parent or holder.module).item]
            else:
                found = self.inside(holder, step, space if number == len(rest) else TYPE) if holder else []
        return found

    def inside(self, holder: Item, name: str, space: str = "") -> list[Item]:
        """What a module or an enum has under a name: one item for each namespace, private ones too."""
        if not (module := holder.module):
            return [replace(each, owner=holder) for each in _variants(holder) if each.symbol.name == name]
        if module.crates is not self.crates:
            return names_of(module).inside(holder, name, space)
        return self._remembered((module, name, space), lambda: self._look_up(module, name, space))

    def offered(self, module: Module) -> list[str]:
        """The names that a module may have."""
        holders = [module.item, *self.globbed(module)]
        return list(
            dict.fromkeys(name for each in holders for name in _own_names(each) if name not in ("*", "_"))
        )

    def globbed(self, module: Module) -> list[Item]:
        """All the modules and enums whose names it gets by public globs. One that cannot be found is its `use` item."""
        if module.crates is not self.crates:
            return names_of(module).globbed(module)
        return self._remembered(module, lambda: list(self._globs(module)))

    def exported(self, root: Module) -> dict[str, list[Item]]:
        """The macros that `#[macro_export]` puts at the top of a crate."""
        if root not in self._exported:
            found = defaultdict(list)
            for path in self.crates.survey.exporting_files:
                for module in (each for each in self.crates.modules_in(path) if each.root is root):
                    for item in module.items:
                        if item.is_exported and item.symbol.path == path:
                            found[item.symbol.name].append(replace(item, is_public=True))
            self._exported[root] = dict(found)
        return self._exported[root]

    @cached_property
    def standard(self) -> "Names | None":
        if "core" in self.table.code.modules and "" in self.table.code.modules:
            return self
        return next((_names_in(each) for each in self.table.imported("std") if "" in each.code.modules), None)

    @cached_property
    def primitives(self) -> dict[str, Item]:
        modules = self.crates.modules_in(_PRIMITIVE_DOCS)
        items = (item for each in modules for item in each.items if item.what == "primitive")
        return {each.symbol.name: replace(each, is_public=True) for each in items}

    @cached_property
    def prelude(self) -> Item | None:
        root = self.crates.root("std")
        return self.type_at(root, ["self", "prelude", "v1"]) if root else None

    def primitive(self, name: str) -> Item | None:
        return self.standard.primitives.get(name) if _PRIMITIVE.fullmatch(name) and self.standard else None

    def _first(self, scope: Module, name: str, space: str) -> list[Item]:
        """What the first step of a path means."""
        if name in ("crate", "self", "super"):
            return [{"crate": scope.root, "self": scope, "super": scope.parent or scope}[name].item]
        externs = [each for each in scope.root.names.get(name, ()) if each.symbol.details.get("extern")]
        ways: list[Callable[[], list[Item]]] = [
            lambda: self.inside(scope.item, name, space) if name in scope.names else [],
            lambda: [each for one in externs for each in self._followed(one, space)] or self._crate(name),
            lambda: self.inside(scope.item, name, space),
            lambda: self._in_prelude(name, space),
            # Before the 2018 edition, the path of an import started at the crate's top.
            lambda: (
                self.inside(scope.root.item, name, space) if self.table.code.details.get("is_2015") else []
            ),
        ]
        # No glob is opened for the name of a crate, even one that cannot be read.
        is_crate = space == TYPE and name in (*STANDARD, *self.table.code.details.get("dependencies", ()))
        for way in ways[:2] if is_crate else ways:
            if found := [each for each in way() if not space or space_of(each) in (space, "")]:
                return found
        macro = self.crates.macro(name, scope.symbol.path) if space != TYPE else None
        return [Item(macro, scope)] if macro else []

    def _in_prelude(self, name: str, space: str) -> list[Item]:
        if not self.standard:
            return []
        if primitive := self.primitive(name):
            return [primitive]
        prelude = self.standard.prelude if name[0].isupper() else None
        return self.inside(prelude, name, space) if prelude else []

    def _crate(self, name: str) -> list[Item]:
        root = None
        if name in STANDARD:
            root = self.standard and self.standard.crates.root(name)
        elif name in self.table.code.details.get("dependencies", ()):
            for table in self.table.imported(name)[:1]:
                root = _names_in(table).crates.root(next(iter(table.code.modules), ""))
        return [root.item] if root else []

    def _look_up(self, module: Module, name: str, space: str) -> list[Item]:
        found = self._defined(module, name, space)
        if space and any(space_of(each) == space for each in found):
            return found
        globbed = []
        for holder in self._offering(module).get(name, ()):
            inner = holder.module
            items = names_of(inner)._defined(inner, name, space) if inner else self.inside(holder, name)
            globbed += [_through(holder, each, each.is_public) for each in items]
        for use in (each for each in module.names.get("*", ()) if not each.is_public):
            if holder_at := self._target(use):
                globbed += [_through(use, each, False) for each in self.inside(holder_at, name, space)]
        taken = {space_of(each) for each in found}
        return found + _one_per_space([each for each in globbed if space_of(each) not in taken])

    def _offering(self, module: Module) -> dict[str, list[Item]]:
        """Which of its globs have each name. Generated crates have thousands of both."""
        holders = self.globbed(module)
        if module not in self._offers or self._offers[module][0] is not holders:
            offers = defaultdict(list)
            for holder in holders:
                for name in dict.fromkeys(_own_names(holder)):
                    offers[name].append(holder)
            self._offers[module] = holders, offers
        return self._offers[module][1]

    def _target(self, glob: Item) -> Item | None:
        """The module or enum that a glob import names."""

        def look() -> list[Item]:
            target = self.type_at(glob.scope, glob.symbol.details["steps"])
            return [target] if target else []

        return next(iter(self._remembered(glob, look)), None)

    def _defined(self, module: Module, name: str, space: str) -> list[Item]:
        """What a module has under a name, without its globs."""
        found = []
        for item in module.names.get(name, ()):
            if item.what == "use":
                found += self._followed(item, space)
            elif item.what == "mod":
                found.append(replace(item, module=module.child(item)))
            elif item.what != "macro" or item.is_public:
                found.append(item)
        if not module.parent and space != TYPE:
            found += self.exported(module).get(name, ())
        return _one_per_space(found)

    def _followed(self, use: Item, space: str) -> list[Item]:
        """What an import leads to, or the import itself if that cannot be read."""
        steps = use.symbol.details["steps"]
        # `use anyhow::anyhow` must not be taken to import from itself.
        if steps[0] == use.symbol.name and (crate := self._crate(steps[0])):
            found = self.at(use.scope, ["", *steps], space) if steps[1:] else crate
        else:
            found = self.at(use.scope, steps, space)
        if found:
            return [_through(use, each, True) for each in found]
        return [] if self._is_local(use) and space else [use]

    def _is_local(self, use: Item) -> bool:
        """Whether an import's path stays in modules that can be read."""
        steps = use.symbol.details["steps"]
        return len(steps) == 1 or bool(steps[0] and self.type_at(use.scope, steps[:-1]))

    def _globs(self, module: Module) -> Iterator[Item]:
        pending, seen = [replace(module.item, cfg=())], {module.symbol}
        for holder in pending:
            for use in holder.module.names.get("*", ()) if holder.module else ():
                if not use.is_public:
                    continue
                target = names_of(use.scope)._target(use)
                # Of the target's own conditions, each of its items has those that matter.
                reached = _through(use, replace(target, cfg=(), is_hidden=False), True) if target else use
                if (mark := reached.module.symbol if reached.module else reached.symbol) not in seen:
                    seen.add(mark)
                    pending.append(_through(holder, reached, True))
                    yield pending[-1]

    def _remembered(self, key: object, work: Callable[[], list[Item]]) -> list[Item]:
        """The result of `work`, which is done once for each key.

        Imports may form a cycle, which is cut where a key comes up again. What is found meanwhile may be
        incomplete, so it is kept only until the outermost lookup ends.
        """
        if key in self._known:
            return self._known[key]
        if key in self._partial:
            self._cycles_cut += 1
            return self._partial[key]
        is_outermost, cycles_cut = not self._partial, self._cycles_cut
        self._partial[key] = []
        try:
            found = self._partial[key] = work()
            if is_outermost or cycles_cut == self._cycles_cut:
                self._known[key] = found
            return found
        finally:
            if is_outermost:
                self._partial.clear()


def _own_names(holder: Item) -> list[str]:
    if not (module := holder.module):
        return [each.symbol.name for each in _variants(holder)]
    return [*module.names, *(() if module.parent else names_of(module).exported(module))]


def _variants(holder: Item) -> list[Item]:
    items = holder.scope.body(holder.symbol).items if holder.what == "enum" else []
    return [each for each in items if each.what == "enum_variant"]


def _through(use: Item, item: Item, is_public: bool) -> Item:
    """An item as an import passes it on."""
    return replace(
        item.under(use.cfg),
        is_public=use.is_public and is_public,
        is_hidden=use.is_hidden or item.is_hidden,
        text=item.text or (use.symbol.text if use.what == "use" else ""),
        deprecated=item.deprecated or (use.symbol.deprecated if use.what == "use" else ""),
    )


def _one_per_space(items: Sequence[Item]) -> list[Item]:
    if len(items) < 2:
        return list(items)
    spaces = defaultdict(list)
    for item in items:
        spaces[space_of(item)].append(item)
    return [best_variant(variants) for variants in spaces.values()]


def unlikeliness(item: Item) -> tuple[bool, int, bool]:
    """Sorts last what this system does not compile, and first what is written for it."""
    verdicts = {each: holds_here(each) for _, each in item.cfg}
    undecided = (each for each, verdict in verdicts.items() if verdict is None)
    unusual = sum(bool(re.match(r"not\(.*feature|target_", each)) for each in undecided)
    return False in verdicts.values(), unusual, True not in verdicts.values()


def best_variant(variants: Sequence[Item]) -> Item:
    """Of several definitions of one name, the one that a build with all features would get on this system."""
    best = min(variants, key=lambda each: (not each.is_public, each.is_hidden, unlikeliness(each)))
    alike = [best, *(each for each in variants if each.is_public == best.is_public and each is not best)]
    return replace(best, cfg=common_cfg(alike)) if alike[1:] else best
