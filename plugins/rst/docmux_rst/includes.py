"""The files that a page shows parts of. All are read through the path guard."""

import ast
import posixpath
import re
import textwrap
from pathlib import Path

from docutils.parsers import rst
from docutils.statemachine import StringList

from docmux import MAX_FILE_BYTES, Conversion, DocmuxError, Root
from docmux_rst.directive import Directive
from docmux_rst.lines import split_lines
from docmux_rst.pages import Pages
from docmux_rst.project import Project, parse_python

MAX_INCLUDES = 5_000

_RANGE = re.compile(r"\s*(\d{0,9})\s*(-?)\s*(\d{0,9})\s*")


class TooLargeError(DocmuxError):
    """Unlike a broken include, this costs the whole page."""


class Includes:
    def __init__(self, conversion: Conversion, project: Project, pages: Pages, problems: list[str]) -> None:
        self._conversion = conversion
        self._project = project
        self._pages = pages
        self._problems = problems
        self._count = self._size = 0

    def lines(self, node: Directive) -> StringList | None:
        """What replaces an `include`. None if it shows its file as code."""
        if {"literal", "code", "parser"} & set(node.options):
            return None
        # A line's source is the chain of includes that led to it.
        chain = str(node.source).split("\n")
        step = f"{self._path(node, node.argument)}\t{node.options}"
        if step in chain or step == f"{self._conversion.path}\t{{}}":
            self._problems.append(f"{node} is left out: it includes itself; break the circle")
            return StringList()
        text = self.text(node, node.argument) or ""
        return split_lines(f"\n{text}\n", "\n".join([*chain, step]), node.line)

    def text(self, node: Directive, name: str) -> str | None:
        """The part of the file `name` that a directive's options choose. None, and a problem, if that fails."""
        try:
            if name.startswith("<") and name.endswith(">"):
                text = Root(Path(rst.__file__).with_name("include")).read_text(name[1:-1])
            else:
                text = self._conversion.read_text(self._path(node, name))
            self._spend(len(text))
            if node.name == "literalinclude":
                return _literal_part(text, node.options)
            return _part(text, node.options)
        except TooLargeError:
            raise
        except DocmuxError as error:
            self._problems.append(f"{node} is left out: {error}")
            return None

    def _path(self, node: Directive, name: str) -> str:
        # Sphinx starts from the page, and docutils from the file that holds the directive.
        holder = str(node.source).rpartition("\n")[2].partition("\t")[0]
        folder = None if self._project.is_sphinx else posixpath.dirname(holder)
        return self._pages.locate(name.replace("\n", ""), folder)

    def _spend(self, size: int) -> None:
        self._count += 1
        self._size += size
        if self._count > MAX_INCLUDES or self._size > MAX_FILE_BYTES:
            limit = f"{MAX_INCLUDES:,} includes, or 50 MiB of them"
            raise TooLargeError(f"{self._conversion.path}: is over the limit of {limit}; split it")


def _part(text: str, options: dict[str, str]) -> str:
    """Docutils cuts at the marks themselves, and counts lines from 0."""
    try:
        start, end = (int(options[name]) if name in options else None for name in ("start-line", "end-line"))
    except ValueError:
        raise DocmuxError("start-line and end-line take whole numbers") from None
    text = "\n".join(text.removesuffix("\n").split("\n")[start:end])
    if mark := options.get("start-after"):
        text = text[_find(text, mark) + len(mark) :]
    if mark := options.get("end-before"):
        text = text[: _find(text, mark)]
    return text


def _literal_part(text: str, options: dict[str, str]) -> str:
    """Sphinx cuts at the lines that hold the marks, and counts from 1."""
    lines = text.removesuffix("\n").split("\n")
    if name := options.get("pyobject"):
        lines = lines[_definition(text, name)]
    if mark := options.get("start-at"):
        lines = lines[_line_with(lines, mark) :]
    elif mark := options.get("start-after"):
        lines = lines[_line_with(lines, mark) + 1 :]
    if mark := options.get("end-at"):
        lines = lines[: _line_with(lines, mark) + 1]
    elif mark := options.get("end-before"):
        lines = lines[: _line_with(lines[1:], mark) + 1]
    if ranges := options.get("lines"):
        chosen = sorted({n for each in ranges.split(",") for n in range(len(lines))[_range(each)]})
        lines = [lines[n] for n in chosen]
    text = "\n".join(lines)
    if "dedent" in options:
        text = textwrap.dedent(text)
    return "\n".join(filter(None, [options.get("prepend"), text, options.get("append")]))


def _find(text: str, mark: str) -> int:
    if mark not in text:
        raise DocmuxError(f"the file lacks the text {mark!r}; correct the option")
    return text.index(mark)


def _line_with(lines: list[str], mark: str) -> int:
    text = "\n".join(lines)
    return text.count("\n", 0, _find(text, mark))


def _range(written: str) -> slice:
    found = _RANGE.fullmatch(written)
    if not found or not (found[1] or found[3]):
        raise DocmuxError(f"{written!r} is no range of lines; write them as 1,3,5-10,20-")
    first = max(int(found[1] or 1), 1)
    if not found[2]:
        return slice(first - 1, first)
    return slice(first - 1, int(found[3]) if found[3] else None)


def _definition(text: str, name: str) -> slice:
    """The lines of a class or function, with its decorators."""
    body = parse_python(text).body
    for part in name.split("."):
        kinds = ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef
        found = next((each for each in body if isinstance(each, kinds) and each.name == part), None)
        if not found:
            raise DocmuxError(f"the file defines no {name}; correct the option")
        body = found.body
        lines = slice(min(each.lineno for each in [found, *found.decorator_list]) - 1, found.end_lineno)
    return lines
