"""Step 5: write each hit's card, and say what was not searched and what is not there."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from docmux.mounts.tracker import Tracker
from docmux.names import counted, nearest_names
from docmux.ranking.misses import WEAK, absences, listed_words, shortfall
from docmux.ranking.query import words_of
from docmux.ranking.results import Hit, Results
from docmux.search.cards import Asked, card, listed, short_names
from docmux.search.mentions import lacking_in
from docmux.search.pasted import looks_filled
from docmux.search.resolve import Question
from docmux.search.retrieve import Retrieval
from docmux.search.scan import Scan
from docmux.search.score import Lead
from docmux.symbols.lookup import Found, child_of, children_of
from docmux.symbols.naming import steps_in

CARD_SIZES = (700, 420, 280)
"""Of the first hit, the second and each later one."""
HARDLY = 0.25
"""With less of the query than this, hits in a package are weak. An API has few of the words that people ask in."""
NAMES_SHOWN = 8
LIST_SIZE = 600
GUIDE_SIZE = 400

_KEYWORD = re.compile(r"(?<![\w.$-])([A-Za-z_]\w*)=(?!=)")


def explain(
    question: Question, retrieval: Retrieval, leads: Sequence[Lead], scan: Scan, said: list[str]
) -> Results:
    """`said` are the lines that choosing the hits gave."""
    first = retrieval.readings[0]
    words = {word for wording in question.wordings for word in re.findall(r"[\w$]+", wording)}
    asked = Asked(retrieval.matcher(), words, is_lookup=bool(question.lookup) and len(question.wordings) == 1)
    hits: list[Hit] = []
    for lead in leads:
        hits += filter(None, [_hit(question, lead, asked, len(hits))])
    is_sure = bool(leads and leads[0].is_sure)
    in_package = bool(hits and leads[0].tracker.mount.package)
    nowhere = list(_absences(question, retrieval, scan, is_sure))
    if nowhere and not question.request.also and all(map(scan.lacks, question.subjects)):
        hits, said = [], []  # They would have only pieces of the name.
    misses = [*_lacking_members(question, scan), *nowhere, *said]
    if not (first.query.everything or retrieval.hybrid or is_sure or in_package):
        absent = {
            word.lower() for each in (*first.absent_names, *first.absent_words) for word in words_of(each)
        }
        misses += shortfall(retrieval.judges, hits, absent)
    share = max(map(retrieval.judges[0].share, hits[: 3 if in_package else 1]), default=0)
    weak = not is_sure and (share < HARDLY if in_package else bool(misses) or share < WEAK)
    notes = lacking_in(question.query, question.asked, question.mentions)
    notes += [] if is_sure else unready(question)
    notes += _other_versions(question, leads)
    notes += _cautions(question) if weak and not (question.lookup or nowhere) else []
    is_settled = bool(
        misses and question.among and len(question.subjects) == 1 and (question.lookup or nowhere)
    )
    corrections = {} if is_sure or is_settled else first.corrections
    return Results(
        hits,
        corrections,
        lambda: len(retrieval.ranker.matching()),
        notes,
        misses,
        weak and not is_settled,
        is_settled,
    )


def no_member(found: Found, size: int = LIST_SIZE) -> str:
    """What to say of a name that leads only part of the way."""
    owner, name = found.symbol, found.rest[0]
    if owner.kind == "import":
        return f"{found.name} comes from a package that is not installed or cannot be read."
    names = [
        key for key, each in children_of(owner).items() if not key.startswith("__") and each.passing != "rest"
    ]
    kind = (
        "parameter"
        if owner.kind == "function"
        else "member or parameter"
        if owner.api.parameters(owner)
        else "member"
    )
    unexpanded = owner.api.unexpanded(owner)
    is_closed = not unexpanded and (owner.kind in ("module", "class", "function") or bool(names))
    start = (
        f"{found.name} has no {kind} `{name}`."
        if is_closed
        else f"`{name}` is not among the known names of {found.name}."
    )
    near = nearest_names(name, names)
    others = listed("It has:", [*near, *(each for each in names if each not in near)], size)
    return " ".join(filter(None, [start, *unexpanded[:2], f"{others}." if others and size else ""]))


def unknown_symbol(question: Question, retrieval: Retrieval) -> str:
    """For a name of which not even the first step is known."""
    first, *rest = steps_in(question.query)
    if lacking := lacking_in(question.query, question.asked, question.mentions):
        return lacking[0]
    modules = [module for each in question.among for module in each.modules]
    near = nearest_names(first, {*modules, *retrieval.names_starting(first[:2])})
    full = [
        name
        for each in near
        for name in [each] * (each in modules)
        or [name for _, name in retrieval.definitions(each, question.among)[:1]]
    ]
    advice = (
        f"did you mean {' or '.join(repr('.'.join([each, *rest])) for each in full)}?"
        if full
        else "start it with its package's name, or search for it."
    )
    return " ".join(
        [
            f"{question.query[:200]!r} is neither a URI nor a name in the indexed packages; {advice}",
            *unready(question),
        ]
    )


def unready(question: Question) -> list[str]:
    """What was not searched, and why. Members that the call did not name share one line."""
    notes, names = [], []
    singled_out = [*(scope.tracker for scope in question.asked), *question.named]
    for tracker in dict.fromkeys(scope.tracker for scope in question.scopes):
        mount, snapshot = tracker.mount, tracker.snapshot
        if not question.needs_index(tracker):
            continue
        if mount.member and tracker not in singled_out:
            if not tracker.built and (tracker in question.favoured or not question.names_a_package):
                names.append(mount.member.name)
            continue
        if mount.warning:
            notes.append(f"Source {mount.label!r} may be out of date: {mount.warning}")
        if tracker.error and tracker.awaits_copy:
            notes.append(f"Source {mount.label!r} is still being fetched; search again shortly.")
        elif tracker.error:
            notes.append(f"Source {mount.label!r} is unavailable: {tracker.error}")
        elif not (tracker.built and snapshot and snapshot.complete):
            done, total = tracker.progress()
            share = f" ({done:,} of {total:,} documents searched)" if total else ""
            notes.append(f"Source {mount.label!r} is still being indexed{share}; search again shortly.")
        elif (package := mount.package) and not package.on_disk.is_all_indexed:
            notes.append(
                f"{package.name} is too large to index whole; its exact names and phrases are still found."
            )
    return [*notes, f"Still being indexed, so not wholly searched: {_some(names)}."] if names else notes


def _hit(question: Question, lead: Lead, asked: Asked, number: int) -> Hit | None:
    """None if the hits before it have shown all that it would."""
    hit, found = replace(lead.hit, score=lead.score, version=lead.tracker.mount.version), lead.found
    if not lead.role:
        return hit
    if not found:
        inside = [f"In {name}:" for name in hit.passage.headings]
        return replace(hit, card="\n".join([*inside, hit.passage.text]))
    symbol, packages = found.symbol, question.packages
    matching = [steps_in(each.headings[-1])[-1] for each in lead.rows]
    lines = card(found, asked, CARD_SIZES[min(number, len(CARD_SIZES) - 1)], matching)
    if not lines:
        return None
    lines.append(packages.remark(symbol))
    if lead.guide:
        lines += [lead.guide.excerpt(GUIDE_SIZE) if not symbol.text else "", f"Guide: {lead.guide.uri}"]
    lines.append(listed("Also in", [] if lead.is_sure else short_names(lead.twins, found.name), 90))
    uri = packages.uri(found)
    passage = hit.passage._replace(
        fragment=uri.fragment, first_line=symbol.first_line, last_line=symbol.last_line, headings=[found.name]
    )
    hit = replace(hit, version=packages.tracker(packages.owner(symbol)).mount.version)
    return replace(hit, uri=uri, path=uri.address, passage=passage, card="\n".join(filter(None, lines)))


def _lacking_members(question: Question, scan: Scan) -> Iterator[str]:
    """For `Engine.execute`, and for `httpx.Client(retries=3)`."""
    is_short = len(question.query.split()) <= 4
    for name, meanings in question.symbols.items():
        for found in (each for each in meanings if each.rest):
            is_plain = found.symbol.kind in ("class", "function") or is_short or f"{name}(" in question.query
            if name in question.query and is_plain:
                yield no_member(found)
            elif found.symbol.kind in ("class", "function") and not found.symbol.api.unexpanded(found.symbol):
                yield no_member(found, size=0)
    called = [
        meanings[0] for name, meanings in question.symbols.items() if meanings and name in question.query
    ]
    called = [each for each in called if not each.rest and each.symbol.api.parameters(each.symbol)]
    keywords = [
        *_KEYWORD.findall(question.query),
        *(
            each
            for each in scan.sought
            if scan.lacks(each) and each.isidentifier() and each in question.query
        ),
    ]
    for keyword in dict.fromkeys(keywords) if len(called) == 1 else ():
        symbol = called[0].symbol
        if not child_of(symbol, keyword) and not symbol.api.unexpanded(symbol):
            names = [each.name for each in symbol.api.parameters(symbol)]
            yield f"{called[0].name} takes no `{keyword}`. {listed('It takes:', names, LIST_SIZE)}."


def _absences(question: Question, retrieval: Retrieval, scan: Scan, is_sure: bool) -> Iterator[str]:
    """With packages, text is absent only if their code was scanned for it too."""
    if not question.among:
        yield from (absences(retrieval.readings) if _is_whole(question) else ())
        return
    first = retrieval.readings[0]
    claimed = [
        *(name for each in retrieval.readings for name in each.absent_names),
        *first.absent_words,
        *first.absent_phrases,
    ]
    absent = [
        each
        for each in dict.fromkeys(claimed)
        if scan.lacks(each) and (each in question.query or not is_sure)
    ]
    absent = [
        each for each in absent if each not in first.absent_phrases or not (is_sure or looks_filled(each))
    ]
    searched = [each for each in map(question.packages.tracker, scan.scanned) if each.started_at]
    if not (
        absent
        and scan.scanned
        and all(each.built for each in [*searched, *(scope.tracker for scope in question.asked)])
    ):
        return
    others = len(scan.scanned) - 1
    where = (
        f"{scan.scanned[0].name} or its {counted(others, 'dependency').replace('cys', 'cies')}"
        if others
        else scan.scanned[0].name
    )
    where = (
        where
        if question.names_a_package
        else f"the code of {counted(len(scan.scanned), 'package')}, nor in the searched documents"
    )
    left = f" Not scanned: {_some([each.name for each in scan.left])}." if scan.left else ""
    yield f"{listed_words(absent)} {'occurs' if len(absent) == 1 else 'occur'} nowhere in {where}.{left}"


def _is_whole(question: Question) -> bool:
    """Whether all that was asked of was searched, so that finding nothing means something."""
    return all(scope.tracker.built and not scope.tracker.error for scope in question.scopes)


def _other_versions(question: Question, leads: Sequence[Lead]) -> Iterator[str]:
    """Where projects have different versions of the package that answers."""
    package = leads[0].tracker.mount.package if leads else None
    alike = [
        each
        for each in question.packages.packages
        if package
        and (each.name, each.written_in) == (package.name, package.written_in)
        and not each.is_nested
    ]
    if len({each.version for each in alike}) > 1:
        versions = [
            f"{each.version} in {question.packages.project_of(each)} (source {_name_of(question.packages.tracker(each))})"
            for each in alike
        ]
        yield f"{alike[0].name} is {' and '.join(versions)}."


def _cautions(question: Question) -> list[str]:
    """The `caution` of each member that the query surely names, or else of each source of members."""
    members = [each.trackers[0].mount.member for each in question.mentions if each.sure]
    lines = [f"{each.name}: {each.source.caution}" for each in members if each and each.source.caution]
    sources = [scope.tracker.mount for scope in question.asked if scope.tracker.mount.may_have_members]
    return lines or [each.source.caution for each in sources if not each.error and each.source.caution]


def _name_of(member: Tracker) -> str:
    return member.mount.prefix.rstrip("/")


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(names[:NAMES_SHOWN]) + more
