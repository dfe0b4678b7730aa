"""Each directive as Markdown. One that is unknown keeps its content."""

import csv
import io
import posixpath
import re
from collections.abc import Callable

from docutils import nodes

from docmux_rst import autodoc, objects
from docmux_rst.directive import ADMONITIONS, CODE, FIXED_LANGUAGES, HIDDEN, VERSION_NOTES, Directive
from docmux_rst.ids import label_id, object_id
from docmux_rst.inline import link, shown
from docmux_rst.output import escape, inline_literal
from docmux_rst.pages import Destination
from docmux_rst.roles import split_title
from docmux_rst.writer import Cell, Writer, bold

Handler = Callable[[Writer, Directive], None]

_LABELS = {"seealso": "See also", "impl-detail": "Implementation detail"}
_STYLES = re.compile(r"[a-z][a-z\d -]*")
_LANGUAGES = {".py": "python", ".rs": "rust", ".js": "javascript", ".ts": "typescript", ".txt": "text"}


def write_directive(writer: Writer, node: Directive) -> None:
    if name := node.options.get("name"):
        writer.inline.ids.claim(name)
        writer.out.anchors.append(label_id(name))
    if handler := _HANDLERS.get(node.name.removeprefix("py:").removeprefix("std:")):
        handler(writer, node)
    elif node.name in HIDDEN or _names_a_style(writer, node):
        pass
    elif objects.is_description(node):
        objects.describe(writer, node)
    else:
        _unknown(writer, node)


def _names_a_style(writer: Writer, node: Directive) -> bool:
    """Without Sphinx, `class` names the style of the next block, and describes no class."""
    is_bare = node.name == "class" and not (writer.project.is_sphinx or node.children)
    return is_bare and bool(_STYLES.fullmatch(node.argument))


def _unknown(writer: Writer, node: Directive) -> None:
    options = "; ".join(f"{name}: {value}" for name, value in node.options.items() if value)
    if node.argument or options:
        head = writer.inline.markdown(node.argument) + (f" ({escape(options)})" if options else "")
        name = node.name.replace("-", " ").replace("_", " ").capitalize()
        writer.out.paragraph(f"{bold(escape(name), ':')} {head.strip()}", node.line)
    writer.blocks(node.children)


def _transparent(writer: Writer, node: Directive) -> None:
    writer.blocks(node.children)


def _captioned(writer: Writer, node: Directive) -> None:
    writer.out.paragraph(bold(writer.inline.markdown(node.argument)), node.line)
    writer.blocks(node.children)


def _admonition(writer: Writer, node: Directive) -> None:
    if node.name in VERSION_NOTES:
        label = escape(VERSION_NOTES[node.name].format(*node.argument.split(), "?", "?"))
    elif node.name in ADMONITIONS:
        label = _LABELS.get(node.name, node.name.capitalize())
    else:
        label = writer.inline.markdown(node.argument)
    writer.quote(bold(label, ":" if node.children else "."), node.children, node.line)


def _caption(writer: Writer, node: Directive) -> None:
    if caption := node.options.get("caption"):
        writer.out.paragraph(f"{writer.inline.markdown(caption).removesuffix(':')}:", node.line)


def _code(writer: Writer, node: Directive) -> None:
    if "hide" in node.options:
        return
    text = node.text
    if node.name == "parsed-literal":
        text = "\n".join(shown(writer.inline.unlinked(line)) for line in text.split("\n"))
    # SQLAlchemy's `pycon+sql` is shown as `pycon`.
    language = FIXED_LANGUAGES.get(node.name) or re.split(r"[\s+]sql|\s", node.argument)[0]
    _caption(writer, node)
    writer.code(text, language, node.line, node.last_line)


def _code_file(writer: Writer, node: Directive) -> None:
    text = writer.includes.text(node, node.argument)
    if text is None:
        writer.out.paragraph(f"*(Not included: {inline_literal(node.argument)})*", node.line)
        return
    suffix = posixpath.splitext(node.argument)[1]
    language = node.options.get("language") or node.options.get("code") or _LANGUAGES.get(suffix, suffix[1:])
    _caption(writer, node)
    if "parser" in node.options and suffix == ".md":
        writer.out.block(text.split("\n"), node.line, node.line)
    else:
        writer.code(text.strip("\n"), language or "text", node.line, node.line)


def _raw(writer: Writer, node: Directive) -> None:
    if "html" in node.argument.split() and (text := _content(writer, node)):
        writer.out.block(
            [line for line in text.split("\n") if line.strip()] or [""], node.line, node.last_line
        )


def _content(writer: Writer, node: Directive) -> str | None:
    """Its content, or else that of the file that it names."""
    if "url" in node.options:
        writer.problems.append(f"{node} is left out: its URL is never fetched; save it as a file")
        return None
    return writer.includes.text(node, node.options["file"]) if "file" in node.options else node.text


