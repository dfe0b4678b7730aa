"""A lead: a section, a symbol or a statement in code that may become a hit."""

from dataclasses import dataclass, field, replace

from docmux.index.records import Passage, Role
from docmux.mounts.tracker import Tracker
from docmux.ranking.ranking import Candidate
from docmux.ranking.results import Hit
from docmux.search.retrieve import Retrieval
from docmux.symbols.lookup import Found
from docmux.symbols.naming import steps_in

ROLE_WEIGHTS = {
    Role.PROSE: 0.85,
    Role.SYMBOL: 1.0,
    Role.PARAMETER: 1.0,
    Role.MESSAGE: 0.8,
    Role.SETTING: 1.0,
    Role.VALUE: 0.9,
}
"""For each kind of row in a package."""


@dataclass(eq=False)
class Lead:
    hit: Hit
    tracker: Tracker
    role: int
    score: float
    votes: dict[int, float] = field(default_factory=dict)
    """As in `Candidate`, for the best of its rows."""
    candidate: Candidate | None = None
    name: str = ""
    """For a symbol: the name that it is shown by. A parameter's lead is that of its function."""
    found: Found | None = None
    rows: list[Passage] = field(default_factory=list)
    """Those of the symbol and its parameters that match, the best first."""
    is_sure: bool = False
    """Whether it is the one name that is asked for, or the message that is pasted."""
    twins: list[str] = field(default_factory=list)
    guide: Hit | None = None
    """The entry for the same symbol in a manual."""

    @property
    def is_code(self) -> bool:
        return self.role != Role.PROSE

    @property
    def is_statement(self) -> bool:
        return self.is_code and not self.name

    @property
    def steps(self) -> list[str]:
        """Those of its name, or of the definition that it is in."""
        return steps_in(self.name or "".join(self.hit.passage.headings))

    @property
    def whole(self) -> Hit:
        """Its hit, with the text of its best rows together."""
        text = "\n".join(each.text for each in self.rows[:3]) or self.hit.passage.text
        return replace(self.hit, passage=self.hit.passage._replace(text=text), defines=False)


def lead_of(retrieval: Retrieval, row: Candidate) -> Lead:
    return Lead(retrieval.hit(row), retrieval.tracker_of(row), row.role, row.score, candidate=row)


def best_first(*groups: list[Lead]) -> list[Lead]:
    return sorted((lead for group in groups for lead in group), key=lambda lead: -lead.score)
