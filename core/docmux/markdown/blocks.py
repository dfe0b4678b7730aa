"""The top-level blocks of a document, with their lines and plain text."""

import re
from collections.abc import Iterator
from typing import Any

import pyromark

from docmux.cancelling import check_cancelled
from docmux.errors import DocmuxError
from docmux.markdown import dialects, ruby, tags
from docmux.markdown.dialects import CALLOUT_STARTS
from docmux.markdown.model import Block

OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_WIKILINKS
)
MAX_NESTING = 100

_KINDS = {
    "Heading": "heading",
    "Paragraph": "para",
    "CodeBlock": "code",
    "List": "list",
    "Table": "table",
    "BlockQuote": "quote",
    "HtmlBlock": "html",
    "FootnoteDefinition": "footnote",
}
_INLINE = frozenset({"Emphasis", "Strong", "Image", "TableCell"})
_PLAIN_ENDS = frozenset({"Paragraph", "Item", "Strong", "Emphasis"})
# `[[ -n $x ]]` and `a[[0]]` are code that looks like a wiki link.
_NO_NOTE = re.compile(r" .* |\d{1,3}")
# Marks a soft line break. It becomes a space, except in Chinese and Japanese, which wrap inside words.
_WRAP = "\x1f"
_WRAP_IN_WORD = re.compile(f"{_WRAP}(?<=[、-鿿！-ﾟ]{_WRAP})(?=[、-鿿！-ﾟ])")
# Flags a line that opens or closes an admonition, until the whole line is known.
_CALLOUT = "\x1e"
_CALLOUT_LINE = re.compile(f"{_CALLOUT}([^\n{_WRAP}]*){_WRAP}?")


def parse_blocks(lines: list[str], first: int = 0) -> list[Block]:
    """The blocks of `lines`, from line `first` on."""
    reader = _Reader("\n".join(lines[first:]))
    blocks = reader.blocks(first)
    if not reader.has_html:
        return blocks
    unmasked = lines.copy()
    for block in blocks:
        if block.kind == "html":
            unmasked[block.start : block.end] = tags.unmask_components(lines[block.start : block.end])
    if unmasked != lines:
        blocks = _Reader("\n".join(unmasked[first:])).blocks(first)
    if not reader.has_html_headings:
        return blocks
    pieces: list[Block] = []
    for block in blocks:
        pieces += tags.split_at_headings(block, unmasked, reader.closed) if block.kind == "html" else [block]
    return pieces


