"""What `check` and `list_sources` say of the projects that were found, and of those that were not."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from docmux import Ecosystem, Installed, Root
from docmux_packages.finding import DEPTH, Folder
from docmux_packages.projects import Opened

NAMES_LENGTH = 280
NO_GUIDES = "Its guides are not installed; `docmux sync` in the project fetches them."


def finding(project: Opened, installed: Installed) -> str:
    libraries = [f"{each.name} {each.version}" for each in installed.packages if each.is_standard]
    packages = [each for each in installed.packages if not each.is_standard]
    direct = [each for each in packages if each.name in project.declared.names and not each.is_nested]
    facts = [f"{len(direct):,} direct and {len(packages) - len(direct):,} indirect packages"]
    lacking = {
        "standard library": libraries,
        "no API": [each.name for each in direct if "API" not in each.parts and not each.types],
        "no guides until `docmux sync`": [each.name for each in direct if each.caution == NO_GUIDES],
    }
    facts += [f"{label}: {listed(names)}" for label, names in lacking.items() if names]
    environment = f" ({installed.environment})" if installed.environment else ""
    return f"{project.ecosystem} project in {project.label}{environment}: {'; '.join(facts)}"


def problems(project: Opened, installed: Installed, wants: Callable[[str], bool]) -> list[str]:
    """Optional packages count as missing only if nothing is installed."""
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
    lines += [f"not installed: {listed(missing)}; {installed.cure}"] if missing else []
    lines += installed.problems
    return lines if project.label == "." else [f"{project.label}: {line}" for line in lines]


def unread(folders: Sequence[Folder]) -> list[str]:
    kinds = list(dict.fromkeys(kind for each in folders for kind in each.unread))
    return [f"docmux does not read the packages of {' or '.join(kinds)} projects."] if kinds else []


def nothing_found(folders: Sequence[Folder], ecosystems: Sequence[Ecosystem], root: Root) -> str:
    manifests = ", ".join(each.manifests[0] for each in ecosystems)
    top = Path(
        os.path.relpath(min((each.path for each in folders), key=lambda path: len(path.parts)), root.real)
    )
    above = f", above it up to {top.as_posix()}," if top.parts else ""
    return (
        f"there is no project: none of {manifests} is in this folder{above} or {DEPTH} levels down; "
        "set `path` to the project's folder"
    )


def listed(names: Sequence[str]) -> str:
    shown = list(names[:100])
    while len(", ".join(shown)) > NAMES_LENGTH:
        shown.pop()
    more = f" and {len(names) - len(shown)} more" if len(shown) < len(names) else ""
    return ", ".join(shown) + more
