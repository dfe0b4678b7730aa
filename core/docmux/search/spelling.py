"""Correcting the words of a query that no searched index holds."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from string import ascii_lowercase

from docmux.index.analysis import CJK, HIRAGANA, KATAKANA, camel_parts, normalise, stem
from docmux.index.snapshot import Snapshot
from docmux.search.query import without_quotes, words_of

MIN_LENGTH = 4
TWO_ERRORS_FROM = 8
MAX_CORRECTIONS = 6

_WORD = re.compile(rf"[{HIRAGANA}ー]{{3,}}|[{KATAKANA}]{{3,}}|(?:(?!{CJK.pattern})[^\W_])+")
_OTHER_KANA = {code: code + 0x60 for code in range(0x3041, 0x3097)}
_OTHER_KANA |= {katakana: hiragana for hiragana, katakana in _OTHER_KANA.items()}


def corrections_for(text: str, snapshots: Sequence[Snapshot]) -> dict[str, str]:
    """Each word to replace, with its replacement. Quoted words are left."""
    corrections: dict[str, str] = {}
    absent = [
        word
        for word in dict.fromkeys(_WORD.findall(without_quotes(text)))
        if word.isalpha()
        and len(word) >= (3 if CJK.match(word) else MIN_LENGTH)
        and not _held(word, snapshots)
    ]
    for word in absent[:MAX_CORRECTIONS]:
        if CJK.match(word):
            twin = normalise(word.translate(_OTHER_KANA))
            better = twin if _held(twin, snapshots) else None
        elif (parts := camel_parts(word)) != word and _held(parts, snapshots):
            better = _nearest(normalise(word.lower()), snapshots, errors=1) or parts
        else:
            better = _nearest(normalise(word.lower()), snapshots, errors=1 + (len(word) >= TWO_ERRORS_FROM))
        if better:
            corrections[word] = better
    return corrections


def corrected(text: str, corrections: Mapping[str, str]) -> str:
    return _WORD.sub(lambda found: corrections.get(found[0], found[0]), text)


def _held(text: str, snapshots: Sequence[Snapshot]) -> bool:
    """Whether a source has the words of `text` in a row. Frequencies would count deleted rows too."""
    words = words_of(text)
    for snapshot in snapshots:
        terms = [stem(word, snapshot.job.language) for word in words]
        table = snapshot.sections if len(terms) > 1 else snapshot.documents
        if terms and table.top(table.phrase("text", terms), 1):
            return True
    return False


def _nearest(word: str, snapshots: Sequence[Snapshot], errors: int) -> str | None:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    counts: Counter[str] = Counter()
    for snapshot in snapshots:
        for prefix in _prefixes(word):
            counts.update(dict(snapshot.documents.searcher.terms_with_prefix("words", prefix)))
    known = list(counts)
    plain = [each if each.isascii() else _unaccented(each) for each in known]
    near = process.extract(_unaccented(word), plain, scorer=OSA.distance, score_cutoff=errors, limit=None)
    # Of equally near words, the likeliest has the same letters, and else is the commonest.
    ranked = sorted(
        (far, sorted(each) != sorted(word), -counts[known[at]], known[at]) for each, far, at in near
    )
    return next((each for *_, each in ranked if each.isalpha() and _held(each, snapshots)), None)


def _prefixes(word: str) -> Iterator[str]:
    """How the right word can start: with the same letter, or else with the query's only error."""
    yield word[0]
    starts = [word[1:], word[1] + word[0] + word[2:]]
    starts += [letter + rest for letter in ascii_lowercase for rest in (word, word[1:])]
    yield from (start for start in starts if start[0] != word[0])


def _unaccented(word: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", word) if not unicodedata.combining(char))
