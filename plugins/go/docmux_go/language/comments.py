"""Doc comments: finding them, and making Markdown of them."""

import re
from textwrap import dedent

from tree_sitter import Node

from docmux import code_block, prose, syntax

_DIRECTIVE = re.compile(r"//(?:[a-z0-9]+:[a-z0-9]|line |export |extern |nolint| ?\+build)")
_DEPRECATED = re.compile(r"(?:\A|(?<=\n))Deprecated: .*(?:\n.+)*")
_LINK_TARGET = re.compile(r"^\[([^\]\n]+)\]: (\w+://\S+)$\n?", re.M)
_BRACKETS = re.compile(rf"{prose.CODE_SPAN}|(?<![\w\]])\[(?P<label>[^\[\]]{{1,200}})\](?![\w(\[])")
_DOC_LINK = re.compile(r"\*?(?:[\w./-]+[./])?[A-Za-z_]\w*")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•]|(\d+)[.)])\s+")


class Comments:
    """Those among a node's children, by the lines that they are on."""

    def __init__(self, parent: Node) -> None:
        self._above: dict[int, Node] = {}
        self._beside: dict[int, Node] = {}
        row = -1
        for child in parent.children:
            if child.type == "comment" and child.start_point[0] == row:
                self._beside[row] = child
            elif child.type == "comment":
                self._above[child.end_point[0]] = child
            elif child.is_named or child.type in ("{", "("):
                row = child.end_point[0]

    def of(self, node: Node) -> str:
        """The comment above a declaration, and then the one at the end of its line."""
        row, above = node.start_point[0], []
        while (comment := self._above.get(row - 1)) and comment.start_point[0] < row:
            above.append(comment)
            row = comment.start_point[0]
        beside = self._beside.get(node.end_point[0])
        return "\n\n".join(filter(None, [_text(above[::-1]), _text([beside] if beside else [])]))


def split_deprecation(text: str) -> tuple[str, str]:
    """The text less its notice, and the notice."""
    found = _DEPRECATED.search(text) if "Deprecated: " in text else None
    if not found:
        return text, ""
    rest = text[: found.start()].rstrip("\n") + text[found.end() :]
    return rest.strip("\n"), " ".join(found[0].split())


def markdown(text: str) -> str:
    targets = dict(_LINK_TARGET.findall(text))
    lines = _LINK_TARGET.sub("", text).split("\n")
    blocks, row = [], 0
    while row < len(lines):
        start = row
        if not lines[row].strip():
            row += 1
        elif prose.FENCE.match(lines[row]):
            block, row = prose.read_fence(lines, row)
            blocks.append(block)
        elif lines[row][0] in " \t":
            while row < len(lines) and lines[row][:1] in " \t":
                row += 1
            blocks.append(_indented(lines[start:row], targets))
        else:
            row += 1
            # Lists were once written without indentation, but for their items' further lines.
            is_list = bool(_LIST_ITEM.match(lines[start]))
            while row < len(lines) and lines[row].strip() and not prose.FENCE.match(lines[row]):
                is_list |= lines[row][0] not in " \t" and bool(_LIST_ITEM.match(lines[row]))
                if lines[row][0] in " \t" and not is_list:
                    break
                row += 1
            blocks.append(_prose("\n".join(lines[start:row]), targets))
    return "\n\n".join(filter(None, blocks))


def _text(comments: list[Node]) -> str:
    pieces = []
    for comment in map(syntax.text_of, comments):
        if comment.startswith("/*"):
            first, _, rest = comment[2:-2].partition("\n")
            pieces.append(f"{first.strip()}\n{dedent(rest)}".rstrip())
        elif not _DIRECTIVE.match(comment):
            pieces.append(comment[2:].removeprefix(" ").rstrip())
    return "\n".join(pieces).strip("\n")


def _indented(lines: list[str], targets: dict[str, str]) -> str:
    if not _LIST_ITEM.match(lines[0]):
        return code_block(dedent("\n".join(lines)).strip("\n"), "go")
    items: list[str] = []
    for line in filter(str.strip, lines):
        if marker := _LIST_ITEM.match(line):
            items.append(f"{f'{marker[1]}.' if marker[1] else '-'} {line[marker.end() :]}")
        else:
            items[-1] += f" {line.strip()}"
    return _prose("\n".join(items), targets)


def _prose(text: str, targets: dict[str, str]) -> str:
    def linked(found: re.Match[str]) -> str:
        label = " ".join((found["label"] or "").split())
        if label in targets:
            return f"[{label}]({targets[label]})"
        return f"`{label}`" if _DOC_LINK.fullmatch(label) else found[0]

    return prose.tame(_BRACKETS.sub(linked, text))
