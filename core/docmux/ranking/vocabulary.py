"""What the searched sources have of a word or name."""

from collections.abc import Sequence
from functools import cache

from docmux.index.analysis import stem, stems
from docmux.index.definitions import END, WHOLE, terms_for
from docmux.index.view import View, any_of


class Vocabulary:
    """For one search: it remembers what it has looked up."""

    def __init__(self, view: View) -> None:
        self.languages = sorted({each.scan.language for each in view.snapshots})
        self._view = view
        self.count = cache(self._count)
        self.has_word = cache(self._has_word)

    def has_phrase(self, words: Sequence[str]) -> bool:
        """Whether a section has `words` in a row."""
        if not words or not all(map(self.count, words)):
            return False
        table = self._view.sections
        phrases = (table.phrase("text", [stem(word, code) for word in words]) for code in self.languages)
        return bool(table.top(any_of(phrases), 1))

    def has_name(self, name: str) -> bool:
        table = self._view.sections
        definitions = [table.term("defines", terms_for(mark, name)[1]) for mark in (WHOLE, END)]
        return bool(table.top(any_of([table.term("names", name.lower()), *definitions]), 1))

    def starting_with(self, prefix: str) -> list[str]:
        """Words as they are spelt. Some may be only in documents outside the view."""
        return [word for word, _ in self._view.documents.searcher.terms_with_prefix("words", prefix)]

    def _count(self, word: str) -> int:
        """About how many documents have a word in any of its forms: it counts those outside the view too."""
        return max((self._view.documents.count("text", term) for term in self._terms(word)), default=0)

    def _has_word(self, word: str) -> bool:
        return any(self._view.documents.has("text", term) for term in self._terms(word))

    def _terms(self, word: str) -> set[str]:
        return {term for code in self.languages for term in stems(word, code)}
