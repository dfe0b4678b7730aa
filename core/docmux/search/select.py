"""Step 4: choose the hits. One stands for its twins, and the list ends where the scores fall away."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from docmux.index.records import Role
from docmux.ranking.misses import HITS_JUDGED, POOR, WEAK
from docmux.ranking.picking import pick
from docmux.ranking.ranking import Candidate
from docmux.search.resolve import Question
from docmux.search.retrieve import Retrieval
from docmux.search.score import Lead
from docmux.symbols.lookup import Found, follow
from docmux.symbols.naming import steps_in

FALL_IN_GUIDES = 0.35
"""A section that scores below this share of the first hit is left out, unless it has much of the query."""
FALL_IN_PACKAGES = (0.62, 0.72, 0.8, 0.9, 0.97)
"""The same for the second hit and each later one, in packages, where a hit says more."""
HOPELESS = 0.35
MAX_AFTER_SURE = 2
MAX_STATEMENTS = 2
TWIN_TEXT = 160


def sections(question: Question, retrieval: Retrieval, ranked: Sequence[Candidate]) -> tuple[list[Lead], int]:
    """The best sections of prose, and how many copies were passed over."""
    request = question.request
    prose = [each for each in ranked if not each.role]
    picked, copies = pick(prose, retrieval.view, request.limit, request.per_document)
    return [_lead_of(retrieval, each) for each in picked], copies


def select(
    question: Question, retrieval: Retrieval, ranked: Sequence[Candidate], prose: list[Lead], code: list[Lead]
) -> tuple[list[Lead], list[str]]:
    """The hits, and a line for each named source that has none."""
    leads = sorted([*prose, *_without_twins(code)], key=lambda each: -each.score)
    if not question.request.also and (lacking := [each.rest[0] for each in question.lookup if each.rest]):
        # The list of its members answers a name that is not there. Only what has that name elsewhere adds to it.
        leads = [
            each
            for each in leads
            if steps_in(each.name)[-1] == lacking[0] and each.tracker in question.favoured
        ]
        return [each for each in leads[:MAX_AFTER_SURE] if _resolves(question, each)], []
    leads, lines = _named_first(question, retrieval, ranked, leads)
    if question.request.per_document:
        return [each for each in leads if _resolves(question, each)][: question.request.limit], lines
    return _until_they_fall(question, retrieval, leads), lines


def _lead_of(retrieval: Retrieval, candidate: Candidate) -> Lead:
    return Lead(
        retrieval.hit(candidate),
        retrieval.tracker_of(candidate),
        Role.PROSE,
        candidate.score,
        candidate=candidate,
    )


def _without_twins(leads: list[Lead]) -> Iterator[Lead]:
    firsts: dict[object, Lead] = {}
    for lead in leads:
        marks = list(_marks(lead))
        if first := next((firsts[mark] for mark in marks if mark in firsts), None):
            if lead.name and lead.name != first.name and lead.name not in first.twins:
                first.twins.append(lead.name)
        else:
            firsts |= dict.fromkeys(marks, lead)
            yield lead


def _marks(lead: Lead) -> Iterator[object]:
    """What it shares with its twins: the row that matches best, or its name but for the module."""
    package, row = lead.tracker.mount.package, lead.rows[0]
    family = package.name.removeprefix("@types/") if package else ""
    if not lead.name:
        yield family, " ".join(row.text.split()[-TWIN_TEXT // 4 :])
        yield lead.hit.path, row.last_line
        return
    yield family, lead.name
    steps = steps_in(row.headings[-1])
    declared, _, text = row.text.partition("\n")
    # With no text, the declaration must do. Twins differ in the names of their types.
    yield family, steps[-1], " ".join(text.split())[:TWIN_TEXT] or re.sub(r"\b[A-Z]\w*", "", declared)
    if len(steps_in(lead.name)) > 2 and not lead.found:
        yield family, *re.split(r"::|\.", lead.name)[1:]


def _named_first(
    question: Question, retrieval: Retrieval, ranked: Sequence[Candidate], leads: list[Lead]
) -> tuple[list[Lead], list[str]]:
    """If the query surely names a source: put its best hit first, or say that it has none."""
    mentions = [each for each in question.mentions if each.sure and each.word in question.query]
    is_good = leads and (leads[0].is_sure or (leads[0].role and leads[0].tracker in question.favoured))
    if is_good or not mentions:
        return leads, []
    trackers = question.favoured.keys()
    prose = (each for each in ranked if not each.role and retrieval.tracker_of(each) in trackers)
    own = [_lead_of(retrieval, each) for each in islice(prose, HITS_JUDGED)]
    own = sorted(
        [*own, *(each for each in leads if each.role and each.tracker in trackers)],
        key=lambda each: -each.score,
    )
    share = max((retrieval.share(each.hit) for each in own[:HITS_JUDGED]), default=0)
    if share < POOR:
        rest = [each for each in ranked if retrieval.tracker_of(each) not in trackers]
        others = [
            *sections(question, retrieval, rest)[0],
            *(each for each in leads if each.role and each.tracker not in trackers),
        ]
        others.sort(key=lambda each: -each.score)
        if not share or (others and retrieval.share(others[0].hit) >= WEAK):
            whole = [each for each in mentions if all(one.built and not one.error for one in each.trackers)]
            lines = [f"{each.label!r} has nothing on this." for each in whole]
            return others, [*lines, "The hits are from other sources."] if lines and others else lines
    first = leads[0]
    # A page on using that very thing, such as the project's own, may well be the better answer.
    mentioned = first.hit.matcher.found_in(first.hit.passage.gist)
    is_about_it = any(each.word.lower() in mentioned for each in mentions)
    if is_about_it and retrieval.share(first.hit) >= retrieval.share(own[0].hit):
        return leads, []
    return [
        replace(own[0], score=first.score),
        *(each for each in leads if each.hit.uri != own[0].hit.uri),
    ], []


def _until_they_fall(question: Question, retrieval: Retrieval, leads: list[Lead]) -> list[Lead]:
    shown: list[Lead] = []
    # What is sure has been lifted far above the rest, of which the best may still add the cure.
    best = max((each.score for each in leads if not each.is_sure), default=0)
    for lead in leads:
        if _is_guide_to(question, lead, shown, retrieval) or len(shown) == question.request.limit:
            continue
        if shown and lead.score < best * HOPELESS and _is_packaged(question, lead):
            continue
        if shown and (lead.score < best * _floor(question, retrieval, lead, shown) or _repeats(lead, shown)):
            continue
        if _resolves(question, lead) and not any(_is_same(lead.found, each.found) for each in shown):
            shown.append(lead)
    return shown


def _floor(question: Question, retrieval: Retrieval, lead: Lead, shown: Sequence[Lead]) -> float:
    """The share of the best score that a lead needs, to be the next hit."""
    if lead.is_sure:
        return 0
    if shown[0].is_sure and (len(shown) > MAX_AFTER_SURE or not _adds_to(question, lead, shown[0])):
        return math.inf
    if not (_is_packaged(question, lead) or _is_packaged(question, shown[0])):
        return (
            FALL_IN_GUIDES
            if lead.score < FALL_IN_GUIDES * shown[0].score and retrieval.share(lead.hit) < POOR
            else 0
        )
    judge = retrieval.judges[0]
    lacking = [
        set(judge.lacking(each.hit)) if each.lacking is None else each.lacking for each in (lead, *shown)
    ]
    # One that has words of the query which no hit has so far may be the answer.
    news = judge.share_of(set(lacking[1]).intersection(*lacking[2:]) - lacking[0])
    return FALL_IN_PACKAGES[min(len(shown), len(FALL_IN_PACKAGES)) - 1] * (1 - news if len(shown) < 3 else 1)


def _adds_to(question: Question, lead: Lead, sure: Lead) -> bool:
    """Whether a lead is worth showing after the name or the message that was asked for."""
    if question.request.also:
        return True
    if question.lookup or not lead.name or lead.tracker is not sure.tracker:
        return False
    # The exception that is raised, or the setting that is checked.
    return any(
        steps_in(row.headings[-1])[-1] in re.findall(r"\w{5,}", sure.hit.passage.text)
        for row in lead.rows[:1]
    )


def _is_packaged(question: Question, lead: Lead) -> bool:
    """Whether it is from a package, or from a package's guides."""
    return bool(lead.tracker.mount.member and question.packages.members)


