"""Finding a project's documentation among its files: one folder, in one language and one version."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection

from docmux.formats.lookup import folders_above
from docmux.sources.globs import is_under

PAGE_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".ipynb", ".adoc")
PROJECT_FILES = ("book.toml", "conf.py")
"""A generator's project starts at the folder that holds one of these."""

_DOCS = re.compile(
    r"docs?|documentation|manual|guides?|user[-_]?guide|handbook|book|docs?[-_](?:src|source|site)"
)
_SITE = re.compile(r"(?:web)?site|www|web|docs?(?:[-_]\w+)?|documentation")
_INNER = ("docs", "doc", "content", "source", "src", "pages", "build")
_COPIES = re.compile(
    r"(?:^|/)(?:\.[^/]*|node_modules|_build|versioned_docs|(?:i18n|locales?|translations)/[a-z]{2}(?:[-_]\w+)?)/"
)
_NOT_THE_PROJECT = re.compile(
    r"(?:^|/)(?:_*tests?_*|testing|fixtures|examples?|samples?|playground|templates?|_?vendor(?:ed)?|third.?party)/"
)
_ENGLISH = re.compile(r"en(?:[-_]\w\w)?|english")
_LANGUAGE = re.compile(
    r"(?:ar|az|bg|bn|ca|cn|cs|da|de|el|es|fa|fi|fr|he|hi|hu|id|it|ja|jp|ko|kr|nl|no|pl|pt|ro|ru|sv|th|tr|uk|ur|vi|zh)"
    r"(?:[-_][a-z]{2,4})?",
    re.I,
)
_VERSION = re.compile(r"(?:v|version[-_]?)\d+(?:\.(?:\d+|x))*|\d+(?:\.(?:\d+|x))+|latest|current|stable")


def docs_folder(paths: Collection[str], near: str = "") -> str | None:
    """The folder of the documentation, given a tree's files; None if it has none.

    `near` is the folder or name of the package that is meant, in a tree that holds several.
    """
    pages = [path for path in pages_among(paths) if not _COPIES.search(path)]
    projects = {posixpath.dirname(path) for path in paths if posixpath.basename(path) in PROJECT_FILES}
    books = {posixpath.dirname(path) for path in paths if posixpath.basename(path) == "book.toml"}
    counts = Counter(folder for page in pages for folder in folders_above(page))
    candidates = [
        folder
        for folder in counts
        if (folder in projects or _is_named_for_docs(folder))
        and not _NOT_THE_PROJECT.search(posixpath.dirname(folder) + "/")
        # A lone README says how to build or where to find the documentation.
        and (counts[folder] > 1 or f"{folder}/README.md" not in paths)
    ]
    near = near.strip("/").removeprefix("./")
    own = [folder for folder in candidates if near and f"/{near}/".lower() in f"/{folder}/".lower()]
    shared = [folder for folder in candidates if not _is_of_sibling(folder, near)]
    if not (own or shared):
        return None

    def weight(folder: str) -> tuple[float, str]:
        # The deeper a folder lies, the likelier it is to be about one part alone.
        return counts[folder] / 3 ** folder.count("/"), folder

    folder = max(own or shared, key=weight)
    while folder not in books and (inner := _inner_folder(folder, pages, folder in projects)):
        folder = posixpath.join(folder, inner)
    return folder


def may_hold_docs(folder: str) -> bool:
    """Whether a folder might be the project's documentation, by its name alone."""
    is_named = _is_named_for_docs(folder) or _SITE.fullmatch(folder.lower())
    return bool(is_named) and not _NOT_THE_PROJECT.search(folder)


def pages_among(paths: Collection[str]) -> list[str]:
    """The files that people write documentation in. Only Sphinx projects do so in `.txt` files."""
    sphinx = {posixpath.dirname(path) for path in paths if posixpath.basename(path) == "conf.py"}
    return [
        path
        for path in paths
        if path.lower().endswith(PAGE_SUFFIXES)
        or (path.endswith(".txt") and not sphinx.isdisjoint(folders_above(path)))
    ]


def without_copies(paths: Collection[str]) -> list[str]:
    """The paths without translations, old versions and generated copies."""
    known = set(paths)
    twins: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for path in paths:
        parts = path.split("/")
        for at, part in enumerate(parts[:-1]):
            if _LANGUAGE.fullmatch(part):
                folder = "/".join(parts[: at + 1])
                sizes[folder] += 1
                originals = ("/".join(parts[:at] + english + parts[at + 1 :]) for english in ([], ["en"]))
                if not known.isdisjoint(originals):
                    twins[folder] += 1
    # A folder may be called `id` or `it` for other reasons, so most of its pages must have an original.
    translated = {folder for folder, size in sizes.items() if 2 * twins[folder] > size}
    return [
        path
        for path in paths
        if not (_COPIES.search(path) or _is_translation(path, known))
        and translated.isdisjoint(folders_above(path))
    ]


def _is_translation(path: str, paths: set[str]) -> bool:
    """Whether it is named like `guide.fr.md`, beside a `guide.md` or `guide.en.md`."""
    named = re.fullmatch(r"(.+)[._]([a-z]{2}(?:[-_][A-Za-z]{2,4})?)(\.\w+)", path)
    if not (named and _LANGUAGE.fullmatch(named[2])):
        return False
    return not paths.isdisjoint([named[1] + named[3], f"{named[1]}.en{named[3]}"])


def _is_named_for_docs(folder: str) -> bool:
    parent, _, name = folder.lower().rpartition("/")
    in_site = any(_SITE.fullmatch(part) for part in parent.split("/"))
    return bool(_DOCS.fullmatch(name)) or (in_site and name in ("content", "pages"))


def _is_of_sibling(folder: str, near: str) -> bool:
    """Whether it documents another package of the same repository."""
    packages = posixpath.dirname(near)
    if not packages or not is_under(folder, packages):
        return False
    return not _SITE.fullmatch(folder.removeprefix(f"{packages}/").partition("/")[0].lower())


def _inner_folder(folder: str, pages: list[str], is_project: bool) -> str | None:
    """The child of `folder` that holds the one language, the one version, or nearly all of the pages."""
    inside = [page.removeprefix(f"{folder}/") for page in pages if is_under(page, folder)]
    children = Counter(page.partition("/")[0] for page in inside if "/" in page)
    untranslated = len(inside) - sum(count for name, count in children.items() if _LANGUAGE.fullmatch(name))
    for name, count in children.most_common():
        if _ENGLISH.fullmatch(name.lower()) and 2 * count >= untranslated:
            return name
    if is_project:
        return None
    versions = [name for name in children if _VERSION.fullmatch(name)]
    if len(versions) > 1 and sum(children[name] for name in versions) >= 0.8 * len(inside):
        return max(versions, key=lambda name: (name.isalpha(), [int(n) for n in re.findall(r"\d+", name)]))
    outside_blog = len(inside) - children["blog"]
    return next((name for name in _INNER if children[name] >= max(0.7 * outside_blog, 1)), None)
