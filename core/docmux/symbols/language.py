"""What a plugin implements to add a programming language."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from docmux.installing import missing_extra
from docmux.sources.root import Root
from docmux.symbols.model import Symbol, Use

if TYPE_CHECKING:
    from docmux.symbols.table import Table


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: Sequence[str]
    """Of the files that define symbols: in lower case, with the dot."""
    api: str
    """Its subclass of `Api`, as `module:Class`. That is imported when it is first needed."""
    fence: str = ""
    """What its code blocks are marked as."""
    separator: str = "."
    scripts: Sequence[str] = ()
    """The suffixes of files that define no symbols, but whose code is searched."""
    facts: str = ""
    """A pattern, verbose and multi-line, for the statements in code that are searched by their words.

    The last group to match says what the statement that this group ends in holds: a `message`, a `setting` that is
    read from the environment, a `constant`, a `default`, or a `method` of a script, which counts only if its class
    is declared without it. A group's name may end in any number of `_`.
    A match of no group, such as a comment, is passed over.
    """
    definition: str = ""
    """A pattern for a line that opens a function or a type. Its groups are the steps of that name."""
    written: Sequence[str] = ()
    """The suffixes of a project's own source, where those are not `suffixes`."""
    imports: str = ""
    """A pattern whose group is a module that such a file imports, if a package's entry points may be rivals."""
    needs: Sequence[str] = ()
    """The modules that it imports. Without them the extra of its name is advised."""

    @property
    def rules(self) -> type["Api"]:
        rules: type[Api] = resolve_name(self.api)
        return rules

    def lack(self) -> str:
        """What to install before it can be read, or nothing."""
        missing = missing_extra(self.name, self.needs)
        return f"the language {self.name!r} {missing}" if missing else ""


@dataclass(frozen=True)
class Code:
    """One package's source files. It is sent to worker processes."""

    root: Root
    paths: frozenset[str]
    """All that its table may read, manifests too."""
    modules: Mapping[str, str]
    """Each name that it is imported by, with its folder or file under `root`. The empty name is for globals."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else decides its symbols, as JSON. Nothing of one project or place belongs here: tables are shared."""


class Api(ABC):
    """One package's symbols, by the rules of its language.

    It should read only the files on the way to what is asked, and remember what is slow to work out.
    Ask about a symbol through `symbol.api`, as another package may define it. One thread uses it at a time.
    """

    def __init__(self, table: "Table") -> None:
        self.table = table

    @staticmethod
    @abstractmethod
    def parse(path: str, data: bytes) -> tuple[Symbol, str]:
        """A file as a module, and what is wrong with it, if anything. A `DocmuxError` costs only this file."""

    @abstractmethod
    def roots(self) -> Iterable[str]:
        """The names that users import, from which all its public names start. The main one comes first."""

    @abstractmethod
    def root(self, name: str) -> Symbol | None:
        """What importing `name` gives. It may know more spellings than `roots` lists."""

    def spellings(self, name: str) -> Sequence[str]:
        """The full names that one may be short for, where several of its roots go by one short name."""
        return [name]

    @abstractmethod
    def members(self, symbol: Symbol) -> Mapping[str, Symbol]:
        """All that users can name after it, with imports followed.

        That is a module's exports and public submodules, a class's own members and then those that it inherits,
        and the members of a variable's or parameter's type.
        """

    def member(self, symbol: Symbol, name: str) -> Symbol | None:
        """One member. A language may find it sooner than by listing all, and may give private ones too."""
        return self.members(symbol).get(name)

    def parameters(self, symbol: Symbol) -> Sequence[Symbol]:
        """What a call of it takes, a class's being its constructor's: the parameters in order, then the options."""
        return symbol.parameters

    def unexpanded(self, symbol: Symbol) -> Sequence[str]:
        """A sentence for each reason that it may have more members or options than are listed."""
        return ()

    def open_options(self, symbol: Symbol) -> Sequence[str]:
        """A sentence for each reason that a call of it may take more than is listed. `unexpanded` may have it too."""
        return ()

    def doubts(self, symbol: Symbol, earlier: Symbol) -> Sequence[str]:
        """Why it may still have a member that is not found, and that `earlier`, an older version of it, declares."""
        return [each for each in self.unexpanded(symbol) if each not in self.open_options(symbol)]

    def positions(self, symbol: Symbol) -> Sequence[Sequence[Symbol]]:
        """For each way of calling it, what may be given by position. Empty if that is not known."""
        given = [
            each for each in self.parameters(symbol) if each.kind == "parameter" and each.passing != "name"
        ]
        return [given] if symbol.kind == "function" or given else []

    def resolve(self, symbol: Symbol, name: str) -> Symbol | None:
        """What a name in its signature stands for."""
        return None

    def result(self, symbol: Symbol) -> Symbol | None:
        """The type that calling it gives, where that is plain."""
        return symbol if symbol.kind == "class" else self.resolve(symbol, symbol.type)

    def is_borrowed(self, name: str, symbol: Symbol) -> bool:
        """Whether this public name is there only for convenience, so that any other is better."""
        return False

    @staticmethod
    def markdown(text: str) -> str:
        """A symbol's `text` as Markdown, with no headings."""
        return text

    @staticmethod
    def uses(files: Mapping[str, bytes]) -> Callable[[str], Iterable[Use]]:
        """Given a project's own files, a function from the path of one to the names of packages that it uses."""
        return lambda path: ()

    @staticmethod
    def code_around(root: Root, path: str) -> Code | None:
        """The package that a file of any folder belongs to. Without it, only installed packages are read."""
        return None

    @staticmethod
    def code_named(root: Root, name: str) -> Code | None:
        """The package under `root` that a full name starts with, to fill a placeholder such as `automodule`."""
        return None
