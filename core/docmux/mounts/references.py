"""An installed package's code file as Markdown, for whatever reads whole documents."""

import threading
from functools import lru_cache
from pathlib import Path

from docmux.packages.package import OnDisk
from docmux.sources.document import Document
from docmux.symbols import markdown
from docmux.symbols.naming import Named, name_all
from docmux.symbols.parsing import Parser
from docmux.symbols.table import Table

_turn = threading.Lock()


def reference_of(files: OnDisk, path: str, cache: Path | None) -> Document:
    with _turn:
        table, entries = _names_of(files, cache)
        return markdown.document(path, entries.get(path, []), table.problems.get(path, "")) or Document("")


@lru_cache(maxsize=1)
def _names_of(files: OnDisk, cache: Path | None) -> tuple[Table, dict[str, list[Named]]]:
    assert files.language
    table = Table(files.language, files.code, Parser(cache))
    return table, name_all(table)
