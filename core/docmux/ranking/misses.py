"""Saying what the hits do not have. An agent believes what it is given."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from docmux.index.analysis import CJK
from docmux.ranking.query import FILLER, words_of
from docmux.ranking.reading import Reading
from docmux.ranking.results import Hit
from docmux.ranking.scoring import Scorer

WEAK = 0.75
POOR = 0.45
"""Below these shares of a query, a hit may not be the answer; and is worth a warning."""
HITS_JUDGED = 3
WORDS_SHOWN = 5


class Judge:
    """Measures how much of one wording a hit has, its rare words counting for most."""

    def __init__(self, reading: Reading, scorer: Scorer, ignored: Collection[str]) -> None:
        query = reading.query
        self._variants = query.variants
        self._worth = {
            word: weight * scorer.rarity(word)
            for word, weight in query.words.items()
            if word not in ignored and word not in FILLER
        }

    def lacking(self, hit: Hit) -> list[str]:
        """The words that it does not have, the rarest first."""
        if hit.defines:
            return []
        found = hit.matcher.found_in(f"{hit.path} {' '.join(hit.passage.trail)}", hit.passage.text)
        for phrase, (_, words) in self._variants.items():
            if found.issuperset(phrase.words):
                found.update(words)
        return sorted(
            (word for word in self._worth if word not in found), key=lambda word: -self._worth[word]
        )

    def share_of(self, words: Collection[str]) -> float:
        return sum(self._worth[word] for word in words) / (sum(self._worth.values()) or 1)

    def share(self, hit: Hit) -> float:
        lacking = self.lacking(hit)
        had = sum(worth for word, worth in self._worth.items() if word not in lacking)
        return had / sum(self._worth.values()) if lacking else 1


def absences(readings: Sequence[Reading]) -> Iterator[str]:
    names = dict.fromkeys(name for reading in readings for name in reading.absent_names)
    # The other wordings are guesses, and a guessed word that is absent misleads nobody. A guessed name may.
    absent = [*names, *readings[0].absent_words]
    if absent:
        yield f"{listed_words(absent)} {'occurs' if len(absent) == 1 else 'occur'} nowhere in the searched sources."
    if phrases := readings[0].absent_phrases:
        yield f"The quoted part {listed_words(phrases)} was not found; the hits match the rest."


def shortfall(reading: Reading, judges: Sequence[Judge], hits: Sequence[Hit]) -> Iterator[str]:
    """A line if none of the first hits has much of any wording. `reading` is that of the query itself."""
    first = [] if reading.query.everything else hits[:HITS_JUDGED]
    if first and all(judge.share(hit) < POOR for hit in first for judge in judges):
        said = words_of(" ".join([*reading.absent_names, *reading.absent_words]).lower())
        lacking = [word for word in judges[0].lacking(first[0]) if word not in said and not CJK.match(word)]
        detail = f"; the first lacks {listed_words(lacking)}" if lacking else ""
        yield f"The hits match only the query's more common words{detail}."


def listed_words(words: Iterable[str]) -> str:
    return ", ".join(repr(word[:100]) for word in list(words)[:WORDS_SHOWN])
