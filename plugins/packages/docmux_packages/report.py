"""What the source says of its projects, and of the packages and projects that it lacks."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from docmux import Declared, Ecosystem, Installed, Root
from docmux_packages.folders import DEPTH, Folder
from docmux_packages.names import normal
from docmux_packages.projects import OpenProject

NAMES_LENGTH = 280
NO_GUIDES = "Its guides are not installed; `docmux sync` in the project fetches them."


def summary(project: OpenProject, installed: Installed) -> str:
    libraries = [f"{each.name} {each.version}" for each in installed.packages if each.is_standard]
    packages = [each for each in installed.packages if not each.is_standard]
    direct = [each for each in packages if each.name in project.declared.names and not each.is_nested]
    facts = [f"{len(direct):,} direct and {len(packages) - len(direct):,} indirect packages"]
    groups = {
        "standard library": libraries,
        "no API": [each.name for each in direct if "API" not in each.parts and not each.types],
        "no guides until `docmux sync`": [each.name for each in direct if each.caution == NO_GUIDES],
    }
    facts += [f"{label}: {_listed(names)}" for label, names in groups.items() if names]
    environment = f" ({installed.environment})" if installed.environment else ""
    return f"{project.ecosystem} project in {project.label}{environment}: {'; '.join(facts)}"


def problems(project: OpenProject, installed: Installed, wants: Callable[[str], bool]) -> list[str]:
    """What is wrong with a project. Optional packages count as missing only if nothing is installed."""
    packages = [
        each for each in installed.packages if not each.is_standard or each.name in project.declared.names
    ]
    present = {
        name
        for package in packages
        for each in (package, package.types)
        if each
        for name in (each.name, *each.aliases)
    }
    missing = [
        name
        for name, needed in project.declared.names.items()
        if (needed or not present) and name not in present and wants(name)
    ]
    lines = [*project.declared.problems]
    lines += [f"not installed: {_listed(missing)}; {installed.cure}"] if missing else []
    lines += installed.problems
    return lines if project.label == "." else [f"{project.label}: {line}" for line in lines]


def absences(project: OpenProject, installed: Installed) -> dict[str, str]:
    """For each name that a call may use in vain, why it would be no member. `{name}` stands for what was typed."""
    absent = "is not installed in this project, so no hit is from its documentation"
    reasons = dict.fromkeys(project.project.well_known, absent)
    reasons |= dict.fromkeys(project.declared.names, f"is declared but not installed; {installed.cure}")
    for package in installed.packages:
        names = (package.name, *package.aliases)
        reasons |= dict.fromkeys(names, "is left out by the source's `include` or `exclude`")
    sentences = {name: f"The package {{name}} {reason}." for name, reason in reasons.items()}
    return {normal(name): sentence for name, sentence in (sentences | installed.lacking).items()}


def description(projects: Sequence[OpenProject], wants: Callable[[str], bool]) -> str:
    """The source's. It goes into the server's instructions, so it has no text of a package but its name."""
    declared = Declared()
    for project in projects:
        for name, is_needed in project.declared.names.items():
            declared.add(name, is_needed)
    names = [name for name in declared.names if wants(name) and not name.startswith("@types/")]
    names.sort(key=lambda name: not declared.names[name])
    listing = f" It declares {_listed(names)}." if names else ""
    return f"The project's packages, as installed: name one in the query.{listing}"


def unsupported(folders: Sequence[Folder]) -> list[str]:
    kinds = list(dict.fromkeys(kind for each in folders for kind in each.unsupported))
    return [f"docmux does not read the packages of {' or '.join(kinds)} projects."] if kinds else []


def nothing_found(folders: Sequence[Folder], ecosystems: Sequence[Ecosystem], root: Root) -> str:
    manifests = ", ".join(each.manifests[0] for each in ecosystems)
    highest = min((each.path for each in folders), key=lambda path: len(path.parts), default=root.real)
    top = Path(os.path.relpath(highest, root.real))
    above = f", above it up to {top.as_posix()}," if top.parts else ""
    return (
        f"there is no project: none of {manifests} is in this folder{above} or {DEPTH} levels down; "
        "set `path` to the project's folder"
    )


def _listed(names: Sequence[str]) -> str:
    shown = list(names[:100])
    while len(", ".join(shown)) > NAMES_LENGTH:
        shown.pop()
    more = f" and {len(names) - len(shown)} more" if len(shown) < len(names) else ""
    return ", ".join(shown) + more
