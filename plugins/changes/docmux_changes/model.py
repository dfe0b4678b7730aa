"""A change between two versions, the lines that it touches, and the report on one package."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from docmux import Symbol, Use

Kind = Literal["removed", "moved", "renamed", "required", "reordered", "deprecated", "default", "added"]
Effect = Literal["breaks", "may break", "deprecated", "default"]
EFFECTS: tuple[Effect, ...] = ("breaks", "may break", "deprecated", "default")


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
    doubt: str = ""
    """Why what seems gone may still be there."""
    advice: str = ""
    """The old version's deprecation notice."""
    line_in: Callable[[Use], int | None] = lambda use: use.line
    """The line of a use of the symbol that it touches, if it touches any."""
    is_sure: Callable[[Use], bool] = lambda use: False
    """Whether the `doubt` is about another argument than the one that a use gives it in."""

    @property
    def key(self) -> object:
        """Equal for one change, under whichever name it is met."""
        is_field = self.symbol.kind == "variable" and self.symbol.name == self.parameter
        return self.symbol.place, self.kind, "" if is_field else self.parameter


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
    change: Change
    effect: Effect
    caveat: str = ""
    """Why its lines may not break."""
    lines: set[Line] = field(default_factory=set)
    later: set[Line] = field(default_factory=set)
    """Those that use a name which one of `lines` imports."""
    notes: list[Note] = field(default_factory=list)


@dataclass
class Report:
    package: str
    old: str
    """Empty if nothing was compared, and only what is deprecated was looked for."""
    new: str
    findings: list[Finding] = field(default_factory=list)
    others: list[Change] = field(default_factory=list)
    """The changes that touch no line."""
    files: int = 0
    """How many of the project's files use the package."""
    notes_folder: str = ""
    sections: list[Note] = field(default_factory=list)
    """The release notes' sections for these versions."""
    gaps: list[str] = field(default_factory=list)
    """A sentence for each thing that could not be read."""
    error: str = ""
    is_first_sight: bool = False
    """Whether docmux had not seen the project before, and so knows of no upgrade."""

    @property
    def breaks(self) -> bool:
        return any(each.effect == "breaks" for each in self.findings)


def plain(symbol: Symbol) -> str:
    """Its deprecation notice, without the markup of its language's comments."""
    return symbol.deprecated and " ".join(symbol.api.markdown(symbol.deprecated).split())


def notice_of(symbol: Symbol) -> str:
    """What follows the name of something that is deprecated."""
    notice = plain(symbol)
    return f" is d{notice[1:]}" if notice.startswith("Deprecated") else f" is deprecated: {notice}"
