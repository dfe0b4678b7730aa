"""The files in which a site lists its pages: llms.txt and sitemaps."""

import html
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyromark

from docmux import MAX_FILE_BYTES
from docmux_web.page import Page
from docmux_web.urls import absolute

LINES_A_LINK = 20
"""With more lines than this for each link, a file is the text itself and no list."""

_BARE_URL = re.compile(r"https?://[^\s<>()\[\]]*[^\s<>()\[\].,:;]")
_LINKED_LINE = re.compile(r"\]\(|https?://")
_LOCATION = re.compile(r"<(?:(?!image:|video:)\w+:)?loc>\s*+(?:<!\[CDATA\[)?([^<\]]*+)")
_FEED = re.compile(r"<(?:rss|feed)\b")
# RSS has the address as the element's text, and Atom as an attribute.
_FEED_LINK = re.compile(
    r"""<link(?:>\s*+(?:<!\[CDATA\[)?|(?![^<>]*rel=["'](?!alternate))[^<>]*?\shref=["'])([^<\]"']*+)"""
)


def read_llms(page: Page, text: str, is_list: bool = True) -> Page:
    """`is_list` is False if its name says that it is the whole text."""
    links = absolute(page.url, llms_links(text))
    lines = [line for line in text.split("\n") if line.strip()]
    most_lines = LINES_A_LINK * (len(links) + 1) if links else 0
    if not is_list or len(lines) > most_lines:
        return replace(page, kind="llms-full")
    # Its opening may hold advice that no page has.
    opening = re.split(r"^## ", text, maxsplit=1, flags=re.M)[0].split("\n")
    notes = [line for line in opening if not (line.startswith(("-", "*")) and _LINKED_LINE.search(line))]
    has_advice = any(line.strip() and not line.startswith(("#", ">")) for line in notes)
    return replace(page, kind="llms", links=links, text="\n".join(notes) if has_advice else "")


def llms_links(text: str) -> list[str]:
    """The first link of each list item, as the format has it. In a file with no such list, every link."""
    found = list(_links(text))
    return [link for link, is_listed in found if is_listed] or [link for link, _ in found]


def _links(text: str) -> Iterator[tuple[str, bool]]:
    events: Any = pyromark.events(text)
    is_first, in_code, in_link = False, False, False
    for event in events:
        links = []
        match event:
            case {"Start": "Item"} | {"End": "Item"}:
                is_first = "Start" in event
            case {"Start": {"CodeBlock": _}} | {"End": "CodeBlock"}:
                in_code = "Start" in event
            case {"Start": {"Link": link}}:
                links, in_link = [link["dest_url"]], True
            case {"End": "Link"}:
                in_link = False
            case {"Text": words} if not (in_code or in_link):
                links = _BARE_URL.findall(words)
        for link in links:
            if not link.startswith("#"):
                yield link, is_first
                is_first = False


def read_sitemap(page: Page, data: bytes) -> Page:
    """The links of a sitemap: XML, a feed, or a list of addresses. Its protocol fixes UTF-8 and 50 MiB.

    They are read by pattern, so that no entity is expanded.
    """
    if data.startswith(b"\x1f\x8b"):
        try:
            data = zlib.decompressobj(wbits=31).decompress(data, MAX_FILE_BYTES)
        except zlib.error:
            return replace(page, fault="is a damaged gzip file")
    text = data.decode("utf-8-sig", "replace")
    if not text.lstrip().startswith("<"):
        links = absolute(page.url, filter(_is_address, text.splitlines()))
        return (
            replace(page, kind="sitemap", links=links) if links else replace(page, fault="is not a sitemap")
        )
    pattern = _FEED_LINK if _FEED.search(text, 0, 2_000) else _LOCATION
    links = absolute(page.url, map(html.unescape, pattern.findall(text)))
    return replace(page, kind="sitemaps" if "sitemapindex" in text[:2_000] else "sitemap", links=links)


def is_list_of_addresses(text: str) -> bool:
    return all(_is_address(line) for line in text.splitlines() if line.strip())


def _is_address(line: str) -> bool:
    return bool(re.fullmatch(r"https?://\S+", line.strip()))
