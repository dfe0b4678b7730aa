"""One package's symbols, by Rust's rules."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from docmux import Api, Symbol, Table, Use
from docmux_rust import conditions
from docmux_rust.language import docs, parsing, uses
from docmux_rust.language.attributes import INCLUDED
from docmux_rust.language.grammar import SMART_POINTERS
from docmux_rust.language.modules import Item, Module, beside
from docmux_rust.language.names import MACRO, STANDARD, TYPE, VALUE, Names, space_of
from docmux_rust.language.types import COMMON_TRAITS, Members, Types, macro_gaps, name_and_arguments

_INCLUSION = re.compile(f"{INCLUDED}(.*?){INCLUDED}")
_FUTURE = re.compile(r"(?:Pin<Box<dyn |impl )(?:\w+::)*Future<Output = (.*)>")


class RustApi(Api):
    """It gives copies of the parsed symbols, as their conditions depend on the way that they are reached by."""

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.names = Names(table)
        self.types = Types(self.names)
        self._symbols: dict[Item, Symbol] = {}
        self._items: dict[Symbol, Item] = {}
        self._members: dict[Symbol, dict[str, Symbol]] = {}
        self._globals = table.adopt(Symbol("", "module"), None, table.code.modules.get("", ""))

    parse = staticmethod(parsing.parse)
    markdown = staticmethod(docs.markdown)

    @staticmethod
    def uses(files: Mapping[str, bytes]) -> Callable[[str], Iterable[Use]]:
        return lambda path: uses.uses_in(files[path])

    def roots(self) -> Iterable[str]:
        return list(self.table.code.modules)

    def root(self, name: str) -> Symbol | None:
        if not name:
            return self._globals if "" in self.table.code.modules else None
        module = self.names.crates.root(name.replace("-", "_"))
        return _symbol_of(module.item) if module else None

    def members(self, symbol: Symbol) -> Mapping[str, Symbol]:
        if symbol not in self._members:
            listed = self._listed(symbol)
            self._members[symbol] = {
                key: _symbol_of(each) for key, each in listed if each and not each.is_hidden
            }
        return self._members[symbol]

    def member(self, symbol: Symbol, name: str) -> Symbol | None:
        """Those that `#[doc(hidden)]` keeps out of `members` too."""
        if symbol is self._globals:
            found = self._global(name)
        elif not (item := self._item(symbol)):
            return None
        elif item.what == "wrapper":
            return self._type(item, symbol.type) if name == symbol.details["step"] else None
        elif item.module:
            found = self._in_module(item, name)
            # People write `std::str::split` for the method of the type.
            is_standard = self.names.standard is self.names
            if not found and is_standard and (primitive := self.names.primitive(symbol.name)):
                return self.member(_symbol_of(primitive), name)
        elif symbol.kind == "class" or item.what == "enum_variant":
            found = self._in_type(item, name)
        else:
            type = self._type(item, symbol.type) if symbol.kind != "function" else None
            return type.api.member(type, name) if type else None
        return _symbol_of(found) if found else None

    def parameters(self, symbol: Symbol) -> Sequence[Symbol]:
        """Those of a struct or a variant are its fields, if a literal can give them all."""
        if symbol.details.get("literal") and not symbol.details.get("open"):
            fields = [
                key for key, each in symbol.members.items() if each.details["what"] == "field_declaration"
            ]
            return [each for key in fields if (each := self.member(symbol, key)) and each.kind == "variable"]
        return symbol.parameters

    def unexpanded(self, symbol: Symbol) -> Sequence[str]:
        item = self._item(symbol)
        if symbol is self._globals or not item:
            return []
        if item.module:
            return list(dict.fromkeys(self._gaps(item.module)))
        if item.what == "mod":
            return ["Its source was not found."]
        if members := self._members_of_type(symbol):
            return members.unlisted()
        return ["Its members are not listed."] if symbol.kind == "class" else []

    def doubts(self, symbol: Symbol, earlier: Symbol) -> Sequence[str]:
        """A method is not taken to have moved into an extension of a trait that the type had already."""
        assert isinstance(earlier.api, RustApi)
        now, was = self._members_of_type(symbol), earlier.api._members_of_type(earlier)
        return now.unlisted(except_for=was.foreign) if now and was else self.unexpanded(symbol)

    def _members_of_type(self, symbol: Symbol) -> Members | None:
        item = self._item(symbol) if symbol.kind == "class" else None
        return self.types.members(item) if item and item.what not in ("wrapper", "associated_type") else None

    def resolve(self, symbol: Symbol, name: str) -> Symbol | None:
        item = self._item(symbol)
        found = item and self.types.named(item, name)
        return _symbol_of(found) if found else None

    def result(self, symbol: Symbol) -> Symbol | None:
        """A `Result` or an `Option` has its value as the member `?`, and a future as the member `await`."""
        if symbol.kind == "class":
            return symbol
        if not (item := self._item(symbol)):
            return None
        if item.what == "enum_variant":
            return _symbol_of(item.owner) if item.owner else None
        if symbol.details.get("async"):
            return _wrapper(item, "Future", "await", symbol.type)
        return self._type(item, symbol.type)

    def is_borrowed(self, name: str, symbol: Symbol) -> bool:
        steps = name.split("::")
        if symbol.details.get("what") == "primitive":
            return len(steps) > 1
        return steps[0] not in self.table.code.modules or "prelude" in steps[:-1]

    def copy_of(self, item: Item) -> Symbol:
        if item not in self._symbols:
            symbol = self._symbols[item] = self._copied(item)
            self._items[symbol] = item
        return self._symbols[item]

    def _type(self, item: Item, written: str) -> Symbol | None:
        """The type that is `written` in an item's signature."""
        if future := _FUTURE.match(written):
            return _wrapper(item, "Future", "await", future[1])
        steps, arguments = name_and_arguments(written)
        name, first = "".join(steps[-1:]), re.sub(r"^'\w+, ", "", arguments)
        found = self.types.named(item, written)
        # An alias such as `io::Result<T>` is taken at its word.
        if first and (not found or found.what == "type" or found.scope.root.name in STANDARD):
            if name.endswith("Result") or name == "Option":
                return _wrapper(item, name, "?", _first_argument(first))
            if name in SMART_POINTERS:
                return self._type(item, _first_argument(first))
        return _symbol_of(found) if found else None

    def _item(self, symbol: Symbol) -> Item | None:
        """The item that a symbol was copied from."""
        if symbol in self._items:
            return self._items[symbol]
        # A parameter is not copied. Its names are those of the module around its function.
        above = [symbol]
        while above[-1].owner:
            above.append(above[-1].owner)
        modules = self.names.crates.modules_in(symbol.path) if symbol.owner else []
        scope = next((module for each in above for module in modules if module.symbol is each), None)
        generics = [name for each in above for name in each.details.get("generics", ())]
        return Item(replace(symbol, details={"generics": generics}), scope) if scope else None

    def _listed(self, symbol: Symbol) -> Iterator[tuple[str, Item | None]]:
        if symbol is self._globals:
            holders = [each.module for each in self._global_modules() if each.module]
            names = [*self.names.primitives, *(name for each in holders for name in self.names.offered(each))]
            yield from ((name, self._global(name)) for name in names)
        elif not (item := self._item(symbol)):
            return
        elif item.module:
            for name in self.names.offered(item.module):
                found, macro = self._in_module(item, name), self._in_module(item, f"{name}!")
                yield name, found
                if found and macro and found.symbol is not macro.symbol and name.islower():
                    yield f"{name}!", macro
        elif symbol.kind == "class" or item.what == "enum_variant":
            yield from ((name, each.under(item.cfg)) for name, each in self.types.members(item).items.items())

    def _in_module(self, holder: Item, name: str) -> Item | None:
        """Of the items that share a name, the type, else the value. A macro may be asked for with `!`."""
        found = {
            space_of(each): each for each in self.names.inside(holder, name.rstrip("!")) if each.is_public
        }
        spaces = [MACRO] if name.endswith("!") else [TYPE, VALUE, MACRO, ""]
        item = min(
            (found[each] for each in spaces if each in found), key=lambda each: each.is_hidden, default=None
        )
        if item and item.module and VALUE in found:
            # As with `axum::serve`, the name alone means the function, and a longer one something in the module.
            item = replace(found[VALUE], module=item.module)
        return item and item.under(holder.cfg)

    def _in_type(self, holder: Item, name: str) -> Item | None:
        own = self.types.written_in(holder).get(name)
        if own:
            return replace(own, owner=holder).under(holder.cfg)
        members = self.types.members(holder)
        if name in members.items:
            return members.items[name].under(holder.cfg)
        trait = next((each for each in members.common if name in COMMON_TRAITS[each][1].split()), None)
        return self._of_common_trait(holder, trait, name) if trait else None

    def _of_common_trait(self, holder: Item, trait: str, name: str) -> Item:
        steps = ["", "std", COMMON_TRAITS[trait][0], trait]
        found = self.names.type_at(holder.scope, steps)
        if found and (member := self.types.written_in(found).get(name)):
            return replace(member, owner=holder)
        type = holder.symbol
        text = f"From the standard library's trait `{'::'.join(steps[1:])}`."
        symbol = Symbol(
            name, "function", type.first_line, type.last_line, text=text, details={"what": "function"}
        )
        symbol.type = "Self" if name in ("clone", "default", "from", "to_owned") else ""
        symbol.parameters = [Symbol("arguments", "parameter", signatures=["..."], passing="rest")]
        return Item(self.table.adopt(symbol, type), holder.scope, holder.cfg, owner=holder)

    def _global_modules(self) -> list[Item]:
        root = self.names.crates.root("std")
        return list(filter(None, [self.names.prelude, root.item if root else None]))

    def _global(self, name: str) -> Item | None:
        """A primitive type, a name of the prelude, or one of the standard macros."""
        prelude, root = [*self._global_modules(), None, None][:2]
        return (
            self.names.primitives.get(name)
            or (prelude and self._in_module(prelude, name))
            or (root and self._in_module(root, f"{name}!"))
        )

    def _gaps(self, module: Module) -> Iterator[str]:
        for holder in (module.item, *self.names.globbed(module)):
            if inner := holder.module:
                calls = inner.body(inner.symbol).calls
                made = {each: inner.crates.macro(each.symbol.name, each.symbol.path) for each in calls}
                defining = [call for call, macro in made.items() if not macro or macro.details["defines"]]
                yield from macro_gaps(defining)
                file = inner.crates.table.file(inner.symbol.path)
                if file and file.details["faulty"]:
                    yield f"Not all of {file.path} could be read."
            elif holder.what != "enum":
                name = "::".join(holder.symbol.details.get("steps", [holder.symbol.name]))
                yield f"It also has all of `{name}`, whose source was not found."

    def _copied(self, item: Item) -> Symbol:
        symbol, module = item.symbol, item.module
        text = self._text(symbol)
        if module and item.what == "mod":
            inner = self._text(module.symbol) if module.symbol is not symbol else ""
            text = "\n\n".join(filter(None, [text, inner]))
            signature = f"{'mod' if module.parent else 'crate'} {module.name}"
            deprecated = symbol.deprecated or module.symbol.deprecated
            symbol = replace(module.symbol, name=module.name, signatures=[signature], deprecated=deprecated)
        needs = _needs(item)
        return replace(
            symbol,
            kind="module" if module else symbol.kind,
            text=text or _INCLUSION.sub("", item.text),
            deprecated=symbol.deprecated or item.deprecated,
            condition=_condition(item, needs, symbol.details.get("nightly", "")),
            members={} if item.what == "macro" else symbol.members,
            details=symbol.details | {"needs": needs},
        )

    def _text(self, symbol: Symbol) -> str:
        def included(found: re.Match[str]) -> str:
            path = beside(symbol.path, found[1])
            return self.table.text(path).strip() or f"(The crate's file {path}.)"

        return _INCLUSION.sub(included, symbol.text) if INCLUDED in symbol.text else symbol.text


