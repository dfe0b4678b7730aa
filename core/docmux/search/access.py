"""One call's way to the index: starting the sources that it needs, waiting for them, and opening them as one."""

import time
from collections.abc import Iterable, Sequence

from docmux.errors import DocmuxError
from docmux.index.view import DamagedError, Slice
from docmux.index.views import Views
from docmux.mounts.scopes import Scope
from docmux.mounts.tracker import Tracker
from docmux.mounts.waiting import Waiting
from docmux.search.notes import unready
from docmux.search.resolve import Question
from docmux.search.retrieve import Hybrid, Retrieval


class Access:
    """All its waiting together takes at most `seconds`. After that, a call is answered from what is ready."""

    def __init__(self, waiting: Waiting, views: Views, seconds: float, hybrid: Hybrid | None = None) -> None:
        self.views = views
        self._waiting, self._seconds, self._hybrid = waiting, seconds, hybrid
        self._deadline = time.monotonic() + seconds

    def wait_for_members(self, asked: Sequence[Scope]) -> None:
        """Only a scan of a source tells which members it has."""
        for scope in asked:
            scope.tracker.start(with_members=False)
        collections = [each.tracker for each in asked if each.tracker.mount.may_have_members]
        self._waiting.wait(collections, lambda each: each.has_scanned or each.built, self._deadline)

    def wait_for_index(self, question: Question) -> None:
        """For what the call names, then for what that depends on."""
        named = [*(scope.tracker for scope in question.asked), *question.named]
        for tracker in [*named, *question.favoured]:
            tracker.start(with_members=not question.names_a_package)
        favoured = list(filter(question.needs_index, question.favoured))
        with self._waiting.queued_first([each for each in favoured if not each.built], newest=False):
            for group in (list(filter(question.needs_index, named)), favoured):
                self._waiting.wait(group, _is_built, self._deadline)
        # The other members are waited for only while they are new, and if the query surely names none.
        is_singled_out = question.names_a_package or any(
            each.mount.member and not each.mount.package for each in named
        )
        others = [] if is_singled_out else [scope.tracker for scope in question.scopes]
        if others := [each for each in others if not each.built and question.needs_index(each)]:
            for tracker in others:
                tracker.start()
            newest = max(tracker.started_at or 0 for tracker in others)
            self._waiting.wait(others, _is_built, min(self._deadline, newest + self._seconds))
        if question.asked and all(scope.tracker.error for scope in question.asked):
            raise DocmuxError("\n".join(unready(question)))

    def retrieval(self, question: Question, scopes: Sequence[Scope] | None = None) -> Retrieval:
        """Of what is indexed now of `scopes`, by default the question's."""
        scopes = question.scopes if scopes is None else scopes
        slices = {
            Slice(each, scope.prefix): scope.tracker for scope in scopes if (each := scope.tracker.snapshot)
        }
        view = self.views.open(tuple(slices))
        with self.views.guarded(view):
            return Retrieval(
                question, view, {each.snapshot: tracker for each, tracker in slices.items()}, self._hybrid
            )

    def mend(self, error: DamagedError, trackers: Iterable[Tracker]) -> None:
        """Remove the damaged packs, and have their documents indexed again."""
        self.views.remove(error.packs)
        for tracker in trackers:
            if (snapshot := tracker.snapshot) and any(pack in error.packs for pack in snapshot.packs):
                tracker.indexer.start_over()


def _is_built(tracker: Tracker) -> bool:
    return tracker.built
