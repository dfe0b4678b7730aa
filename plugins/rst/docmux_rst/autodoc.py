"""`autoclass` and its kin, filled from the docstrings by a format that reads source code."""

import re

from docmux import DocmuxError, Outline
from docmux_rst.directive import Directive
from docmux_rst.ids import object_id
from docmux_rst.objects import full_name, inside, mark_module
from docmux_rst.output import MAX_LEVEL, escape, inline_literal
from docmux_rst.writer import Writer

_CONTAINERS = ("automodule", "autoclass", "autoexception")
DIRECTIVES = (
    *_CONTAINERS,
    *("autofunction", "autodecorator", "automethod", "autoattribute", "autoproperty", "autodata", "autotype"),
)


def fill(writer: Writer, node: Directive) -> None:
    written = re.split(r"[\s(]", node.argument)[0].replace("::", ".")
    is_module = node.name == "automodule"
    names = [written] if is_module else _candidates(writer, written)
    options = _options(writer, node)
    name, text = _describe(writer, node, names, _members(node, options))
    if is_module:
        writer.scope["module"] = name
        mark_module(writer, node)
    own, members = _split(text, _listed(options.get("exclude-members")))
    if own:
        writer.out.block(own, node.line, node.line)
    else:
        writer.out.heading(writer.level + 1, inline_literal(name), name, node.line, [object_id(name)])
    with inside(writer, name, node.name in _CONTAINERS and not is_module):
        writer.under_heading(node.children)
    if members:
        writer.out.block(members, writer.out.line, writer.out.line)


def summarise(writer: Writer, node: Directive) -> None:
    """`autosummary`. With `toctree`, Sphinx would make a page for each name, so each is given in full."""
    in_full = "toctree" in node.options
    items = []
    for written in re.findall(r"^~?([\w.]+)", node.text, re.M):
        name, text = _describe(writer, node, _candidates(writer, written), None if in_full else [])
        if in_full and text:
            writer.out.block(text.strip().split("\n"), node.line, node.line)
            continue
        paragraphs = (block.text for block in Outline(text).blocks if block.kind == "para" and block.text)
        sentence = re.split(r"(?<=\.)\s", next(paragraphs, ""))[0]
        items.append(f"- {inline_literal(name)}" + (f": {escape(sentence)}" if sentence else ""))
    if items:
        writer.out.block(items, node.line, node.last_line)


def _candidates(writer: Writer, written: str) -> list[str]:
    """The full names that may be meant: it may be whole already, or lie in the current class or module."""
    module = writer.scope.get("module", "")
    names = [full_name(writer, written), f"{module}.{written}".lstrip("."), written]
    if written.startswith(f"{module.partition('.')[0]}."):
        names.reverse()
    return list(dict.fromkeys(names))


def _describe(
    writer: Writer, node: Directive, names: list[str], members: list[str] | None
) -> tuple[str, str]:
    """The first of the names that is found, and its reference. That is empty if none is."""
    causes = []
    for name in names:
        try:
            return name, writer.conversion.describe(name, min(writer.level + 1, MAX_LEVEL), members)
        except DocmuxError as error:
            causes.append(error)
    writer.problems.append(f"{node} is left unfilled: {causes[0]}")
    return names[0], ""


def _options(writer: Writer, node: Directive) -> dict[str, object]:
    options: dict[str, object] = {**writer.project.setting("autodoc_default_options", {}), **node.options}
    return {
        name: value for name, value in options.items() if value is not False and f"no-{name}" not in options
    }


def _members(node: Directive, options: dict[str, object]) -> list[str] | None:
    if node.name not in _CONTAINERS or not {"members", "inherited-members"} & set(options):
        return []
    listed = _listed(options.get("members"))
    return [*listed, *_listed(options.get("special-members"))] if listed else None


def _listed(value: object) -> list[str]:
    return re.findall(r"\w+", value) if isinstance(value, str) else []


def _split(text: str, excluded: list[str]) -> tuple[list[str], list[str]]:
    """The lines of an object's own reference, and those of its members. A directive's content goes between."""
    if not text:
        return [], []
    outline = Outline(text)
    own, *members = [each for each in outline.sections if each.level] or outline.sections
    lines: list[str] = []
    skip_to = 0
    for section in members:
        if section.headings[-1].rpartition(".")[2] in excluded:
            skip_to = max(skip_to, section.tree_end)
        if section.start >= skip_to:
            lines += ["", *outline.lines[section.start : section.end]]
    return outline.lines[: own.end], lines[1:]
