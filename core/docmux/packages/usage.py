"""A project's own source files, which say how it uses its packages."""

import re
from contextlib import suppress

from docmux.errors import DocmuxError
from docmux.sources.globs import DEPENDENCY_FOLDERS, Globs
from docmux.sources.root import Root
from docmux.symbols.language import Language

SAMPLED_FILES = 500
"""Enough to tell which of a package's entry points a project uses."""

_NOT_ITS_OWN = DEPENDENCY_FOLDERS | {"venv", "__pycache__"}


def source_files(root: Root, language: Language) -> list[str]:
    """Those that are the project's own: not installed, built, hidden or ignored."""
    patterns = [f"**/*{suffix}" for suffix in language.written or language.suffixes]
    return list(root.walk(Globs(patterns, ["**/.*/**"], _NOT_ITS_OWN, gitignore=True)).stamps)


def imports_in(root: Root, language: Language) -> set[str]:
    paths = source_files(root, language)
    found: set[str] = set()
    for path in paths[:: len(paths) // SAMPLED_FILES + 1]:
        with suppress(DocmuxError):
            found.update(re.findall(language.imports, root.read_text(path)))
    return found
