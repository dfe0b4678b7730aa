"""Finding where a query's words stand in text as it was written."""

import os
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from docmux.index.analysis import CAMEL_BREAK, CJK, MAX_TERM_BYTES, stem

MAX_MATCHES = 2_000
_SPELLED_OUT = re.compile(r"([a-z])(plusplus|sharp)")
_ROW_END = re.compile(r"^(.* \| .*)\n(?=.)", re.M)
_SENTENCE_END = re.compile(r"[.!?](?<!\be\.g\.)(?<!\bi\.e\.)(?=\s|$)|[。！？]|\n(?![a-z ])")
TELLING = re.compile(r"\b(?:[Dd]efault|[Dd]eprecat)")
"""What makes a sentence worth showing though it has none of the query's words."""
_SYMBOLS = {"plusplus": "++", "sharp": "#"}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_LETTERS = re.compile(rf"[^\W_{CJK.pattern[1:-2]}]*")


class Match(NamedTuple):
    start: int
    end: int
    term: str


@dataclass(frozen=True)
class Snippet:
    text: str
    """One line, with `...` where it was cut."""
    marks: list[tuple[int, int]]
    """The ranges of `text` that match."""

    def pieces(self) -> list[tuple[str, bool]]:
        """`text` in runs, each with whether it matches."""
        cuts = [0, *(cut for mark in self.marks for cut in mark), len(self.text)]
        return [(self.text[start:end], number % 2 == 1) for number, (start, end) in enumerate(pairwise(cuts))]