class _Reader:
    """Turns the parser's events into blocks. `depth` is how deep `text` itself lies in admonitions."""

    def __init__(self, text: str, depth: int = 0) -> None:
        self.has_html = self.has_html_headings = False
        self.closed = tags.ClosedTags(text)
        self._data = text.encode()
        self._depth = depth
        self._in_callout = False
        self._events: Iterator[tuple[Any, Any]] = pyromark.events_with_range(
            text,
            options=OPTIONS,
            merge_text=True,
            broken_link_callback=dialects.cross_references(self._data),
        )

    def blocks(self, line: int) -> list[Block]:
        data, blocks = self._data, []
        position = 0
        for event, span in self._events:
            check_cancelled()
            start = span["start"]
            line += data.count(b"\n", position, start)
            position = start
            source = data[start : span["end"]].rstrip()
            block = Block("rule", line, line + source.count(b"\n") + 1)
            blocks.append(block)
            if event == "Rule":
                self._in_callout = False
                continue
            tag = event["Start"]
            is_callout_body = self._in_callout and tag == {"CodeBlock": "Indented"}
            self._in_callout = is_callout_body
            self._read(block, tag, source, self._depth)
            if is_callout_body:
                self._in_callout = False
            elif tag == "Paragraph" and block.text.startswith(("import ", "export ", "(")):
                dialects.hide_declaration(block)
        return blocks

    def _read(self, block: Block, tag: Any, source: bytes, depth: int) -> None:
        """Consume the events up to the end of the block that `tag` opens.

        Indexing spends a fifth of its time in this loop, so the commonest events are tried first. An event is
        a dict of one key, or for a break or a rule a bare name, in which `in` finds none of the keys.
        """
        opening = tag
        name = tag if type(tag) is str else next(iter(tag))
        block.kind = _KINDS[name]
        outside = depth
        depth += 1
        pieces: list[str] = []
        placeholders: list[int] = []
        # Where in `pieces` the latest inner block, and the latest link, start.
        mark = link = 0
        false_link: object = None
        has_callout = has_ruby = False
        for event, span in self._events:
            if "Text" in event:
                text = event["Text"]
                if (text[:1] in CALLOUT_STARTS or "{" in text) and name != "CodeBlock":
                    if self._opens_callout(text, pieces, block):
                        pieces.append(_CALLOUT)
                        has_callout = True
                    else:
                        text = dialects.without_braces(text, block, follows_markup=bool(pieces))
                pieces.append(text)
            elif "End" in event:
                depth -= 1
                name = event["End"]
                if type(name) is not str or name in _PLAIN_ENDS:
                    pass
                elif name == "Link":
                    block.linked += sum(map(len, pieces[link:]))
                    if false_link:
                        pieces.append("]]")
                elif name == "TableCell":
                    pieces.append(" | ")
                elif name == "TableRow" or name == "TableHead":
                    pieces[-1] = ""  # The bar after its last cell.
                elif name == "Strikethrough":
                    pieces.append("~~")
                elif name == "HtmlBlock":
                    pieces[mark:] = [self._html(block, "".join(pieces[mark:]))]
                elif name == "CodeBlock" and self._holds_prose(tag["CodeBlock"]) and depth < MAX_NESTING:
                    body = _Reader("".join(pieces[mark:]), depth + 1).blocks(block.start)
                    pieces[mark:] = [_adopt(block, body)]
                if depth == outside:
                    break
            elif "Start" in event:
                depth += 1
                if depth > MAX_NESTING:
                    raise DocmuxError(
                        f"line {block.start + 1} is nested over {MAX_NESTING} levels deep; flatten it"
                    )
                name = tag = event["Start"]
                if type(tag) is not str:
                    (name,) = tag
                if name in _INLINE:
                    pass
                elif name == "Link":
                    link = len(pieces)
                    target = tag["Link"]
                    false_link = "WikiLink" in target["link_type"] and _NO_NOTE.fullmatch(target["dest_url"])
                    if false_link:
                        pieces.append("[[")
                elif name == "Strikethrough":
                    pieces.append("~~")
                elif name == "Heading":
                    depth -= 1
                    heading = Block("heading", block.start, block.end)
                    self._read(heading, tag, self._data[span["start"] : span["end"]].rstrip(), depth)
                    pieces.append(f"\n{_adopt(block, [heading])}\n")
                else:
                    pieces.append("\n")
                    mark = len(pieces)
            elif type(event) is str:
                pieces.append(_WRAP if event == "SoftBreak" else "\n")
            elif "Code" in event:
                pieces.append(event["Code"])
            elif "InlineHtml" in event:
                markup = event["InlineHtml"]
                if markup == "</a>":
                    pass
                elif anchor := tags.PLAIN_ANCHOR.fullmatch(markup):
                    block.anchors.append(anchor[1])
                    pieces.append("")  # What follows it does not start the line.
                elif ruby.TAG.fullmatch(markup) and "ruby" in self.closed:
                    pieces.append(markup)
                    has_ruby = True
                elif tags.is_placeholder(markup, self.closed):
                    placeholders.append(len(pieces))
                    pieces.append(markup)
                else:
                    if block.kind != "heading" or markup.startswith("<br"):
                        pieces.append(tags.visible_text(markup, self.closed))
                    block.anchors += tags.ids(markup)
            elif "TaskListMarker" in event:
                pieces.append("[x] " if event["TaskListMarker"] else "[ ] ")
            elif "Html" in event:
                pieces.append(event["Html"])
        text = "".join(pieces)
        if has_ruby:
            text = ruby.without_readings(text)[0] if block.kind == "heading" else ruby.readings_last(text)
            text = ruby.TAG.sub("", text)
        if has_callout:
            text = _CALLOUT_LINE.sub(lambda line: dialects.callout_title(line[1]), text)
        block.text = _unwrap(text) if _WRAP in text else text.strip()
        if block.kind == "heading":
            block.level = int(opening["Heading"]["level"][1])
            for index in placeholders:
                pieces[index] = ""
            block.rendered = _unwrap("".join(pieces)) if placeholders and not has_ruby else block.text
            dialects.finish_heading(block, source)

    def _opens_callout(self, text: str, before: list[str], block: Block) -> bool:
        starts_line = not before or before[-1] in ("\n", _WRAP)
        if block.kind == "heading" or not starts_line or not dialects.CALLOUT.match(text):
            return False
        self._in_callout = True
        return True

    def _holds_prose(self, code: Any) -> bool:
        """MkDocs indents the body of an admonition and MyST fences it, which CommonMark takes for code."""
        if code == "Indented":
            return self._in_callout
        return str(code["Fenced"]).startswith(dialects.PROSE_FENCES)

    def _html(self, block: Block, markup: str) -> str:
        self.has_html = True
        block.anchors += tags.ids(markup)
        if tags.HEADING_END.search(markup):
            self.has_html_headings = True
            if block.kind != "html":
                block.inner += tags.headings(markup, block.start, self.closed)
        return tags.visible_text(markup, self.closed)


def _adopt(block: Block, children: list[Block]) -> str:
    """Give `block` the anchors and headings of blocks that lie inside it. Returns their text."""
    for child in children:
        block.anchors += child.anchors
        block.inner += [child] if child.level else child.inner
    return "\n".join(child.text for child in children)


def _unwrap(text: str) -> str:
    if not text.isascii():
        text = _WRAP_IN_WORD.sub("", text)
    return text.replace(_WRAP, " ").strip()
