"""The thread that keeps embeddings in step with the index. Its libraries are imported only once it runs."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from docmux.config.settings import Config
from docmux.errors import DocmuxError, log
from docmux.index.analysis import language_code
from docmux.index.snapshot import Snapshot
from docmux.index.view import DamagedError, Slice, View
from docmux.installing import install_command
from docmux.ranking.ranking import Candidate, Rank
from docmux.ranking.reading import Reading, corrected

if TYPE_CHECKING:
    from docmux.semantic.embedder import Embedder
    from docmux.semantic.encoder import Encoder
    from docmux.semantic.store import VectorStore

WARM_UP_SECONDS = 5
REST_SECONDS = 0.25
RETRY_SECONDS = 1
MAX_RETRY_SECONDS = 300
KNOWN_WORDS = 0.5
"""The share of a query's words that an English model must know."""


class SemanticSearch:
    """Embeds the sources in the background, and blends likeness in meaning into the keyword ranking."""

    def __init__(
        self,
        config: Config,
        snapshots: Callable[[], list[Snapshot]],
        view: Callable[[tuple[Slice, ...]], View],
    ) -> None:
        self.failure = ""
        self._config = config
        self._all_snapshots = snapshots
        self._view = view
        self._languages = {language_code(each) for each in config.search.model_languages}
        self._embedders: dict[str, Embedder] = {}
        """By the key of their source."""
        self._loaded: tuple[Encoder, VectorStore] | None = None
        self._warm = threading.Event()
        self._warm_by = 0.0
        self._closed = threading.Event()

    def start(self, cores: int, is_indexed: Callable[[], bool]) -> None:
        self._warm_by = time.monotonic() + WARM_UP_SECONDS
        threading.Thread(target=self._run, args=[cores, is_indexed], name="embedder", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    @property
    def finished(self) -> bool:
        return bool(self.failure) or (self._warm.is_set() and all(map(self._is_done, self._snapshots())))

    def progress(self) -> tuple[int, int]:
        """How many sections and paths are embedded, of how many."""
        counts = [each.progress for each in list(self._embedders.values())]
        return sum(done for done, _ in counts), sum(total for _, total in counts)

    def state(self, snapshot: Snapshot) -> str:
        if self.failure or snapshot.scan.language not in self._languages:
            return "keyword search only"
        if self._is_done(snapshot):
            return "embedded"
        if embedder := self._embedders.get(snapshot.scan.key):
            return "embedding ({:,} of {:,} texts)".format(*embedder.progress)
        return "embedding (starting)"

    def retrieve(self, readings: Sequence[Reading], view: View, rank: Rank) -> list[Candidate]:
        """Sections by their words and their meaning, or where the model cannot help, by their words alone."""
        # Wait briefly for the model, so that a new server's first answer is as good as its later ones.
        self._warm.wait(max(self._warm_by - time.monotonic(), 0))
        embedders, loaded = self._embedders.copy(), self._loaded
        spaces = [embedders[each.scan.key].space for each in view.snapshots if each.scan.key in embedders]
        if not (loaded and spaces) or readings[0].query.exact:
            return rank(())
        from docmux.semantic.blend import blend, combined

        model, store = loaded
        try:
            texts = [
                text for each in readings if not each.query.exact and (text := self._for_model(each, model))
            ]
            query = combined([model.embed(text) for text in texts]) if texts else None
        except Exception:
            log.exception("the model failed on a query, which is searched by keywords")
            query = None
        return rank(()) if query is None else blend(query, spaces, view, store, rank)

    def _for_model(self, reading: Reading, model: "Encoder") -> str:
        """The text to embed for one wording, or nothing if the model would not understand it."""
        # A word that the documents lack but the model knows is not a typo, so it is left uncorrected.
        typos = {word: better for word, better in reading.corrections.items() if not model.known_share(word)}
        text = corrected(reading.text, typos)
        # An English model finds false likenesses in nonsense and in other languages.
        return "" if self._languages == {"en"} and model.known_share(text) < KNOWN_WORDS else text

    def _snapshots(self) -> list[Snapshot]:
        return [
            each for each in self._all_snapshots() if each.complete and each.scan.language in self._languages
        ]

    def _is_done(self, snapshot: Snapshot) -> bool:
        embedder = self._embedders.get(snapshot.scan.key)
        return bool(embedder and embedder.has_all_of(snapshot))

    def _run(self, cores: int, is_indexed: Callable[[], bool]) -> None:
        name, pause = self._config.search.model, RETRY_SECONDS
        while not self._closed.is_set():
            try:
                self._embed(cores, is_indexed)
            except ImportError as error:
                cure = install_command("docmux", ["semantic"])
                self._fail(f"it needs the module {error.name!r}; install it with: {cure}")
                return
            except DocmuxError as error:
                self._fail(str(error))
                return
            except BaseException as error:
                cause = " ".join(str(error).split())[:300]
                pause = min(2 * pause, MAX_RETRY_SECONDS) if self.failure else RETRY_SECONDS
                self._fail(
                    "its model cannot be used, and is tried again now and then; the server's log says why",
                    f"the model {name} cannot be used ({cause}); check search.model and the network",
                )
                self._closed.wait(pause)

    def _fail(self, failure: str, detail: str = "") -> None:
        if not self.failure:
            log.warning("semantic search is off, and keyword search goes on: %s", detail or failure)
        self.failure, self._loaded, self._embedders = failure, None, {}
        self._warm.set()

    def _embed(self, cores: int, is_indexed: Callable[[], bool]) -> None:
        from docmux.semantic.embedder import Embedder
        from docmux.semantic.encoder import Encoder
        from docmux.semantic.store import VectorStore

        model = Encoder(self._config.search.model)
        store = VectorStore(self._config.cache_dir, model)
        self._loaded = model, store
        with ThreadPoolExecutor(cores) as threads:
            while not self._closed.is_set():
                indexed = is_indexed()
                try:
                    embedders = self._follow(lambda: Embedder(model, store, self._view))
                    if indexed:
                        self._warm.set()
                    # The project's own documents go first, and packages wait until keyword search has them all.
                    due = [each for each in embedders if each.pending and (indexed or not each.is_member)]
                    due.sort(key=lambda each: (each.is_member, len(each.pending)))
                    busy = any(each.step(threads.map) for each in due)
                except DamagedError:  # Its packs were replaced just now, or the next search will mend them.
                    busy = False
                self.failure = ""
                if not busy:
                    self._closed.wait(REST_SECONDS)

    def _follow(self, new_embedder: Callable[[], "Embedder"]) -> list["Embedder"]:
        """The embedders of the sources that can be embedded now, each brought in step with its index."""
        current = {}
        for key, snapshot in {each.scan.key: each for each in self._snapshots()}.items():
            current[key] = self._embedders.get(key) or new_embedder()
            current[key].follow(snapshot)
        open_keys = {each.scan.key for each in self._all_snapshots()}
        self._embedders = {key: each for key, each in self._embedders.items() if key in open_keys} | current
        return list(current.values())