def _repeats(lead: Lead, shown: Sequence[Lead]) -> bool:
    """Whether it is a statement, and there are enough of those, or one has its lines."""
    statements = [each.hit for each in shown if each.role and not each.name]
    first, last = lead.hit.passage.first_line, lead.hit.passage.last_line
    same = [each.passage for each in statements if each.path == lead.hit.path]
    overlaps = any(each.first_line <= last and first <= each.last_line for each in same)
    return bool(lead.role and not lead.name) and (overlaps or len(statements) >= MAX_STATEMENTS)


def _resolves(question: Question, lead: Lead) -> bool:
    """Find a lead's symbol. It may have gone, if its package is being edited."""
    package = lead.tracker.mount.package
    if lead.name and not lead.found and package and (table := question.packages.of(package)):
        found = follow(table, lead.name)
        lead.found = found if found and not found.rest else None
    return bool(lead.found or not lead.name)


def _is_same(one: Found | None, other: Found | None) -> bool:
    return bool(one and other and one.symbol.place == other.symbol.place)


def _is_guide_to(question: Question, lead: Lead, shown: Sequence[Lead], retrieval: Retrieval) -> bool:
    """If a section is a manual's entry for a symbol that is shown, make it a part of that hit."""
    cards = [each for each in shown if each.found and not each.guide]
    if lead.role or not (cards and lead.candidate):
        return False
    passage, traits = retrieval.view.passage(lead.candidate.address)
    names = [
        *traits.aliases,
        *(heading.partition("(")[0].rpartition(" ")[2] for heading in passage.headings[-1:]),
    ]
    for card in cards:
        assert card.found
        alike = [name for name in names if steps_in(name)[-1] == steps_in(card.name)[-1]]
        tables = filter(
            None,
            map(question.packages.of, {each for name in alike for each in question.packages.providing(name)}),
        )
        if any(
            _is_same(card.found, found) and found and not found.rest
            for table in tables
            for name in alike
            for found in [follow(table, name)]
        ):
            card.guide = lead.hit
            return True
    return False
