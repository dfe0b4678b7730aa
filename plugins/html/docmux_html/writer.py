"""A page's content as Markdown blocks, in a chunk for each heading."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby

from selectolax.lexbor import LexborNode

from docmux import code_block, code_span
from docmux_html import tables
from docmux_html.entries import ApiEntry, heading_entry, term_entry
from docmux_html.inline import BLOCKS, MARKED, Inline, classes_of, code_text, one_line, paragraph

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_SECTIONS = frozenset({*_HEADINGS, "section", "sect1", "sect2", "sect3", "sect4"})
_ADMONITIONS = frozenset(
    {"admonition", "theme-admonition", "custom-block", "note", "tip", "warning", "caution", "important"}
)
_TITLES = frozenset({"admonition-title", "custom-block-title", "tab-title", "rubric", "topic-title"})
_LANGUAGE = re.compile(r"(?:^| )(?:language-|lang-|highlight-(?:source-)?|sourceCode |(?=rust\b))([\w+#-]+)")
_NO_LANGUAGE = frozenset({"default", "none", "text", "plaintext"})


@dataclass
class Chunk:
    """A heading, its ids, and the blocks of Markdown under it."""

    level: int = 0
    heading: str = ""
    ids: list[str] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)


class Writer:
    def __init__(self, inline: Inline, crate: str) -> None:
        self._inline = inline
        self._crate = crate
        self._chunks = [Chunk()]
        self._blocks = self._chunks[0].blocks
        self._line: list[str] = []
        self._level = 0
        """Of the heading or entry that the text is under."""

    def page(self, content: LexborNode) -> list[Chunk]:
        """A chunk for each heading, after one for what comes before the first."""
        self._block(content.iter(include_text=True))
        self._chunks[-1].ids += self._take_ids()
        return self._chunks

    @property
    def _is_nested(self) -> bool:
        return self._blocks is not self._chunks[-1].blocks

    def _take_ids(self) -> list[str]:
        ids, self._inline.ids = self._inline.ids, []
        return ids

    def _add(self, block: str) -> None:
        """Write a block. The ids passed on the way to it go to this section, and not to the next heading."""
        if block:
            self._blocks.append(block)
            self._chunks[-1].ids += self._take_ids()

    def _flush(self) -> None:
        if self._line:
            self._add(paragraph("".join(self._line)))
            self._line = []

    def _block(self, nodes: Iterable[LexborNode]) -> None:
        self._flush()
        for node in nodes:
            self._write(node)
        self._flush()

    def _nested(self, nodes: Iterable[LexborNode]) -> list[str]:
        """The blocks of a list's item or a quote."""
        self._flush()
        outer, self._blocks = self._blocks, []
        self._block(nodes)
        inner, self._blocks = self._blocks, outer
        return inner

    def _write(self, node: LexborNode) -> None:
        tag = node.tag or ""
        if not node.is_element_node or (tag in MARKED and not _holds_blocks(node)):
            self._line.append(self._inline.node(node))
            return
        classes = classes_of(node)
        if tag not in BLOCKS and not {"structfield", "tab-title"}.intersection(classes):
            self._inline.note_id(node)
            for child in node.iter(include_text=True):
                self._write(child)
            return
        self._flush()
        # Sphinx and DocBook number the ids of some sections, and link to them.
        self._inline.note_id(node, numbered=not _SECTIONS.isdisjoint([tag, *classes]))
        children = node.iter(include_text=True)
        if tag in _HEADINGS or "structfield" in classes:
            self._heading(node, _HEADINGS.get(tag, 3))
        elif _is_title(node, classes):
            self._title(node)
        elif tag == "pre":
            self._code(code_text(node), _language(node))
        elif tag in ("ul", "ol", "menu"):
            self._list(node)
        elif tag == "dl":
            self._definitions(node)
        elif tag == "table":
            self._table(node)
        elif tag == "blockquote" or (tag in ("div", "aside") and _ADMONITIONS.intersection(classes)):
            if quoted := "\n\n".join(self._nested(children)):
                self._add("\n".join(f"> {line}".rstrip() for line in quoted.split("\n")))
        else:
            self._block(children)

    def _heading(self, node: LexborNode, level: int) -> None:
        entry = heading_entry(node, self._crate) or ApiEntry("")
        if self._start(level, entry, node) and not self._is_nested:
            self._level = level

    def _start(self, level: int, entry: ApiEntry, node: LexborNode) -> bool:
        """Begin a section, under the entry's name or else the node's text."""
        words = one_line(self._inline.children(node, links=False))
        heading = (
            code_span(" ".join(entry.name.split())) if entry.name else re.sub(r"(?<= )#+$", r"\\\g<0>", words)
        )
        if not heading:
            return False
        if self._is_nested:
            self._add(f"**{heading}**")
        else:
            self._chunks.append(Chunk(min(level, 6), heading, self._take_ids()))
            self._blocks = self._chunks[-1].blocks
        if entry.signature not in (entry.name, ""):
            self._code(entry.signature, entry.language)
        return True

    def _title(self, node: LexborNode) -> None:
        text = one_line(self._inline.children(node))
        self._add(f"**{text}**" if text and "*" not in text else paragraph(text))

    def _code(self, text: str, language: str) -> None:
        text = text.replace("\r", "").strip("\n").rstrip()
        if text:
            self._add(code_block(text, language))

    def _list(self, node: LexborNode) -> None:
        start = (node.attributes.get("start") or "").strip()
        first = int(start) if start.isdecimal() and len(start) < 9 else 1
        items: list[list[str]] = []
        for child in node.iter(include_text=True):
            blocks = self._nested([child])
            # A list straight inside a list belongs to the item before it.
            if items and child.tag != "li":
                items[-1] += blocks
            elif blocks:
                items.append(blocks)
        marks = (f"{first + number}. " if node.tag == "ol" else "- " for number in range(len(items)))
        self._add("\n".join(map(_item, marks, items)))

    def _definitions(self, node: LexborNode) -> None:
        level = self._level
        children = node.iter(include_text=True)
        filled = (child for child in children if child.is_element_node or (child.text_content or "").strip())
        for are_terms, group in groupby(filled, key=lambda child: child.tag == "dt"):
            nodes = list(group)
            if not are_terms:
                self._block(nodes)
                continue
            self._level = level
            if entry := term_entry(nodes):
                for term in nodes:
                    self._inline.note_id(term)
                for other in nodes[1:]:
                    self._inline.children(other)  # Only to note the ids inside it.
                self._start(max(level, 1) + 1, entry, nodes[0])
                self._level = max(level, 1) + 1
            if not (entry and entry.name):
                for term in nodes[1:] if entry else nodes:
                    self._title(term)
        self._level = level

    def _table(self, node: LexborNode) -> None:
        self._block(child for child in node.iter() if child.tag == "caption")
        rows = tables.rows_of(node)
        for row in rows:
            if row[0].parent:
                self._inline.note_id(row[0].parent)
        if tables.fits_a_grid(node, rows):
            self._add(tables.grid(rows, self._inline))
        else:
            self._block(cell for row in rows for cell in row)


