"""All the sources of a running server. Every tool, the core's or a plugin's, works through this."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from docmux.config.settings import Config
from docmux.config.sources import Declared
from docmux.errors import DocmuxError
from docmux.formats.formats import Formats
from docmux.index.workers import Workers
from docmux.library.excerpt import Excerpt
from docmux.library.meaning import Meaning
from docmux.library.mount import Mount
from docmux.library.tracker import Tracker
from docmux.library.watcher import Watcher
from docmux.names import unknown_name
from docmux.paging import MAX_REPLY_BYTES, REPLY_BYTES
from docmux.search.engine import Results, search
from docmux.search.query import check_query
from docmux.sources.uris import Uri


class Library:
    def __init__(
        self,
        sources: Sequence[Declared],
        config: Config,
        cache: Path | None,
        gateway: bool = True,
        formats: Formats | None = None,
    ) -> None:
        self.config = config
        self.gateway = gateway
        """False in a stand-in, which behaves as the one server that it replaces."""
        self.mounts = [Mount(declared, formats) for declared in sources]
        workers = Workers()
        self.trackers = {mount: Tracker(mount, cache, workers) for mount in self.mounts}
        self.meaning = Meaning(config, list(self.trackers.values())) if config.search.semantic else None

    def index(self) -> None:
        """Bring the indexes up to date, in the background."""
        for tracker in self.trackers.values():
            tracker.start()

    def start(self) -> None:
        """Index, and from then on follow changes."""
        self.index()
        polled = [each for each in self.mounts if (each.settings.watch or self.config.watch) == "poll"]
        Watcher(self.mounts, polled).start()
        if self.meaning:
            self.meaning.start(cores=1)

    @property
    def ready(self) -> bool:
        return all(tracker.built.is_set() for tracker in self.trackers.values())

    def progress(self) -> tuple[int, int]:
        """How many documents are indexed, of how many."""
        counts = [tracker.progress() for tracker in self.trackers.values()]
        return sum(done for done, _ in counts), sum(total for _, total in counts)

    def budget(self, large: bool = False) -> int:
        """The bytes that a reply may take, for `page`. `large` is for a call that has asked for more."""
        if not self.gateway:
            return sys.maxsize
        return MAX_REPLY_BYTES if large else REPLY_BYTES

    def of_type(self, type: str | None) -> list[Mount]:
        return [mount for mount in self.mounts if type in (None, mount.type.name)]

    def select(self, names: str = "", type: str | None = None) -> list[Mount]:
        """The sources in a list with commas; with an empty one, all. `type` limits them to a plugin's own."""
        known = {mount.name.lower(): mount for mount in self.of_type(type)}
        wanted = [name.strip().removesuffix("://") for name in names.split(",") if name.strip()]
        for name in wanted:
            if name.lower() not in known:
                kind = f"{type} source" if type else "source"
                raise DocmuxError(unknown_name(kind, name, [mount.name for mount in known.values()]))
        return list(dict.fromkeys(known[name.lower()] for name in wanted) or known.values())

    def choose(
        self, name: str, type: str | None, fits: Callable[[Mount], object] = lambda _: True, wanted: str = ""
    ) -> Mount:
        """The source that a call names, or the only one that `fits`. `wanted` is for errors."""
        mounts = self.select(name, type)
        if len(mounts) == 1:
            return mounts[0]
        fitting = [mount for mount in mounts if not mount.error and fits(mount)]
        if len(fitting) == 1:
            return fitting[0]
        names = ", ".join(mount.name for mount in fitting or mounts)
        if wanted and not fitting:
            raise DocmuxError(f"{wanted[:200]!r} is in none of {names}; search for it to get its exact name")
        raise DocmuxError(f"several sources fit; pass `source` as one of: {names}")

    def locate(self, text: str, type: str | None = None) -> tuple[Mount, Uri]:
        uri = Uri.parse(text)
        if not uri:
            example = f"{self.mounts[0].name if self.mounts else 'source'}://folder/document#heading"
            raise DocmuxError(f"{text[:200]!r} is not a URI; pass one from a search, such as {example}")
        return self.select(uri.source, type)[0], uri

    def read(self, text: str, subsections: bool = True) -> Excerpt:
        """The document or section that a URI names."""
        mount, uri = self.locate(text)
        return mount.read(mount.path_of(uri.address), uri.fragment, subsections)

    def search(
        self,
        query: str,
        mounts: Sequence[Mount],
        limit: int,
        per_document: int = 1,
        by_meaning: bool = False,
    ) -> Results:
        """The best sections. After a bounded wait for a first index, it answers from what is ready."""
        query = check_query(query)
        deadline = time.monotonic() + self.config.search.wait_seconds
        snapshots, notes = [], []
        for mount in mounts:
            tracker = self.trackers[mount]
            tracker.built.wait(max(deadline - time.monotonic(), 0))
            if snapshot := tracker.snapshot:
                snapshots.append(snapshot)
            if mount.warning:
                notes.append(f"Source {mount.name!r} may be out of date: {mount.warning}")
            if tracker.error:
                notes.append(f"Source {mount.name!r} is unavailable: {tracker.error}")
            elif not (snapshot and snapshot.complete):
                done, total = snapshot.done if snapshot else 0, tracker.progress()[1]
                share = f" ({done:,} of {total:,} documents searched)" if total else ""
                notes.append(f"Source {mount.name!r} is still being indexed{share}; search again shortly.")
        if mounts and all(self.trackers[mount].error for mount in mounts):
            raise DocmuxError("\n".join(notes))
        rerank = self.meaning.rerank if self.meaning and by_meaning else None
        return replace(search(query, snapshots, limit, per_document, rerank), notes=notes)
