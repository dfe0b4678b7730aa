"""The format's two jobs: a file's document, and the text that fills a placeholder."""

import posixpath
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial

from docmux import Conversion, DocmuxError, Document, Root
from docmux_api import rendering
from docmux_api.naming import Entry, Names
from docmux_api.package import Found, Package
from docmux_api.python import layout
from docmux_api.python.package import PythonPackage

# Files come in path order, so a package that has been left is seldom needed again.
KEPT_PACKAGES = 3


def convert(conversion: Conversion) -> Document | None:
    root, path = conversion.root, conversion.path
    conversion.depend(path)
    home = layout.home_of(root, path)
    names = _names(conversion, root, home, partial(PythonPackage, root, home))
    package = names.package
    entries = names.by_file.get(path, [])
    files = {path, *package.companions(path)}.union(*(entry.files for entry in entries))
    # A module that passes on names may start to pass on this file's. To depend on every file of the
    # package would take quadratic time.
    folder = path
    while folder:
        folder = posixpath.dirname(folder)
        files |= names.relays.get(folder, set())
    if not _depend(conversion, package, files):
        return convert(conversion)
    if path in package.errors:
        raise DocmuxError(package.errors[path])
    return rendering.document(package, path, entries)


def describe(conversion: Conversion, name: str, level: int, members: Sequence[str] | None) -> str | None:
    if not all(part.isidentifier() for part in name.split(".")):
        return None
    for root in (conversion.root, *conversion.libraries):
        if home := layout.find(root, name):
            names = _names(conversion, root, home, partial(PythonPackage, root, home))
            assert isinstance(names.package, PythonPackage)
            found = names.package.find(name)
            files = set(names.package.files_on_the_way(name))
            sections = list(_sections(names, name, found, level, members, files)) if found else []
            if not _depend(conversion, names.package, files):
                return describe(conversion, name, level, members)
            if sections:
                return "\n\n".join(sections) + "\n"
    return None


def _sections(
    names: Names, name: str, found: Found, level: int, wanted: Sequence[str] | None, files: set[str]
) -> Iterator[str]:
    """An object and its members. The files that they come from are added to `files`."""
    package, definition = names.package, found.definition
    # A page may ask for what is not public.
    entry = names.entries.get(definition) or Entry(definition, [name], definition, set())
    files |= entry.files | {step.path for step in (*found.via, definition)}
    if wanted is not None:
        assert isinstance(package, PythonPackage)
        members = {key: member for key in wanted if (member := package.member(found, key))}
    elif definition.kind == "module":
        exports = package.exports(definition).items()
        members = {key: each for key, each in exports if each.definition.kind != "module"}
    else:
        inherited = {key: each.definition for key, each in entry.members.items()}
        members = {key: Found(each) for key, each in (definition.members | inherited).items()}
    yield rendering.section(package, entry, name, level, entry.members.values())
    for key, member in members.items():
        yield from _sections(names, f"{name}.{key}", member, level + 1, None, files)


def _names(conversion: Conversion, root: Root, home: Hashable, load: Callable[[], Package]) -> Names:
    kept: dict[Hashable, Names] = conversion.memo.setdefault(__name__, {})
    key = root.real, home
    if key not in kept:
        if len(kept) >= KEPT_PACKAGES:
            del kept[next(iter(kept))]
        kept[key] = Names(load())
    return kept[key]


def _depend(conversion: Conversion, package: Package, files: Iterable[str]) -> bool:
    """Have the result depend on `files`. If one has changed since it was read, forget it and say False."""
    for path in files:
        try:
            conversion.depend(path, package.root)
        except DocmuxError:
            continue  # It is a link that leads outside, so it was never read.
        if path in package.stamps and package.stamps[path] != package.root.stamp(path):
            del conversion.memo[__name__]
            return False
    return True
