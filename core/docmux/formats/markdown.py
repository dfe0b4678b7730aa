"""Markdown as a format: what site generators would put into a page before they render it."""

from docmux.formats.format import Conversion, Format
from docmux.sources.document import Document
from docmux.sources.globs import MARKDOWN_SUFFIXES


def is_plain(text: str) -> bool:
    """Whether `text` is sure to need no conversion. Every Markdown file is asked, so it must be quick."""
    return True


def _convert(conversion: Conversion) -> Document:
    return Document(conversion.read_text(conversion.path))


MARKDOWN = Format("markdown", MARKDOWN_SUFFIXES, _convert)
