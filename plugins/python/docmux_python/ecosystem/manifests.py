"""The direct dependencies in `pyproject.toml` and in requirements files."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from docmux import DocmuxError, Globs, Root, load_toml
from docmux_packages.ecosystem import Declared
from docmux_packages.fields import mapping_at, texts_at
from docmux_packages.names import normal
from docmux_packages.python import requirements
from docmux_packages.workspaces import manifests_in

PYPROJECT = "pyproject.toml"
_REQUIREMENTS = ("requirements*.txt", "requirements/*.txt")
_FOR_DEVELOPMENT = re.compile(r"dev|test|doc|lint|ci\b|typ|local", re.I)


def read_manifests(root: Root, workspaces: bool) -> Declared:
    declared = Declared()
    files = list(root.walk(Globs(_REQUIREMENTS)).stamps)
    declared.has_manifest = bool(files)
    if root.stamp(PYPROJECT):
        declared.has_manifest = True
        top = _read_pyproject(root, PYPROJECT, declared)
        files += texts_at(top, "tool", "setuptools", "dynamic", "dependencies", "file")
        workspace = mapping_at(top, "tool", "uv", "workspace") if workspaces else {}
        members, others = texts_at(workspace, "members"), texts_at(workspace, "exclude")
        for path in manifests_in(root, PYPROJECT, members, others, declared):
            _read_pyproject(root, path, declared)
    files = list(dict.fromkeys(files))
    for path in files:
        # The loop goes on over those that are added, and each is added once.
        for included in _read_requirements(root, path, declared):
            if included not in files:
                files.append(included)
    return declared


def _read_pyproject(root: Root, path: str, declared: Declared) -> dict[str, Any]:
    try:
        top = load_toml(root.read_text(path))
    except DocmuxError as error:
        declared.problems.append(
            f"{path}: {str(error).removeprefix(f'{path}: ')}; its packages are not known"
        )
        return {}
    # An extra may ask for the project's other extras.
    own = normal(str(mapping_at(top, "project").get("name")))
    for requirement, needed in _requirements_in(top):
        name = requirements.name_of(requirement)
        if name and name not in (own, "python"):
            declared.add(name, needed and not requirements.is_conditional(requirement))
        elif not (name or requirements.is_nameless(requirement)):
            declared.problems.append(f"{path}: {requirement[:60]!r} is not a requirement; correct it")
    return top


def _requirements_in(top: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    """Each requirement, with whether it is always needed."""
    yield from ((each, True) for each in texts_at(top, "project", "dependencies"))
    poetry = mapping_at(top, "tool", "poetry")
    for name, terms in mapping_at(poetry, "dependencies").items():
        yield name, not mapping_at(terms).keys() & {"optional", "markers", "python", "platform"}
    for groups in (
        mapping_at(top, "project", "optional-dependencies"),
        mapping_at(top, "dependency-groups"),
        mapping_at(top, "tool", "pdm", "dev-dependencies"),
    ):
        yield from ((each, False) for group in groups for each in texts_at(groups, group))
    yield from ((each, False) for each in texts_at(top, "tool", "uv", "dev-dependencies"))
    yield from ((name, False) for name in mapping_at(poetry, "dev-dependencies"))
    for group in mapping_at(poetry, "group").values():
        yield from ((name, False) for name in mapping_at(group, "dependencies"))


def _read_requirements(root: Root, path: str, declared: Declared) -> Iterator[str]:
    """Add a file's packages, and give the files that it includes."""
    root.stamp(path)
    try:
        text = root.read_text(path)
    except DocmuxError as error:
        declared.problems.append(str(error))
        return
    needed = not _FOR_DEVELOPMENT.search(path)
    for number, line in requirements.lines_of(text):
        if included := requirements.included_by(line):
            # An address may hold a password, and an absolute path is not for clients to see.
            if ":" in included or posixpath.isabs(included):
                declared.problems.append(f"{path}:{number}: only a relative path is followed; write one")
            else:
                yield posixpath.normpath(posixpath.join(posixpath.dirname(path), included))
        elif name := requirements.name_of(line):
            declared.add(name, needed and not requirements.is_conditional(line))
        elif not requirements.is_nameless(line):
            declared.problems.append(f"{path}:{number}: is not a requirement; correct it")
