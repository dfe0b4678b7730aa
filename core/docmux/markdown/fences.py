"""Writing code as Markdown."""

import re


def code_block(code: str, language: str = "") -> str:
    """A fenced block, whose fence is longer than any in the code."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", code))])
    return f"{fence}{language}\n{code}\n{fence}"
