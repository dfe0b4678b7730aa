"""What code says that no docstring does: its messages, settings, constants and defaults."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import count, islice

from docmux.symbols.language import Language
from docmux.symbols.statements import MAX_COMMENT_LINES, MAX_CONDITIONS, MAX_LINE, Fact, Lines

MAX_VALUE = 100
MAX_HELPERS = 20
"""Of one file. Finding the caller of each takes a pass over it."""

_PRIVATE = re.compile(r"(?>(?:[\w:]++\.)*)_[a-z]\w*")
_SET = re.compile(r"(?>(?:(?:pub|export|const|static|var|let)\S* )*)(\w+)")


def facts_in(language: Language, text: str) -> list[Fact]:
    lines = Lines(language, text)
    facts: list[Fact] = []
    row = position = 0
    helpers = count()
    for found in re.finditer(language.facts, text, re.M | re.X) if language.facts else ():
        if found.lastgroup:
            end = found.end(found.lastgroup) - 1
            row += text.count("\n", position, end)
            position = end
            if not (facts and row < facts[-1].last_line) and len(lines.lines[row]) <= MAX_LINE:
                fact = lines.fact_at(row, found.lastgroup.rstrip("_"))
                # A private helper that only words an error tells nothing of when it happens.
                is_bare = (
                    fact.kind == "message" and fact.text == fact.statement and _PRIVATE.fullmatch(fact.inside)
                )
                if is_bare and next(helpers) < MAX_HELPERS:
                    fact = replace(fact, text=fact.text + _calling(lines, text, fact.inside))
                facts.append(fact)
                facts[-2:] = _joined_defaults(facts[-2:])
    constants = {
        name[1]: each for each in facts if each.kind == "constant" and (name := _SET.match(each.statement))
    }
    return [_with_values(each, constants) if each.kind == "default" else each for each in facts]


def _with_values(fact: Fact, constants: Mapping[str, Fact]) -> Fact:
    """A default that is only a constant's name is no answer."""
    named = (constants[word].statement for word in re.findall(r"\w+", fact.text) if word in constants)
    values = [each for each in dict.fromkeys(named) if len(each) <= MAX_VALUE][:MAX_CONDITIONS]
    return replace(fact, text="\n".join([fact.text, *values]))


def _calling(lines: Lines, text: str, function: str) -> str:
    """The first call of a function in its own file, if a condition leads to it."""
    for call in islice(re.finditer(rf"{re.split('[.:]', function)[-1]}\(", text), 2):
        row = text.count("\n", 0, call.start())
        caller = lines.fact_at(row, "")
        if caller.inside not in ("", function) and caller.text != caller.statement:
            return f"\nCalled in {caller.inside}:\n{caller.text}"
    return ""


def _joined_defaults(facts: list[Fact]) -> list[Fact]:
    """Defaults on neighbouring lines belong together, as a table's name and its schema do."""
    before, fact = facts[0], facts[-1]
    is_next = before.kind == fact.kind == "default" and fact.first_line == before.last_line + 1
    if not is_next or fact.last_line - before.first_line > MAX_COMMENT_LINES:
        return facts
    return [replace(before, last_line=fact.last_line, text=f"{before.text}\n{fact.statement}")]
