"""Markdown that stays inside its section, whatever a docstring or comment holds."""

import re
from textwrap import dedent

from docmux.errors import DocmuxError
from docmux.markdown.blocks import parse_blocks
from docmux.markdown.fences import code_block

FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,}(?!~*\s*$)|~{3}(?!~))\s*(.*)")
CODE_SPAN = r"(?<!`)(?P<ticks>`++)(?P<code>(?>(?:[^`]|(?!(?P=ticks)(?!`))`++){1,2000}))(?P=ticks)(?!`)"

_HEADING = re.compile(r"^([ >]*(?:[-*+] +)?)#{1,6}(?: +(.*?)[ #]*)?$", re.M)
_UNDERLINE = re.compile(r"^[ >]*(?:=+|-+) *$", re.M)
_SPAN_OR_TAG = re.compile(rf"{CODE_SPAN}|(?P<tag>(?<!\\)<(?=[A-Za-z/!?])(?!https?://))")


def read_fence(lines: list[str], start: int) -> tuple[str, int]:
    """The code block that opens at line `start`, closed even if it was not, and the line after it."""
    opening = FENCE.match(lines[start])
    assert opening
    closing = (row for row in range(start + 1, len(lines)) if lines[row].strip().startswith(opening[1]))
    end = next(closing, len(lines))
    language = re.match(r"[\w+#-]*", opening[2])
    code = dedent("\n".join(lines[start + 1 : end])).strip("\n")
    return code_block(code, language[0] if language else ""), end + 1


def tame(text: str) -> str:
    """Prose with its headings made bold, and with what looks like HTML, such as `<name>`, kept as text."""
    if "#" in text:
        text = _HEADING.sub(lambda found: f"{found[1]}**{found[2]}**" if found[2] else "", text)
    if "<" in text:
        text = _SPAN_OR_TAG.sub(lambda found: "\\<" if found["tag"] else found[0], text)
    return _UNDERLINE.sub("", text)


def item(label: str, text: str) -> str:
    """An item of a list. `text` may have several blocks."""
    separator = "\n" if text.startswith(("```", "- ", "* ")) else " "
    whole = f"{label}:{separator}{text}" if label and text else label or text
    return "- " + re.sub(r"\n(?=.)", "\n  ", whole)


def titled(title: str, text: str) -> str:
    starts_block = re.match(r"```|\*\*|(?:[-*+]|\d+[.)]) ", text)
    gap = "\n" if starts_block else " "
    return f"**{title}:**{gap}{text}" if text else f"**{title}:**"


def contained(markdown: str) -> str:
    """`markdown`, or the same as a code block if it would start a section or swallow the next one."""
    if "```" not in markdown and "~~~" not in markdown and "#" not in markdown:
        return markdown
    lines = [*markdown.split("\n"), "", "# next"]
    try:
        headings = [block.start for block in parse_blocks(lines) if block.kind == "heading"]
    except DocmuxError:
        headings = []
    return markdown if headings == [len(lines) - 1] else code_block(markdown)
