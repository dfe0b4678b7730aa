"""Which declarations a name stands for: in a scope, among a module's exports, or among the globals."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from docmux import Symbol, Table
from docmux_node.language.files import Files
from docmux_node.language.memo import remembered
from docmux_node.language.merging import Parts, stored, unique
from docmux_node.language.parsing.module import GLOBAL, WHOLE

Meaning = Callable[[Symbol], bool]
"""Which declarations can be meant where a name stands: TypeScript keeps types, values and namespaces apart."""

_INLINE_IMPORT = re.compile(r"""import\(\s*["']([^"']*)["'][^)]*\)\.?""")


def is_type(symbol: Symbol) -> bool:
    return symbol.kind in ("class", "import")


def is_value(symbol: Symbol) -> bool:
    return symbol.details.get("keyword") not in ("interface", "type")


def is_anything(symbol: Symbol) -> bool:
    return True


def _is_namespace(symbol: Symbol) -> bool:
    return symbol.kind in ("module", "import") or symbol.details.get("keyword") == "enum"


def files_of(table: Table) -> Files:
    files: Files = table.api.files  # type: ignore[attr-defined]
    return files


def own_module(table: Table, specifier: str) -> Parts:
    """What importing one of a package's modules gives."""
    files = files_of(table)
    return _with_blocks(table, files.entry(specifier), specifier)


def _with_blocks(table: Table, path: str | None, specifier: str) -> Parts:
    file = table.file(path) if path else None
    if file and not file.details["script"]:
        return _assigned((file, *_augmenting(file)))
    blocks = () if specifier.startswith(".") else files_of(table).blocks(specifier)
    return _assigned(blocks or ((file,) if file else ()))


def _assigned(module: Parts) -> Parts:
    """A module, or what its `export =` puts in its place."""
    for each in module:
        if key := each.details.get("assigned"):
            return _targets(each.members[key]) or (each.members[key],)
    return module


@remembered(())
def imported(file: Symbol, specifier: str) -> Parts:
    """The module that an import in a file gives."""
    table = file.table
    files = files_of(table)
    if path := files.imported(specifier, file.path):
        return _with_blocks(table, path, specifier)
    if specifier.startswith((".", "#")):
        return ()
    blocks = files.blocks(specifier)
    # In a module, such a block only adds to what another package declares.
    if not any(file_of(each).details["script"] for each in blocks):
        for other in table.imported(specifier):
            if found := own_module(other, specifier):
                return (*found, *blocks)
        return ()
    return _assigned(blocks)


def file_of(symbol: Symbol) -> Symbol:
    return symbol.table.file(symbol.path) or symbol


@remembered(())
def _augmenting(file: Symbol) -> Parts:
    """The `declare module` blocks of its own package that add to a file."""
    files = files_of(file.table)
    return tuple(
        block
        for name, paths in files.ambient.items()
        if any(files.imported(name, path) == file.path for path in paths)
        for block in files.blocks(name)
        if files.imported(name, block.path) == file.path
    )


def with_augmentations(parts: Parts) -> Parts:
    """With the declarations that add to them by way of a module that passes them on."""
    first = parts[0] if parts else None
    if not first or first.kind not in ("class", "module") or not files_of(first.table).ambient:
        return parts
    return unique([*_augmentations(globals_of(first)).get(first, ()), *parts])


@remembered({})
def _augmentations(package: Symbol) -> dict[Symbol, Parts]:
    """For each declaration that the package's own blocks add to, or that adds: all the parts."""
    files = files_of(package.table)
    found: dict[Symbol, Parts] = {}
    for name, paths in files.ambient.items():
        if not any(files.imported(name, path) for path in paths):
            continue
        for block in files.blocks(name):
            module = tuple(each for each in imported(file_of(block), name) if "block" not in each.details)
            for key in block.details["exports"]:
                if original := exported(module, key):
                    found[original[0]] = (*found.get(original[0], original), *_declared(block, key))
    return {part: parts for parts in found.values() for part in parts}


@remembered(())
def _targets(reference: Symbol) -> Parts:
    """Where an import or a re-export leads. Nowhere, if it comes back round."""
    specifier, target = reference.details["module"], reference.details["target"]
    assert reference.owner
    if not specifier:
        return tuple(each for each in lookup(reference.owner, target, is_anything) if each is not reference)
    module = imported(file_of(reference), specifier)
    if target == WHOLE:
        return module
    # What `export =` gives is also the default export, and its members can be imported by name.
    is_assigned = any(
        each.kind != "module" or ("block" not in each.details and each.owner) for each in module
    )
    found = exported(module, target)
    if found or not is_assigned:
        return found
    return module if target == "default" else _members_named(module, target)


def _members_named(parts: Parts, name: str) -> Parts:
    members = (each.api.member(each, name) for each in parts if each.kind not in ("module", "import"))
    return tuple(filter(None, members))[:1]


def _declared(scope: Symbol, key: str) -> Parts:
    """A scope's declarations of a name, with imports followed. One that cannot be followed stands for itself."""
    found: list[Symbol] = []
    for each in stored(scope, key):
        found += (each.kind == "import" and _targets(each)) or [each]
    return tuple(found)


def star_layers(module: Parts) -> Iterator[Parts]:
    """A module's own scopes, then those of each module that it passes on with `export *`, the nearest first."""
    pending, seen = [module], {module}
    for parts in pending:
        scopes = tuple(each for each in parts if each.kind == "module")
        yield scopes
        for scope in scopes:
            for specifier in scope.details.get("stars", ()):
                if (source := imported(file_of(scope), specifier)) not in seen:
                    seen.add(source)
                    pending.append(source)


