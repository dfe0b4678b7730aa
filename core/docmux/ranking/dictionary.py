"""Telling a real word from a slip of the keys. The word lists are loaded when one is first needed."""

import gzip
import re
from bisect import bisect_left
from functools import lru_cache
from importlib.resources import files

# How often the lists' corpus must have a half of a compound. They hold many short words that nobody uses.
COMMON_SHORT, COMMON_LONG = 50_000, 1_000
EVERYDAY = 100_000

_ENTRY = re.compile(rb'\n"(.*)": (\d+)')


@lru_cache(maxsize=4)
def _word_list(language: str) -> bytes:
    """pyspellchecker's JSON, which is sorted and has a word on each line.

    It is searched as it is: as a dict, English alone takes 27 MB and a quarter of a second to load.
    That is why the library's minor version is pinned.
    """
    lists = {each.name: each for each in (files("spellchecker") / "resources").iterdir()}
    return gzip.decompress(lists.get(f"{language}.json.gz", lists["en.json.gz"]).read_bytes())


def frequency(word: str, language: str = "en") -> int:
    """How often the list's corpus has a lower-case word. A language that has no list takes the English one."""
    text, wanted = _word_list(language), word.encode(errors="replace")

    def word_after(offset: int) -> bytes:
        entry = _ENTRY.search(text, offset)
        return entry[1] if entry else b"\xff"

    entry = _ENTRY.search(text, bisect_left(range(len(text)), wanted, key=word_after))
    return int(entry[2]) if entry and entry[1] == wanted else 0


def is_word(word: str, language: str = "en") -> bool:
    return frequency(word.lower(), language) > 0


def is_everyday(word: str) -> bool:
    """Whether it is one of the thousand or so words that any English conversation is made of."""
    return frequency(word.lower()) >= EVERYDAY


def is_compound(word: str) -> bool:
    """Whether it is two common English words run together, as names such as `onchange` are."""

    def is_common(half: str) -> bool:
        return frequency(half) >= (COMMON_SHORT if len(half) < 4 else COMMON_LONG)

    return any(is_common(word[:cut]) and is_common(word[cut:]) for cut in range(2, len(word) - 1))
