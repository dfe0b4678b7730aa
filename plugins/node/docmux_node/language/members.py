"""What users can name after a symbol: its members, its parameters and their options."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from docmux import Symbol, code_span
from docmux_node.language import scopes, shapes
from docmux_node.language.memo import remembered
from docmux_node.language.merging import NEW, Parts, merged, overloads_of, parts_of
from docmux_node.language.scopes import files_of, global_named, globals_of, with_augmentations
from docmux_node.language.shapes import EMPTY, Shape
from docmux_node.language.types import Context, instance_of, value_of

_PLAIN_TYPE = re.compile(r"""((?:import\([^()]*\)\.)?[\w$.]+)(?:<(.*)>)?(?: \| (?:undefined|null))*""")


@remembered(None)
def root(package: Symbol, name: str) -> Symbol | None:
    parts = scopes.own_module(package.table, name)
    if not parts:
        return None
    module = _as_one(parts)
    default = _main_default(module)
    if not default:
        # A CommonJS module is its own default export.
        is_common = bool(module.owner)
        return replace(module, details=module.details | {"parts": parts_of(module), "common": is_common})
    # Users call the default export by the package's name, so the module stands for it too.
    details = module.details | {"parts": parts, "default": default}
    return replace(module, signatures=default.signatures, text=default.text, details=details)


def _main_default(module: Symbol) -> Symbol | None:
    """Its default export, if that is named after the package."""
    default = scopes.exported(parts_of(module), "default") if module.kind == "module" else ()
    name = files_of(module.table).name.rpartition("/")[2]
    return _as_one(default) if default and default[0].name.lower() == name and default[0].owner else None


def _as_one(parts: Parts) -> Symbol:
    """The symbol that users see for these declarations."""
    symbol = scopes.with_condition(merged(with_augmentations(parts)))
    return _with_type_behind(symbol) if symbol.kind == "variable" or "parts" in symbol.details else symbol


@remembered(None)
def _with_type_behind(symbol: Symbol) -> Symbol:
    """A value with the signatures and the text that are behind the name of its type."""
    parts = parts_of(symbol)
    values = [each for each in parts if each.kind == "variable"]
    if not values:
        return symbol
    shape = _value(symbol)
    if symbol.kind == "class":
        # JavaScript's library declares the static members of `Map` in a `MapConstructor`.
        is_paired = values[0].type == f"{symbol.name}Constructor"
        symbol = replace(symbol, members={**symbol.members, **shape.members}) if is_paired else symbol
    if shape.builtins:  # It need not be a function.
        return symbol
    calls = [call for call, _ in shape.calls]
    behind = _behind(values[0])
    if not (behind or any(not _is_inside(call, values) for call in calls)):
        return symbol
    added = [f"    {line}" for call in calls if not _is_inside(call, values) for line in call.signatures]
    sources = [each for each in (symbol, behind, *calls) if each]
    return replace(
        symbol,
        signatures=[*symbol.signatures, *added],
        text=next((each.text for each in sources if each.text), ""),
        deprecated=symbol.deprecated or (behind.deprecated if behind and symbol.kind == "variable" else ""),
        details=symbol.details | {"parts": parts},
    )


def _is_inside(call: Symbol, values: list[Symbol]) -> bool:
    """Whether a value's own signature shows it."""
    return "inline" in call.details and any(
        each.members is getattr(call.owner, "members", None) for each in values
    )


def _behind(value: Symbol) -> Symbol | None:
    """What a value is declared to be the same as, or the type that makes it a function."""
    match value.details.get("form"):
        case ["typeof", name]:
            found = scopes.lookup(value, name, scopes.is_value)
        case str(name) | ["generic", name, *_] if _value(value).calls:
            found = scopes.lookup(value, name, scopes.is_type)
        case _:
            return None
    return merged(found) if found else None


def _instance(symbol: Symbol) -> Shape:
    """The shape that it has as a type."""
    parts = tuple(each for each in parts_of(symbol) if each.kind == "class")
    return instance_of(parts[0], parts, None, False) if parts else EMPTY


