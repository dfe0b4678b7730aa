"""The URIs of documents and sections."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, count
from urllib.parse import quote, unquote

from docmux.sources.globs import is_markdown

# What RFC 3986 forbids in ASCII, what would end a Markdown link, and what cannot be seen.
# Other scripts stay as they are, as in RFC 3987: URL parsers take them, and escaped they cost many tokens.
_ESCAPED = re.compile(r"""[%#?()\[\]<>"\\^`{|}\s\x00-\x1f\x7f-\x9f\u200e\u200f\u202a-\u202e\ufff0-\uffff]""")
# A URL parser reads the first segment as `user@host:port`. Python's also refuses look-alikes of the delimiters.
_ESCAPED_IN_HOST = re.compile("[:@⁇⁈⁉℀℁℅℆⩴︓︖﹕﹖﹟﹫＃／：？＠]")
_URI = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://([^#]*)(?:#(.*))?", re.S)
_PAGE_ENDING = re.compile(r"\.(?:html?|mdx?|markdown)$")
_FOLDER_PAGES = ("index", "_index", "readme")
# Docusaurus drops the `01-` that orders a file, but not the start of a date or a version.
_ORDER = re.compile(r"^\d+\s*[-_.]+\s*(?=[^\d\s_.-])")

Route = tuple[str, ...]
"""The segments of a page's address on a site, in lower case."""


def _escape(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: quote(found[0]), text)


@dataclass(frozen=True)
class Uri:
    source: str
    address: str = ""
    fragment: str = ""

    def __str__(self) -> str:
        host, slash, rest = _escape(_ESCAPED, self.address).partition("/")
        fragment = f"#{_escape(_ESCAPED, self.fragment)}" if self.fragment else ""
        return f"{self.source}://{_escape(_ESCAPED_IN_HOST, host)}{slash}{rest}{fragment}"

    @classmethod
    def parse(cls, text: str) -> "Uri | None":
        found = _URI.fullmatch(text.strip())
        return cls(found[1], unquote(found[2]), unquote(found[3] or "")) if found else None


class Addresses:
    """Gives each path a distinct address: in NFC and without its Markdown extension, where that is free."""

    def __init__(self, paths: Iterable[str]) -> None:
        ordered = sorted(paths)
        wanted = list(map(_nfc, map(_stem, ordered)))
        self.of_path = dict(zip(ordered, wanted, strict=True))
        self.paths = dict(zip(wanted, ordered, strict=True))
        if len(self.paths) < len(self.of_path):
            self._settle_clashes()

    def _settle_clashes(self) -> None:
        """Of two that want one address, a `.md` file gets it, and then a name that is in NFC already."""
        self.paths = {}
        for path in sorted(self.of_path, key=lambda path: (path[-3:] != ".md", _nfc(path) != path)):
            address = self.of_path[path]
            if address in self.paths:
                others = chain([_nfc(path), path], (f"{path}~{number}" for number in count(2)))
                address = next(other for other in others if other not in self.paths)
            self.of_path[path] = address
            self.paths[address] = path

    def find(self, address: str) -> str | None:
        """The path for an address, or for a link as an author or a rendered site would write it."""
        if address in self.paths:
            return self.paths[address]
        return self.linked(address) or self._on_a_site(address.partition("?")[0])

    def linked(self, target: str) -> str | None:
        """The path that a link to `target`, from the source's root, means. A file's own name comes first."""
        if target in self.of_path:
            return target
        target = "index" if target == "." else target
        page = _nfc(_stem(target)).strip("/").removesuffix(".html")
        folder = posixpath.dirname(page) if posixpath.basename(page) == "index" else page
        folder_pages = [posixpath.join(folder, name) for name in ("index", "README")]
        for form in (target, _nfc(target), page, *folder_pages):
            if form in self.paths:
                return self.paths[form]
        route = _route(_PAGE_ENDING.sub("", target))
        return _only(path for known, path in self._routes.get(route[-1:], []) if known == route)

    def _on_a_site(self, link: str) -> str | None:
        """The path for a link of a site that is built from a folder of the source, or served under a prefix."""
        route = _route(_PAGE_ENDING.sub("", link))
        if not route or ".." in route or not ("/" in link or link.endswith(".html")):
            return None
        alike = self._routes.get(route[-1:], [])
        for start in range(len(route)):
            rest = route[start:]
            if exact := [path for known, path in alike if known == rest]:
                return _only(exact)
            if deeper := [path for known, path in alike if known[-len(rest) :] == rest]:
                # With a prefix dropped and a folder added, a bare name is too little to go by.
                return _only(deeper) if start == 0 or len(rest) > 1 else None
            if route[start] in self._folders:
                break
        return None

    @cached_property
    def _routes(self) -> dict[Route, list[tuple[Route, str]]]:
        """The routes that a site might give each path, by their last segment."""
        routes = defaultdict(list)
        for path in self.of_path:
            route = _route(path.rpartition(".")[0] if "." in posixpath.basename(path) else path)
            for form in {route, tuple(_ORDER.sub("", segment) for segment in route)}:
                routes[form[-1:]].append((form, path))
        return dict(routes)

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for alike in self._routes.values() for route, _ in alike for folder in route[:-1]}


_nfc = partial(unicodedata.normalize, "NFC")


def _stem(path: str) -> str:
    """A path less its Markdown extension."""
    stem, _, extension = path.rpartition(".")
    if extension != "md" and not is_markdown(path):
        return path
    # URL parsers remove the segments `.` and `..`. `isalnum` only spares most paths the slower test.
    return stem if stem[-1:].isalnum() or stem.rpartition("/")[2] not in ("", ".", "..") else path


def _route(page: str) -> Route:
    segments = [segment for segment in _nfc(page).lower().split("/") if segment]
    return tuple(segments[:-1] if segments and segments[-1] in _FOLDER_PAGES else segments)


def _only(paths: Iterable[str]) -> str | None:
    found = set(paths)
    return found.pop() if len(found) == 1 else None
