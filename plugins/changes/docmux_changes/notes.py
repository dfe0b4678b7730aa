"""A package's changelog and migration guides: the sections for some versions, and what they say of a name."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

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


class _Subject:
    """The name that a change is about, and the ways in which notes write it."""

    def __init__(self, change: Change) -> None:
        *_, owner, name = ["", *re.split(r"::|[./]", change.name)]
        self._is_parameter = bool(change.parameter)
        self._owner, self._name = (name, change.parameter) if change.parameter else (owner, name)
        self._is_rare = bool(re.search(r"._|[a-z][A-Z]", self._name)) or change.symbol.kind == "class"
        owner, name = re.escape(self._owner), re.escape(self._name)
        # Any module may stand before a name of the top level. Before a member, another class means a namesake.
        is_member = change.is_of_call or (change.symbol.owner and change.symbol.owner.kind != "module")
        module = "" if is_member else r"[\w.]*"
        self._qualified = re.compile(rf"(?<!\w){owner}(?:\.|::|#|\([^)]*){name}(?!\w)")
        self._in_backticks = re.compile(rf"`~?(?:{module}\.|@)?{name}(?:[(=][^`]*)?`")
        self._bare = re.compile(rf"\b{name}\b")

    def find(self, passage: _Passage) -> re.Match[str] | None:
        text = passage.note.text
        if self._name not in text:
            return None
        found = self._qualified.search(text) or self._in_backticks.search(text)
        return found or (self._bare.search(text) if passage.is_heading and self._is_rare else None)

    def score(self, passage: _Passage) -> int:
        """How likely a passage that has the name is to give the cure. A common word needs its owner beside it."""
        text = passage.note.text
        is_qualified, has_cure = bool(self._qualified.search(text)), bool(_CURES.search(text))
        has_owner = self._owner and self._owner in text
        is_about_it = is_qualified or self._is_rare or has_owner or (has_cure and self._is_parameter)
        if not (is_about_it and (has_cure or passage.is_heading)):
            return 0
        return 2 * is_qualified + 3 * has_cure + 2 * passage.is_heading + passage.is_guide


class Notes:
    """The release notes after the older of two versions, up to the newer."""

    def __init__(self, root: Root, old: str, new: str) -> None:
        self.sections: list[Note] = []
        self._passages: list[_Passage] = []
        self._older, self._newer = sorted([version_in(old), version_in(new)])
        paths = [path for path in root.walk(_FILES).stamps if _IS_NOTES.search(path)]
        for path in sorted(paths, key=lambda path: (not _IS_GUIDE.search(path), path.count("/"), path)):
            with suppress(DocmuxError):
                self._read(path, root.read_text(path).split("\n"))

    def about(self, change: Change) -> list[Note]:
        """The passage that likeliest gives the cure, if there is any."""
        subject = _Subject(change)
        best, best_score = [], 0
        for passage in self._passages:
            if (found := subject.find(passage)) and (score := subject.score(passage)) > best_score:
                best, best_score = [_quoted(passage.note, found.start())], score
        return best

    def _read(self, path: str, lines: Sequence[str]) -> None:
        is_guide = bool(_IS_GUIDE.search(path))
        # The level and version of each heading above. The file's name counts as one of level 0.
        above: list[tuple[int, Version]] = [(0, version_in(path.rpartition(".")[0].replace("-", " ")))]
        is_listed = has_title = False
        for number, level, text in _blocks(lines, path.endswith((".md", ".mdx", ".markdown"))):
            if level:
                above = [each for each in above if each[0] < level]
                is_release = bool(_STARTS_WITH_VERSION.match(text)) and not is_guide
                # In "Migrating from 1.4 to 2.0" the last one counts.
                named = [version_in(each[0]) for each in _VERSION.finditer(text)]
                own = named[0] if is_release else named[-1] if named and len(above) == 1 else ()
                above.append((level, (own if is_release else above[-1][1] or own)))
                if is_guide and not has_title:
                    above[0], has_title = (0, above[-1][1]), True
            version = above[-1][1]
            if self._older < version <= self._newer if version else is_guide:
                note = Note(path, number, text)
                self._passages.append(_Passage(note, bool(level), is_guide))
                # A guide is listed once, and a changelog at each release.
                if level and (not is_listed if is_guide else _STARTS_WITH_VERSION.match(text)):
                    self.sections.append(note)
                    is_listed = True


def version_in(text: str) -> Version:
    """The first version in a text, with three numbers at least."""
    found = _VERSION.search(text)
    numbers = tuple(int(each[:9]) for each in (found[1] or found[2]).split(".")) if found else ()
    return numbers and (*numbers, 0, 0)[: max(3, len(numbers))]


def _quoted(note: Note, position: int) -> Note:
    """A note cut down to the words around `position`, without markup."""
    start = note.text.rfind(" ", 0, max(0, position - QUOTE_BYTES // 2)) + 1
    text = _MARKUP.sub("", note.text[start:]).replace("``", "`")
    return replace(note, text=clip(f"...{text}" if start else text, QUOTE_BYTES))


def _blocks(lines: Sequence[str], is_markdown: bool) -> Iterator[tuple[int, int, str]]:
    """Each heading, paragraph and list item: its first line, its level if it is a heading, and its text.

    Notes come in Markdown, reStructuredText and plain text, and may be megabytes long, so they are not converted.
    """
    held: list[str] = []
    styles: list[str] = []
    is_code = False
    for number, line in enumerate([*lines, ""], 1):
        # Outside Markdown, a line of tildes underlines a heading.
        is_fence = line.lstrip().startswith(("```", "~~~") if is_markdown else "```")
        is_code ^= is_fence
        heading = _HEADING.match(line) if is_markdown and not is_code else None
        underline = None if is_code else _UNDERLINE.fullmatch(line)
        if underline and len(held) == 1:
            if underline[1] not in styles:
                styles.append(underline[1])
            level = "=-".find(underline[1]) + 1 if is_markdown else styles.index(underline[1]) + 1
            yield number - 1, level, held.pop()
            continue
        is_text = line.strip() and not (heading or underline or is_code or is_fence)
        if held and (not is_text or _ITEM.match(line)):
            yield number - len(held), 0, " ".join(held).lstrip("-*+ ")
            held = []
        if heading:
            yield number, len(heading[1]), heading[2]
        elif is_text:
            held.append(line.strip())
