"""The part of Go's template language that prompts may use. A value is never read as template text."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from docmux import DocmuxError

MAX_DEPTH = 50

Values = Mapping[str, str]
Expression = Callable[[Values], str | bool]
Render = Callable[[Values], str]

_STRING = r'"(?>(?:[^"\\\n]++|\\.)*)"|`[^`]*+`'
_ACTION = re.compile(rf'\{{\{{(?>(-\s)?)(?:/\*.*?\*/|((?:{_STRING}|[^"`])*?))(\s-)?\}}\}}', re.S)
_TOKEN = re.compile(rf"{_STRING}|[()]|[^\s()]+")
_ESCAPES = re.compile(r'"(?:[^\\]|\\(?:[abfnrtv\\"]|x\w\w|[0-3][0-7]{2}|u\w{4}|U\w{8}))*"')
_SPACE = " \t\r\n"

# Each function's fewest and most operands. `and` and `or` give one of theirs, as in Go.
_FUNCTIONS: dict[str, tuple[int, float, Callable[[list[str | bool]], str | bool]]] = {
    "eq": (2, float("inf"), lambda values: values[0] in values[1:]),
    "ne": (2, 2, lambda values: values[0] != values[1]),
    "not": (1, 1, lambda values: not values[0]),
    "and": (1, float("inf"), lambda values: next((each for each in values if not each), values[-1])),
    "or": (1, float("inf"), lambda values: next((each for each in values if each), values[-1])),
}


def compile_template(text: str) -> Render:
    render, stop = _sequence(_split(text), 0)
    if stop:
        raise DocmuxError(f"template: {{{{{stop[0]}}}}} has no {{{{if}}}}; remove it")
    return render


def _split(text: str) -> Iterator[str | list[str]]:
    """Plain text, and the tokens of each action."""
    position, trim = 0, False
    while True:
        start = text.find("{{", position)
        plain = text[position : start if start >= 0 else None]
        plain = plain.lstrip(_SPACE) if trim else plain
        if start < 0:
            yield plain
            return
        action = _ACTION.match(text, start)
        if not action:
            raise DocmuxError("template: an action or a string is not closed; close it")
        yield plain.rstrip(_SPACE) if action[1] else plain
        if action[2] is not None:
            yield _TOKEN.findall(action[2])
        position, trim = action.end(), bool(action[3])


def _sequence(items: Iterator[str | list[str]], depth: int) -> tuple[Render, list[str]]:
    """Compile up to the end, or up to an `else` or `end`, whose tokens are returned."""
    parts: list[Expression] = []
    stop: list[str] = []
    for item in items:
        if isinstance(item, str):
            parts.append(_constant(item))
        elif item[:1] in (["else"], ["end"]):
            stop = item
            break
        else:
            parts.append(
                _conditional(item, items, depth + 1) if item[:1] == ["if"] else _command(iter(item), 0)
            )
    return lambda values: "".join(_printed(part(values)) for part in parts), stop


def _conditional(tokens: list[str], items: Iterator[str | list[str]], depth: int) -> Render:
    _check_depth(depth)
    branches: list[tuple[Expression, Render]] = []
    stop = ["else", *tokens]
    while stop[:2] == ["else", "if"]:
        condition = _command(iter(stop[2:]), 0)
        body, stop = _sequence(items, depth)
        branches.append((condition, body))
    if stop == ["else"]:
        body, stop = _sequence(items, depth)
        branches.append((lambda _: True, body))
    if stop != ["end"]:
        raise DocmuxError("template: an {{if}} is not closed by a plain {{end}}; add one")
    return lambda values: next((body(values) for condition, body in branches if condition(values)), "")


def _command(tokens: Iterator[str], depth: int) -> Expression:
    """One operand, or a function with its operands; inside brackets if `depth` is not 0."""
    _check_depth(depth)
    name = ""
    operands: list[Expression] = []
    closed = False
    for token in tokens:
        if closed := token == ")":
            break
        if token in _FUNCTIONS and not (name or operands):
            name = token
        else:
            operands.append(_command(tokens, depth + 1) if token == "(" else _operand(token))
    if closed != bool(depth):
        raise DocmuxError("template: the brackets do not match; balance them")
    fewest, most, function = _FUNCTIONS.get(name, (1, 1, lambda values: values[0]))
    if not fewest <= len(operands) <= most:
        raise DocmuxError(f"template: {name or 'an action'} has the wrong number of operands")
    return lambda values: function([operand(values) for operand in operands])


def _operand(token: str) -> Expression:
    if re.fullmatch(r"\.\w+", token):
        return lambda values: values.get(token[1:], "")
    if re.fullmatch("`[^`]*`", token):
        return _constant(token[1:-1])
    if _ESCAPES.fullmatch(token):
        # With these escapes, Go's strings are Python's.
        with suppress(SyntaxError, ValueError):
            return _constant(ast.literal_eval(token).encode().decode())
    raise DocmuxError(
        f"template: {token[:40]!r} is not supported; use .name, strings, if, else, end, eq, ne, not, and, or"
    )


def _constant(text: str) -> Expression:
    return lambda _: text


def _printed(value: str | bool) -> str:
    return value if isinstance(value, str) else str(value).lower()


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise DocmuxError(f"template: nested over {MAX_DEPTH} levels deep; flatten it")
