"""Telling what a server has sent: a page, a list of pages, an archive, or a fault."""

import codecs
import hashlib
import re
from dataclasses import replace
from email.message import Message
from http import HTTPStatus
from typing import Literal

from docmux import Reply, is_archive
from docmux_web.listings import is_list_of_addresses, read_llms, read_sitemap
from docmux_web.markup import NOT_FOUND, SHORT, read_markup, says_not_found
from docmux_web.page import Page, likeness_of
from docmux_web.urls import file_name, normalised

# The least that RFC 9309 has a crawler read.
ROBOTS_BYTES = 500 * 1024

Role = Literal["", "robots", "sitemap", "file"]
"""What an address is asked for as, wherever it redirects. A `file` is named like one, but may be a page."""

_LLMS = re.compile(r"llms(?:[-_][\w-]+)?\.txt")
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_HTML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.I)
_XML_LIST = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed)\b")
_TEXT_FILES = (".md", ".markdown", ".mdx", ".txt", ".rst")
_TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown")


def page_of(reply: Reply, asked: str, role: Role) -> Page:
    """`asked` is the name of the file that was asked for, before any redirect."""
    url = normalised(reply.url)
    if 300 <= reply.status < 400:
        return Page(url, "stub", links=[url])
    if reply.status != 200:
        phrase = next((each.phrase for each in HTTPStatus if each == reply.status), "")
        passing = reply.status >= 500 or reply.status in (401, 403, 408, 429)
        fault = f"the server answers {reply.status} {phrase}".rstrip()
        return Page(url, fault=fault, passing=passing, gone=reply.status in (404, 410))
    # Servers call any file HTML.
    is_markdown = "markdown" in reply.headers.get("content-type", "")
    if role == "file" and not (is_markdown or _is_markup(reply.body)):
        return Page(url, "file")
    validators = {
        header: value
        for sent, header in _VALIDATORS.items()
        if (value := reply.headers.get(sent, "")).isascii() and value
    }
    page = Page(url, digest=hashlib.sha256(reply.body).hexdigest(), validators=validators, body=reply.body)
    if role == "robots":
        return replace(page, text=reply.body[:ROBOTS_BYTES].decode("utf-8-sig", "replace"))
    if role == "sitemap" and not _HTML_START.match(reply.body):
        return read_sitemap(page, reply.body)
    name = file_name(url).lower()
    try:
        return _by_content(
            page, reply, asked if _LLMS.fullmatch(asked) and not _LLMS.fullmatch(name) else name
        )
    except UnicodeError:
        return replace(page, fault="is not UTF-8 text, and the server names no other encoding that fits")


def _by_content(page: Page, reply: Reply, name: str) -> Page:
    header = Message()
    header["content-type"] = reply.headers.get("content-type", "application/octet-stream")
    media, charset = header.get_content_type(), _codec(header.get_content_charset())
    data = reply.body
    is_named_text = name.endswith(_TEXT_FILES)
    if not data.strip():
        return replace(page, fault="is empty")
    # Servers call any file HTML, so one that is named as text must also start like HTML.
    may_be_html = not is_named_text or _is_markup(data)
    if _HTML_START.match(data) or ("html" in media and may_be_html):
        if charset and not data.startswith(codecs.BOM_UTF8):
            # The header outranks <meta charset>, and on disk only this mark does.
            data = data.decode(charset, "replace").encode("utf-8-sig", "replace")
        page = read_markup(replace(page, kind="html", body=data), data)
        negotiates = "accept" in re.split(r"[,\s]+", reply.headers.get("vary", "").lower())
        return replace(page, twin=page.twin or (page.url if negotiates else ""))
    is_xml_list = not is_named_text and _is_markup(data) and _XML_LIST.search(data, 0, 2_000)
    if is_xml_list or name.endswith((".xml.gz", ".txt.gz")):
        return read_sitemap(page, data)
    if is_archive(data):
        return replace(page, kind="archive")
    if not is_named_text and (media not in _TEXT_TYPES or name.endswith((".json", ".ipynb"))):
        return replace(page, fault=f"is {media[:100]}, not a page")
    text = re.sub(r"\r\n?", "\n", data.decode(charset or "utf-8").removeprefix("\ufeff"))
    page = replace(page, kind="text", body=text.encode(), likeness=likeness_of(text, page.url))
    if len(text) < SHORT and says_not_found(text.strip().partition("\n")[0]):
        return replace(page, fault=NOT_FOUND, gone=True)
    if _LLMS.fullmatch(name):
        return read_llms(page, text, is_list=name == "llms.txt")
    return read_sitemap(page, text.encode()) if name.endswith(".txt") and is_list_of_addresses(text) else page


def _codec(charset: str | None) -> str | None:
    """The codec for a charset, as browsers read its name."""
    wider = {"iso8859-1": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030", "euc_kr": "cp949"}
    try:
        b"?".decode(charset or "", "replace")
    except (LookupError, ValueError):
        return None
    name = codecs.lookup(charset or "").name
    return wider.get(name, name)


def _is_markup(data: bytes) -> bool:
    return data.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"<")
