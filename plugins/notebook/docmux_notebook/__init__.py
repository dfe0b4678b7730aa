"""Jupyter notebooks."""

from docmux import Conversion, Document, Format, hookimpl


def _convert(conversion: Conversion) -> Document | None:
    from docmux_notebook.cells import convert

    return convert(conversion)


@hookimpl
def docmux_formats() -> list[Format]:
    return [Format("notebook", (".ipynb",), _convert)]
