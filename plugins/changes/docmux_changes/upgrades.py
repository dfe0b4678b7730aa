"""Which versions of which packages a call means, and the report on each."""

import logging
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from docmux import (
    DocmuxError,
    Downloads,
    Environment,
    Language,
    Library,
    Mount,
    NotFetchedError,
    OtherVersion,
    Package,
    Projects,
    Root,
    Tables,
    unknown_name,
)
from docmux_changes.impact import Impact
from docmux_changes.model import Change, Report
from docmux_changes.notes import Notes, numbers_in
from docmux_changes.sides import Side, version_of
from docmux_changes.sources import Sources
from docmux_changes.surface import Surface

_PATH = re.compile(r"[/\\]|^[.~](?!\d)|\.(?:whl|zip|tgz|crate|tar(?:\.\w+)?)$")
NO_PROJECT = "no project is here; run it in a folder with a manifest, such as pyproject.toml or package.json"


@dataclass(frozen=True)
class Asked:
    package: str
    old: str
    new: str
    everything: bool
    is_tool: bool = False

    def command(self, package: str) -> str:
        flags = [each for flag in (("--old", self.old), ("--new", self.new)) if flag[1] for each in flag]
        return shlex.join(["docmux", "changes", package, *flags])


@dataclass
class _Project:
    source: Projects
    environment: Environment
    downloads: Downloads
    top: Root
    """The folder of its source, from which paths are given."""
    inner: list[str]
    """The folders of the projects inside it, which have their own packages."""
    _files: dict[str, Sources] = field(default_factory=dict)

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.environment.installed.packages)

    def files(self, language: Language) -> Sources:
        if language.name not in self._files:
            root = Root(self.environment.project.place.folder)
            self._files[language.name] = Sources(root, language, self.top.real, self.inner)
        return self._files[language.name]


@dataclass
class _Subject:
    """A package, and the projects that have that copy of it."""

    name: str
    installed: Package | None
    projects: list[_Project]


def reports_on(library: Library, mounts: Sequence[Mount], asked: Asked) -> list[Report]:
    if (asked.old or asked.new) and not asked.package:
        raise DocmuxError("name the package whose versions those are")
    projects = [each for mount in mounts for each in _projects(mount, library.downloads(mount))]
    if not projects:
        raise DocmuxError(NO_PROJECT)
    if not asked.package:
        return _on_all(projects, asked)
    subjects = _named(projects, asked)
    reports = [_report(each, asked, compares=True) for each in subjects]
    for each in subjects:
        _keep(each)
    if all(each.error for each in reports):
        raise DocmuxError(reports[0].error)
    return reports


def _projects(mount: Mount, downloads: Downloads) -> list[_Project]:
    source = mount.source
    if not (isinstance(source, Projects) and source.root):
        return []
    found = source.environments()
    folders = [(type(each.project), each.project.place.folder) for each in found]
    return [
        _Project(
            source,
            each,
            downloads,
            source.root,
            [str(other) for its_kind, other in folders if its_kind is kind and folder in other.parents],
        )
        for each, (kind, folder) in zip(found, folders, strict=True)
    ]


def _subjects(held: Sequence[tuple[_Project, Package]]) -> list[_Subject]:
    subjects: dict[str, _Subject] = {}
    for project, package in held:
        subjects.setdefault(package.manifest, _Subject(package.name, package, [])).projects.append(project)
    return list(subjects.values())


def _named(projects: Sequence[_Project], asked: Asked) -> list[_Subject]:
    wanted = _normal(asked.package)
    held = [
        (project, each)
        for project in projects
        for package in project.environment.installed.packages
        for each in (package, package.types)
        if each and not each.is_nested
    ]
    for fitting in (
        [pair for pair in held if _normal(pair[1].name) == wanted],
        [pair for pair in held if wanted in map(_normal, pair[1].aliases)],
    ):
        fitting = [pair for pair in fitting if pair[0].environment.is_direct(pair[1])] or fitting
        if fitting:
            return _subjects([pair for pair in fitting if pair[1].is_version_of(fitting[0][1])])
    for project in projects:
        for name in (each for each in project.environment.declared.names if _normal(each) == wanted):
            if not (asked.old and asked.new):
                cure = project.environment.installed.cure
                raise DocmuxError(
                    f"{name} is not installed; give both the old version and the new, or {cure}"
                )
            return [_Subject(name, None, [project])]
    declared = [name for each in projects for name in each.environment.declared.names]
    raise DocmuxError(unknown_name("package", asked.package, {*declared, *(each.name for _, each in held)}))


def _on_all(projects: Sequence[_Project], asked: Asked) -> list[Report]:
    held = [
        (project, each)
        for project in projects
        for each in project.environment.installed.packages
        if project.environment.is_direct(each) and each.is_served and not each.is_standard
    ]
    if not held and (
        empty := next((each.environment for each in projects if each.environment.declared.names), None)
    ):
        raise DocmuxError(f"none of the project's dependencies is installed; {empty.installed.cure}")
    reports = []
    for subject in _subjects(held):
        assert subject.installed
        history = subject.projects[0].environment.history
        report = _report(subject, asked, compares=history.is_news(subject.installed))
        if report.old and not (report.error or report.breaks or asked.everything):
            history.settle(subject.installed)
        _keep(subject)
        report.is_first_sight = history.is_new
        reports.append(report)
    return sorted(reports, key=lambda each: (not each.breaks, not each.error, not each.old))


