"""A symbol: anything that code gives a name to."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from docmux.symbols.language import Api
    from docmux.symbols.table import Table

Kind = Literal[
    "module",  # Also a namespace, a Go package and a crate.
    "class",  # Whatever has members: also an interface, a struct, a trait, an enum and a type alias.
    "function",  # Also a method and a macro.
    "variable",  # Also a constant, a field, a property and an enum's member.
    "parameter",
    "option",  # A field of a parameter's type, or a key that `**kwargs` takes.
    "import",  # A name for something that is defined elsewhere. `Api` gives one only if it cannot follow it.
]
Passing = Literal["position", "name", "either", "rest"]
"""How an argument is given. `rest` takes any number, as `*args` and `**kwargs` do."""


@dataclass(eq=False, slots=True)
class Symbol:
    """It holds only what its own file says. An `Api` may give a copy with more, made by `dataclasses.replace`."""

    name: str
    kind: Kind
    first_line: int = 1
    last_line: int = 1
    signatures: list[str] = field(default_factory=list)
    """Each on one line, with no body or comment: its declaration, then any overloads or constructors."""
    text: str = ""
    """Its docstring or comment as written, less what `parameters` and `deprecated` hold."""
    type: str = ""
    """As written: a variable's or parameter's type, or what a function returns."""
    default: str = ""
    required: bool = False
    """Whether a parameter, an option or a field must be given."""
    passing: Passing = "either"
    deprecated: str = ""
    """The whole notice, such as "Deprecated since 2.0: use `schedule`."."""
    since: str = ""
    """The version that added it."""
    condition: str = ""
    """What it exists under, such as "feature `rt`" or "Windows"."""
    bases: list[str] = field(default_factory=list)
    """As written."""
    details: dict[str, Any] = field(default_factory=dict)
    """Whatever else its language needs to remember, as JSON."""
    parameters: list["Symbol"] = field(default_factory=list)
    members: dict[str, "Symbol"] = field(default_factory=dict)
    """Those that are written inside it. `Api.members` has the inherited ones too."""

    # The table fills these in.
    owner: "Symbol | None" = field(default=None, repr=False)
    """The symbol that it is written inside; None for the file's own."""
    path: str = ""
    table: "Table" = field(default=None, repr=False)  # type: ignore[assignment]

    @property
    def api(self) -> "Api":
        """The rules of the package that defines it."""
        return self.table.api

    @property
    def is_parameter(self) -> bool:
        """Whether it is given to a call, as an option is too."""
        return self.kind in ("parameter", "option")

    @property
    def place(self) -> tuple["Table", str, int, str, Kind]:
        """Equal for all copies of one definition, and for no others."""
        kind = "variable" if self.kind == "option" else self.kind
        return self.table, self.path, self.first_line, self.local_name, kind

    @property
    def local_name(self) -> str:
        """Its name within its file, such as `Client.stream`."""
        if self.owner and self.owner.owner:
            return f"{self.owner.local_name}{self.table.language.separator}{self.name}"
        return self.name


@dataclass(frozen=True)
class Use:
    """One place where a project's code uses a name of a package, as far as that one file can tell."""

    module: str
    """As `Api.root` takes it. Empty for a global name."""
    steps: tuple[str, ...]
    """The members on the way. `()` is a call, and what follows it is a member of the result."""
    line: int
    """Where the last step is."""
    arguments: int | None = None
    """If it is called or built: how many arguments are given by position."""
    keywords: dict[str, int] = field(default_factory=dict)
    """The line of each argument that is given by name: a keyword, or a key of an object or struct literal."""
    spreads: bool = False
    """Whether more arguments may be given than can be seen, as with `**options`."""
    counts_all: bool = field(default=False, compare=False)
    """Whether `arguments` is exact though it `spreads`, as when the options are in a variable."""
    keys_at: dict[int, list[str]] = field(default_factory=dict, compare=False)
    """Where `keywords` are the keys of arguments: those of each. One that plainly holds no options has none."""
    role: Literal["", "import", "override"] = field(default="", compare=False)
    """An `import` binds the name for other lines. An `override` defines it in a subclass, and so cannot fail."""
    is_guarded: bool = field(default=False, compare=False)
    """Whether the code allows for its failure, or runs it only with some versions."""
