"""Telling from a site's replies that it is out of order, so that the last copy should stay."""

from collections import defaultdict

from docmux import DocmuxError
from docmux_web.draft import EXACT, LIKENESS, SiteDraft
from docmux_web.page import Page
from docmux_web.urls import identity

FAILURES_IN_A_ROW = 12
"""After these the server is taken to be down."""
MAX_FAILED_SHARE = 0.1
MAX_GONE_SHARE = 0.5
ALIKE = 3
"""How many different pages must have become one before that is taken for a fault."""

_CURE = "try again later, or accept that with `docmux sync --force`"


class Losses:
    def __init__(self, draft: SiteDraft) -> None:
        self._draft = draft
        self._failed: list[str] = []
        self._gone: list[str] = []
        self._in_a_row = 0
        self._redirected: set[str] = set()

    def count(self, url: str, page: Page, form: Page) -> None:
        """Take note of the `page` at `url`, and the `form` of it that is to be kept."""
        self._in_a_row = self._in_a_row + 1 if form.passing else 0
        if self._in_a_row >= FAILURES_IN_A_ROW:
            raise DocmuxError(f"{FAILURES_IN_A_ROW} pages in a row failed, the last as {form.fault}")
        if form.fault and url in self._draft.earlier_urls:
            (self._failed if form.passing else self._gone).append(self._draft.named(form.fault, url))
        if form.is_document and (form.passing or not form.fault):
            self._draft.digests[url] = [form.digest, form.likeness]
            if identity(page.url) != identity(url):
                self._redirected.add(url)

    def conclude(self) -> None:
        """Raise if too many of the last copy's pages have failed, are gone, or have become one page."""
        had = len(set(self._draft.earlier_urls.values()))
        if len(self._failed) > MAX_FAILED_SHARE * had or len(self._gone) > MAX_GONE_SHARE * had:
            faults = self._failed + self._gone
            raise DocmuxError(f"{len(faults):,} of its {had:,} pages failed ({faults[0]}); {_CURE}")
        for kind in (EXACT, LIKENESS):
            for urls in self._alike(kind):
                # Redirects are also how a site merges a few pages on purpose.
                direct = [url for url in urls if url not in self._redirected]
                enough = max(min(ALIKE, had), 2)
                is_many = self._pages_before(urls, kind) >= max(enough, MAX_FAILED_SHARE * had)
                if is_many or self._pages_before(direct, kind) >= enough:
                    raise DocmuxError(
                        f"{len(urls):,} of its pages are now one and the same, as at {urls[0]}; {_CURE}"
                    )
        for urls in self._alike(EXACT):
            if (count := len(set(urls) - self._redirected)) >= ALIKE:
                self._draft.note(f"is also what {count - 1:,} other addresses give", urls[0])

    def _alike(self, kind: int) -> list[list[str]]:
        """The groups of addresses that share a digest of that kind."""
        groups = defaultdict(list)
        for url, digests in self._draft.digests.items():
            groups[digests[kind]].append(url)
        return [urls for shared, urls in groups.items() if shared and len(urls) > 1]

    def _pages_before(self, urls: list[str], kind: int) -> int:
        """How many different pages these were in the last copy."""
        before = self._draft.earlier_digests
        return len({before[url][kind] for url in urls if url in before})
