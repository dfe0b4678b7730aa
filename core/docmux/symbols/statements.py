"""The statement on a line of code, with the conditions and definitions around it.

It goes by patterns and indentation, not by a grammar. That is many times as quick, and works for every language.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from docmux.paging import clip
from docmux.symbols.language import Language

MAX_LINE = 400
"""A longer line is minified or generated."""
MAX_LINES = 10
MAX_COMMENT_LINES = 3
MAX_CONDITIONS = 2
MAX_CONDITION = 240

_STRING = re.compile(r""""(?>(?:[^"\\]++|\\.)*)"|'(?>(?:[^'\\]++|\\.)*)'|`[^`]*+`""")
_CONDITION = re.compile(r"\s*+(?:\} ?)?(?:if|elif|else if|case|except|catch|for|while|match)\b|.*=> \{$")
_ELSE = re.compile(r"\s*+(?:\} ?)?else ?[:{]")
_HANDLER = re.compile(r"\s*+(?:\} ?)?(?:except|catch)\b")
_TRY = re.compile(r"\s*+try ?[:{]")
_GUARD = re.compile(r"\s*+if ?\(.*\) return;?$")
_LABEL = re.compile(r"(?!try|else|except|finally)\w++:(?: //.*)?")
"""Go sets one at the margin, though it is inside a function."""
_TAG_GOES_ON = re.compile(r"\s*+\* ++[^@]")
_GAP = re.compile(r"(?<=[(\[])\s*\n\s*|,?\s*\n\s*(?=[)\]])|(\s*\n\s*)")
_COMMENT = re.compile(r"\s*+(?:#|//|/\*|\*)")
_GOES_ON = ("(", "[", "=", "+", "?", "\\")
_USES_IT = re.compile(r"\s*+(?:raise|throw|\S*warn)")


@dataclass(frozen=True)
class Fact:
    kind: str
    """The group of `Language.facts` that found it."""
    first_line: int
    last_line: int
    inside: str
    """The name of the function or type around it, as its file has it."""
    statement: str
    text: str
    """The statement, after its comment and the condition that leads to it."""


def decode(code: bytes) -> str:
    return code.decode("utf-8-sig", "replace").replace("\r\n", "\n")


