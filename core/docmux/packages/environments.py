"""What a source of packages tells other plugins about its projects."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from docmux.packages.ecosystem import Declared, Installed, Project
from docmux.packages.history import History
from docmux.packages.package import Package
from docmux.sources.source import Source


@dataclass(frozen=True)
class Environment:
    """One project, with the packages that it has."""

    project: Project
    declared: Declared
    installed: Installed
    history: History

    def is_direct(self, package: Package) -> bool:
        names = [each.name for each in (package, package.types) if each]
        return not package.is_nested and any(name in self.declared.names for name in names)


class Projects(Source):
    """A source whose members are the packages of some projects."""

    @abstractmethod
    def environments(self) -> Sequence[Environment]:
        """Its projects as they are now, the nearest first. They are read anew, so the caller may change them."""

    def guides_of(self, package: Package) -> Source | None:
        """The guides that have been fetched for a version, if any have."""
        return None
