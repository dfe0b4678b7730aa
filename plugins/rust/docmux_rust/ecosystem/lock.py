"""`Cargo.lock`: the version of each crate that a project builds with."""

import operator
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from docmux import DocmuxError, Root, fields, load_toml

LOCK = "Cargo.lock"

_NAME_AND_VERSION = re.compile(r"\w[\w-]* \d+\.\d+\.\d+[\w.+-]*")
_COMPARATOR = re.compile(r"\s*([<>]=?|[=~^]?)\s*(\d{1,20}(?:\.\d{1,20}){0,2})(\.[*xX])?")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}


@dataclass(frozen=True)
class Locked:
    name: str
    version: str
    source: str = ""
    """Empty for a crate that is taken from a folder."""
    dependencies: tuple[str, ...] = ()


def is_default_registry(source: str) -> bool:
    """A lock file names the default registry by its index's repository, whichever mirror is used."""
    return source.startswith("registry+") and "/rust-lang/" in source


class Lock:
    def __init__(self, entries: list[Locked]) -> None:
        self.entries = entries
        self._named = defaultdict(list)
        for each in entries:
            self._named[each.name].append(each)

    def chosen(self, dependent: Locked, name: str, requirement: str) -> Locked | None:
        """What one of a crate's dependencies is locked to. None if the manifest has since asked for another version."""
        for listed in dependent.dependencies:
            own_name, version, source, *_ = *listed.split(" "), "", ""
            for each in self._named[name] if own_name == name else ():
                is_meant = version in ("", each.version) and each.source.startswith(source.strip("()"))
                if is_meant and fits(each.version, requirement):
                    return each
        return None


def read_lock(root: Root) -> Lock:
    return Lock(_entries(root.read_text(LOCK)) if root.stamp(LOCK) else [])


@lru_cache(16)
def _entries(text: str) -> list[Locked]:
    try:
        # Piece by piece, as a large project's is longer than any manifest may be.
        pieces = [load_toml(each) for each in re.split(r"(?m)^(?=\[)", text)]
    except DocmuxError:
        raise DocmuxError(f"{LOCK}: is not valid TOML; mend it, or run `cargo generate-lockfile`") from None
    tables = [table for piece in pieces if isinstance(found := piece.get("package"), list) for table in found]
    entries = [
        Locked(
            fields.text_at(each, "name"),
            fields.text_at(each, "version"),
            fields.text_at(each, "source"),
            tuple(fields.texts_at(each, "dependencies")),
        )
        for each in tables
    ]
    # Names and versions become parts of paths, so odd ones are dropped.
    return [each for each in entries if _NAME_AND_VERSION.fullmatch(f"{each.name} {each.version}")]


def fits(version: str, requirement: str) -> bool:
    """Whether a version meets a requirement, by Cargo's rules, except that a pre-release counts as its release."""
    numbers = [int(each) for each in re.findall(r"\d{1,20}", version)[:3]]
    for found in filter(None, map(_COMPARATOR.match, requirement.split(","))):
        sign, wanted = found[1] or ("=" if found[3] else "^"), [int(each) for each in found[2].split(".")]
        own = numbers[: len(wanted)]
        if sign in _COMPARISONS:
            is_met = _COMPARISONS[sign](own, wanted)
        else:
            fixed = 2 if sign == "~" else next((n for n, each in enumerate(wanted, 1) if each), 3)
            is_met = own >= wanted and own[:fixed] == wanted[:fixed]
        if not is_met:
            return False
    return True
