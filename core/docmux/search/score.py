"""Step 3: put sections, symbols and statements on one scale."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from docmux.index.records import Passage, Role
from docmux.mounts.tracker import Tracker
from docmux.ranking.picking import in_order
from docmux.ranking.ranking import Candidate
from docmux.ranking.results import Hit
from docmux.search.names import shortens
from docmux.search.pasted import likeness
from docmux.search.resolve import Question
from docmux.search.retrieve import Retrieval
from docmux.search.scan import Scan
from docmux.symbols.lookup import Found
from docmux.symbols.naming import steps_in
from docmux.symbols.wording import declaration

CODE_ROWS = 40
"""How many of the best rows of code are read, to be judged more closely."""
ROLES = {
    Role.PROSE: 0.85,
    Role.SYMBOL: 1.0,
    Role.PARAMETER: 1.0,
    Role.MESSAGE: 0.8,
    Role.SETTING: 1.0,
    Role.VALUE: 0.9,
}
COVERAGE = 0.5
"""The share of a score that depends on how much of the query a lead has."""
NAMED_VOTE = 1.1
IN_QUERY = 1.15
ASKED_DIALECT, IMPORTED_DIALECT = 1.15, 1.08
OTHER_VERSION = 0.75
"""For an API that a package carries beside its main one, as in `pydantic.v1`."""
SURE = 2.0
"""As a factor on the best other score: for the one name that is asked for, or the message that is pasted."""

_VERSION = re.compile(r"v\d+")


@dataclass(eq=False)
class Lead:
    """What may become a hit."""

    hit: Hit
    tracker: Tracker
    role: int
    score: float
    votes: dict[int, float] = field(default_factory=dict)
    candidate: Candidate | None = None
    name: str = ""
    """For a symbol: the name that it is shown by. A parameter's lead is that of its function."""
    found: Found | None = None
    rows: list[Passage] = field(default_factory=list)
    """Those of the symbol and its parameters that match, the best first."""
    is_sure: bool = False
    lacking: frozenset[str] | None = None
    """The query's words that it does not have, once that is known."""
    twins: list[str] = field(default_factory=list)
    guide: Hit | None = None
    """The entry for the same symbol in a manual."""


def weigh(question: Question, retrieval: Retrieval, found: list[Candidate]) -> list[Candidate]:
    """`found` by its sources' weights, the best first."""
    weights = {each: question.weight(each) for each in {retrieval.tracker_of(each) for each in found}}
    for each in found:
        each.score *= weights[retrieval.tracker_of(each)] * (
            ROLES[Role(each.role)] if retrieval.tracker_of(each).mount.package else 1
        )
    return in_order(found, retrieval.view)


def score_code(
    question: Question, retrieval: Retrieval, ranked: Sequence[Candidate], scan: Scan
) -> list[Lead]:
    """The leads in packages' code, the best first."""
    leads = _grouped(retrieval, [each for each in ranked if each.role][:CODE_ROWS])
    leads = _with_named(question, retrieval, leads) + list(_scanned(question, retrieval, scan))
    for lead in leads:
        lead.score = retrieval.ranker.scale * math.hypot(*lead.votes.values()) or lead.score
        lead.score *= _factor(question, retrieval, lead)
    best = max([*(each.score for each in leads), *(each.score for each in ranked[:1]), 0]) or 1
    leads += _messages(retrieval, leads)
    for lead in leads:
        lead.score = lead.score + SURE * best if lead.is_sure else lead.score
    return sorted(leads, key=lambda each: -each.score)


def _grouped(retrieval: Retrieval, rows: Sequence[Candidate]) -> list[Lead]:
    """One lead for a function and its parameters. Each wording votes for the row of it that fits best."""
    leads: dict[object, Lead] = {}
    for each in rows:
        hit, tracker = retrieval.hit(each), retrieval.tracker_of(each)
        is_symbol = each.role in (Role.SYMBOL, Role.PARAMETER)
        name = hit.passage.headings[-1] if is_symbol else ""
        if each.role == Role.PARAMETER:
            name = name.removesuffix(steps_in(name)[-1]).rstrip(".:")
        new = Lead(
            hit, tracker, Role.SYMBOL if is_symbol else each.role, each.score, candidate=each, name=name
        )
        lead = leads.setdefault((tracker, name) if is_symbol else each.row, new)
        lead.rows.append(hit.passage)
        for number, vote in each.votes.items():
            lead.votes[number] = max(vote, lead.votes.get(number, 0))
    return list(leads.values())


