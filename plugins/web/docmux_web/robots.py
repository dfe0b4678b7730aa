"""What a site's robots.txt allows, read as RFC 9309 says."""

from urllib.parse import urljoin

from protego import Protego

from docmux import DocmuxError
from docmux_web.page import Page
from docmux_web.reader import Reader
from docmux_web.urls import absolute

AGENT = "docmux"
MAX_DELAY = 10


class Robots:
    """The rules of the site at `url`, and of each other site that is asked about."""

    def __init__(self, reader: Reader, url: str) -> None:
        self._reader = reader
        place = urljoin(url, "/robots.txt")
        page = reader.get(place, role="robots")
        if _is_unreachable(page):
            raise DocmuxError(f"robots.txt cannot be read, which forbids a crawl: {page.fault}")
        rules = Protego.parse(page.text)
        self._rules = {place: rules}
        self.sitemaps = absolute(page.url, rules.sitemaps)
        delay = rules.crawl_delay(AGENT) or 0
        self.delay = min(delay, MAX_DELAY) if delay > 0 else 0

    def allows(self, url: str) -> bool:
        place = urljoin(url, "/robots.txt")
        if place not in self._rules:
            page = self._reader.get(place, role="robots")
            # If the network rules refuse the site, asking for the page will say so.
            forbids = _is_unreachable(page) and (page.passing or page.unread)
            self._rules[place] = Protego.parse("User-agent: *\nDisallow: /" if forbids else page.text)
        return self._rules[place].can_fetch(url, AGENT)


def _is_unreachable(page: Page) -> bool:
    """A file that is missing, closed to us or past too many redirects sets no rules. Any other fault forbids all."""
    is_unavailable = page.fault.startswith(("the server answers 4", "it redirects more"))
    return bool(page.fault) and (not is_unavailable or page.fault.endswith("Too Many Requests"))