class Lines:
    """A file's lines, each known by the less indented one that it lies under. Rows count from 0."""

    def __init__(self, language: Language, text: str) -> None:
        self.lines = text.split("\n")
        self._separator = language.separator
        self._definition = re.compile(language.definition or "(?!)", re.X)

    def fact_at(self, row: int, kind: str) -> Fact:
        if self.lines[row].lstrip().startswith("* @"):
            return self._tag_at(row, kind)
        first, last = self._statement(row)
        top = first
        while top and first - top < MAX_COMMENT_LINES and _COMMENT.match(self.lines[top - 1]):
            top -= 1
        conditions, names = self._surroundings(first)
        statement = self._joined(first, last)
        shown, start = [*(line.strip()[:MAX_LINE] for line in self.lines[top:first]), statement], top
        for depth, (opening, closing) in enumerate(conditions):
            is_adjacent = closing + 1 == (conditions[depth - 1][0] if depth else top)
            start = opening if is_adjacent and closing + 1 == start else start
            condition = clip(self._joined(opening, closing), MAX_CONDITION) + ("" if is_adjacent else " ...")
            shown = [condition, *(f" {line}" for line in shown)]
        if cause := self._cause(conditions[0][0] if conditions else top):
            shown = [cause, *shown]
        return Fact(kind, start + 1, last + 1, self._separator.join(names), statement, "\n".join(shown))

    def _cause(self, row: int) -> str:
        """What else leads to `row`: the one statement that an `except` guards, or an early return above it."""
        if _HANDLER.match(self.lines[row]):
            rows = range(row - 2, max(row - MAX_LINES // 2, -1), -1)
            opening = next((each for each in rows if _TRY.match(self.lines[each])), None)
            return "" if opening is None else clip(self._joined(opening, row - 1), MAX_CONDITION)
        for above in range(row - 1, max(row - MAX_LINES, self._parents[row]), -1):
            if self._parents[above] == self._parents[row] and _GUARD.match(self.lines[above]):
                return f"{self._joined(above, above)} ..."
        return ""

    def _tag_at(self, row: int, kind: str) -> Fact:
        """A tag of a doc comment, with the lines that go on from it."""
        following = takewhile(_TAG_GOES_ON.match, self.lines[row + 1 : row + 1 + MAX_COMMENT_LINES])
        lines = [self.lines[row], *following]
        text = " ".join(line[:MAX_LINE].strip(" \t*") for line in lines)
        return Fact(
            kind, row + 1, row + len(lines), self._separator.join(self._surroundings(row)[1]), text, text
        )

    def _joined(self, first: int, last: int) -> str:
        """Some rows on one line. Their breaks and indentation would cost a reader much, and tell little."""
        lines = [line[:MAX_LINE] for line in self.lines[first : last + 1]]
        code = [line for line in lines if not _COMMENT.match(line)] or lines
        return _GAP.sub(lambda gap: " " if gap[1] else "", "\n".join(code).strip())

    @cached_property
    def _parents(self) -> list[int]:
        parents = []
        opened = [(-1, -1)]
        for row, line in enumerate(self.lines):
            code = line.lstrip()
            indent = len(line) - len(code)
            # The last line of a long signature or condition goes with its first.
            if code and code[0] not in ")]#" and not _LABEL.fullmatch(line):
                while opened[-1][0] >= indent:
                    opened.pop()
                parents.append(opened[-1][1])
                opened.append((indent, row))
            elif not indent:
                parents.append(-1)
            else:
                parents.append(next((above for depth, above in reversed(opened) if depth < indent), -1))
        return parents

    def _statement(self, row: int) -> tuple[int, int]:
        """The first and last row of the statement that `row` is in."""
        first = row
        while (above := self._parents[first]) >= 0 and row - above < MAX_LINES - 2:
            if not self.lines[above].rstrip().endswith(_GOES_ON) or self._definition.match(self.lines[above]):
                break
            first = above
        if self.lines[first].lstrip().startswith("} =>"):  # The end of a long pattern.
            rows = range(first - 1, max(first - MAX_LINES // 2 - 1, -1), -1)
            first = next((each for each in rows if self._parents[each] == self._parents[first]), first)
        last, depth = first, 0
        for last in range(first, min(first + MAX_LINES, len(self.lines))):
            code = _STRING.sub("S", self.lines[last][:MAX_LINE]).rstrip()
            depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
            following = "".join(self.lines[last + 1 : last + 2]).lstrip()
            goes_on = code.endswith(_GOES_ON) or following.startswith(("?", ": ", "+"))
            # A message may be given a name on one line, and be raised on the next.
            is_used_next = " = " in self.lines[first] and _USES_IT.match(following)
            # What a condition leads to belongs with it.
            leads_on = last == row and code.endswith(":")
            if last >= row and depth <= 0 and not (goes_on or is_used_next or leads_on):
                break
        return first, last

    def _surroundings(self, row: int) -> tuple[list[tuple[int, int]], list[str]]:
        """The first and last rows of the conditions above `row`, the nearest first; and the definitions around it."""
        conditions: list[tuple[int, int]] = []
        own = self._definition.match(self.lines[row][:MAX_LINE])
        names = list(filter(None, own.groups())) if own else []
        while (above := self._parents[row]) >= 0:
            line = self.lines[above][:MAX_LINE]
            if found := self._definition.match(line):
                names[:0] = filter(None, found.groups())
            elif (
                not names
                and len(conditions) < MAX_CONDITIONS
                and (_CONDITION.match(line) or _ELSE.match(line))
            ):
                rows = range(above, min(above + MAX_LINES, row))
                endings = (each for each in rows if self.lines[each].rstrip().endswith((":", "{")))
                conditions.append((above, next(endings, rows[-1])))
            row = above
        return conditions, names
