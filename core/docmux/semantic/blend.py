"""Blending likeness in meaning into the keyword ranking.

A document's likeness to the query is a mean of three: its nearest section's, all its sections', and its path's.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from docmux.index.view import View
from docmux.ranking.ranking import Candidate, Rank, candidates
from docmux.semantic.embedder import path_text
from docmux.semantic.encoder import Vector
from docmux.semantic.space import Space
from docmux.semantic.store import VectorStore

SHORTLIST = 300
NEIGHBOURS = 20
SECTIONS_READ = 3_000
FLOOR = 0.25
"""Unrelated texts are about this alike."""
PATH_WEIGHT = 0.6
MEANING_SHARE = 0.6


def combined(vectors: Sequence[Vector]) -> Vector:
    """The mean of `vectors`, at unit length."""
    total = np.sum(vectors, axis=0)
    return np.asarray(total / np.linalg.norm(total), dtype=np.float32)


def blend(
    query: Vector, spaces: Sequence[Space], view: View, store: VectorStore, rank: Rank
) -> list[Candidate]:
    """The keyword ranking's sections and those nearest to `query`, scored by both."""
    near = (hit for space in spaces for hit in space.nearest(query, SHORTLIST))
    vectors = _vectors(store, (text_id for _, text_id in heapq.nsmallest(SHORTLIST, near)))
    alike = {text_id: float(vector @ query) for text_id, vector in vectors.items()}
    nearest = [each for each in heapq.nlargest(NEIGHBOURS, alike, alike.__getitem__) if alike[each] > FLOOR]
    neighbours = list(_sections(view, "text_id", nearest, 5 * NEIGHBOURS))

    found: defaultdict[int, dict[int, Candidate]] = defaultdict(dict)
    for each in [*neighbours, *rank({each.document for each in neighbours})]:
        found[each.document][each.text_id] = each
    texts = {document: set(sections) for document, sections in found.items()}
    for each in _sections(view, "id", list(texts), SECTIONS_READ):
        texts[each.document].add(each.text_id)
    paths = {document: path_text(view.path_of(document))[0] for document in texts}
    vectors |= _vectors(store, set(paths.values()).union(*texts.values()) - vectors.keys())

    meanings = {
        key: _likeness(query, own, vectors.get(paths[key]))
        for key, ids in texts.items()
        if (own := [vectors[each] for each in ids if each in vectors])
    }

    scored = [each for sections in found.values() for each in sections.values()]
    best_words = max((each.score for each in scored), default=0) or 1
    best_meaning = max([*meanings.values(), FLOOR])
    for key, sections in found.items():
        for each in sections.values():
            each.score /= best_words
        # A document with no vectors, as in another language, keeps its keyword score.
        if key in meanings:
            likeness = {
                each: float(vectors[each] @ query) / best_meaning for each in sections if each in vectors
            }
            _rescore(sections, meanings[key] / best_meaning, likeness)
    return scored


def _likeness(query: Vector, sections: Sequence[Vector], path: Vector | None) -> float:
    """How like `query` a document is."""
    centre = combined(sections)
    nearest = (np.stack(sections) @ query).max()
    whole = centre + PATH_WEIGHT * (centre if path is None else path)
    return float(nearest + whole @ query) / (2 + PATH_WEIGHT)


def _rescore(sections: dict[int, Candidate], meaning: float, likeness: dict[int, float]) -> None:
    """Score one document's sections. The best gets the document's score, and the others keep their gaps to it."""

    def mixed(candidate: Candidate, alike: float) -> float:
        return MEANING_SHARE * alike * candidate.prior + (1 - MEANING_SHARE) * candidate.score

    own = {text_id: mixed(each, likeness.get(text_id, meaning)) for text_id, each in sections.items()}
    lift = max(mixed(each, meaning) for each in sections.values()) - max(own.values())
    for text_id, each in sections.items():
        each.score = own[text_id] + lift


def _vectors(store: VectorStore, ids: Iterable[int]) -> dict[int, Vector]:
    found, matrix = store.get(list(ids))
    floats = matrix.astype(np.float32)
    return dict(zip(found, floats / np.linalg.norm(floats, axis=1, keepdims=True), strict=True))


def _sections(view: View, field: str, values: list[int], limit: int) -> list[Candidate]:
    table = view.sections
    return candidates(table, table.top(table.one_of(field, values), limit))