class Matcher:
    """`words` and `names` map what to look for to how much finding it is worth."""

    def __init__(self, words: dict[str, float], names: dict[str, float], language: str) -> None:
        self._language = language
        self._worth: dict[str, float] = {}
        self._literals = {_fold(name): worth for name, worth in names.items()}
        self._starts: set[str] = set()
        self._words: dict[str, list[str]] = {}
        """The words that each term stands for."""
        for word, worth in words.items():
            if spelled := _SPELLED_OUT.fullmatch(word):
                term = spelled[1] + _SYMBOLS[spelled[2]]
                self._literals[term] = worth
            elif CJK.match(word):
                term = word
                self._literals[word] = worth
            else:
                term = stem(word, language)
                self._worth[term] = worth
                # A stem's last letter may not be the word's: `retri`, `retry`.
                start = os.path.commonprefix([_fold(word), term[:-1] if len(term) > 3 else term])  # noqa: RUF071
                self._starts.add(start or _fold(word))
            self._words.setdefault(term, []).append(word)
        self._worth |= self._literals
        self._term_of = cache(self._read_word)
        self._known: dict[str, list[Match]] = {}

    def matches(self, text: str) -> list[Match]:
        if text not in self._known:
            self._known[text] = self._find(text)
        return self._known[text]

    def found_in(self, *texts: str) -> set[str]:
        """Which of the words they have."""
        terms = {match.term for text in texts for match in self.matches(text)}
        return {word for term in terms for word in self._words.get(term, ())}

    def terms_in(self, text: str) -> dict[str, float]:
        """The terms that it has, each with its worth."""
        return {match.term: self._worth[match.term] for match in self.matches(text)}

    def _find(self, text: str) -> list[Match]:
        folded = _fold(text)
        found = {
            Match(start, start + len(literal), literal)
            for literal in self._literals
            for start in _places(folded, literal)
        }
        for prefix in self._starts:
            for start in _places(folded, prefix):
                before = text[start - 1 : start]
                if before.isalnum() and not (CAMEL_BREAK.match(text, start) or CJK.match(before)):
                    continue
                if letters := _LETTERS.match(text, start, start + MAX_TERM_BYTES):
                    length, term = self._term_of(letters[0])
                    if term:
                        found.add(Match(start, start + length, term))
        return sorted(found)

    def _read_word(self, word: str) -> tuple[int, str]:
        """How much of `word` is a term that is looked for, and which: all of it, its first part, or none."""
        inner = CAMEL_BREAK.search(word, 1)
        for length in (len(word), inner.start()) if inner else (len(word),):
            if (term := stem(word[:length], self._language)) in self._worth:
                return length, term
        return 0, ""

    def best(self, matches: list[Match], size: int, known: frozenset[str] = frozenset()) -> int:
        """Which match opens the `size` characters worth most. Terms that are `known` count for less."""
        worths = {term: worth * (0.3 if term in known else 1) for term, worth in self._worth.items()}
        inside = dict.fromkeys(worths, 0)
        best, most, worth, end = 0, 0.0, 0.0, 0
        for index, (start, _, first) in enumerate(matches):
            while end < len(matches) and (end == index or matches[end].end <= start + size):
                term = matches[end].term
                worth += 0 if inside[term] else worths[term]
                inside[term] += 1
                end += 1
            # Documentation says the main thing first, so a later stretch has to be clearly better.
            if worth > most * 1.05:
                best, most = index, worth
            inside[first] -= 1
            worth -= 0 if inside[first] else worths[first]
        return best

    def snippet(self, text: str, size: int, heading: str = "") -> Snippet:
        """Like `excerpt`, with its matches marked."""
        return self.marked(self.excerpt(text, size, heading))

    def marked(self, line: str) -> Snippet:
        marks: list[tuple[int, int]] = []
        for first, last, _ in self.matches(line):
            if marks and first <= marks[-1][1]:
                first, reached = marks.pop()
                last = max(last, reached)
            marks.append((first, last))
        return Snippet(line, marks)

    def excerpt(self, text: str, size: int, heading: str = "", from_start: bool = False) -> str:
        """About `size` bytes of `text`, from the start of the sentence or row that matches best."""
        start, end = self._window(text, size, heading, from_start)
        if end < len(text):
            end = max(text.rfind(" ", end - 20, end), text.rfind("\n", end - 20, end), end - 20)
        return ("..." if start else "") + _on_one_line(text[start:end]) + ("..." if end < len(text) else "")

    def sentences(self, text: str, size: int, heading: str = "", from_start: bool = False) -> str:
        """Like `excerpt`, but it ends with a whole sentence, or with the next if that gives a default or a warning."""
        start, end = self._window(text, size, heading, from_start)
        length = end - start
        stops = [stop.end() for stop in _SENTENCE_END.finditer(text, start + length // 2, end + length)]
        if len(text) <= end + length // 4:
            stops = [len(text)]
        if not stops:
            return self.excerpt(text, size, heading, from_start)
        nearest = min(range(len(stops)), key=lambda number: abs(stops[number] - end))
        end, *later = stops[nearest : nearest + 2]
        if later and TELLING.search(text, end, later[0]):
            end = later[0]
        return ("..." if start else "") + _on_one_line(text[start:end])

    def _window(self, text: str, size: int, heading: str, from_start: bool) -> tuple[int, int]:
        size = size * len(text) // max(len(text.encode()), 1)
        start = 0
        if len(text) > size and not from_start and (matches := self.matches(text)):
            known = frozenset(match.term for match in self.matches(heading))
            at = matches[self.best(matches, size * 2 // 3, known)].start
            start = _sentence_start(text, at, size // 3)
        return start, start + size


def _on_one_line(text: str) -> str:
    return " ".join((_ROW_END.sub(r"\1 ; ", text) if " | " in text else text).split())


def _places(text: str, part: str) -> list[int]:
    places: list[int] = []
    at = text.find(part)
    while at >= 0 and len(places) < MAX_MATCHES:
        places.append(at)
        at = text.find(part, at + 1)
    return places


def _sentence_start(text: str, at: int, reach: int) -> int:
    """Where to start reading for a match `at` this offset, at most `reach` before it."""
    earliest = at - reach
    if earliest <= 0 and " | " not in text[:at]:
        return 0
    for stops in (("\n",), (". ", "。")):
        if (stop := max(text.rfind(each, max(earliest, 0), at) for each in stops)) >= 0:
            return stop + 1
    return 0 if earliest <= 0 else text.find(" ", earliest, at) + 1 or earliest


def _fold(text: str) -> str:
    """Lower case, with no accents or width, and every character in its place."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: "".join(map(_fold_character, run[0])), text)
    return text.lower()


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    plain = unicodedata.normalize("NFKD", character)[0]
    return (
        (plain if plain.isascii() else unicodedata.normalize("NFKC", character)).lower()[0].replace("ς", "σ")
    )
