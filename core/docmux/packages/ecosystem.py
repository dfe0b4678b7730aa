"""Which packages a project asks for, and which it has."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name

from docmux.errors import DocmuxError, explain
from docmux.fetching.downloads import Downloads
from docmux.formats.formats import Formats
from docmux.installing import missing_extra
from docmux.packages.package import Package
from docmux.sources.globs import DEPENDENCY_FOLDERS, Globs
from docmux.sources.root import Root


@dataclass(frozen=True)
class Ecosystem:
    """One way of declaring and installing packages."""

    name: str
    manifests: Sequence[str]
    """Globs for the files that make a folder a project."""
    project: str
    """Its subclass of `Project`, as `module:Class`. That is imported when such a project is found."""
    needs: Sequence[str] = ()
    """The modules that it imports. Without them the extra of its name is advised."""

    def open(self, formats: Formats, place: "Place") -> "Project":
        if missing := missing_extra(self.name, self.needs):
            raise DocmuxError(f"reading a {self.name} project {missing}")
        try:
            project: Project = resolve_name(self.project)(formats, place)
        except Exception as error:
            raise DocmuxError(explain(error, f"reading a {self.name} project")) from None
        return project


@dataclass(frozen=True)
class Place:
    """Where a project is."""

    folder: Path
    above: Sequence[Path] = ()
    """The projects of its ecosystem that enclose it and may be read, nearest first. One may be its workspace."""
    environment: Path | None = None
    """The folder that the config names for its packages to be installed in."""
    refusal: str = ""
    """Why the `environment` in the config may not be used. No other may then be."""


@dataclass
class Declared:
    """What a project's manifests ask for."""

    names: dict[str, bool] = field(default_factory=dict)
    """Each direct dependency, and whether it is always needed: not just for development or on some systems."""
    workspaces: list[str] = field(default_factory=list)
    """The folders of the projects inside it whose dependencies it has counted, and whose packages it will find."""
    problems: list[str] = field(default_factory=list)

    def add(self, name: str, needed: bool) -> None:
        self.names[name] = needed or self.names.get(name, False)

    def find_workspaces(
        self, root: Root, manifest: str, folders: Sequence[str], exclude: Sequence[str] = ()
    ) -> list[str]:
        """Add the folders that match one of the patterns and have a `manifest`, and give those files."""
        if not folders:
            return []
        try:
            globs = Globs([f"{each}/{manifest}" for each in folders], exclude, _INSTALLED)
        except DocmuxError as error:
            self.problems.append(f"{manifest}: its workspaces are not read, as {error}")
            return []
        paths = [path for path in root.walk(globs).stamps if path != manifest]
        self.workspaces += [path.removesuffix(f"/{manifest}") for path in paths]
        return paths


_INSTALLED = DEPENDENCY_FOLDERS - {"build", "dist"} | {"venv"}


@dataclass
class Installed:
    packages: list[Package] = field(default_factory=list)
    """Direct or not, the language's own library too. Of two with one name, the one that the project gets is first."""
    environment: str = ""
    """Where they were found, in a few words with no absolute path, such as `.venv, Python 3.12`."""
    cure: str = ""
    """What to do about a package that is missing."""
    lacking: dict[str, str] = field(default_factory=dict)
    """For other names that a call may use in vain, such as that of the language's library: why, as a sentence."""
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Need:
    """A dependency of which the project has no version that will do."""

    name: str
    wanted: str | Path
    """As `Project.other_version` takes it."""
    modules: Sequence[str]
    """The names that it is imported by. It is fetched only when a name leads into one of them."""


@dataclass(frozen=True)
class OtherVersion:
    """A version of a package that the project does not have. Its `requires` names the installed ones that will do."""

    package: Package
    needs: Sequence[Need] = ()
    remarks: Sequence[str] = ()
    """Sentences on what the project would have to change beside its code, such as a feature that it asks for."""


class Project(ABC):
    """One folder with a manifest. It reads through the `root` that it is given, so that those files are watched."""

    well_known: Collection[str] = ()
    """Names that a query is taken to mean a package by, though the project does not have it."""

    def __init__(self, formats: Formats, place: Place) -> None:
        self.formats = formats
        self.place = place

    @abstractmethod
    def declared(self, root: Root, workspaces: bool) -> Declared:
        """What the manifests ask for. Without `workspaces` it must be quick, as the handshake waits for it."""

    def reach(self) -> list[Path]:
        """The folders outside the project that `root` must reach, such as those that packages are installed in."""
        return []

    @abstractmethod
    def installed(self, root: Root, declared: Declared) -> Installed:
        """It is called at each scan, so it should read no more of a package than its manifest."""

    def other_version(
        self, name: str, wanted: str | Path, installed: Sequence[Package], downloads: Downloads
    ) -> OtherVersion:
        """A package at a version, or at a path: an environment, its folder or its archive.

        Nothing may be installed, built or run. A `DocmuxError` gives the cause alone: the caller names the package.
        """
        raise DocmuxError("the plugin for this kind of project cannot get other versions")
