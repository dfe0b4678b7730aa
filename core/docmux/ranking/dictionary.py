"""Telling a real word from a slip of the keys. The word lists are loaded when one is first needed."""

from collections.abc import Mapping
from functools import lru_cache

# How often the lists' corpus must have a half of a compound. They hold many short words that nobody uses.
COMMON_SHORT, COMMON_LONG = 50_000, 1_000
EVERYDAY = 100_000


@lru_cache(maxsize=4)
def _frequencies(language: str) -> Mapping[str, int]:
    from spellchecker import SpellChecker

    known = language if language in SpellChecker.languages() else "en"
    return SpellChecker(language=known).word_frequency.dictionary


def is_word(word: str, language: str = "en") -> bool:
    return word.lower() in _frequencies(language)


def is_everyday(word: str) -> bool:
    """Whether it is one of the thousand or so words that any English conversation is made of."""
    return _frequencies("en").get(word.lower(), 0) >= EVERYDAY


def is_compound(word: str) -> bool:
    """Whether it is two common English words run together, as names such as `onchange` are."""
    counts = _frequencies("en")

    def is_common(half: str) -> bool:
        return counts.get(half, 0) >= (COMMON_SHORT if len(half) < 4 else COMMON_LONG)

    return any(is_common(word[:cut]) and is_common(word[cut:]) for cut in range(2, len(word) - 1))
