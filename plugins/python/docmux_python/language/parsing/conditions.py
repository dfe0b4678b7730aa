"""The branches of a file: what guards each statement, and whether a test of the version or the platform holds."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from tree_sitter import Node

from docmux_python.language.nodes import flat

Guards = tuple[str, ...]
"""Tests of `sys.version_info` or `sys.platform` as written, and these two marks."""
FOR_CHECKERS = "TYPE_CHECKING"
ON_FAILURE = "except"
MAX_GUARDS = 8

_BRANCHES = frozenset(
    {"block", "try_statement", "except_clause", "else_clause", "finally_clause", "with_statement", "ERROR"}
)
_ABOUT_THE_INTERPRETER = re.compile(r"\bsys\.(?:version_info|platform)\b")
_RUN_AS_SCRIPT = re.compile(r"""__name__\s*==\s*["']__main__""")
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


def statements_in(body: Node, guards: Guards = ()) -> Iterator[tuple[Node, Guards]]:
    """The statements of a body and of every branch in it, each with what guards it."""
    for child in body.named_children:
        kind = child.type
        if kind in _BRANCHES:
            yield from statements_in(child, (*guards, ON_FAILURE) if kind == "except_clause" else guards)
        elif kind == "if_statement":
            yield from _statements_in_if(child, guards)
        else:
            yield child, guards


def _statements_in_if(statement: Node, guards: Guards) -> Iterator[tuple[Node, Guards]]:
    for branch in (statement, *statement.children_by_field_name("alternative")):
        test = flat(branch.child_by_field_name("condition"))
        body = branch.child_by_field_name("consequence") or branch.child_by_field_name("body")
        if_true, if_false = _guards_from(test)
        if body and not _RUN_AS_SCRIPT.search(test):
            yield from statements_in(body, guards + if_true)
        if len(guards) < MAX_GUARDS:
            guards += if_false


def _guards_from(test: str) -> tuple[Guards, Guards]:
    """What a test adds to the guards of its own branch, and to those of the later ones."""
    if _ABOUT_THE_INTERPRETER.search(test):
        return (test,), (f"not ({test})",)
    # `not TYPE_CHECKING` counts too: what it hides is mostly a fallback for what subclasses declare.
    return (FOR_CHECKERS,) if test.endswith(FOR_CHECKERS) else (), ()


@lru_cache(maxsize=1024)
def holds(test: str, version: tuple[int, ...], platform: str) -> bool | None:
    """Whether a test is true of a version and a platform. None if that cannot be told."""

    def truth(node: ast.expr) -> bool | None:
        match node:
            case ast.BoolOp(op, values):
                results, decisive = list(map(truth, values)), isinstance(op, ast.Or)
                return decisive if decisive in results else None if None in results else not decisive
            case ast.UnaryOp(ast.Not(), operand):
                return None if (result := truth(operand)) is None else not result
            case ast.Compare(left, [op], [right]) if type(op) in _COMPARISONS:
                known = {
                    "sys.version_info": version,
                    "sys.version_info[:2]": version[:2],
                    "sys.platform": platform,
                }
                if value := known.get(ast.unparse(left)):
                    return _COMPARISONS[type(op)](value, ast.literal_eval(right))
        return None

    try:
        return truth(ast.parse(test, mode="eval").body)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
