"""Reports as text, for an agent or a person."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from docmux import clip, counted
from docmux_changes.model import BREAKING, EFFECTS, KINDS, Change, Finding, Line, Note, Report, Request
from docmux_changes.notes import version_in

REPLY_BYTES = 4_000
SENTENCE_BYTES = 420
MAX_NAMED = 30
MAX_SECTIONS = 4
MAX_GAPS = 3
GAP_BYTES = 250
UNSEEN = "Not seen: changes of behaviour or of types, and uses through values whose type is not written out."

_TITLES = {"may break": "May break:", "deprecated": "Deprecated:", "default": "New defaults:"}


@dataclass(frozen=True)
class _Layout:
    """How much of the findings a reply has."""

    shown: Sequence[Finding]
    named: Sequence[Finding] = ()
    """Those that get only a name and a place."""
    max_lines: int | None = None
    """For each of `shown`. None leaves nothing out, there or elsewhere."""


def as_text(reports: Sequence[Report], request: Request) -> str:
    """Unless all is asked for, it is the fullest text that fits in `REPLY_BYTES`."""
    findings = [each for report in reports for each in report.findings]
    findings.sort(key=lambda each: EFFECTS.index(each.effect))
    if request.lists_all:
        return _text(reports, request, _Layout(findings))
    for layout in _layouts(findings):
        text = _text(reports, request, layout)
        if len(text.encode()) <= REPLY_BYTES:
            break
    return clip(text, REPLY_BYTES)


def _layouts(findings: Sequence[Finding]) -> Iterator[_Layout]:
    """Ever shorter ones. Naming a finding costs little, so those that break are named for as long as can be."""
    for max_lines in (8, 4, 2):
        yield _Layout(findings, (), max_lines)
    breaking = min(sum(each.effect in BREAKING for each in findings), MAX_NAMED)
    for count in range(min(len(findings), MAX_NAMED), 3, -1):
        yield _Layout(findings[:count], findings[count:breaking], 1)
    for count in (3, 1):
        for named in range(breaking, -1, -1):
            yield _Layout(findings[:count], findings[count : count + named], 1)


def _text(reports: Sequence[Report], request: Request, layout: _Layout) -> str:
    lines = []
    if reports and all(each.is_new_project for each in reports):
        lines.append(
            "docmux had not seen this project, so it knows of no upgrade. It remembers these versions now."
        )
    elif not any(each.old for each in reports):
        lines.append("No direct dependency has changed its version since docmux last saw this project.")
    for report in reports:
        if report.error:
            lines.append(f"Not compared: {report.error}")
        elif not report.is_empty:
            lines += _report(report, request, layout)
    if all(each.is_empty for each in reports):
        lines.append("Nothing that it uses is marked as deprecated.")
    return "\n".join([*lines, UNSEEN])


def _report(report: Report, request: Request, layout: _Layout) -> Iterator[str]:
    own, is_whole = set(report.findings), layout.max_lines is None
    shown, named = ([each for each in some if each in own] for some in (layout.shown, layout.named))
    yield _headline(report)
    for effect, findings in groupby(shown, lambda each: each.effect):
        if effect in _TITLES and report.old:
            yield _TITLES[effect]
        for finding in findings:
            yield from _finding(finding, report.old, layout.max_lines)
    for effect, findings in groupby(named, lambda each: each.effect):
        yield f"Also {effect.removesuffix('s')}: {', '.join(map(_named, findings))}."
    hint = f"; {_way_to_all(report, request)} lists them."
    if unnamed := Counter(each.effect for each in report.findings[len(shown) + len(named) :]):
        counts = ", ".join(f"{effect}: {count}" for effect, count in unnamed.items())
        yield f"More changes touch the project ({counts}){hint}"
        hint = "."
    if report.other_changes:
        yield _other_changes(report) + (":" if is_whole else hint)
    if is_whole:
        for change in sorted(report.other_changes, key=lambda each: KINDS.index(each.kind)):
            yield _sentence(change, report.old, change.doubt)
    if report.sections:
        yield f"Release notes, in {report.notes_folder}/: {_sections(report.sections, is_whole)}"
    gaps = list(dict.fromkeys(report.gaps))
    yield from gaps if is_whole else (clip(each, GAP_BYTES) for each in gaps[:MAX_GAPS])
    if not is_whole and len(gaps) > MAX_GAPS:
        yield f"{counted(len(gaps) - MAX_GAPS, 'more thing')} could not be read."


def _way_to_all(report: Report, request: Request) -> str:
    if not request.is_tool:
        return f"`{request.command(report.package)} --all`"
    return "`all`" if request.package else "`all`, with this `package`,"


def _other_changes(report: Report) -> str:
    kinds = Counter(each.kind for each in report.other_changes)
    counts = ", ".join(f"{kinds[kind]:,} {kind}" for kind in KINDS if kind in kinds)
    total = counted(len(report.other_changes), "other change" if report.findings else "change")
    return f"{total} to the API ({counts})"


def _headline(report: Report) -> str:
    if not report.old:
        return f"{report.package} {report.new}: the project uses what is deprecated"
    count = sum(each.effect == "breaks" for each in report.findings)
    doubtful = sum(each.effect == "may break" for each in report.findings)
    if count:
        verdict = f"{counted(count, 'change')} {'breaks' if count == 1 else 'break'} this project"
        verdict += f", and {doubtful} may" if doubtful else ""
    elif doubtful:
        verdict = f"{counted(doubtful, 'change')} may break this project"
    elif report.using_files:
        verdict = f"no change breaks this project, which uses it in {counted(report.using_files, 'file')}"
    else:
        verdict = "no file of this project imports it"
    return f"{report.package} {report.old} -> {report.new}: {verdict}"


def _sentence(change: Change, old: str, doubt: str) -> str:
    advice = f" {old} said: {change.advice}" if change.advice else ""
    said = clip(" ".join(f"{change.message}{advice}".split()), SENTENCE_BYTES)
    return f"{said} ({doubt})" if doubt else said


def _finding(finding: Finding, old: str, max_lines: int | None) -> Iterator[str]:
    yield _sentence(finding.change, old, finding.doubt)
    lines = sorted(finding.lines)
    yield from (f"  {each.path}:{each.number}  {each.code}" for each in lines[:max_lines])
    more = lines[max_lines:] if max_lines else []
    if more:
        yield f"  and {_places(more, max_lines)}"
    if finding.later_lines:
        yield f"  then used at {_places(sorted(finding.later_lines), max_lines)}"
    yield from (f"  see {each.path}:{each.line}: {each.text}" for each in finding.notes)


def _named(finding: Finding) -> str:
    change, first = finding.change, min(finding.lines)
    parameter = f"({change.parameter})" if change.parameter else ""
    return f"{change.name}{parameter} at {first.path}:{first.number}"


def _places(lines: Sequence[Line], max_lines: int | None) -> str:
    shown = lines[: 2 * max_lines] if max_lines else lines
    places = [
        f"{path}:{','.join(str(each.number) for each in its)}"
        for path, its in groupby(shown, lambda each: each.path)
    ]
    return " ".join(places) + _and_more(len(lines) - len(shown))


def _sections(sections: Sequence[Note], is_whole: bool) -> str:
    shown = sections
    if not is_whole and len(sections) > MAX_SECTIONS:
        # The guides come first. The last place goes to the most major of the other releases.
        major = max(sections[MAX_SECTIONS - 1 :], key=lambda each: version_in(each.text)[1:].count(0))
        shown = [*sections[: MAX_SECTIONS - 1], major]
    listed = ", ".join(f"{each.path}:{each.line} ({clip(each.text.strip('[]'), 50)})" for each in shown)
    return listed + _and_more(len(sections) - len(shown))


def _and_more(count: int) -> str:
    return f" and {count} more" if count else ""
