"""The projects that a source serves the packages of, each with what it declares."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from docmux import Declared, DocmuxError, Formats, Installed, Place, Project, Root
from docmux_packages.folders import Folder
from docmux_packages.settings import PackagesSettings, Refused


@dataclass(frozen=True)
class OpenProject:
    project: Project
    ecosystem: str
    label: str
    """The path to its folder from the source's."""
    root: Root
    declared: Declared

    def installed(self) -> Installed:
        """Its packages. A failure becomes a problem, so that it costs no other project."""
        try:
            return self.project.installed(self.root, self.declared)
        except DocmuxError as error:
            return Installed(problems=[str(error)])
        except Exception:
            logging.getLogger("docmux").exception("reading a %s project failed", self.ecosystem)
            return Installed(
                problems=[f"reading its {self.ecosystem} packages failed; the server's log has the details"]
            )


def open_projects(
    folders: Sequence[Folder], top: Root, formats: Formats, settings: PackagesSettings, quick: bool
) -> tuple[list[OpenProject], list[str]]:
    """The projects in the order of `folders`, and why any cannot be read.

    A workspace's members are not opened again, unless the source is inside one, whose packages must come first.
    """
    ecosystems = {each.path: each.ecosystems for each in folders}
    environment = settings.environment
    named = environment if isinstance(environment, Path) else None
    refusal = environment.reason if isinstance(environment, Refused) else ""
    opened: dict[tuple[Path, str], OpenProject] = {}
    covered: set[tuple[Path, str]] = set()
    problems = []
    for path in sorted(ecosystems, key=lambda path: len(path.parts)):
        for ecosystem in ecosystems[path]:
            if (path, ecosystem.name) in covered and not Path(top.real).is_relative_to(path):
                continue
            above = [each for each in path.parents if ecosystem in ecosystems.get(each, ())]
            try:
                project = ecosystem.open(formats, Place(path, above, named, refusal))
                root = top.beside(path, () if quick else project.reach())
                declared = project.declared(root, workspaces=not quick)
            except DocmuxError as error:
                problems.append(str(error))
                continue
            covered |= {(path / each, ecosystem.name) for each in declared.workspaces}
            label = Path(os.path.relpath(path, top.real)).as_posix()
            opened[path, ecosystem.name] = OpenProject(project, ecosystem.name, label, root, declared)
    order = {path: number for number, path in enumerate(ecosystems)}
    projects = [opened[key] for key in sorted(opened, key=lambda key: order[key[0]])]
    return projects, list(dict.fromkeys(problems))
