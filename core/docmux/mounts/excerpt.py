"""A document, or a section of it, ready to be shown."""

import re
from dataclasses import dataclass
from functools import lru_cache

from docmux.errors import DocmuxError
from docmux.markdown.anchors import PREAMBLE
from docmux.markdown.links import rewrite_links
from docmux.markdown.model import Part, Section
from docmux.markdown.outline import Outline, line_offsets
from docmux.names import unknown_name
from docmux.sources.document import Document
from docmux.sources.uris import Addresses, Uri

_ANCHOR_LINE = re.compile(r'^(?:<a id="[^"\n]*"></a>)+$', re.M)


@dataclass(frozen=True)
class Excerpt:
    uri: Uri
    text: str
    breaks: list[int]
    """The offsets in `text` at which blocks start: good places to end a page."""
    document: Document
    first: int
    """The line of the document on which `text` starts."""
    version: str = ""
    file: str = ""
    """For a package's code: where its file is on disk."""

    def lines(self, start: int, end: int) -> tuple[int, int]:
        """The lines on disk of `text[start:end]`."""
        above = self.first + self.text.count("\n", 0, start)
        return self.document.cite(above, above + self.text.count("\n", start, max(end - 1, 0)) + 1)


@dataclass(frozen=True)
class Style:
    """How a document is shown. No line moves, so that citations hold."""

    path: str
    links_into: Addresses | None
    """The addresses of its source, if links to them are to be shown as URIs."""
    hides_anchors: bool
    """True for a converted file, whose anchors are not its author's text, and would cost a reader tokens."""
    is_fetched_site: bool = False
    """Its links may then start with the folder that it was fetched from."""


def cut_excerpt(uri: Uri, document: Document, outline: Outline, subsections: bool, style: Style) -> Excerpt:
    """What `uri` names. A document comes without its front matter."""
    start, end = outline.front_matter.lines, len(outline.lines)
    if uri.fragment:
        found = _find(outline, uri.fragment, subsections)
        if not found:
            fragments = [section.fragment for section in outline.sections]
            raise DocmuxError(
                f"{Uri(uri.source, uri.address)}: {unknown_name('fragment', uri.fragment, fragments, 3)}"
            )
        uri = Uri(uri.source, uri.address, found.fragment)
        start = found.start
        end = found.tree_end if subsections and isinstance(found, Section) else found.end
    text, offsets = _shown(outline, uri.source, style)
    breaks = [offsets[block.start] - offsets[start] for block in outline.blocks if start < block.start < end]
    return Excerpt(uri, text[offsets[start] : offsets[end]], breaks, document, start)


# Paging through a long document would otherwise do this for each page.
@lru_cache(maxsize=4)
def _shown(outline: Outline, source: str, style: Style) -> tuple[str, list[int]]:
    """The whole text as it is shown, and where each line starts."""
    addresses = style.links_into
    if not (addresses or style.hides_anchors):
        return outline.text, outline.offsets

    def as_uri(target: str, fragment: str) -> str | None:
        assert addresses
        path = addresses.find(target) if style.is_fetched_site else addresses.linked(target)
        return str(Uri(source, addresses.of_path[path], fragment)) if path else None

    top = outline.offsets[outline.front_matter.lines]
    body = outline.text[top:]
    if addresses:
        # Links are resolved in the whole text, where their definitions are.
        body = rewrite_links(body, style.path, as_uri)
    if style.hides_anchors:
        body = _ANCHOR_LINE.sub("", body)
    text = outline.text[:top] + body
    return text, line_offsets(text.split("\n"))


def _find(outline: Outline, fragment: str, subsections: bool) -> Section | Part | None:
    # A reader of single chunks, as ACDC is, reserves the name even beside a heading "Document".
    if fragment == PREAMBLE and not subsections and outline.sections and not outline.sections[0].level:
        return outline.sections[0]
    return outline.find(fragment)
