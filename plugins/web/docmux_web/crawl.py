"""Fetching many pages, a few at once, in an order that is the same each time."""

import re
import time
from collections import Counter, deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from docmux import DocmuxError
from docmux_web.draft import SiteDraft
from docmux_web.losses import Losses
from docmux_web.markup import NOT_FOUND
from docmux_web.page import Page
from docmux_web.reader import HTML_FIRST, MARKDOWN_FIRST, Reader
from docmux_web.replies import Role
from docmux_web.robots import Robots
from docmux_web.twins import Twins
from docmux_web.urls import file_name, identity, is_media, is_named_like_file, is_within

AT_ONCE = 4
MAX_SECONDS = 1800
"""For a whole run, not counting the pauses that robots.txt asks for."""

_LISTS = ("sitemap", "sitemaps")
_VERSION = re.compile(r"(?:v?\d+\.[\dx.]+|next)/")


class Crawl:
    """One run over a site's pages. With a `start` it also follows their links, under the draft's base."""

    def __init__(
        self, reader: Reader, draft: SiteDraft, robots: Robots | None, start: Page | None = None
    ) -> None:
        self.not_found: set[str] = set()
        """The digests of what the site sends for an address that it does not have."""
        self._reader, self._draft, self._robots, self._start = reader, draft, robots, start
        self._twins = Twins(reader)
        self._waiting: deque[str] = deque()
        self._seen: set[str] = set()
        self._kept: dict[str, str] = {}
        """The path of each page, by its identity."""
        self._translations: set[str] = set()
        self._left_out: Counter[str] = Counter()
        self._losses = Losses(draft)

    def run(self, urls: Iterable[str]) -> None:
        self._queue(urls)
        delay = self._robots.delay if self._robots else 0
        # Addresses that give no new page must not keep it going for ever either.
        requests = 3 * self._draft.room + 100
        under_way: deque[tuple[str, Future[tuple[Page, Page]]]] = deque()
        deadline = time.monotonic() + MAX_SECONDS
        pool = ThreadPoolExecutor(AT_ONCE)
        try:
            while self._waiting or under_way:
                width = 1 if delay or self._twins.is_learning else 4 * AT_ONCE
                while self._waiting and requests and len(under_way) < min(width, self._draft.room):
                    url = self._waiting.popleft()
                    if not url.startswith(tuple(self._translations)):
                        time.sleep(delay)
                        under_way.append((url, pool.submit(self._fetch, url)))
                        requests, deadline = requests - 1, deadline + delay
                if not under_way:
                    break
                if time.monotonic() > deadline:
                    raise DocmuxError(
                        f"it took over the limit of {MAX_SECONDS // 60} minutes; lower `max_pages`"
                    )
                url, future = under_way.popleft()
                self._keep(url, *future.result())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        self._conclude()

    def _queue(self, urls: Iterable[str]) -> None:
        for url in urls:
            if (key := identity(url)) in self._seen:
                continue
            self._seen.add(key)
            if self._start and not self._is_in_scope(url) and url != self._start.url:
                continue
            rest = url.removeprefix(self._draft.base)
            if not self._is_allowed(url):
                self._left_out["robots.txt forbids them"] += 1
            elif _VERSION.match(rest) and identity(self._draft.base + rest.partition("/")[2]) in self._seen:
                self._left_out["they are other versions of its pages"] += 1
            else:
                self._waiting.append(url)

    def _is_in_scope(self, url: str) -> bool:
        return not self._start or is_within(url, self._draft.base)

    def _is_allowed(self, url: str) -> bool:
        return not self._robots or self._robots.allows(url)

    def _fetch(self, url: str) -> tuple[Page, Page]:
        """The page, and the form of it that is to be kept: its Markdown if the site has that, else the page again."""
        if self._start and url == self._start.url:
            page = self._start
        else:
            # A page's Markdown lacks the menus that lead to the other pages.
            accept = HTML_FIRST if self._start else MARKDOWN_FIRST
            role: Role = "file" if self._start and is_named_like_file(url) else ""
            page = self._reader.get(
                url, accept, lambda to: self._is_in_scope(to) and self._is_allowed(to), role=role
            )
            if page.digest in self.not_found:
                page = replace(page, fault=NOT_FOUND, gone=True, links=[])
        if page.fault == NOT_FOUND or not page.is_document:
            return page, page
        form = self._twins.of(page, self._is_allowed)
        # The server says that it has not changed, but the last copy did not keep it.
        is_missing = form.body is None and not form.fault and not self._draft.had(form.digest)
        if is_missing and not self._is_translation(page):
            accept = MARKDOWN_FIRST if form.kind == "text" else HTML_FIRST
            form = self._reader.get(form.url, accept, whole=True)
        return page, form

    def _keep(self, url: str, page: Page, form: Page) -> None:
        draft = self._draft
        self._losses.count(url, page, form)
        draft.partial |= form.passing or form.unread
        if page.kind == "file" or (self._start and is_named_like_file(url) and page.kind in _LISTS):
            return
        if page.kind == "stub" and not page.passing:
            draft.note(f"is only a redirect to {page.links[0].partition('?')[0]}", url)
            self._queue(page.links)
            return
        if self._is_translation(page):
            self._translations.add(draft.base + page.url.removeprefix(draft.base).partition("/")[0] + "/")
            return
        is_stale = form.passing and draft.had(form.digest)
        if form.fault or not form.is_document:
            draft.note((form.fault or "is not a page") + ("; its last copy is kept" if is_stale else ""), url)
        if is_stale or (not form.fault and form.is_document):
            key = identity(page.url)
            self._seen.update([key, identity(form.url)])
            if key not in self._kept:
                self._kept[key] = self._put(page.url, form)
            draft.urls |= dict.fromkeys([url, page.url, form.url], self._kept[key])
        if self._start:
            self._queue(link for link in page.links if not is_media(link))

    def _put(self, url: str, form: Page) -> str:
        stem, suffix = self._draft.stem(url), ".html" if form.kind == "html" else ".md"
        if form.kind == "text" and (own := re.search(r"\.(?:mdx|markdown|rst)$", file_name(url))):
            stem, suffix = stem.removesuffix(own[0]), own[0]
        return self._draft.put(stem, suffix, form.digest, form.body)

    def _is_translation(self, page: Page) -> bool:
        """Whether it is in another language than the start page, in a folder that is named for that."""
        if not (self._start and page.language) or page.language == (self._start.language or "en"):
            return False
        path = page.url.removeprefix(self._draft.base)
        return bool(re.match(rf"(?i){re.escape(page.language)}(?:[-_]\w+)?/", path))

    def _conclude(self) -> None:
        self._losses.conclude()
        if self._waiting:
            self._draft.note_limit()
        for reason, count in self._left_out.items():
            self._draft.note(f"{count:,} of its addresses were left out, as {reason}")
