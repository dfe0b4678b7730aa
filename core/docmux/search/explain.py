"""Step 5: write each hit's card, and put before the hits what they do not have."""

import re
from collections.abc import Sequence
from dataclasses import replace

from docmux.index.records import Role
from docmux.ranking.misses import HITS_JUDGED, WEAK, shortfall
from docmux.ranking.results import Hit, Results
from docmux.search.absences import absent_members, absent_texts
from docmux.search.cards import Asked, card
from docmux.search.grep import Grep
from docmux.search.leads import Lead
from docmux.search.mentions import lacking_in
from docmux.search.names import is_dotted
from docmux.search.notes import cautions, other_versions, unready
from docmux.search.resolve import Question
from docmux.search.retrieve import Retrieval
from docmux.symbols.naming import steps_in
from docmux.symbols.wording import listed

CARD_SIZES = (700, 420, 280)
"""Of the first hit, the second and each later one."""
GUIDE_SIZE = 400
TWINS_SIZE = 90
HARDLY = 0.25
"""With less of the query than this, hits in a package are weak. An API has few of the words that people ask in."""


def explain(
    question: Question, retrieval: Retrieval, grep: Grep, leads: Sequence[Lead], lines: list[str]
) -> Results:
    """`lines` are those that choosing the hits gave."""
    is_sure = bool(leads and leads[0].is_sure)
    nowhere = absent_texts(question, retrieval, grep, is_sure)
    not_installed = lacking_in(question.query, question.asked, question.mentions)
    if nowhere and not (is_sure or question.request.also) and all(map(grep.lacks, question.subjects)):
        leads, lines = [], []  # They have only pieces of the name.
    if not_installed and not is_sure and is_dotted(question.query) and question.subjects == [question.query]:
        leads = [each for each in leads if not each.tracker.mount.member]  # Other packages' names are not it.
    hits = _hits(question, retrieval, leads)

    # The names in a pasted message are the asker's own.
    is_found = (is_sure and leads[0].role == Role.MESSAGE) or _is_undeclared(question, leads)
    misses = [*([] if is_found else absent_members(question, grep)), *nowhere, *lines]
    judge = retrieval.judges[0]
    if hits and leads[0].tracker.mount.package:
        weak = not is_sure and max(map(judge.share, hits[:HITS_JUDGED])) < HARDLY
    else:
        misses += [] if retrieval.hybrid else shortfall(retrieval.readings[0], retrieval.judges, hits)
        weak = not hits or bool(misses) or judge.share(hits[0]) < WEAK
    # That a name does not exist is an answer, and no other search would find more.
    is_settled = bool(
        misses and question.among and len(question.subjects) == 1 and (question.lookup or nowhere)
    )

    # A guide may have a word that the code lacks, but hardly a name.
    is_about_a_name = question.lookup or (nowhere and question.identifiers)
    notes = [
        *not_installed,
        *([] if is_sure or question.is_answered else unready(question)),
        *(other_versions(question, leads[0].tracker) if leads else []),
        *(cautions(question) if weak and not is_about_a_name else []),
    ]
    corrections = {} if is_sure or is_settled else _worth_saying(retrieval.readings[0].corrections, hits)
    return Results(
        hits, corrections, retrieval.count_documents, notes, misses, weak and not is_settled, is_settled
    )


def _worth_saying(corrections: dict[str, str], hits: Sequence[Hit]) -> dict[str, str]:
    """A correction that led to none of the cards is not worth a line."""
    if not (hits and all(each.card for each in hits)):
        return corrections
    shown = " ".join(each.card for each in hits).lower()
    return {word: each for word, each in corrections.items() if each in shown}


def _is_undeclared(question: Question, leads: Sequence[Lead]) -> bool:
    """Whether a script has the very member that the package's types lack."""
    names = {found.child(found.rest[0], found.symbol).name for found in question.lookup if found.rest}
    return any(not each.name and names.intersection(each.hit.passage.headings) for each in leads)


def _hits(question: Question, retrieval: Retrieval, leads: Sequence[Lead]) -> list[Hit]:
    words = {word for wording in question.wordings for word in re.findall(r"[\w$]+", wording)}
    asked = Asked(retrieval.matcher(), words, is_lookup=bool(question.lookup) and len(question.wordings) == 1)
    hits: list[Hit] = []
    for lead in leads:
        hit = replace(lead.hit, score=lead.score, version=lead.tracker.mount.version)
        if lead.found:
            size = CARD_SIZES[min(len(hits), len(CARD_SIZES) - 1)]
            hits += filter(None, [_with_card(question, lead, hit, asked, size)])
        elif lead.is_statement:
            inside = [f"In {name}:" for name in hit.passage.headings]
            hits.append(replace(hit, card="\n".join([*inside, hit.passage.text])))
        else:
            hits.append(hit)
    return hits


def _with_card(question: Question, lead: Lead, hit: Hit, asked: Asked, size: int) -> Hit | None:
    """None if the hits before it have shown all that it would."""
    found, packages = lead.found, question.packages
    assert found
    symbol = found.symbol
    lines = card(found, asked, size, matching=[steps_in(each.headings[-1])[-1] for each in lead.rows])
    if not lines:
        return None
    package = packages.owner(symbol)
    lines.append(package.remark(symbol))
    if lead.guide:
        lines += ["" if symbol.text else lead.guide.excerpt(GUIDE_SIZE), f"Guide: {lead.guide.uri}"]
    if not lead.is_sure:
        start = steps_in(found.name)[0] + symbol.table.language.separator
        lines.append(listed("Also in", [name.removeprefix(start) for name in lead.twins], TWINS_SIZE))
    # It may be defined in another file, or another package, than the one that passes it on.
    uri = packages.uri(found)
    passage = hit.passage._replace(
        fragment=uri.fragment, first_line=symbol.first_line, last_line=symbol.last_line, headings=[found.name]
    )
    text = "\n".join(filter(None, lines))
    return replace(hit, uri=uri, path=uri.address, passage=passage, version=package.version, card=text)
