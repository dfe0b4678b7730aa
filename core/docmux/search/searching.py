"""One search over the running sources: what to wait for, what to search, and what to say of the rest."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from docmux.errors import DocmuxError
from docmux.index.storage import StoreInUse
from docmux.index.view import DamagedError, Part, View
from docmux.mounts.scopes import Scope
from docmux.mounts.tracker import Tracker
from docmux.ranking.engine import Hybrid, search
from docmux.ranking.query import Request
from docmux.ranking.results import Hit, Results
from docmux.search.steering import Mention, lacking_in, named_in

ATTEMPTS = 5
NAMES_SHOWN = 8


@dataclass(frozen=True)
class Searching:
    """Runs a search with these parts of the library."""

    wait: Callable[[Sequence[Tracker], Callable[[Tracker], bool], float], None]
    view: Callable[[tuple[Part, ...]], View]
    forget_views: Callable[[], None]
    storage: StoreInUse
    wait_seconds: float

    def run(self, request: Request, asked: Sequence[Scope], hybrid: Hybrid | None) -> Results:
        deadline = time.monotonic() + self.wait_seconds
        for scope in asked:
            scope.tracker.start()
        collections = [scope.tracker for scope in asked if scope.tracker.mount.may_have_members]
        self.wait(collections, _is_built, deadline)
        named = named_in(request.query, asked)
        mentioned = [tracker for mention in named for tracker in mention.trackers]
        for tracker in mentioned:
            tracker.start()
        scopes = list(dict.fromkeys(each for scope in asked for each in _with_members(scope)))
        awaited = [scope.tracker for scope in asked] + mentioned
        for _ in range(ATTEMPTS):
            self.wait(awaited, _is_built, deadline)
            # Members in the background are waited for only while they are new, and if the query names none.
            if not any(tracker.mount.member for tracker in awaited):
                others = [scope.tracker for scope in scopes if not scope.tracker.built]
                newest = max((tracker.started_at or 0 for tracker in others), default=0)
                self.wait(others, _is_built, min(deadline, newest + self.wait_seconds))
            notes = _notes(scopes, awaited)
            if asked and all(scope.tracker.error for scope in asked):
                raise DocmuxError("\n".join(notes))
            subjects = [mention.subject() for mention in named]
            whole = all(scope.tracker.built for scope in scopes) and all(map(_is_built, awaited))
            request = replace(request, subjects=subjects, whole=whole)
            try:
                results = self._search(request, scopes, hybrid)
            except DamagedError as error:
                self._mend(error, scopes)
                continue
            cautions = _cautions(named) if results.weak else []
            return replace(results, notes=[*lacking_in(request.query, asked, named), *notes, *cautions])
        raise DocmuxError("the index is being rebuilt; search again shortly")

    def _search(self, request: Request, scopes: Sequence[Scope], hybrid: Hybrid | None) -> Results:
        parts = tuple(Part(each, scope.prefix) for scope in scopes if (each := scope.tracker.snapshot))
        results = self._search_parts(request, parts, hybrid)
        own = tuple(part for part in parts if not part.snapshot.scan.member)

        def is_own(hit: Hit) -> bool:
            orders = (part.snapshot.scan for part in own)
            return any(hit.uri.source == each.source and hit.path in each.stamps for each in orders)

        if own == parts or not any(map(is_own, results.hits)):
            return results
        # The packages' text decides which words are rare, and would reorder the project's own pages.
        # So those keep their places in the list, but fill them in the order that they have alone.
        keys = {part.snapshot.scan.key for part in own}
        subjects = [each if keys & set(each.keys) else replace(each, sure=False) for each in request.subjects]
        alone = self._search_parts(replace(request, subjects=subjects), own, hybrid)
        if alone.corrections != results.corrections or len(alone.hits) < sum(map(is_own, results.hits)):
            return results
        better = iter(alone.hits)
        hits = [replace(next(better), score=hit.score) if is_own(hit) else hit for hit in results.hits]
        return replace(results, hits=hits)

    def _search_parts(self, request: Request, parts: tuple[Part, ...], hybrid: Hybrid | None) -> Results:
        store = self.storage.store
        try:
            view = self.view(parts)
        except DamagedError:
            raise
        except BaseException as error:
            self.storage.give_up(store, error)
            raise DamagedError({}) from None
        view.check()
        try:
            return search(request, view, hybrid)
        except DocmuxError:
            raise
        except BaseException:  # Tantivy's panics are not `Exception`s.
            view.check(thorough=True)
            raise

    def _mend(self, error: DamagedError, scopes: Sequence[Scope]) -> None:
        """Remove the damaged packs, and have their documents indexed again."""
        self.storage.store.remove(error.packs)
        self.forget_views()
        for scope in scopes:
            snapshot = scope.tracker.snapshot
            if snapshot and any(pack in error.packs for pack in snapshot.packs):
                scope.tracker.indexer.start_over()


def _is_built(tracker: Tracker) -> bool:
    return tracker.built


def _with_members(scope: Scope) -> list[Scope]:
    return [scope] if scope.prefix else [Scope(tracker) for tracker in scope.tracker.family()]


def _cautions(named: Sequence[Mention]) -> list[str]:
    """The `caution` of each member that the query surely names."""
    members = [mention.trackers[0].mount.member for mention in named if mention.sure]
    return [f"{each.name}: {each.source.caution}" for each in members if each and each.source.caution]


def _notes(scopes: Sequence[Scope], awaited: Sequence[Tracker]) -> list[str]:
    """What was not searched, and why. Members that the call did not name share one line."""
    notes, unready = [], []
    for tracker in dict.fromkeys(scope.tracker for scope in scopes):
        mount, snapshot = tracker.mount, tracker.snapshot
        if mount.member and tracker not in awaited:
            if not tracker.built:
                unready.append(mount.member.name)
            continue
        if mount.warning:
            notes.append(f"Source {mount.label!r} may be out of date: {mount.warning}")
        if tracker.error and tracker.awaits_copy:
            notes.append(f"Source {mount.label!r} is still being fetched; search again shortly.")
        elif tracker.error:
            notes.append(f"Source {mount.label!r} is unavailable: {tracker.error}")
        elif not (tracker.built and snapshot and snapshot.complete):
            done, total = tracker.progress()
            share = f" ({done:,} of {total:,} documents searched)" if total else ""
            notes.append(f"Source {mount.label!r} is still being indexed{share}; search again shortly.")
    if unready:
        more = f" and {len(unready) - NAMES_SHOWN} more" if len(unready) > NAMES_SHOWN else ""
        names = ", ".join(unready[:NAMES_SHOWN])
        notes.append(f"Still being indexed, so not wholly searched: {names}{more}.")
    return notes
