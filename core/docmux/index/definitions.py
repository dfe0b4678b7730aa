"""The names that a section defines: a reference entry is a heading that is a name and nothing else."""

import re
from collections.abc import Iterable

_NAME = r"(?:--?|[@$.])?\w[\w$]*+(?>(?:(?:::|[-./])[\w$]++)*)"
_KIND = r"(?:(?:class|def|fn|function|method|struct|enum|trait|interface|type|macro|const|new) )?"
_ENTRY = re.compile(rf"{_KIND}({_NAME})(?: ?\(.*\)|<.*>|!| [—–] .*)?", re.I)
_TYPED = re.compile(rf"""[`'"(<]*+((?:[a-z]++:(?=\w))?{_NAME})(?:\(.*|<.*)?[`'")>,.:;?!]*""")
_STEP = re.compile(r"::|[./:]")

WHOLE, END = "=", "."
"""A term starts with one of these, for a whole name or for its last steps; doubled, for the case as written."""


def defined_terms(heading: str, aliases: Iterable[str]) -> str:
    entry = _ENTRY.fullmatch(heading)
    return terms_of([entry[1], *aliases]) if entry else ""


def terms_of(names: Iterable[str]) -> str:
    terms: list[str] = []
    for name in names:
        ends = [name[step.end() :] for step in _STEP.finditer(name)]
        terms += terms_for(WHOLE, name)
        terms += [term for end in [*ends, name.lstrip("-@$")] if end != name for term in terms_for(END, end)]
    return " ".join(dict.fromkeys(terms))


def terms_for(mark: str, name: str) -> tuple[str, str]:
    """In the case as written, and in any case."""
    return f"{mark}{mark}{name}", f"{mark}{name.lower()}"


def bare_name(chunk: str) -> str:
    """The name in a piece of a query, without the quotes, brackets or arguments around it."""
    found = _TYPED.fullmatch(chunk)
    return found[1] if found else ""
