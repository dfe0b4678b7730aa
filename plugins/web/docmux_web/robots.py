"""What a site's robots.txt allows, read as RFC 9309 says."""

from urllib.parse import urljoin

from protego import Protego

from docmux import DocmuxError
from docmux_web.reader import Reader

AGENT = "docmux"
MAX_DELAY = 10


class Robots:
    def __init__(self, reader: Reader, url: str) -> None:
        page = reader.get(urljoin(url, "/robots.txt"))
        # A file that is missing or closed to us sets no rules, but one that the server fails to give forbids all.
        if page.passing and not page.needs_credentials:
            raise DocmuxError(
                f"robots.txt cannot be read, which forbids a crawl: {page.fault}; try again later"
            )
        self._rules = Protego.parse(page.text)
        self.sitemaps = list(self._rules.sitemaps)
        delay = self._rules.crawl_delay(AGENT) or 0
        self.delay = min(delay, MAX_DELAY) if delay > 0 else 0

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, AGENT)
