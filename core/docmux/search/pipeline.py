"""A search, from top to bottom. Each step has a file of its name."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from docmux.errors import DocmuxError
from docmux.index.view import DamagedError, Part
from docmux.index.views import Views
from docmux.mounts.packages import LivePackages
from docmux.mounts.scopes import Scope
from docmux.mounts.tracker import Tracker
from docmux.mounts.waiting import Waiting
from docmux.ranking.query import SHORT_QUERY, Request
from docmux.ranking.results import Results
from docmux.search.explain import HARDLY, explain, unknown_symbol, unready
from docmux.search.names import Names, is_dotted
from docmux.search.pasted import looks_pasted, phrases_of
from docmux.search.resolve import NAMED, Question, resolve, resolve_names
from docmux.search.retrieve import Hybrid, Retrieval
from docmux.search.scan import Scan, scan
from docmux.search.score import Lead, score_code, weigh
from docmux.search.select import sections, select
from docmux.symbols.lookup import Found

ATTEMPTS = 5
SPARE_DOCUMENTS = 20
WIDER = 10
"""How many times as many documents to look at, once copies have crowded the first ones."""
MAX_SCANNED_TEXTS = 6


@dataclass(frozen=True)
class Search:
    """One call's search, with these parts of the library."""

    waiting: Waiting
    views: Views
    packages: LivePackages
    wait_seconds: float
    hybrid: Hybrid | None = None

    def run(self, request: Request, asked: Sequence[Scope]) -> Results:
        deadline = time.monotonic() + self.wait_seconds
        self._open(asked, deadline)
        for _ in range(ATTEMPTS):
            question = resolve(request, asked, self.packages.now())
            try:
                results, used = self._answer(question, deadline)
            except DamagedError as error:
                self._mend(error, question.scopes)
                continue
            # An installer may have been at work meanwhile, and the text be another version's.
            if not self.packages.renew(question.packages, [*question.named, *used]):
                return results
            asked = [Scope(scope.tracker.successor(), scope.prefix) for scope in asked]
        raise DocmuxError("the index is being rebuilt, or packages are being installed; search again shortly")

    def find(self, name: str, asked: Sequence[Scope]) -> tuple[Question, list[Found]]:
        """What a name leads to, or how far it gets. It waits for the index only if the name needs that."""
        deadline = time.monotonic() + self.wait_seconds
        self._open(asked, deadline)
        question = resolve(Request(name), asked, self.packages.now())
        with question.packages.lock:
            found = Names(question.packages, question.among).find(name, with_globals=False)
        if question.among and not _is_settled(found):
            self._wait(question, deadline)
            retrieval = self._retrieval(question, question.scopes)
            with question.packages.lock:
                found = Names(question.packages, question.among, retrieval.definitions).find(name)
        return question, found

    def why_unknown(self, question: Question) -> str:
        """What to say of a name that `find` got nowhere with."""
        return unknown_symbol(question, self._retrieval(question, question.scopes))

    def _answer(self, question: Question, deadline: float) -> tuple[Results, list[Tracker]]:
        with question.packages.lock:
            resolve_names(question, Names(question.packages, question.among))
        is_answered = _is_settled(question.lookup) and len(question.wordings) == 1
        if not is_answered:
            self._wait(question, deadline)
        retrieval = self._retrieval(question, question.scopes)
        scanned = Scan() if is_answered else _scan_for_the_rest(question, retrieval)
        # A package that nobody named has the text. Its index gives a better answer than its lines do.
        if unindexed := {question.packages.tracker(each.package) for each in scanned.found} - {
            each.tracker for each in question.scopes
        }:
            for tracker in unindexed:
                question.favour(tracker, NAMED[False])
            self._wait(question, deadline)
            retrieval = self._retrieval(question, question.scopes)
        with self.views.guarded(retrieval.view), question.packages.lock:
            resolve_names(question, Names(question.packages, question.likely, retrieval.definitions))
            leads, said = _choose(question, retrieval, scanned, everywhere=not question.names_a_package)
            # The other packages matter only if the one that is named has next to nothing.
            if question.names_a_package and not (
                leads and (leads[0].is_sure or retrieval.share(leads[0].hit) >= HARDLY)
            ):
                leads, said = _choose(question, retrieval, scanned, everywhere=True)
            leads = self._own_pages_in_order(question, retrieval, leads)
            return explain(question, retrieval, leads, scanned, said), [each.tracker for each in leads]

    def _open(self, asked: Sequence[Scope], deadline: float) -> None:
        """Only a scan of a source tells which members it has."""
        for scope in asked:
            scope.tracker.start()
        self.waiting.wait(
            [each.tracker for each in asked if each.tracker.mount.may_have_members], _is_scanned, deadline
        )

    def _wait(self, question: Question, deadline: float) -> None:
        """For what the call names, then for what that depends on. With no member named, for those that are new."""
        named = [*(scope.tracker for scope in question.asked), *question.named]
        for group in (named, question.favoured):
            for tracker in group:
                tracker.start()
        for group in (named, question.favoured):
            self.waiting.wait([each for each in group if question.needs_index(each)], _is_built, deadline)
        if not any(tracker.mount.member for tracker in named):
            others = [scope.tracker for scope in question.scopes if not scope.tracker.built]
            newest = max((tracker.started_at or 0 for tracker in others), default=0)
            self.waiting.wait(others, _is_built, min(deadline, newest + self.wait_seconds))
        if question.asked and all(scope.tracker.error for scope in question.asked):
            raise DocmuxError("\n".join(unready(question)))

    def _retrieval(self, question: Question, scopes: Sequence[Scope]) -> Retrieval:
        parts = {
            Part(each, scope.prefix): scope.tracker for scope in scopes if (each := scope.tracker.snapshot)
        }
        view = self.views.open(tuple(parts))
        with self.views.guarded(view):
            return Retrieval(
                question, view, {part.snapshot: each for part, each in parts.items()}, self.hybrid
            )

    def _own_pages_in_order(self, question: Question, retrieval: Retrieval, leads: list[Lead]) -> list[Lead]:
        """The packages' text decides which words are rare, and would reorder the project's own pages.

        So those keep their places in the list, but fill them in the order that they have alone.
        """
        own = [scope for scope in question.scopes if not scope.tracker.mount.member]
        places = [number for number, each in enumerate(leads) if not each.tracker.mount.member]
        if not places or not any(each.scan.member for each in retrieval.view.snapshots):
            return leads
        alone = self._retrieval(question, own)
        ranked = weigh(question, alone, alone.sections(question.request.limit + SPARE_DOCUMENTS))
        better = sections(question, alone, ranked)[0]
        if alone.readings[0].corrections != retrieval.readings[0].corrections or len(better) < len(places):
            return leads
        replaced = {
            place: replace(each, score=leads[place].score)
            for place, each in zip(places, better, strict=False)
        }
        return [replaced.get(number, each) for number, each in enumerate(leads)]

    def _mend(self, error: DamagedError, scopes: Sequence[Scope]) -> None:
        """Remove the damaged packs, and have their documents indexed again."""
        self.views.remove(error.packs)
        for scope in scopes:
            snapshot = scope.tracker.snapshot
            if snapshot and any(pack in error.packs for pack in snapshot.packs):
                scope.tracker.indexer.start_over()


