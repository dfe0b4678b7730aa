"""Asking for one address, with no download if it has not changed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from docmux import MAX_FILE_BYTES, DocmuxError, Draft, Http
from docmux_web.page import Page
from docmux_web.replies import Role, page_of
from docmux_web.urls import file_name, normalised

HTML_FIRST = "text/html, application/xhtml+xml, */*;q=0.5"
MARKDOWN_FIRST = "text/markdown, text/html;q=0.8, */*;q=0.5"


class Reader:
    """Asks for addresses, and remembers the replies for the next refresh. Any number of threads may use it."""

    def __init__(self, http: Http, draft: Draft) -> None:
        self._http = http
        self._before: dict[str, dict[str, Any]] = draft.memory.get("pages", {})
        self._now: dict[str, dict[str, Any]] = {}
        draft.memory["pages"] = self._now

    def get(
        self,
        url: str,
        accept: str = HTML_FIRST,
        follows: Callable[[str], bool] = lambda url: True,
        limit: int = MAX_FILE_BYTES,
        whole: bool = False,
        role: Role = "",
    ) -> Page:
        """What is at `url`. After a fault, that is the page as it was last seen, unless the site says that it is gone.

        `whole` asks for the body even if it has not changed.
        """
        key = f"{url} {accept == MARKDOWN_FIRST}{role}"
        known = Page(**self._before[key]) if key in self._before and not whole else None
        headers = {"Accept": accept, **(known.validators if known else {})}
        try:
            reply = self._http.get(
                url, headers, limit, follows, lambda sent: role != "file" or _is_for_pages(sent)
            )
            if known and reply.status == 304:
                moved = normalised(reply.url) != known.url
                page = self.get(url, accept, follows, limit, whole=True, role=role) if moved else known
            else:
                page = page_of(reply, file_name(url).lower(), role)
        except DocmuxError as error:
            passing, unread = isinstance(error, ConnectionError), not isinstance(error, PermissionError)
            page = Page(url, fault=str(error), passing=passing, unread=unread)
        if known and (page.passing or (page.fault and not page.gone and not known.fault)):
            self._now[key] = self._before[key]
            return replace(known, fault=page.fault, passing=True)
        if page.digest:
            self._now[key] = vars(page) | {"body": None}
        return page

    def get_optional(self, url: str, role: Role = "") -> Page:
        """A file that a site need not have. If it had it, a failure to read it must not pass for its absence."""
        page = self.get(url, role=role)
        if page.passing and page.kind in ("llms", "llms-full", "sitemap", "sitemaps"):
            raise DocmuxError(f"{url}: {page.fault}")
        return page


def _is_for_pages(content_type: str) -> bool:
    return "html" in content_type.lower() or "markdown" in content_type.lower()
