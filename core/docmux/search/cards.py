"""A card: what a colleague would paste of a symbol, for this question."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from docmux.markdown.blocks import parse_blocks
from docmux.paging import clip
from docmux.ranking.matcher import TELLING, Matcher
from docmux.symbols.lookup import Found, children_of
from docmux.symbols.model import Symbol
from docmux.symbols.wording import declaration, home_of, notes_on, one_line, sentences, signature

MAX_CHILDREN = 3
MAX_SIMILAR = 5
NEARLY_AS_GOOD = 0.7
MEMBER_TEXT = 300
"""How much of a method's text says what it is for."""
MAX_TYPE = 200
TELLING_WORTH = 4
"""About that of one rare word."""
MAX_TEXT = 6_000

_TYPE_NAME = re.compile(r"(?<![\w.'\"])[A-Z_][\w.]*[a-z]\w*")
_PLAIN_TYPE = re.compile(r"\((?:[^()'\"{}]*?default:? ([^()]+)|(?![^()]*default)[^()'\"{}]+)\):? ")
_LABEL = re.compile(r"\*\*([A-Z][\w .]{2,30})(?::\*\*|\*\*:)")
_ASIDE = re.compile(r"\W*(?:See [Aa]lso|Read more|Examples?\b\W*$|[\w ]{1,24}[:*]*$)")
"""A block that points elsewhere, or is only a label."""
_DEPRECATION = re.compile(r"\bDeprecated\b|\bis deprecated\b")
_NAME_PART = re.compile(r"[A-Za-z][a-z]{2,}")
_ANY_NAME_HAS = {"get", "set", "with", "from", "for", "use", "has", "add", "new"}
_CONSTANT = re.compile(r"(?:\w+\.)*_*[A-Z][A-Z\d_]+")
_NUMBER = re.compile(r"-?\d[\d_.]*")
_LIST_ITEM = re.compile(r"\n\s*(?=[-*+] )")


@dataclass(frozen=True)
class Asked:
    """What a card is written for."""

    matcher: Matcher
    words: Collection[str]
    """Those of every wording, as they were typed."""
    is_lookup: bool
    """Whether only the name was asked for."""
    shown: set[tuple[str, str]] = field(default_factory=set)
    """The name and text of what the reply's cards have shown so far."""
    listed: set[str] = field(default_factory=set)
    """The names that they have listed as similar."""