def _choose(
    question: Question, retrieval: Retrieval, scanned: Scan, everywhere: bool
) -> tuple[list[Lead], list[str]]:
    size = question.request.limit + SPARE_DOCUMENTS
    ranked = weigh(question, retrieval, retrieval.sections(size, everywhere))
    prose, copies = sections(question, retrieval, ranked)
    if copies > SPARE_DOCUMENTS // 2:
        ranked = weigh(question, retrieval, retrieval.sections(WIDER * size, everywhere))
        prose, _ = sections(question, retrieval, ranked)
    return select(question, retrieval, ranked, prose, score_code(question, retrieval, ranked, scanned))


def _scan_for_the_rest(question: Question, retrieval: Retrieval) -> Scan:
    """Scan the code for the identifiers and phrases that the index lacks."""
    if not question.among:
        return Scan()
    first = retrieval.readings[0]
    texts = [name for each in retrieval.readings for name in each.absent_names if not is_dotted(name)]
    texts += first.absent_words if len(question.query.split()) <= SHORT_QUERY else []
    if (first.absent_phrases or looks_pasted(question.query)) and not retrieval.messages:
        texts += [*first.absent_phrases, *phrases_of(question.query)]
    return scan(list(dict.fromkeys(texts))[:MAX_SCANNED_TEXTS], question.likely)


def _is_settled(found: Sequence[Found]) -> bool:
    """Whether the index could add nothing. A name that a module lacks may lie deeper in its package."""
    return bool(found) and not (found[0].rest and found[0].symbol.kind == "module")


def _is_built(tracker: Tracker) -> bool:
    return tracker.built


def _is_scanned(tracker: Tracker) -> bool:
    return tracker.has_scanned or tracker.built
