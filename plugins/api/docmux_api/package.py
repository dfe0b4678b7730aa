"""What Python and TypeScript have in common: a package of files, and the definitions in them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol, TypeVar

from docmux import DocmuxError, Root, restart_clock

Kind = Literal["module", "namespace", "class", "function", "variable", "import"]


@dataclass(eq=False, slots=True)
class Definition:
    """Something that a file gives a name to. Two are equal only if they are the same."""

    kind: Kind
    name: str
    path: str
    start: int = 1
    end: int = 1
    """With `start`, its first and last line."""
    signatures: list[str] = field(default_factory=list)
    text: str = ""
    """Its docstring or comment, as written."""
    further_texts: list[str] = field(default_factory=list)
    """Those of its constructor and its overloads."""
    members: dict[str, "Definition"] = field(default_factory=dict)
    bases: list[str] = field(default_factory=list)
    """The names, as written, of the types whose members it has too."""
    module: str = ""
    """For an import, where from."""
    target: str = ""
    """The name that it imports, or is assigned from."""


class Found(NamedTuple):
    """The definition that a name leads to, and the imports on the way there."""

    definition: Definition
    via: tuple[Definition, ...] = ()

    def after(self, *steps: Definition) -> "Found":
        return Found(self.definition, (*steps, *self.via))


class _Parsed(Protocol):
    problem: str


Parsed = TypeVar("Parsed", bound=_Parsed)


class Package(ABC):
    """One package in one language. It reads files as names lead to them, each once. Paths start at the root."""

    language: str
    """What its code blocks are marked as."""

    def __init__(self, root: Root) -> None:
        self.root = root
        self.stamps: dict[str, str] = {}
        """Of each file, from just before it was read."""
        self.errors: dict[str, str] = {}
        """Why a file could not be read."""
        self.problems: dict[str, str] = {}
        """What is wrong with a file that could."""

    @abstractmethod
    def modules(self) -> dict[str, Found]:
        """The modules that users may import, by name."""

    @abstractmethod
    def exports(self, definition: Definition) -> dict[str, Found]:
        """What a module or namespace offers. The empty name is for what stands for the module itself."""

    @abstractmethod
    def bases(self, definition: Definition) -> list[Found]:
        """Those of its `bases` that can be found."""

    @abstractmethod
    def owns(self, path: str) -> bool:
        """Whether a file is this package's, and not that of one which it imports."""

    @abstractmethod
    def is_borrowed(self, name: str, definition: Definition) -> bool:
        """Whether a name of the definition is only there for convenience, so that any other is better."""

    @abstractmethod
    def companions(self, path: str) -> list[str]:
        """Read a file, and give the others, present or not, that have a say in what it shows."""

    @abstractmethod
    def markdown(self, text: str) -> str:
        """A definition's text, as Markdown."""

    def read(self, path: str, parse: Callable[[], Parsed]) -> Parsed | None:
        """Parse a file. One that cannot be read costs only itself, so its fault is kept and not raised."""
        restart_clock()
        self.stamps[path] = self.root.stamp(path)
        try:
            parsed = parse()
        except DocmuxError as error:
            self.errors[path] = str(error)
        except RecursionError:
            self.errors[path] = f"{path}: is nested too deeply to be read; exclude it"
        else:
            self.problems[path] = parsed.problem
            return parsed
        return None

    def has(self, path: str) -> bool:
        return is_file(self.root, path)


def is_file(root: Root, path: str) -> bool:
    try:
        return root.resolve(path).is_file()
    except (DocmuxError, OSError):
        return False


def glob_of(path: str) -> str:
    """A glob that matches a path, whatever characters it has."""
    return "".join("?" if character in "[]{}*\\!" else character for character in path)
