"""Step 3: put sections, symbols and statements on one scale."""

from collections.abc import Sequence
from typing import NamedTuple

from docmux.index.records import Role
from docmux.ranking.picking import in_order, pick
from docmux.ranking.ranking import Candidate
from docmux.search.grep import Grep
from docmux.search.leads import ROLE_WEIGHTS, Lead, best_first, lead_of
from docmux.search.resolve import Question
from docmux.search.retrieve import Retrieval
from docmux.search.score_code import score_code
from docmux.search.twins import without_twins

SPARE_DOCUMENTS = 20
WIDER = 10
"""How many times as many documents to look at, once copies have crowded the first ones."""


class Scores(NamedTuple):
    leads: list[Lead]
    """The best first, with one for each set of twins."""
    sections: list[Candidate]
    """All the prose that was scored, the best first."""


def score(question: Question, retrieval: Retrieval, grep: Grep, everywhere: bool = True) -> Scores:
    """Without `everywhere`, the only packages are those that the question favours."""
    size = question.request.limit + SPARE_DOCUMENTS
    for documents in (size, WIDER * size):
        ranked = _weighed(question, retrieval, retrieval.sections(documents, everywhere))
        sections = [each for each in ranked if each.role == Role.PROSE]
        prose, copies = best_sections(question, retrieval, sections)
        if copies <= SPARE_DOCUMENTS // 2:
            break
    code = score_code(question, retrieval, ranked, grep)
    return Scores(list(without_twins(best_first(prose, code))), sections)


def score_prose(question: Question, retrieval: Retrieval) -> list[Lead]:
    """For a view that has no packages."""
    rows = retrieval.sections(question.request.limit + SPARE_DOCUMENTS)
    return best_sections(question, retrieval, _weighed(question, retrieval, rows))[0]


def best_sections(
    question: Question, retrieval: Retrieval, sections: Sequence[Candidate]
) -> tuple[list[Lead], int]:
    """As many as a reply may show, and how many copies were passed over."""
    picked, copies = pick(sections, retrieval.view, question.request.limit, question.request.per_document)
    return [lead_of(retrieval, each) for each in picked], copies


def _weighed(question: Question, retrieval: Retrieval, rows: list[Candidate]) -> list[Candidate]:
    """`rows` with the weights of their sources and roles, the best first."""
    weights: dict[tuple[int, int], float] = {}
    for each in rows:
        if (kind := (each.document, each.role)) not in weights:
            tracker = retrieval.tracker_of(each)
            weights[kind] = question.weight(tracker) * (
                ROLE_WEIGHTS[each.role] if tracker.mount.package else 1
            )
        each.score *= weights[kind]
    return in_order(rows, retrieval.view)