def _image(writer: Writer, node: Directive) -> None:
    source = "".join(node.argument.split())
    if source.startswith("/"):
        source = writer.pages.relative(writer.pages.locate(source))
    writer.out.paragraph("!" + link(escape(node.options.get("alt", "")), source), node.line)
    writer.blocks(node.children)


def _list_table(writer: Writer, node: Directive) -> None:
    items = [item for each in node.children if isinstance(each, nodes.bullet_list) for item in each.children]
    lists = [item.children[0] for item in items if len(item.children) == 1]
    if not items or len(lists) < len(items) or not all(isinstance(each, nodes.bullet_list) for each in lists):
        _captioned(writer, node)
        return
    writer.out.paragraph(bold(writer.inline.markdown(node.argument)), node.line)
    rows: list[list[Cell]] = [[cell.children for cell in row.children] for row in lists]
    writer.table(rows, node.options.get("header-rows", "0") != "0", node.line)


def _csv_table(writer: Writer, node: Directive) -> None:
    delimiter = node.options.get("delim") or ","
    delimiter = {"tab": "\t", "space": " "}.get(delimiter, delimiter[0])
    header = node.options.get("header", "")
    text = _content(writer, node) or ""
    try:
        head = list(
            csv.reader([header], delimiter=delimiter if delimiter in header else ",", skipinitialspace=True)
        )
        body = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != " "))
    except (csv.Error, ValueError):
        writer.code(text, "csv", node.line, node.last_line)
        return
    writer.out.paragraph(bold(writer.inline.markdown(node.argument)), node.line)
    rows: list[list[Cell]] = [[[nodes.paragraph("", cell)] for cell in row] for row in head + body if row]
    writer.out.line = node.last_line
    writer.table(rows, bool(header) or node.options.get("header-rows", "0") != "0", node.line)


def _toctree(writer: Writer, node: Directive) -> None:
    links: dict[Destination | str, str] = {}
    for entry in filter(None, map(str.strip, node.content.data)):
        title, target = split_title(entry)
        if "://" in target:
            links[target] = link(escape(title or target), target)
        elif "glob" in node.options and re.search(r"[*?\[]", target):
            for each in writer.pages.matching(target):
                links.setdefault(each, writer.inline.link_to(each, ""))
        elif destination := writer.pages.page(target):
            links[destination] = writer.inline.link_to(destination, title)
        elif target not in ("self", "genindex", "modindex", "search") and not entry.startswith(".."):
            writer.problems.append(f"{node} names {target!r}, which is no page; correct or remove it")
    destinations = list(reversed(links) if "reversed" in node.options else links)
    writer.child_pages += [
        writer.pages.relative(each.path) for each in destinations if isinstance(each, Destination)
    ]
    if destinations:
        _caption(writer, node)
        writer.out.block([f"- {links[each]}" for each in destinations], node.line, node.last_line)


def _term(writer: Writer, node: Directive) -> None:
    terms = [writer.inline.unlinked(line.partition(" : ")[0]) for line in node.argument.split("\n")]
    text = ", ".join(terms)
    ids = [object_id("term", shown(term)) for term in terms]
    writer.out.heading(writer.level + 1, text, shown(text), node.line, ids)
    writer.under_heading(node.children)


def _highlight(writer: Writer, node: Directive) -> None:
    writer.language = "".join(node.argument.split()[:1])


def _role(writer: Writer, node: Directive) -> None:
    if node.name == "default-role":
        writer.inline.roles[""] = node.argument
    else:
        name, _, base = node.argument.lower().partition("(")
        writer.inline.roles[name.strip()] = base.strip(") ") or "span"


def _each(names: str, handler: Handler) -> dict[str, Handler]:
    return dict.fromkeys(names.split(), handler)


_HANDLERS = {
    **dict.fromkeys([*ADMONITIONS, *VERSION_NOTES, "admonition", "topic", "sidebar"], _admonition),
    **dict.fromkeys([*CODE, *FIXED_LANGUAGES], _code),
    **dict.fromkeys(autodoc.DIRECTIVES, autodoc.fill),
    **_each("only ifconfig container compound rst-class cssclass glossary hlist", _transparent),
    **_each("epigraph highlights pull-quote tabs tab-set grid grid-item", _transparent),
    **_each("rubric centered table tab group-tab tab-item dropdown card grid-item-card", _captioned),
    **_each("include literalinclude", _code_file),
    **_each("image figure", _image),
    **_each("role default-role", _role),
    **_each("module currentmodule program", objects.enter_scope),
    "autosummary": autodoc.summarise,
    "csv-table": _csv_table,
    "glossary-term": _term,
    "highlight": _highlight,
    "list-table": _list_table,
    "raw": _raw,
    "toctree": _toctree,
}
