"""What a query asks for. Nothing in it is syntax except a pair of double quotes, and `*` after a word."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from docmux.errors import DocmuxError
from docmux.index.analysis import CJK, HIRAGANA, camel_parts, names_in, normalise, prepare, split_words
from docmux.index.definitions import bare_name

MAX_QUERY_LENGTH = 1_000
SHORT_QUERY = 3
FEW_WORDS = 4
FILLER_WEIGHT = 0.5
PART_WEIGHT = 0.6
PAIR_WEIGHT = 0.25
MAX_PAIRS = 40
NAME_WEIGHT = 2
LONE_NAME_WEIGHT = 4
HYPHENATED_WEIGHT = 0.8

FILLER = frozenset(
    """a about am an and any are as at be been being but by can could did do does doing for from had has have
    how i if in into is it its me my of on or our s should so some t than that the their them then there these
    they this those to us was we were what when where which who whom whose why will with would you your""".split()  # noqa: SIM905
)
HYPHENATED = re.compile(r"[^\W_]+(?:-[^\W_]+)+")
QUOTED = re.compile(r'["“”]([^"“”]+)["“”]')
# Japanese writes its grammar in hiragana, and what a text is about in other scripts.
_GRAMMAR = re.compile(f"[{HIRAGANA}]")


@dataclass(frozen=True)
class Request:
    query: str
    also: Sequence[str] = ()
    """Other wordings of the same need."""
    limit: int = 10
    per_document: int | None = None
    """None is for a reader: two a document unless the list would be short, and one of any copies."""


@dataclass(frozen=True)
class Phrase:
    words: tuple[str, ...]
    slop: int = 0
    """How many other words may come between."""


@dataclass(frozen=True)
class Query:
    """Each thing to look for, with its weight. Words are not yet stemmed, as sources differ in language."""

    words: dict[str, float] = field(default_factory=dict)
    names: dict[str, float] = field(default_factory=dict)
    phrases: dict[Phrase, float] = field(default_factory=dict)
    """They add to the score of a section that has their words, but find none by themselves."""
    variants: dict[Phrase, tuple[float, tuple[str, ...]]] = field(default_factory=dict)
    """Other spellings, each with its weight and the words that it stands for."""
    required: tuple[Phrase, ...] = ()
    wanted: tuple[str, ...] = ()
    """The names, as typed, whose definitions would answer it."""
    lookup: bool = False
    """Whether it is one name and nothing else."""
    everything: bool = False
    exact: bool = False
    """Whether it asks for a name or for given words, so that likeness in meaning would not help."""


def check_query(text: str) -> str:
    text = normalise(text.encode(errors="replace").decode()).strip()
    if not text:
        raise DocmuxError("the query is blank; give the words to look for")
    if len(text) > MAX_QUERY_LENGTH:
        raise DocmuxError(f"the query is over {MAX_QUERY_LENGTH:,} characters; keep its few key words")
    return text


def words_of(text: str) -> list[str]:
    return split_words(prepare(text))


@lru_cache(maxsize=1024)
def is_name(chunk: str) -> bool:
    """Whether it is written as code is: with inner punctuation, a flag's dashes, or mixed case."""
    if HYPHENATED.fullmatch(chunk) or not any(map(str.isalpha, chunk)):
        return False
    return any(any(map(str.isalnum, name)) for name in names_in(chunk)) or camel_parts(chunk) != chunk


def parse_query(text: str) -> Query:
    if text == "*":
        return Query(everything=True, exact=True)
    required = tuple(Phrase(tuple(words)) for each in QUOTED.findall(text) if (words := words_of(each)))
    chunks = re.sub('["“”]', " ", text).split()
    if len(chunks) > SHORT_QUERY and chunks[-1] == "?":
        chunks.pop()
    prepared = prepare(" ".join(chunks)).split()
    sequence = list(_weighed(prepared, {word for phrase in required for word in phrase.words}))
    named = any(names_in(chunk) or camel_parts(chunk) != chunk for chunk in chunks)
    query = Query(
        required=required,
        wanted=_wanted(chunks),
        lookup=len(chunks) == 1 and not CJK.search(text),
        exact=bool(required) or (named and len(chunks) <= SHORT_QUERY),
    )
    for _, word, weight in sequence:
        query.words[word.lower()] = max(weight, query.words.get(word.lower(), 0))
    for _, word, _ in sequence:
        if len(parts := camel_parts(word).lower().split()) > 1:
            query.variants[Phrase(tuple(parts))] = PART_WEIGHT, (word.lower(),)
    for (before, first, one), (after, second, other) in pairwise(sequence[: MAX_PAIRS + 1]):
        phrase = Phrase((first.lower(), second.lower()), slop=after - before - 1)
        query.phrases.setdefault(phrase, PAIR_WEIGHT * min(one, other) ** 0.5)
    name_weight = LONE_NAME_WEIGHT if query.lookup else NAME_WEIGHT
    for chunk in prepared:
        for name in filter(None, names_in(chunk)):
            query.names[name] = HYPHENATED_WEIGHT if HYPHENATED.fullmatch(name) else name_weight
    return query


def _wanted(chunks: list[str]) -> tuple[str, ...]:
    """In a few words, any may be a name, and so may two together: `server proxy` for `server.proxy`."""
    bare = [name for chunk in chunks if (name := bare_name(chunk))]
    if len(chunks) > FEW_WORDS:
        return tuple(filter(is_name, bare))
    joined = [first + joiner + second for first, second in pairwise(bare) for joiner in ("", "_", ".")]
    return tuple(dict.fromkeys([*bare, *joined]))


def _weighed(chunks: list[str], quoted: set[str]) -> Iterator[tuple[int, str, float]]:
    """The words that count, each with its place in the query and its weight."""
    words = [(word, _weight(word, chunk, quoted)) for chunk in chunks for word in split_words(chunk)]
    only_filler = not any(weight for _, weight in words)
    for place, (word, weight) in enumerate(words):
        if only_filler:
            yield place, word, 1
        # In a few words each was meant: `if let`, `for loop`.
        elif weight or len(words) <= SHORT_QUERY:
            yield place, word, weight or FILLER_WEIGHT


def _weight(word: str, chunk: str, quoted: set[str]) -> float:
    if _GRAMMAR.search(word):
        return FILLER_WEIGHT
    if names := names_in(chunk):
        # An identifier itself says more than its parts do; `third-party` is just two words.
        return 1 if all(map(HYPHENATED.fullmatch, names)) else PART_WEIGHT
    if word in quoted:
        return 1
    # Capitals make a keyword or an acronym of a common word.
    return 0 if word.lower() in FILLER and not (word.isupper() and len(word) > 1) else 1
