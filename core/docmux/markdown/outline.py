"""A parsed document: its front matter, blocks and sections."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from docmux.markdown.blocks import Block, parse_blocks
from docmux.markdown.frontmatter import read_front_matter

PART_SIZE = 4_000
MAX_FRAGMENT = 300
PREAMBLE = "document"

_PUNCTUATION = re.compile(r"[\W_]+")
_NOT_IN_FRAGMENT = re.compile(r"[^\w\s-]")


@dataclass(slots=True)
class Part:
    """A section's own text, or a piece of it if it is long: what a search hit points at."""

    fragment: str
    start: int
    end: int
    blocks: list[Block]


@dataclass(slots=True)
class Section:
    """A heading and what follows it up to the next heading, or the text before the first."""

    fragment: str
    level: int
    headings: tuple[str, ...]
    """Its ancestors' headings, then its own."""
    start: int
    end: int = 0
    tree_end: int = 0
    """Where its last subsection ends."""
    blocks: list[Block] = field(default_factory=list)


def slug(heading: str) -> str:
    text = unicodedata.normalize("NFC", heading[:MAX_FRAGMENT]).lower()
    # Vowel signs are part of a letter, though `\w` does not think so; emoji variation selectors are not.
    kept = _NOT_IN_FRAGMENT.sub(lambda m: m[0] if _is_sign(m[0]) else "", text)
    return "-".join(kept.split()).strip("-_") or "section"


def _is_sign(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Mc") and character < "\ufe00"


def line_offsets(lines: list[str]) -> list[int]:
    """Where each line starts in the text that was split into `lines`."""
    return [0, *accumulate(len(line) + 1 for line in lines)]


class Outline:
    """Line numbers count from 0, and ranges leave out their end."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = text.removesuffix("\n").split("\n")
        self.front_matter = read_front_matter(text)
        self.blocks = parse_blocks(self.lines, self.front_matter.lines)

    @cached_property
    def offsets(self) -> list[int]:
        return line_offsets(self.lines)

    def slice(self, start: int, end: int) -> str:
        return self.text[self.offsets[start] : self.offsets[end]]

    def trim(self, start: int, end: int) -> int:
        """`end`, moved back over blank lines."""
        while end > start + 1 and not self.lines[end - 1].strip():
            end -= 1
        return end

    @cached_property
    def sections(self) -> list[Section]:
        sections: list[Section] = []
        ancestors: list[Section] = []
        taken = {PREAMBLE}
        repeats: Counter[str] = Counter()

        def close(level: int, line: int) -> None:
            if sections:
                last = sections[-1]
                last.end = last.tree_end = self.trim(last.start, line)
                while ancestors and ancestors[-1].level >= level:
                    ancestors.pop().tree_end = last.end

        for block in self.blocks:
            if block.kind == "heading":
                close(block.level, block.start)
                fragment = base = slug(block.text)
                while fragment in taken:
                    repeats[base] += 1
                    fragment = f"{base}-{repeats[base]}"
                taken.add(fragment)
                headings = (*(ancestors[-1].headings if ancestors else ()), block.text)
                sections.append(Section(fragment, block.level, headings, block.start))
                ancestors.append(sections[-1])
            elif not sections:
                sections.append(Section(PREAMBLE, 0, (), block.start))
            sections[-1].blocks.append(block)
        close(0, len(self.lines))
        return sections

    def parts(self, section: Section) -> list[Part]:
        """The section whole, or split between blocks into `slug~1`, `slug~2` and so on."""
        groups: list[list[Block]] = [[]]
        for block in section.blocks:
            group = groups[-1]
            has_body = group and group[-1].kind != "heading"
            if has_body and self.offsets[block.end] - self.offsets[group[0].start] > PART_SIZE:
                groups.append([])
            groups[-1].append(block)
        ends = [*(group[0].start for group in groups[1:]), section.end]
        return [
            Part(section.fragment + (f"~{number}" if len(groups) > 1 else ""), group[0].start, end, group)
            for number, (group, end) in enumerate(zip(groups, ends, strict=True), 1)
        ]

    def find(self, fragment: str) -> Section | Part | None:
        """What a fragment names: a section by its slug or by an explicit anchor, or one part."""
        fragment = unicodedata.normalize("NFC", fragment)
        if section := self._by_fragment.get(fragment) or self._by_fragment.get(fragment.lower()):
            return section
        base, _, number = fragment.rpartition("~")
        if section := self._by_fragment.get(base):
            return {str(n): part for n, part in enumerate(self.parts(section), 1)}.get(number)
        # Site generators differ in what they make of punctuation, and links are written for them.
        letters = _PUNCTUATION.sub("", fragment.lower())
        return next(
            (each for each in self.sections if letters and _PUNCTUATION.sub("", each.fragment) == letters),
            None,
        )

    @cached_property
    def _by_fragment(self) -> dict[str, Section]:
        found = {section.fragment: section for section in self.sections}
        for section, following in zip(self.sections, [*self.sections[1:], None], strict=False):
            for block in section.blocks:
                # An anchor alone on the line above a heading is meant for that heading.
                leads = following and block is section.blocks[-1] and not block.text
                for anchor in block.anchors:
                    found.setdefault(anchor, following if following and leads else section)
        return found
