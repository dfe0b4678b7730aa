"""The packages whose names are known. Those take a while to learn, so one process's conversions share them."""

from collections.abc import Callable, Hashable, Iterable

from docmux import Conversion, DocmuxError, Root
from docmux_api.naming import Names
from docmux_api.package import Package

# Files come in path order, so a package that has been left is seldom needed again.
KEPT_PACKAGES = 3


def names_of(conversion: Conversion, root: Root, home: Hashable, load: Callable[[], Package]) -> Names:
    kept: dict[Hashable, Names] = conversion.memo.setdefault(__name__, {})
    key = root.real, home
    names = kept.pop(key, None)
    if len(kept) >= KEPT_PACKAGES:
        del kept[next(iter(kept))]
    kept[key] = names or Names(load())
    return kept[key]


def depend(conversion: Conversion, package: Package, files: Iterable[str]) -> bool:
    """Have the result depend on `files`. If one has changed since it was read, forget all and say False."""
    for path in files:
        try:
            conversion.depend(path, package.root)
        except DocmuxError:
            continue  # It is a link that leads outside, so it was never read.
        if path in package.stamps and package.stamps[path] != package.root.stamp(path):
            del conversion.memo[__name__]
            return False
    return True
