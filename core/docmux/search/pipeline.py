"""A search, from top to bottom: resolve, retrieve, score, select, explain. Each step has a file of its name."""

from collections.abc import Sequence
from dataclasses import replace

from docmux.errors import DocmuxError
from docmux.index.view import DamagedError
from docmux.mounts.packages import LivePackages
from docmux.mounts.scopes import Scope
from docmux.ranking.query import Request
from docmux.ranking.results import Results
from docmux.search.access import Access
from docmux.search.explain import HARDLY, explain
from docmux.search.names import Names
from docmux.search.resolve import NAMED, Question, resolve, resolve_bare_name, resolve_names
from docmux.search.retrieve import Retrieval
from docmux.search.scan import Scan, scan
from docmux.search.score import Lead, score_code, weigh
from docmux.search.select import best_sections, select

ATTEMPTS = 5
SPARE_DOCUMENTS = 20
WIDER = 10
"""How many times as many documents to look at, once copies have crowded the first ones."""


def search(request: Request, asked: Sequence[Scope], packages: LivePackages, access: Access) -> Results:
    access.wait_for_members(asked)
    for _ in range(ATTEMPTS):
        question = resolve(request, asked, packages.now())
        try:
            leads, results = _answer(question, access)
        except DamagedError as error:
            access.mend(error, question.scopes)
            continue
        # An installer may have been at work meanwhile, and the text be another version's.
        if not packages.renew(question.packages, [*question.named, *(each.tracker for each in leads)]):
            return results
        asked = [Scope(scope.tracker.successor(), scope.prefix) for scope in asked]
    raise DocmuxError("the index is being rebuilt, or packages are being installed; search again shortly")


def _answer(question: Question, access: Access) -> tuple[list[Lead], Results]:
    packages = question.packages
    with packages.lock:
        resolve_names(question, Names(packages, question.among))
    # A full name needs only the files on its way.
    retrieval, scanned = (
        (access.retrieval(question), Scan()) if question.is_answered else _retrieve(question, access)
    )
    with access.views.guarded(retrieval.view), packages.lock:
        names = Names(packages, question.likely, retrieval.definitions)
        resolve_names(question, names)
        resolve_bare_name(question, names)
        leads, said = _score_and_select(question, retrieval, scanned, everywhere=not question.names_a_package)
        # The other packages matter only if the one that is named has next to nothing.
        is_good = leads and (leads[0].is_sure or retrieval.share(leads[0].hit) >= HARDLY)
        if question.names_a_package and not (is_good or question.is_answered):
            leads, said = _score_and_select(question, retrieval, scanned, everywhere=True)
        leads = _own_pages_in_order(question, retrieval, access, leads)
        return leads, explain(question, retrieval, leads, scanned, said)


def _retrieve(question: Question, access: Access) -> tuple[Retrieval, Scan]:
    access.wait_for_index(question)
    retrieval = access.retrieval(question)
    scanned = scan(retrieval.lacking(), question.likely) if question.among else Scan()
    # A package that nobody named may have the text. Its index gives a better answer than its lines do.
    having = {question.packages.tracker(each.package) for each in scanned.found}
    if unindexed := having.difference(each.tracker for each in question.scopes):
        for tracker in unindexed:
            question.favour(tracker, NAMED[False])
        access.wait_for_index(question)
        retrieval = access.retrieval(question)
    return retrieval, scanned


def _score_and_select(
    question: Question, retrieval: Retrieval, scanned: Scan, everywhere: bool
) -> tuple[list[Lead], list[str]]:
    size = question.request.limit + SPARE_DOCUMENTS
    ranked = weigh(question, retrieval, retrieval.sections(size, everywhere))
    prose, copies = best_sections(question, retrieval, ranked)
    if copies > SPARE_DOCUMENTS // 2:
        ranked = weigh(question, retrieval, retrieval.sections(WIDER * size, everywhere))
        prose, _ = best_sections(question, retrieval, ranked)
    return select(question, retrieval, ranked, [*prose, *score_code(question, retrieval, ranked, scanned)])


def _own_pages_in_order(
    question: Question, retrieval: Retrieval, access: Access, leads: list[Lead]
) -> list[Lead]:
    """The packages' text decides which words are rare, and would reorder the project's own pages.

    So those keep their places in the list, but fill them in the order that they have alone.
    """
    places = [number for number, each in enumerate(leads) if not each.tracker.mount.member]
    if not places or not any(each.scan.member for each in retrieval.view.snapshots):
        return leads
    alone = access.retrieval(question, [scope for scope in question.scopes if not scope.tracker.mount.member])
    ranked = weigh(question, alone, alone.sections(question.request.limit + SPARE_DOCUMENTS))
    better, _ = best_sections(question, alone, ranked)
    if alone.readings[0].corrections != retrieval.readings[0].corrections or len(better) < len(places):
        return leads
    ordered = iter(better)
    return [
        replace(next(ordered), score=each.score) if number in places else each
        for number, each in enumerate(leads)
    ]
