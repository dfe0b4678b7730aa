"""A type's members: its own, those of its traits, and those that `Deref` lends it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from docmux import Symbol
from docmux_rust.language import macros
from docmux_rust.language.modules import Item, Module
from docmux_rust.language.names import STANDARD, Names, best_variant, unlikeliness
from docmux_rust.language.signatures import reference_in
from docmux_rust.language.survey import ANY_TYPE

COMMON_TRAITS = {
    "Any": ("any", "type_id"),
    "Borrow": ("borrow", "borrow"),
    "BorrowMut": ("borrow", "borrow_mut"),
    "Clone": ("clone", "clone clone_from"),
    "Debug": ("fmt", "fmt"),
    "Default": ("default", "default"),
    "Deref": ("ops", "deref Target"),
    "DerefMut": ("ops", "deref_mut"),
    "Display": ("fmt", "fmt"),
    "Drop": ("ops", "drop"),
    "AsRef": ("convert", "as_ref"),
    "AsMut": ("convert", "as_mut"),
    "Error": ("error", "source description cause provide"),
    "From": ("convert", "from"),
    "FromStr": ("str", "from_str Err"),
    "Hash": ("hash", "hash hash_slice"),
    "Into": ("convert", "into"),
    "Ord": ("cmp", "cmp max min clamp"),
    "PartialEq": ("cmp", "eq ne"),
    "PartialOrd": ("cmp", "partial_cmp lt le gt ge"),
    "ToOwned": ("borrow", "to_owned clone_into Owned"),
    "ToString": ("string", "to_string"),
    "TryFrom": ("convert", "try_from Error"),
    "TryInto": ("convert", "try_into"),
    **dict.fromkeys(
        ("Copy", "Eq", "Send", "Sized", "Sync", "Unpin", "UnwindSafe", "RefUnwindSafe"), ("", "")
    ),
}
"""Standard traits that most types have, with their modules and members. Those are found by name, but not listed."""
_OF_EVERY_TYPE = ("Any", "Borrow", "BorrowMut", "From", "Into", "TryFrom", "TryInto")
_IMPLIED = {"Clone": "ToOwned", "Display": "ToString"}
_AUTOMATIC = ("Send", "Sized", "Sync", "Unpin")
_REFERENCES = ("&", "&mut")
_NAMED_TYPE = re.compile(r"(?>(?:&|'\w+ |mut |dyn |impl )*)(?:(\[.*\]$)|([\w:$]+)(?:<(.*)>)?)")


@dataclass
class Members:
    items: dict[str, Item] = field(default_factory=dict)
    common: dict[str, None] = field(default_factory=dict)
    """Which of `COMMON_TRAITS` it has."""
    foreign: dict[str, None] = field(default_factory=dict)
    """Its traits from other crates, which any crate may extend."""
    gaps: list[str] = field(default_factory=list)

    def unlisted(self, except_for: Collection[str] = ()) -> list[str]:
        """Why it may have more members. `except_for` are `foreign` traits to leave out."""
        traits = ", ".join(f"`{each}`" for each in self.foreign if each not in except_for)
        extended = [f"Other crates may add methods to whatever implements {traits}."] if traits else []
        return [*dict.fromkeys(self.gaps), *extended]

    def add(self, item: Item) -> None:
        self.items.setdefault(item.symbol.name, item)


def types_of(module: Module) -> "Types":
    return cast(Types, module.crates.table.api.types)  # type: ignore[attr-defined]


def name_and_arguments(written: str) -> tuple[list[str], str]:
    """The path that a type is named by, and what is in its angle brackets."""
    if not (found := _NAMED_TYPE.match(written)):
        return [], ""
    if found[1]:
        return ["array" if ";" in found[1] else "slice"], ""
    return found[2].replace("$crate", "crate").split("::"), found[3] or ""


class Types:
    def __init__(self, names: Names) -> None:
        self._names, self._crates = names, names.crates
        self._own_members: dict[tuple[Symbol, tuple[str, ...]], tuple[Members, Item | None]] = {}
        self._impls: dict[str, list[Item]] = {}

    def named(self, item: Item, written: str) -> Item | None:
        """The type that is written in an item's signature."""
        steps, _ = name_and_arguments(written)
        if steps == ["Self"]:
            return item.owner
        # A module such as `std::str` does not hide the type of its name.
        if len(steps) == 1 and (primitive := self._names.primitive(steps[0])):
            return primitive
        generics = [*item.symbol.details.get("generics", ()), "Self"]
        return self._names.type_at(item.scope, steps) if steps and steps[0] not in generics else None

    def unaliased(self, item: Item | None) -> Item | None:
        seen = set()
        while item and item.what == "type" and item.symbol not in seen:
            seen.add(item.symbol)
            item = self.named(item, item.symbol.type)
        return item

    def written_in(self, holder: Item) -> dict[str, Item]:
        """The public members between its braces. A method comes before a field of its name."""
        variants = defaultdict(list)
        for each in holder.scope.body(holder.symbol).items:
            if each.is_public:
                variants[each.symbol.name].append(each)
        return {
            name: best_variant([each for each in items if each.what != "field_declaration"] or items)
            for name, items in variants.items()
        }

    def members(self, item: Item) -> Members:
        """Of a type, and of each that it leads to as an alias or by `Deref`."""
        whole, seen, is_lent = Members(), set(), False
        current: Item | None = item
        borrows: tuple[str, ...] = _REFERENCES
        reference = ""
        while current and current.symbol not in seen:
            seen.add(current.symbol)
            types = types_of(current.scope)
            own, target = types._own(current, borrows)
            for each in types._lent(current, reference, borrows) if is_lent else own.items.values():
                whole.add(replace(each, owner=current if is_lent else item))
            whole.common |= own.common
            whole.foreign |= own.foreign
            whole.gaps += own.gaps
            is_lent = is_lent or current.what != "type"
            reference = reference_in(target.symbol.type) if target else ""
            if reference == "&" or (current.what != "type" and "DerefMut" not in own.common):
                borrows = ("&",)
            current = target and self.named(target, target.symbol.type)
            if target and not current:
                whole.gaps.append(f"It also has the methods of `{target.symbol.type}`, which are not listed.")
        return whole

    def _lent(self, item: Item, reference: str, borrows: tuple[str, ...]) -> Iterator[Item]:
        """What can be used of a `Target`, which is `item` after any `reference`, where it can be borrowed so."""
        direct = self._own(item, (reference,) if reference else ())[0].items
        for name, each in (self._own(item, borrows)[0].items | direct).items():
            receiver = each.symbol.details.get("method")
            # A call borrows its receiver once at most, so of an `impl` for `&T` only those that take `self` fit.
            fits = name in direct and receiver and (receiver != "&mut" or receiver in borrows)
            if fits or receiver == "value" or each.what == "field_declaration":
                yield each

    def _own(self, item: Item, references: tuple[str, ...]) -> tuple[Members, Item | None]:
        """A type's members, with those of some `references` to it, and the alias or `Target` that leads to more."""
        key = item.symbol, references
        if key not in self._own_members:
            item = replace(item, cfg=(), owner=None)
            members = Members(self.written_in(item))
            target = item if item.what == "type" else None
            if target:
                self._add_alias_impls(item, members)
            if item.what in ("trait", "struct", "enum", "union", "primitive"):
                target = self._gather(item, members, references)
            self._own_members[key] = members, target
        return self._own_members[key]

    def _add_alias_impls(self, alias: Item, members: Members) -> None:
        """Add the members of `impl AtomicBool`, so that they come before those of any other `Atomic<T>`."""
        for impl in self._impls_for(alias.symbol.name):
            named = self._names.type_at(impl.scope, impl.symbol.details["target"])
            if named and named.symbol is alias.symbol and not impl.symbol.details["trait"]:
                written = {key: each.under(impl.cfg) for key, each in self.written_in(impl).items()}
                members.items = written | members.items

    def _gather(self, item: Item, members: Members, references: tuple[str, ...]) -> Item | None:
        """Add what a type gets from `impl` blocks and traits. Gives the `Target` of its `Deref`, if it has one."""
        symbol, survey = item.symbol, self._crates.survey
        spellings = list(dict.fromkeys([symbol.name, *survey.aliases.get(symbol.name, ())]))
        impls = [each for name in spellings for each in self._impls_for(name) if self._is_for(each, symbol)]
        impls = [each for each in impls if each.symbol.details["reference"] in ("", *references)]
        impls.sort(key=lambda each: (unlikeliness(each), each.symbol.path != symbol.path))
        impls.sort(key=lambda each: bool(each.symbol.details["trait"]))
        if item.what == "trait":
            impls = [each for each in impls if not each.symbol.details["trait"]]
        else:
            members.common = dict.fromkeys(_OF_EVERY_TYPE)
        claims = [(each, each.symbol.details["trait"]) for each in impls]
        claims += [(item, each.split("::")) for each in (*symbol.bases, *symbol.details.get("derives", ()))]
        traits = self._add_traits(item, claims, members)
        self._add_blankets(item, traits, members)
        members.gaps[:0] = self._unread(item, impls)
        derefs = (self.written_in(each).get("Target") for each in impls if each.symbol.name == "Deref")
        return next(filter(None, derefs), None)

    def _add_traits(self, item: Item, claims: list[tuple[Item, list[str]]], members: Members) -> list[Item]:
        """Add the members of `impl` blocks and of their traits. Gives the traits that were found.

        `claims` pairs each `impl`, derive or supertrait with its trait's path, which is empty for an inherent `impl`.
        """
        traits: dict[Symbol, Item] = {}
        unknown: dict[str, None] = {}
        for claim, steps in claims:
            name = "".join(steps[-1:])
            is_common = bool(steps) and self._is_common(claim.scope, steps)
            trait = self._names.type_at(claim.scope, steps) if steps and not is_common else None
            provided = self.written_in(trait) if trait else {}
            for key, each in self.written_in(claim).items() if claim.what == "impl" else ():
                declared = provided.get(key)
                is_noise = is_common and not each.symbol.text
                is_hidden = (
                    each.is_hidden or claim.is_hidden or is_noise or _is_hidden(trait) or _is_hidden(declared)
                )
                text, deprecated = (
                    (declared.symbol.text, declared.symbol.deprecated) if declared else ("", "")
                )
                members.add(
                    replace(each.under(claim.cfg), is_hidden=is_hidden, text=text, deprecated=deprecated)
                )
            if is_common:
                members.common |= dict.fromkeys([name, _IMPLIED.get(name, name)])
            elif trait and trait.symbol not in traits:
                traits[trait.symbol] = trait.under(claim.cfg)
                if trait.scope.crates is not self._crates:
                    members.foreign[name] = None
                if item.what == "trait":
                    claims += [(trait, each.split("::")) for each in trait.symbol.bases]
            elif steps and not trait:
                unknown[f"`{name}`"] = None
        for trait in traits.values():
            self._provide(trait, members)
        if unknown:
            members.gaps.append(
                f"It also has the members of {', '.join(unknown)}, whose source was not found."
            )
        return list(traits.values())

    def _provide(self, trait: Item, members: Members) -> None:
        for each in self.written_in(trait).values():
            members.add(replace(each.under(trait.cfg), is_hidden=each.is_hidden or _is_hidden(trait)))
        members.gaps += macro_gaps(trait.scope.body(trait.symbol).calls)

    def _add_blankets(self, item: Item, traits: list[Item], members: Members) -> None:
        """Add the traits of each `impl<T: Bound> Trait for T` that fits, in its own or its traits' crates."""
        crates = dict.fromkeys(types_of(each.scope) for each in (item, *traits))
        implemented = {each.symbol for each in (item, *traits)}
        blankets = [(crate, each) for crate in crates for each in crate._impls_for(ANY_TYPE)]
        added = True
        while added:
            added = False
            for crate, impl in blankets:
                details = impl.symbol.details
                bounds = [each.split("::") for each in details.get("bounds", ()) if each not in _AUTOMATIC]
                if impl.symbol.name in COMMON_TRAITS:
                    continue
                if not all(crate._meets(impl, each, implemented, members) for each in bounds):
                    continue
                trait = self._names.type_at(impl.scope, details["trait"]) if details["trait"] else None
                if trait and trait.symbol not in implemented:
                    implemented.add(trait.symbol)
                    # What every type has says nothing about this one.
                    is_noise = all(each[-1] in COMMON_TRAITS for each in bounds)
                    self._provide(
                        replace(trait.under(impl.cfg), is_hidden=trait.is_hidden or is_noise), members
                    )
                    added = True

    def _meets(self, impl: Item, bound: list[str], implemented: set[Symbol], members: Members) -> bool:
        if bound[-1] in COMMON_TRAITS and self._is_common(impl.scope, bound):
            return bound[-1] in members.common and bound[-1] not in _OF_EVERY_TYPE
        trait = self._names.type_at(impl.scope, bound)
        return bool(trait and trait.symbol in implemented)

    def _is_common(self, scope: Module, steps: Sequence[str]) -> bool:
        """Whether a path names one of `COMMON_TRAITS`. It must tell without the standard library's source."""
        if steps[-1] not in COMMON_TRAITS:
            return False
        if found := self._names.type_at(scope, steps):
            return found.scope.root.name in STANDARD
        used = next((each for each in scope.names.get(steps[0], ()) if each.what == "use"), None)
        start = next(filter(None, used.symbol.details["steps"] if used else steps))
        return start not in scope.crates.table.code.details.get("dependencies", ())

    def _impls_for(self, name: str) -> list[Item]:
        """The `impl` blocks for a type whose path ends in `name`."""
        if name not in self._impls:
            survey = self._crates.survey
            paths = dict.fromkeys(
                [*(path for path, _ in survey.impls.get(name, ())), *survey.calls.get(name, ())]
            )
            self._impls[name] = [
                each
                for path in paths
                for module in self._crates.modules_in(path)
                for each in module.items
                if each.what == "impl" and each.symbol.path == path and _target_name(each) == name
            ]
        return self._impls[name]

    def _is_for(self, impl: Item, symbol: Symbol) -> bool:
        if symbol.details["what"] == "primitive":
            return bool(impl.symbol.details["target"] == [symbol.name])
        target = self.unaliased(self._names.type_at(impl.scope, impl.symbol.details["target"]))
        if not target:
            return False
        # A type may be defined once for each system, and its `impl` once for all.
        return target.symbol is symbol or (
            target.symbol.owner is symbol.owner and target.symbol.name == symbol.name
        )

    def _unread(self, item: Item, impls: Sequence[Item]) -> Iterator[str]:
        """Why a type may have members that are written nowhere, or where they cannot be read."""
        symbol, survey, table = item.symbol, self._crates.survey, self._crates.table
        calls = [call for each in (item, *impls) for call in each.scope.body(each.symbol).calls]
        for path in dict.fromkeys([symbol.path, *survey.calls.get(symbol.name, ())]):
            for module in self._crates.modules_in(path):
                around = module.body(module.symbol).calls
                calls += [each for each in around if symbol.name in each.symbol.details["words"]]
        yield from macro_gaps([each for each in calls if each.symbol.name not in macros.TRANSPARENT])
        derives = [
            each for each in symbol.details.get("derives", ()) if each.split("::")[-1] not in COMMON_TRAITS
        ]
        if derives or "attribute" in symbol.details:
            written = f"derive({', '.join(derives)})" if derives else symbol.details["attribute"]
            yield f"`#[{written}]` may give it more members, as macros are not expanded."
        for path, line in [(symbol.path, 0), *survey.impls.get(symbol.name, ())]:
            file = table.file(path)
            is_read = file and any(first <= line <= last for first, last in file.details["read"])
            if not file or file.details["faulty"] or (line and not is_read and self._crates.modules_in(path)):
                yield f"Not all that {path} has for it could be read."
                break


def macro_gaps(calls: Sequence[Item]) -> list[str]:
    names = ", ".join(dict.fromkeys(f"`{each.symbol.name}!`" for each in calls))
    return [f"{names} may give it more members, as macros are not expanded."] if names else []


def _target_name(impl: Item) -> str:
    details = impl.symbol.details
    return ANY_TYPE if "bounds" in details else str(details["target"][-1])


def _is_hidden(item: Item | None) -> bool:
    return bool(item and (item.is_hidden or not item.symbol.details.get("public")))
