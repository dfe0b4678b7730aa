"""Resources: the service's own first, then every document."""

from collections.abc import Iterator
from itertools import chain, islice

from docmux.errors import DocmuxError
from docmux.index.packs import NO_NOTES
from docmux.library.library import LiveLibrary
from docmux.mounts.tracker import Tracker
from docmux.offers.service import Resource, Service, live_library
from docmux.sources.document import Summary

GATEWAY_PAGE = 100
# Some clients of the servers that stand-ins replace never ask for a second page.
STAND_IN_PAGE = 2_000


def list_resources(service: Service, cursor: str | None) -> tuple[list[Resource], str | None]:
    """One page, and the cursor of the next."""
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 10):
        raise DocmuxError("unknown cursor; list again without one")
    library = live_library(service)
    start = int(cursor or 0)
    size = GATEWAY_PAGE if library.gateway else STAND_IN_PAGE
    listed: Iterator[Resource | tuple[Tracker, str]] = chain(service.resources(), _documents(library))
    found = list(islice(listed, start, start + size + 1))
    page = [each if isinstance(each, Resource) else _resource(library, *each) for each in found[:size]]
    return page, str(start + size) if len(found) > size else None


def read_resource(service: Service, uri: str) -> tuple[str, str]:
    """The text and its media type."""
    for resource in service.resources():
        if resource.uri == uri:
            return resource.read(), resource.mime_type
    return service.library.read(uri).text, "text/markdown"


def _documents(library: LiveLibrary) -> Iterator[tuple[Tracker, str]]:
    library.wait_briefly(lambda tracker: tracker.built)
    for tracker in library.trackers:
        if inventory := tracker.mount.scanned:
            notes = tracker.snapshot.notes if tracker.snapshot else {}
            for path in inventory.listing.stamps:
                if not notes.get(path, NO_NOTES).empty:
                    yield tracker, path


def _resource(library: LiveLibrary, tracker: Tracker, path: str) -> Resource:
    mount = tracker.mount
    # A source that is slow to index may be slow to load, and must not hold up the list of the others.
    summary = mount.summary(path) if tracker.built or not library.gateway else Summary(path, "")
    return Resource(str(mount.uri(path)), summary.title, summary.description, lambda: mount.read(path).text)
