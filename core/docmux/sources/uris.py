"""The URIs of documents and sections."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from urllib.parse import quote, unquote

from docmux.sources.globs import is_markdown

_ESCAPED = re.compile(r"[%#?()\s\x00-\x1f\x7f-\x9f]")
_URI = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://([^#]*)(?:#(.*))?", re.S)


def escape(text: str) -> str:
    """Percent-encode only what would break a URI or a Markdown link, so that the rest stays readable."""
    return _ESCAPED.sub(lambda found: quote(found[0]), text)


@dataclass(frozen=True)
class Uri:
    source: str
    address: str = ""
    fragment: str = ""

    def __str__(self) -> str:
        fragment = f"#{escape(self.fragment)}" if self.fragment else ""
        return f"{self.source}://{escape(self.address)}{fragment}"

    @classmethod
    def parse(cls, text: str) -> "Uri | None":
        found = _URI.fullmatch(text.strip())
        return found and cls(found[1], unquote(found[2]), unquote(found[3] or ""))


class Addresses:
    """Gives each path a distinct address: in NFC and without its Markdown extension, where that is free."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.of_path: dict[str, str] = {}
        self.paths: dict[str, str] = {}
        for path in sorted(sorted(paths), key=lambda path: 2 * (path[-3:] != ".md") + (_nfc(path) != path)):
            address = _nfc(_stem(path))
            if address in self.paths:
                others = chain([_nfc(path), path], (f"{path}~{number}" for number in count(2)))
                address = next(other for other in others if other not in self.paths)
            self.of_path[path] = address
            self.paths[address] = path

    def find(self, address: str) -> str | None:
        """The path for an address, or for a link as an author or a rendered site would write it."""
        if address in self.paths:
            return self.paths[address]
        if address in self.of_path:
            return address
        page = _nfc(_stem(address)).strip("/").removesuffix(".html")
        folder = posixpath.dirname(page) if posixpath.basename(page) == "index" else page
        forms = (_nfc(address), page, posixpath.join(folder, "index"), posixpath.join(folder, "README"))
        return next((self.paths[form] for form in forms if form in self.paths), None)

    def linked(self, target: str) -> str | None:
        """The path that a link to `target` means. Unlike `find`, a file's own name comes first."""
        return target if target in self.of_path else self.find(target)


_nfc = partial(unicodedata.normalize, "NFC")


def _stem(path: str) -> str:
    stem = path.rpartition(".")[0]
    return stem if stem and stem[-1] != "/" and is_markdown(path) else path
