"""The one rule for what a fragment names: an explicit id, else a site's exact slug, else the only loose match."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, count

from docmux.markdown import tags
from docmux.markdown.model import Block, Section
from docmux.markdown.slugs import DOCMUX, GITHUB, OTHER_SITES, PYTHON_MARKDOWN, Site, letters

PREAMBLE = "document"

_NUMBERED = re.compile(r"-\d+$")
_ONLY_ANCHORS = re.compile(r"(?>(?:\s*+<(a|span|div)\s[^<>]*+>\s*+(?:</\1>)?)+)\s*+")
_IMAGES_AND_TARGETS = re.compile(r"!\[[^\[\]]*+\]|(?<=\])\([^()]*+\)|<[^<>]*+>")


class Anchors:
    """Sets the `fragment` and `anchors` of `sections`, and finds them again. Other sites' slugs are made lazily."""

    def __init__(self, sections: list[Section], lines: list[str]) -> None:
        self.sections = sections
        self._lines = lines
        self._marked = [
            (block, number)
            for number, section in enumerate(sections)
            for block in section.blocks
            if block.anchors or block.inner
        ]
        """The blocks that hold ids or headings, each with the number of its section."""
        self._explicit: dict[str, Section] = {}
        for anchor, section in self._explicit_ids():
            anchor = unicodedata.normalize("NFC", anchor)
            if anchor not in self._explicit:
                self._explicit[anchor] = section
                section.anchors.append(anchor)
        self.own = self._name_sections()
        """Each section by its `fragment`, which is never another section's explicit id or slug on GitHub."""

    def find(self, fragment: str) -> Section | None:
        fragment = unicodedata.normalize("NFC", fragment)
        for form in (fragment, fragment.lower().removeprefix("user-content-")):
            if section := self.own.get(form) or self._explicit.get(form) or self._github.get(form):
                return section
            if form in self._other_sites:
                return _only(self._other_sites[form])
        return _only(self._loose.get(letters(fragment), []))

    def _explicit_ids(self) -> Iterator[tuple[str, Section]]:
        """Each id that the author wrote, and the section that it is meant for."""
        leading: dict[int, set[str]] = {}
        for block, number in self._marked:
            section, *following = self.sections[number : number + 2]
            if following and not block.level and number not in leading:
                leading[number] = self._leading(section, following[0])
            for anchor in block.anchors:
                yield anchor, following[0] if anchor in leading.get(number, ()) else section

    def _leading(self, section: Section, following: Section) -> set[str]:
        """The ids that end a section with no text after them: they are meant for the next heading."""
        found: set[str] = set()
        for block in reversed(section.blocks):
            if block.level:
                break
            if block.text:
                last_line = self._lines[block.end - 1]
                if _ONLY_ANCHORS.fullmatch(last_line):
                    found.update(tags.ids(last_line))
                break
            hugs_own_heading = section.level and block.start == section.blocks[0].end
            if not hugs_own_heading or block.end == following.start:
                found.update(block.anchors)
        return found

    def _name_sections(self) -> dict[str, Section]:
        headed = [section for section in self.sections if section.level]
        names = DOCMUX.names((section.blocks[0].rendered for section in headed), [PREAMBLE])
        for section, name in zip(headed, names, strict=True):
            section.fragment = name
        own = {section.fragment: section for section in self.sections}
        # Another heading can have a section's fragment as its slug only where headings repeat or nest.
        contested = any(block.inner for block, _ in self._marked) or any(map(_NUMBERED.search, own))
        claims = self._github | self._explicit if contested else self._explicit
        displaced = [section for name, section in own.items() if claims.get(name, section) is not section]
        if displaced:
            self._rename(displaced, own)
        return own

    def _rename(self, displaced: list[Section], own: dict[str, Section]) -> None:
        """Give each the name that a site has for it, or else a number."""
        claims = self._github | self._explicit
        slugs = {section.start: name for name, section in reversed(self._github.items())}
        for section in displaced:
            del own[section.fragment]
        for section in displaced:
            numbered = (f"{section.fragment}-{number}" for number in count())
            for name in chain(section.anchors, [slugs.get(section.start, "")], numbered):
                if name and "~" not in name and name not in own and claims.get(name, section) is section:
                    section.fragment = name
                    own[name] = section
                    break

    @cached_property
    def _headings(self) -> list[tuple[Block, Section]]:
        """Every heading, nested ones too, and the section that shows it."""
        return [
            (heading, section)
            for section in self.sections
            for block in section.blocks
            for heading in ([block, *block.inner] if block.level else block.inner)
        ]

    def _slugs_on(self, site: Site) -> Iterator[tuple[str, Section]]:
        unnamed = [(heading, section) for heading, section in self._headings if not heading.id]
        # Python-Markdown alone numbers a heading that leaves no slug, or whose slug is an id on the page.
        reserved = ["", *self._explicit] if site is PYTHON_MARKDOWN else []
        names = site.names((heading.rendered for heading, _ in unnamed), reserved)
        for name, (_, section) in zip(names, unnamed, strict=True):
            yield unicodedata.normalize("NFC", name), section

    @cached_property
    def _github(self) -> dict[str, Section]:
        return dict(self._slugs_on(GITHUB))

    @cached_property
    def _other_sites(self) -> dict[str, list[Section]]:
        found = defaultdict(list)
        for site in OTHER_SITES:
            for name, section in self._slugs_on(site):
                found[name].append(section)
        for heading, section in self._headings:
            if heading.id:
                found.setdefault(heading.text, [section])
        return dict(found)

    @cached_property
    def _loose(self) -> dict[str, list[Section]]:
        names = [*self.own.items(), *self._explicit.items()]
        for heading, section in self._headings:
            names += [(heading.text, section), (heading.rendered, section)]
            if heading is section.blocks[0]:
                names.append((_IMAGES_AND_TARGETS.sub("", self._lines[heading.start]), section))
        found = defaultdict(list)
        for name, section in names:
            found[letters(name)].append(section)
        found.pop("", None)
        return dict(found)


def _only(sections: list[Section]) -> Section | None:
    return sections[0] if sections and all(each is sections[0] for each in sections) else None
