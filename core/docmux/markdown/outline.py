"""A parsed document: its front matter, blocks and sections."""

import unicodedata
from functools import cached_property
from itertools import accumulate

from docmux.markdown.anchors import PREAMBLE, Anchors
from docmux.markdown.blocks import parse_blocks
from docmux.markdown.frontmatter import read_front_matter
from docmux.markdown.model import Block, Part, Section

PART_SIZE = 4_000


def line_offsets(lines: list[str]) -> list[int]:
    """Where each line starts in the text that was split into `lines`."""
    return list(accumulate([len(line) + 1 for line in lines], initial=0))


class Outline:
    """A Markdown text, parsed. Line numbers count from 0, and ranges leave out their end."""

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

    @property
    def sections(self) -> list[Section]:
        return self._anchors.sections

    @cached_property
    def _anchors(self) -> Anchors:
        return Anchors(self._unnamed_sections(), self.lines)

    def _unnamed_sections(self) -> list[Section]:
        sections: list[Section] = []
        ancestors: list[Section] = []

        def close(level: int, line: int) -> None:
            if sections:
                last = sections[-1]
                last.end = last.tree_end = self.trim(last.start, line)
                while ancestors and ancestors[-1].level >= level:
                    ancestors.pop().tree_end = last.end

        for block in self.blocks:
            if block.level:
                close(block.level, block.start)
                headings = (*(ancestors[-1].headings if ancestors else ()), block.text)
                sections.append(Section("", block.level, headings, block.start))
                ancestors.append(sections[-1])
            elif not sections:
                sections.append(Section(PREAMBLE, 0, (), block.start))
            sections[-1].blocks.append(block)
        close(0, len(self.lines))
        return sections

    def parts(self, section: Section) -> list[Part]:
        """The section whole, or split between blocks into `slug~1`, `slug~2` and so on."""
        # Most sections are short, and most documents then need no `offsets`.
        if len("\n".join(self.lines[section.start : section.end])) < PART_SIZE:
            return [Part(section.fragment, section.start, section.end, section.blocks)]
        groups: list[list[Block]] = [[]]
        for block in section.blocks:
            group = groups[-1]
            has_body = group and not group[-1].level and group[-1].end <= block.start
            if has_body and self.offsets[block.end] - self.offsets[group[0].start] > PART_SIZE:
                groups.append([])
            groups[-1].append(block)
        ends = [*(group[0].start for group in groups[1:]), section.end]
        return [
            Part(section.fragment + (f"~{number}" if len(groups) > 1 else ""), group[0].start, end, group)
            for number, (group, end) in enumerate(zip(groups, ends, strict=True), 1)
        ]

    def find(self, fragment: str) -> Section | Part | None:
        """What a fragment names: a section, or one part of it."""
        base, _, number = unicodedata.normalize("NFC", fragment).rpartition("~")
        if section := self._anchors.own.get(base):
            parts = {str(n): part for n, part in enumerate(self.parts(section), 1)}
            return parts.get(number)
        return self._anchors.find(fragment)
