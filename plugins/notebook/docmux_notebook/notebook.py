"""The parts of a notebook's JSON that are shown."""

import json
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from docmux import DocmuxError, LenientModel, validate


def _joined(value: Any) -> Any:
    """Text that may be saved as a list of lines, less any half of a surrogate pair, which UTF-8 cannot hold."""
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        value = "".join(value)
    return value.replace("\r\n", "\n").encode(errors="replace").decode() if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_joined)]


class Data(LenientModel):
    plain: Text = Field("", alias="text/plain")
    markdown: Text = Field("", alias="text/markdown")


class Output(LenientModel):
    text: Text = ""
    data: Data = Field(default_factory=lambda: Data.model_validate({}))
    ename: Text = ""
    evalue: Text = ""


class CellMetadata(LenientModel):
    tags: list[str] = Field(default_factory=list)
    nbsphinx: Any = None


class Cell(LenientModel):
    cell_type: str
    source: Text = ""
    outputs: list[Output] = Field(default_factory=list)
    metadata: CellMetadata = Field(default_factory=CellMetadata)


class Kernel(LenientModel):
    name: str = ""
    language: str = ""


class Metadata(LenientModel):
    kernelspec: Kernel = Field(default_factory=Kernel)
    language_info: Kernel = Field(default_factory=Kernel)


class Notebook(LenientModel):
    cells: list[Cell]
    metadata: Metadata = Field(default_factory=Metadata)


def parse_notebook(text: str) -> Notebook:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        if text.startswith("version https://git-lfs"):
            raise DocmuxError("is a Git LFS pointer; run `git lfs pull`") from None
        cause = (
            f"{error.msg}, line {error.lineno}" if isinstance(error, json.JSONDecodeError) else "too large"
        )
        raise DocmuxError(f"is not valid JSON ({cause}); mend it, or save it again from Jupyter") from None
    if isinstance(data, dict) and "worksheets" in data:
        raise DocmuxError("is in a format older than nbformat 4; save it again from Jupyter")
    try:
        return validate(Notebook, data)
    except DocmuxError as error:
        first = str(error).partition("\n")[0]
        raise DocmuxError(f"is not a notebook ({first}); save it again from Jupyter") from None
