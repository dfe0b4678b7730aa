"""A crate's tree of modules, and the items that each has once the macros around them are looked through."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from docmux import Symbol, Table
from docmux_rust.conditions import conjuncts
from docmux_rust.language import macros, parsing
from docmux_rust.language.survey import Survey

Cfg = tuple[tuple[str, str], ...]
"""Predicates that must all hold, each after the name of the crate whose features it speaks of."""


@dataclass(frozen=True)
class Item:
    """A parsed symbol, with what it gets from the way that it was reached: by which imports, macros and `impl`."""

    symbol: Symbol
    scope: "Module"
    """Where the names in it are looked up."""
    cfg: Cfg = ()
    is_public: bool = True
    is_hidden: bool = False
    is_exported: bool = False
    text: str = ""
    """The text of an import or a trait on the way, for a symbol that has none of its own."""
    deprecated: str = ""
    module: "Module | None" = None
    """The module that it is, or that shares its name."""
    owner: "Item | None" = None
    """What `Self` is."""

    @property
    def what(self) -> str:
        return str(self.symbol.details.get("what"))

    def under(self, cfg: Cfg) -> "Item":
        """The same item, with further conditions."""
        return replace(self, cfg=tuple(dict.fromkeys([*cfg, *self.cfg]))) if cfg else self


@dataclass
class Body:
    items: list[Item] = field(default_factory=list)
    calls: list[Item] = field(default_factory=list)
    """The calls of macros that may make more."""


class Crates:
    """The crates of one package. Only the standard library has several."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._roots: dict[str, Module | None] = {}
        self._macros: dict[str, list[Symbol]] = {}
        self._located: dict[str, list[Module]] = {}

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.table)

    def root(self, name: str) -> "Module | None":
        if name not in self._roots:
            path = self.table.code.modules.get(name, "") if name else ""
            file = self.table.file(path) if path else None
            self._roots[name] = Module(self, name, None, file, posixpath.dirname(path), ()) if file else None
        return self._roots[name]

    def macro(self, name: str, near: str) -> Symbol | None:
        """The definition that a call in the file `near` most likely means."""

        def defined_in(path: str) -> Symbol | None:
            return next((each for each in self._macros_in(path) if each.name == name), None)

        def is_for_own_file(macro: Symbol) -> bool:
            alike = macro.owner.members.values() if macro.owner else ()
            return any(each.name == name and each is not macro for each in alike)

        if own := defined_in(near):
            return own
        return min(
            filter(None, map(defined_in, self.survey.macros.get(name, ()))), key=is_for_own_file, default=None
        )

    def made_by(self, macro: Symbol, call: Symbol) -> Symbol:
        """A holder of the items that a call makes. They belong where the call is written."""
        holder = parsing.made_by(macro, call)
        for each in holder.members.values():
            self.table.adopt(each, call.owner, call.path)
        return holder

    def modules_in(self, path: str) -> list["Module"]:
        """Those that a file's items are in. There are none if no crate reaches it."""
        if path not in self._located:
            roots = list(filter(None, map(self.root, self.table.code.modules)))
            found = _descend(roots, path)
            for other in () if found else self.survey.naming_files:
                found = found or _descend(_descend(roots, other), path)
            self._located[path] = found
        return self._located[path]

    def _macros_in(self, path: str) -> list[Symbol]:
        if path not in self._macros:
            pending = list(filter(None, [self.table.file(path)]))
            for each in pending:
                pending += each.members.values() if each.kind == "module" else ()
            self._macros[path] = [each for each in pending if each.details["what"] == "macro"]
        return self._macros[path]


