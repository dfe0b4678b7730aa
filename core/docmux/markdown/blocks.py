"""The top-level blocks of a document, with their lines and plain text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pyromark

from docmux.errors import DocmuxError
from docmux.markdown import dialects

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
_NO_NOTE = re.compile(r" .* |\d{1,3}")
# Stands for a wrapped line until its neighbours are known: Chinese and Japanese wrap inside words.
_WRAP = "\x1f"
_WRAP_IN_WORD = re.compile(f"{_WRAP}(?<=[、-鿿！-ﾟ]{_WRAP})(?=[、-鿿！-ﾟ])")


@dataclass(slots=True)
class Block:
    kind: str
    """heading, para, code, list, table, quote, html, footnote or rule."""
    start: int
    end: int
    """With `start`, a slice of the document's lines."""
    text: str = ""
    """What a reader sees: a line for each paragraph, item, row or line of code."""
    level: int = 0
    anchors: list[str] = field(default_factory=list)
    linked: int = 0
    """How many characters of `text` are links."""


def parse_blocks(lines: list[str], first: int = 0) -> list[Block]:
    """The blocks of `lines`, from line `first` on."""
    blocks = list(_blocks("\n".join(lines[first:]), first))
    unmasked = lines.copy()
    for block in blocks:
        if block.kind == "html":
            unmasked[block.start : block.end] = dialects.unmask_components(lines[block.start : block.end])
    return blocks if unmasked == lines else list(_blocks("\n".join(unmasked[first:]), first))


def _blocks(text: str, line: int, nesting: int = 0) -> Iterator[Block]:
    data = text.encode()
    position = 0
    in_callout = False
    events: Iterator[tuple[Any, Any]] = pyromark.events_with_range(text, options=OPTIONS, merge_text=True)
    templated = "{{<" in text or "{{%" in text or "{/*" in text
    for event, span in events:
        line += data.count(b"\n", position, span["start"])
        position = span["start"]
        source = data[position : span["end"]].rstrip()
        block = Block("rule", line, line + source.count(b"\n") + 1)
        tag = None if event == "Rule" else event["Start"]
        if tag:
            _read_block(block, tag, events, templated, nesting)
        if block.kind == "heading":
            block.level = int(event["Start"]["Heading"]["level"][1])
            block.text = " ".join(block.text.split())
            if not source.endswith(b"`"):
                block.text, anchor = dialects.split_heading(block.text)
                block.anchors += [anchor] if anchor else []
        elif in_callout and nesting < MAX_NESTING and tag == {"CodeBlock": "Indented"}:
            # MkDocs indents the body of an admonition or tab, which CommonMark takes for code.
            block.text = "\n".join(inner.text for inner in _blocks(block.text, 0, nesting + 1))
        elif block.kind == "para" and dialects.MODULE_LINE.match(block.text):
            block.kind, block.text = "html", ""
        callout = dialects.CALLOUT.match(block.text) if block.kind == "para" else None
        in_callout = bool(callout)
        if callout:
            block.text = block.text[callout.end() :]
        yield block


def _read_block(
    block: Block, tag: Any, events: Iterator[tuple[Any, Any]], templated: bool, depth: int
) -> None:
    """Consume the events up to the end of the block that `tag` opens. Indexing spends its time here."""
    name = tag if tag.__class__ is str else next(iter(tag))
    block.kind = _KINDS[name]
    outside = depth
    depth += 1
    pieces: list[str] = []
    add = pieces.append
    mark = link = 0
    literal = False
    for event, _ in events:
        if event.__class__ is str:
            add(_WRAP if event == "SoftBreak" else "\n")
        elif "Text" in event:
            add(
                dialects.TEMPLATE.sub("", event["Text"])
                if templated and name != "CodeBlock"
                else event["Text"]
            )
        elif "Start" in event:
            depth += 1
            if depth > MAX_NESTING:
                raise DocmuxError(
                    f"line {block.start + 1} is nested over {MAX_NESTING} levels deep; flatten it"
                )
            tag = event["Start"]
            name = tag if tag.__class__ is str else next(iter(tag))
            if name == "Link":
                link = len(pieces)
                # `[[ -n $x ]]` and `a[[0]]` are code that looks like a wiki link.
                literal = (
                    "WikiLink" in tag[name]["link_type"]
                    and _NO_NOTE.fullmatch(tag[name]["dest_url"]) is not None
                )
                add("[[" * literal)
            elif name == "Strikethrough":
                add("~~")
            elif name not in _INLINE:
                add("\n")
                mark = len(pieces)
        elif "End" in event:
            depth -= 1
            name = event["End"]
            if name == "Link":
                block.linked += sum(map(len, pieces[link:]))
                add("]]" * literal)
            elif name == "Strikethrough":
                add("~~")
            elif name == "TableCell":
                add(" | ")
            elif name == "TableRow" or name == "TableHead":
                pieces[-1] = ""
            elif name == "HtmlBlock":
                markup = "".join(pieces[mark:])
                pieces[mark:] = [dialects.html_text(markup)]
                block.anchors += dialects.html_anchors(markup)
            if depth == outside:
                break
        elif "Code" in event:
            add(event["Code"])
        elif "TaskListMarker" in event:
            add("[x] " if event["TaskListMarker"] else "[ ] ")
        elif "Html" in event:
            add(event["Html"])
        elif "InlineHtml" in event:
            if block.kind != "heading" or event["InlineHtml"].startswith("<br"):
                add(dialects.html_text(event["InlineHtml"]))
            block.anchors += dialects.html_anchors(event["InlineHtml"])
    block.text = _WRAP_IN_WORD.sub("", "".join(pieces)).replace(_WRAP, " ").strip()
