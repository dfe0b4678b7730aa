"""Parsing a file without the bodies of its functions. They are most of its code, and they define no symbols."""

import re

from tree_sitter import Node

from docmux_python.language.nodes import tree_of
from docmux_python.language.parsing.deprecations import may_warn

_PARTS = {
    b"string": rb"""
          \"\"\" (?>(?:[^"\\]++|\\(?s:.)|"(?!""))*) (?:\"\"\")?  |  " (?>(?:[^"\\\n]++|\\(?s:.))*) "?
        | '''    (?>(?:[^'\\]++|\\(?s:.)|'(?!''))*) (?:''')?     |  ' (?>(?:[^'\\\n]++|\\(?s:.))*) '?
    """,
    b"comment": rb"\#.*+",
    # A break that leads, past blank lines and comments, to a line that is still in the function.
    b"next_line": rb"\n (?>(?:[ \t]*+(?:\#.*+)?\n)*) (?P=margin) (?=[ \t)\]])",
}
_FUNCTION = re.compile(
    rb"""
    # These are matched so that no `def` is sought inside them.
      %(string)s | %(comment)s
    # The signature. A constructor's body is needed, since it sets attributes.
    | \n (?P<margin>[ \t]{0,40}+) (?:async\ )?def\ (?!__init__\b)
      (?>(?: [^"'\#\n:]++ | :(?![ \t]*+[\#\n]) | %(string)s | %(comment)s | %(next_line)s )*)
      :[ \t]*+ (?:%(comment)s)? %(next_line)s [ \t]++
    # The docstring, and then the code. Whatever else starts with a quote or a bracket may be a docstring too.
      (?>(?: [rRuU]?(?:%(string)s) %(next_line)s [ \t]++ )?)
      (?P<code> (?![rRuUfFbB]{0,2}["'(]) (?>(?: [^"'\#\n]++ | %(string)s | %(comment)s | %(next_line)s )+) )
    """
    % _PARTS,
    re.X,
)
_OPENING, _CLOSING = b'-"""', b'"""'
"""The sign keeps the string from being taken for a docstring."""
_TO_SPACES = bytes(each if each == ord("\n") else ord(" ") for each in range(256))


def outline_of(source: bytes) -> Node:
    """Its tree, in which a blank string may stand for a function's code. Every node keeps its offsets and lines."""
    pieces, position = [], 0
    for found in _FUNCTION.finditer(source):
        code = found["code"]
        if code and _has_room(code) and not may_warn(code):
            blank = code[len(_OPENING) : -len(_CLOSING)].translate(_TO_SPACES)
            pieces += [source[position : found.start("code")], _OPENING, blank, _CLOSING]
            position = found.end()
    tree = tree_of(b"".join([*pieces, source[position:]]))
    # The pattern goes by indentation, which a line inside brackets is free to ignore.
    return tree_of(source) if tree.has_error and pieces else tree


def _has_room(code: bytes) -> bool:
    """Whether the string's quotes fit on its first and last lines."""
    ends = code[: len(_OPENING)] + code[-len(_CLOSING) :]
    return len(code) >= len(_OPENING + _CLOSING) and b"\n" not in ends
