"""One side of a comparison: a version of a package, with the dependencies that it would have in the project."""

import os
from functools import cached_property
from pathlib import Path

from docmux import (
    DocmuxError,
    Downloads,
    Environment,
    Need,
    OtherVersion,
    Package,
    Parser,
    Symbol,
    Table,
    Tables,
)


class Side(Tables):
    """The tables of that version and its dependencies. One that is not installed is fetched on first use."""

    def __init__(
        self, environment: Environment, name: str, release: OtherVersion, downloads: Downloads
    ) -> None:
        """`name` is the package's in the project. It may differ from the release's, as Go's major versions do."""
        self.name, self.package = name, release.package
        self.gaps = list(release.remarks)
        self._environment, self._downloads = environment, downloads
        self._needs: dict[Package, list[Need]] = {}
        self._missing: set[tuple[Package, str]] = set()
        self._fetched: dict[tuple[str, str | Path], Package | None] = {}
        super().__init__([], Parser(downloads.cache))
        self._add_release(release)
        self.add([each for each in environment.installed.packages if each.name != name or each.is_nested])
        self.table = self._table_with_api()

    @property
    def lacks_dependency(self) -> bool:
        return bool(self._missing)

    def root(self, name: str) -> Symbol | None:
        return self.table.api.root(_renamed(name, self.name, self.package.name))

    @cached_property
    def roots(self) -> list[str]:
        return [_renamed(each, self.package.name, self.name) for each in self.table.api.roots()]

    @cached_property
    def modules(self) -> list[str]:
        """How a project's imports of it start."""
        return [_renamed(each, self.package.name, self.name) for each in self.table.code.modules]

    def imported_by(self, importer: Package, name: str) -> list[Table]:
        needs = self._needs.get(importer, [])
        for need in [each for each in needs if any(is_within(name, module) for module in each.modules)]:
            needs.remove(need)
            if package := self._fetch(need):
                importer.requires = {**importer.requires, **dict.fromkeys(need.modules, package.manifest)}
            else:
                self._missing.add((importer, need.name))
        # The version that is installed must not stand in for one that could not be had.
        tables = super().imported_by(importer, name)
        tables = [each for each in tables if (importer, self.package_of(each).name) not in self._missing]
        # Stubs that only the installed version has would make the two differ.
        stubs = self.package.types if importer is self.package else None
        return [each for each in tables if self.package_of(each) is not stubs]

    def _table_with_api(self) -> Table:
        """The package's own, or that of the package with its types if it declares nothing itself."""
        for package in self.with_types(self.package):
            table = self.of(package)
            if table and any(_has_api(table.api.root(name)) for name in table.api.roots()):
                return table
        problems = "; ".join(self.package.on_disk.listing.problems[:2])
        raise DocmuxError(f"it has no API that can be read{problems and ': '}{problems}")

    def _add_release(self, release: OtherVersion) -> None:
        self.add([release.package])
        for each in self.with_types(release.package):
            each.project = os.path.realpath(self._environment.project.place.folder)
            self._needs[each] = list(release.needs)

    def _fetch(self, need: Need) -> Package | None:
        if (key := (need.name, need.wanted)) not in self._fetched:
            try:
                release = version_of(self._environment, need.name, need.wanted, self._downloads)
            except DocmuxError as error:
                self._fetched[key] = None
                self.gaps.append(f"What comes from {need.name} {need.wanted} is not compared: {error}.")
            else:
                self._fetched[key] = release.package
                self._add_release(release)
        return self._fetched[key]


def version_of(environment: Environment, name: str, wanted: str | Path, downloads: Downloads) -> OtherVersion:
    """The copy that was kept when the project had that version, or else one that its ecosystem gets."""
    installed = environment.installed.packages
    kept = environment.history.recall(name, wanted, installed) if isinstance(wanted, str) else None
    return kept or environment.project.other_version(name, wanted, installed, downloads)


def is_within(name: str, module: str) -> bool:
    return name == module or (name.startswith(module) and name[len(module)] in "./:")


def _renamed(name: str, start: str, other: str) -> str:
    return other + name.removeprefix(start) if start != other and is_within(name, start) else name


def _has_api(root: Symbol | None) -> bool:
    return bool(root and (root.kind != "module" or root.api.members(root) or root.api.parameters(root)))
