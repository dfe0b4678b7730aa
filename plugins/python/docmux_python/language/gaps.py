"""Why a module or a class may have more members than its source shows."""

import sys
from collections.abc import Iterator

from docmux import Symbol
from docmux_python.language.annotations import resolve
from docmux_python.language.classes import Class, class_of, head_of
from docmux_python.language.files import is_standard
from docmux_python.language.modules import Module, module_of
from docmux_python.well_known import GENERATED

_HARMLESS = ("ABCMeta", "dataclass", "final", "runtime_checkable", "deprecated")


def of_module(module: Module) -> Iterator[str]:
    top = module.name.partition(".")[0]
    if module.name in module.home.table.code.details.get("compiled", ()) and not module.files:
        yield f"It is compiled and has no stub, so its members are not known; {_stubs_for(top)}."
    elif not module.files and module.name not in module.home.files.children:
        yield "Its file cannot be read, so its members are not known."
    yield from of_generated(module)
    for file in module.files:
        if file.path in file.table.problems:
            yield f"Some may be missing: {file.path}: {file.table.problems[file.path]}."
    # A stub speaks for what the source makes as it runs.
    for file in module.files[-1:]:
        if "__getattr__" in file.members or "dynamic" in file.details or file.path.endswith(".pyx"):
            yield "It may make more names when it runs."
        elif "lends" in file.details:
            yield "It hands its globals to a call, which may add names."
    if len(module.files) == 1:
        yield from (
            f"It also has the names of `{name}`, which cannot be read; {_stubs_for(name)}."
            for name in _unread_stars(module)
        )


def of_generated(module: Module) -> list[str]:
    return [GENERATED[module.name]] if module.name in GENERATED else []


def _unread_stars(module: Module) -> Iterator[str]:
    pending, seen = [module], {module}
    for each in pending:
        for file in each.files[-1:]:
            for written, _ in file.details.get("stars", ()):
                source = each.imported_by(file, written)
                if not (source and source.files):
                    yield each.absolute(file, written) or written
                elif source not in seen:
                    seen.add(source)
                    pending.append(source)


def of_class(target: Class) -> Iterator[str]:
    for each in target.ancestors_with(_unread_parts).run():
        yield from _unread_parts(each)
    if dynamic := target.ancestors_with(_member_adder).run():
        yield f"`{_member_adder(dynamic[0])}` may give it more members when it runs."
        if generated := GENERATED.get(target.module.name.partition(".")[0]):
            yield generated


def of_class_since(target: Class, earlier: Class) -> Iterator[str]:
    """Why a class may still have a member that `earlier`, an older version of it, wrote out.

    Computed attributes are no reason if the older version had them too. A `__getattr__` always is, since it is the
    usual way to keep old names working.
    """
    adders = target.ancestors_with(_member_adder).run()
    if shim := next((each for each in adders if "__getattr__" in each.symbol.members), None):
        yield f"`{_member_adder(shim)}` may give it more members when it runs."
    if adders and earlier.ancestors_with(_member_adder).run():
        yield from (
            sentence
            for each in target.ancestors_with(_unread_parts).run()
            for sentence in _unread_parts(each)
        )
    else:
        yield from of_class(target)


def _unread_parts(target: Class) -> list[str]:
    symbol, sentences = target.symbol, []
    for written in (written for written, base in target.bases.items() if not base):
        found = resolve(symbol, head_of(written))
        cure = f"; {_cure(found)}" if found and found.kind == "import" else ""
        sentences.append(f"It also has the members of `{written}`, which cannot be read{cure}.")
    if symbol.path in symbol.table.problems:
        sentences.append(f"Some may be missing: {symbol.path}: {symbol.table.problems[symbol.path]}.")
    return sentences


def _member_adder(target: Class) -> str:
    """What gives a class members whose names are computed, if anything does."""
    symbol = target.symbol
    if "__getattr__" in symbol.members:
        return f"{symbol.name}.__getattr__"
    if "dynamic" in symbol.details:
        return symbol.name
    helpers = [symbol.details.get("keywords", {}).get("metaclass", ""), *symbol.details.get("decorators", ())]
    return next((name for name in map(head_of, helpers) if name and _adds_members(symbol, name)), "")


def _adds_members(symbol: Symbol, name: str) -> bool:
    """Whether a metaclass or a decorator sets attributes whose names are computed."""
    if is_standard(symbol) or name.rpartition(".")[2] in _HARMLESS:
        return False
    found = resolve(symbol, name)
    if found and found.kind == "import":
        return found.details["module"].partition(".")[0] not in sys.stdlib_module_names
    if found and (is_standard(found) or module_of(found).name == "typing_extensions"):
        return False
    adders = (
        [each.symbol for each in class_of(found).ancestry] if found and found.kind == "class" else [found]
    )
    return any(each and ("dynamic" in each.details or "__getattr__" in each.members) for each in adders)


def of_import(statement: Symbol) -> str:
    return f"Its definition cannot be read; {_cure(statement)}."


def _cure(statement: Symbol) -> str:
    module = statement.details["module"]
    is_own = module.startswith(".") or module.partition(".")[0] in statement.table.code.modules
    if is_own:
        return _stubs_for(next(iter(statement.table.code.modules)))
    return f"install `{module.partition('.')[0]}`, or its stubs if it is compiled"


def _stubs_for(name: str) -> str:
    top = name.partition(".")[0]
    return f"install its stubs if there are any, which are usually named `types-{top}` or `{top}-stubs`"
