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
from docmux.search.grep import Grep, grep_for
from docmux.search.leads import Lead
from docmux.search.names import Names
from docmux.search.resolve import PERHAPS_NAMED, Question, resolve, resolve_bare_name, resolve_names
from docmux.search.retrieve import Retrieval
from docmux.search.score import score, score_prose
from docmux.search.select import select

ATTEMPTS = 5


def search(request: Request, asked: Sequence[Scope], packages: LivePackages, access: Access) -> Results:
    access.wait_for_members(asked)
    for _ in range(ATTEMPTS):
        question = resolve(request, asked, packages.now())
        try:
            leads, results = _answer(question, access)
        except DamagedError as error:
            access.mend(error, [scope.tracker for scope in question.scopes])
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
    retrieval, grep = _retrieve(question, access)
    with access.views.guarded(retrieval.view), packages.lock:
        # A name that is not written in full takes the index to find.
        names = Names(packages, question.likely, retrieval.definitions)
        resolve_names(question, names)
        resolve_bare_name(question, names)
        # The other packages matter only if the one that is named has next to nothing.
        for everywhere in (False, True) if question.names_a_package else (True,):
            leads, lines = select(question, retrieval, score(question, retrieval, grep, everywhere))
            if question.is_answered or _is_good(leads, retrieval):
                break
        leads = _own_pages_in_order(question, retrieval, access, leads)
        return leads, explain(question, retrieval, grep, leads, lines)


def _retrieve(question: Question, access: Access) -> tuple[Retrieval, Grep]:
    if question.is_answered:  # A full name needs only the files on its way, so nothing is waited for.
        return access.retrieval(question), Grep()
    access.wait_for_index(question)
    retrieval = access.retrieval(question)
    grep = grep_for(retrieval.lacking(), question.likely) if question.among else Grep()
    # A package that nobody named may have the text. Its index gives a better answer than its lines do.
    having = {question.packages.tracker(each.package) for each in grep.found}
    if unindexed := having.difference(each.tracker for each in question.scopes):
        for tracker in unindexed:
            question.favour(tracker, PERHAPS_NAMED)
        access.wait_for_index(question)
        retrieval = access.retrieval(question)
    return retrieval, grep


def _is_good(leads: Sequence[Lead], retrieval: Retrieval) -> bool:
    return bool(leads) and (leads[0].is_sure or retrieval.share(leads[0].hit) >= HARDLY)


def _own_pages_in_order(
    question: Question, retrieval: Retrieval, access: Access, leads: list[Lead]
) -> list[Lead]:
    """The packages' text decides which words are rare, and would reorder the project's own pages.

    So those keep their places in the list, but fill them in the order that they have alone.
    """
    places = [number for number, each in enumerate(leads) if not each.tracker.mount.member]
    if not places or not any(each.scan.member for each in retrieval.view.snapshots):
        return leads
    if leads[0].is_sure and leads[0].is_statement:
        return leads  # The pages after a pasted message are those that quote it.
    alone = access.retrieval(question, [scope for scope in question.scopes if not scope.tracker.mount.member])
    better = score_prose(question, alone)
    if alone.readings[0].corrections != retrieval.readings[0].corrections or len(better) < len(places):
        return leads
    ordered = iter(better)
    return [
        replace(next(ordered), score=each.score) if number in places else each
        for number, each in enumerate(leads)
    ]
