"""reStructuredText, with Sphinx's directives and roles."""

from docmux import Conversion, Document, Format, hookimpl
from docmux_rst.project import pick_pages


def _convert(conversion: Conversion) -> Document | None:
    from docmux_rst.convert import convert

    return convert(conversion)


@hookimpl
def docmux_formats() -> list[Format]:
    return [
        Format("rst", (".rst", ".rest", ".txt"), _convert, needs=("docutils",), picks=pick_pages, revision=2)
    ]
