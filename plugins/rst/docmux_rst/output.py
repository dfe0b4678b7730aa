"""Markdown as it is being written, with the line on disk of each of its lines."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from docmux import code_block, code_span

MAX_LEVEL = 6

_MARKUP = re.compile(
    r"[\\`]|\*(?:(?<=\S\*)|(?! ))|_(?:(?<![^\W_]_)|(?![^\W_]))|~(?<=\S~)|<(?=[A-Za-z/!?])|&(?=#?\w+;)"
    r"|\[(?=[\[^])|\((?<=\]\()"
)
_BLOCK_START = re.compile(
    r"^(?:\d{1,9}(?=[.)](?: |$))|(?=#{1,6}(?: |$)|>|[-+*](?: |$)|[-=:| ]*[-=][-=:| ]*$|~~~|\[[^\[\]\n]+\]:))",
    re.M,
)
_NOT_IN_SLUG = re.compile(r"[^\w\s-]")
_PUNCTUATION = re.compile(r"[\W_]+")


def escape(text: str) -> str:
    """Escape what Markdown could take for markup, and no more, since each backslash costs tokens."""
    return _MARKUP.sub(r"\\\g<0>", text)


def inline_literal(text: str) -> str:
    """A code span on one line, or nothing for blank text."""
    text = text.replace("\n", " ").strip()
    return code_span(text) if text else ""


def _tags(ids: list[str]) -> str:
    return "".join(f'<a id="{each}"></a>' for each in dict.fromkeys(ids))


@dataclass
class Heading:
    title: str
    """As a reader sees it."""
    ids: list[str]
    """The first that has to be written goes on the heading's own line, and the rest above it."""
    index: int
    derived_id: str = ""
    """Sphinx's id for the title."""


def _ids_to_write(headings: list[Heading]) -> Iterator[tuple[Heading, list[str]]]:
    """Each heading with the ids that must be written out.

    A fragment finds a heading anyway if it is its slug, or has the letters of its title and of no other.
    """
    names = Counter(letters for each in headings for letters in set(map(_letters, [each.title, *each.ids])))
    slugs: set[str] = set()
    for heading in headings:
        ids = [*heading.ids, heading.derived_id]
        if names[letters := _letters(heading.title)] == 1 and _letters(heading.derived_id) == letters:
            ids.pop()
        slug = "-".join(_NOT_IN_SLUG.sub("", heading.title.lower()).split())
        yield heading, [each for each in dict.fromkeys(ids) if each and (each != slug or slug in slugs)]
        slugs.add(slug)


def _letters(name: str) -> str:
    return _PUNCTUATION.sub("", name.lower())


@dataclass
class _Indent:
    first: str
    rest: str
    is_tight: bool
    has_text: bool = False


