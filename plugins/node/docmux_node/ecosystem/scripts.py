"""Which of a package's JavaScript files are worth searching: one plain copy of each."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from docmux import fields
from docmux_node.language.manifest import size_in, stem

SUFFIXES = (".js", ".mjs", ".cjs")

_FORMATS = r"esm?\d*|es20\d\d|esnext|fesm\d*|[cm]js|commonjs|module|modern|legacy|node|browser|umd|iife|amd"
_BUILDS = r"min|dev|development|prod|production|profiling|global|bundle|esm-browser|esm-bundler"
_VARIANT = re.compile(rf"(?:^|(?<=/))(?:dist-|lib[-.]|_)?(?:{_FORMATS})/|\.(?:{_FORMATS}|{_BUILDS})(?=\.|$)")
_UNREADABLE = re.compile(r"[.-]min\.[cm]?js$|(?:^|[/.])(?:umd|iife|amd)[/.]|\.bundle\.")
_SECOND_BEST = re.compile(r"(?:^|[/.])(?:browser|legacy|prod|production|profiling)[/.]")
_TEST = re.compile(
    r"^(?:tests?|benchmarks?|examples?|coverage)/|(?:^|/)__\w+__/|\.(?:test|spec)\.[cm]?js$|^test\.js$"
)


def plain_scripts(stamps: Mapping[str, str], manifest: dict[str, Any]) -> list[str]:
    main = posixpath.normpath(fields.text_at(manifest, "main"))
    for_pages = {posixpath.normpath(fields.text_at(manifest, key)) for key in ("unpkg", "jsdelivr")} - {main}
    scripts = [path for path in stamps if path.endswith(SUFFIXES)]
    # `test.js` is a public module if it has declarations, as `playwright/test` has.
    declared = {stem(path) for path in stamps if ".d." in path}
    scripts = [path for path in scripts if not _TEST.search(path) or stem(path) in declared]
    plain = [path for path in scripts if path not in for_pages and not _UNREADABLE.search(path)]
    variants = defaultdict(list)
    for path in plain or scripts:
        variants[_VARIANT.sub("", stem(path))].append(path)
    kept = []
    for paths in variants.values():
        sizes: list[int] = []
        for path in sorted(
            paths, key=lambda each: (bool(_SECOND_BEST.search(each)), not each.endswith(".js"), each)
        ):
            size = size_in(stamps[path])
            # A file of a very different size is no copy: it may only load the others.
            if not any(
                size <= 3 * each and (each <= 3 * size or _SECOND_BEST.search(path)) for each in sizes
            ):
                sizes.append(size)
                kept.append(path)
    return kept
