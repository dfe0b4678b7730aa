"""A document, or a section of it, ready to be shown."""

from collections.abc import Callable
from dataclasses import dataclass

from docmux.errors import DocmuxError
from docmux.markdown.anchors import PREAMBLE
from docmux.markdown.outline import Outline, line_offsets
from docmux.markdown.section import Part, Section
from docmux.names import unknown_name
from docmux.sources.document import Document
from docmux.sources.uris import Uri


@dataclass(frozen=True)
class Excerpt:
    uri: Uri
    text: str
    breaks: list[int]
    """The offsets in `text` at which blocks start: good places to end a page."""
    document: Document
    first: int
    """The line of the document on which `text` starts."""

    def lines(self, start: int, end: int) -> tuple[int, int]:
        """The lines on disk of `text[start:end]`."""
        above = self.first + self.text.count("\n", 0, start)
        return self.document.cite(above, above + self.text.count("\n", start, max(end - 1, 0)) + 1)


def cut_excerpt(
    uri: Uri, document: Document, outline: Outline, subsections: bool, relink: Callable[[str], str] | None
) -> Excerpt:
    """What `uri` names. A document comes without its front matter."""
    start, end = min(outline.front_matter.lines, len(outline.lines)), len(outline.lines)
    if uri.fragment:
        found = _find(outline, uri.fragment, subsections)
        if not found:
            fragments = [section.fragment for section in outline.sections]
            raise DocmuxError(
                f"{Uri(uri.source, uri.address)}: {unknown_name('fragment', uri.fragment, fragments, 3)}"
            )
        uri = Uri(uri.source, uri.address, found.fragment)
        start, end = found.start, found.tree_end if subsections and isinstance(found, Section) else found.end
    text, offsets = outline.text, outline.offsets
    if relink:
        # Links are resolved in the whole text, where their definitions are. No line moves.
        text = outline.slice(0, outline.front_matter.lines) + relink(
            text[offsets[outline.front_matter.lines] :]
        )
        offsets = line_offsets(text.removesuffix("\n").split("\n"))
    breaks = [offsets[block.start] - offsets[start] for block in outline.blocks if start < block.start < end]
    return Excerpt(uri, text[offsets[start] : offsets[end]], breaks, document, start)


def _find(outline: Outline, fragment: str, subsections: bool) -> Section | Part | None:
    # A reader of single chunks, as ACDC is, reserves the name even beside a heading "Document".
    if fragment == PREAMBLE and not subsections and outline.sections and not outline.sections[0].level:
        return outline.sections[0]
    return outline.find(fragment)
