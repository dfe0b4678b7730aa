"""Turning the text of a pack into the terms that it is indexed by.

Stemming every word as it comes takes three times as long as looking it up. So each distinct chunk (a run of
non-space characters) is analysed once, and a text is then split, looked up and joined without a loop in Python.
"""

import re
from typing import NamedTuple

from docmux.index.analysis import (
    CAMEL_BREAK,
    CJK,
    SYLLABLE,
    accented_stems,
    names_in,
    prepare,
    split_words,
    stemmer,
)

MAX_NAME_LENGTH = 300

_PUNCTUATION = "\"'()[]{}<>,:;!?*"
_NAME_PREFIX = re.compile(r"^(?:[-@$.]+|v(?=\d))")


class Terms(NamedTuple):
    """Each has spaces between its terms."""

    stems: str
    """Those of the words in order, then those of the parts of compound words."""
    names: str


class Analyser:
    """For the documents of one pack."""

    def __init__(self, language: str) -> None:
        self._chunks = _Chunks(language)

    def terms(self, text: str) -> Terms:
        pieces = " ".join(map(self._chunks.__getitem__, prepare(text).split())).split("\n")
        stems, parts, names = pieces[0::3], pieces[1::3], pieces[2::3]
        return Terms("".join(stems + parts), "".join(names))

    def new_words(self) -> str:
        """The words first met since the last call, as they are spelt: for correcting and completing queries."""
        words, self._chunks.new_words = self._chunks.new_words, []
        return " ".join(filter(str.isalpha, words)).lower()


class _Chunks(dict[str, str]):
    """The terms of each chunk: its stems and, if it has more, `\\n PARTS \\n NAMES \\n`.

    No chunk holds a line break. So when entries are joined and split at those, every third piece is of one kind.
    """

    def __init__(self, language: str) -> None:
        self.new_words: list[str] = []
        self._language = language
        self._stems = stemmer(language).analyze

    def __missing__(self, chunk: str) -> str:
        if chunk.isalnum():
            entry = self._word(chunk)
        elif (bare := chunk.strip(_PUNCTUATION).removesuffix(".")).isalnum():
            entry = self[bare]
        elif (words := split_words(chunk)) == [chunk]:
            # Tantivy takes the vowel signs of Indian scripts for letters, though Python does not.
            entry = self._word(chunk)
        else:
            entry = " ".join(map(self.__getitem__, words))
            if names := _names(chunk):
                entry += f"\n\n {names}\n"
        self[chunk] = entry
        return entry

    def _word(self, word: str) -> str:
        stem = " ".join(self._stems(word))
        if not stem:
            return ""
        if not word.isascii() and CJK.match(word):
            # One character can be a word, which no pair would match.
            parts = SYLLABLE.findall(word) if len(word) > 1 else []
        else:
            self.new_words.append(word)
            parts = accented_stems(word, self._language)
            is_mixed = not (word[1:].islower() or word.isupper() or word.isdigit())
            if is_mixed and len(camel_parts := CAMEL_BREAK.split(word)) > 1:
                parts += map(self._stem_of, camel_parts)
        return f"{stem}\n {' '.join(parts)}\n\n" if parts else stem

    def _stem_of(self, word: str) -> str:
        return self[word].partition("\n")[0]


def _names(chunk: str) -> str:
    forms = dict.fromkeys([form for name in names_in(chunk) for form in _forms(name)])
    return " ".join([form for form in forms if len(form) < MAX_NAME_LENGTH])


def _forms(name: str) -> list[str]:
    """A name, and the shorter names that someone may look for it by."""
    if name[:1] not in "-@$.v" and not ("." in name or "/" in name or ":" in name):
        return [name]
    bare = _NAME_PREFIX.sub("", name)
    shorter = bare.replace(":", "/").split("/")
    shorter += [piece for each in shorter if "." in each for piece in each.split(".")]
    return [name, *(form for form in (bare, *shorter) if form and not form.isalnum())]
