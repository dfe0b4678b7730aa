"""Which files of a tree are worth fetching: pages, their generator's settings, and what they include."""

import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from docmux.fetching.layout import PROJECT_FILES, pages_among, without_copies
from docmux.formats.formats import Formats
from docmux.formats.lookup import folders_above
from docmux.sources.globs import is_under

_SETTINGS = re.compile(r"(?:^|/)(?:book\.toml|conf\.py|mkdocs\.ya?ml)$")
_TOP_FILE = re.compile(r"(?:readme|changelog|changes|history|news|contributing)\.\w+", re.I)
# This matches too much on purpose. An extra file costs little, and only each format knows its exact syntax.
_DIRECTIVE = re.compile(r"include|-8<-|\{[!*]|<<< |:file:|^\s*[\w./-]+\s*$")
_PLACEHOLDER = re.compile(r"^[ \t]*+(?:::: |\.\. (?:auto\w+|(?:py:)?(?:current)?module):: )(\w+)", re.M)
_FILE_NAME = re.compile(r"[\w@./+-]+")
_MEDIA = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|mp[34]|webm|pdf|zip|gz|woff2?|bin|wasm)$", re.I)


def files_at(place: str, paths: Collection[str], formats: Formats) -> list[str]:
    """For a folder or file that the user named: whatever a source there might serve or read."""
    return [
        path
        for path in paths
        if is_under(path, place)
        and (path == place or formats.of(path) or path.endswith((".toml", ".yaml", ".yml")))
    ]


def files_of_docs(folder: str, paths: Collection[str], formats: Formats) -> list[str]:
    """For a folder that was found by rule: its pages, and the project's README and changelog."""
    start = len(folder) + 1 if folder else 0
    pages = without_copies([path[start:] for path in pages_among(paths) if is_under(path, folder)])
    if not pages:
        return []
    above = [path for path in paths if _SETTINGS.search(path) and is_under(folder, posixpath.dirname(path))]
    below = [path for path in paths if is_under(path, folder) and posixpath.basename(path) in PROJECT_FILES]
    tops = [path for path in paths if _TOP_FILE.fullmatch(path) and formats.of(path)]
    return sorted({*(posixpath.join(folder, page) for page in pages), *above, *below, *tops})


def included_by(root: Path, page: str, paths: Collection[str]) -> Iterator[str]:
    """The `paths` that a page may include. Generators start from its own folder, or from any above it."""
    lines = (root / page).read_text("utf-8", "replace").splitlines()
    names = {name for line in lines if _DIRECTIVE.search(line) for name in _FILE_NAME.findall(line)}
    for name in names:
        if ("." in name or "/" in name or name.isupper()) and not _MEDIA.search(name):
            for folder in folders_above(page):
                if (path := posixpath.normpath(posixpath.join(folder, name.lstrip("@/")))) in paths:
                    yield path
                    break


def described_by(root: Path, pages: Collection[str], paths: Collection[str]) -> list[str]:
    """The source of the Python packages whose docstrings fill the pages' placeholders."""
    names = {
        name for page in pages for name in _PLACEHOLDER.findall((root / page).read_text("utf-8", "replace"))
    }
    return [
        path
        for path in paths
        if path.endswith((".py", ".pyi")) and re.split(r"[/.]", path.removeprefix("src/"))[0] in names
    ]
