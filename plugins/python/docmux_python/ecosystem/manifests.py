"""The direct dependencies that a project's manifests list."""

import codecs
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from docmux import Declared, DocmuxError, Globs, Root, fields, load_toml
from docmux_python.ecosystem import requirements
from docmux_python.ecosystem.other_manifests import READERS, Requirements, of_pixi

PYPROJECT = "pyproject.toml"
_REQUIREMENTS = ("requirements*.txt", "requirements/*.txt")
_FOR_DEVELOPMENT = re.compile(r"dev|test|doc|lint|ci\b|typ|local", re.I)


def read_manifests(root: Root, workspaces: bool) -> Declared:
    declared = Declared()
    files = list(root.walk(Globs(_REQUIREMENTS)).stamps)
    if root.stamp(PYPROJECT):
        top = _read_pyproject(root, PYPROJECT, declared)
        files += fields.texts_at(top, "tool", "setuptools", "dynamic", "dependencies", "file")
        workspace = fields.mapping_at(top, "tool", "uv", "workspace") if workspaces else {}
        members, others = fields.texts_at(workspace, "members"), fields.texts_at(workspace, "exclude")
        for path in declared.find_workspaces(root, PYPROJECT, members, others):
            _read_pyproject(root, path, declared)
    for path, read in READERS.items():
        if root.stamp(path):
            with _reported(path, declared):
                _add(path, read(root.read_text(path)), declared)
    files = list(dict.fromkeys(files))
    for path in files:
        # The loop goes on over those that are added, and each is added once.
        for included in _read_requirements(root, path, declared):
            if included not in files:
                files.append(included)
    return declared


def _read_pyproject(root: Root, path: str, declared: Declared) -> dict[str, Any]:
    with _reported(path, declared):
        top = load_toml(root.read_text(path))
        # An extra may ask for the project's other extras.
        _add(path, _requirements_in(top), declared, own=fields.text_at(top, "project", "name"))
        return top
    return {}


@contextmanager
def _reported(path: str, declared: Declared) -> Iterator[None]:
    try:
        yield
    except DocmuxError as error:
        declared.problems.append(
            f"{path}: {str(error).removeprefix(f'{path}: ')}; its packages are not known"
        )


def _add(path: str, listed: Requirements, declared: Declared, own: str = "") -> None:
    for requirement, needed in listed:
        name = requirements.name_of(requirement)
        if name and name not in (requirements.normal(own), "python"):
            declared.add(name, needed and not requirements.is_conditional(requirement))
        elif not (name or requirements.is_nameless(requirement)):
            declared.problems.append(f"{path}: {requirement[:60]!r} is not a requirement; correct it")


def _requirements_in(top: dict[str, Any]) -> Requirements:
    """Each requirement, with whether it is always needed."""
    yield from ((each, True) for each in fields.texts_at(top, "project", "dependencies"))
    yield from of_pixi(fields.mapping_at(top, "tool", "pixi"))
    poetry = fields.mapping_at(top, "tool", "poetry")
    for name, terms in fields.mapping_at(poetry, "dependencies").items():
        yield name, not fields.mapping_at(terms).keys() & {"optional", "markers", "python", "platform"}
    for groups in (
        fields.mapping_at(top, "project", "optional-dependencies"),
        fields.mapping_at(top, "dependency-groups"),
        fields.mapping_at(top, "tool", "pdm", "dev-dependencies"),
    ):
        yield from ((each, False) for group in groups for each in fields.texts_at(groups, group))
    yield from ((each, False) for each in fields.texts_at(top, "tool", "uv", "dev-dependencies"))
    yield from ((name, False) for name in fields.mapping_at(poetry, "dev-dependencies"))
    for group in fields.mapping_at(poetry, "group").values():
        yield from ((name, False) for name in fields.mapping_at(group, "dependencies"))


def _read_requirements(root: Root, path: str, declared: Declared) -> Iterator[str]:
    """Add a file's packages, and give the files that it includes."""
    root.stamp(path)
    try:
        data = root.read_bytes(path)
        # As pip does. PowerShell writes `pip freeze > requirements.txt` in UTF-16.
        is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode("utf-16", errors="replace") if is_wide else root.read_text(path)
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