def _value(symbol: Symbol) -> Shape:
    """The shape that it has as a value, less the exports of its namespaces, which need not all be read."""
    if "parts" not in symbol.details:
        if symbol.kind == "function":
            return Shape(calls=((symbol, None),))
        if symbol.kind == "variable":
            return Context(symbol).shape(symbol.details.get("form"))
    parts = tuple(each for each in parts_of(symbol) if each.kind != "module" and scopes.is_value(each))
    return value_of(parts[0], parts, False) if parts else EMPTY


def _calls(symbol: Symbol) -> tuple[shapes.Call, ...]:
    """The signatures that it can be called or built by. A module has those of the export that it stands for."""
    symbol = symbol.details.get("default", symbol)
    if symbol.kind == "variable" and "parts" not in symbol.details:
        return _value(symbol).calls
    return _value(symbol).calls or _instance(symbol).calls


@remembered(EMPTY)
def shape_of(symbol: Symbol) -> Shape:
    """All that it offers, as a type and as a value."""
    instance, value = _instance(symbol), _value(symbol)
    # A class may be declared as a value that has a `prototype`.
    if instance is EMPTY and (prototype := value.members.get("prototype")):
        instance = _value(prototype)
    return shapes.merge((instance, value))


@remembered({})
def listed(symbol: Symbol) -> dict[str, Symbol]:
    if symbol.kind == "function" and "parts" not in symbol.details:
        return {}
    if "globals" in symbol.details:
        names = (
            name for scope in files_of(symbol.table).global_scopes() for name in scope.details["exports"]
        )
        return {
            name: _as_one(parts) for name in dict.fromkeys(names) if (parts := global_named(symbol, name))
        }
    found = {
        name: each
        for name, each in shape_of(symbol).members.items()
        if "hidden" not in each.details and name != "prototype"
    }
    if symbol.kind == "module" or "parts" in symbol.details:
        for name, parts in scopes.exports(parts_of(symbol)).items():
            found.setdefault(name, _export(symbol, name, parts))
    if symbol.kind == "module" and (default := found.get("default")):
        if default.kind == "module":
            del found["default"]
        elif not default.name.startswith("_"):
            # Users give a default export a name, and mostly the one that it was declared with.
            found.setdefault(default.name, default)
    if main := symbol.details.get("default"):
        found |= {name: each for name, each in listed(main).items() if name not in found}
    return found


def _export(module: Symbol, name: str, parts: Parts) -> Symbol:
    is_global = module.details.get("script") and global_named(globals_of(module), name)
    return _as_one(is_global or parts)


@remembered(None)
def named(symbol: Symbol, name: str) -> Symbol | None:
    if "globals" in symbol.details:
        parts = global_named(symbol, name)
        return _as_one(parts) if parts else None
    types = tuple(each for each in parts_of(symbol) if each.kind == "class")
    if name == "prototype" and types:
        details = types[0].details | {"parts": types, "prototype": True}
        return replace(merged(types), details=details)
    shape = _instance(symbol) if "prototype" in symbol.details else shape_of(symbol)
    if found := shape.members.get(name):
        return _with_option_text(symbol, _with_type_behind(found))
    if parts := scopes.exported(parts_of(symbol), name):
        return _export(symbol, name, parts)
    if default := scopes.exported(parts_of(symbol), "default"):
        if default[0].name == name:
            return _as_one(default)
        if main := symbol.details.get("default"):
            return named(main, name)
    if symbol.type.startswith("typeof ") and (same := _behind(symbol)) and (inner := named(same, name)):
        return inner
    if name == "default" and symbol.details.get("common"):
        return symbol
    builtins = (global_named(globals_of(symbol), each) for each in shape.builtins)
    return next(filter(None, (_instance(merged(each)).members.get(name) for each in builtins if each)), None)


