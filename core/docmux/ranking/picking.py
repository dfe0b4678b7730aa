"""From scored sections to a list worth reading: not too many of one document, and no copies."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from docmux.index.view import View
from docmux.ranking.ranking import Candidate

HITS_A_DOCUMENT = 2
NEARLY_AS_GOOD = 0.85

_VERSION = re.compile(r"(?:v|version[-_]?|(?=\d+\.))(\d+(?:\.\d+)*)(?:\.x)?|latest|stable|current", re.I)
_NUMBER = re.compile(r"\d+")


def in_order(candidates: Sequence[Candidate], view: View) -> list[Candidate]:
    """Equal scores go by name, so that the order does not depend on when rows were written."""
    places = {snapshot: place for place, snapshot in enumerate(view.snapshots)}
    names = {
        document: (view.path_of(document), places[view.snapshot_of(document)])
        for document in {each.document for each in candidates}
    }
    # `round` with a number of digits would take as long as all the rest.
    return sorted(
        candidates, key=lambda each: (-round(each.score * 10_000), names[each.document], each.address.doc)
    )


def pick(
    ranked: Sequence[Candidate], view: View, limit: int, per_document: int | None
) -> tuple[list[Candidate], int]:
    """The hits, and how many copies were passed over."""
    hits = _Hits(view, limit, merges_copies=not per_document)
    capped = []
    for candidate in ranked:
        if hits.has_no_use_for(candidate):
            break
        if hits.shown[candidate.document] < (per_document or HITS_A_DOCUMENT):
            hits.offer(candidate)
        else:
            capped.append(candidate)
    if not per_document and len(hits.chosen) < limit:
        for candidate in capped:
            if hits.has_no_use_for(candidate):
                break
            hits.offer(candidate)
    return list(hits.chosen.values()), hits.copies


class _Hits:
    def __init__(self, view: View, limit: int, merges_copies: bool) -> None:
        self.chosen: dict[object, Candidate] = {}
        self.shown: Counter[int] = Counter()
        self.copies = 0
        self._view, self._limit, self._merges_copies = view, limit, merges_copies
        self._originals: dict[object, object] = {}

    def has_no_use_for(self, candidate: Candidate) -> bool:
        """Once the list is full, only a newer copy can get in, and that scores about as well."""
        if len(self.chosen) < self._limit:
            return False
        return not self.copies or candidate.score < NEARLY_AS_GOOD * min(
            each.score for each in self.chosen.values()
        )

    def offer(self, candidate: Candidate) -> None:
        view, section = self._view, _section(candidate, self._view)
        marks = list(_marks(candidate, view)) if self._merges_copies else []
        if original := next((self._originals[mark] for mark in marks if mark in self._originals), None):
            earlier = self.chosen[original]
            if earlier.document != candidate.document:
                self.copies += 1
            if (
                _age(candidate, view) > _age(earlier, view)
                and candidate.score >= NEARLY_AS_GOOD * earlier.score
            ):
                self.chosen[original] = replace(candidate, score=earlier.score)
        elif section not in self.chosen and len(self.chosen) < self._limit:
            self.chosen[section] = candidate
            self.shown[candidate.document] += 1
            self._originals |= dict.fromkeys(marks, section)


def _section(candidate: Candidate, view: View) -> tuple[int, str]:
    return candidate.document, view.passage(candidate.address)[0].fragment


def _marks(candidate: Candidate, view: View) -> Iterator[object]:
    """What it shares with its copies: its text and file name, or its place in another version's folder."""
    source, path = view.snapshot_of(candidate.document), view.path_of(candidate.document)
    passage = view.passage(candidate.address)[0]
    *folders, name = path.split("/")
    yield source, name, passage.fragment, candidate.text_id
    unversioned = [each.removeprefix("versioned_") for each in folders if not _VERSION.fullmatch(each)]
    yield source, *unversioned, name, passage.fragment


def _age(candidate: Candidate, view: View) -> tuple[bool, list[int]]:
    """Greater for a newer copy. One under no version's number is the current one."""
    numbers = [int(each) for each in _NUMBER.findall(posixpath.dirname(view.path_of(candidate.document)))]
    return not numbers, numbers
