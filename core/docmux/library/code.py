"""Reading a package's code: a symbol by its name or URI, or some lines of a file."""

import re
from collections.abc import Sequence
from typing import Literal

from docmux.errors import DocmuxError
from docmux.mounts.excerpt import Excerpt
from docmux.mounts.mount import LiveMount
from docmux.mounts.packages import Packages
from docmux.names import unknown_name
from docmux.packages.package import Package
from docmux.search.absences import no_member
from docmux.sources.document import Document
from docmux.sources.uris import Uri
from docmux.symbols import markdown
from docmux.symbols.lookup import Found, follow, slug_of, with_slug
from docmux.symbols.naming import name_all, steps_in
from docmux.symbols.statements import decode
from docmux.symbols.wording import first_sentence, listed

ViewName = Literal["docs", "code"]

LINES_AROUND = 12
MEMBERS_SIZE = 3_000

_LINES = re.compile(r"L(\d{1,9})(?:-L?(\d{1,9}))?")
_NUMBERED = re.compile(r"(.+)-(\d{1,4})")


def read_named(packages: Packages, meanings: Sequence[Found], view: ViewName) -> Excerpt:
    """The likeliest of the symbols that a name may mean. If none stands out, an error lists them."""
    first, *others = meanings
    if first.rest:
        raise DocmuxError(no_member(packages, first, MEMBERS_SIZE))
    if any(
        each.name != first.name and _standing(packages, each) <= _standing(packages, first) for each in others
    ):
        lines = [f"- {each.name}: {first_sentence(each.symbol, 80)}".rstrip(": ") for each in meanings]
        raise DocmuxError("\n".join(["that name fits several symbols; pass one in full:", *lines]))
    package = packages.owner(first.symbol)
    versions = [
        f"{packages.uri(each)} has version {other.version}, for {packages.project_of(other)}."
        for each in others
        if each.name == first.name and _is_other_version(other := packages.owner(each.symbol), package)
    ]
    also = listed("The name also fits", [each.name for each in others if each.name != first.name], 300)
    return _read_symbol(packages, first, view, [*versions, f"{also}." if also else ""])


def read_in_file(packages: Packages, mount: LiveMount, uri: Uri, view: ViewName) -> Excerpt | None:
    """What a URI into a code file names. None for the reference of the whole file."""
    package, path = mount.package, uri.address.removeprefix(mount.prefix)
    assert package and package.on_disk.language
    is_script = not path.lower().endswith(tuple(package.on_disk.language.suffixes))
    if lines := _LINES.fullmatch(uri.fragment):
        first, last = int(lines[1]), int(lines[2] or lines[1])
        # A hit has shown a few lines already, so a read of them shows some more.
        around = LINES_AROUND if last - first < 2 * LINES_AROUND else 0
        return _lines_in(packages, package, path, uri, max(first - around, 1), last + around)
    if uri.fragment:
        return _read_symbol(packages, _at_fragment(packages, package, path, uri), view, [])
    return _lines_in(packages, package, path, uri, 1, None) if view == "code" or is_script else None


def code_lines(uri: Uri, text: str, first: int, last: int | None, file: str = "") -> Excerpt:
    """Lines of a file as they are written, counting from 1."""
    lines = text.removesuffix("\n").split("\n")
    if first > len(lines):
        raise DocmuxError(f"{uri}: the file has only {len(lines):,} lines")
    return Excerpt(uri, "\n".join(lines[first - 1 : last]) + "\n", [], Document(text), first - 1, file=file)


def _lines_in(
    packages: Packages, package: Package, path: str, uri: Uri, first: int, last: int | None
) -> Excerpt:
    return code_lines(
        uri, decode(package.root.read_bytes(path)), first, last, packages.on_disk(package, path)
    )


def _read_symbol(packages: Packages, found: Found, view: ViewName, remarks: list[str]) -> Excerpt:
    symbol, package, uri = found.symbol, packages.owner(found.symbol), packages.uri(found)
    if view == "code":
        last = symbol.last_line if symbol.owner else None
        return _lines_in(packages, package, symbol.path, uri, symbol.first_line, last)
    remarks = [found.home and f"Defined in `{found.home}`.", *remarks, package.remark(symbol)]
    text = markdown.reference(symbol, found.name, list(filter(None, remarks)))
    numbers = [min(symbol.first_line + row, symbol.last_line) for row in range(text.count("\n") - 1)]
    breaks = [each.end() for each in re.finditer("\n\n", text)]
    document = Document(text, line_numbers=[*numbers, symbol.last_line])
    return Excerpt(uri, text, breaks, document, 0, file=packages.on_disk(package, symbol.path))


def _at_fragment(packages: Packages, package: Package, path: str, uri: Uri) -> Found:
    table = packages.of(package)
    assert table
    # URIs of release 0.1.0 may name a numbered part of a long section.
    fragment = re.sub(r"~\d+$", "", uri.fragment)
    tables = filter(None, map(packages.of, [package, *packages.providing(fragment)]))
    named = [found for each in tables if (found := follow(each, fragment)) and not found.rest]
    # Projects may differ in the package that the name starts in, and still share the one that defines it.
    named.sort(key=lambda each: (each.symbol.table, each.symbol.path) != (table, path))
    if named and (fragment != slug_of(fragment) or named[0].symbol.path == path):
        return named[0]
    # Names that differ only in case have one slug, and the later ones a number after it.
    numbered = _NUMBERED.fullmatch(fragment)
    for slug, number in [(fragment, 0), *([(numbered[1], int(numbered[2]))] if numbered else [])]:
        alike = list({each.name: each for each in with_slug(table, slug_of(slug))}.values())
        here = [each for each in alike if (each.symbol.table, each.symbol.path) == (table, path)]
        ordered = sorted(here if len(here) > number else alike, key=_in_file_order)
        if not number:
            ordered.sort(
                key=lambda each: not each.name.endswith(each.symbol.local_name) and bool(each.symbol.owner)
            )
        if len(ordered) > number:
            return ordered[number]
    names = [each.name for each in name_all(table).get(path, [])]
    raise DocmuxError(f"{Uri(uri.source, uri.address)}: {unknown_name('fragment', fragment, names, 3)}")


def _in_file_order(found: Found) -> tuple[bool, bool, int]:
    return found.symbol.is_parameter, found.symbol.owner is not None, found.symbol.first_line


def _standing(packages: Packages, found: Found) -> tuple[bool, bool, int]:
    """Less for a symbol that a loose name is likelier to mean."""
    member = packages.tracker(packages.owner(found.symbol)).mount.member
    return found.symbol.is_parameter, not (member and member.eager), len(steps_in(found.name))


def _is_other_version(one: Package, other: Package) -> bool:
    return one.is_version_of(other) and one.version != other.version and not one.is_nested