class Module:
    def __init__(
        self, crates: Crates, name: str, parent: "Module | None", symbol: Symbol, folder: str, cfg: Cfg
    ) -> None:
        """`symbol` holds its items, and `folder` the files of its submodules."""
        self.crates, self.name, self.parent, self.symbol, self.folder = crates, name, parent, symbol, folder
        self.root: Module = parent.root if parent else self
        self.cfg = cfg + self._in_crate(symbol.details.get("cfg", ()) if not symbol.owner else ())
        self._children: dict[Symbol, Module | None] = {}
        self._bodies: dict[Symbol, Body] = {}

    @cached_property
    def item(self) -> Item:
        return Item(self.symbol, self.parent or self, self.cfg, module=self)

    @cached_property
    def names(self) -> dict[str, list[Item]]:
        """What it defines or imports. Glob imports are under `*`."""
        names = defaultdict(list)
        for each in self.items:
            if each.what != "impl":
                names[each.symbol.name].append(each)
        return dict(names)

    @cached_property
    def has_stand_ins(self) -> bool:
        """Whether other builds put another module in its place or that of one around it, as by `use linux as sys`."""
        if not (self.parent and self.cfg):
            return False
        rivals = (
            each for name, alike in self.parent.names.items() if name != "*" and alike[1:] for each in alike
        )
        return self.parent.has_stand_ins or any(
            each.cfg != self.parent.cfg and each.symbol.details.get("steps", [])[-1:] == [self.name]
            for each in rivals
        )

    def child(self, declared: Item) -> "Module | None":
        """The module that one of its `mod` items opens. None if its file is missing."""
        if declared.symbol not in self._children:
            path, folder = self.place_of(declared.symbol)
            symbol = self.crates.table.file(path) if path else declared.symbol
            alike = [each for each in self.names[declared.symbol.name] if each.what == "mod"]
            self._children[declared.symbol] = (
                Module(self.crates, declared.symbol.name, self, symbol, folder, common_cfg(alike))
                if symbol and not self._is_inside(symbol)
                else None
            )
        return self._children[declared.symbol]

    def place_of(self, declared: Symbol) -> tuple[str, str]:
        """The file of a submodule, unless it is written in place, and the folder of its own submodules."""
        stated = declared.details.get("path")
        start = posixpath.dirname(self.symbol.path) if stated and not self.symbol.owner else self.folder
        place = posixpath.normpath(posixpath.join(start, stated or declared.name))
        if declared.details["inline"]:
            return "", place
        if stated:
            return place, posixpath.dirname(place)
        return f"{place}.rs" if f"{place}.rs" in self.crates.table.code.paths else f"{place}/mod.rs", place

    @property
    def items(self) -> list[Item]:
        return self.body(self.symbol).items

    def body(self, holder: Symbol) -> Body:
        """The items inside a symbol of this module: itself, a type, a trait or an `impl`."""
        if holder not in self._bodies:
            self._bodies[holder] = Body()
            self._fill(self._bodies[holder], holder, self.cfg, ())
        return self._bodies[holder]

    def _fill(self, body: Body, holder: Symbol, cfg: Cfg, above: tuple[Symbol, ...]) -> None:
        """`above` are the macros and included files that led to `holder`, none of which is entered twice."""
        for symbol in holder.members.values():
            if not (item := self._item(symbol, cfg)):
                continue
            if item.what != "call":
                body.items.append(item)
                continue
            details = symbol.details
            if "file" in details:
                made = self.crates.table.file(beside(symbol.path, details["file"]))
            else:
                made = self.crates.macro(symbol.name, symbol.path)
            if made and made not in above:
                self._fill(body, made, item.cfg, (*above, made))
                self._fill(body, self.crates.made_by(made, symbol), item.cfg, (*above, made))
            passes_on = symbol.name in macros.TRANSPARENT or (made and "wraps" in made.details)
            is_whole = made and (made.kind == "module" or made.details.get("whole"))
            if not (is_whole or (passes_on and details.get("parsed", True))):
                body.calls.append(item)

    def _item(self, symbol: Symbol, cfg: Cfg) -> Item | None:
        """A symbol with the attributes that the macros around it add. None if one of them leaves it out."""
        layers: list[dict[str, Any]] = []
        pending = list(symbol.details.get("within", ()))
        for name, argument in pending:
            macro = self.crates.macro(name, symbol.path)
            if macro and (added := macro.details.get("wraps")):
                # A `$meta` in its predicate stands for the call's `#![...]`.
                parts = [conjuncts(argument) if "$" in each else [each] for each in added.get("cfg", ())]
                if added.get("dead") or None in parts:
                    return None
                layers.append(added | {"cfg": [each for part in parts for each in part or ()]})
                pending += [[each, ""] for each in added["within"] if [each, ""] not in pending]
        layers.append(symbol.details)
        return Item(
            symbol,
            self,
            cfg + self._in_crate([each for layer in layers for each in layer.get("cfg", ())]),
            is_public=bool(symbol.details.get("public")),
            is_hidden=any(layer.get("hidden") for layer in layers),
            is_exported=any(layer.get("exported") for layer in layers),
            text="".join(layer.get("text", "") for layer in layers),
        )

    def _in_crate(self, predicates: Sequence[str]) -> Cfg:
        return tuple((self.root.name, each) for each in predicates)

    def _is_inside(self, symbol: Symbol) -> bool:
        return symbol is self.symbol or bool(self.parent and self.parent._is_inside(symbol))


def common_cfg(variants: Sequence[Item]) -> Cfg:
    """What holds whichever of several definitions of one name is compiled."""
    return tuple(each for each in variants[0].cfg if all(each in other.cfg for other in variants[1:]))


def beside(file: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), path))


def _descend(starts: Sequence[Module], path: str) -> list[Module]:
    """The modules with items of a file. Only those on the way to its folder are opened."""
    found = []
    pending = list(starts)
    for module in pending:
        if module.symbol.path == path or any(each.symbol.path == path for each in module.items):
            found.append(module)
        for declared in (each for each in module.items if each.what == "mod"):
            file, folder = module.place_of(declared.symbol)
            is_on_way = not file or file == path or path.startswith(f"{folder}/")
            child = module.child(declared) if is_on_way else None
            if child and all(each.symbol is not child.symbol for each in pending):
                pending.append(child)
    return found
