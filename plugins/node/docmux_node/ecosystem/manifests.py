"""The direct dependencies in `package.json`, and in those of its workspaces."""

import re
from typing import Any

from docmux import Declared, DocmuxError, Root, fields, load_yaml
from docmux_node.manifest import MANIFEST

PNPM_WORKSPACE = "pnpm-workspace.yaml"
NAME = re.compile(r"(?:@[A-Za-z0-9][\w.~-]{0,100}/)?[A-Za-z0-9][\w.~-]{0,100}", re.A)
_KINDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def read_manifests(root: Root, workspaces: bool) -> Declared:
    declared = Declared()
    top = _read(root, MANIFEST, declared) if root.stamp(MANIFEST) else {}
    patterns = _workspace_patterns(root, top, declared) if workspaces else []
    folders = [each for each in patterns if not each.startswith("!")]
    others = [each[1:] for each in patterns if each.startswith("!")]
    for path in declared.find_workspaces(root, MANIFEST, folders, others):
        _read(root, path, declared)
    return declared


def _read(root: Root, path: str, declared: Declared) -> dict[str, Any]:
    try:
        found = fields.read_json(root, path)
    except DocmuxError as error:
        declared.problems.append(str(error))
        return {}
    for kind in _KINDS:
        for name in fields.mapping_at(found, kind):
            if NAME.fullmatch(name):
                declared.add(name, kind == "dependencies")
            else:
                declared.problems.append(f"{path}: {name[:60]!r} is not a package's name; correct it")
    return found


def _workspace_patterns(root: Root, top: dict[str, Any], declared: Declared) -> list[str]:
    patterns = fields.texts_at(top, "workspaces") + fields.texts_at(top, "workspaces", "packages")
    if root.stamp(PNPM_WORKSPACE):
        try:
            patterns += fields.texts_at(load_yaml(root.read_bytes(PNPM_WORKSPACE)), "packages")
        except DocmuxError as error:
            declared.problems.append(f"{PNPM_WORKSPACE}: {error}")
    return patterns
