"""A folder's files, joined into one package."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from docmux import Symbol, Table, code_block, prose
from docmux_go.language.builds import SYSTEMS, systems_for

MAX_EXAMPLES = 3
MAX_LISTED = 40

_NOT_DOCS = re.compile(r"Copyright|Code generated|SPDX")


def is_exported(name: str) -> bool:
    return name[:1].isupper()


def join_files(table: Table, name: str, import_path: str, paths: Sequence[str]) -> Symbol | None:
    """The package that these files make up. None if no build includes any of them."""
    read = [path for path in paths if systems_for(path)] or paths
    files = [file for path in read if (file := table.file(path)) and file.name == name]
    systems = {file: systems_for(file.path, file.details.get("build", "")) for file in files}
    files = [file for file in files if file.details.get("build") != "ignore"]
    if not files:
        return None
    files.sort(key=lambda file: [each not in systems[file] for each in SYSTEMS])
    members = _joined_members(files, systems)
    documented = [file for file in files if file.text and not _NOT_DOCS.match(file.text)]
    homes = sorted(
        documented or files, key=lambda file: posixpath.basename(file.path) not in ("doc.go", f"{name}.go")
    )
    package = replace(
        homes[0],
        text=homes[0].text if documented else "",
        signatures=[f'package {name} // import "{import_path}"'],
        members=members,
        details={"is_partial": len(read) < len(paths)},
    )
    _list_with_types(members)
    return package


def add_examples(package: Symbol, files: Iterable[Symbol]) -> None:
    """Add each example to the text of its symbol: `ExampleClient_Do_retry` to that of `Client.Do`."""
    examples: dict[Symbol, list[str]] = defaultdict(list)
    for name, code in (each for file in files for each in file.details["examples"].items()):
        steps = [each for each in name.split("_") if each]
        label = steps.pop() if steps and not is_exported(steps[-1]) else ""
        symbol: Symbol | None = package
        for step in steps:
            symbol = symbol and symbol.members.get(step)
        if symbol and code:
            examples[symbol].append(
                prose.titled(f"Example ({label})" if label else "Example", code_block(code, "go"))
            )
    for symbol, blocks in examples.items():
        symbol.text = "\n\n".join([symbol.text, *blocks[:MAX_EXAMPLES]]).lstrip("\n")


def _joined_members(files: Sequence[Symbol], systems: Mapping[Symbol, list[str]]) -> dict[str, Symbol]:
    """A copy of the first definition of each name, private ones too. Each type has its methods from every file."""
    definitions: dict[tuple[str, str], list[tuple[Symbol, Symbol]]] = defaultdict(list)
    for file in files:
        for symbol in file.members.values():
            if "stands_in" not in symbol.details:
                definitions["", symbol.name].append((symbol, file))
            for method in symbol.members.values() if symbol.details.get("form") != "interface" else ():
                if method.kind == "function":
                    definitions[symbol.name, method.name].append((method, file))
    members: dict[str, Symbol] = {}
    for (owner, key), found in sorted(definitions.items(), key=lambda each: bool(each[0][0])):
        symbol, file = found[0]
        known = {system for _, each in found for system in systems[each]}
        copy = replace(symbol, members=dict(symbol.members), condition=_condition(known, file))
        if not owner:
            members[key] = copy
        elif owner in members:
            members[owner].members[key] = copy
    return members


def _condition(systems: set[str], file: Symbol) -> str:
    if not systems:
        return f"the build tags `{file.details['build']}`" if "build" in file.details else "another system"
    # Much is left out for WebAssembly, and few readers care.
    is_common = systems >= set(SYSTEMS) - {"WebAssembly"}
    return "" if is_common else " or ".join(each for each in SYSTEMS if each in systems)


def _list_with_types(members: dict[str, Symbol]) -> None:
    """End each type's text with its values and constructors, as Go's own reference does."""
    listed: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, symbol in members.items():
        if is_exported(name) and not symbol.deprecated and symbol.kind != "class":
            title, key = ("Values", "type_name") if symbol.kind == "variable" else ("Made by", "result_name")
            listed[symbol.details.get(key, ""), title].append(f"`{name}`")
    for (name, title), names in listed.items():
        if name in members and is_exported(name):
            more = f" and {len(names) - MAX_LISTED} more" if len(names) > MAX_LISTED else ""
            line = f"{title}: {', '.join(names[:MAX_LISTED])}{more}."
            members[name].text = f"{members[name].text}\n\n{line}".lstrip("\n")
