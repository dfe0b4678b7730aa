"""A site's pages, by the best route that it offers: llms.txt, llms-full.txt, a sitemap, else its links."""

import hashlib
import re
from collections.abc import Iterator
from urllib.parse import urljoin, urlsplit

from docmux import Copy, DocmuxError, Draft, Remote
from docmux_web.crawl import Crawl
from docmux_web.draft import SiteDraft
from docmux_web.fulltext import split_pages
from docmux_web.page import Page
from docmux_web.reader import Reader
from docmux_web.robots import Robots
from docmux_web.urls import absolute, file_name, fit_name, folder_of, identity, is_within, without_query

MAX_LISTS = 100
"""How many further lists an llms.txt or a sitemap may lead to."""

_WHOLE_TEXT = re.compile(r"llms[-_][\w-]+\.txt")
_EDITION = re.compile(r"(?:^|/)(?:v?\d[\d.x]*|latest|stable|current|[a-z]{2}(?:-\w+)?)/")


class Site:
    def __init__(self, reader: Reader, remote: Remote, draft: Draft, base: str) -> None:
        self.draft = SiteDraft(remote, draft, base)
        self._reader, self._previous, self._problems = reader, draft.previous, draft.problems
        self._lists: set[str] = set()

    def from_page(self, start: Page) -> Copy:
        base = self.draft.base
        robots = Robots(self._reader, base)
        crawl = Crawl(self._reader, self.draft, robots, start)
        for url in filter(robots.allows, dict.fromkeys([f"{base}llms.txt", urljoin(base, "/llms.txt")])):
            page = self._reader.get_optional(url)
            if page.kind == "html":
                crawl.not_found.add(page.digest)
            elif is_within(url, base) and page.kind in ("llms", "llms-full"):
                return self.from_llms(page)
            elif page.kind == "llms":
                links = [each for each in page.links if is_within(each, base)]
                if len(links) > 1:
                    return self._from_links(links)
        whole = f"{base}llms-full.txt"
        if robots.allows(whole) and (page := self._reader.get_optional(whole)).kind == "llms-full":
            return self.from_llms(page)
        if not robots.allows(start.url):
            raise DocmuxError("its robots.txt forbids a crawl; add its repository or an archive of its pages")
        listed = self._in_sitemaps(robots.sitemaps)
        crawl.run([start.url, *listed])
        return self.draft.copy("sitemap" if listed else "crawl")

    def from_sitemap(self, sitemap: Page) -> Copy:
        Crawl(self._reader, self.draft, Robots(self._reader, sitemap.url)).run(self._listed(sitemap))
        return self.draft.copy("sitemap")

    def from_llms(self, page: Page) -> Copy:
        if page.kind == "llms-full":
            return self._from_text(page)
        links = list(self._listed(page))
        pages = [link for link in links if not _WHOLE_TEXT.fullmatch(file_name(link))]
        wholes = [link for link in links if file_name(link) == "llms-full.txt"]
        if wholes and not any(is_within(link, urljoin(page.url, "/")) for link in pages):
            return self._from_text(self._reader.get(wholes[0]))
        if page.text:
            self._put_text("llms", page.text, page.url)
        return self._from_links(pages)

    def _from_links(self, links: list[str]) -> Copy:
        """The pages that llms.txt lists. They are there for programs to read, so robots.txt has no say."""
        before = len(self.draft.urls)
        Crawl(self._reader, self.draft, None).run(links)
        if len(self.draft.urls) == before:
            raise DocmuxError(f"it gave no pages: {'; '.join(self._problems[:3]) or 'it lists none'}")
        return self.draft.copy("llms.txt")

    def _from_text(self, page: Page) -> Copy:
        previous = self._previous
        if page.body is None and not page.fault:
            if previous and previous.route == "llms-full.txt":
                return previous
            page = self._reader.get(page.url, whole=True)
        if page.fault or page.kind != "llms-full":
            raise DocmuxError(
                f"{page.url}: {page.fault or 'is a web page, not the text that its name promises'}"
            )
        for part in split_pages((page.body or b"").decode()):
            if not self.draft.room:
                self.draft.note_limit()
                break
            urls = absolute(page.url, [part.link]) if part.link else []
            # The file may have been built for another host than the one that serves it.
            stem = self.draft.stem(urljoin(page.url, urlsplit(urls[0]).path)) if urls else fit_name(part.slug)
            self._put_text(stem, part.text, urls[0] if urls else page.url)
        return self.draft.copy("llms-full.txt")

    def _put_text(self, stem: str, text: str, url: str) -> None:
        body = text.encode()
        self.draft.urls.setdefault(url, self.draft.put(stem, ".md", hashlib.sha256(body).hexdigest(), body))

    def _in_sitemaps(self, declared: list[str]) -> list[str]:
        """The pages in scope of all the sitemaps: those that robots.txt declares, and any in the usual places."""
        base, links = self.draft.base, list[str]()
        for url in [*declared, f"{base}sitemap.xml", urljoin(base, "/sitemap.xml")]:
            if identity(url) in self._lists:
                continue
            if self._is_past_limit(url):
                break
            self._lists.add(identity(url))
            page = self._reader.get_optional(url, "sitemap")
            if page.kind in ("sitemap", "sitemaps"):
                links += self._listed(page)
            elif url in declared:
                self.draft.note_list(page, url)
        return [without_query(link) for link in links if is_within(link, base)]

    def _is_past_limit(self, url: str) -> bool:
        if is_past := len(self._lists) > MAX_LISTS:
            self.draft.note(f"is past the limit of {MAX_LISTS} lists", url)
        return is_past

    def _listed(self, page: Page) -> Iterator[str]:
        """The pages that it lists, itself or through further lists."""
        self._lists.add(identity(page.url))
        for link in page.links:
            if page.kind != "sitemaps" and file_name(link) != "llms.txt":
                yield link
            elif self._is_past_limit(link):
                return
            elif identity(link) not in self._lists:
                self._lists.add(identity(link))
                inner = self._reader.get_optional(link, "sitemap" if page.kind == "sitemaps" else "")
                if inner.kind in ("llms", "sitemap", "sitemaps"):
                    yield from self._listed(inner)
                else:
                    self.draft.note_list(inner, link)


def scope_of(typed: str, start: Page) -> str:
    """The folder to crawl: that of the page where the redirects ended, unless that is plainly not what was meant."""
    url, folder = without_query(start.url), folder_of(start.url)

    def has_pages(scope: str) -> bool:
        return any(is_within(link, scope) and identity(link) != identity(url) for link in start.links)

    if url != folder and folder == urljoin(url, "/") and has_pages(f"{url}/"):
        return f"{url}/"  # `/docs`, on a site that drops the slash.
    asked = without_query(typed).rstrip("/") + "/"
    if asked != urljoin(url, "/") and folder.startswith(asked) and not _EDITION.search(folder[len(asked) :]):
        folder = asked  # It leads to its first chapter.
    parent = urljoin(folder, "..")
    # On a site that makes a folder of each page, its siblings are a level up.
    return parent if url == folder and not has_pages(folder) and parent != urljoin(url, "/") else folder
