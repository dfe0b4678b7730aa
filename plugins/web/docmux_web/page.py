"""What was learnt from one address."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["html", "text", "stub", "llms", "llms-full", "sitemap", "sitemaps", "archive", "other"]


@dataclass(frozen=True)
class Page:
    """One reply, and what it turned out to be.

    All but its body is remembered, so that a refresh can go on from a reply of "not modified".
    """

    url: str
    """Where the redirects led."""
    kind: Kind = "other"
    fault: str = ""
    """Why it cannot be served."""
    passing: bool = False
    """Whether the fault is the server's or the connection's, and says nothing about the page."""
    links: list[str] = field(default_factory=list)
    twin: str = ""
    """Where the site says that its Markdown is."""
    language: str = ""
    text: str = ""
    """Of robots.txt, or what llms.txt says beside its links."""
    digest: str = ""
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
