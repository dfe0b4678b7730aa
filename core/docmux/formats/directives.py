"""The includes and placeholders of site generators, and where in a page they count."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Syntax:
    """One generator's way of writing a directive."""

    mark: str
    """Text that every use holds. The pattern is not tried on a page without it."""
    pattern: re.Pattern[str]
    in_code: bool = False
    """Whether it counts inside a fenced block too."""


def _line(pattern: str) -> re.Pattern[str]:
    """The pattern of a directive that has its lines to itself."""
    return re.compile(rf"^(?P<indent>[ \t>]*+){pattern}[ \t]*$", re.M | re.X)


SNIPPET = Syntax(
    "-8<-",
    _line(
        r"""-++8<-++(?:[ \t]++(?P<quote>["'])(?P<one>[^"'\n]++)(?P=quote)
        | [ \t]*+\n(?P<many>(?>(?:(?![ \t>]*+-++8<).*+\n){1,200}))[ \t>]*+-++8<-++)"""
    ),
    in_code=True,
)
"""PyMdown's snippets."""
MDX_INCLUDE = Syntax(
    "{!", _line(r"\{![>+-]?\ *+(?P<file>[^\s!\[]++)\ *+(?:\[ln:(?P<lines>[\d,-]++)\]\ *+)?!\}"), in_code=True
)
"""markdown-include and mdx_include."""
FASTAPI = Syntax("{* ", _line(r"\{\*\ ++(?P<file>\S++)(?P<options>(?>(?:\ ++\w++\[[^\]\n]*+\])*))\ ++\*\}"))
"""markdown-include-variants."""
VITEPRESS_INCLUDE = Syntax(
    "@include:",
    re.compile(
        r"(?<!`)<!--\s*+@include:\s*+(?P<file>[^#{<>\n]{1,500}?)(?:#(?P<region>[\w-]++))?"
        r"(?:\{(?P<lines>\d*+,\d*+)\})?\s*+-->"
    ),
    in_code=True,
)
VITEPRESS_CODE = Syntax(
    "<<< ",
    _line(
        r"""<<<\ ++(?P<file>[^\s\#{\[<]*\.[^\s\#{\[]++)(?:\#(?P<region>[\w-]++))?
        \ *+(?:\{[\d,\ -]*+(?P<language>[\w+\#]*+)[^}\n]*+\})?(?:\ *+\[[^\]\n]*+\])?"""
    ),
)
MYST = Syntax(
    "include}",
    _line(
        r"""(?P<fence>`{3,}+|:{3,}+)\{(?P<literal>literal)?include\}\ ++(?P<file>.++)\n
        (?P<options>(?>(?:(?![ \t>]*+(?P=fence)).*+\n){0,30}))[ \t>]*+(?P=fence)"""
    ),
)
EVAL_RST = Syntax(
    "{eval-rst}",
    _line(
        r"""(?P<fence>`{3,}+|~{3,}+|:{3,}+)\ *+\{eval-rst\}[ \t]*+\n
        (?P<body>(?>(?:(?![ \t>]*+(?:(?P=fence)|[`~:]{3,}+\ *+\{eval-rst)).*+\n)*))[ \t>]*+(?P=fence)[`~:]*+"""
    ),
)
"""MyST's reStructuredText."""
LIQUID = Syntax(
    "{%",
    _line(
        r"""\{%-?\s*+(?:include-markdown|include_relative)\s++["']?(?P<file>[^\s"'{]++)["']?
        (?P<options>[^%]{0,1000}+)%\}"""
    ),
)
"""MkDocs' include-markdown and Jekyll."""
PLACEHOLDER = Syntax(
    "::: ", _line(r":::\ ++(?P<name>[^\W\d][\w.]*+)\ *+(?P<options>(?>(?:\n(?P=indent)[ \t]++\S.*+)*))")
)
"""mkdocstrings."""
SYNTAXES = (
    SNIPPET,
    MDX_INCLUDE,
    FASTAPI,
    VITEPRESS_INCLUDE,
    VITEPRESS_CODE,
    MYST,
    EVAL_RST,
    LIQUID,
    PLACEHOLDER,
)

# Every syntax has one of these. A search for a pattern that starts with one fixed character is very quick.
_HINTS = tuple(
    map(re.compile, [r"\{(?:[!*%]|include|literal|eval-rst)", r"<(?:-|<< |!--\s*+@include)", ":(?=:: )"])
)
_FENCE = re.compile(r"^[ \t>]*+(?:(?:[-*+]|\d++\.) ++)?(`{3,}+(?=[^`\n]*+$)|~{3,}+)(.*)", re.M)
_CONTAINER_END = re.compile(r"^[ \t>]*+:::++[ \t]*+$", re.M)


def find_directives(text: str) -> list[re.Match[str]]:
    if not any(hint.search(text) for hint in _HINTS):
        return []
    found = [
        (directive, syntax)
        for syntax in SYNTAXES
        if syntax.mark in text
        for directive in syntax.pattern.finditer(text)
    ]
    if not found:
        return []
    edges = list(code_edges(text))
    has_containers = _CONTAINER_END.search(text)
    directives: list[re.Match[str]] = []
    for directive, syntax in sorted(found, key=lambda each: each[0].start()):
        is_example = not syntax.in_code and bisect_right(edges, directive.start()) % 2 == 1
        # `::: tip` opens a container, which something closes. A module's name has no such end.
        is_container = syntax is PLACEHOLDER and has_containers and "." not in directive["name"]
        overlaps = directives and directive.start() < directives[-1].end()
        if not (is_example or is_container or overlaps):
            directives.append(directive)
    return directives


def code_edges(text: str) -> Iterator[int]:
    """The offsets at which the content of fenced blocks starts and ends, in turn."""
    opening = ""
    directives: list[str] = []
    for fence in _FENCE.finditer(text):
        marks, info = fence[1], fence[2].strip()
        if opening:
            if marks.startswith(opening) and not info:
                opening = ""
                yield fence.start()
        elif directives and marks.startswith(directives[-1]) and not info:
            directives.pop()
        elif re.match(r"\{(?!code|eval)[a-z]", info):
            # A MyST directive holds Markdown.
            directives.append(marks)
        else:
            opening = marks
            yield fence.end()
