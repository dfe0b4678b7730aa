"""The direct dependencies in `package.json`, and in those of its workspaces."""

import posixpath
import re
from typing import Any

from docmux import DocmuxError, Root, load_yaml
from docmux_packages.ecosystem import Declared
from docmux_packages.fields import mapping_at, read_json, texts_at
from docmux_packages.workspaces import manifests_in

MANIFEST = "package.json"
PNPM_WORKSPACE = "pnpm-workspace.yaml"
NAME = re.compile(r"(?:@[A-Za-z0-9][\w.~-]{0,100}/)?[A-Za-z0-9][\w.~-]{0,100}", re.A)
_KINDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def read_manifests(root: Root, workspaces: bool) -> tuple[Declared, list[str]]:
    """What they declare, and the folders of the workspaces."""
    declared = Declared(has_manifest=bool(root.stamp(MANIFEST)))
    if not declared.has_manifest:
        return declared, []
    top = _read(root, MANIFEST, declared)
    patterns = _workspace_patterns(root, top, declared) if workspaces else []
    folders = [each for each in patterns if not each.startswith("!")]
    others = [each[1:] for each in patterns if each.startswith("!")]
    paths = manifests_in(root, MANIFEST, folders, others, declared)
    for path in paths:
        _read(root, path, declared)
    return declared, [posixpath.dirname(path) for path in paths]


def _read(root: Root, path: str, declared: Declared) -> dict[str, Any]:
    try:
        fields = read_json(root, path)
    except DocmuxError as error:
        declared.problems.append(str(error))
        return {}
    for kind in _KINDS:
        for name in mapping_at(fields, kind):
            if NAME.fullmatch(name):
                declared.add(name, kind == "dependencies")
            else:
                declared.problems.append(f"{path}: {name[:60]!r} is not a package's name; correct it")
    return fields


def _workspace_patterns(root: Root, top: dict[str, Any], declared: Declared) -> list[str]:
    patterns = texts_at(top, "workspaces") + texts_at(top, "workspaces", "packages")
    if root.stamp(PNPM_WORKSPACE):
        try:
            patterns += texts_at(load_yaml(root.read_bytes(PNPM_WORKSPACE)), "packages")
        except DocmuxError as error:
            declared.problems.append(f"{PNPM_WORKSPACE}: {error}")
    return patterns
