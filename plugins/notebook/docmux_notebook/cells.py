"""A notebook's cells as Markdown."""

import re
from collections.abc import Iterator

from docmux import Conversion, DocmuxError, Document, code_block, parse_blocks, read_front_matter
from docmux_notebook.notebook import Cell, Output, parse_notebook

OUTPUT_LINES = 20
OUTPUT_CHARACTERS = 1_000

_IMAGE_DATA = re.compile(r"""data:[\w.+-]+/[\w.+-]+;base64,[A-Za-z0-9+/=]*+(?>(?:\n[A-Za-z0-9+/=]{40,}+)*)""")
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# What Python prints in place of a picture, a widget or other rich output.
_STAND_IN = re.compile(
    r"\[?<(?:Figure |Axes|IPython\.|matplotlib\.|PIL\.|[\w.]+ (?:object )?at 0x)[^\n]*>\]?"
)
_FENCE = re.compile(r"`{3,}|~{3,}")


def convert(conversion: Conversion) -> Document | None:
    text = conversion.read_text(conversion.path)
    if not text.strip():
        return None
    try:
        notebook = parse_notebook(text)
        about = notebook.metadata
        language = re.sub(r"[\s`]", "", about.language_info.name or about.kernelspec.language).lower()
        blocks = [block for cell in notebook.cells for block in _blocks(cell, language) if block]
    except DocmuxError as error:
        raise DocmuxError(f"{conversion.path}: {error}") from None
    return Document("\n\n".join(blocks) + "\n", has_lines=False, cross_ref=True) if blocks else None


def _blocks(cell: Cell, language: str) -> Iterator[str]:
    # Jupyter Book and nbsphinx leave these out of the published page.
    tags = {tag.replace("_", "-") for tag in cell.metadata.tags}
    if "remove-cell" in tags or cell.metadata.nbsphinx == "hidden":
        return
    source = _IMAGE_DATA.sub("", cell.source).strip("\n").rstrip()
    # Quarto keeps the front matter in a raw cell.
    if cell.cell_type == "markdown" or (cell.cell_type == "raw" and read_front_matter(source).data):
        yield _closed(source)
    elif source and "remove-input" not in tags:
        yield code_block(source, language if cell.cell_type == "code" else "")
    output = "\n".join(filter(None, map(_output_text, cell.outputs)))
    if output and "remove-output" not in tags:
        yield code_block(_short(output), "output")


def _closed(markdown: str) -> str:
    """A cell's text, with any fence, tag or comment that it leaves open closed, lest it swallow the next cell."""
    lines = markdown.split("\n")
    last = parse_blocks([*lines, "", "next"])[-1]
    if last.start >= len(lines):
        return markdown
    opening = lines[last.start].lstrip()
    if fence := _FENCE.match(opening):
        return f"{markdown}\n{fence[0]}"
    tag = re.match(r"<(\w+)", opening)
    return f"{markdown}\n</{tag[1]}>" if tag else f"{markdown}\n-->"


def _output_text(output: Output) -> str:
    if output.ename:
        text = f"{output.ename}: {output.evalue}"
    else:
        text = output.text or output.data.markdown or output.data.plain
    if _STAND_IN.fullmatch(text):
        return ""
    # A progress bar writes over its line.
    lines = _COLOURS.sub("", _IMAGE_DATA.sub("", text)).split("\n")
    return "\n".join(line.rstrip().rpartition("\r")[2] for line in lines).strip("\n")


def _short(text: str) -> str:
    start = "\n".join(text[:OUTPUT_CHARACTERS].split("\n")[:OUTPUT_LINES])
    return text if start == text else f"{start}\n[output cut]"
