"""Leads that say the same: one option of eight methods, a builder for each database, a manual's entry for a symbol."""

import re
from collections.abc import Iterator, Sequence

from docmux.search.leads import Lead
from docmux.search.resolve import Question
from docmux.search.retrieve import Retrieval
from docmux.symbols.lookup import Found, find
from docmux.symbols.naming import steps_in

ALIKE_TEXT = 160
"""So much of two texts must be the same."""


def without_twins(leads: Sequence[Lead]) -> Iterator[Lead]:
    """The first of each set of twins, with the names of the others."""
    firsts: dict[object, Lead] = {}
    for lead in leads:
        marks = list(_marks(lead)) if lead.is_code else []
        if first := next((firsts[mark] for mark in marks if mark in firsts), None):
            if lead.name and lead.name != first.name and lead.name not in first.twins:
                first.twins.append(lead.name)
        else:
            firsts |= dict.fromkeys(marks, lead)
            yield lead


def is_same(one: Found | None, other: Found | None) -> bool:
    return bool(one and other and one.symbol.place == other.symbol.place)


def card_described_by(
    question: Question, retrieval: Retrieval, section: Lead, shown: Sequence[Lead]
) -> Lead | None:
    """The hit whose symbol `section` is a manual's entry for. The two may know it by different names."""
    cards = {each.found.symbol.place: each for each in shown if each.found and not each.guide}
    if section.is_code or not (cards and section.candidate):
        return None
    passage, traits = retrieval.view.passage(section.candidate.address)
    headed = [heading.partition("(")[0].rpartition(" ")[2] for heading in passage.headings[-1:]]
    endings = {steps_in(each.name)[-1] for each in cards.values()}
    for name in (name for name in [*traits.aliases, *headed] if steps_in(name)[-1] in endings):
        for table in filter(None, map(question.packages.of, question.packages.providing(name))):
            if (symbol := find(table, name)) and symbol.place in cards:
                return cards[symbol.place]
    return None


def _marks(lead: Lead) -> Iterator[object]:
    """What a lead in code shares with its twins."""
    package, row = lead.tracker.mount.package, lead.rows[0]
    # A package's other versions, and its package of types, are of one family with it.
    family = package and (package.written_in, package.name.removeprefix("@types/"))
    if lead.is_statement:
        yield family, " ".join(row.text.split())[-2 * ALIKE_TEXT :]
        return
    yield family, lead.name
    declared, _, text = row.text.partition("\n")
    # With no text, the declaration must do. Twins differ in the names of their types.
    said = " ".join(text.split())[:ALIKE_TEXT] or re.sub(r"\b[A-Z]\w*", "", declared)
    yield family, steps_in(row.headings[-1])[-1], said
    # `zod/mini.codec` is `zod.codec` in another dialect.
    if not lead.found and "." in lead.name:
        yield family, "member", lead.name.partition(".")[2]
