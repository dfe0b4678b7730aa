"""Step 4: choose the hits. One stands for its twins, and the list ends where the scores fall away."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from docmux.index.records import Role
from docmux.ranking.misses import HITS_JUDGED, POOR, WEAK
from docmux.ranking.picking import pick
from docmux.ranking.ranking import Candidate
from docmux.search.resolve import Question
from docmux.search.retrieve import Retrieval
from docmux.search.score import Lead
from docmux.search.twins import card_described_by, is_same, without_twins
from docmux.symbols.lookup import Found, follow
from docmux.symbols.naming import steps_in

FALL_IN_GUIDES = 0.35
"""A section that scores below this share of the first hit is left out, unless it has much of the query."""
FALL_IN_PACKAGES = (0.62, 0.72, 0.8, 0.9, 0.97)
"""The same for the second hit and each later one, in packages, where a hit says more."""
MAX_AFTER_SURE = 2
MAX_STATEMENTS = 2
CLOSE_LEADS = 20


def best_sections(
    question: Question, retrieval: Retrieval, ranked: Sequence[Candidate]
) -> tuple[list[Lead], int]:
    """The best sections of prose, and how many copies were passed over."""
    request = question.request
    prose = [each for each in ranked if not each.role]
    picked, copies = pick(prose, retrieval.view, request.limit, request.per_document)
    return [_lead_of(retrieval, each) for each in picked], copies


def select(
    question: Question, retrieval: Retrieval, ranked: Sequence[Candidate], leads: list[Lead]
) -> tuple[list[Lead], list[str]]:
    """The hits, and a line for each named source that has none."""
    request = question.request
    leads = list(without_twins(sorted(leads, key=lambda each: -each.score)))
    if not request.also and (lacking := [each.rest[0] for each in question.lookup if each.rest]):
        # The list of its members answers a name that is not there. Only what has that name elsewhere adds to it.
        leads = [
            each
            for each in leads
            if steps_in(each.name or "".join(each.hit.passage.headings))[-1] == lacking[0]
            and each.tracker in question.favoured
        ]
        return [each for each in leads[:MAX_AFTER_SURE] if _resolves(question, each)], []
    is_only_its_name = question.names_a_package and not (
        question.subjects or request.also or request.per_document
    )
    if is_only_its_name and question.mentions and (overview := _overview(question, retrieval, ranked)):
        return overview, []
    leads, lines = _named_first(question, retrieval, ranked, leads)
    if request.per_document:  # A plugin asks, and makes its own list.
        return list(islice((each for each in leads if _resolves(question, each)), request.limit)), lines
    return _until_they_fall(question, retrieval, leads), lines


def _lead_of(retrieval: Retrieval, candidate: Candidate) -> Lead:
    return Lead(
        retrieval.hit(candidate),
        retrieval.tracker_of(candidate),
        Role.PROSE,
        candidate.score,
        candidate=candidate,
    )


def _overview(question: Question, retrieval: Retrieval, ranked: Sequence[Candidate]) -> list[Lead]:
    """For a package's name alone: the start of its README."""
    mention = question.mentions[0]
    tracker = min(mention.trackers, key=lambda each: len(each.mount.label))
    own = [
        _lead_of(retrieval, each)
        for each in ranked
        if not each.role and retrieval.tracker_of(each) is tracker
    ]
    readme = [
        each for each in own if each.hit.path.removeprefix(tracker.mount.prefix).lower().startswith("readme")
    ]
    return sorted(readme, key=lambda each: each.hit.passage.first_line)[:1]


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
            *best_sections(question, retrieval, rest)[0],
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
        if card := card_described_by(question, retrieval, lead, shown):
            card.guide = lead.hit
        elif len(shown) < question.request.limit and not _repeats(lead, shown):
            is_good = not shown or lead.is_sure or _earns_a_place(question, retrieval, lead, shown, best)
            if (
                is_good
                and _resolves(question, lead)
                and not any(is_same(lead.found, each.found) for each in shown)
            ):
                shown.append(lead)
    return _with_the_querys_own(question, retrieval, leads, shown)


def _with_the_querys_own(
    question: Question, retrieval: Retrieval, leads: list[Lead], shown: list[Lead]
) -> list[Lead]:
    """Keep the last place in a package's hits for the best answer to the query itself.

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
    if first.is_sure and (len(shown) > MAX_AFTER_SURE or not _adds_to(question, lead, first)):
        return False
    if not (_is_packaged(question, lead) or _is_packaged(question, first)):
        return lead.score >= FALL_IN_GUIDES * best or retrieval.share(lead.hit) >= POOR
    floor = FALL_IN_PACKAGES[min(len(shown), len(FALL_IN_PACKAGES)) - 1]
    if lead.score >= floor * best or lead.score < FALL_IN_GUIDES * best or len(shown) > MAX_AFTER_SURE:
        return lead.score >= floor * best
    # One that has words of the query which no hit has so far may be the answer.
    judge = retrieval.judges[0]
    lacking = [set(judge.lacking(each.whole)) for each in (lead, *shown)]
    return lead.score >= floor * best * (1 - judge.share_of(set.intersection(*lacking[1:]) - lacking[0]))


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
    """Whether it is a statement, and there are enough of those, or one has its lines; or a section that is shown."""
    if not lead.role:
        # A workspace's README is both the project's own page and a package's.
        linked = [
            each for each in shown if bool(each.tracker.mount.package) != bool(lead.tracker.mount.package)
        ]
        return any(each.hit.passage.text == lead.hit.passage.text for each in linked)
    statements = [each.hit for each in shown if each.role and not each.name]
    first, last = lead.hit.passage.first_line, lead.hit.passage.last_line
    same = [each.passage for each in statements if each.path == lead.hit.path]
    overlaps = any(each.first_line <= last and first <= each.last_line for each in same)
    return not lead.name and (overlaps or len(statements) >= MAX_STATEMENTS)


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
