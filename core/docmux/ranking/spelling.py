"""Correcting a word that no searched source has."""

import unicodedata
from collections.abc import Iterator
from string import ascii_lowercase

from docmux.index.analysis import CJK, camel_parts, normalise
from docmux.ranking.dictionary import is_compound, is_word
from docmux.ranking.query import words_of
from docmux.ranking.vocabulary import Vocabulary

MIN_LENGTH = 4
FIRST_LETTER_FROM = 6
"""A shorter word with another first letter is another word: `vite` is no slip for `site`."""
TWO_ERRORS_FROM = 8

_OTHER_KANA = {code: code + 0x60 for code in range(0x3041, 0x3097)}
_OTHER_KANA |= {katakana: hiragana for hiragana, katakana in _OTHER_KANA.items()}


def correction_for(word: str, vocabulary: Vocabulary) -> str | None:
    if CJK.match(word):
        twin = normalise(word.translate(_OTHER_KANA))
        return twin if vocabulary.has_phrase(words_of(twin)) else None
    if len(word) < MIN_LENGTH:
        return None
    is_mixed = camel_parts(word) != word
    word = normalise(word.lower())
    # Names that differ by two letters are often both real.
    nearest = _nearest(word, vocabulary, errors=2 if len(word) >= TWO_ERRORS_FROM and not is_mixed else 1)
    if not nearest or any(is_word(word, code) for code in vocabulary.languages):
        return None
    # A slip may look like a compound by chance, but then it is a letter dropped, added or moved.
    return None if is_compound(word) and not _has_same_letters(word, nearest) else nearest


def _has_same_letters(word: str, other: str) -> bool:
    shorter, longer = sorted((word, other), key=len)
    return word[0] == other[0] and len(longer) - len(shorter) < 2 and set(shorter) <= set(longer)


def _nearest(word: str, vocabulary: Vocabulary, errors: int) -> str | None:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    known = [each for start in _starts(word) for each in vocabulary.starting_with(start)]
    plain = [each if each.isascii() else _unaccented(each) for each in known]
    near = process.extract(_unaccented(word), plain, scorer=OSA.distance, score_cutoff=errors, limit=None)
    # Of equally near words, the likeliest has the same letters, and else is the commonest.
    ranked = sorted(
        (far, sorted(each) != sorted(word), -vocabulary.count(known[at]), known[at]) for each, far, at in near
    )
    return next((each for *_, each in ranked if each.isalpha() and vocabulary.has_word(each)), None)


def _starts(word: str) -> Iterator[str]:
    """How the right word can start: with the same letter, or else with the query's only error."""
    yield word[0]
    starts = [word[1] + word[0] + word[2:], *(letter + word for letter in ascii_lowercase)]
    if len(word) >= FIRST_LETTER_FROM:
        starts += [word[1:], *(letter + word[1:] for letter in ascii_lowercase)]
    yield from (start for start in starts if start[0] != word[0])


def _unaccented(word: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", word) if not unicodedata.combining(char))
