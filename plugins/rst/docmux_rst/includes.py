"""The files that a page shows parts of. All are read through the path guard."""

import posixpath
from pathlib import Path

from docutils.parsers import rst
from docutils.statemachine import StringList

from docmux import MAX_FILE_BYTES, Conversion, DocmuxError, Root, included_part
from docmux_rst.directive import Directive
from docmux_rst.lines import split_lines
from docmux_rst.pages import Pages
from docmux_rst.project import SphinxProject

MAX_INCLUDES = 5_000


class TooLargeError(DocmuxError):
    """A page includes too much. Unlike a broken include, this fails the whole page."""


class Includes:
    def __init__(
        self, conversion: Conversion, project: SphinxProject, pages: Pages, problems: list[str]
    ) -> None:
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
            self._count_include(len(text))
            return included_part(text, node.options, whole_lines=node.name == "literalinclude")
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

    def _count_include(self, size: int) -> None:
        self._count += 1
        self._size += size
        if self._count > MAX_INCLUDES or self._size > MAX_FILE_BYTES:
            limit = f"{MAX_INCLUDES:,} includes, or 50 MiB of them"
            raise TooLargeError(f"{self._conversion.path}: is over the limit of {limit}; split it")
