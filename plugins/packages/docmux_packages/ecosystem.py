"""What a language's support provides: which packages a project asks for, and which it has."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from docmux import Formats, Root
from docmux_packages.package import Package
from docmux_packages.settings import PackagesSettings


@dataclass
class Declared:
    """What a project's manifests ask for."""

    names: dict[str, bool] = field(default_factory=dict)
    """Each direct dependency, and whether it is always needed: not just for development or on some systems."""
    problems: list[str] = field(default_factory=list)
    has_manifest: bool = False

    def add(self, name: str, needed: bool) -> None:
        self.names[name] = needed or self.names.get(name, False)


@dataclass
class Installed:
    packages: list[Package] = field(default_factory=list)
    cure: str = ""
    """What to do about a package that is missing."""
    problems: list[str] = field(default_factory=list)


class Ecosystem(ABC):
    """One language's packages. It reads through the `root` that it is given, so that the core watches those files."""

    well_known: Collection[str]
    """Names that a query is taken to mean a package by, though the project does not have it."""

    def __init__(self, formats: Formats, settings: PackagesSettings) -> None:
        self.formats = formats
        self.settings = settings

    @abstractmethod
    def declared(self, root: Root, workspaces: bool) -> Declared:
        """What the manifests ask for. Without `workspaces` it must be quick, as the handshake waits for it."""

    @abstractmethod
    def places(self) -> list[Path]:
        """The folders that packages are installed in, which may lie outside the project."""

    @abstractmethod
    def installed(self, root: Root, declared: Declared) -> Installed:
        """Every package, direct or not. Of two with one name, the one that the project gets comes first."""
