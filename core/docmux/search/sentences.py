"""Choosing the sentences of a symbol's text that a card shows."""

import re
from collections.abc import Collection

from docmux.markdown.blocks import parse_blocks
from docmux.paging import clip
from docmux.ranking.matcher import TELLING, Matcher
from docmux.symbols.model import Symbol
from docmux.symbols.wording import sentences

TELLING_WORTH = 4
"""About that of one rare word."""
MAX_TEXT = 6_000

_PLAIN_TYPE = re.compile(r"\((?:[^()'\"{}]*?default:? ([^()]+)|(?![^()]*default)[^()'\"{}]+)\):? ")
_LABEL = re.compile(r"\*\*([A-Z][\w .]{2,30})(?::\*\*|\*\*:)")
_ASIDE = re.compile(r"\W*(?:See [Aa]lso|Read more|Examples?\b\W*$|[\w ]{1,24}[:*]*$)")
"""A block that points elsewhere, or is only a label."""
_DEPRECATION = re.compile(r"\bDeprecated\b|\bis deprecated\b")
_LIST_ITEM = re.compile(r"\n\s*(?=[-*+] )")


def best_sentences(
    symbol: Symbol, matcher: Matcher, known: Collection[str], size: int, *, wants_default: bool, fills: bool
) -> str:
    """Whole sentences: the first, and those that have most of the query or give a default.

    `known` are the terms that its name has. With `fills`, those that follow them too, as a sentence
    tends to finish the thought of the one before.
    """
    found, leading = _sentences(symbol)
    if not found:
        return ""
    had = {*known, *matcher.terms_in(found[0])}
    chosen, room = {0}, size - len(found[0])
    telling = TELLING if wants_default or symbol.kind not in ("function", "class") else _DEPRECATION

    def worth(number: int) -> float:
        terms = matcher.terms_in(found[number])
        new = sum(each * (0.2 if term in had else 1) for term, each in terms.items() if term not in known)
        goes_on = fills and number - 1 in chosen and number < leading
        return new + (TELLING_WORTH if telling.search(found[number]) else 0) + (1 if goes_on else 0)

    while fitting := [n for n, each in enumerate(found) if n not in chosen and len(each) <= room + size // 4]:
        best = max(fitting, key=worth)
        if worth(best) <= 0 or room <= 0:
            break
        chosen.add(best)
        had.update(matcher.terms_in(found[best]))
        room -= len(found[best])
    pieces = [
        ("" if number - 1 in chosen or not number else "... ") + found[number] for number in sorted(chosen)
    ]
    return clip(" ".join(pieces), 2 * size + 100)


def _sentences(symbol: Symbol) -> tuple[list[str], int]:
    """Its sentences, and how many of them come before the first labelled part, such as "Returns"."""
    text = symbol.text[:MAX_TEXT] or _in_owners_text(symbol)
    # A docstring may start by repeating the type.
    if symbol.type and (typed := _PLAIN_TYPE.match(text)) and (not typed[1] or typed[1] in symbol.default):
        text = text[typed.end() :]
    lines = symbol.api.markdown(text).split("\n")
    found: list[str] = []
    leading, label = 0, ""
    for block in parse_blocks(lines):
        text = "\n".join(lines[block.start : block.end])
        # A list goes on under the label before it.
        if labelled := _LABEL.match(text):
            label = labelled[1]
        elif not text.startswith(("- ", "* ")):
            label = label and "other"
        if block.kind != "code" and not (found and (_ASIDE.match(text) or _ASIDE.match(f"{label}:."))):
            found += [
                each
                for item in _LIST_ITEM.split(re.sub(r"(?s)```.*?```", "", text))
                for each in sentences(item)
                if each not in found
            ]
        leading = leading if label else len(found)
    return found, leading


def _in_owners_text(symbol: Symbol) -> str:
    """A struct's comment may give each field a paragraph."""
    paragraphs = symbol.owner.text.split("\n\n")[1:] if symbol.owner and symbol.kind == "variable" else []
    return next((each for each in paragraphs if each.startswith(f"{symbol.name} ")), "")
