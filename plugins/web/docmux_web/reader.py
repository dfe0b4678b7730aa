"""Asking for one address, with no download if it has not changed, and telling what came."""

import codecs
import hashlib
import re
from collections.abc import Callable
from dataclasses import replace
from email.message import Message
from http import HTTPStatus
from typing import Any

from docmux import MAX_FILE_BYTES, DocmuxError, Draft, Http, Reply
from docmux_web.archives import is_archive
from docmux_web.listings import read_llms, read_sitemap
from docmux_web.markup import NOT_FOUND, SHORT, read_markup, says_not_found
from docmux_web.page import Page
from docmux_web.urls import file_name, normalised

HTML_FIRST = "text/html, application/xhtml+xml, */*;q=0.5"
MARKDOWN_FIRST = "text/markdown, text/html;q=0.8, */*;q=0.5"
# The least that RFC 9309 has a crawler read.
ROBOTS_BYTES = 500 * 1024

_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_HTML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.I)
_XML_LIST = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)\b")
_TEXT_FILES = (".md", ".markdown", ".mdx", ".txt", ".rst")
_TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown")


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
    ) -> Page:
        """What is at `url`. After a passing fault, that is the page as it was last seen, if it ever was.

        `whole` asks for the body even if it has not changed.
        """
        key = f"{url} {accept == MARKDOWN_FIRST}"
        known = Page(**self._before[key]) if key in self._before and not whole else None
        try:
            reply = self._http.get(
                url, {"Accept": accept, **(known.validators if known else {})}, limit, follows
            )
            if known and reply.status == 304:
                moved = normalised(reply.url) != known.url
                page = self.get(url, accept, follows, limit, whole=True) if moved else known
            else:
                page = _page(reply)
        except DocmuxError as error:
            page = Page(url, fault=str(error), passing=isinstance(error, ConnectionError))
        if page.passing and known:
            self._now[key] = self._before[key]
            return replace(known, fault=page.fault, passing=True)
        if page.digest:
            self._now[key] = vars(page) | {"body": None}
        return page

    def get_optional(self, url: str) -> Page:
        """A file that a site need not have. If it had it, a failure to read it must not pass for its absence."""
        page = self.get(url)
        if page.passing and page.digest:
            raise DocmuxError(f"{url}: {page.fault}")
        return page


def _page(reply: Reply) -> Page:
    url = normalised(reply.url)
    if 300 <= reply.status < 400:
        return Page(url, "stub", links=[url])
    if reply.status != 200:
        phrase = next((each.phrase for each in HTTPStatus if each == reply.status), "")
        passing = reply.status >= 500 or reply.status in (401, 403, 408, 429)
        return Page(url, fault=f"the server answers {reply.status} {phrase}".rstrip(), passing=passing)
    validators = {
        asked: value
        for sent, asked in _VALIDATORS.items()
        if (value := reply.headers.get(sent, "")).isascii() and value
    }
    page = Page(url, digest=hashlib.sha256(reply.body).hexdigest(), validators=validators, body=reply.body)
    try:
        return _by_content(page, reply)
    except UnicodeError:
        return replace(page, fault="is not UTF-8 text, and the server names no other encoding that fits")


def _by_content(page: Page, reply: Reply) -> Page:
    header = Message()
    header["content-type"] = reply.headers.get("content-type", "application/octet-stream")
    media, charset = header.get_content_type(), _known(header.get_content_charset())
    name, data = file_name(page.url).lower(), reply.body
    is_named_text = name.endswith(_TEXT_FILES)
    if name == "robots.txt":
        return replace(page, text=data[:ROBOTS_BYTES].decode("utf-8-sig", "replace"))
    # Servers call any file HTML, so one that is named as text must also start like HTML.
    may_be_html = not is_named_text or data.lstrip().startswith(b"<")
    if _HTML_START.match(data) or ("html" in media and may_be_html):
        if charset and not data.startswith(codecs.BOM_UTF8):
            # The header outranks <meta charset>, and on disk only this mark does.
            data = data.decode(charset, "replace").encode("utf-8-sig", "replace")
        page = read_markup(replace(page, kind="html", body=data), data)
        negotiates = "accept" in re.split(r"[,\s]+", reply.headers.get("vary", "").lower())
        return replace(page, twin=page.twin or (page.url if negotiates else ""))
    if name.endswith(".xml.gz") or (not is_named_text and _XML_LIST.search(data, 0, 2_000)):
        return read_sitemap(page, data)
    if is_archive(data):
        return replace(page, kind="archive")
    if not is_named_text and (media not in _TEXT_TYPES or name.endswith((".json", ".ipynb"))):
        return replace(page, fault=f"is {media[:100]}, not a page")
    text = re.sub(r"\r\n?", "\n", data.decode(charset or "utf-8").removeprefix("\ufeff"))
    page = replace(page, kind="text", body=text.encode())
    if len(text) < SHORT and says_not_found(text.strip().partition("\n")[0]):
        return replace(page, fault=NOT_FOUND)
    return read_llms(page, text) if re.fullmatch(r"llms(?:[-_][\w-]+)?\.txt", name) else page


def _known(charset: str | None) -> str | None:
    """The codec for a charset, as browsers read its name."""
    wider = {"iso8859-1": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030", "euc_kr": "cp949"}
    try:
        b"?".decode(charset or "", "replace")
    except (LookupError, ValueError):
        return None
    name = codecs.lookup(charset or "").name
    return wider.get(name, name)
