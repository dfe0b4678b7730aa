"""The parts of a file that an include can ask for. Each raises `DocmuxError` if the file has no such part."""

import ast
import re
import textwrap
import warnings
from collections.abc import Callable, Mapping

from docmux.errors import DocmuxError
from docmux.markdown.model import Section
from docmux.markdown.outline import Outline

_SNIPPET_MARK = re.compile(r"-8<-++[ \t]++\[[ \t]*+(start|end)[ \t]*+:[ \t]*+([\w-]++)[ \t]*+\]")
_REGION_MARK = re.compile(r"^\W*+(?:pragma )?(?:(region)|end ?region)\b *+([\w-]*+)", re.I)


def numbered(text: str, ranges: str, dash: str) -> str:
    """The lines in ranges with commas between them, such as `1-3,7,9-`. They count from 1."""
    lines = text.removesuffix("\n").split("\n")
    chosen: list[str] = []
    for each in filter(None, ranges.replace(" ", "").split(",")[:100]):
        found = re.fullmatch(rf"(\d{{0,9}})({dash}?)(\d{{0,9}})", each)
        if not found:
            raise DocmuxError(f"{each[:40]!r} is not a range of lines; write it as 1{dash}5")
        first, last = found[1], found[3] if found[2] else found[1]
        chosen += lines[max(int(first or 1) - 1, 0) : int(last) if last else None]
    if not chosen:
        raise DocmuxError(f"the file has only {len(lines)} lines; correct the range")
    return "\n".join(chosen)


def snippet(text: str, part: str) -> str:
    """PyMdown's `name`, `start:end` or `start`, which runs to the end. Its marks are never shown."""
    if part[:1].isalpha():
        text = _marked(text, part, _SNIPPET_MARK, lambda mark: mark[1] == "start")
    elif part:
        text = numbered(text, ",".join(each if ":" in each else f"{each}:" for each in part.split(",")), ":")
    return "\n".join(line for line in text.split("\n") if not _SNIPPET_MARK.search(line))


def region(text: str, name: str) -> str:
    """What `#region name` and `#endregion` enclose."""
    return textwrap.dedent(_marked(text, name, _REGION_MARK, lambda mark: bool(mark[1])))


def region_or_section(text: str, name: str) -> str:
    """A region of Markdown, or else what lies under the heading that has that id."""
    outline = Outline(text)
    section = None if f"region {name}" in text else outline.find(name)
    if isinstance(section, Section):
        return outline.slice(section.blocks[0].end, section.tree_end).strip("\n")
    return region(text, name)


def _marked(text: str, name: str, pattern: re.Pattern[str], opens: Callable[[re.Match[str]], bool]) -> str:
    chosen: list[str] | None = None
    for line in text.split("\n"):
        mark = pattern.search(line)
        if chosen is None:
            if mark and opens(mark) and mark[2] == name:
                chosen = []
        elif not mark:
            chosen.append(line)
        elif not opens(mark) and mark[2] in (name, ""):
            break
    if chosen is None:
        raise DocmuxError(f"the file has no part named {name!r}; mark it, or correct the name")
    return "\n".join(chosen)


def included_part(text: str, options: Mapping[str, str], whole_lines: bool = False) -> str:
    """The part of a file that the options of Sphinx's `include` or `literalinclude` choose.

    `include` cuts at a mark itself. With `whole_lines`, as in `literalinclude`, the mark's line goes with it.
    """
    if name := options.get("pyobject"):
        text = _definition(text, name)
    start, end = _number(options, "start-line"), _number(options, "end-line")
    text = "\n".join(text.removesuffix("\n").split("\n")[start:end])
    if mark := options.get("start-at"):
        text = text[text.rfind("\n", 0, _place(text, mark)) + 1 :]
    elif mark := options.get("start-after"):
        rest = text[_place(text, mark) + len(mark) :]
        text = rest.partition("\n")[2] if whole_lines else rest
    if mark := options.get("end-at"):
        place = _place(text, mark)
        text = text[:place] + text[place:].partition("\n")[0]
    elif (mark := options.get("end-before")) and whole_lines:
        # Sphinx always keeps the first line.
        first, newline, rest = text.partition("\n")
        text = first + (newline + rest[: _place(rest, mark)]).rpartition("\n")[0]
    elif mark:
        text = text[: _place(text, mark)]
    if ranges := options.get("lines"):
        text = numbered(text, ranges, "-")
    if "dedent" in options:
        text = textwrap.dedent(text)
    return "\n".join(filter(None, [options.get("prepend"), text, options.get("append")]))


def _number(options: Mapping[str, str], name: str) -> int | None:
    try:
        return int(options[name]) if name in options else None
    except ValueError:
        raise DocmuxError("start-line and end-line take whole numbers") from None


def _place(text: str, mark: str) -> int:
    if mark not in text:
        raise DocmuxError(f"the file does not hold {mark[:80]!r}; correct the mark")
    return text.index(mark)


def _definition(text: str, name: str) -> str:
    """The source of a Python class or function, by its dotted name. The file is parsed, never run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise DocmuxError("the file is not valid Python; correct it") from None
    for step in name.split("."):
        kinds = (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
        found = next((node for node in body if isinstance(node, kinds) and node.name == step), None)
        if not found:
            raise DocmuxError(f"the file does not define {name[:80]!r}; correct the name")
        body = found.body
        first, last = min(node.lineno for node in [found, *found.decorator_list]), found.end_lineno
    return "\n".join(text.split("\n")[first - 1 : last])
