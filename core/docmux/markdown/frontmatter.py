"""YAML and TOML front matter."""

import re
from dataclasses import dataclass, field
from typing import Any

from docmux.errors import DocmuxError
from docmux.inputs.toml import load_toml
from docmux.inputs.yaml import load_yaml

# A first line that is a key tells front matter from a document that opens with a rule.
_OPENING = re.compile(
    r"""\s*+(?<![ \t])(---|\+\+\+)[ \t]*\n(?=(?>(?:[ \t]*(?:#.*)?\n)*)[ \t]*(?:[\w"'$][\w"' .$-]*[:=]|\[\w|\1))"""
)
_CLOSING = {"---": re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.M), "+++": re.compile(r"^\+\+\+[ \t]*$", re.M)}


@dataclass(frozen=True)
class FrontMatter:
    data: dict[str, Any] = field(default_factory=dict)
    lines: int = 0
    """How many lines of the document it takes up."""
    problem: str = ""

    def text(self, *keys: str) -> str:
        """The first of `keys` that holds text, on one line."""
        values = (self.data.get(key) for key in keys)
        return next((" ".join(str(v).split()) for v in values if v and _is_text(v)), "")

    @property
    def keywords(self) -> list[str]:
        found: list[str] = []
        for value in (self.data.get("keywords"), self.data.get("tags")):
            items = value if isinstance(value, list) else [value]
            found += [word.strip() for item in items if isinstance(item, str) for word in item.split(",")]
        return found


def _is_text(value: object) -> bool:
    """A number counts, unless it is so long that `str` might refuse it."""
    return isinstance(value, str) or (isinstance(value, int) and value.bit_length() < 64)


def read_front_matter(text: str) -> FrontMatter:
    """The front matter of `text`. A bad one comes back empty, with its `problem`."""
    opening = _OPENING.match(text)
    if not opening:
        return FrontMatter()
    closing = _CLOSING[opening[1]].search(text, opening.end())
    if not closing:
        return FrontMatter(problem=f"front matter has no closing {opening[1]!r} line; add one")
    body = text[opening.end() : closing.start()]
    lines = text.count("\n", 0, closing.end()) + 1
    try:
        if opening[1] == "+++":
            data = load_toml(body)
        else:
            data = load_yaml(body.encode(), first_line=opening[0].count("\n") + 1)
    except DocmuxError as error:
        return FrontMatter(lines=lines, problem=f"front matter ignored: {error}")
    if isinstance(data, dict):
        return FrontMatter(data, lines)
    # Nothing but `#` lines between two rules is headings, not comments.
    return FrontMatter(lines=0 if body.strip() else lines)
