"""A project's dependencies: a source with no documents of its own, and a member for each package."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from docmux import (
    DocmuxError,
    Document,
    Fetchers,
    FetchTask,
    Formats,
    Listing,
    Member,
    Root,
    Source,
    free_name,
)
from docmux_packages.ecosystem import Declared, Ecosystem, Installed
from docmux_packages.names import normal
from docmux_packages.node.ecosystem import Node
from docmux_packages.package import Package
from docmux_packages.python.ecosystem import Python
from docmux_packages.settings import PackagesSettings
from docmux_packages.well_known import NICKNAMES

if TYPE_CHECKING:
    from docmux_packages.guides.routes import Routes

ECOSYSTEMS = (Python, Node)
NAMES_LENGTH = 280
NO_MANIFEST = (
    "there is no pyproject.toml, requirements.txt or package.json; set `path` to the project's folder"
)


class Dependencies(Source):
    root: Root

    def __init__(self, formats: Formats, fetchers: Fetchers, settings: PackagesSettings) -> None:
        self.root = Root(settings.path)
        self._settings, self._fetchers = settings, fetchers
        self._ecosystems = [kind(formats, settings) for kind in ECOSYSTEMS]
        self._places: list[Path] = []
        self._members: list[Member] = []
        self._lacking: dict[str, str] = {}
        self._describe([each.declared(self.root, workspaces=False) for each in self._ecosystems])

    def scan(self) -> Listing:
        places = [place for each in self._ecosystems for place in each.places()]
        if places != self._places:
            self.root, self._places = Root(self._settings.path, also=places), places
        manifests = {each: each.declared(self.root, workspaces=True) for each in self._ecosystems}
        in_use = {each: declared for each, declared in manifests.items() if declared.has_manifest}
        members: dict[str, Member] = {}
        lacking: dict[str, str] = {}
        problems = [] if in_use else [NO_MANIFEST]
        # A project with no manifest may still have an environment.
        for ecosystem, declared in (in_use or manifests).items():
            installed = ecosystem.installed(self.root, declared)
            for package in filter(lambda each: self._wants(each.name), installed.packages):
                name = _free_name(package, members)
                members |= {each.name: each for each in self._members_of(package, name, declared)}
            lacking |= self._reasons(ecosystem, declared, installed)
            problems += [*declared.problems, *self._missing(declared, installed), *installed.problems]
        for member in members.values():
            for name in (member.name, *member.aliases):
                lacking.pop(normal(name), None)
        self._describe(list(manifests.values()))
        self._members, self._lacking = list(members.values()), lacking
        return Listing(problems=problems)

    def load(self, path: str) -> Document:
        raise DocmuxError(f"{path}: is in no package")

    def members(self) -> Sequence[Member]:
        return self._members

    def fetch_tasks(self, trusted: bool) -> Sequence[FetchTask]:
        return [
            FetchTask(each.name, each.source.version, partial(self._guides(each.source).fetch, trusted))
            for each in self._members
            if isinstance(each.source, Package) and self._seeks_guides(each.source, each.eager)
        ]

    def lacks(self, name: str) -> str:
        reason = self._lacking.get(normal(name))
        return f"The package {name!r} {reason}." if reason else ""

    def _wants(self, name: str) -> bool:
        include, exclude = self._settings.include, self._settings.exclude
        return (not include or _matches(name, include)) and not _matches(name, exclude)

    def _members_of(self, package: Package, name: str, declared: Declared) -> Iterator[Member]:
        types = package.types
        is_direct = package.name in declared.names or bool(types and types.name in declared.names)
        eager = is_direct or bool(self._settings.include)
        seeks_guides, has_guides = self._seeks_guides(package, eager), "guides" in package.parts
        guides = self._guides(package).source() if seeks_guides else None
        package.description = ", ".join(package.parts) or "no documentation"
        if seeks_guides and not (guides or has_guides):
            package.description += "."
            package.caution = "Its guides are not installed; `docmux sync` in the project fetches them."
        aliases = [package.name, *package.aliases, NICKNAMES.get(package.name, package.name)]
        yield Member(name, package, list(dict.fromkeys(aliases)), eager)
        if types:
            types.description = f"API, from {types.name}"
            yield Member(f"{name}/@types", types, [types.name], eager)
        if guides:
            # They must not hide a `docs` folder that the package itself has.
            yield Member(f"{name}/guides" if has_guides else f"{name}/docs", guides, eager=eager)

    def _seeks_guides(self, package: Package, eager: bool) -> bool:
        is_usual = eager and not (package.is_linked or package.name.startswith("@types/"))
        return is_usual or self._settings.guides_of(package.name) is not None

    def _guides(self, package: Package) -> "Routes":
        from docmux_packages.guides.routes import Routes  # The handshake does not need it.

        return Routes(package, self._settings, self._fetchers)

    def _reasons(self, ecosystem: Ecosystem, declared: Declared, installed: Installed) -> dict[str, str]:
        """For each name that a call may use in vain, why there is no such member."""
        absent = "is not installed in this project, so no hit is from its documentation"
        reasons = dict.fromkeys(ecosystem.well_known, absent)
        reasons |= dict.fromkeys(declared.names, f"is declared but not installed; {installed.cure}")
        for package in installed.packages:
            names = (package.name, *package.aliases)
            reasons |= dict.fromkeys(names, "is left out by the source's `include` or `exclude`")
        return {normal(name): reason for name, reason in reasons.items()}

    def _missing(self, declared: Declared, installed: Installed) -> list[str]:
        """The problem of declared packages that are absent. Optional ones count only if nothing is installed."""
        present = {each.name for package in installed.packages for each in (package, package.types) if each}
        missing = [
            name
            for name, needed in declared.names.items()
            if (needed or not present) and name not in present and self._wants(name)
        ]
        return [f"not installed: {_listed(missing)}; {installed.cure}"] if missing else []

    def _describe(self, manifests: Sequence[Declared]) -> None:
        """Set the description. It goes into the server's instructions, so it has only the manifests' names."""
        needed = {name: needed for each in manifests for name, needed in each.names.items()}
        names = [name for name in needed if self._wants(name) and not name.startswith("@types/")]
        names.sort(key=lambda name: not needed[name])
        self.description = (
            f"Docs and API of the installed versions of {_listed(names) or 'its packages'}. "
            "Name the package in the query."
        )


def _free_name(package: Package, taken: dict[str, Member]) -> str:
    """A member's name. Two workspaces, or two languages, may each have a package of one name."""
    return free_name(f"{package.name}@{package.version}", taken) if package.name in taken else package.name


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(normal(name), normal(pattern)) for pattern in patterns)


def _listed(names: Sequence[str]) -> str:
    shown = list(names[:100])
    while len(", ".join(shown)) > NAMES_LENGTH:
        shown.pop()
    more = f" and {len(names) - len(shown)} more" if len(shown) < len(names) else ""
    return ", ".join(shown) + more
