"""A card: what a colleague would paste of a symbol, for this question."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from docmux.paging import clip
from docmux.ranking.matcher import Matcher
from docmux.search.sentences import MAX_TEXT, best_sentences
from docmux.symbols.lookup import Found, children_of
from docmux.symbols.model import Symbol
from docmux.symbols.wording import declaration, listed, notes_on, plain_prose, signature

MAX_CHILDREN = 3
MAX_SIMILAR = 5
NEARLY_AS_GOOD = 0.7
MEMBER_TEXT = 300
"""How much of a method's text says what it is for."""
MAX_TYPE = 200

_TYPE_NAME = re.compile(r"(?<![\w.'\"])[A-Z_][\w.]*[a-z]\w*")
_NAME_PART = re.compile(r"[A-Za-z][a-z]{2,}")
_ANY_NAME_HAS = {"get", "set", "with", "from", "for", "use", "has", "add", "new"}
_CONSTANT = re.compile(r"(?:\w+\.)*_*[A-Z][A-Z\d_]+")
_CHOICES_OR_FUNCTION = re.compile(r"""["'|]|=>""")
_NUMBER = re.compile(r"-?\d[\d_.]*")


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

    def text_of(each: Symbol, room: int, fills: bool) -> str:
        wants_default = "default" in asked.words
        text = best_sentences(each, asked.matcher, known, room, wants_default=wants_default, fills=fills)
        return _joined([text, *_notes(each, text)])

    head = signature(symbol, found.name, size // 3 if any(child.text for _, child in children) else size // 2)

    def adds_to_head(key: str, child: Symbol) -> bool:
        is_wanted = is_first or key in asked.words or key in matching[:1]
        return bool(child.text or child.deprecated) or (is_wanted and declaration(child) not in head)

    children = [(key, child) for key, child in children if adds_to_head(key, child)]
    text = text_of(symbol, size // 5 if children else size // 2, fills=not children)
    is_member = found.owner and found.owner.kind == "class" and not symbol.is_parameter
    lines = [head, _joined([text, f"Defined in {found.home}." if is_member and found.home else ""])]
    if symbol.kind not in ("function", "class", "module"):
        lines += _types(symbol)
    for number, (key, child) in enumerate(children):
        text = text_of(child, size // 2 if number == 0 else size // 5, fills=number == 0)
        lines.append(_joined([signature(child, key, size // 3), text]))
        if number == 0 and child.kind != "function":
            lines += _types(child)
    # Unless a name was hit, the one that is meant may have none of the query's words, or no text at all.
    if is_first and not any(key in asked.words for key, _ in chosen):
        lines += _others(symbol, " ".join(lines), size if asked.is_lookup else size * 2 // 3)
    # The asker may have guessed the name of an older or a neighbouring option.
    holder, like = (symbol, chosen[0][0]) if chosen else (found.owner or symbol, symbol.name)
    if not asked.is_lookup and (chosen or is_member) and (is_first or like in asked.words):
        lines.append(_similar(holder, like, asked, " ".join(lines)))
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


def _joined(pieces: Sequence[str]) -> str:
    """With a full stop between them."""
    *others, last = list(filter(None, pieces)) or [""]
    return " ".join([*(each if each.endswith((".", ":", "!", "?")) else f"{each}." for each in others), last])


def _chosen(
    symbol: Symbol, asked: Asked, known: Collection[str], matching: Sequence[str]
) -> list[tuple[str, Symbol]]:
    """The parameters and members that the query asks about."""
    has_children = symbol.kind in ("function", "class") or symbol.members or symbol.api.parameters(symbol)
    if symbol.kind == "module" or not has_children:
        return []

    def worth_of(terms: dict[str, float]) -> float:
        return sum(worth for term, worth in terms.items() if term not in known)

    children = children_of(symbol)
    worths = {}
    for key, child in children.items():
        text = child.text[:MEMBER_TEXT] if child.kind in ("function", "class") else child.text[:MAX_TEXT]
        in_name = asked.matcher.terms_in(f"{key} {key.replace('_', ' ')}")
        in_text = asked.matcher.terms_in(f"{child.deprecated} {text}")
        worth = worth_of(in_text | {term: 1.5 * each for term, each in in_name.items()})
        worths[key] = worth * (1.5 if key in asked.words else 1) * (1.3 if key in matching[:1] else 1)
    best, own = max(worths.values(), default=0), worth_of(asked.matcher.terms_in(symbol.text[:MAX_TEXT]))

    def is_asked_about(key: str) -> bool:
        if key not in asked.words:
            return worths[key] >= max(NEARLY_AS_GOOD * best, own / 2)
        # A name that is typed out as code counts, however common its words are.
        return worths[key] >= NEARLY_AS_GOOD * best or "_" in key or not key.islower()

    keys = [key for key in worths if worths[key] and is_asked_about(key)]
    return [(key, children[key]) for key in sorted(keys, key=lambda key: -worths[key])[:MAX_CHILDREN]]


def _notes(symbol: Symbol, shown: str) -> list[str]:
    return [clip(plain_prose(symbol.api.markdown(note)), 400) for note in notes_on(symbol, shown)]


def _types(symbol: Symbol) -> list[str]:
    """What the names in its type stand for, where that is short: the values of a `Literal` or a union.

    Likewise for a default that is a constant.
    """
    lines = []
    constant = symbol.api.resolve(symbol, symbol.default) if _CONSTANT.fullmatch(symbol.default) else None
    is_news = constant and constant.default and constant.default not in symbol.text
    if constant and is_news and len(declaration(constant)) <= MAX_TYPE:
        lines.append(declaration(constant))
    for name in list(dict.fromkeys(_TYPE_NAME.findall(symbol.type)))[:3]:
        meant = symbol.api.resolve(symbol, name)
        written = declaration(meant) if meant and not meant.members else ""
        if "=" in written and len(written) <= MAX_TYPE and _CHOICES_OR_FUNCTION.search(written):
            lines.append(written)
    return lines


def _others(symbol: Symbol, shown: str, size: int) -> list[str]:
    """The names of what it takes and has, beyond those that are `shown`."""
    if symbol.is_parameter or (symbol.kind == "variable" and not symbol.members and size < 400):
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
