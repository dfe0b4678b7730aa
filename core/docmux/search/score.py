"""Step 3: put sections, symbols and statements on one scale."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from docmux.index.code import passage_of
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
LESS_LIKELY = 0.88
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
    twins: list[str] = field(default_factory=list)
    guide: Hit | None = None
    """The entry for the same symbol in a manual."""

    @property
    def whole(self) -> Hit:
        """Its hit, with the text of its best rows together."""
        text = "\n".join(each.text for each in self.rows[:3]) or self.hit.passage.text
        return replace(self.hit, passage=self.hit.passage._replace(text=text), defines=False)


def weigh(question: Question, retrieval: Retrieval, found: list[Candidate]) -> list[Candidate]:
    """`found` by its sources' weights, the best first."""
    weights = {each: question.weight(each) for each in {retrieval.tracker_of(each) for each in found}}
    for each in found:
        tracker = retrieval.tracker_of(each)
        each.score *= weights[tracker] * (ROLES[Role(each.role)] if tracker.mount.package else 1)
    return in_order(found, retrieval.view)


def score_code(
    question: Question, retrieval: Retrieval, ranked: Sequence[Candidate], scan: Scan
) -> list[Lead]:
    """The leads in packages' code."""
    leads = _grouped(retrieval, [each for each in ranked if each.role][:CODE_ROWS])
    leads = _with_named(question, retrieval, leads) + list(_scanned(question, retrieval, scan))
    for lead in leads:
        lead.score = retrieval.ranker.scale * math.hypot(*lead.votes.values()) or lead.score
        lead.score *= _factor(question, retrieval, lead)
    best = max([*(each.score for each in leads), *(each.score for each in ranked[:1]), 0]) or 1
    leads += _messages(retrieval, leads)
    for lead in leads:
        lead.score = lead.score + SURE * best if lead.is_sure else lead.score
    return leads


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
        # A module is seldom the answer, unless it is all that is asked for.
        whole = [
            each
            for each in meanings
            if not each.rest and (each.symbol.kind != "module" or each in question.lookup)
        ]
        for order, found in enumerate(whole):
            new = _lead_of(question, retrieval, found)
            lead = next((each for each in leads if _is_lead_of(each, found, new.hit.path)), new)
            leads += [new] if lead is new else []
            lead.name, lead.found = found.name, found
            lead.is_sure |= found in question.lookup
            for number, wording in enumerate(question.wordings):
                had = lead.votes.get(number, retrieval.judges[number].share(new.hit) ** 2)
                lead.votes[number] = max(had, NAMED_VOTE * LESS_LIKELY**order) if name in wording else had
    return leads


def _lead_of(question: Question, retrieval: Retrieval, found: Found) -> Lead:
    symbol = found.symbol
    tracker = question.packages.tracker(question.packages.owner(symbol))
    text = f"{declaration(symbol)}\n{symbol.text}"
    passage = Passage("", symbol.first_line, symbol.last_line, "", [found.name], text)
    return Lead(retrieval.hit_in(tracker, symbol.path, passage), tracker, Role.SYMBOL, 0, rows=[passage])


def _is_lead_of(lead: Lead, found: Found, path: str) -> bool:
    """Whether one of a lead's rows lies in that definition, and it has that name."""
    symbol = found.symbol
    if lead.hit.path != path or steps_in(lead.name)[-1] not in (symbol.name, steps_in(found.name)[-1]):
        return False
    return any(symbol.first_line <= each.first_line <= symbol.last_line for each in lead.rows)


def _scanned(question: Question, retrieval: Retrieval, scan: Scan) -> Iterator[Lead]:
    for each, fact in ((each, each.fact) for each in scan.found if each.fact):
        tracker, passage = question.packages.tracker(each.package), passage_of(fact, fact.inside)
        hit = retrieval.hit_in(tracker, each.path, passage)
        votes = {number: judge.share(hit) for number, judge in enumerate(retrieval.judges)}
        if " " not in each.text:
            # Where a name is set or defined tells more than where it is used.
            name = re.escape(each.text)
            is_set = re.search(rf"""{name}["']?\s*(?::|=(?!=))|\w {name}[(:]""", fact.statement)
            named = [number for number, wording in enumerate(question.wordings) if each.text in wording]
            votes |= dict.fromkeys(named, NAMED_VOTE * (1 if is_set else LESS_LIKELY))
            yield Lead(hit, tracker, Role.VALUE, 0, votes, rows=[passage])
        elif each.text in retrieval.readings[0].absent_phrases or likeness(question.query, fact.text).is_sure:
            yield Lead(hit, tracker, Role.MESSAGE, 0, votes, rows=[passage], is_sure=True)


def _factor(question: Question, retrieval: Retrieval, lead: Lead) -> float:
    factor = question.weight(lead.tracker) * ROLES[Role(lead.role)]
    factor *= 1 - COVERAGE * (1 - retrieval.share(lead.whole))
    # `Client` in a query means that class, and whatever is in it.
    if not question.identifiers.isdisjoint(steps_in(lead.name or "".join(lead.hit.passage.headings))[1:]):
        factor *= IN_QUERY
    return factor * _dialect(question, lead)


def _dialect(question: Question, lead: Lead) -> float:
    """A package may have one API for each database or major version. The query or the project's imports choose."""
    package = lead.tracker.mount.package
    folders = lead.hit.path.removeprefix(lead.tracker.mount.prefix).split("/")[:-1]
    versions = [step for step in steps_in(lead.name)[1:-1] if _VERSION.fullmatch(step)]
    labels = {part for folder in folders for part in folder.split("-") if len(part) == 2 or "-" in folder}
    labels = labels.union(versions) - {"core"}
    # `pg-core` is for Postgres.
    initials = [label for label in labels if len(label) == 2]
    if labels & question.words or any(
        shortens(each, word) for each in initials for word in question.words if len(word) > 5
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