def _own_export(scopes: Parts, name: str) -> Parts:
    """What these scopes themselves export under a name."""
    found: list[Symbol] = []
    for scope in scopes:
        if key := scope.details["exports"].get(name):
            found += _declared(scope, key)
    return unique(found)


def exported(module: Parts, name: str) -> Parts:
    found: Parts = ()
    for scopes in star_layers(module):
        found = (*_own_export(scopes, name), *found)
        if name == "default" or _hides_stars(scopes, name):
            break
    return unique(found)


def _hides_stars(scopes: Parts, name: str) -> bool:
    """Whether they declare a name so as to hide what `export *` brings. An augmentation only adds to that."""
    return any(name in each.details["exports"] and not _is_augmentation(each) for each in scopes)


def _is_augmentation(scope: Symbol) -> bool:
    return "block" in scope.details and scope.name != GLOBAL and not file_of(scope).details["script"]


def added_to(parts: Parts) -> str:
    """The other package's module that all these declarations are written into, if there is one."""
    name = ""
    for scope in parts:
        while scope.owner and scope.kind in ("class", "module") and "block" not in scope.details:
            scope = scope.owner
        if not _is_augmentation(scope) or files_of(scope.table).imported(scope.name, scope.path):
            return ""
        name = scope.name
    return name


def exports(module: Parts) -> dict[str, Parts]:
    found: dict[str, Parts] = {}
    for depth, scopes in enumerate(star_layers(module)):
        for name in (name for each in scopes for name in each.details["exports"]):
            if name not in found and not (depth and name == "default"):
                found[name] = (
                    _own_export(scopes, name) if _hides_stars(scopes, name) else exported(module, name)
                )
    return found


@remembered(())
def global_named(package: Symbol, name: str) -> Parts:
    """The declarations of a global name: in a package, which `globals_of` gives, and in the language's libraries."""
    tables = (package.table, *package.table.imported(""))
    scopes = tuple(scope for table in tables for scope in files_of(table).global_scopes(name))
    return _own_export(scopes, name)


def with_condition(symbol: Symbol) -> Symbol:
    """With a note of the import that it needs, if only a file such as `react/canary` adds it."""
    name = files_of(symbol.table).opt_ins.get(symbol.path)
    return _needing(symbol, name) if name else symbol


@remembered(None)
def _needing(symbol: Symbol, name: str) -> Symbol:
    scope = symbol.owner
    while scope and "block" not in scope.details:
        scope = scope.owner
    return replace(symbol, condition=f"the types of `{name}`") if scope else symbol


def globals_of(symbol: Symbol) -> Symbol:
    module: Symbol = symbol.table.api.globals  # type: ignore[attr-defined]
    return module


def lookup(scope: Symbol, dotted: str, meaning: Meaning, is_global: bool = True) -> Parts:
    """What a name such as `a.B` or `import("a").B` stands for where `scope` is."""
    if inline := _INLINE_IMPORT.match(dotted):
        found = imported(file_of(scope), inline[1])
        steps = list(filter(None, dotted[inline.end() :].split(".")))
    else:
        first, *steps = dotted.split(".")
        wanted = meaning if not steps else _is_namespace if meaning is is_type else is_value
        if first == "globalThis" and steps:
            found = global_named(globals_of(scope), steps.pop(0))
        else:
            found = _in_scope(scope, first, wanted)
            if not found and is_global:
                found = global_named(globals_of(scope), first)
    for step in steps:
        inner = exported(with_augmentations(found), step)
        found = inner or (found if step == "default" else _members_named(found, step))
    return with_augmentations(found)


def lookup_type(scope: Symbol, dotted: str) -> Parts:
    """The declarations of the type of that name, with those of any value that shares it."""
    while scope.kind != "module" and scope.owner:
        scope = scope.owner
    return _type_in_module(scope, dotted)


@remembered(())
def _type_in_module(module: Symbol, dotted: str) -> Parts:
    return lookup(module, dotted, is_type)


def _in_scope(scope: Symbol | None, name: str, meaning: Meaning) -> Parts:
    """The nearest declarations of a name. A parameter hides only values, so `stream: stream.Readable` works."""
    while scope:
        found = _visible(scope, name) if scope.kind == "module" else ()
        if meaning in (is_value, is_anything):
            found += tuple(each for each in scope.parameters if each.name == name)
        if any(map(meaning, found)):
            return found
        scope = scope.owner
    return ()


@remembered(())
def _visible(scope: Symbol, name: str) -> Parts:
    """What a scope declares, and what the other parts of the same namespace or module export."""
    own = _declared(scope, name)
    if scope.details.get("script") or ("block" in scope.details and scope.name == GLOBAL):
        return unique([*global_named(globals_of(scope), name), *own]) if own else ()
    if not scope.owner:
        return own
    if "block" in scope.details:
        file = file_of(scope)
        added_to = () if file.details["script"] else imported(file, scope.name)
        others = (*files_of(scope.table).blocks(scope.name), *added_to)
        others = tuple(each for each in others if "block" in each.details or not each.owner)
    else:
        others = _visible(scope.owner, scope.name)
    scopes = tuple(each for each in others if each.kind == "module")
    # An `export { name }` in a namespace refers to what is outside it.
    declaring = tuple(each for each in scopes if each.details["exports"].get(name) == name)
    found = unique([*_own_export(declaring, name), *own])
    if found and not declaring:
        return found
    return unique([*exported(tuple(each for each in scopes if not each.owner), name), *found])