def _with_named(question: Question, retrieval: Retrieval, leads: list[Lead]) -> list[Lead]:
    """Add the symbols that a wording names. The index knows a definition by one name, which may be another."""
    for name, meanings in question.symbols.items():
        for order, found in enumerate(each for each in meanings if not each.rest):
            symbol = found.symbol
            if symbol.kind == "module" and found not in question.lookup:
                continue
            tracker = question.packages.tracker(question.packages.owner(symbol))
            passage = Passage(
                "",
                symbol.first_line,
                symbol.last_line,
                "",
                [found.name],
                f"{declaration(symbol)}\n{symbol.text}",
            )
            new = Lead(
                retrieval.hit_in(tracker, symbol.path, passage), tracker, Role.SYMBOL, 0, rows=[passage]
            )
            lead = next((each for each in leads if _is_lead_of(each, new, symbol.name)), new)
            leads += [new] if lead is new else []
            lead.name, lead.found = found.name, found
            lead.is_sure |= found in question.lookup
            for number, wording in enumerate(question.wordings):
                had = lead.votes.get(number, retrieval.judges[number].share(new.hit) ** 2)
                lead.votes[number] = max(had, NAMED_VOTE * 0.9**order) if name in wording else had
    return leads


def _is_lead_of(lead: Lead, named: Lead, name: str) -> bool:
    """Whether a lead is for the same definition: one of its rows lies in that, and it has that name."""
    first, last = named.hit.passage.first_line, named.hit.passage.last_line
    is_inside = lead.hit.path == named.hit.path and any(
        first <= each.first_line <= last for each in lead.rows
    )
    return (
        is_inside
        and lead.role == Role.SYMBOL
        and steps_in(lead.name)[-1] in (name, steps_in(named.rows[0].headings[0])[-1])
    )


def _scanned(question: Question, retrieval: Retrieval, scan: Scan) -> Iterator[Lead]:
    for each in scan.found:
        if not (fact := each.fact):
            continue
        tracker, lines = question.packages.tracker(each.package), (fact.first_line, fact.last_line)
        passage = Passage(
            "L{}-L{}".format(*lines), *lines, "", [fact.inside] if fact.inside else [], fact.text
        )
        hit = retrieval.hit_in(tracker, each.path, passage)
        votes = {number: judge.share(hit) for number, judge in enumerate(retrieval.judges)}
        if " " in each.text:
            is_quoted = each.text in retrieval.readings[0].absent_phrases
            is_sure = is_quoted or likeness(question.query, fact.text).is_sure
            yield from (
                [Lead(hit, tracker, Role.MESSAGE, 0, votes, rows=[passage], is_sure=True)] if is_sure else []
            )
            continue
        # Where a name is set or defined tells more than where it is used.
        sets = re.search(
            rf"""{re.escape(each.text)}["']?\s*(?::|=(?!=))|\w {re.escape(each.text)}[(:]""", fact.statement
        )
        for number, wording in enumerate(question.wordings):
            votes[number] = (
                max(votes[number], NAMED_VOTE) * (1 if sets else 0.85)
                if each.text in wording
                else votes[number]
            )
        yield Lead(hit, tracker, Role.VALUE, 0, votes, rows=[passage])


def _factor(question: Question, retrieval: Retrieval, lead: Lead) -> float:
    factor = question.weight(lead.tracker) * ROLES[Role(lead.role)]
    text = "\n".join(each.text for each in lead.rows[:3])
    whole = replace(lead.hit, passage=lead.hit.passage._replace(text=text), defines=False)
    factor *= 1 - COVERAGE * (1 - retrieval.share(whole))
    lead.lacking = frozenset(retrieval.judges[0].lacking(whole))
    # `Client` in a query means that class, and whatever is in it.
    if not question.identifiers.isdisjoint(steps_in(lead.name or "".join(lead.hit.passage.headings))[1:]):
        factor *= IN_QUERY
    return factor * _dialect(question, lead)


def _dialect(question: Question, lead: Lead) -> float:
    """A package may have one API for each database or major version. The query or the project's imports choose."""
    package = lead.tracker.mount.package
    folders = lead.hit.path.removeprefix(lead.tracker.mount.prefix).split("/")[:-1]
    versions = [step for step in steps_in(lead.name)[1:-1] if _VERSION.fullmatch(step)]
    # `pg-core` is for Postgres.
    labels = {
        part for folder in folders for part in folder.split("-") if len(part) == 2 or "-" in folder
    } | set(versions)
    if any(
        label == word or (len(label) == 2 < len(word) - 3 and shortens(label, word))
        for label in labels - {"core"}
        for word in question.words
    ):
        return ASKED_DIALECT
    imported = question.packages.imported(package) if package else ()
    if any(each.rpartition("/")[2] in [*folders[:1], *versions] for each in imported):
        return IMPORTED_DIALECT
    return OTHER_VERSION if versions else 1


def _messages(retrieval: Retrieval, leads: list[Lead]) -> list[Lead]:
    """Mark the leads that are the message in the query, and give those that are not among them yet."""
    known = {each.candidate.row: each for each in leads if each.candidate}
    added = _grouped(
        retrieval, [replace(each, score=0) for each in retrieval.messages if each.row not in known]
    )
    for lead in [*added, *(known[each.row] for each in retrieval.messages if each.row in known)]:
        lead.is_sure = True
    return added
