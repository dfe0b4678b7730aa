"""The projects within a project."""

from collections.abc import Sequence

from docmux import DocmuxError, Globs, Root
from docmux_packages.ecosystem import Declared

_INSTALLED = ("node_modules", ".venv", "venv")


def manifests_in(
    root: Root, manifest: str, folders: Sequence[str], exclude: Sequence[str], declared: Declared
) -> list[str]:
    """The manifests of the folders that match one of the patterns."""
    if not folders:
        return []
    try:
        globs = Globs([f"{each}/{manifest}" for each in folders], exclude, _INSTALLED)
    except DocmuxError as error:
        declared.problems.append(f"{manifest}: its workspaces are not read, as {error}")
        return []
    return [path for path in root.walk(globs).stamps if path != manifest]
