"""Reading a query in the light of what the sources have: other spellings, corrections, and what is absent."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from docmux.index.analysis import CJK, HIRAGANA, KATAKANA, camel_parts, names_in, stem
from docmux.index.definitions import bare_name
from docmux.ranking.query import FILLER, QUOTED, SHORT_QUERY, Phrase, Query, is_name, parse_query, words_of
from docmux.ranking.spelling import correction_for
from docmux.ranking.vocabulary import Vocabulary

MAX_CORRECTIONS = 6
MIN_START = 3
USUAL_SHARE = 0.5
COMPLETIONS = 4
STARRED_COMPLETIONS = 12
COMPLETIONS_WEIGHED = 60
RESPELLING_WEIGHT = 0.8
ASIDE_WEIGHT = 0.1
"""For another spelling of what the sources also have as it was typed."""

_WORD = re.compile(rf"[{HIRAGANA}ー]{{3,}}|[{KATAKANA}]{{3,}}|(?:(?!{CJK.pattern})[^\W_])+")
_STARRED = re.compile(r"([^\W_]{2,})\*(?![\w*])")
_NEIGHBOURS = re.compile(r"(?<![^\W_])([^\W\d_]+)[ -](?=([^\W\d_]+)(?![^\W_]))")


@dataclass(frozen=True)
class Reading:
    text: str
    """As it was typed."""
    query: Query
    corrections: dict[str, str]
    absent_names: list[str]
    absent_words: list[str]
    absent_phrases: list[str]
    """Quoted, and searched for as plain words since nothing has them in a row."""


def read(text: str, vocabulary: Vocabulary, known: Collection[str] = ()) -> Reading:
    """`known` words, such as the names of sources, are left as they are even if no page has them."""
    free = QUOTED.sub(" ", text)
    has_free_words = any(word.lower() not in FILLER for word in words_of(free))
    phrases = [each for each in QUOTED.findall(text) if has_free_words and words_of(each)]
    absent_phrases = [each for each in phrases if not vocabulary.has_phrase(words_of(each))]
    searched = QUOTED.sub(lambda found: f" {found[1]} " if found[1] in absent_phrases else found[0], text)

    # A name that is defined under an alias has words that no text need have.
    defined = [name for name in map(bare_name, free.split()) if is_name(name) and vocabulary.has_name(name)]
    known = {*known, *_WORD.findall(" ".join(defined))}
    words = [word for word in dict.fromkeys(_WORD.findall(free)) if word.isalpha() and word not in known]
    lacking = [word for word in words if not _is_held(word, vocabulary)]
    variants = dict(_variants(free, words, lacking, vocabulary))
    respelt = {word for _, stands_for in variants.values() for word in stands_for}
    lacking = [word for word in lacking if word.lower() not in respelt]
    found = {word: correction_for(word, vocabulary) for word in lacking[:MAX_CORRECTIONS]}
    corrections = {word: better for word, better in found.items() if better}

    query = parse_query(corrected(searched, corrections))
    query.variants.update(variants)
    names = [bare_name(chunk) for chunk in corrected(free, corrections).split() if not chunk.endswith("*")]
    absent_names = [
        name for name in dict.fromkeys(names) if name not in known and _is_absent_name(name, vocabulary)
    ]
    joined = [word for phrase in query.variants for word in phrase.words]  # `web hook` finds `webhook`.
    absent_words = [
        word
        for word in lacking
        if word not in corrections
        and word.lower() in query.words
        and word.lower() not in FILLER
        and not any(word in name for name in absent_names)
        and not any(word.lower() in each and vocabulary.has_word(each) for each in joined)
    ]
    return Reading(text, query, corrections, absent_names, absent_words, absent_phrases)


def corrected(text: str, corrections: Mapping[str, str]) -> str:
    return _WORD.sub(lambda found: corrections.get(found[0], found[0]), text) if corrections else text


def _is_held(word: str, vocabulary: Vocabulary) -> bool:
    return vocabulary.has_phrase(words_of(word)) if CJK.match(word) else vocabulary.has_word(word)


def _is_absent_name(name: str, vocabulary: Vocabulary) -> bool:
    if not is_name(name) or CJK.search(name):
        return False
    if not names_in(name):
        return not vocabulary.has_word(name)
    # The index has the whole of a dotted name or path and each step of it, but not every run of steps.
    return not (
        vocabulary.has_name(name) or (re.search(r"\w[./:]", name) and vocabulary.has_phrase(words_of(name)))
    )


def _variants(
    text: str, words: list[str], lacking: list[str], vocabulary: Vocabulary
) -> Iterator[tuple[Phrase, tuple[float, tuple[str, ...]]]]:
    """How else the sources spell what was asked: closed up, split in two, or in full."""
    is_short = len(words) <= SHORT_QUERY
    for first, second in _NEIGHBOURS.findall(text.lower()):
        joined = first + second
        if first in FILLER or CJK.search(joined) or not vocabulary.has_word(joined):
            continue
        # Run together, any two words may be the name of something else, which is then the rarer by far.
        is_usual = vocabulary.count(joined) >= USUAL_SHARE * min(map(vocabulary.count, (first, second)))
        if is_usual or is_short:
            yield Phrase((joined,)), (RESPELLING_WEIGHT if is_usual else ASIDE_WEIGHT, (first, second))
    starred = set(_STARRED.findall(text))
    alone = {bare_name(chunk) for chunk in text.split()}
    for typed in words:
        word, is_lacking = typed.lower(), typed in lacking
        if CJK.match(word) or (word in FILLER and typed not in starred):
            continue
        if is_lacking or is_short:
            for halves in _splits(typed):
                if vocabulary.has_phrase(halves):
                    yield Phrase(halves), (RESPELLING_WEIGHT if is_lacking else ASIDE_WEIGHT, (word,))
        if typed in starred:
            for each in _completions(word, vocabulary, STARRED_COMPLETIONS):
                yield Phrase((each,)), (1, (word,))
        elif typed in alone and len(word) >= MIN_START and (is_lacking or is_short):
            for each in _completions(word, vocabulary, COMPLETIONS):
                # `test` is not short for `testimonial`, but `auth` may well be for what is commoner than itself.
                if is_lacking or 2 * vocabulary.count(each) >= vocabulary.count(word):
                    yield Phrase((each,)), (RESPELLING_WEIGHT if is_lacking else ASIDE_WEIGHT, (word,))


def _splits(word: str) -> list[tuple[str, ...]]:
    if (parts := camel_parts(word)) != word:
        return [tuple(parts.lower().split())]
    word = word.lower()
    return [(word[:cut], word[cut:]) for cut in range(2, len(word) - 1)] if len(word) < 30 else []


def _completions(start: str, vocabulary: Vocabulary, limit: int) -> list[str]:
    """The commonest words that start so, one for each stem other than its own."""
    language = vocabulary.languages[0] if vocabulary.languages else "en"
    own = stem(start, language)
    shortest = sorted(vocabulary.starting_with(start), key=lambda word: (len(word), word))[
        :COMPLETIONS_WEIGHED
    ]
    by_stem = {stem(word, language): word for word in reversed(shortest)}
    words = [word for term, word in by_stem.items() if term != own and vocabulary.has_word(word)]
    return sorted(words, key=lambda word: (-vocabulary.count(word), word))[:limit]