def _with_option_text(owner: Symbol, member: Symbol) -> Symbol:
    """A function's member that has no text, with that of its option of the same name, which is another thing."""
    if member.text or member.kind != "variable" or owner.kind == "class":
        return member
    option = next((each for each in parameters(owner)[0] if each.name == member.name and each.text), None)
    if not option or option.place == member.place:
        return member
    return replace(member, text=f"A call also takes {code_span(option.signatures[0])}: {option.text}")


@remembered(((), ()))
def parameters(symbol: Symbol) -> tuple[list[Symbol], tuple[str, ...]]:
    """The parameters of all its signatures, then their options; and the types whose options are not expanded."""
    calls = _calls(symbol)
    if not calls:
        return [], ()
    variants: dict[str, list[Symbol]] = {}
    bags = []
    needed: set[str] = set()
    for call, arguments in calls:
        for each in call.parameters:
            variants.setdefault(each.name, []).append(each)
            if (bag := Context(each, arguments, bags_only=True).shape(each.details["form"])) is not EMPTY:
                bags.append(bag)
                needed.update(bag.members if each.required else ())
            if each.passing == "rest" and each.type.startswith("[") and ":" in each.type:
                bags.append(shapes.gap(each.type))
    found = [_one_parameter(each, len(calls)) for each in variants.values()]
    if not bags:
        return found, ()
    found += _options(bags, taken=variants, needed=needed if len(calls) == 1 else ())
    return found, tuple(dict.fromkeys(each for bag in bags for each in bag.gaps))


def _one_parameter(variants: list[Symbol], signatures: int) -> Symbol:
    """The parameters of one name as one. It is required only if every signature requires it."""
    if len(variants) == signatures == 1:
        return variants[0]
    is_required = len(variants) >= signatures and all(each.required for each in variants)
    return shapes.requiring(merged(tuple(variants)), is_required)


def _options(bags: list[Shape], taken: Collection[str], needed: Collection[str]) -> Iterator[Symbol]:
    """The fields of the bags, less the `taken` names. Only the `needed` ones, of required bags, may be required."""
    fields: dict[str, Symbol] = {}
    for bag in bags:
        for name, each in bag.members.items():
            is_new = name not in fields or fields[name].type in ("never", "undefined")
            if is_new and name not in taken and "hidden" not in each.details:
                fields[name] = each
    for name, each in fields.items():
        is_required = name in needed and all(
            bag.members[name].required for bag in bags if name in bag.members
        )
        yield _as_option(each, is_required)


@remembered(None)
def _as_option(field: Symbol, required: bool) -> Symbol:
    details = field.details | {"parts": parts_of(field)}
    return replace(field, kind="option", passing="name", required=required, details=details)


def positions(symbol: Symbol) -> list[list[Symbol]]:
    return [overload for call, _ in _calls(symbol) for overload in overloads_of(call)]


def resolve(symbol: Symbol, name: str) -> Symbol | None:
    """What a name in any of its signatures stands for. Those may be written in other files than its own."""
    places = [*parts_of(symbol), *(call for call, _ in _value(symbol).calls)]
    for place in places:
        if Context(place).declaring(name):
            return None
        inline = re.search(rf"import\([^()]*\)\.{re.escape(name)}(?![\w$])", " ".join(place.signatures))
        for meaning in (scopes.is_type, scopes.is_anything):
            found = scopes.lookup(place, inline[0] if inline else name, meaning)
            if found and found[0].kind not in ("import", "parameter"):
                return _as_one(found)
    return None


def result(symbol: Symbol) -> Symbol | None:
    """The type that a call gives. A promise stands for what it holds, as that is what code goes on with."""
    if main := symbol.details.get("default"):
        return result(main)
    calls = [call for call, _ in _calls(symbol)]
    if symbol.kind == "class" and (not calls or any(call.name == NEW for call in calls)):
        return symbol
    written = calls[0].type if calls else ""
    while (found := _PLAIN_TYPE.fullmatch(written)) and found[1] in ("Promise", "PromiseLike") and found[2]:
        written = found[2]
    if found and found[1] == "this" and (owner := calls[0].owner):
        return resolve(owner, owner.name)
    return resolve(calls[0], found[1]) if found else None
