"""What was learnt from one address."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

Kind = Literal["html", "text", "stub", "llms", "llms-full", "sitemap", "sitemaps", "archive", "file", "other"]
"""A `stub` only redirects, `sitemaps` is a list of sitemaps, and a `file` is no page."""


@dataclass(frozen=True)
class Page:
    """One reply, and what it turned out to be.

    All but its body is saved with the copy, so that a refresh can go on from a reply of "not modified".
    Copies outlive a release of docmux, so no field may be renamed or removed.
    """

    url: str
    """Where the redirects led."""
    kind: Kind = "other"
    fault: str = ""
    """Why it cannot be served."""
    passing: bool = False
    """Whether the fault is the server's or the connection's, and says nothing about the page."""
    unread: bool = False
    """Whether no reply could be read, though the rules allow the address."""
    gone: bool = False
    """Whether the site says that it has no such page."""
    links: list[str] = field(default_factory=list)
    twin: str = ""
    """Where the site says that its Markdown is."""
    language: str = ""
    text: str = ""
    """Of robots.txt, or what llms.txt says beside its links."""
    digest: str = ""
    likeness: str = ""
    """A digest of its words, less those that a server may fill into one page that it sends for every address."""
    validators: dict[str, str] = field(default_factory=dict)
    """The headers that ask whether it has changed."""
    body: bytes | None = None
    """None if it has not changed since the last copy."""

    @property
    def is_document(self) -> bool:
        return self.kind in ("html", "text")

    @property
    def needs_credentials(self) -> bool:
        return self.fault.endswith(("Unauthorized", "Forbidden"))


def likeness_of(text: str, url: str) -> str:
    """A digest of a page's words, less times, request ids and its own address."""
    path = urlsplit(url).path
    words = [word for word in text.split() if path not in word and not any(map(str.isdigit, word))]
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:16]
