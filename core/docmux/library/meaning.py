"""The thread that keeps embeddings in step with the indexes. Its libraries are imported only once it runs."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from docmux.config.settings import Config
from docmux.errors import log
from docmux.index.analysis import language_code
from docmux.index.snapshot import Snapshot
from docmux.installing import install_command
from docmux.library.tracker import Tracker
from docmux.search.query import Query
from docmux.search.ranking import Candidate, Rank
from docmux.search.spelling import corrected

if TYPE_CHECKING:
    from docmux.semantic.embedder import Embedder
    from docmux.semantic.encoder import Encoder
    from docmux.semantic.store import VectorStore

WARM_UP_SECONDS = 5
REST_SECONDS = 0.25
KNOWN_WORDS = 0.5


class Meaning:
    def __init__(self, config: Config, trackers: Sequence[Tracker]) -> None:
        self.failure = ""
        self._config = config
        self._trackers = trackers
        self._languages = {language_code(each) for each in config.search.model_languages}
        self._embedders: dict[str, Embedder] = {}
        self._loaded: tuple[Encoder, VectorStore] | None = None
        self._warm = threading.Event()
        self._warm_by = 0.0

    def start(self, cores: int) -> None:
        self._warm_by = time.monotonic() + WARM_UP_SECONDS
        threading.Thread(target=self._run, args=[cores], name="embedder", daemon=True).start()

    @property
    def finished(self) -> bool:
        return bool(self.failure) or (self._warm.is_set() and all(map(self._is_done, self._snapshots())))

    def progress(self) -> tuple[int, int]:
        """How many sections and paths are embedded, of how many."""
        counts = [each.progress for each in list(self._embedders.values())]
        return sum(done for done, _ in counts), sum(total for _, total in counts)

    def state(self, snapshot: Snapshot) -> str:
        if self.failure or snapshot.job.language not in self._languages:
            return "keyword search only"
        if self._is_done(snapshot):
            return "embedded"
        embedder = self._embedders.get(snapshot.job.name)
        return (
            "embedding ({:,} of {:,} texts)".format(*embedder.progress)
            if embedder
            else "embedding (starting)"
        )

    def rerank(
        self, typed: str, corrections: dict[str, str], query: Query, snapshots: Sequence[Snapshot], rank: Rank
    ) -> list[Candidate]:
        # A new server's first answer should be as good as its later ones.
        self._warm.wait(max(self._warm_by - time.monotonic(), 0))
        spaces = {
            each: self._embedders[each.job.name].space
            for each in snapshots
            if each.job.name in self._embedders
        }
        if not (self._loaded and spaces) or query.exact:
            return rank([])
        from docmux.semantic.blend import blend

        model, store = self._loaded
        # A word that the documents lack and the model knows is no typo: it is what meaning is for.
        typos = {word: better for word, better in corrections.items() if not model.known_share(word)}
        text = corrected(typed, typos)
        # To an English model, nonsense and other languages look like anything at all.
        if self._languages == {"en"} and model.known_share(text) < KNOWN_WORDS:
            return rank([])
        return blend(model.embed(text), spaces, store, rank)

    def _snapshots(self) -> list[Snapshot]:
        snapshots = (tracker.snapshot for tracker in self._trackers)
        return [each for each in snapshots if each and each.complete and each.job.language in self._languages]

    def _is_done(self, snapshot: Snapshot) -> bool:
        embedder = self._embedders.get(snapshot.job.name)
        return bool(
            embedder and embedder.followed and embedder.followed[0] is snapshot and not embedder.pending
        )

    def _run(self, cores: int) -> None:
        name = self._config.search.model
        try:
            self._embed(name, cores)
        except ImportError as error:
            cure = install_command("docmux", ["semantic"])
            detail = self.failure = f"it needs the module {error.name!r}; install it with: {cure}"
        except BaseException as error:
            self.failure = "its model cannot be used; the server's log says why"
            cause = " ".join(str(error).split())[:300]
            detail = f"the model {name} cannot be used ({cause}); check search.model and the network"
        self._loaded = None
        log.warning("semantic search is off, and keyword search goes on: %s", detail)
        self._warm.set()

    def _embed(self, name: str, cores: int) -> None:
        from docmux.semantic.embedder import Embedder
        from docmux.semantic.encoder import Encoder
        from docmux.semantic.store import VectorStore

        model = Encoder(name)
        store = VectorStore(self._config.cache_dir, model)
        self._loaded = model, store
        mapper = ThreadPoolExecutor(cores).map
        while True:
            built = all(tracker.built.is_set() for tracker in self._trackers)
            for snapshot in self._snapshots():
                embedder = self._embedders.get(snapshot.job.name) or Embedder(model, store)
                embedder.follow(snapshot)
                self._embedders[snapshot.job.name] = embedder
            if built:
                self._warm.set()
            waiting = sorted(
                (each for each in self._embedders.values() if each.pending), key=lambda e: len(e.pending)
            )
            if not any(each.step(mapper) for each in waiting):
                time.sleep(REST_SECONDS)
