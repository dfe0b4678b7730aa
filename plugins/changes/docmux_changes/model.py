"""What is asked for, a change between two versions, the lines that it touches, and the report on one package."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, get_args

from docmux import Symbol, Use

Kind = Literal["removed", "moved", "renamed", "required", "reordered", "deprecated", "default", "added"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Effect = Literal["breaks", "may break", "deprecated", "default"]
EFFECTS: tuple[Effect, ...] = get_args(Effect)
"""The gravest first."""
BREAKING = EFFECTS[:2]
LineTest = Callable[[Use], int | None]


@dataclass(frozen=True)
class Request:
    """The arguments of the command or the tool."""

    package: str
    old: str
    new: str
    lists_all: bool
    is_tool: bool = False

    def command(self, package: str) -> str:
        """The command that asks the same about one package."""
        old, new = ["--old", self.old] if self.old else [], ["--new", self.new] if self.new else []
        return shlex.join(["docmux", "changes", package, *old, *new])


@dataclass(eq=False)
class Change:
    kind: Kind
    name: str
    """As users reach the symbol."""
    symbol: Symbol
    """As the old version has it, if it does."""
    text: str
    """What follows the name in a sentence about it."""
    parameter: str = ""
    is_of_call: bool = False
    """Whether it is a change to what a call takes. One to the number of arguments has no `parameter`."""
    doubt: str = ""
    """Why what seems gone may still be there."""
    advice: str = ""
    """The old version's deprecation notice."""
    touched_line: LineTest = lambda use: use.line
    """Gives the line at which it touches a use of the symbol, if it does."""
    is_sure: Callable[[Use], bool] = lambda use: False
    """Tells whether it breaks a use in spite of the `doubt`, as that is about another argument."""

    @property
    def message(self) -> str:
        return self.name + self.text

    @property
    def key(self) -> object:
        """Equal for one change, under whichever name it is met."""
        is_field = self.symbol.kind == "variable" and self.symbol.name == self.parameter
        detail = (self.parameter or self.text) if self.is_of_call and not is_field else ""
        return self.symbol.place, self.kind, detail


@dataclass(frozen=True, order=True)
class Line:
    path: str
    number: int
    code: str


@dataclass(frozen=True)
class Note:
    """A place in a changelog or a migration guide."""

    path: str
    line: int
    text: str


@dataclass(eq=False)
class Finding:
    """A change, with the lines of the project that it touches."""

    change: Change
    effect: Effect
    doubt: str = ""
    """Why its lines may not break."""
    lines: set[Line] = field(default_factory=set)
    later_lines: set[Line] = field(default_factory=set)
    """Those that use a name which one of `lines` imports."""
    notes: list[Note] = field(default_factory=list)


@dataclass
class Report:
    package: str
    old: str
    """Empty if nothing was compared, and only what is deprecated was looked for."""
    new: str
    findings: list[Finding] = field(default_factory=list)
    other_changes: list[Change] = field(default_factory=list)
    """Those that touch no line."""
    using_files: int = 0
    notes_folder: str = ""
    sections: list[Note] = field(default_factory=list)
    """The release notes' sections for these versions."""
    gaps: list[str] = field(default_factory=list)
    """A sentence for each thing that could not be read."""
    error: str = ""
    is_new_project: bool = False
    """Whether docmux had not seen the project before, and so knows of no upgrade."""

    @property
    def is_empty(self) -> bool:
        """Whether it has nothing to say: nothing was compared, found or failed."""
        return not (self.old or self.findings or self.error)

    @property
    def breaks(self) -> bool:
        return any(each.effect == "breaks" for each in self.findings)


def deprecation(name: str, symbol: Symbol) -> Change:
    return Change("deprecated", name, symbol, deprecation_text(symbol))


def deprecation_text(symbol: Symbol) -> str:
    """What follows the name in a sentence that says that it is deprecated."""
    notice = notice_of(symbol)
    return f" is d{notice[1:]}" if notice.startswith("Deprecated") else f" is deprecated: {notice}"


def notice_of(symbol: Symbol) -> str:
    """Its deprecation notice, without the markup of its language's comments."""
    return symbol.deprecated and " ".join(symbol.api.markdown(symbol.deprecated).split())
