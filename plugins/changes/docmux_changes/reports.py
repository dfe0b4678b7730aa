"""Making the report on each package: getting its two versions, comparing them, and finding their uses."""

import logging
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from docmux import (
    DocmuxError,
    Library,
    Mount,
    NotFetchedError,
    OtherVersion,
    Package,
    Root,
)
from docmux_changes.comparison import Comparison
from docmux_changes.impact import Impact
from docmux_changes.model import BREAKING, Change, Report, Request
from docmux_changes.notes import Notes, version_in
from docmux_changes.sides import Side, version_of
from docmux_changes.subjects import ServedProject, Subject, direct_subjects, named_subjects, projects_in

_PATH = re.compile(r"[/\\]|^[.~](?!\d)|\.(?:whl|zip|tgz|crate|tar(?:\.\w+)?)$")


def reports_on(library: Library, mounts: Sequence[Mount], request: Request) -> list[Report]:
    if (request.old or request.new) and not request.package:
        raise DocmuxError("name the package whose versions those are")
    projects = projects_in(library, mounts)
    if not request.package:
        reports = [_since_last_seen(each, request) for each in direct_subjects(projects)]
        return sorted(reports, key=lambda each: (not each.breaks, not each.error, not each.old))
    subjects = named_subjects(projects, request)
    reports = [_report(each, request, compares=True) for each in subjects]
    for each in subjects:
        _keep_copy(each)
    if all(each.error for each in reports):
        raise DocmuxError(reports[0].error)
    return reports


def _since_last_seen(subject: Subject, request: Request) -> Report:
    """The report on its upgrade, if it has had one that is not settled, and else on what it deprecates."""
    assert subject.installed
    history = subject.projects[0].environment.history
    report = _report(subject, request, compares=history.is_news(subject.installed))
    if report.old and not (report.error or report.breaks or request.lists_all):
        history.settle(subject.installed)
    _keep_copy(subject)
    report.is_new_project = history.is_new
    return report


def _keep_copy(subject: Subject) -> None:
    """Keep the installed version's files, to compare with after the next upgrade."""
    if (installed := subject.installed) and installed.history:
        installed.history.keep(installed, subject.projects[0].tables)


def _report(subject: Subject, request: Request, compares: bool) -> Report:
    """A failure goes into the report, so that it costs no other package."""
    installed = subject.installed
    version, before = (installed.api_version, installed.before) if installed else ("", "")
    old = request.old or ("" if request.new or not compares else before)
    report = Report(subject.name, (old or version) if compares else "", request.new or version)
    try:
        if compares and not (old or request.new):
            raise DocmuxError(
                f"docmux has seen no other version of {subject.name} than {version} in this project; "
                "give the old version or the new"
            )
        if compares:
            _compare(
                report, subject, request, _side(subject, old, request), _side(subject, request.new, request)
            )
        elif installed:
            _find_deprecated(report, subject, installed)
    except DocmuxError as error:
        report.error = str(error)
    except Exception as error:
        logging.getLogger("docmux").exception("comparing %s failed", subject.name)
        report.error = f"comparing {subject.name} failed with {type(error).__name__}; the log has the details"
    return report


def _side(subject: Subject, wanted: str, request: Request) -> Side:
    """With nothing `wanted`, the installed version."""
    project, installed = subject.projects[0], subject.installed
    environment, downloads = project.environment, project.downloads
    try:
        if installed and wanted in ("", installed.version, installed.api_version):
            release = OtherVersion(installed)
        else:
            release = version_of(
                environment, subject.name, _version_or_path(wanted, project, request), downloads
            )
        release.package.version = release.package.version or wanted
        return Side(environment, subject.name, release, downloads)
    except NotFetchedError as error:
        raise DocmuxError(
            f"{subject.name} {wanted}: {error}. Run `{request.command(subject.name)}`, or start the server with --fetch"
        ) from None
    except DocmuxError as error:
        raise DocmuxError(f"{subject.name} {wanted or (installed and installed.version)}: {error}") from None


def _version_or_path(text: str, project: ServedProject, request: Request) -> str | Path:
    folder = project.top.real if request.is_tool else os.getcwd()
    is_version = version_in(text) or text.isdigit()
    if not _PATH.search(text) and (is_version or not os.path.exists(os.path.join(folder, text))):
        return text
    # A client gets to read nothing outside the source.
    path = project.top.resolve(text) if request.is_tool else Path(os.path.realpath(os.path.expanduser(text)))
    if not os.path.exists(path):
        raise DocmuxError("no such file or folder")
    return path


def _compare(report: Report, subject: Subject, request: Request, old: Side, new: Side) -> None:
    report.old, report.new = old.package.api_version, new.package.api_version
    # A version that is declared by another package reads `1.2.0, @types/kiln 1.2.3`.
    types = {side.package_of(side.table).version.partition(", ")[2] for side in (old, new)}
    if len(types) == 1 and any(types) and report.old != report.new:
        raise DocmuxError(f"{subject.name}: both versions are declared only by the same {types.pop()}")
    comparison = Comparison(old, new)
    changes = comparison.changes()
    _find_uses(report, subject, new, comparison, changes)
    touching = {each.change.key for each in report.findings}
    report.other_changes = [each for each in changes if each.key not in touching]
    for side in (old, new):
        report.gaps += [f"{side.package.version}: {each}" for each in side.gaps]
        if lost := sorted(side.table.problems):
            report.gaps.append(f"{side.package.version}: Not all of {', '.join(lost[:3])} could be read.")
    if report.findings or request.package:
        newer = max(new.package, old.package, key=lambda each: version_in(each.version))
        _add_notes(report, subject.projects[0], newer)


def _find_deprecated(report: Report, subject: Subject, installed: Package) -> None:
    project = subject.projects[0]
    language = installed.formats.languages.get(installed.written_in)
    if language and any(each.files(language).mentioning(installed.modules) for each in subject.projects):
        with suppress(DocmuxError):  # With no API, it deprecates nothing.
            side = Side(project.environment, subject.name, OtherVersion(installed), project.downloads)
            _find_uses(report, subject, side, None, [])


def _find_uses(
    report: Report, subject: Subject, new: Side, comparison: Comparison | None, changes: Sequence[Change]
) -> None:
    projects = [each.files(new.table.language) for each in subject.projects]
    impact = Impact(new, comparison)
    report.findings = impact.findings(projects, changes)
    report.using_files = impact.using_files
    report.gaps += [problem for each in projects for problem in each.problems]


def _add_notes(report: Report, project: ServedProject, newer: Package) -> None:
    """From its fetched guides if they have any, and else from the package."""
    guides = project.source.guides_of(newer)
    roots = [guides.root] if guides and guides.root and guides.version == newer.version else []
    with suppress(DocmuxError):  # The comparison stands without them.
        roots += filter(None, [newer.release_notes(project.downloads)])
    for root in roots:
        notes = Notes(root, report.old, report.new)
        if notes.sections:
            report.notes_folder, report.sections = _shown(Path(root.real), project.top), notes.sections
            for finding in report.findings:
                if finding.effect in BREAKING:
                    finding.notes = notes.about(finding.change)
            return


def _shown(folder: Path, top: Root) -> str:
    if folder.is_relative_to(top.real):
        return folder.relative_to(top.real).as_posix()
    if folder.is_relative_to(Path.home()):
        return f"~/{folder.relative_to(Path.home()).as_posix()}"
    return str(folder)
