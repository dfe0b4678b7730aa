"""The pages of built sites."""

from docmux import Conversion, Document, Format, hookimpl
from docmux_html.sites import SUFFIXES, pick_pages


def _convert(conversion: Conversion) -> Document | None:
    from docmux_html.page import convert

    return convert(conversion)


@hookimpl
def docmux_formats() -> list[Format]:
    return [Format("html", SUFFIXES, _convert, needs=("selectolax",), picks=pick_pages)]
