"""A digest of the installed code. Cache keys hold it, so that what another version made is never read."""

import hashlib
import os
import re
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path


@cache
def plugin_entry_points() -> list[EntryPoint]:
    return sorted(entry_points(group="docmux"), key=lambda point: point.name)


@cache
def revision() -> str:
    """A digest of the source of docmux and its plugins, and of the versions of the libraries that they ask for."""
    points = plugin_entry_points()
    total = hashlib.sha256(repr((sys.version_info[:2], _libraries(points))).encode())
    for name in ["docmux", *(point.module.partition(".")[0] for point in points)]:
        for file in _source_of(name):
            with suppress(OSError), open(file, "rb") as source:
                total.update(source.read())
    return total.hexdigest()


def _source_of(module: str) -> list[str]:
    spec = find_spec(module)
    if not spec or not spec.submodule_search_locations:
        return [spec.origin] if spec and spec.origin else []
    return sorted(
        os.path.join(folder, name)
        for top in spec.submodule_search_locations
        for folder, _, names in os.walk(top)
        for name in names
        if name.endswith(".py")
    )


def _libraries(points: list[EntryPoint]) -> list[str]:
    """Each required library's name and version, as in its `.dist-info` folder's name. Its metadata is far slower."""
    distributions = {id(point.dist): point.dist for point in points if point.dist}.values()
    wanted = {
        re.sub(r"[-.]", "_", re.split(r"[^\w.-]", requirement)[0]).lower()
        for each in distributions
        for requirement in each.requires or ()
    }
    folders = (each.name.lower() for place in sys.path for each in Path(place).glob("*.dist-info"))
    return sorted({name for name in folders if name.partition("-")[0] in wanted})
