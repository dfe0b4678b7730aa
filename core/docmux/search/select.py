"""Step 4: choose the hits. The list ends where the scores fall away."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from docmux.ranking.misses import POOR
from docmux.search.leads import Lead, lead_of
from docmux.search.named import named_first
from docmux.search.pasted import likeness
from docmux.search.resolve import Question
from docmux.search.retrieve import Retrieval
from docmux.search.score import Scores
from docmux.search.twins import card_described_by, is_same
from docmux.symbols.lookup import Found, follow
from docmux.symbols.naming import steps_in

FALL_IN_GUIDES = 0.35
"""A section that scores below this share of the first hit is left out, unless it has much of the query."""
FALL_IN_PACKAGES = (0.62, 0.72, 0.8, 0.9, 0.97)
"""The same for the second hit and each later one, in packages, where a hit says more."""
MAX_AFTER_SURE = 2
MAX_STATEMENTS = 2
CLOSE_LEADS = 20
"""How many leads may be a second opinion."""


def select(question: Question, retrieval: Retrieval, scores: Scores) -> tuple[list[Lead], list[str]]:
    """The hits, and a line for each named source that has none."""
    request = question.request
    if question.missing_member and not request.also:
        return _namesakes(question, scores.leads), []
    is_for_a_reader = not request.per_document  # A plugin makes its own list.
    if is_for_a_reader and question.is_only_a_package:
        package = min(question.mentions[0].trackers, key=lambda each: len(each.mount.label))
        if start := retrieval.start_of_readme(package):
            return [replace(lead_of(retrieval, start[0]), is_sure=True)], []
    leads, lines = named_first(question, retrieval, scores)
    if not is_for_a_reader:
        return list(islice((each for each in leads if _resolves(question, each)), request.limit)), lines
    shown = _until_they_fall(question, retrieval, leads)
    return _with_a_second_opinion(question, retrieval, leads, shown), lines


def _namesakes(question: Question, leads: list[Lead]) -> list[Lead]:
    """The list of its owner's members answers a name that is not there. Only that name elsewhere adds to it."""
    alike = [
        each
        for each in leads
        if each.steps[-1] == question.missing_member and each.tracker in question.favoured
    ]
    return [each for each in alike[:MAX_AFTER_SURE] if _resolves(question, each)]


def _until_they_fall(question: Question, retrieval: Retrieval, leads: list[Lead]) -> list[Lead]:
    shown: list[Lead] = []
    # What is sure has been lifted far above the rest, of which the best may still add the cure.
    best = max((each.score for each in leads if not each.is_sure), default=0)
    for lead in leads:
        if card := card_described_by(question, retrieval, lead, shown):
            card.guide = lead.hit
        elif (
            len(shown) < question.request.limit
            and not _repeats(lead, shown)
            and (not shown or lead.is_sure or _earns_a_place(question, retrieval, lead, shown, best))
            and _resolves(question, lead)
            and not any(is_same(lead.found, each.found) for each in shown)
        ):
            shown.append(lead)
    return shown


def _with_a_second_opinion(
    question: Question, retrieval: Retrieval, leads: list[Lead], shown: list[Lead]
) -> list[Lead]:
    """Give the last place in a package's hits to the lead that fits the query's own words best.

    The other wordings are guesses from memory, which agree with each other and outvote a newer name. And with none,
    a family of like names may fill the list, though all lack a word of the query.
    """
    if not (shown and _is_packaged(question, shown[0])) or shown[0].is_sure or question.request.limit < 2:
        return shown
    judge = retrieval.judges[0]

    def score_alone(lead: Lead) -> float:
        votes = lead.votes or (lead.candidate.votes if lead.candidate else {})
        return lead.score * votes.get(0, 0) / (math.hypot(*votes.values()) or 1)

    if question.request.also:
        best = max(leads, key=score_alone)
    else:
        close = [
            each
            for each in leads[:CLOSE_LEADS]
            if each.name and each.score >= FALL_IN_GUIDES * leads[0].score
        ]
        best = max([*shown, *close], key=lambda each: judge.share(each.whole))
    if best in shown or _repeats(best, shown) or not _resolves(question, best):
        return shown
    return [*shown[: question.request.limit - 1], best]


