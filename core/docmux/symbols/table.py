"""One package's symbols. A file is parsed when a name first leads to it."""

from collections.abc import Callable, Sequence
from functools import cached_property

from docmux.errors import DocmuxError, explain
from docmux.symbols.language import Api, Code, Language
from docmux.symbols.model import Symbol
from docmux.symbols.parsing import Parser


class Table:
    """It holds what the package's own bytes say. Other packages are reached only through `imported`."""

    def __init__(
        self,
        language: Language,
        code: Code,
        parser: Parser | None = None,
        imported: Callable[[str], Sequence["Table"]] = lambda name: (),
        on_read: Callable[[str], object] = lambda path: None,
    ) -> None:
        self.language = language
        self.code = code
        self.imported = imported
        """The other packages that an import of a name may mean in the asking project, the likeliest first.

        Packages of types come after the one that they describe. While a shared index is made, there are none.
        """
        self.problems: dict[str, str] = {}
        """What is wrong with each file that has been read, if anything is."""
        self.lost: set[str] = set()
        """The files that failed for a reason that may pass, such as a lack of memory."""
        self.bytes_read = 0
        self._parser = parser or Parser()
        self._on_read = on_read
        self._modules: dict[str, Symbol | None] = {}

    @cached_property
    def api(self) -> Api:
        return self.language.rules(self)

    def file(self, path: str) -> Symbol | None:
        """A file as a module. None if there is none, or it cannot be read."""
        if path not in self._modules:
            self._on_read(path)
            self._modules[path] = self._load(path) if path in self.code.paths else None
        return self._modules[path]

    def text(self, path: str) -> str:
        """Any of its files, such as a manifest. Empty if there is none, or it cannot be read."""
        self._on_read(path)
        try:
            return self.code.root.read_text(path) if path in self.code.paths else ""
        except DocmuxError as error:
            self.problems[path] = str(error).removeprefix(f"{path}: ")
            return ""

    def adopt(self, symbol: Symbol, owner: Symbol | None, path: str = "") -> Symbol:
        """Tell a symbol, and all inside it, where it belongs. An `Api` calls this for one that it makes itself."""
        symbol.owner = owner
        path = path or (owner.path if owner else "")
        pending = [symbol]
        for each in pending:
            each.path, each.table = path, self
            for inner in (*each.parameters, *each.members.values()):
                inner.owner = each
                pending.append(inner)
        return symbol

    def _load(self, path: str) -> Symbol | None:
        data = None
        try:
            data = self.code.root.read_bytes(path)
            module, problem = self._parser.parse(self.language, path, data)
        except Exception as error:
            self.problems[path] = explain(error, "reading it").removeprefix(f"{path}: ")
            if data is None or isinstance(error, MemoryError):
                self.lost.add(path)
            return None
        if problem:
            self.problems[path] = problem
        self.bytes_read += len(data)
        return self.adopt(module, None, path)
