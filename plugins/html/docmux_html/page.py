"""One page, from bytes to a document."""

import re

from selectolax.lexbor import LexborHTMLParser

from docmux import Conversion, DocmuxError, Document, Outline
from docmux_html.content import content_of, is_generated
from docmux_html.entries import crate_path
from docmux_html.inline import Inline
from docmux_html.writer import Chunk, Writer

_FITS_BRACES = re.compile(r"[\w.:-]+")


def convert(conversion: Conversion) -> Document | None:
    data = conversion.read_bytes(conversion.path)
    tree = LexborHTMLParser(data, encoding=True)
    if is_generated(conversion.path, tree):
        return None
    if b"\0\0" in tree.raw_html or tree.raw_html.count(b"\0") > len(data) // 4:
        raise DocmuxError(f"{conversion.path}: is binary, not HTML; save it as UTF-8 or exclude it")
    canonical = tree.css_first("link[rel=canonical]")
    inline = Inline(conversion.path, (canonical.attributes.get("href") or "") if canonical else "")
    writer = Writer(inline, crate_path(tree))
    try:
        chunks = writer.page(content_of(tree))
    except RecursionError:
        raise DocmuxError(
            f"{conversion.path}: its tags are nested too deeply; close or flatten them"
        ) from None
    text = _join(chunks)
    if not text:
        return None
    title = tree.css_first("title")
    problems = []
    if "\ufffd" in text and "\ufffd".encode() not in data:
        problems.append("some characters are lost; name its encoding in <meta charset>, or save it as UTF-8")
    return Document(
        text,
        title=title.text() if title and not any(chunk.level == 1 for chunk in chunks) else "",
        problems=problems,
        has_lines=False,
        cross_ref=True,
    )


def _join(chunks: list[Chunk]) -> str:
    """The Markdown, with an anchor for each id that its heading does not answer to already."""
    lead, *headed = chunks
    if headed and all(chunk.level > 1 for chunk in headed) and not lead.blocks:
        headed[0].level = 1
    lines = [f"{'#' * chunk.level} {chunk.heading}" for chunk in headed]
    outline = Outline("\n".join(lines))
    blocks = [_anchors(lead.ids), *lead.blocks] if lead.blocks else []
    for chunk, line, section in zip(headed, lines, outline.sections, strict=True):
        # The number of a repeat is left out of this, as it shifts when an earlier heading gets an id.
        known = {re.sub(r"-\d+$", "", section.fragment), section.headings[-1]}
        ids = list(dict.fromkeys(chunk.ids))
        needed = [each for each in ids if each not in known or outline.find(each) is not section]
        if needed and needed == ids and _FITS_BRACES.fullmatch(needed[0]):
            line += f" {{#{needed.pop(0)}}}"
        blocks += [f"{line}\n{_anchors(needed)}".rstrip(), *chunk.blocks]
    return "".join(f"{block}\n\n" for block in blocks if block)[:-1]


def _anchors(ids: list[str]) -> str:
    quoted = (each.replace("&", "&amp;").replace('"', "&quot;") for each in ids)
    return "".join(f'<a id="{each}"></a>' for each in quoted if not re.search(r"[<>\n]", each))