def _symbol_of(item: Item) -> Symbol:
    """The copy that the package which defines an item gives out for it."""
    api = item.symbol.api
    assert isinstance(api, RustApi)
    return api.copy_of(item)


def _needs(item: Item) -> list[tuple[str, str]]:
    """Its conditions that are worth saying, each after the name of its crate."""
    by_crate = defaultdict(list)
    for crate, predicate in item.cfg:
        by_crate[crate].append(predicate)
    return [
        (crate, each)
        for crate, predicates in by_crate.items()
        for each in conditions.worth_saying(predicates)
    ]


def _condition(item: Item, needs: Sequence[tuple[str, str]], nightly_feature: str) -> str:
    parts = []
    for crate, predicate in needs:
        is_foreign = crate != item.scope.root.name and conditions.features_in(predicate)
        parts.append(conditions.worded(predicate, len(needs) > 1) + (f" of {crate}" if is_foreign else ""))
    if nightly_feature:
        parts.append(f"nightly Rust, with `#![feature({nightly_feature})]`")
    is_one_of_several = any(each in item.scope.cfg for each in needs) and item.scope.has_stand_ins
    caveat = " for this definition; other builds may have their own" if is_one_of_several else ""
    return " and ".join(dict.fromkeys(parts)) + caveat


def _wrapper(item: Item, name: str, step: str, inner: str) -> Symbol:
    """A type that holds the one written as `inner`, which `step` takes out of it."""
    details = item.symbol.details | {"what": "wrapper", "step": step}
    symbol = replace(item.symbol, name=name, kind="class", type=inner, parameters=[], details=details)
    return _symbol_of(replace(item, symbol=symbol, module=None))


def _first_argument(arguments: str) -> str:
    depth = 0
    for position, character in enumerate(arguments.replace("->", "  ")):
        depth += (character in "<([") - (character in ">)]")
        if depth < 0 or (character == "," and not depth):
            return arguments[:position]
    return arguments
