"""Step 3, for packages' code: the scores of symbols and statements."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from docmux.index.code import passage_of
from docmux.index.records import Passage, Role
from docmux.ranking.ranking import Candidate
from docmux.search.grep import Grep
from docmux.search.leads import ROLE_WEIGHTS, Lead, lead_of
from docmux.search.names import shortens
from docmux.search.pasted import likeness
from docmux.search.resolve import Question
from docmux.search.retrieve import Retrieval
from docmux.symbols.lookup import Found
from docmux.symbols.naming import steps_in
from docmux.symbols.wording import declaration

CODE_ROWS = 40
"""How many of the best rows of code are read, to be judged more closely."""
COVERAGE = 0.5
"""The share of a score that depends on how much of the query a lead has."""
NAMED_VOTE = 1.1
"""The vote of a wording for what it names. Its vote for the best match of its words is 1."""
LESS_LIKELY = 0.88
"""For each later meaning of a name."""
IN_QUERY = 1.15
"""For a lead in a class or function that the query names."""
ASKED_DIALECT, IMPORTED_DIALECT = 1.15, 1.08
OTHER_VERSION = 0.75
"""For an API that a package carries beside its main one, as in `pydantic.v1`."""
SURE = 2.0
"""As a factor on the best other score: for the one name that is asked for, or the message that is pasted."""

_VERSION = re.compile(r"v\d+")


def score_code(
    question: Question, retrieval: Retrieval, ranked: Sequence[Candidate], grep: Grep
) -> list[Lead]:
    """The leads in packages' code."""
    leads = _grouped(retrieval, [each for each in ranked if each.role != Role.PROSE][:CODE_ROWS])
    leads = _with_named(question, retrieval, leads) + list(_grepped(question, retrieval, grep))
    for lead in leads:
        lead.score = retrieval.ranker.scale * math.hypot(*lead.votes.values()) or lead.score
        lead.score *= _factor(question, retrieval, lead)
    best = max([*(each.score for each in leads), *(each.score for each in ranked[:1]), 0]) or 1
    leads += _messages(retrieval, leads)
    for lead in leads:
        if lead.is_sure:
            lead.score += SURE * best
    return leads


def _grouped(retrieval: Retrieval, rows: Sequence[Candidate]) -> list[Lead]:
    """One lead for a function and its parameters. Each wording votes for the row of it that fits best."""
    leads: dict[object, Lead] = {}
    for each in rows:
        new = lead_of(retrieval, each)
        if each.role in (Role.SYMBOL, Role.PARAMETER):
            new.role, new.name = Role.SYMBOL, new.hit.passage.headings[-1]
        if each.role == Role.PARAMETER:
            new.name = new.name.removesuffix(new.steps[-1]).rstrip(".:")
        lead = leads.setdefault((new.tracker, new.name) if new.name else each.row, new)
        lead.rows.append(new.hit.passage)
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
            new = _lead_for(question, retrieval, found)
            lead = next((each for each in leads if _is_lead_for(each, found, new.hit.path)), new)
            if lead is new:
                leads.append(new)
            lead.name, lead.found = found.name, found
            lead.is_sure |= found in question.lookup
            for number, wording in enumerate(question.wordings):
                had = lead.votes.get(number, retrieval.judges[number].share(new.hit) ** 2)
                lead.votes[number] = max(had, NAMED_VOTE * LESS_LIKELY**order) if name in wording else had
    return leads


def _lead_for(question: Question, retrieval: Retrieval, found: Found) -> Lead:
    symbol = found.symbol
    tracker = question.packages.tracker(question.packages.owner(symbol))
    text = f"{declaration(symbol)}\n{symbol.text}"
    passage = Passage("", symbol.first_line, symbol.last_line, "", [found.name], text)
    return Lead(retrieval.hit_in(tracker, symbol.path, passage), tracker, Role.SYMBOL, 0, rows=[passage])


def _is_lead_for(lead: Lead, found: Found, path: str) -> bool:
    """Whether one of a lead's rows lies in that definition, and it has that name."""
    symbol = found.symbol
    if lead.hit.path != path or steps_in(lead.name)[-1] not in (symbol.name, steps_in(found.name)[-1]):
        return False
    return any(symbol.first_line <= each.first_line <= symbol.last_line for each in lead.rows)


def _grepped(question: Question, retrieval: Retrieval, grep: Grep) -> Iterator[Lead]:
    for each, fact in ((each, each.fact) for each in grep.found if each.fact):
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
        elif each.text in retrieval.absent_phrases or likeness(question.query, fact.text).is_sure:
            yield Lead(hit, tracker, Role.MESSAGE, 0, votes, rows=[passage], is_sure=True)


def _factor(question: Question, retrieval: Retrieval, lead: Lead) -> float:
    factor = question.weight(lead.tracker) * ROLE_WEIGHTS[lead.role]
    factor *= 1 - COVERAGE * (1 - retrieval.share(lead.whole))
    # `Client` in a query means that class, and whatever is in it.
    if not question.identifiers.isdisjoint(lead.steps[1:]):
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
