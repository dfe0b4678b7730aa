"""The document that a link of the web means: a fetched page's own address, or a site's link with no scheme."""

import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import unquote

from docmux.errors import DocmuxError
from docmux.library.mount import LiveMount
from docmux.library.tracker import Tracker
from docmux.sources.remote import without_secrets
from docmux.sources.uris import Uri

_WEB = re.compile(r"https?://", re.I)
_ENDING = re.compile(r"(?:/index)?(?:\.html?)?(?:\.md)?/*$")


def is_web_address(text: str) -> bool:
    return bool(_WEB.match(text.strip()))


def follow_link(text: str, trackers: Sequence[Tracker]) -> Uri | None:
    """None if `text` is no link to any document. If several sources have it, an error names them."""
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
    urls, page = mount.copy.urls if mount.copy else {}, _page(url)
    return next((path for known, path in urls.items() if _page(known) == page), "")


def _linked_as(mount: LiveMount, link: str) -> str:
    is_link = "/" in link or "." in link
    inventory = mount.scanned
    if not (is_link and inventory):
        return ""
    return inventory.addresses.find(unquote(link)) or ""


def _page(url: str) -> str:
    """What the spellings of one page's address have in common."""
    host, slash, path = _WEB.sub("", without_secrets(url), count=1).partition("/")
    return host.lower() + _ENDING.sub("", unquote(slash + path), count=1)
