"""Reports as text for an agent or a person, and as JSON for a program."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import get_args

from docmux import clip, counted, to_json
from docmux_changes.model import EFFECTS, Change, Finding, Kind, Line, Report
from docmux_changes.notes import numbers_in
from docmux_changes.upgrades import Asked

REPLY_BYTES = 4_000
SENTENCE_BYTES = 420
MOST_NAMED = 30
MAX_SECTIONS = 4
MAX_GAPS = 3
UNSEEN = "Not seen: changes of behaviour or of types, and uses through values whose type is not written out."

_TITLES = {"may break": "May break:", "deprecated": "Deprecated:", "default": "New defaults:"}


def text(reports: Sequence[Report], asked: Asked) -> str:
    """Unless all is asked for it fits in `REPLY_BYTES`: with fewer lines, then by only naming the least grave."""
    findings = sorted(
        (each for report in reports for each in report.findings), key=lambda each: EFFECTS.index(each.effect)
    )
    if asked.everything:
        return _text(reports, asked, findings, None, [])
    # Those that are only named cost little, so at first the grave ones all are.
    grave = min(sum(each.effect in EFFECTS[:2] for each in findings), MOST_NAMED)
    tries = [(len(findings), 0, lines) for lines in (8, 4, 2)]
    tries += [(count, max(grave - count, 0), 1) for count in range(min(len(findings), MOST_NAMED), 3, -1)]
    tries += [(count, named, 1) for count in (3, 1) for named in range(grave, -1, -1)]
    for count, named, lines in tries:
        whole = _text(reports, asked, findings[:count], lines, findings[count : count + named])
        if len(whole.encode()) <= REPLY_BYTES:
            break
    return clip(whole, REPLY_BYTES)


def as_json(reports: Sequence[Report], asked: Asked) -> str:
    packages = [
        {
            "package": report.package,
            "old": report.old or None,
            "new": report.new,
            "error": report.error or None,
            "findings": [
                {
                    "effect": each.effect,
                    **_fields(each.change),
                    "doubt": each.caveat,
                    "lines": _places(each.lines),
                    "later_lines": _places(each.later),
                    "notes": list(map(vars, each.notes)),
                }
                for each in report.findings
            ],
            "other_changes": Counter(each.kind for each in report.others),
            **({"changes": list(map(_fields, report.others))} if asked.everything else {}),
            "notes_folder": report.notes_folder,
            "sections": list(map(vars, report.sections)),
            "gaps": report.gaps,
        }
        for report in reports
        if report.old or report.findings or report.error
    ]
    return to_json({"breaks": any(each.breaks for each in reports), "packages": packages})


def _fields(change: Change) -> dict[str, str]:
    return {
        "kind": change.kind,
        "name": change.name,
        "parameter": change.parameter if change.parameter.isidentifier() else "",
        "message": change.name + change.text,
        "advice": change.advice,
        "doubt": change.doubt,
    }


def _places(lines: set[Line]) -> list[dict[str, object]]:
    return [{"path": each.path, "line": each.number, "code": each.code} for each in sorted(lines)]


def _text(
    reports: Sequence[Report],
    asked: Asked,
    shown: Sequence[Finding],
    most: int | None,
    named: Sequence[Finding],
) -> str:
    lines = []
    if reports and all(each.is_first_sight for each in reports):
        lines.append(
            "docmux had not seen this project, so it knows of no upgrade. It remembers these versions now."
        )
    elif not any(each.old for each in reports):
        lines.append("No direct dependency has changed its version since docmux last saw this project.")
    for report in reports:
        if report.error:
            lines.append(f"Not compared: {report.error}")
        elif report.old or report.findings:
            own = set(report.findings)
            its_shown, its_named = ([each for each in some if each in own] for some in (shown, named))
            lines += _report(report, asked, its_shown, most, its_named)
    if not any(each.old or each.findings or each.error for each in reports):
        lines.append("Nothing that it uses is marked as deprecated.")
    return "\n".join([*lines, UNSEEN])


def _report(
    report: Report, asked: Asked, shown: Sequence[Finding], most: int | None, named: Sequence[Finding]
) -> Iterator[str]:
    yield _headline(report)
    for effect, findings in groupby(shown, lambda each: each.effect):
        yield from [_TITLES[effect]] if effect in _TITLES and report.old else []
        for finding in findings:
            yield from _finding(finding, report.old, most)
    for effect, findings in groupby(named, lambda each: each.effect):
        yield f"Also {effect.removesuffix('s')}: {', '.join(map(_named, findings))}."
    everything = (
        f"`all`{'' if asked.package else ', with this `package`,'}"
        if asked.is_tool
        else f"`{asked.command(report.package)} --all`"
    )
    if left := Counter(each.effect for each in report.findings[len(shown) + len(named) :]):
        counts = ", ".join(f"{effect}: {count}" for effect, count in left.items())
        yield f"More changes touch the project ({counts}); {everything} lists them."
    if report.others:
        kinds = Counter(each.kind for each in report.others)
        counts = ", ".join(f"{kinds[kind]:,} {kind}" for kind in get_args(Kind) if kind in kinds)
        start = counted(len(report.others), "other change" if report.findings else "change")
        yield f"{start} to the API ({counts}){':' if most is None else '.' if left else f'; {everything} lists them.'}"
    if most is None:
        for change in sorted(report.others, key=lambda each: get_args(Kind).index(each.kind)):
            yield _sentence(change, report.old, change.doubt)
    if report.sections:
        sections = _sections(report, None if most is None else MAX_SECTIONS)
        yield f"Release notes, in {report.notes_folder}/: {sections}"
    gaps = list(dict.fromkeys(report.gaps))
    yield from gaps if most is None else (clip(each, 250) for each in gaps[:MAX_GAPS])
    if most and gaps[MAX_GAPS:]:
        yield f"{counted(len(gaps) - MAX_GAPS, 'more thing')} could not be read."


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
    elif report.files:
        verdict = f"no change breaks this project, which uses it in {counted(report.files, 'file')}"
    else:
        verdict = "no file of this project imports it"
    return f"{report.package} {report.old} -> {report.new}: {verdict}"


def _sentence(change: Change, old: str, caveat: str) -> str:
    advice = f" {old} said: {change.advice}" if change.advice and change.kind != "added" else ""
    said = clip(" ".join(f"{change.name}{change.text}{advice}".split()), SENTENCE_BYTES)
    return f"{said} ({caveat})" if caveat else said


def _finding(finding: Finding, old: str, most: int | None) -> Iterator[str]:
    yield _sentence(finding.change, old, finding.caveat)
    lines = sorted(finding.lines)
    yield from (f"  {each.path}:{each.number}  {each.code}" for each in lines[:most])
    more = lines[most:] if most else []
    if more:
        yield f"  and {_briefly(more, most)}"
    if finding.later:
        yield f"  then used at {_briefly(sorted(finding.later), most)}"
    yield from (f"  see {each.path}:{each.line}: {each.text}" for each in finding.notes)


def _named(finding: Finding) -> str:
    change, first = finding.change, min(finding.lines)
    parameter = f"({change.parameter})" if change.parameter.isidentifier() else ""
    return f"{change.name}{parameter} at {first.path}:{first.number}"


def _briefly(lines: Sequence[Line], most: int | None) -> str:
    shown = lines[: 2 * most] if most else lines
    places = [
        f"{path}:{','.join(str(each.number) for each in its)}"
        for path, its in groupby(shown, lambda each: each.path)
    ]
    return " ".join(places) + (f" and {len(lines) - len(shown)} more" if lines[len(shown) :] else "")


def _sections(report: Report, most: int | None) -> str:
    sections = report.sections
    if most and len(sections) > most:
        # The guides come first. A major release has the most to say.
        major = max(sections[most - 1 :], key=lambda each: numbers_in(each.text)[1:].count(0))
        sections = [*sections[: most - 1], major]
    listed = ", ".join(f"{each.path}:{each.line} ({clip(each.text.strip('[]'), 50)})" for each in sections)
    return listed + (
        f" and {len(report.sections) - len(sections)} more" if sections != report.sections else ""
    )
