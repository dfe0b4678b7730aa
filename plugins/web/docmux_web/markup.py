"""What a crawl needs to know of an HTML page: its links, and whether it is a page at all."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser

from docmux_web.page import Page, likeness_of
from docmux_web.urls import absolute, without_query

NOT_FOUND = 'is a "not found" page, sent as if it were found'
SHORT = 1_000
"""No page with more text than this is taken for a stub."""

_NOT_FOUND = re.compile(
    r"(?:oops|sorry|error|\W)*(?:404(?:\W+error)?|(?:404\W+)?(?:(?:this |the )?(?:page|file|document) )?"
    r"(?:not found|(?:was not|could not be|cannot be|can.t be) found|(?:does not|doesn.t) exist))\W*",
    re.I,
)
_REFRESH = re.compile(r"""[\d.\s]*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.I)
_SCRIPTED = re.compile(r"""location(?:\.href)?\s*=\s*['"]([^'"]+)|location\.replace\(\s*['"]([^'"]+)""")


def read_markup(page: Page, data: bytes) -> Page:
    tree = LexborHTMLParser(data, encoding=True)

    def values(selector: str, name: str) -> list[str]:
        return [value for node in tree.css(selector) if (value := node.attributes.get(name))]

    base = next(iter(absolute(page.url, values("base", "href")[:1])), page.url)
    links = absolute(base, values("a[href], area[href]", "href") + values("frame, iframe", "src"))
    twins = absolute(base, values("link[rel~=alternate][type^='text/markdown' i]", "href"))
    page = replace(
        page,
        links=list(dict.fromkeys(map(without_query, links))),
        twin=twins[0] if twins else "",
        language="".join(values("html", "lang")).lower().partition("-")[0],
    )
    refreshes = values("meta[http-equiv=refresh i]:not(noscript *)", "content")
    scripts = [node.text() for node in tree.css("script")]
    titles = [node.text().strip() for node in tree.css("title, h1")]
    tree.strip_tags(["script", "style", "noscript", "template", "nav", "footer", "aside"])
    content = tree.css_first("main") or tree.body
    text = content.text(strip=True) if content else ""
    page = replace(page, likeness=likeness_of(content.text(separator=" ") if content else "", page.url))
    if len(text) > SHORT:
        return page

    moves = [found[1] for each in refreshes if (found := _REFRESH.match(each))]
    if "redirect" in "".join([*titles, text]).lower() and len(text) < SHORT / 5:
        moves += [found[1] or found[2] for each in scripts if (found := _SCRIPTED.search(each))]
    if targets := absolute(base, moves):
        return replace(page, kind="stub", links=targets[:1])
    if any(says_not_found(title) for title in titles):
        return replace(page, fault=NOT_FOUND, gone=True, links=[])
    if scripts and len(text) < 25 and not tree.css_first("h1, h2, p, pre"):
        return replace(page, fault="is an empty shell that needs JavaScript, which docmux never runs")
    return page


def says_not_found(title: str) -> bool:
    """Whether a title says "not found", perhaps beside the site's name."""
    return any(_NOT_FOUND.fullmatch(part) for part in re.split(r" [|·•–—-] ", title[:200]))
