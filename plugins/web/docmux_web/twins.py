"""The Markdown that a site offers beside an HTML page."""

import re
from collections.abc import Callable

from docmux_web.page import Page
from docmux_web.reader import MARKDOWN_FIRST, Reader
from docmux_web.urls import without_query

TRIALS = 3
"""How many pages are tried in every way. After them, only the ways that worked are."""

_WAYS: tuple[Callable[[str], str], ...] = (
    lambda url: f"{url}index.html.md" if url.endswith("/") else f"{url}.md",  # As llms.txt proposes.
    lambda url: f"{url}index.md" if url.endswith("/") else re.sub(r"\.html?$", "", url) + ".md",
    lambda url: re.sub(r"(?<=\w)/$", "", url) + ".md" if url.count("/") > 3 else "",
)


class Twins:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._tried = 0
        self._working: set[int] = set()

    @property
    def is_learning(self) -> bool:
        """Whether it still tries every way. Meanwhile, ask from one thread, so that each refresh learns the same."""
        return self._tried < TRIALS

    def of(self, page: Page, allows: Callable[[str], bool]) -> Page:
        """The Markdown twin of a page, or else the page itself."""
        is_learning = self.is_learning
        self._tried += 1
        if page.kind != "html":
            return page
        guesses = [way(without_query(page.url)) for way in _WAYS]
        likely = [url for number, url in enumerate(guesses) if is_learning or number in self._working]
        for url in filter(None, dict.fromkeys([page.twin, *likely])):
            if allows(url):
                twin = self._reader.get(url, MARKDOWN_FIRST, allows)
                if twin.kind == "text" and (twin.passing or not twin.fault):
                    if is_learning:
                        self._working.update(number for number, each in enumerate(guesses) if each == url)
                    return twin
        return page
