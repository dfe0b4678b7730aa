"""Changing where links point, and nothing else."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

import pyromark

from docmux.markdown.blocks import OPTIONS

_TARGET = rb"\s*+(<[^<>\n]*>|(?>(?:\\.|[^\s()\\]|\([^\s()]*\))+))"
_INLINE = re.compile(rb"\]\(" + _TARGET)
_DEFINITION = re.compile(rb"(?<!\\)\]:" + _TARGET)
_RELATIVE = re.compile(r"(?![A-Za-z][\w+.-]*:|/)([^#?]+)(?:\?[^#]*)?(?:#(.*))?", re.S)


def rewrite_links(text: str, path: str, retarget: Callable[[str, str], str | None]) -> str:
    """Replace the targets of the relative links in the document at `path`.

    `retarget` gets the path and fragment that a link leads to, and returns its new target or None
    to leave it. Images and code are left alone, and no line moves.
    """
    data = text.encode()
    pieces, position = [], 0
    for start, end, target in sorted(_targets(text, data)):
        if link := _RELATIVE.fullmatch(target):
            linked = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(link[1])))
            if new := retarget(linked, unquote(link[2] or "")):
                pieces += [data[position:start], new.encode()]
                position = end
    return b"".join([*pieces, data[position:]]).decode()


def _targets(text: str, data: bytes) -> Iterator[tuple[int, int, str]]:
    """The byte range and value of each link's target."""
    events: Iterator[tuple[Any, Any]] = pyromark.events_with_range(text, options=OPTIONS)
    images: set[str] = set()
    link: Any = None
    # Where a link's text ends, as that may hold a `](` of its own.
    text_end = 0
    for event, span in events:
        match event:
            case {"Start": {"Link": link}}:
                text_end = span["start"]
            case {"End": "Link"} if link["link_type"] == "Inline":
                if found := _INLINE.search(data, text_end, span["end"]):
                    yield *found.span(1), link["dest_url"]
            case {"Start": {"Image": image}}:
                images.add(image["id"].casefold())
            case _:
                text_end = span["end"]
    for label, definition in pyromark.reference_definitions(text, options=OPTIONS).items():
        found = _DEFINITION.search(data, definition["span"]["start"], definition["span"]["end"])
        if found and label.casefold() not in images:
            yield *found.span(1), definition["dest"]