def card(found: Found, asked: Asked, size: int, matching: Sequence[str] = ()) -> list[str]:
    """The lines of a card of about `size` bytes, or none if earlier cards have said it all.

    `matching` are the parameters whose rows the index found.
    """
    symbol, is_first = found.symbol, not asked.shown
    known = asked.matcher.terms_in(found.name.replace("_", " ") + f" {found.name}")
    chosen = [] if asked.is_lookup else _chosen(symbol, asked, known, matching)
    children = [(key, child) for key, child in chosen if _mark(child) not in asked.shown]
    if _mark(symbol) in asked.shown or (chosen and not children and symbol.kind == "class"):
        return []
    asked.shown.update(map(_mark, [symbol, *(child for _, child in children)]))
    head = signature(symbol, found.name, size // 3 if any(child.text for _, child in children) else size // 2)
    # A parameter with no text has nothing to add to the signature.
    children = [
        (key, each)
        for key, each in children
        if each.text
        or each.deprecated
        or (declaration(each) not in head and (is_first or key in asked.words or key in matching[:1]))
    ]
    text = _text(symbol, asked, known, size // 5 if children else size // 2, fills=not children)
    is_inherited = found.owner and found.owner.kind == "class" and symbol.kind not in ("parameter", "option")
    home = (
        home_of(symbol) if is_inherited and found.owner and home_of(symbol) != found.owner.local_name else ""
    )
    lines = [head, _sentences_of([text, *_notes(symbol, text), home and f"Defined in {home}."])]
    lines += _types(symbol) if symbol.kind not in ("function", "class", "module") else []
    for number, (key, child) in enumerate(children):
        text = _text(child, asked, known, size // 2 if number == 0 else size // 5, fills=number == 0)
        lines.append(_sentences_of([signature(child, key, size // 3), text, *_notes(child, text)]))
        lines += _types(child) if number == 0 and child.kind != "function" else []
    # Unless a name was hit, the one that is meant may have none of the query's words, or no text at all.
    if is_first and not any(key in asked.words for key, _ in chosen):
        lines += _others(symbol, " ".join(lines), size if asked.is_lookup else size * 2 // 3)
    # The asker may have guessed the name of an older or a neighbouring option.
    if not asked.is_lookup and (chosen or is_inherited):
        holder, like = (symbol, chosen[0][0]) if chosen else (found.owner or symbol, symbol.name)
        lines += [_similar(holder, like, asked, " ".join(lines))] if is_first or like in asked.words else []
    return [line for line in dict.fromkeys(lines) if line]


def _similar(holder: Symbol, name: str, asked: Asked, shown: str) -> str:
    """The other members or parameters whose names share a word with `name`, those with most of the query first."""
    own, words = _parts(name), set(re.findall(r"[\w$]+", shown))
    worths = {
        key: sum(asked.matcher.terms_in(key.replace("_", " ")).values()) + len(own & _parts(key))
        for key in children_of(holder)
        if own & _parts(key) and key not in words and key not in asked.listed
    }
    names = sorted(worths, key=lambda key: -worths[key])[:MAX_SIMILAR]
    asked.listed.update([name, *names])
    return f"Similar: {', '.join(names)}" if names else ""


def _parts(name: str) -> set[str]:
    return {each.lower() for each in _NAME_PART.findall(name)} - _ANY_NAME_HAS


def _mark(symbol: Symbol) -> tuple[str, str]:
    return symbol.name, symbol.text or declaration(symbol)


def _sentences_of(pieces: Sequence[str]) -> str:
    *others, last = list(filter(None, pieces)) or [""]
    return " ".join([*(each if each.endswith((".", ":", "!", "?")) else f"{each}." for each in others), last])


def listed(label: str, names: Sequence[str], size: int) -> str:
    """As many of `names` as fit."""
    shown: list[str] = []
    length = 0
    for name in names:
        length += len(name) + 2
        if length > size and shown:
            break
        shown.append(name)
    more = f", ...{len(names) - len(shown)} more" if len(shown) < len(names) else ""
    return f"{label} {', '.join(shown)}{more}" if shown else ""


def _chosen(
    symbol: Symbol, asked: Asked, known: Collection[str], matching: Sequence[str]
) -> list[tuple[str, Symbol]]:
    """The parameters and members that the query asks about."""
    if symbol.kind == "module" or (
        symbol.kind not in ("function", "class") and not symbol.members and not symbol.api.parameters(symbol)
    ):
        return []
    children = children_of(symbol)
    worths = {}
    for key, child in children.items():
        text = child.text[:MEMBER_TEXT] if child.kind in ("function", "class") else child.text[:MAX_TEXT]
        in_name = asked.matcher.terms_in(f"{key} {key.replace('_', ' ')}")
        terms = asked.matcher.terms_in(f"{child.deprecated} {text}") | {
            term: 1.5 * worth for term, worth in in_name.items()
        }
        worth = sum(worth for term, worth in terms.items() if term not in known)
        worths[key] = worth * (1.5 if key in asked.words else 1) * (1.3 if key in matching[:1] else 1)
    best = max(worths.values(), default=0)
    # A name that is typed out is asked about, however common its words are.
    keys = [
        key
        for key in worths
        if worths[key]
        and (
            worths[key] >= NEARLY_AS_GOOD * best
            or (key in asked.words and not key.islower())
            or (key in asked.words and "_" in key)
        )
    ]
    own = sum(
        worth for term, worth in asked.matcher.terms_in(symbol.text[:MAX_TEXT]).items() if term not in known
    )
    keys = [key for key in keys if worths[key] >= own / 2 or key in asked.words]
    return [(key, children[key]) for key in sorted(keys, key=lambda key: -worths[key])[:MAX_CHILDREN]]


def _text(symbol: Symbol, asked: Asked, known: Collection[str], size: int, fills: bool) -> str:
    """Whole sentences: the first, and those that have most of the query or give a default.

    With `fills`, those that follow them too, as a sentence tends to finish the thought of the one before.
    """
    found, leading = _sentences(symbol)
    if not found:
        return ""
    had = {*known, *asked.matcher.terms_in(found[0])}
    chosen, room = {0}, size - len(found[0])

    def worth(number: int) -> float:
        terms = asked.matcher.terms_in(found[number])
        new = sum(each * (0.2 if term in had else 1) for term, each in terms.items() if term not in known)
        is_valued = symbol.kind not in ("function", "class") or "default" in asked.words
        is_telling = (TELLING if is_valued else _DEPRECATION).search(found[number])
        return (
            new
            + (TELLING_WORTH if is_telling else 0)
            + (1 if fills and number - 1 in chosen and number < leading else 0)
        )

    while fitting := [
        number
        for number in range(len(found))
        if number not in chosen and len(found[number]) <= room + size // 4
    ]:
        best = max(fitting, key=worth)
        if worth(best) <= 0 or room <= 0:
            break
        chosen.add(best)
        had.update(asked.matcher.terms_in(found[best]))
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


def _notes(symbol: Symbol, shown: str) -> list[str]:
    return [clip(one_line(symbol.api.markdown(note)), 400) for note in notes_on(symbol, shown)]


def _types(symbol: Symbol) -> list[str]:
    """What the names in its type stand for, where that is short: the values of a `Literal` or a union.

    Likewise for a default that is a constant.
    """
    lines = []
    constant = symbol.api.resolve(symbol, symbol.default) if _CONSTANT.fullmatch(symbol.default) else None
    if (
        constant
        and constant.default
        and constant.default not in symbol.text
        and len(declaration(constant)) <= MAX_TYPE
    ):
        lines.append(declaration(constant))
    for name in list(dict.fromkeys(_TYPE_NAME.findall(symbol.type)))[:3]:
        meant = symbol.api.resolve(symbol, name)
        if meant and "=" in declaration(meant) and not meant.members and len(declaration(meant)) <= MAX_TYPE:
            lines += [declaration(meant)] if re.search(r"""["'|]|=>""", declaration(meant)) else []
    return lines


def _others(symbol: Symbol, shown: str, size: int) -> list[str]:
    """The names of what it takes and has, beyond those that are `shown`."""
    if symbol.kind in ("parameter", "option") or (
        symbol.kind == "variable" and not symbol.members and size < 400
    ):
        return []
    words = set(re.findall(r"[\w$]+", shown))
    taken = [each.name for each in symbol.api.parameters(symbol) if each.passing != "rest"]
    # What every object or exception has, from the language's own globals, is not worth a word.
    members = [
        f"{key}={each.default}" if _NUMBER.fullmatch(each.default) else key
        for key, each in symbol.api.members(symbol).items()
        if key not in taken
        and not key.startswith("__")
        and (each.table is symbol.table or "" not in each.table.code.modules)
    ]
    unshown = [name for name in taken if name not in words]
    label = "Takes:" if len(unshown) == len(taken) else "Also takes:"
    return [
        listed(label, unshown, size * 2 // 3),
        listed("Members:", members, size * 2 // 3 if not unshown else size // 3),
    ]
