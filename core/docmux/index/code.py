"""A package's code as records: a passage for each symbol, each parameter that has text, and each fact."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from docmux.errors import DocmuxError
from docmux.index.records import MAX_ALIASES, About, Passage, Record, Role, Traits, cut
from docmux.jobs.worker import limited, start_step
from docmux.symbols.facts import facts_in
from docmux.symbols.language import Code, Language
from docmux.symbols.lookup import is_copy, slug_of
from docmux.symbols.model import Symbol
from docmux.symbols.naming import Named, name_all
from docmux.symbols.parsing import Parser
from docmux.symbols.statements import Fact, decode
from docmux.symbols.table import Table
from docmux.symbols.wording import declaration

MAX_SIGNATURE = 600

_ROLES = {"message": Role.MESSAGE, "setting": Role.SETTING}
# Examples are half of many a docstring, and their words are those of some made-up program.
_EXAMPLES = re.compile(r"```(?s:.*?)```|>>> (?s:.*?)(?:\n\s*\n|\Z)|\nSee Also\n-{3,}\n(?s:.*?)(?:\n\n|\Z)")


@dataclass(frozen=True)
class PackageCode:
    """What a batch holds for each code file of a package. Its names are learnt all at once."""

    language: Language
    code: Code
    indexed: frozenset[str]
    size: int
    """Of those, in bytes."""
    parser: Parser
    prefix: str
    """What comes before a file's path, in the path of its document."""
    crashing: dict[str, str] = field(default_factory=dict)
    """The files that hung or crashed a worker, each with the cause. They are passed over."""


