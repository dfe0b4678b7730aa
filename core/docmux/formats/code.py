"""Each language as a format: a source file's symbols as Markdown, for any folder that `include`s it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from docmux.errors import DocmuxError
from docmux.formats.format import Conversion, Format
from docmux.jobs.worker import restart_clock
from docmux.sources.document import Document
from docmux.sources.root import Root
from docmux.symbols import markdown
from docmux.symbols.language import Code, Language
from docmux.symbols.lookup import find
from docmux.symbols.naming import Named, name_all
from docmux.symbols.parsing import Parser
from docmux.symbols.table import Table


def format_of(language: Language) -> Format:
    convert, describe = partial(_convert, language), partial(_describe, language)
    return Format(language.name, language.suffixes, convert, language.needs, prose=False, describe=describe)


def _convert(language: Language, conversion: Conversion) -> Document | None:
    """A code file as Markdown. Any file of its package may re-export its symbols, so the whole package is read."""
    path = conversion.path
    known: tuple[Table, dict[str, list[Named]]] | None = conversion.memo.get(language.name)
    if not (known and path in known[0].code.paths):
        code = language.rules.code_around(conversion.root, path)
        if not code:
            raise DocmuxError(f"{language.name} code is read only in an installed package")
        table = Table(language, code, _parser(conversion), on_read=lambda path: restart_clock())
        # Files come in path order, so the package before this one is seldom needed again.
        known = conversion.memo[language.name] = table, name_all(table)
    table, entries = known
    if not table.file(path) and path in table.problems:
        raise DocmuxError(table.problems[path])
    return markdown.document(path, entries.get(path, []), table.problems.get(path, ""))


def _describe(
    language: Language, conversion: Conversion, name: str, level: int, members: Sequence[str] | None
) -> str | None:
    """The Markdown for a placeholder. It makes new tables, so that the page depends only on the files it reads."""
    tables: dict[tuple[str, ...], Table] = {}

    def depend(root: Root, path: str) -> None:
        restart_clock()
        with suppress(DocmuxError):  # A link that leads outside is never read.
            conversion.depend(path, root)

    def table_of(code: Code) -> Table:
        new = Table(language, code, _parser(conversion), imported, partial(depend, code.root))
        return tables.setdefault((code.root.real, *code.modules.values()), new)

    def imported(name: str) -> list[Table]:
        found = (language.rules.code_named(root, name) for root in (conversion.root, *conversion.libraries))
        return [table_of(code) for code in found if code]

    symbols = [symbol for table in imported(name) if (symbol := find(table, name))]
    best = min(symbols, key=lambda symbol: symbol.kind == "import", default=None)
    return markdown.placeholder(best, name, level, members) if best else None


def _parser(conversion: Conversion) -> Parser:
    return Parser(memory=conversion.memo.setdefault(__name__, {}))
