"""The packages that Yarn's Plug'n'Play data lists. Its script is searched for that data, and never run."""

import json
import os
import re
from collections.abc import Callable, Collection, Iterator

from docmux import DocmuxError, Root, fields
from docmux_node.ecosystem.manifests import NAME
from docmux_node.ecosystem.package import NodePackage
from docmux_node.manifest import import_name

SCRIPTS = (".pnp.cjs", ".pnp.js")
DATA = ".pnp.data.json"
UNREAD = (
    "Yarn's Plug'n'Play data is not understood: use Yarn 4, or set `nodeLinker: node-modules` in .yarnrc.yml"
)

_INLINED = re.compile(
    r"(?:RAW_RUNTIME_STATE =\s*+|hydrateRuntimeState\(JSON\.parse\()'((?>(?:[^'\\]++|\\.)*))'", re.S
)
_ESCAPE = re.compile(r"\\(?:\n|(.))")
# Yarn gives a package one such path for each set of peers. The number is how many folders to go up.
_VIRTUAL = re.compile(r"(?:__virtual__|\$\$virtual)/[^/]+/(\d{1,2})/")

Key = tuple[str, str]
"""A package's name and reference."""
Opener = Callable[[str, str], NodePackage | None]
"""Gives the package of a name at a place, if it can be read."""


def read_packages(root: Root, top: str, folders: Collection[str], open_package: Opener) -> list[NodePackage]:
    """All that the workspaces in `folders` depend on. `top` is the folder of the data."""
    entries = dict(_entries(_data(root, top), top))
    packages: dict[str, NodePackage] = {}
    opened: dict[tuple[str, str], NodePackage | None] = {}
    pending: list[tuple[NodePackage | None, Key]] = [
        (None, key) for key in entries if entries[key][0] in folders
    ]
    for importer, key in pending:
        requires = {}
        for name, target in entries[key][1].items():
            if target == key or target not in entries:
                continue
            place = entries[target][0]
            if (name, place) not in opened:
                found = open_package(name, place)
                if found and found.manifest not in packages:
                    found.is_nested, packages[found.manifest] = bool(importer), found
                    pending.append((found, target))
                opened[name, place] = found
            if found := opened[name, place]:
                requires[name if import_name(name) in entries[key][1] else import_name(name)] = found.manifest
        if importer:
            importer.requires = requires
    return list(packages.values())


def _data(root: Root, top: str) -> object:
    for path in (os.path.join(top, name) for name in SCRIPTS):
        if root.stamp(path) and (found := _INLINED.search(root.read_text(path))):
            try:
                return json.loads(_ESCAPE.sub(r"\1", found[1]))
            except (ValueError, RecursionError):
                raise DocmuxError(UNREAD) from None
    if not root.stamp(os.path.join(top, DATA)):
        raise DocmuxError(UNREAD)
    return fields.read_json(root, os.path.join(top, DATA))


def _entries(data: object, top: str) -> Iterator[tuple[Key, tuple[str, dict[str, Key]]]]:
    """Each package's place, and its dependencies by the names that it knows them by."""
    for name, versions in _pairs(fields.mapping_at(data).get("packageRegistryData")):
        for reference, entry in _pairs(versions):
            written = fields.text_at(entry, "packageLocation")
            place = os.path.realpath(
                os.path.join(top, _VIRTUAL.sub(lambda found: "../" * int(found[1]), written))
            )
            needs: dict[str, Key] = {}
            for alias, target in _pairs(fields.mapping_at(entry).get("packageDependencies")):
                # An alias comes with the real name.
                named = [alias, *fields.texts_at(target)]
                if NAME.fullmatch(alias) and named[1:]:
                    needs[alias] = named[-2], named[-1]
            yield (name, reference), (place, needs)


def _pairs(value: object) -> Iterator[tuple[str, object]]:
    for each in value if isinstance(value, list) else ():
        match each:
            case [str(key), inner] if "\0" not in fields.text_at(inner, "packageLocation"):
                yield key, inner
