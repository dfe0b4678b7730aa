"""Which packages of which projects a request is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from docmux import (
    DocmuxError,
    Downloads,
    Environment,
    Language,
    Library,
    Mount,
    Package,
    Projects,
    Root,
    Tables,
    unknown_name,
)
from docmux_changes.model import Request
from docmux_changes.project_files import ProjectFiles

NO_PROJECT = "no project is here; run it in a folder with a manifest, such as pyproject.toml or package.json"


@dataclass
class ServedProject:
    """One project of a `packages` source."""

    source: Projects
    environment: Environment
    downloads: Downloads
    top: Root
    """The folder of its source, from which paths are given."""
    inner_folders: list[str]
    """Those of the projects inside it, which have their own packages."""
    _files: dict[str, ProjectFiles] = field(default_factory=dict)

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.environment.installed.packages)

    def files(self, language: Language) -> ProjectFiles:
        if language.name not in self._files:
            root = Root(self.environment.project.place.folder)
            self._files[language.name] = ProjectFiles(root, language, self.top.real, self.inner_folders)
        return self._files[language.name]


@dataclass
class Subject:
    """A package, and the projects that have that copy of it."""

    name: str
    installed: Package | None
    projects: list[ServedProject]


def projects_in(library: Library, mounts: Sequence[Mount]) -> list[ServedProject]:
    projects = []
    for mount in mounts:
        if isinstance(source := mount.source, Projects) and source.root:
            environments, downloads = source.environments(), library.downloads(mount)
            projects += [
                ServedProject(source, each, downloads, source.root, _inner_folders(each, environments))
                for each in environments
            ]
    if not projects:
        raise DocmuxError(NO_PROJECT)
    return projects


def direct_subjects(projects: Sequence[ServedProject]) -> list[Subject]:
    held = [
        (project, each)
        for project in projects
        for each in project.environment.installed.packages
        if project.environment.is_direct(each) and each.is_served and not each.is_standard
    ]
    declaring = [each.environment for each in projects if each.environment.declared.names]
    if declaring and not held:
        raise DocmuxError(f"none of the project's dependencies is installed; {declaring[0].installed.cure}")
    return _subjects(held)


def named_subjects(projects: Sequence[ServedProject], request: Request) -> list[Subject]:
    """Each copy that the projects have of the package that is asked about, by its name or else by an alias."""
    wanted = _normal(request.package)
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
            if not (request.old and request.new):
                cure = project.environment.installed.cure
                raise DocmuxError(
                    f"{name} is not installed; give both the old version and the new, or {cure}"
                )
            return [Subject(name, None, [project])]
    declared = [name for each in projects for name in each.environment.declared.names]
    raise DocmuxError(unknown_name("package", request.package, {*declared, *(each.name for _, each in held)}))


def _inner_folders(outer: Environment, environments: Sequence[Environment]) -> list[str]:
    folders = (
        each.project.place.folder for each in environments if type(each.project) is type(outer.project)
    )
    return [str(each) for each in folders if outer.project.place.folder in each.parents]


def _subjects(held: Sequence[tuple[ServedProject, Package]]) -> list[Subject]:
    subjects: dict[str, Subject] = {}
    for project, package in held:
        subjects.setdefault(package.manifest, Subject(package.name, package, [])).projects.append(project)
    return list(subjects.values())


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
