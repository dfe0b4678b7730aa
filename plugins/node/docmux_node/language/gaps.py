"""Why a symbol may have more members or options than are listed."""

from collections.abc import Iterable, Iterator

from docmux import Symbol, code_span
from docmux_node.language import scopes
from docmux_node.language.members import parameters, shape_of
from docmux_node.language.merging import parts_of
from docmux_node.language.scopes import file_of, global_named, globals_of

MAX_NAMED = 4


def open_options(symbol: Symbol) -> list[str]:
    types = parameters(symbol)[1]
    return [f"It may also take the options of {_listing(types)}, not expanded."] if types else []


def unexpanded(symbol: Symbol) -> list[str]:
    if symbol.kind != "import":
        return list(dict.fromkeys(_reasons(symbol)))
    if source := symbol.details["module"]:
        return [f"It comes from {code_span(source)}, whose declarations are not found."]
    return ["Its declaration is not found."]


def _reasons(symbol: Symbol) -> Iterator[str]:
    parts, shape = parts_of(symbol), shape_of(symbol)
    missing = [each.lower() for each in shape.builtins if not global_named(globals_of(symbol), each)]
    if gaps := [*shape.gaps, *missing]:
        yield f"It also has the members of {_listing(gaps)}, not expanded."
    if shape.doubts:
        yield f"{_listing(shape.doubts)} may leave out some of these."
    yield from open_options(symbol)
    modules = [each for layer in scopes.star_layers(parts) for each in layer]
    if lost := [specifier for each in modules for specifier in _lost_stars(each)]:
        yield f"It also exports what {_listing(lost)} does, whose declarations are not found."
    if added := scopes.added_to(parts):
        yield f"It only adds to what {code_span(added)} declares."
    if broken := [each.path for each in (*parts, *modules) if file_of(each).details.get("broken")]:
        yield f"Some of the syntax of {_listing(broken)} is not understood, so members may be missing."
    if main := symbol.details.get("default"):
        yield from unexpanded(main)


def _lost_stars(module: Symbol) -> Iterator[str]:
    for specifier in module.details.get("stars", ()):
        if not any(each.kind == "module" for each in scopes.imported(file_of(module), specifier)):
            yield specifier


def _listing(names: Iterable[str]) -> str:
    *others, last = [code_span(each) for each in dict.fromkeys(names)]
    if len(others) >= MAX_NAMED:
        others, last = others[:MAX_NAMED], "more"
    return f"{', '.join(others)} and {last}" if others else last
