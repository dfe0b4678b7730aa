"""A project's dependencies: a source with no documents of its own, and a member for each package."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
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
from docmux_packages.finding import Folder, find_folders, folders_upward
from docmux_packages.names import normal
from docmux_packages.projects import Opened, open_projects
from docmux_packages.settings import PackagesSettings

if TYPE_CHECKING:
    from docmux_packages.guides.routes import Routes

WATCHED_FOLDERS = 200
"""In the nearest so many, a new project is noticed while the server runs."""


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
        self._formats, self._fetchers, self._ecosystems, self._settings = (
            formats,
            fetchers,
            ecosystems,
            settings,
        )
        self._members: list[Member] = []
        self._lacking: dict[str, str] = {}
        self._describe(
            open_projects(self._folders(quick=True), self.root, formats, settings, thorough=False)[0]
        )

    def scan(self) -> Listing:
        folders = self._folders(quick=False)
        self._watch(folders[:WATCHED_FOLDERS])
        has_project = any(each.ecosystems for each in folders)
        # A folder with no manifest may still have an environment.
        tried = folders if has_project else [Folder(Path(self.root.real), list(self._ecosystems), [])]
        projects, problems = open_projects(tried, self.root, self._formats, self._settings, thorough=True)
        found = [(each, self._environment(each).installed) for each in projects]
        members = self._members_of(found)
        lacking: dict[str, str] = {}
        for project, installed in reversed(found):
            lacking |= self._reasons(project, installed)
        for member in (each for each in members if getattr(each.source, "is_served", True)):
            for name in (member.name, *member.aliases):
                lacking.pop(normal(name), None)
        self._describe(projects)
        self._members, self._lacking = members, lacking
        unread = report.unread(folders)
        self.caution = " ".join(unread)
        if not has_project:
            self.findings = []
            return Listing(problems=unread or [report.nothing_found(folders, self._ecosystems, self.root)])
        self.findings = [report.finding(*each) for each in found]
        problems += [line for each in found for line in report.problems(*each, self._wants)]
        return Listing(problems=list(dict.fromkeys(problems)))

    def load(self, path: str) -> Document:
        raise DocmuxError(f"{path}: is in no package")

    def members(self) -> Sequence[Member]:
        return self._members

    def environments(self) -> Sequence[Environment]:
        # A root of its own keeps this apart from a scan in another thread.
        root, folders = Root(self._settings.path), self._folders(quick=False)
        projects, problems = open_projects(folders, root, self._formats, self._settings, thorough=True)
        if problems and not projects:
            raise DocmuxError(problems[0])
        return list(map(self._environment, projects))

    def guides_of(self, package: Package) -> Source | None:
        return self._guides(package).source()

    def fetch_tasks(self, trusted: bool) -> Sequence[FetchTask]:
        return [
            FetchTask(each.name, each.source.version, partial(self._guides(each.source).fetch, trusted))
            for each in self._members
            if isinstance(each.source, Package)
            and not each.name.endswith("/@types")
            and self._seeks_guides(each.source, each.eager)
        ]

    def lacks(self, name: str) -> str:
        return self._lacking.get(normal(name), "").replace("{name}", repr(name), 1)

    def _folders(self, quick: bool) -> list[Folder]:
        start = Path(self.root.real)
        # A config that was only found may name nothing outside its own folder.
        return find_folders(
            [start] if self._settings.is_confined else folders_upward(start), self._ecosystems, quick
        )

    def _environment(self, opened: Opened) -> Environment:
        installed, folder = opened.installed(), opened.root.real
        for package in installed.packages:
            for each in filter(None, (package, package.types)):
                each.project, each.is_served = folder, self._wants(package.name)
        history = History(self._fetchers.cache, self._formats, folder, opened.ecosystem)
        history.note(each for each in installed.packages if not each.is_standard)
        return Environment(opened.project, opened.declared, installed, history)

    def _watch(self, folders: Sequence[Folder]) -> None:
        manifests = [name for each in self._ecosystems for name in each.manifests if "*" not in name]
        for folder in (each for each in folders if not each.ecosystems):
            root = self.root.beside(folder.path)
            for name in manifests:
                root.stamp(name)

    def _wants(self, name: str) -> bool:
        include, exclude = self._settings.include, self._settings.exclude
        return (not include or _matches(name, include)) and not _matches(name, exclude)

    def _members_of(self, found: Sequence[tuple[Opened, Installed]]) -> list[Member]:
        """Each package once, though several projects share it. A direct one gets the plain name before another."""
        packages: dict[str, Package] = {}
        direct: set[str] = set()
        for project, installed in found:
            for package in installed.packages:
                packages.setdefault(package.manifest, package)
                own = [each for each in (package, package.types) if each]
                if not package.is_nested and any(each.name in project.declared.names for each in own):
                    direct.add(package.manifest)
        members: dict[str, Member] = {}
        for package in sorted(packages.values(), key=lambda each: each.manifest not in direct):
            is_chosen = package.manifest in direct or bool(self._settings.include)
            eager = is_chosen and package.is_served and not package.is_standard
            members |= {
                each.name: each for each in self._parts_of(package, _free_name(package, members), eager)
            }
        return list(members.values())

    def _parts_of(self, package: Package, name: str, eager: bool) -> Iterator[Member]:
        seeks_guides, has_guides = self._seeks_guides(package, eager), "guides" in package.parts
        guides = self._guides(package).source() if seeks_guides else None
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
        if not package.is_served or self._settings.guides_of(package.name) is not None:
            return package.is_served
        if package.is_standard:
            return bool(package.origin.repository)
        return eager and not (package.is_linked or package.name.startswith("@types/"))

    def _guides(self, package: Package) -> "Routes":
        from docmux_packages.guides.routes import Routes  # The handshake does not need it.

        return Routes(package, self._settings, self._fetchers)

    def _reasons(self, project: Opened, installed: Installed) -> dict[str, str]:
        """For each name that a call may use in vain, why there is no such member. `{name}` is as it was typed."""
        absent = "is not installed in this project, so no hit is from its documentation"
        reasons = dict.fromkeys(project.project.well_known, absent)
        reasons |= dict.fromkeys(project.declared.names, f"is declared but not installed; {installed.cure}")
        for package in installed.packages:
            names = (package.name, *package.aliases)
            reasons |= dict.fromkeys(names, "is left out by the source's `include` or `exclude`")
        sentences = {name: f"The package {{name}} {reason}." for name, reason in reasons.items()}
        return {normal(name): sentence for name, sentence in (sentences | installed.lacking).items()}

    def _describe(self, projects: Sequence[Opened]) -> None:
        """Set the description. It goes into the server's instructions, so it has only the manifests' names."""
        needed: dict[str, bool] = {}
        for project in projects:
            for name, is_needed in project.declared.names.items():
                needed[name] = is_needed or needed.get(name, False)
        names = [name for name in needed if self._wants(name) and not name.startswith("@types/")]
        names.sort(key=lambda name: not needed[name])
        declared = f" It declares {report.listed(names)}." if names else ""
        self.description = f"The project's packages, as installed: name one in the query.{declared}"


def _free_name(package: Package, taken: dict[str, Member]) -> str:
    """A member's name. Two projects, or two languages, may each have a package of one name."""
    return free_name(f"{package.name}@{package.version}", taken) if package.name in taken else package.name


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(normal(name), normal(pattern)) for pattern in patterns)
