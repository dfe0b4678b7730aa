"""A file as the nodes that selectors count."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from docmux import Block, Outline, parse_blocks

BLOCK_KINDS = ("code", "para", "list", "table", "quote")
_QUOTE_MARK = re.compile(r"^[ \t]*> ?")


@dataclass(eq=False)
class Node:
    kind: str
    """`h1` to `h6`, one of `BLOCK_KINDS`, `html` or `*`."""
    selector: str
    """Selects exactly this node."""
    start: int
    end: int
    """With `start`, a slice of the file's lines. A heading's takes in its subsections."""
    text: str
    nested: list["Node"]
    """The nodes under a heading, or in the file."""
    lines: list[str]
    """A quote's own lines, less the marks of the quotes around it."""

    @cached_property
    def inside(self) -> dict[str, list["Node"]]:
        """The nodes that a further step chooses from, by kind."""
        nodes = self.nested
        if self.kind == "quote":
            lines = [_QUOTE_MARK.sub("", line) for line in self.lines]
            nodes = _nodes(parse_blocks(lines), lines, self.start, f"{self.selector}/")
        by_kind = defaultdict(list)
        for node in nodes:
            by_kind[node.kind].append(node)
        return dict(by_kind)


@dataclass(frozen=True, eq=False)
class ParsedFile:
    namespace: str
    given: str
    """Its entry in the `files` argument."""
    lines: list[str]
    root: Node

    @classmethod
    def of(cls, namespace: str, given: str, outline: Outline) -> "ParsedFile":
        lines = outline.lines
        end = _trimmed(lines, len(lines))
        nodes = _nodes(outline.blocks, lines, 0, "")
        # Selectors do not count HTML. A file of nothing else is one node, so that its text is shown and found.
        if not nodes and (text := "\n".join(block.text for block in outline.blocks if block.text)):
            nodes = [Node("html", "*", 0, end, text, [], [])]
        return cls(namespace, given, lines, Node("*", "*", 0, end, "", nodes, []))

    def index(self) -> str:
        """Its headings with their selectors, and how many blocks it has of each kind."""
        nodes = self.root.nested
        if "html" in self.root.inside:
            return f"{nodes[0].text}\n"
        lines = [
            f"{' ' * (int(n.kind[1]) - 1)}{n.selector} {n.text}" for n in nodes if n.kind not in BLOCK_KINDS
        ]
        counts = " ".join(
            f"{kind}:{len(self.root.inside[kind])}" for kind in BLOCK_KINDS if kind in self.root.inside
        )
        if counts:
            lines += ["---", counts]
        return "".join(f"{line}\n" for line in lines)


def _nodes(blocks: list[Block], lines: list[str], above: int, prefix: str) -> list[Node]:
    """The nodes of some blocks, in order. `above` is how many lines of the file come before `lines`."""
    nodes: list[Node] = []
    headings: list[Node] = []
    counts: Counter[str] = Counter()
    for block in blocks:
        if block.kind == "html":
            continue
        kind = f"h{block.level}" if block.level else block.kind
        while block.level and headings and headings[-1].kind >= kind:
            headings.pop().end = above + _trimmed(lines, block.start)
        if block.level or kind in BLOCK_KINDS:
            own = lines[block.start : block.end] if kind == "quote" else []
            selector = f"{prefix}{kind}.{counts[kind]}"
            node = Node(kind, selector, above + block.start, above + block.end, block.text, [], own)
            counts[kind] += 1
            nodes.append(node)
            for heading in headings:
                heading.nested.append(node)
            if block.level:
                headings.append(node)
    for heading in headings:
        heading.end = above + _trimmed(lines, len(lines))
    return nodes


def _trimmed(lines: list[str], end: int) -> int:
    while end > 1 and not lines[end - 1].strip():
        end -= 1
    return end
