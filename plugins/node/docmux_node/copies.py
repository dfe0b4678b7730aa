"""Choosing one copy of each file, where a package ships its declarations or its JavaScript in several formats."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from docmux import fields
from docmux_node.manifest import SCRIPT_SUFFIXES, SUFFIXES, stem

HELPERS_SIZE = 2_000
"""About what a bundler adds to each file that it turns into CommonJS."""

_FORMATS = r"esm?\d*|es20\d\d|esnext|fesm\d*|[cm]js|commonjs|module|modern|legacy|node|browser|umd|iife|amd"
_BUILDS = r"min|dev|development|prod|production|profiling|global|bundle|esm-browser|esm-bundler"
_VARIANT = re.compile(rf"(?:^|(?<=/))(?:dist-|lib[-.]|_)?(?:{_FORMATS})/|\.(?:{_FORMATS}|{_BUILDS})(?=\.|$)")
_UNREADABLE = re.compile(r"[.-]min\.[cm]?js$|(?:^|[/.])(?:umd|iife|amd)[/.]|\.bundle\.")
_SECOND_BEST = re.compile(r"(?:^|[/.])(?:browser|legacy|prod|production|profiling)[/.]")
_TEST = re.compile(
    r"^(?:tests?|benchmarks?|examples?|coverage)/|(?:^|/)__\w+__/|\.(?:test|spec)\.[cm]?js$|^test\.js$"
)


def plain_declarations(stamps: Mapping[str, str]) -> list[str]:
    """Of a module's declarations in several formats, the first, unless it is so short that it is no copy."""
    modules = defaultdict(list)
    for suffix in SUFFIXES:
        for path in (path for path in stamps if path.endswith(suffix)):
            modules[path.removesuffix(suffix)].append((path, _size_in(stamps[path])))
    kept = []
    for copies in modules.values():
        half = max(size for _, size in copies) / 2
        kept.append(next(path for path, size in copies if size >= half))
        # A short file for ES modules takes its names from shared ones, and may offer more than a bundle does.
        kept += [path for path, size in copies if size < half and path.endswith(".d.mts")]
    return kept


def plain_scripts(stamps: Mapping[str, str], manifest: dict[str, Any]) -> list[str]:
    """The JavaScript that is worth searching: the most readable copy of each file, and no tests."""
    main = posixpath.normpath(fields.text_at(manifest, "main"))
    for_pages = {posixpath.normpath(fields.text_at(manifest, key)) for key in ("unpkg", "jsdelivr")} - {main}
    scripts = [path for path in stamps if path.endswith(SCRIPT_SUFFIXES)]
    # `test.js` is a public module if it has declarations, as `playwright/test` has.
    declared = {stem(path) for path in stamps if ".d." in path}
    scripts = [path for path in scripts if not _TEST.search(path) or stem(path) in declared]
    plain = [path for path in scripts if path not in for_pages and not _UNREADABLE.search(path)]
    variants = defaultdict(list)
    for path in plain or scripts:
        variants[_VARIANT.sub("", stem(path))].append(path)
    kept: list[str] = []
    for paths in variants.values():
        sizes: dict[str, int] = {}
        for path in sorted(paths, key=_preference):
            if not any(_is_copy(path, _size_in(stamps[path]), other, size) for other, size in sizes.items()):
                sizes[path] = _size_in(stamps[path])
        kept += sizes
    return kept


def _preference(path: str) -> tuple[bool, bool, str]:
    return bool(_SECOND_BEST.search(path)), not path.endswith(".js"), path


def _is_copy(path: str, size: int, other: str, other_size: int) -> bool:
    """Whether their sizes are near enough. If not, one of the two may only load the other."""
    most = 3 * other_size + (HELPERS_SIZE if stem(path) == stem(other) else 0)
    return size <= most and (other_size <= 3 * size or bool(_SECOND_BEST.search(path)))


def _size_in(stamp: str) -> int:
    return int(stamp.partition(":")[0] or 0)
