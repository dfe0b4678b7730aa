"""A project's dependencies: a source with no documents of its own, and a member for each package."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from docmux import (
    DocmuxError,
    Document,
    Ecosystem,
    Environment,
    Fetchers,
    FetchTask,
    Formats,
    History,
    Installed,
    Listing,
    Member,
    Package,
    Projects,
    Root,
    Source,
    free_name,
)
from docmux_packages import report
from docmux_packages.folders import Folder, find_folders, folders_upward
from docmux_packages.names import normal
from docmux_packages.projects import OpenProject, open_projects
from docmux_packages.settings import PackagesSettings

if TYPE_CHECKING:
    from docmux_packages.guides.routes import Routes

WATCHED_FOLDERS = 200
"""How many of the nearest folders are watched for a new project."""


class Dependencies(Projects):
    root: Root

    def __init__(
        self,
        formats: Formats,
        fetchers: Fetchers,
        ecosystems: Sequence[Ecosystem],
        settings: PackagesSettings,
    ) -> None:
        self.root = Root(settings.path)
        self._formats, self._fetchers = formats, fetchers
        self._ecosystems, self._settings = ecosystems, settings
        self._members: list[Member] = []
        self._absences: dict[str, str] = {}
        projects, _ = open_projects(self._folders(quick=True), self.root, formats, settings, quick=True)
        self.description = report.description(projects, settings.wants)

    def scan(self) -> Listing:
        folders = self._folders(quick=False)
        self._watch(folders[:WATCHED_FOLDERS])
        has_project = any(each.ecosystems for each in folders)
        # A folder with no manifest may still have an environment.
        tried = folders if has_project else [Folder(Path(self.root.real), list(self._ecosystems), [])]
        projects, problems = open_projects(tried, self.root, self._formats, self._settings, quick=False)
        environments = list(map(self._environment, projects))
        found = [(project, each.installed) for project, each in zip(projects, environments, strict=True)]
        members = self._members_of(environments)
        self._members, self._absences = members, _absences(found, members)
        self.description = report.description(projects, self._settings.wants)
        unsupported = report.unsupported(folders)
        self.caution = " ".join(unsupported)
        if not has_project:
            self.findings = []
            return Listing(
                problems=unsupported or [report.nothing_found(folders, self._ecosystems, self.root)]
            )
        self.findings = [report.summary(*each) for each in found]
        problems += [line for each in found for line in report.problems(*each, self._settings.wants)]
        return Listing(problems=list(dict.fromkeys(problems)))

    def load(self, path: str) -> Document:
        raise DocmuxError(f"{path}: is in no package")

    def members(self) -> Sequence[Member]:
        return self._members

    def environments(self) -> Sequence[Environment]:
        # A root of its own keeps this apart from a scan in another thread.
        root, folders = Root(self._settings.path), self._folders(quick=False)
        projects, problems = open_projects(folders, root, self._formats, self._settings, quick=False)
        if problems and not projects:
            raise DocmuxError(problems[0])
        return list(map(self._environment, projects))

    def guides_of(self, package: Package) -> Source | None:
        return self._routes(package).source()

    def fetch_tasks(self, trusted: bool) -> Sequence[FetchTask]:
        return [
            FetchTask(each.name, each.source.version, partial(self._routes(each.source).fetch, trusted))
            for each in self._members
            if isinstance(each.source, Package)
            and not each.name.endswith("/@types")
            and self._seeks_guides(each.source, each.eager)
        ]

    def lacks(self, name: str) -> str:
        return self._absences.get(normal(name), "").replace("{name}", repr(name), 1)

    def _folders(self, quick: bool) -> list[Folder]:
        start = Path(self.root.real)
        # A config that was only found may name nothing outside its own folder.
        return find_folders(
            [start] if self._settings.is_confined else folders_upward(start), self._ecosystems, quick
        )

    def _environment(self, opened: OpenProject) -> Environment:
        installed, folder = opened.installed(), opened.root.real
        for package in installed.packages:
            for each in filter(None, (package, package.types)):
                each.project, each.is_served = folder, self._settings.wants(package.name)
        history = History(self._fetchers.cache, self._formats, folder, opened.ecosystem)
        history.note(each for each in installed.packages if not each.is_standard)
        return Environment(opened.project, opened.declared, installed, history)

    def _watch(self, folders: Sequence[Folder]) -> None:
        manifests = [name for each in self._ecosystems for name in each.manifests if "*" not in name]
        for folder in (each for each in folders if not each.ecosystems):
            root = self.root.beside(folder.path)
            for name in manifests:
                root.stamp(name)

    def _members_of(self, environments: Sequence[Environment]) -> list[Member]:
        """Each package once, though several projects share it. A direct one gets the plain name before another."""
        packages: dict[str, Package] = {}
        direct: set[str] = set()
        for environment in environments:
            for package in environment.installed.packages:
                packages.setdefault(package.manifest, package)
                if environment.is_direct(package):
                    direct.add(package.manifest)
        members: dict[str, Member] = {}
        for package in sorted(packages.values(), key=lambda each: each.manifest not in direct):
            is_chosen = package.manifest in direct or bool(self._settings.include)
            eager = is_chosen and package.is_served and not package.is_standard
            for member in self._members_for(package, _member_name(package, members), eager):
                members[member.name] = member
        return list(members.values())

    def _members_for(self, package: Package, name: str, eager: bool) -> Iterator[Member]:
        """The package itself, its separate types and its fetched guides."""
        seeks_guides, has_guides = self._seeks_guides(package, eager), "guides" in package.parts
        guides = self._routes(package).source() if seeks_guides else None
        package.description = ", ".join(package.parts) or "no documentation"
        if seeks_guides and not (guides or has_guides):
            package.description += "."
            package.caution = report.NO_GUIDES
        yield Member(name, package, list(dict.fromkeys([package.name, *package.aliases])), eager)
        if types := package.types:
            types.description = f"API, from {types.name}"
            yield Member(f"{name}/@types", types, [types.name], eager)
        if guides:
            # They must not hide a `docs` folder that the package itself has.
            yield Member(f"{name}/guides" if has_guides else f"{name}/docs", guides, eager=eager)

    def _seeks_guides(self, package: Package, eager: bool) -> bool:
        if not package.is_served:
            return False
        if self._settings.guides_of(package.name):
            return True
        if package.is_standard:
            return bool(package.origin.repository)
        return eager and not (package.is_linked or package.name.startswith("@types/"))

    def _routes(self, package: Package) -> "Routes":
        from docmux_packages.guides.routes import Routes  # The handshake does not need it.

        return Routes(package, self._settings, self._fetchers)


def _absences(found: Sequence[tuple[OpenProject, Installed]], members: Sequence[Member]) -> dict[str, str]:
    """Why each name is no member. The nearest project's reason wins."""
    absences: dict[str, str] = {}
    for project, installed in reversed(found):
        absences |= report.absences(project, installed)
    for member in members:
        if not isinstance(member.source, Package) or member.source.is_served:
            for name in (member.name, *member.aliases):
                absences.pop(normal(name), None)
    return absences


def _member_name(package: Package, taken: dict[str, Member]) -> str:
    """Its name, with its version if that is taken. Two projects, or two languages, may have namesakes."""
    return free_name(f"{package.name}@{package.version}", taken) if package.name in taken else package.name
