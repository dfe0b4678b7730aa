"""What a plugin implements to add a way of fetching, and what it is handed to use the installed ones."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from docmux.errors import DocmuxError
from docmux.fetching.draft import Draft
from docmux.fetching.losses import check_losses
from docmux.fetching.store import Slot, key_of, news_of
from docmux.formats.formats import Formats
from docmux.sources.remote import Copy, Remote, without_secrets


@dataclass(frozen=True)
class Fetcher:
    """A way of bringing files from one kind of address."""

    name: str
    accepts: Callable[[Remote], bool]
    """Whether a remote is of its kind, judged with no request."""
    fetch: Callable[[Remote, Draft], Copy]
    """Fills the draft and describes it, or returns `draft.previous` if nothing has changed."""
    tags: Callable[[Remote], Sequence[str]] | None = None
    fallback: bool = False
    """Whether `accepts` is asked only after the other fetchers have declined."""


class Fetchers:
    """The installed fetchers and their copies. `fetch` and `tags` use the network: call them only in a `FetchTask`."""

    cache: Path
    """The config's `cache_dir`, set before any source is opened."""

    def __init__(self, offered: Sequence[Fetcher], formats: Formats, failures: Sequence[str] = ()) -> None:
        self._all = sorted(offered, key=lambda each: each.fallback)
        self._formats = formats
        self._failures = failures
        self._drafts: set[Draft] = set()
        self._forced_at = 0.0

    def force(self) -> None:
        """Have each copy fetched once more, in full, and accepted whatever it loses."""
        self._forced_at = time.time()

    def cached(self, remote: Remote) -> Copy | None:
        """The last good copy, however old. It makes no request."""
        return Slot(self.cache, key_of(remote)).read()

    def is_fresh(self, copy: Copy, refresh: float) -> bool:
        """Whether `fetch` would give this copy with no request."""
        if copy.partial or self._is_forced(copy):
            return False
        return copy.pinned or 0 <= copy.age < refresh

    def fetch(self, remote: Remote, again: bool = False) -> Copy:
        """A copy that is fresh enough, fetched now if need be. On a `DocmuxError` the last good one stays.

        `again` asks the remote even if the copy is fresh.
        """
        slot, asked = Slot(self.cache, key_of(remote)), time.time()

        def will_do(copy: Copy) -> bool:
            came_meanwhile = asked <= copy.fetched <= time.time()
            return came_meanwhile or (not again and self.is_fresh(copy, remote.refresh))

        if (copy := slot.read_whole()) and will_do(copy):
            return copy
        fetcher = self._fetcher_of(remote)
        with slot.fetching() as folder:
            # Another process may have brought it while this one waited for its turn.
            if (copy := slot.read_whole()) and will_do(copy):
                return copy
            previous = None if copy and self._is_forced(copy) else copy
            draft = Draft(folder, self._formats, previous, slot.record()["memory"] if previous else {})
            self._drafts.add(draft)
            try:
                made = fetcher.fetch(remote, draft)
            finally:
                self._drafts.remove(draft)
            if made is previous:
                return slot.confirm(made)
            if previous:
                check_losses(previous.root, slot.record()["paths"], draft)
            return slot.commit(draft, replace(made, pages=draft.count_pages(made.folder)))

    def tags(self, remote: Remote) -> Sequence[str]:
        """The names of a repository's tags."""
        # Only a repository has refs, so asking for one tells it from a site.
        fetcher = self._fetcher_of(replace(remote, ref=remote.ref or "HEAD"))
        if not fetcher.tags:
            raise DocmuxError(f"{remote.shown} is not a repository, so it has no tags")
        try:
            return fetcher.tags(remote)
        except DocmuxError as error:
            raise DocmuxError(without_secrets(str(error))) from None

    def arrived(self) -> int:
        """How many files the fetches under way have brought."""
        return sum(len(draft.paths) for draft in self._drafts.copy())

    def news(self) -> str:
        """A text that changes whenever any process has fetched something."""
        return news_of(self.cache)

    def _is_forced(self, copy: Copy) -> bool:
        return copy.fetched < self._forced_at

    def _fetcher_of(self, remote: Remote) -> Fetcher:
        for fetcher in self._all:
            if fetcher.accepts(remote):
                return fetcher
        reason = f"no installed plugin fetches an address such as {remote.shown}"
        raise DocmuxError("; ".join([reason, *(self._failures or ["check how it starts"])]))
