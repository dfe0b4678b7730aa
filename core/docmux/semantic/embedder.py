"""Embedding a source's sections and paths, a batch at a time, together with any other process that does."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
from filelock import Timeout
from tantivy import Query

from docmux.index.rows import text_id_of
from docmux.index.snapshot import Snapshot
from docmux.index.view import Slice, View
from docmux.semantic.encoder import Encoder, Vector
from docmux.semantic.space import Space
from docmux.semantic.store import VectorStore

BATCH = 64
READ_BATCH = 5_000

Mapper = Callable[[Callable[[str], Vector], list[str]], Iterable[Vector]]


def path_text(path: str) -> tuple[int, str]:
    """A path's id and its words. Its id is negative, which tells it from a section's."""
    words = " ".join(re.findall(r"[^\W_]+", path.rpartition(".")[0] or path))
    return -1 - text_id_of(words), words


class Embedder:
    """The embedding of one source. One thread calls its methods; any may read `space` and `progress`."""

    def __init__(self, model: Encoder, store: VectorStore, view: Callable[[tuple[Slice, ...]], View]) -> None:
        self.space = Space()
        self.pending: list[int] = []
        self._snapshot: Snapshot | None = None
        self._losses = store.losses
        """How often the store had been emptied when `space` was last read from it."""
        self._paths: dict[int, str] = {}
        self._model = model
        self._store = store
        self._view = view

    @property
    def progress(self) -> tuple[int, int]:
        done = len(self.space.ids)
        return done, done + len(self.pending)

    @property
    def is_member(self) -> bool:
        return bool(self._snapshot and self._snapshot.scan.member)

    def has_all_of(self, snapshot: Snapshot) -> bool:
        return bool(self._snapshot and self._snapshot.packs == snapshot.packs and not self.pending)

    def follow(self, snapshot: Snapshot) -> None:
        """Take up what the store has for `snapshot`, and note the rest as pending."""
        is_store_intact = self._losses == self._store.losses
        if snapshot is self._snapshot and is_store_intact:
            return
        kept = self.space if is_store_intact else Space()
        paths = dict(map(path_text, (path for _, path in snapshot.documents())))
        sections = self._view((Slice(snapshot),)).sections
        text_ids = sections.column("text_id", sections.top(Query.all_query()))
        wanted = np.unique(np.array([*text_ids, *paths], dtype=np.int64))
        self._store.keep(snapshot.scan.key, wanted)
        space = kept.only(wanted)
        unknown = np.setdiff1d(wanted, space.ids).tolist()
        for start in range(0, len(unknown), READ_BATCH):
            space = space.plus(*self._store.get(unknown[start : start + READ_BATCH]))
        # The last in the list are embedded first, and an edit should not wait for a long first run.
        earlier = set(self.pending)
        self.pending = sorted(np.setdiff1d(wanted, space.ids).tolist(), key=lambda each: each not in earlier)
        self._paths = {each: paths[each] for each in self.pending if each < 0}
        self.space, self._snapshot, self._losses = space, snapshot, self._store.losses

    def step(self, mapper: Mapper) -> bool:
        """Deal with one batch, and say whether that got anywhere."""
        assert self._snapshot
        snapshot, batch = self._snapshot, self.pending[-BATCH:]
        with suppress(Timeout), self._store.lock_for(snapshot.scan.key):
            view = self._view((Slice(snapshot),))
            missing = set(batch) - set(self._store.get(batch)[0])
            texts = {each: self._paths[each] if each < 0 else _gist(view, each) for each in missing}
            self._store.put(dict(zip(texts, mapper(self._model.embed, list(texts.values())), strict=True)))
        ids, vectors = self._store.get(batch)
        self.pending[-BATCH:] = [each for each in batch if each not in ids]
        self.space = self.space.plus(ids, vectors)
        return bool(ids)


def _gist(view: View, text_id: int) -> str:
    [(_, address)] = view.sections.top(view.sections.term("text_id", text_id), 1)
    return view.passage(address)[0].gist
