"""Telling what an address leads to: an archive, one file, a list of pages, or a site."""

from docmux import MAX_DOWNLOAD_BYTES, Copy, DocmuxError, Draft, Http, Remote, unpack
from docmux_web.page import Page
from docmux_web.reader import Reader
from docmux_web.sites import Site, scope_of
from docmux_web.urls import file_name, fit_name, folder_of, is_within, normalised, stem_of

MAX_STUBS = 5


def fetch(remote: Remote, draft: Draft) -> Copy:
    typed = normalised(remote.url)
    with Http(remote.url if remote.trusted else remote.listed_at, remote.headers) as http:
        reader = Reader(http, draft)
        start = _arrive(reader, typed)
        name = file_name(start.url).lower()
        is_file = start.kind == "other" and bool(start.digest) and name.endswith((".json", ".ipynb"))
        if start.passing or (start.fault and not is_file and start.kind != "html"):
            raise DocmuxError(f"{remote.shown}: {start.fault}{_cure(start)}")
        if remote.sha256 and start.digest != remote.sha256.lower():
            raise DocmuxError(
                f"{remote.shown} does not have the hash that was listed for it; try again later"
            )
        if start.kind in ("archive", "text") or is_file:
            if start.body is None and draft.previous:
                return draft.previous
            if start.kind == "archive":
                return unpack(start.body or b"", remote, draft)
            return _one_file(start, draft)
        if start.kind == "html":
            return _site(reader, remote, draft, typed, start)
        site = Site(reader, remote, draft, folder_of(start.url))
        return site.from_llms(start) if start.kind.startswith("llms") else site.from_sitemap(start)


def _arrive(reader: Reader, url: str) -> Page:
    """The page where the redirects end, those of pages that only redirect included."""
    for _ in range(MAX_STUBS + 1):
        page = reader.get(url, limit=MAX_DOWNLOAD_BYTES)
        if page.kind != "stub" or page.passing:
            return page
        url = page.links[0]
    raise DocmuxError(f"it redirects more than the limit of {MAX_STUBS} times")


def _cure(page: Page) -> str:
    if page.needs_credentials:
        return "; a private site takes `headers` in the config"
    return "; check the address" if page.fault.endswith("Not Found") else ""


def _one_file(page: Page, draft: Draft) -> Copy:
    name = fit_name(file_name(page.url))
    if page.kind == "text" and (name.endswith(".txt") or not draft.formats.of(name)):
        name = f"{stem_of(page.url, folder_of(page.url))}.md"
    draft.write(name, [page.body or b""])
    return Copy(draft.root, "file", name, urls={page.url: name})


def _site(reader: Reader, remote: Remote, draft: Draft, typed: str, start: Page) -> Copy:
    if file_name(typed).lower().endswith((".txt", ".md", ".xml", ".json", ".zip", ".gz", ".tgz")):
        raise DocmuxError(
            f"{remote.shown}: the server sends a web page in place of that file; check the address, or add the site's"
        )
    site = Site(reader, remote, draft, scope_of(typed, start))
    if not is_within(typed, site.draft.base):
        site.draft.note(f"the address leads to {site.draft.base}, so the pages under that were taken")
    return site.from_page(start)
