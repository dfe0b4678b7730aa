"""Cython as the Python that declares the same names, line for line. Bodies and what only C can reach are left out."""

import re
from collections.abc import Iterator

_STRING = "|".join(
    [rf"{mark * 3}(?s:\\.|[^\\])*?(?:{mark * 3}|\Z)" for mark in "\"'"]
    + [rf"{mark}(?>(?:\\.|[^{mark}\\\n])*){mark}?" for mark in "\"'"]
)
_TOKEN = re.compile(rf"{_STRING}|#.*|\\\n|[\n,()\[\]{{}}]")
_DOCSTRING = re.compile(r"""[rRuU]?["']""")
_CLASS = re.compile(r"(?>(?:(?:cdef|public|api|final) )*)class (\w++) ?(\([^()]*+\))?")
_FUNCTION = re.compile(r"(async def|def|cpdef) (?:[\w.*\[\], :]{0,200}?[ *])??(\w++) ?\(")
_ATTRIBUTE = re.compile(r"cdef (?:readonly|public) (?:(.{0,200}?) )??(\w++(?>(?:, \w++)*))$|property (\w++):")
_INCLUDE = re.compile(r"""include ["'](\w++)\.pxi["']""")
_PLAIN = re.compile(r"@|[\w.]++ ?=|(?:import|from [\w.]++ import) ")
_TYPED = re.compile(r"([\w. ]{1,100}?(?:\[[^\]]{0,100}\])?)[ *]++(\w++) ?(=.*)?", re.S)


def as_python(source: str) -> str:
    """A line may come out empty, but none moves."""
    written: list[str] = []
    skipped_from: int | None = None
    opened = is_decorated = False
    for statement in _statements(source):
        code = statement.lstrip(" \t")
        margin, python = statement[: len(statement) - len(code)], ""
        if code.strip():
            if skipped_from is not None and len(margin) <= skipped_from:
                skipped_from = None
            if _DOCSTRING.match(code) and (opened or skipped_from is None):
                python = code
            elif opened and skipped_from is not None:
                python = "pass"
            elif skipped_from is None:
                python = _declaration(code)
                skipped_from = None if python.startswith("class ") else len(margin)
                # A class whose first line is left out would have no body, and a decorator nothing to decorate.
                python = python or ("def _(): pass" if opened or is_decorated else "")
            is_decorated = python.startswith("@")
            opened = python.endswith(":") and not _DOCSTRING.match(python)
        written.append(
            (margin + python if python else "") + "\n" * (statement.count("\n") - python.count("\n"))
        )
    return "\n".join(written)


def _statements(source: str) -> Iterator[str]:
    """Its logical lines, without comments."""
    pieces, position, depth = [], 0, 0
    for token in _TOKEN.finditer(source):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0][0] == "#" or (token[0] == "\n" and depth <= 0):
            pieces.append(source[position : token.start()])
            position = token.end()
            if token[0] == "\n":
                yield "".join(pieces).rstrip(" \t")
                pieces, depth = [], 0
    yield "".join([*pieces, source[position:]])


def _declaration(code: str) -> str:
    ending = ":" if code.endswith(":") else ": pass"
    if found := _CLASS.match(code):
        return f"class {found[1]}{found[2] or ''}{ending}"
    if found := _FUNCTION.match(code):
        keyword = found[1].replace("cpdef", "def")
        return f"{keyword} {found[2]}({', '.join(map(_parameter, _arguments(code[found.end() :])))}){ending}"
    if found := _ATTRIBUTE.match(code):
        return "; ".join(f"{name}: {_type(found[1])}" for name in (found[2] or found[3]).split(", "))
    if found := _INCLUDE.match(code):
        return f"from .{found[1]} import *"
    # A cast or an address is not Python.
    return code if _PLAIN.match(code) and not re.search(r"[=(,] ?[<&]", code) else ""


def _arguments(code: str) -> Iterator[str]:
    """Those up to the bracket that closes them."""
    start, depth = 0, 0
    for token in _TOKEN.finditer(code):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0 or (token[0] == "," and not depth):
            yield code[start : token.start()].strip()
            start = token.end()
        if depth < 0:
            return


def _parameter(written: str) -> str:
    written = re.sub(r" (?:not|or) None\b", "", written)
    found = _TYPED.fullmatch(written)
    return f"{found[2]}: {_type(found[1])}{found[3] or ''}" if found else written


def _type(written: str | None) -> str:
    words = re.findall(r"[\w.]+", (written or "").partition("[")[0])
    return {"bint": "bool"}.get(words[-1], words[-1]) if words else "object"
