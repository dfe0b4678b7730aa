"""Reports as JSON, for a program."""

from collections import Counter
from collections.abc import Sequence

from docmux import to_json
from docmux_changes.model import Change, Finding, Line, Report, Request


def as_json(reports: Sequence[Report], request: Request) -> str:
    packages = [_report(each, request) for each in reports if not each.is_empty]
    return to_json({"breaks": any(each.breaks for each in reports), "packages": packages})


def _report(report: Report, request: Request) -> dict[str, object]:
    return {
        "package": report.package,
        "old": report.old or None,
        "new": report.new,
        "error": report.error or None,
        "findings": list(map(_finding, report.findings)),
        "other_changes": Counter(each.kind for each in report.other_changes),
        **({"changes": list(map(_change, report.other_changes))} if request.lists_all else {}),
        "notes_folder": report.notes_folder,
        "sections": list(map(vars, report.sections)),
        "gaps": report.gaps,
    }


def _finding(finding: Finding) -> dict[str, object]:
    return {
        "effect": finding.effect,
        **_change(finding.change),
        "doubt": finding.doubt,
        "lines": _lines(finding.lines),
        "later_lines": _lines(finding.later_lines),
        "notes": list(map(vars, finding.notes)),
    }


def _change(change: Change) -> dict[str, str]:
    return {
        "kind": change.kind,
        "name": change.name,
        "parameter": change.parameter,
        "message": change.message,
        "advice": change.advice,
        "doubt": change.doubt,
    }


def _lines(lines: set[Line]) -> list[dict[str, object]]:
    return [{"path": each.path, "line": each.number, "code": each.code} for each in sorted(lines)]
