"""Whether a parameter takes an object of options and nothing else, as far as its written type shows."""

import re
from collections.abc import Set

from docmux import Symbol

MAX_ALIASES = 8

_BRACKETED = re.compile(r"<[^<>{}]*>|\{[^<>{}]*\}")
_OBJECT, _ARGUMENTS = "#", "@"
"""What stand for `{...}` and `<...>`, so that a `|` inside them splits nothing."""


def has_options(symbol: Symbol, options: Set[str]) -> bool:
    return not options.isdisjoint(symbol.api.members(symbol))


def takes_only_options(symbol: Symbol, options: Set[str], depth: int = 0) -> bool:
    """For a parameter that has some of the `options`, or an alias that its type leads to."""
    choices = _choices(symbol)
    for choice in choices:
        if choice == _OBJECT or "&" in choice:
            continue
        named = symbol.api.resolve(symbol, choice.removesuffix(_ARGUMENTS))
        if not named:
            # A lone `Partial<Options>` is where the options come from. A type parameter may be anything.
            is_object = len(choices) == 1 and choice.endswith(_ARGUMENTS) and " " not in choice
        elif len(choices) > 1 and not has_options(named, options):
            is_object = False
        else:
            is_object = depth < MAX_ALIASES and takes_only_options(named, options, depth + 1)
        if not is_object:
            return False
    return True


def _choices(symbol: Symbol) -> list[str]:
    """The alternatives of its type, or of what it is an alias of. An interface has none."""
    declared = next((each for each in symbol.signatures if each.startswith("type ")), "")
    written, count = (symbol.type or declared).replace("=>", ""), 1
    while count:
        written, count = _BRACKETED.subn(lambda found: _OBJECT if found[0][0] == "{" else _ARGUMENTS, written)
    written = written if symbol.type else written.partition("=")[2]
    return [each for each in map(str.strip, written.split("|")) if each not in ("", "undefined", "null")]
