"""Blending likeness in meaning into the keyword ranking."""

import heapq
from collections.abc import Iterator, Mapping

import numpy as np

from docmux.index.snapshot import Snapshot
from docmux.search.ranking import Candidate, Rank
from docmux.semantic.model import Vector
from docmux.semantic.space import Space
from docmux.semantic.store import VectorStore

SHORTLIST = 300
NEIGHBOURS = 30
FLOOR = 0.25
"""Unrelated texts are about this alike."""
MEANING_SHARE = 0.6


def blend(
    vector: Vector, spaces: Mapping[Snapshot, Space], store: VectorStore, rank: Rank
) -> list[Candidate]:
    def likeness(ids: set[int]) -> dict[int, float]:
        found, matrix = store.get(list(ids))
        floats = matrix.astype(np.float32)
        return dict(zip(found, (floats @ vector / np.linalg.norm(floats, axis=1)).tolist(), strict=True))

    shortlist = heapq.nsmallest(
        SHORTLIST, (hit for space in spaces.values() for hit in space.nearest(vector, SHORTLIST))
    )
    alike = likeness({text_id for _, text_id in shortlist})
    nearest = [
        each for each in heapq.nlargest(NEIGHBOURS, alike, key=alike.__getitem__) if alike[each] > FLOOR
    ]
    neighbours = [found for snapshot in spaces for found in _sections(snapshot, nearest)]
    candidates = rank(neighbours)
    ranked = {(each.snapshot, each.document, each.text_id) for each in candidates}
    candidates += [each for each in neighbours if (each.snapshot, each.document, each.text_id) not in ranked]
    alike |= likeness({each.text_id for each in candidates if each.snapshot in spaces} - alike.keys())

    best_words = max((each.score for each in candidates), default=0) or 1
    best_meaning = max([*alike.values(), 2 * FLOOR])
    for each in candidates:
        words = meaning = each.score / best_words
        # A section with no vector, as in another language, keeps its keyword score.
        if each.snapshot in spaces and each.text_id in alike:
            meaning = each.prior * alike[each.text_id] / best_meaning
        each.score = MEANING_SHARE * meaning + (1 - MEANING_SHARE) * words
    return candidates


def _sections(snapshot: Snapshot, text_ids: list[int]) -> Iterator[Candidate]:
    table = snapshot.sections
    # The same text can stand in many documents.
    hits = table.top(table.one_of("text_id", text_ids), 10 * NEIGHBOURS)
    columns = (table.column(name, hits) for name in ("id", "text_id", "prior"))
    for (_, address), document, text_id, prior in zip(hits, *columns, strict=True):
        if document in snapshot.paths:
            yield Candidate(0, snapshot, document, address, text_id, prior)
