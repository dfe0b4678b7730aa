"""Tables as Markdown."""

from selectolax.lexbor import LexborNode

from docmux_html.inline import Inline, one_line

MAX_COLUMNS = 100


def rows_of(table: LexborNode) -> list[list[LexborNode]]:
    """A table's own cells, not those of tables inside it. The parser has put every row in a group."""
    rows = (row for group in table.iter() for row in group.iter() if row.tag == "tr")
    return [cells for row in rows if (cells := [cell for cell in row.iter() if cell.tag in ("td", "th")])]


def fits_a_grid(table: LexborNode, rows: list[list[LexborNode]]) -> bool:
    """Whether it can be a Markdown table. One of one column, or one that lays out a page, is better as blocks."""
    return any(len(row) > 1 for row in rows) and not table.css_first(
        ":is(td, th) :is(pre, table, h1, h2, h3)"
    )


def grid(rows: list[list[LexborNode]], inline: Inline) -> str:
    lines: list[list[str]] = []
    # For a column, the last row that a cell from above covers, and its text.
    covered: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(rows):
        line: list[str] = []
        for cell in row:
            while (above := covered.get(len(line))) and above[0] >= number:
                line.append(above[1])
            text = one_line(inline.node(cell)).replace("|", "\\|")
            last_row = number + _span(cell, "rowspan") - 1
            for shown in [text] + [""] * (_span(cell, "colspan") - 1):
                if last_row > number and len(line) < MAX_COLUMNS:
                    covered[len(line)] = last_row, shown if len(shown) <= 80 else ""
                line.append(shown)
        lines.append(line)
    width = max(map(len, lines))
    head = lines.pop(0) if all(cell.tag == "th" or not cell.text(strip=True) for cell in rows[0]) else []
    head += [""] * (width - len(head))
    return "\n".join([_line(head), "|---" * width + "|", *map(_line, lines)])


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _span(cell: LexborNode, name: str) -> int:
    value = (cell.attributes.get(name) or "").strip()
    return max(min(int(value[:4]), MAX_COLUMNS), 1) if value.isdecimal() else 1
