"""Writing code as Markdown."""

import re


def code_block(code: str, language: str = "") -> str:
    """A fenced block, whose fence is longer than any in the code."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def code_span(code: str) -> str:
    """Code within a line, between more backticks than it has in a row."""
    ticks = "`" * (max(map(len, re.findall("`+", code)), default=0) + 1)
    return f"{ticks} {code} {ticks}" if "`" in code else f"`{code}`"
