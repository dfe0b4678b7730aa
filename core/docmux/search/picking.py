"""From scored sections to a list worth reading: not too many of one document, and no copies."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from docmux.index.view import View
from docmux.search.ranking import Candidate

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
    return sorted(
        candidates, key=lambda each: (-round(each.score, 4), names[each.document], each.address.doc)
    )


def pick(
    ranked: Sequence[Candidate], view: View, limit: int, per_document: int | None
) -> tuple[list[Candidate], int]:
    """The hits, and how many copies were passed over."""
    chosen: dict[object, Candidate] = {}
    capped = []
    shown: Counter[int] = Counter()
    copies = 0
    seen: dict[object, object] = {}
    for candidate in ranked:
        if len(chosen) == limit:
            # A newer copy of one of them may score a little less.
            if not copies or candidate.score < NEARLY_AS_GOOD * min(each.score for each in chosen.values()):
                break
        elif shown[candidate.document] >= (per_document or HITS_A_DOCUMENT):
            capped.append(candidate)
            continue
        section = _section(candidate, view)
        marks = [] if per_document else list(_marks(candidate, view))
        if original := next((seen[mark] for mark in marks if mark in seen), None):
            earlier = chosen[original]
            copies += earlier.document != candidate.document
            if (
                _age(candidate, view) > _age(earlier, view)
                and candidate.score >= NEARLY_AS_GOOD * earlier.score
            ):
                candidate.score, chosen[original] = earlier.score, candidate
        elif section not in chosen and len(chosen) < limit:
            chosen[section] = candidate
            shown[candidate.document] += 1
            seen |= dict.fromkeys(marks, section)
    for candidate in [] if per_document else capped:
        if len(chosen) == limit:
            break
        if not any(mark in seen for mark in _marks(candidate, view)):
            chosen.setdefault(_section(candidate, view), candidate)
    return list(chosen.values()), copies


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
