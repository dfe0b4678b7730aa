"""Markdown as a format: what site generators would put into a page before they render it."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

from pydantic import Field

from docmux.errors import DocmuxError
from docmux.formats import directives, selections
from docmux.formats.expansion import Expansion
from docmux.formats.format import Conversion, Format
from docmux.formats.lookup import find_beside, find_in_site
from docmux.inputs.models import LenientModel, validate
from docmux.inputs.yaml import load_yaml
from docmux.markdown.fences import code_block
from docmux.markdown.frontmatter import read_front_matter
from docmux.markdown.outline import Outline
from docmux.sources.document import Document
from docmux.sources.globs import MARKDOWN_SUFFIXES

_MYST_OPTION = re.compile(r"^[ \t>]*+:?([a-z-]++):[ \t]*+(.*)", re.M)
_LIQUID_OPTION = re.compile(r"""\b(start|end)=(?:"([^"]*+)"|'([^']*+)')""")


def is_plain(text: str) -> bool:
    """Whether `text` is sure to need no conversion. Every Markdown file is asked, so it must be quick."""
    return not directives.find_directives(text)


def _convert(conversion: Conversion) -> Document:
    return _Page(conversion).document(conversion.read_text(conversion.path))


MARKDOWN = Format("markdown", MARKDOWN_SUFFIXES, _convert)


class _Page(Expansion):
    def __init__(self, conversion: Conversion) -> None:
        super().__init__(conversion.path)
        self._conversion = conversion
        self._read = cache(conversion.read_text)
        self._beside = cache(partial(find_beside, conversion))
        self._in_site = cache(lambda name: find_in_site(conversion, name, conversion.path))
        self._code_edges = cache(lambda text: list(directives.code_edges(text)))
        self._headings = cache(_headings)
        self._actions = {
            directives.SNIPPET.pattern: self._snippets,
            directives.MDX_INCLUDE.pattern: self._mdx_include,
            directives.FASTAPI.pattern: self._fastapi,
            directives.VITEPRESS_INCLUDE.pattern: self._vitepress_include,
            directives.VITEPRESS_CODE.pattern: self._vitepress_code,
            directives.MYST.pattern: self._myst,
            directives.EVAL_RST.pattern: self._eval_rst,
            directives.LIQUID.pattern: self._liquid,
            directives.PLACEHOLDER.pattern: self._placeholder,
        }

    def directives(self, text: str) -> Iterable[re.Match[str]]:
        return directives.find_directives(text)

    def carry_out(self, directive: re.Match[str], path: str) -> str | None:
        text = self._actions[directive.re](directive, path)
        if text is None:
            return None
        indent = directive.groupdict().get("indent", "")
        return "\n".join(indent + line if line else indent.rstrip() for line in text.strip("\n").split("\n"))

    def _part(self, file: str, choose: Callable[..., str], *wanted: Any) -> str:
        """What `choose` takes from a file, with its own directives carried out."""
        part = repr(wanted) if any(wanted) else ""
        return self.include(file, part, lambda: choose(self._read(file), *wanted))

    def _level_at(self, directive: re.Match[str]) -> int:
        """The level of the heading above a directive."""
        starts, levels = self._headings(directive.string)
        return levels[bisect_right(starts, directive.start()) - 1]

    def _snippets(self, directive: re.Match[str], path: str) -> str:
        texts = []
        for line in (directive["one"] or directive["many"]).splitlines():
            entry = line.strip(" \t>")
            if entry and not entry.startswith(";"):
                # The colon of a URL starts no part.
                name, _, part = (entry, "", "") if "://" in entry else entry.partition(":")
                texts.append(self._part(self._in_site(name), selections.snippet, part).strip("\n"))
            elif not entry:
                texts.append("")
        return "\n".join(texts)

    def _mdx_include(self, directive: re.Match[str], path: str) -> str:
        return self._part(self._in_site(directive["file"]), _lines, directive["lines"] or "")

    def _fastapi(self, directive: re.Match[str], path: str) -> str:
        file = self._in_site(directive["file"])
        text = self._read(file)
        if lines := re.search(r"\bln\[(.*?)\]", directive["options"]):
            text = selections.numbered(text, lines[1], ":")
        return _fenced(text, file)

    def _vitepress_include(self, directive: re.Match[str], path: str) -> str | None:
        try:
            file = self._beside(directive["file"].strip(), path)
        except DocmuxError:
            # In code, one that names no file is an example of the syntax.
            if bisect_right(self._code_edges(directive.string), directive.start()) % 2:
                return None
            raise
        return self._part(file, _vitepress_part, directive["region"] or "", directive["lines"] or "")

    def _vitepress_code(self, directive: re.Match[str], path: str) -> str:
        file = self._beside(directive["file"], path)
        text = self._read(file)
        if directive["region"]:
            text = selections.region(text, directive["region"])
        return _fenced(text, file, directive["language"])

    def _myst(self, directive: re.Match[str], path: str) -> str:
        file = self._beside(directive["file"].strip(), path)
        options = {key: _unquoted(value) for key, value in _MYST_OPTION.findall(directive["options"])}
        if directive["literal"] or "literal" in options or "code" in options:
            text = selections.included_part(self._read(file), options, whole_lines=True)
            return _fenced(text, file, options.get("language") or options.get("code"))
        return self._part(file, _myst_part, options)

    def _eval_rst(self, directive: re.Match[str], path: str) -> str:
        body = "\n".join(line[len(directive["indent"]) :] for line in directive["body"].split("\n"))
        document = self._conversion.embed("rst", body, self._level_at(directive))
        for problem in document.problems:
            self.report(problem)
        return document.text

    def _liquid(self, directive: re.Match[str], path: str) -> str:
        name = directive["file"]
        file = self._beside(name, path) if name.startswith(".") else self._in_site(name)
        keys = {"start": "start-after", "end": "end-before"}
        found = _LIQUID_OPTION.findall(directive["options"])
        return self._part(file, _myst_part, {keys[key]: double or single for key, double, single in found})

    def _placeholder(self, directive: re.Match[str], path: str) -> str:
        options = _mkdocstrings_options(directive["options"])
        level = options.heading_level or self._level_at(directive) + 1
        members: list[str] | None = None if options.members else []
        if isinstance(options.members, list):
            members = options.members
        return self._conversion.describe(directive["name"], min(level, 6), members)