def _keep(subject: _Subject) -> None:
    """It may well be upgraded next."""
    if (installed := subject.installed) and installed.history:
        installed.history.keep(installed, subject.projects[0].tables)


def _report(subject: _Subject, asked: Asked, compares: bool) -> Report:
    """One package's failure costs no other."""
    installed = subject.installed
    version, before = (installed.api_version, installed.before) if installed else ("", "")
    old = asked.old or ("" if asked.new or not compares else before)
    report = Report(subject.name, (old or version) if compares else "", asked.new or version)
    try:
        if compares and not (old or asked.new):
            raise DocmuxError(
                f"docmux has seen no other version of {subject.name} than {version} in this project; "
                "give the old version or the new"
            )
        if compares:
            _compare(report, subject, asked, _side(subject, old, asked), _side(subject, asked.new, asked))
        elif installed:
            _find_deprecated(report, subject, installed)
    except DocmuxError as error:
        report.error = str(error)
    except Exception as error:
        logging.getLogger("docmux").exception("comparing %s failed", subject.name)
        report.error = f"comparing {subject.name} failed with {type(error).__name__}; the log has the details"
    return report


def _side(subject: _Subject, wanted: str, asked: Asked) -> Side:
    """With nothing `wanted`, the installed version."""
    project, installed = subject.projects[0], subject.installed
    environment, downloads = project.environment, project.downloads
    try:
        if installed and wanted in ("", installed.version, installed.api_version):
            release = OtherVersion(installed)
        else:
            release = version_of(
                environment, subject.name, _version_or_path(wanted, project, asked), downloads
            )
        release.package.version = release.package.version or wanted
        side = Side(environment, subject.name, release, downloads)
        side.table  # noqa: B018
    except NotFetchedError as error:
        raise DocmuxError(
            f"{subject.name} {wanted}: {error}. Run `{asked.command(subject.name)}`, or start the server with --fetch"
        ) from None
    except DocmuxError as error:
        raise DocmuxError(f"{subject.name} {wanted or (installed and installed.version)}: {error}") from None
    return side


def _version_or_path(text: str, project: _Project, asked: Asked) -> str | Path:
    folder = project.top.real if asked.is_tool else os.getcwd()
    if not (
        _PATH.search(text)
        or (os.path.exists(os.path.join(folder, text)) and not numbers_in(text) and not text.isdigit())
    ):
        return text
    # A client gets to read nothing outside the source.
    path = project.top.resolve(text) if asked.is_tool else Path(os.path.realpath(os.path.expanduser(text)))
    if not os.path.exists(path):
        raise DocmuxError("no such file or folder")
    return path


def _compare(report: Report, subject: _Subject, asked: Asked, old: Side, new: Side) -> None:
    report.old, report.new = old.package.api_version, new.package.api_version
    types = {side.package_of(side.table).version.partition(", ")[2] for side in (old, new)}
    if len(types) == 1 and any(types) and report.old != report.new:
        raise DocmuxError(f"{subject.name}: both versions are declared only by the same {types.pop()}")
    surface = Surface(old, new)
    changes = surface.changes()
    _find_uses(report, subject, Impact(new, surface), changes)
    met = {each.change.key for each in report.findings}
    report.others = [each for each in changes if each.key not in met]
    for side in (old, new):
        report.gaps += [f"{side.package.version}: {each}" for each in side.gaps]
        if lost := sorted(side.table.problems):
            report.gaps.append(f"{side.package.version}: Not all of {', '.join(lost[:3])} could be read.")
    if report.findings or asked.package:
        newer = max(new.package, old.package, key=lambda each: numbers_in(each.version))
        _add_notes(report, subject.projects[0], newer)


def _find_deprecated(report: Report, subject: _Subject, installed: Package) -> None:
    project = subject.projects[0]
    language = installed.formats.languages.get(installed.written_in)
    if language and any(each.files(language).naming(installed.modules) for each in subject.projects):
        side = Side(project.environment, subject.name, OtherVersion(installed), project.downloads)
        with suppress(DocmuxError):  # With no API, it deprecates nothing.
            _find_uses(report, subject, Impact(side, None), [])


def _find_uses(report: Report, subject: _Subject, impact: Impact, changes: Sequence[Change]) -> None:
    sources = [each.files(impact.new.table.language) for each in subject.projects]
    report.findings, report.files = impact.findings(sources, changes), impact.files
    report.gaps += [problem for each in sources for problem in each.problems]


def _add_notes(report: Report, project: _Project, newer: Package) -> None:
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
                if finding.effect in ("breaks", "may break"):
                    finding.notes = notes.about(finding.change)
            return


def _shown(folder: Path, top: Root) -> str:
    if folder.is_relative_to(top.real):
        return folder.relative_to(top.real).as_posix()
    return (
        f"~/{folder.relative_to(Path.home()).as_posix()}"
        if folder.is_relative_to(Path.home())
        else str(folder)
    )


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
