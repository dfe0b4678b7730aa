"""A directive as it is written, and which directives hold what."""

import re
import textwrap
from collections.abc import Sequence

from docutils import nodes
from docutils.statemachine import StringList


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


ADMONITIONS = _names(
    "attention caution danger error hint important note tip warning seealso todo availability impl-detail"
)
VERSION_NOTES = {
    "versionadded": "Added in version {}",
    "version-added": "Added in version {}",
    "versionchanged": "Changed in version {}",
    "version-changed": "Changed in version {}",
    "deprecated": "Deprecated since version {}",
    "version-deprecated": "Deprecated since version {}",
    "versionremoved": "Removed in version {}",
    "version-removed": "Removed in version {}",
    "deprecated-removed": "Deprecated since version {}, to be removed in version {}",
}
CODE = _names("code code-block sourcecode code-tab ipython prompt")
"""Their argument is the language."""
FIXED_LANGUAGES = {
    "console": "console",
    "doctest": "pycon",
    "testcode": "python",
    "testoutput": "text",
    "plot": "python",
    "jupyter-execute": "python",
    "math": "math",
    "mermaid": "mermaid",
    "graphviz": "dot",
    "digraph": "dot",
    "graph": "dot",
    "uml": "plantuml",
    "productionlist": "text",
    "parsed-literal": "text",
}
HIDDEN = _names(
    "index contents sectnum meta title header footer tabularcolumns testsetup testcleanup target-notes"
    " sectionauthor moduleauthor codeauthor default-domain spelling spelling:word-list changelog_imports"
)
_VERBATIM = (
    CODE | HIDDEN | set(FIXED_LANGUAGES) | _names("toctree autosummary csv-table raw glossary replace")
)
_NO_ARGUMENT = ADMONITIONS | _names(
    "epigraph highlights pull-quote compound glossary hlist math parsed-literal productionlist replace"
    " toctree autosummary console"
)
_OPTION = re.compile(r" *:([\w-]+):(?: +(.*))?")


class Directive(nodes.Element):
    """A directive of any name. Its children are its parsed content, unless that is verbatim."""

    line: int
    substitution = ""
    """The name that it defines, as in `.. |name| replace:: text`."""

    def __init__(self, name: str, block: StringList, line: int) -> None:
        """`block` starts with what follows the two colons."""
        super().__init__()
        self.name = name.lower()
        self.line = line
        self.is_verbatim = self.name in _VERBATIM
        lines = block.data
        gap = next((n for n in range(1, len(lines)) if not lines[n]), len(lines))
        start = next((n for n in range(gap) if _OPTION.fullmatch(lines[n])), gap)
        if self.name == "productionlist":
            start = gap
        self.options, end = _options(lines, start, gap)
        head, self.content = block[:start], block[end:]
        self.argument = ""
        if self.name in VERSION_NOTES:
            count = VERSION_NOTES[self.name].count("{}")
            words = lines[0].split(None, count) if start else []
            self.argument = " ".join(words[:count])
            if start:
                head.data[0] = "".join(words[count:])
            self.content = head + self.content
        elif self.name in _NO_ARGUMENT:
            self.content = head + self.content
        elif self.is_verbatim:
            # Code that follows with no blank line is still meant as code.
            self.argument = "".join(head.data[:1]).strip()
            self.content = head[1:] + self.content
        else:
            self.argument = "\n".join(head.data).strip()
        self.content.disconnect()
        while self.content and not self.content[0]:
            self.content.trim_start()

    @property
    def text(self) -> str:
        return textwrap.dedent("\n".join(self.content.data)).rstrip()

    @property
    def last_line(self) -> int:
        """The line on disk where its content ends."""
        filled = (number for _, number, text in reversed(list(self.content.xitems())) if text)
        return next(filled, self.line - 1) + 1

    def __str__(self) -> str:
        return " ".join(f"line {self.line}: {self.name} {self.argument}".split())


def _options(lines: Sequence[str], start: int, end: int) -> tuple[dict[str, str], int]:
    """The options among those lines, and where they stop."""
    options: dict[str, str] = {}
    name = ""
    for number in range(start, end):
        if option := _OPTION.fullmatch(lines[number]):
            name = option[1].lower()
            options[name] = option[2] or ""
        elif lines[number].startswith(" "):
            options[name] = f"{options[name]} {lines[number].strip()}".strip()
        else:
            return options, number
    return options, end