def _headings(text: str) -> tuple[list[int], list[int]]:
    """The offset and level of each heading, after one of level 1 that is assumed at the top."""
    outline = Outline(text)
    found = [block for block in outline.blocks if block.level]
    return [0, *(outline.offsets[block.start] for block in found)], [1, *(block.level for block in found)]


class _Options(LenientModel):
    heading_level: int = Field(default=0, ge=0)
    members: bool | list[str] | str = Field(default=True, union_mode="left_to_right")


def _mkdocstrings_options(text: str) -> _Options:
    # mkautodoc has the same placeholder, with flags such as `:members:` under it.
    data = None if text.lstrip().startswith(":") else load_yaml(text.encode())
    return validate(_Options, data.get("options") or {}) if isinstance(data, dict) else _Options()


def _lines(text: str, ranges: str) -> str:
    return selections.numbered(text, ranges, "-") if ranges else text


def _vitepress_part(text: str, region: str, lines: str) -> str:
    if region:
        text = selections.region_or_section(text, region)
    return _lines(text, lines.replace(",", "-")) if region or lines else _without_front_matter(text)


def _myst_part(text: str, options: dict[str, str]) -> str:
    return _without_front_matter(selections.included_part(text, options))


def _without_front_matter(text: str) -> str:
    return "\n".join(text.split("\n")[read_front_matter(text).lines :])


def _unquoted(value: str) -> str:
    value = value.strip()
    return value[1:-1] if value[:1] + value[-1:] in ('""', "''") else value


def _fenced(code: str, file: str, language: str | None = None) -> str:
    return code_block(code.strip("\n"), language or posixpath.splitext(file)[1][1:])
