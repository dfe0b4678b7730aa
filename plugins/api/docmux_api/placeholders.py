"""The text that fills a placeholder such as `automodule` or `::: name`."""

from collections.abc import Iterator, Sequence
from functools import partial

from docmux import Conversion
from docmux_api import memo, rendering
from docmux_api.naming import Entry, Names
from docmux_api.package import Found
from docmux_api.python import layout
from docmux_api.python.package import PythonPackage


def describe(conversion: Conversion, name: str, level: int, members: Sequence[str] | None) -> str | None:
    if not all(part.isidentifier() for part in name.split(".")):
        return None
    sought, text = name, None
    for root in (conversion.root, *conversion.libraries):
        if not (home := layout.find(root, sought)):
            continue
        page = _Page(memo.names_of(conversion, root, home, partial(PythonPackage, root, home)), sought)
        found = page.package.find(sought)
        if found:
            text = "\n\n".join(page.sections(name, found, level, members)) + "\n"
        if not memo.depend(conversion, page.package, page.files):
            return describe(conversion, name, level, members)
        if found and found.definition.kind != "import":
            break
        if found and found.definition.module[0] != ".":
            # It comes from another package, which may be installed.
            sought = f"{found.definition.module}.{found.definition.target}".rstrip(".")
    return text


class _Page:
    def __init__(self, names: Names, name: str) -> None:
        assert isinstance(names.package, PythonPackage)
        self.package = names.package
        self.files = set(self.package.files_on_the_way(name))
        """Those that its sections have come from."""
        self._entries = names.entries

    def sections(self, name: str, found: Found, level: int, wanted: Sequence[str] | None) -> Iterator[str]:
        """An object's section, then its members'."""
        definition = found.definition
        # A page may ask for what is not public.
        entry = self._entries.get(definition) or Entry(definition, [name], definition, set())
        self.files |= entry.files | {step.path for step in (*found.via, definition)}
        if wanted is not None:
            members = {key: member for key in wanted if (member := self.package.member(found, key))}
        elif definition.kind == "module":
            exports = self.package.exports(definition).items()
            members = {key: each for key, each in exports if each.definition.kind != "module"}
        else:
            inherited = {key: each.definition for key, each in entry.members.items()}
            members = {key: Found(each) for key, each in (definition.members | inherited).items()}
        yield rendering.section(self.package, entry, name, level, entry.members.values())
        for key, member in members.items():
            yield from self.sections(f"{name}.{key}", member, level + 1, None)
