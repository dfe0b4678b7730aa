"""The blocks of plain reStructuredText as Markdown."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from docutils import nodes

from docmux import Conversion
from docmux_rst.directive import Directive
from docmux_rst.ids import label_id
from docmux_rst.includes import Includes
from docmux_rst.inline import Inline, shown
from docmux_rst.output import Output, inline_literal
from docmux_rst.pages import Pages
from docmux_rst.project import SphinxProject
from docmux_rst.targets import Targets, is_label, names_of

Cell = Iterable[nodes.Node]

_PARAMETERS = {"param", "parameter", "arg", "argument", "key", "keyword", "kwarg", "var", "ivar", "cvar"}
_FIELDS = {"return": "Returns", "rtype": "Return type", "raise": "Raises", "except": "Raises"}
_METADATA = {"orphan", "tocdepth", "nosearch", "no-search", "nocomments", "hide-toc", "meta"}
_DOCTEST_MARKS = re.compile(r" ?# ?doctest:.*|^<BLANKLINE>$", re.M)
_ERROR = 3


@dataclass
class Writer:
    """Writes one page. It holds all that the directives' handlers need, and the state that they share."""

    conversion: Conversion
    project: SphinxProject
    pages: Pages
    includes: Includes
    targets: Targets
    inline: Inline
    problems: list[str]
    write_directive: Callable[["Writer", Directive], None]
    language: str
    """The language of code that names none."""
    out: Output = field(default_factory=Output)
    level: int = 0
    """The level of the heading that it is under."""
    scope: dict[str, str] = field(default_factory=dict)
    """The current module, class, program and so on."""
    child_pages: list[str] = field(default_factory=list)
    """Those that its toctrees name."""

    def blocks(self, children: Iterable[nodes.Node]) -> None:
        for node in children:
            if isinstance(node, nodes.Element):
                self._block(node)

    def under_heading(self, children: Iterable[nodes.Node]) -> None:
        self.level += 1
        self.blocks(children)
        self.level -= 1

    def code(self, text: str, language: str, line: int | None, last: int | None = None) -> None:
        language = language or self.language
        if language == "default":
            # Sphinx tries Python, and leaves plain what is not.
            language = {">>> ": "pycon", "$ ": "console"}.get(text[: text.find(" ") + 1], "python")
        if text.startswith(">>>"):
            text = _DOCTEST_MARKS.sub("", text)
        self.out.code(text, "" if language in ("none", "text") else language, line, last)

    def quote(self, label: str, children: Iterable[nodes.Node], line: int | None) -> None:
        with self.out.indented("> ", "> "):
            self.out.lead(label, line)
            self.blocks(children)

    def table(self, rows: list[list[Cell]], has_header: bool, line: int | None) -> None:
        written: list[list[str]] = [] if has_header else [[]]
        for cells in rows:
            written.append([])
            for cell in cells:
                with self.out.cell(written[-1]):
                    self.blocks(cell)
        if width := max(map(len, written), default=0):
            written.insert(1, ["---"] * width)
            lines = [f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in written]
            self.out.block(lines, line, max(line or 0, self.out.line))

    def _block(self, node: nodes.Element) -> None:
        match node:
            case nodes.paragraph():
                text, line = node.astext(), _line_of(node)
                last = line + text.count("\n") if line else None
                self.out.paragraph(self.inline.markdown(text), line, last)
            case Directive():
                if not node.substitution:
                    self.write_directive(self, node)
            case nodes.section():
                self._section(node)
            case nodes.literal_block():
                self.code(node.astext(), "", node.line)
            case nodes.doctest_block():
                self.code(node.astext(), "pycon", node.line)
            case nodes.target():
                self._target(node)
            case nodes.bullet_list():
                self._list(("- ", "", item) for item in node.children)
            case nodes.enumerated_list():
                self._list((f"{n}. ", "", item) for n, item in enumerate(node.children, node.get("start", 1)))
            case nodes.definition_list() | nodes.option_list():
                self._list(("- ", self._term(item), item.children[-1]) for item in node.children)
            case nodes.field_list():
                self._fields(node)
            case nodes.block_quote():
                self._block_quote(node)
            case nodes.attribution():
                self.out.paragraph(f"— {self.inline.markdown(node.astext())}", _line_of(node))
            case nodes.line_block():
                lines = [self.inline.markdown(each.astext()) for each in node.findall(nodes.line)]
                self.out.paragraph("  \n".join(filter(None, lines)), _line_of(node))
            case nodes.table():
                self.table(_rows(node), node.next_node(nodes.thead) is not None, _line_of(node))
            case nodes.footnote() | nodes.citation():
                with self.out.indented(f"{self.inline.footnote(node)}: ", "    "):
                    self.blocks(node.children)
            case nodes.transition():
                self.out.block(["***"], None)
            case nodes.system_message() if node["level"] >= _ERROR:
                # What could not be parsed, such as a ragged table, is in no other node.
                for source in node.findall(nodes.literal_block):
                    self.out.code(source.astext(), "", node.get("line"))

    def _section(self, node: nodes.section) -> None:
        text = self.inline.unlinked(node.children[0].astext())
        title = shown(text)
        own = self.inline.ids.claim(title)
        if own in self.targets.label_ids:
            own = ""  # Links to the label must not land here.
        self.out.heading(self.level + 1, text, title, _line_of(node), [], own)
        self.under_heading(node.children[1:])

    def _target(self, node: nodes.target) -> None:
        for name in names_of(node) or [""]:
            self.inline.ids.claim(name)
            if name and is_label(node):
                self.out.anchors.append(label_id(name))

    def _list(self, items: Iterable[tuple[str, str, nodes.Node]]) -> None:
        """Each item is its marker, the words that lead it, and its body."""
        for number, (marker, lead, body) in enumerate(items):
            with self.out.indented(marker, " " * len(marker), is_tight=number > 0):
                self.out.lead(lead, _line_of(body.parent) if lead else None)
                self.blocks(body.children)

    def _term(self, item: nodes.Node) -> str:
        if isinstance(item, nodes.option_list_item):
            return f"{inline_literal(item.children[0].astext())}:"
        term = self.inline.markdown(" : ".join(each.astext() for each in item.children[:-1]))
        return term if term.rstrip("*").endswith((":", "?", ".")) else f"{term}:"

    def _fields(self, node: nodes.field_list) -> None:
        fields = [(each.children[0].astext().split() or [""], each.children[1]) for each in node.children]
        types = {words[-1]: body.astext() for words, body in fields if words[0] in ("type", "vartype")}
        described = {words[-1] for words, _ in fields if words[0] in _PARAMETERS}
        self._list(
            ("- ", self._field_name(words, types), body)
            for words, body in fields
            if words[0] not in _METADATA and not (words[0] in ("type", "vartype") and words[-1] in described)
        )

    def _field_name(self, words: list[str], types: dict[str, str]) -> str:
        if words[0] in _PARAMETERS and words[1:]:
            kind = self.inline.markdown(" ".join(words[1:-1]) or types.get(words[-1], ""))
            return inline_literal(words[-1].replace("\\", "")) + (f" ({kind}):" if kind else ":")
        first = _FIELDS.get(words[0], words[0][:1].upper() + words[0][1:])
        return f"{self.inline.markdown(' '.join([first, *words[1:]]))}:"

    def _block_quote(self, node: nodes.block_quote) -> None:
        # Lists, tables and descriptions are often indented by mere habit.
        if any(isinstance(each, Directive) for each in node.children) or not any(
            isinstance(each, nodes.paragraph) for each in node.children
        ):
            self.blocks(node.children)
        else:
            self.quote("", node.children, None)


def bold(markdown: str, end: str = "") -> str:
    if not markdown.endswith((".", "?", "!", ":")):
        markdown += end
    return markdown if "**" in markdown or not markdown else f"**{markdown}**"


def _line_of(node: nodes.Node) -> int | None:
    """The line of its first text."""
    while node.children:
        node = node.children[0]
    return node.line


def _rows(table: nodes.table) -> list[list[Cell]]:
    """A table's cells. Markdown has no spans, so the further places that a cell spans are empty."""
    group = table.children[0]
    rows = [row for part in group.children for row in part.children]
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        for entry in row.children:
            assert isinstance(entry, nodes.entry)
            left = next(n for n in range(len(grid[top]) + 1) if n not in grid[top])
            for cells in grid[top : top + entry.get("morerows", 0) + 1]:
                cells.update(dict.fromkeys(range(left, left + entry.get("morecols", 0) + 1), ()))
            grid[top][left] = entry.children
    return [[cells[n] for n in sorted(cells)] for cells in grid]
