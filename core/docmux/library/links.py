"""Finding a document by a web link: the address that it was fetched from, or a site's link with no scheme."""

import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import unquote

from docmux.errors import DocmuxError
from docmux.mounts.mount import LiveMount
from docmux.mounts.tracker import Tracker
from docmux.sources.remote import without_secrets
from docmux.sources.uris import Uri

_WEB = re.compile(r"https?://", re.I)
_ENDING = re.compile(r"(?:/index)?(?:\.html?)?(?:\.md)?/*$")


def is_web_address(text: str) -> bool:
    return bool(_WEB.match(text.strip()))


def follow_link(text: str, trackers: Sequence[Tracker]) -> Uri | None:
    """The URI of the document that a link means, or None. If several sources have it, an error names them."""
    link, _, fragment = text.strip().partition("#")
    mounts = [each.mount for tracker in trackers for each in tracker.family()]
    for tracker in trackers:
        if not tracker.started_at:
            with suppress(DocmuxError):
                tracker.mount.inventory()
    find = _fetched_from if is_web_address(link) else _linked_as
    found = [
        Uri(mount.name, inventory.addresses.of_path[path], unquote(fragment))
        for mount in mounts
        if (inventory := mount.scanned) and (path := find(mount, link)) in inventory.addresses.of_path
    ]
    if len(found) > 1 and not is_web_address(link):
        raise DocmuxError(f"several sources have that page; pass one of: {', '.join(map(str, found[:8]))}")
    if not found and is_web_address(link):
        raise DocmuxError(
            f"no source has a copy of {without_secrets(link)[:200]}; search for its subject, "
            "or have the user run `docmux add` with that address"
        )
    return found[0] if found else None


def _fetched_from(mount: LiveMount, url: str) -> str:
    """The path of the page that was fetched from `url`, or nothing."""
    urls = mount.copy.urls if mount.copy else {}
    page = _page(url)
    return next((path for known, path in urls.items() if _page(known) == page), "")


def _linked_as(mount: LiveMount, link: str) -> str:
    """The path of the page that a site would link to so, or nothing. A bare word is no link."""
    inventory = mount.scanned
    if inventory and ("/" in link or "." in link):
        return inventory.addresses.find(unquote(link)) or ""
    return ""


def _page(url: str) -> str:
    """What the spellings of one page's address have in common."""
    host, slash, path = _WEB.sub("", without_secrets(url), count=1).partition("/")
    return host.lower() + _ENDING.sub("", unquote(slash + path), count=1)
