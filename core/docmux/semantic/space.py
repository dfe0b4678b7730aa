"""One source's embedded sections, and the search for the nearest."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


def signs(vectors: NDArray[np.int8] | NDArray[np.float32]) -> NDArray[np.uint64]:
    """A bit for each dimension: enough to shortlist by, in an eighth of the memory. One column a vector."""
    packed = np.packbits(vectors > 0, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64).T


@dataclass(frozen=True)
class Space:
    """Texts' ids, and the signs of their vectors."""

    ids: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    bits: NDArray[np.uint64] = field(default_factory=lambda: np.empty((0, 0), np.uint64))

    def plus(self, ids: list[int], vectors: NDArray[np.int8]) -> "Space":
        if not ids:
            return self
        bits = np.concatenate([self.bits, signs(vectors)], axis=1) if len(self.ids) else signs(vectors)
        return Space(np.append(self.ids, ids), np.ascontiguousarray(bits))

    def only(self, ids: NDArray[np.int64]) -> "Space":
        kept = np.isin(self.ids, ids)
        return Space(self.ids[kept], np.ascontiguousarray(self.bits[:, kept]))

    def nearest(self, vector: NDArray[np.float32], count: int) -> list[tuple[int, int]]:
        """Up to `count` sections' ids, as pairs of the number of signs that differ and the id."""
        if not len(self.ids):
            return []
        distances = np.bitwise_count(self.bits ^ signs(vector[None])).sum(axis=0, dtype=np.int32)
        distances[self.ids < 0] = np.iinfo(np.int32).max
        near = np.argpartition(distances, min(count, len(distances) - 1))[:count]
        near = near[self.ids[near] >= 0]
        return list(zip(distances[near].tolist(), self.ids[near].tolist(), strict=True))
