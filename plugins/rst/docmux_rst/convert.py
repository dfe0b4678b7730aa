"""One page from start to end: parse its blocks, learn what it defines, then write it out."""

from docmux import Conversion, DocmuxError, Document
from docmux_rst.handlers import write_directive
from docmux_rst.includes import Includes
from docmux_rst.inline import Inline
from docmux_rst.lines import split_lines
from docmux_rst.pages import Pages
from docmux_rst.parser import parse
from docmux_rst.project import project_of
from docmux_rst.targets import Targets
from docmux_rst.writer import Writer

_SETTING_DIRECTIVES = ("role", "default-role", "highlight", "currentmodule")


def convert(conversion: Conversion) -> Document:
    return convert_text(conversion, conversion.read_text(conversion.path), 0)


def convert_text(conversion: Conversion, written: str, level: int) -> Document:
    """`written` is the page, or a part of a Markdown page under a heading of `level`."""
    try:
        return _convert(conversion, written, level)
    except RecursionError:
        raise DocmuxError(f"{conversion.path}: is nested too deeply; flatten it") from None


def _convert(conversion: Conversion, written: str, level: int) -> Document:
    path = conversion.path
    project = project_of(conversion)
    pages = Pages(conversion, project)
    problems: list[str] = []
    includes = Includes(conversion, project, pages, problems)

    # Only their definitions are used: any text of theirs would be the same on every page.
    around = "\n\n".join(project.setting(name, "") for name in ("rst_prolog", "rst_epilog"))
    shared = parse(split_lines(around, path, 1), includes.lines)
    page = parse(split_lines(written, path), includes.lines)

    targets = Targets(path, [shared, page])
    inline = Inline(path, project, pages, targets, problems)
    language = project.setting("highlight_language", "default" if project.is_sphinx else "")
    writer = Writer(
        conversion,
        project,
        pages,
        includes,
        targets,
        inline,
        problems,
        write_directive,
        language,
        level=level,
    )
    writer.blocks(node for node in shared.children if getattr(node, "name", "") in _SETTING_DIRECTIVES)
    writer.blocks(page.children)
    text, line_numbers = writer.out.finish()
    # docutils reports a malformed table at the end of a file as on the line after it.
    last = written.removesuffix("\n").count("\n") + 1
    return Document(
        text,
        line_numbers=[min(number, last) for number in line_numbers],
        problems=list(dict.fromkeys(problems)),
        children=list(dict.fromkeys(writer.child_pages)),
        cross_ref=True,
    )
