"""What a search finds."""

from collections.abc import Callable
from dataclasses import dataclass, field

from docmux.index.records import Passage
from docmux.ranking.matcher import Matcher, Snippet
from docmux.sources.uris import Uri


@dataclass(frozen=True)
class Hit:
    uri: Uri
    path: str
    score: float
    passage: Passage
    matcher: Matcher
    whole: bool = False
    """Whether the passage is all of its section's own text."""
    has_code: bool = False
    defines: bool = False
    """Whether it is the definition of a name that was asked for, and so is best read from its start."""
    version: str = ""
    card: str = ""
    """For a hit in a package's code: what to show of it."""

    def snippet(self, size: int) -> Snippet:
        return self.matcher.marked(self.excerpt(size))

    def excerpt(self, size: int) -> str:
        """The text of `snippet`, which is quicker to get."""
        return self.card or self.matcher.excerpt(
            self.passage.text, size, " ".join(self.passage.trail), self.defines
        )


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    corrections: dict[str, str]
    total: Callable[[], int]
    """Counts all the documents that match."""
    notes: list[str] = field(default_factory=list)
    """What was not searched, and why."""
    misses: list[str] = field(default_factory=list)
    """What the query asks for that the hits do not have."""
    weak: bool = False
    """Whether the best hit has too little of the query to be trusted."""
    is_settled: bool = False
    """Whether the `misses` are the answer, so that another search would not help."""

    @property
    def remarks(self) -> list[str]:
        """All that a reader should be told beside the hits."""
        changes = ", ".join(f"{wrong!r} to {right!r}" for wrong, right in self.corrections.items())
        corrected = [f"Corrected {changes}."] if changes else []
        return [*self.notes, *(self.misses if self.hits else []), *corrected]
