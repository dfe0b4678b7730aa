"""What site generators add to CommonMark, reduced to the words a reader sees."""

import re
from collections.abc import Callable
from typing import Any

from docmux.markdown.model import Block

CALLOUT = re.compile(
    r"""(?:!!!|\?\?\?\+?|===[!+]?)\ +(?=[\w"])  # MkDocs
      | :::+\ *                                 # VitePress, Docusaurus, MyST
      | ///+(?:\ +(?=[\w-]+\ *(?:\||$))|$)      # PyMdown's blocks
      | (?=\[![A-Za-z]+\])                      # GitHub, Obsidian""",
    re.X,
)
"""The marker that opens or closes an admonition or a tab."""
CALLOUT_STARTS = frozenset("!?=:/[")
_PROSE_DIRECTIVES = """admonition attention caution danger deprecated dropdown error hint important note seealso
    tab-item tip versionadded versionchanged warning"""
PROSE_FENCES = tuple(f"{{{name}}}" for name in _PROSE_DIRECTIVES.split())
"""MyST's directives that hold Markdown."""

_KIND_AND_TITLE = re.compile(r"(?:\[!|\{)?([\w.-]*)(?:\][+-]?|\})?(?: inline(?: end)?)? *\|? *(.*)", re.S)
_TEMPLATE = re.compile(r"\{\{[<%][^{}]*[>%]\}\}|\{/\*[^{}#]*\*/\}")
_ATTRIBUTE = r"""(?:\#[^\s{}]++|\.[A-Za-z][^\s{}]*+|[\w-]++=(?:"[^"{}]*+"|'[^'{}]*+'|[^\s{}]++))"""
_ATTRIBUTES = re.compile(rf"\{{(?::|/\*)? *+(?>(?:{_ATTRIBUTE} *+)+)(?:\*/)?\}}")
_HEADING_ATTRIBUTES = re.compile(r"\{(?::|/\*)? *+(?:[\w-]++=[^{}#]*+)?(?:#[^\s{}]|\.[A-Za-z]|id=)[^{}]*\}$")
_ID = re.compile(r"""(?:[\s{:*]#|\bid=["']?)([^\s{}*"']+)""")
_ID_IN_COMMENT = re.compile(
    r"""<!--\s*+(?:\{\s*+)?(?:#|id[=:]\s*+["']?)(?!(?:end)?region\b)([^\s{}<>"']+?)["']?\s*+\}?\s*+-->"""
)
_LABEL = re.compile(r"\(([^\s()]+)\)= ?")
_LABELS = re.compile(f"(?:{_LABEL.pattern})+")
_MODULE_LINE = re.compile(
    r"""import (?:[^'"]* from )?['"]|export (?:const \w+ ?=|default [\w({]+ ?[({=]|function \w)"""
)
# Not `grid[x][y]`, nor `[options][file]`: the target has a dot or a hyphen, or the text is code.
_REFERENCE = re.compile(rb"(?<![\w\])])\[(?:`[^\]]*\]\[[\w.:-]*|[^\]]+\]\[(?:[A-Za-z_]\w*[.:-][\w.:-]+)?)\]")


def callout_title(line: str) -> str:
    """What a site shows for a line that starts with `CALLOUT`: its title, or else its kind."""
    parts = _KIND_AND_TITLE.match(_ATTRIBUTES.sub("", CALLOUT.sub("", line, count=1)))
    assert parts
    kind, title = parts[1], parts[2].strip()
    if title[:1] + title[-1:] in ('""', "[]"):
        title = title[1:-1]
    return f"{title or kind}\n"


def without_braces(text: str, block: Block, follows_markup: bool) -> str:
    """Text less Hugo's shortcodes, MDX comments and the attributes of a link or paragraph, whose id is noted."""
    text = _TEMPLATE.sub("", text)
    found = _ATTRIBUTES.match(text) if block.kind != "heading" else None
    if found and (follows_markup or found.end() == len(text)) and re.match(r"\{[: ]*[#.]|\{:", text):
        block.anchors += _ID.findall(found[0])
        return text[found.end() :]
    return text


def finish_heading(block: Block, source: bytes) -> None:
    """Take a trailing `{#id .class}` off a heading, and note a `<!-- #id -->`.

    Other braces, as in `/users/{id}`, stay.
    """
    if block.text.endswith("}"):
        # The id comes from the source, as Markdown reads the underscores of `{#Pool.__enter__}` as emphasis.
        written = source.decode().rstrip("#=-> \t\n").replace("\\", "")
        if attributes := _HEADING_ATTRIBUTES.search(written):
            block.text = block.text.rpartition("{")[0]
            block.rendered = block.rendered.rpartition("{")[0]
            if found := _ID.search(attributes[0]):
                block.id = found[1]
                block.anchors.append(block.id)
    if b"<!--" in source and "<!--" not in block.text:
        block.anchors += _ID_IN_COMMENT.findall(source.decode())
    block.text = " ".join(block.text.split())


def hide_declaration(block: Block) -> None:
    """Empty a paragraph that is an MDX import or export, or a MyST `(label)=`."""
    if _MODULE_LINE.match(block.text):
        block.kind, block.text = "html", ""
    elif _LABELS.fullmatch(block.text):
        block.anchors += _LABEL.findall(block.text)
        block.text = ""


def cross_references(data: bytes) -> Callable[[Any], tuple[str, str] | None]:
    """The parser's callback for undefined links. It takes `[Field][pkg.Field]` for a link, as MkDocs does."""

    def resolve(link: Any) -> tuple[str, str] | None:
        start = link["span"]["start"]
        return ("", "") if _REFERENCE.match(data, start, start + 500) else None

    return resolve