def _holds_blocks(node: LexborNode) -> bool:
    """Whether a link or emphasis is wrapped around more than a line of text."""
    first = node.first_child
    if first is None or (first.is_text_node and first.next is None):
        return False
    return node.css_first("h1, h2, h3, h4, h5, h6, p, pre, table, li") is not None


def _is_title(node: LexborNode, classes: list[str]) -> bool:
    if node.tag == "summary":
        return not _holds_blocks(node)
    return any(name in _TITLES or name.startswith("admonitionHeading") for name in classes)


def _language(pre: LexborNode) -> str:
    """A code block's language. Highlighters name it on the `<code>`, the `<pre>` or one of their wrappers."""
    holders = [pre.css_first("code") or pre, pre]
    while len(holders) < 9 and (parent := holders[-1].parent) and parent.tag not in ("body", "html", "li"):
        holders.append(parent)
    for node in holders:
        attributes = node.attributes if node.is_element_node else {}
        named = attributes.get("data-language") or attributes.get("data-lang")
        if found := _LANGUAGE.search(f"lang-{named}" if named else attributes.get("class") or ""):
            return "" if found[1] in _NO_LANGUAGE else found[1]
    return ""


def _item(mark: str, blocks: list[str]) -> str:
    text = blocks[0]
    for block in blocks[1:]:
        text += ("\n" if block.startswith(("- ", "1. ")) else "\n\n") + block
    return mark + re.sub(r"\n(?=.)", "\n" + " " * len(mark), text)
