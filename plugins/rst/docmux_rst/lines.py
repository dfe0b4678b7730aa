"""Text as the list of lines that docutils parses."""

import re
from typing import Any

from docutils.statemachine import StringList

# Explicit markup, or a word that is no enumerator.
_NO_ITEM = re.compile(r"\.\. |(?!\w+[.)])[^\W_]")


def split_lines(text: str, source: str, line: int | None = None) -> StringList:
    """The lines of `text`, each cited as itself, or all as `line`. Docutils would also split at form feeds."""
    lines = [each.expandtabs().rstrip() for each in text.replace("\f", " ").split("\n")]
    return _PageLines(lines, items=[(source, n if line is None else line - 1) for n in range(len(lines))])


class _PageLines(StringList):
    """Lines whose open-ended slices stop soon after the list that they start with.

    Docutils slices off the rest of the page for each list, which would take quadratic time.
    """

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self.data[index]
        start, stop = index.start or 0, index.stop
        # The one other thing that takes the rest is a table with no bottom border, and it needs it all.
        if stop is None and not "".join(self.data[start : start + 1]).startswith("="):
            stop = self._past_any_list(start)
        return StringList(
            self.data[start:stop], items=self.items[start:stop], parent=self, parent_offset=start
        )

    def _past_any_list(self, start: int) -> int | None:
        for number in range(start, len(self.data) - 1):
            # A line with an indented one below it could be a term of a definition list.
            if _NO_ITEM.match(self.data[number]) and not self.data[number + 1].startswith(" "):
                return number + 2
        return None
