"""A package's changelog and migration guides: the sections for some versions, and what they say of a name."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from docmux import DocmuxError, Globs, Root, clip
from docmux_changes.model import Change, Note

QUOTE_BYTES = 220

_FILES = Globs(
    ["**/*.{md,mdx,markdown,rst,txt}", "{CHANGES,CHANGELOG,HISTORY,NEWS}"],
    skip={"node_modules", "vendor", "target"},
)
_IS_NOTES = re.compile(
    r"change-?(?:s|log)|history\.|^news|release|migrat(?:ion|ing|e)|upgrad|what.?s.?new|breaking", re.I
)
_IS_GUIDE = re.compile(r"migrat|upgrad|breaking", re.I)
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_UNDERLINE = re.compile(r"""([=\-~^"+*#])\1{2,}\s*""")
_ITEM = re.compile(r"\s*(?:[-*+] |\d+\. |\| |\.\. )")
_VERSION = re.compile(r"(?<![\w.])[vV]?(\d+(?:\.\d+)+)|\b[vV](\d+)\b")
_STARTS_WITH_VERSION = re.compile(r"\W*(?:(?i:version|release) )?[vV]?\d+\.\d")
_CURES = re.compile(r"remov|deprecat|renam|replac|instead|no longer|moved|in favou?r|dropp|->|→", re.I)
_MARKUP = re.compile(r":[\w:]+:(?=`)|(?<=`)[~.]+|\]\([^)\s]*\)|\[(?=[^\]]*\]\()")

Version = tuple[int, ...]


@dataclass(frozen=True)
class _Passage:
    note: Note
    is_heading: bool
    is_guide: bool


class Notes:
    def __init__(self, root: Root, old: str, new: str) -> None:
        self.sections: list[Note] = []
        self._passages: list[_Passage] = []
        self._low, self._high = sorted([numbers_in(old), numbers_in(new)])
        paths = [path for path in root.walk(_FILES).stamps if _IS_NOTES.search(path)]
        for path in sorted(paths, key=lambda path: (not _IS_GUIDE.search(path), path.count("/"), path)):
            with suppress(DocmuxError):
                self._read(path, root.read_text(path).split("\n"))

    def about(self, change: Change) -> list[Note]:
        """The passage that likeliest gives the cure. A common word counts only beside its owner's name."""
        *_, owner, last = ["", *re.split(r"::|[./]", change.name)]
        if change.parameter.isidentifier():
            owner, last = last, change.parameter
        name = re.escape(last)
        qualified = re.compile(rf"(?<!\w){re.escape(owner)}(?:\.|::|#|\([^)]*){name}(?!\w)")
        # Any module may stand before a name of the top level, but another class has a namesake.
        module = (
            ""
            if change.parameter or (change.symbol.owner and change.symbol.owner.kind != "module")
            else r"[\w.]*"
        )
        quoted = re.compile(rf"`~?(?:{module}\.|@)?{name}(?:[(=][^`]*)?`")
        is_rare = bool(re.search(r"._|[a-z][A-Z]", last)) or change.symbol.kind == "class"
        best, best_score = [], 0
        for each in (each for each in self._passages if last in each.note.text):
            text = each.note.text
            exact = qualified.search(text)
            if not (
                found := exact
                or quoted.search(text)
                or (each.is_heading and is_rare and re.search(rf"\b{name}\b", text))
            ):
                continue
            cures = bool(_CURES.search(text))
            is_about = exact or is_rare or (owner and owner in text) or (cures and last == change.parameter)
            score = 2 * bool(exact) + 3 * cures + 2 * each.is_heading + each.is_guide
            if is_about and (cures or each.is_heading) and score > best_score:
                start = text.rfind(" ", 0, max(0, found.start() - QUOTE_BYTES // 2)) + 1
                quote = clip(
                    "..." * bool(start) + _MARKUP.sub("", text[start:]).replace("``", "`"), QUOTE_BYTES
                )
                best, best_score = [Note(each.note.path, each.note.line, quote)], score
        return best

    def _read(self, path: str, lines: Sequence[str]) -> None:
        is_guide = bool(_IS_GUIDE.search(path))
        # The version of each heading above, and before them that in the file's name.
        above: list[tuple[int, Version]] = [(0, numbers_in(path.rpartition(".")[0].replace("-", " ")))]
        is_listed = is_titled = False
        for number, level, text in _blocks(lines, path.endswith((".md", ".mdx", ".markdown"))):
            if level:
                above = [each for each in above if each[0] < level]
                is_release = bool(_STARTS_WITH_VERSION.match(text)) and not is_guide
                # In "Migrating from 1.4 to 2.0" the last one counts.
                named = [numbers_in(each[0]) for each in _VERSION.finditer(text)]
                own = named[0] if is_release else named[-1] if named and len(above) == 1 else ()
                above.append((level, (own if is_release else above[-1][1] or own)))
                if is_guide and not is_titled:
                    above[0], is_titled = (0, above[-1][1]), True
            version = above[-1][1]
            if self._covers(version) if version else is_guide:
                note = Note(path, number, text)
                self._passages.append(_Passage(note, bool(level), is_guide))
                if level and (not is_listed if is_guide else _STARTS_WITH_VERSION.match(text)):
                    self.sections.append(note)
                    is_listed = True

    def _covers(self, version: Version) -> bool:
        return self._low < (*version, 0, 0)[: max(3, len(version))] <= self._high


def numbers_in(text: str) -> Version:
    """The first version in a text, with three numbers at least."""
    found = _VERSION.search(text)
    numbers = tuple(int(each[:9]) for each in (found[1] or found[2]).split(".")) if found else ()
    return numbers and (*numbers, 0, 0)[: max(3, len(numbers))]


def _blocks(lines: Sequence[str], is_markdown: bool) -> Iterator[tuple[int, int, str]]:
    """Each heading, paragraph and list item: its first line, its level if it is a heading, and its text.

    Notes come in Markdown, reStructuredText and plain text, and may be megabytes long, so they are not converted.
    """
    held: list[str] = []
    styles: list[str] = []
    is_code = False
    for number, line in enumerate([*lines, ""], 1):
        is_fence = line.lstrip().startswith("```")
        is_code ^= is_fence
        heading = _HEADING.match(line) if is_markdown and not is_code else None
        underline = None if is_code else _UNDERLINE.fullmatch(line)
        if underline and len(held) == 1:
            styles += [] if underline[1] in styles else [underline[1]]
            yield (
                number - 1,
                "=-".find(underline[1]) + 1 if is_markdown else styles.index(underline[1]) + 1,
                held.pop(),
            )
            continue
        is_text = line.strip() and not (heading or underline or is_code or is_fence)
        if held and (not is_text or _ITEM.match(line)):
            yield number - len(held), 0, " ".join(held).lstrip("-*+ ")
            held = []
        if heading:
            yield number, len(heading[1]), heading[2]
        elif is_text:
            held.append(line.strip())