class CodeReader:
    def __init__(self, package: PackageCode) -> None:
        self._package = package
        readable = package.code.paths.difference(package.crashing)
        code = Code(package.code.root, readable, package.code.modules, package.code.details)
        self._table = Table(package.language, code, package.parser, on_read=self._start)
        self._passages: dict[str, list[tuple[Passage, Traits]]] = defaultdict(list)
        self._entries: dict[str, list[Named]] = {}
        self._by_local_name: dict[str, list[Named]] = defaultdict(list)
        if any(path.lower().endswith(tuple(package.language.suffixes)) for path in package.indexed):
            with limited(None):
                self._entries = name_all(self._table)
                entries = [each for entries in self._entries.values() for each in entries]
                self._add_symbols(entries)
            for each in entries:
                symbol = each.symbol
                self._by_local_name[symbol.local_name].append(each)
                # Declarations put in a namespace a class that its script has at the top.
                if symbol.kind == "class" and symbol.name != symbol.local_name:
                    self._by_local_name[symbol.name].append(each)

    def read(self, path: str) -> tuple[Record, list[str], bool]:
        """A file's record, its problems, and whether it defines anything. Raises if it should be tried again."""
        table = self._table
        if path in table.lost or path in self._package.crashing:
            raise DocmuxError(self._package.crashing.get(path) or table.problems[path])
        passages = self._passages.pop(path, [])
        defines = any(each.symbol.owner or each.symbol.text for each in self._entries.get(path, ()))
        if path in self._package.indexed:
            with limited(self._package.prefix + path):
                passages += self._facts(path)
        problems = [table.problems[path]] if path in table.problems else []
        return Record(About([], [], ""), passages), problems, defines

    def _start(self, path: str) -> None:
        if path in self._table.code.paths:
            start_step(self._package.prefix + path)

    def _add_symbols(self, entries: list[Named]) -> None:
        separator = self._table.language.separator
        done = {_position(each.symbol) for each in entries}
        taken = []
        for each in entries:
            symbol = each.symbol
            if (symbol.kind != "module" or symbol.text or symbol.owner) and not _only_keeps_a_parameter(each):
                self._add(symbol, each.name, Role.SYMBOL, each.other_names[:MAX_ALIASES])
            for parameter in symbol.api.parameters(symbol) if symbol.kind != "module" else ():
                is_inside = symbol.first_line <= parameter.first_line <= symbol.last_line
                # With no text, only what users are likeliest to set is worth a row.
                is_setting = parameter.default and (symbol.kind == "class" or not each.owner)
                if parameter.text or parameter.deprecated or parameter.kind == "option" or is_setting:
                    order = not (is_inside and parameter.path == symbol.path), len(each.name)
                    taken.append((order, f"{each.name}{separator}{parameter.name}", parameter))
        # An option that many functions take is indexed once: where it is written, or else under the plainest name.
        for _, name, parameter in sorted(taken, key=lambda each: each[0]):
            if _position(parameter) not in done:
                done.add(_position(parameter))
                self._add(parameter, name, Role.PARAMETER, [])

    def _add(self, symbol: Symbol, name: str, role: int, aliases: list[str]) -> None:
        prose = "\n".join(filter(None, [symbol.deprecated, _EXAMPLES.sub("", symbol.text)]))
        signature = declaration(symbol)[:MAX_SIGNATURE]
        if symbol.kind == "class":
            signature += f" {' '.join(each.name for each in symbol.api.parameters(symbol))}"[:MAX_SIGNATURE]
        lines = symbol.first_line, symbol.last_line
        for piece, text in enumerate(cut(f"{signature}\n{prose}")):
            traits = Traits(0, piece, False, 0 if prose else 1, aliases, role)
            self._passages[symbol.path].append((Passage(slug_of(name), *lines, "", [name], text), traits))

    def _facts(self, path: str) -> Iterator[tuple[Passage, Traits]]:
        text = ""
        with suppress(DocmuxError):
            text = decode(self._table.code.root.read_bytes(path))
        variables = {
            each.symbol.last_line: each.symbol
            for each in self._entries.get(path, ())
            if each.symbol.kind == "variable"
        }
        for fact in facts_in(self._table.language, text):
            if fact.kind == "method" and not self._is_undeclared(fact.inside):
                continue
            # A public constant has a row already, which lacks only a plain comment.
            known = variables.get(fact.last_line)
            if not (known and (known.text or fact.text == fact.statement) and fact.kind == "constant"):
                traits = Traits(0, 0, True, 1, [], _ROLES.get(fact.kind, Role.VALUE))
                yield passage_of(fact, fact.inside and self._name_around(fact.inside, path)), traits

    def _is_undeclared(self, method: str) -> bool:
        """Types that are written by hand lag behind the code."""
        owner, _, name = method.rpartition(self._table.language.separator)
        classes = [each.symbol for each in self._by_local_name.get(owner, ())]
        return bool(classes) and not any(each.api.member(each, name) for each in classes)

    def _name_around(self, inside: str, path: str) -> str:
        """The public name of a definition, or of the nearest one around it; else its name in its file."""
        language = self._table.language
        steps = inside.split(language.separator)
        for count in range(len(steps), 0, -1):
            alike = self._by_local_name.get(language.separator.join(steps[:count]), [])
            found = [each for each in alike if _stem(each.symbol.path) == _stem(path)]
            # A script's declarations lie beside it, unless they were bundled or written by hand.
            if not found and len(alike) == 1 and path.endswith(tuple(language.scripts)):
                found = alike
            if found:
                return language.separator.join([found[0].name, *steps[count:]])
        return inside


def passage_of(fact: Fact, inside: str) -> Passage:
    fragment = f"L{fact.first_line}-L{fact.last_line}"
    return Passage(fragment, fact.first_line, fact.last_line, "", [inside] if inside else [], fact.text)


def _only_keeps_a_parameter(entry: Named) -> bool:
    """`self.x = x` tells nothing that the row of the parameter does not."""
    symbol = entry.symbol
    if not (entry.owner and is_copy(symbol)):
        return False
    parameters = entry.owner.symbol.api.parameters(entry.owner.symbol)
    return any(each.name == symbol.name and (each.text or each.default) for each in parameters)


def _stem(path: str) -> tuple[str, str]:
    folder, name = posixpath.split(path)
    return folder, name.partition(".")[0]


def _position(symbol: Symbol) -> tuple[str, int, str, str]:
    """A field and the parameter that it makes are one thing."""
    return symbol.path, symbol.first_line, symbol.name, symbol.text
