"""The names in requirements, and in pip's files of them. Versions do not matter here: the installed one counts."""

import re
from collections.abc import Iterator

_NAME = r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,100}[A-Za-z0-9])?"
_REQUIREMENT = re.compile(rf"({_NAME})\s*(?:$|[\[(<>=!~;@]|\s--)")
_EGG = re.compile(rf"[#&]egg=({_NAME})")
_WHEEL = re.compile(r"(?:^|[/\\])([A-Za-z0-9][\w.]{0,100})-\d[^/\\\s]{0,200}\.whl\b", re.A)
_ARCHIVE = re.compile(r"\.(?:whl|zip|tgz|tar(?:\.\w+)?)$")
_INCLUDE = re.compile(r"(?:-r\s*|--requirement[\s=]+)(.+)")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_PLACE = re.compile(r"^[-.$]|[/\\]")


def normal(name: str) -> str:
    """As PEP 503 has it. The handshake should not wait for `packaging` to load."""
    return re.sub(r"[-_.]+", "-", name).lower()


def name_of(requirement: str) -> str | None:
    """The package that it asks for, unless it gives only a folder or an address."""
    requirement = requirement.strip()
    named = _REQUIREMENT.match(requirement)
    if named and not _ARCHIVE.search(named[1]):
        return normal(named[1])
    found = _EGG.search(requirement) or _WHEEL.search(requirement)
    return normal(found[1]) if found else None


def is_conditional(requirement: str) -> bool:
    return ";" in requirement


def is_nameless(line: str) -> bool:
    """Whether a line with no name is still one that pip takes: an option, a path or an address."""
    return bool(_PLACE.search(line) or _ARCHIVE.search(line))


def included_by(line: str) -> str | None:
    found = _INCLUDE.fullmatch(line)
    return found[1].strip("\"'").replace("\\", "/") if found else None


def lines_of(text: str) -> Iterator[tuple[int, str]]:
    """Each line that says something, with its number: continued lines are joined, and comments dropped."""
    pieces: list[str] = []
    for number, line in enumerate([*text.splitlines(), ""], 1):
        if line.endswith("\\") and not line.lstrip().startswith("#"):
            pieces.append(line[:-1])
            continue
        if whole := _COMMENT.sub("", "".join(pieces) + _COMMENT.sub("", line)).strip():
            yield number - len(pieces), whole
        pieces = []