@dataclass
class Output:
    anchors: list[str] = field(default_factory=list)
    """The ids of whatever is written next."""
    line: int = 1
    """The last line on disk that was written. It stands in where a node has none."""
    _lines: list[str] = field(default_factory=list)
    _numbers: list[int] = field(default_factory=list)
    _headings: list[Heading] = field(default_factory=list)
    _indents: list[_Indent] = field(default_factory=list)
    _lead: str = ""
    _in_cell: bool = False

    @property
    def is_nested(self) -> bool:
        return bool(self._indents) or self._in_cell

    @property
    def bare_heading(self) -> Heading | None:
        """The last heading, if nothing has been written under it."""
        if self._headings and not self.is_nested and self._headings[-1].index == len(self._lines) - 1:
            return self._headings[-1]
        return None

    def heading(
        self, level: int, text: str, title: str, line: int | None, ids: list[str], derived_id: str = ""
    ) -> None:
        if self.is_nested:
            self.anchors += ids
            self.paragraph(f"**{text}**", line)
            return
        ids, self.anchors = [*ids, *self.anchors], []
        text = re.sub(r"(?<= )#+$", r"\\\g<0>", text)
        self.block([f"{'#' * min(level, MAX_LEVEL)} {text}"], line)
        self._headings.append(Heading(title, ids, len(self._lines) - 1, derived_id))

    def lead(self, text: str, line: int | None) -> None:
        """Start the next paragraph with `text`, which stands alone if something else comes first."""
        self._flush_lead()
        self._lead = text
        self.line = line or self.line

    def paragraph(self, text: str, line: int | None, last: int | None = None) -> None:
        if not (text := text.strip()):
            return
        if self._lead:
            text, self._lead = f"{self._lead} {text}", ""
        text = _tags(self.anchors) + _BLOCK_START.sub(r"\g<0>\\", text)
        self.anchors = []
        self.block(text.split("\n"), line, last)

    def code(self, text: str, language: str, line: int | None, last: int | None = None) -> None:
        lines = text.split("\n")
        if self._in_cell:
            self.block(["<br>".join(map(inline_literal, lines))], line)
        elif text.strip():
            fenced = code_block(text, language.replace("`", "")).split("\n")
            first = line or self.line
            self.block(fenced, first, last or first + len(lines) - 1)

    def block(self, lines: list[str], line: int | None, last: int | None = None) -> None:
        """Write finished Markdown, which came from the lines `line` to `last`."""
        self._flush_lead()
        if self.anchors:
            lines, self.anchors = [_tags(self.anchors), "", *lines], []
        fresh = next((each for each in self._indents if not each.has_text), None)
        if self._lines and not (fresh and fresh.is_tight):
            self._lines.append("".join(each.rest for each in self._indents if each.has_text).rstrip())
            self._numbers.append(self._numbers[-1])
        start = "".join(each.rest if each.has_text else each.first for each in self._indents)
        rest = "".join(each.rest for each in self._indents)
        for each in self._indents:
            each.has_text = True
        self._lines += [start + lines[0], *(rest + text if text else rest.rstrip() for text in lines[1:])]
        first = line or self.line
        self.line = last or first
        self._numbers += [min(first + n, self.line) for n in range(len(lines))]
        if len(lines) > 1:
            self._numbers[-1] = self.line

    @contextmanager
    def indented(self, first: str, rest: str, is_tight: bool = False) -> Iterator[None]:
        """A quote or a list's item. A tight one has no blank line above it."""
        self._flush_lead()
        self._indents.append(_Indent(first, rest, is_tight))
        yield
        self._flush_lead()
        self._indents.pop()

    @contextmanager
    def cell(self, row: list[str]) -> Iterator[None]:
        """Add what is written meanwhile to `row`, as one line."""
        self._flush_lead()
        outer = self._lines, self._numbers, self._indents, self._in_cell, self.anchors
        self._lines, self._numbers, self._indents, self._in_cell, self.anchors = [], [], [], True, []
        yield
        self._flush_lead()
        text = _tags(self.anchors) + " ".join(filter(None, map(str.strip, self._lines)))
        row.append(text.replace("|", r"\|"))
        self._lines, self._numbers, self._indents, self._in_cell, self.anchors = outer

    def finish(self) -> tuple[str, list[int]]:
        """The text and its line numbers. Only now are all the ids of each heading known."""
        self._flush_lead()
        if self.anchors:
            tags, self.anchors = _tags(self.anchors), []
            self.block([tags], None)
        above: dict[int, str] = {}
        for heading, ids in _ids_to_write(self._headings):
            if ids:
                self._lines[heading.index] += f" {{#{ids[0]}}}"
                above[heading.index] = _tags(ids[1:])
        lines: list[str] = []
        numbers: list[int] = []
        for index, (text, number) in enumerate(zip(self._lines, self._numbers, strict=True)):
            if tags := above.get(index, ""):
                lines += [tags, ""]
                numbers += [numbers[-1] if numbers else number] * 2
            lines.append(text)
            numbers.append(number)
        return "\n".join(lines) + "\n", numbers

    def _flush_lead(self) -> None:
        lead, self._lead = self._lead, ""
        if lead:
            self.paragraph(lead, None)