def _earns_a_place(
    question: Question, retrieval: Retrieval, lead: Lead, shown: Sequence[Lead], best: float
) -> bool:
    first = shown[0]
    if first.is_sure:
        if len(shown) > MAX_AFTER_SURE:
            return False
        if _quotes(question, lead, first):
            return True
        if not _adds_to(question, lead, first):
            return False
    if not (_is_packaged(question, lead) or _is_packaged(question, first)):
        return lead.score >= FALL_IN_GUIDES * best or retrieval.share(lead.hit) >= POOR
    floor = FALL_IN_PACKAGES[min(len(shown), len(FALL_IN_PACKAGES)) - 1]
    if lead.score >= floor * best:
        return True
    if lead.score < FALL_IN_GUIDES * best or len(shown) > MAX_AFTER_SURE:
        return False
    # One that has words of the query which no hit has so far may be the answer.
    judge = retrieval.judges[0]
    lacking = [set(judge.lacking(each.whole)) for each in (lead, *shown)]
    return lead.score >= floor * best * (1 - judge.share_of(set.intersection(*lacking[1:]) - lacking[0]))


def _quotes(question: Question, lead: Lead, sure: Lead) -> bool:
    """Whether it is a page that quotes the pasted message, and so may give the cure."""
    if lead.is_code or not sure.is_statement:
        return False
    return likeness(question.query, sure.hit.passage.text).is_quoted_in(lead.hit.passage.gist)


def _adds_to(question: Question, lead: Lead, sure: Lead) -> bool:
    """Whether a lead is worth showing after the name or the message that was asked for."""
    if question.request.also:
        return True
    if question.lookup or not lead.name or lead.tracker is not sure.tracker:
        return False
    # The exception that is raised, or the setting that is checked.
    return steps_in(lead.rows[0].headings[-1])[-1] in re.findall(r"\w{5,}", sure.hit.passage.text)


def _is_packaged(question: Question, lead: Lead) -> bool:
    """Whether it is from a package, or from a package's guides."""
    return bool(lead.tracker.mount.member and question.packages.members)


def _repeats(lead: Lead, shown: Sequence[Lead]) -> bool:
    """Whether the hits so far make it needless."""
    passage = lead.hit.passage
    if lead.is_statement:
        statements = [each.hit for each in shown if each.is_statement]
        beside = [each.passage for each in statements if each.path == lead.hit.path]
        return len(statements) >= MAX_STATEMENTS or any(
            each.first_line <= passage.last_line and passage.first_line <= each.last_line for each in beside
        )
    # A workspace's README is both the project's own page and a package's.
    others = [each for each in shown if bool(each.tracker.mount.package) != bool(lead.tracker.mount.package)]
    return not lead.is_code and any(each.hit.passage.text == passage.text for each in others)


def _resolves(question: Question, lead: Lead) -> bool:
    """Find a lead's symbol. It may have gone, if its package is being edited."""
    package = lead.tracker.mount.package
    if lead.name and not lead.found and package and (table := question.packages.of(package)):
        found = follow(table, lead.name)
        lead.found = _as_passed_on(question, found) if found and not found.rest else None
    return bool(lead.found or not lead.name)


def _as_passed_on(question: Question, found: Found) -> Found:
    """Under the name that a facade gives it: users write `clap::Command`, not `clap_builder::Command`."""
    home = question.packages.owner(found.symbol)
    ending = next((found.name.removeprefix(each) for each in home.modules if found.name.startswith(each)), "")
    for package in filter(None, (each.mount.package for each in question.named)) if ending else ():
        table = question.packages.of(package) if home in question.packages.required(package) else None
        other = table and follow(table, next(iter(package.modules), "") + ending)
        if other and not other.rest and is_same(other, found):
            return other
    return found
