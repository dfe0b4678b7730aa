"""reStructuredText, with Sphinx's directives and roles."""

from docmux import Conversion, Document, Format, hookimpl
from docmux_rst.project import pick_pages


def _convert(conversion: Conversion) -> Document:
    from docmux_rst.convert import convert

    return convert(conversion)


def _embed(conversion: Conversion, text: str, level: int) -> Document:
    from docmux_rst.convert import convert_text

    return convert_text(conversion, text, level)


@hookimpl
def docmux_formats() -> list[Format]:
    return [
        Format(
            "rst",
            (".rst", ".rest", ".txt"),
            _convert,
            needs=("docutils",),
            picks=pick_pages,
            embed=_embed,
        )
    ]
