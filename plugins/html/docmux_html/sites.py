"""Whether a folder's HTML is its documentation, and not templates, stray pages or a copy of its Markdown."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from docmux import DocmuxError, Root

SUFFIXES = (".html", ".htm", ".xhtml")
SAMPLES = 3
SAMPLE_BYTES = 100_000

_NOT_PAGES = re.compile(
    r"(?:^|/)(?:_(?:static|modules|downloads|templates|layouts|includes|themes?)|htmlcov)/"
)
_NOT_PROSE = re.compile(r"\.(?:txt|ipynb)$|(?:^|/)(?:licen[cs]e|copying|notice)[^/]*$", re.I)
_CODE = re.compile(rb"<(pre|code|script|style|tt)\b.*?(?:</\1>|\Z)", re.S | re.I)
_TEMPLATE = re.compile(rb"\{%|\{\{|<%|<\?php|\A---\s")
_GENERATED = re.compile(rb"""name=["']?generator\b|generated using mdBook|_static/""", re.I)


def pick_pages(root: Root, paths: Sequence[str]) -> list[str]:
    folders: dict[str, list[str]] = defaultdict(list)
    prose = []
    for path in paths:
        if not path.lower().endswith(SUFFIXES):
            if not _NOT_PROSE.search(path):
                prose.append(path)
        elif not _NOT_PAGES.search(path):
            folders[path.partition("/")[0] if "/" in path else ""].append(path)
    # A page that has the name of a Markdown or reST file was most likely built from it.
    sources = {_name(path) for path in prose if "/" in path}
    pages: list[str] = []
    built = False
    for candidates in folders.values():
        kinds = [_kind(root, path, root.stamp(path)) for path in _spread(candidates)]
        if 2 * kinds.count("template") < len(kinds):
            pages += candidates
            built = built or "generated" in kinds
    # A README or changelog at the top does not outweigh a generator's output.
    rivals = [path for path in prose if "/" in path or not built]
    return pages if sum(_name(page) not in sources for page in pages) > len(rivals) else []


def _name(path: str) -> str:
    return path.rpartition(".")[0].removesuffix("/index").rpartition("/")[2]


def _spread(paths: list[str]) -> list[str]:
    return sorted(paths)[:: max(len(paths) // SAMPLES, 1)][:SAMPLES]


@lru_cache(maxsize=1024)
def _kind(root: Root, path: str, stamp: str) -> str:
    """`generated`, `template` or `page`. `stamp` keeps the cached answer fresh."""
    try:
        start = root.read_bytes(path)[:SAMPLE_BYTES]
    except DocmuxError:
        return "page"  # Converting it will report the cause.
    if _TEMPLATE.search(_CODE.sub(b"", start)):
        return "template"
    return "generated" if _GENERATED.search(start) else "page"
