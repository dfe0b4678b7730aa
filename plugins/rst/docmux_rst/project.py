"""A Sphinx project: where it starts, and what its `conf.py` says. That file is parsed, never run."""

import ast
import posixpath
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from docmux import Conversion, DocmuxError, Root, folders_above

T = TypeVar("T")

_OFTEN_NO_PAGE = re.compile(r"requirements|constraints|wordlist|robots|cmakelists|llms", re.I)
_UNDERLINE = re.compile(r"^[^#\s].*\n([=~^*#+-])\1{2,}[ \t]*$", re.M)


@dataclass(frozen=True)
class SphinxProject:
    folder: str = ""
    """Where paths that start with a slash start."""
    is_sphinx: bool = False
    settings: dict[str, Any] = field(default_factory=dict)

    def setting(self, name: str, default: T) -> T:
        """A setting, if it is a literal of the same type as `default`."""
        value = self.settings.get(name)
        return value if isinstance(value, type(default)) else default


def project_of(conversion: Conversion) -> SphinxProject:
    """The project of the nearest `conf.py` at or above a file; without one, the whole root."""
    conf = _nearest_conf(conversion.path, conversion.exists)
    if not conf:
        return SphinxProject()
    key = ("rst conf", conversion.root.real, conf)
    if key not in conversion.memo:
        conversion.memo[key] = _literals(conversion.root, conf)
    return SphinxProject(posixpath.dirname(conf), True, conversion.memo[key])


def pick_pages(root: Root, paths: Sequence[str]) -> Iterator[str]:
    """All but the `.txt` files that are no pages of a Sphinx project."""
    exists = cache(lambda path: bool(root.stamp(path)))
    allows_txt = cache(lambda conf: ".txt" in str(_literals(root, conf).get("source_suffix", ".txt")))

    def is_page(path: str) -> bool:
        conf = _nearest_conf(path, exists)
        if not conf or not allows_txt(conf):
            return False
        # `constraints.txt` may be for pip, or a page about constraints.
        return not _OFTEN_NO_PAGE.search(path) or _has_title(root, path)

    return (path for path in paths if not path.lower().endswith(".txt") or is_page(path))


def _has_title(root: Root, path: str) -> bool:
    try:
        return _UNDERLINE.search(root.read_text(path)) is not None
    except DocmuxError:
        return False


def _nearest_conf(path: str, exists: Callable[[str], bool]) -> str | None:
    confs = (posixpath.join(folder, "conf.py") for folder in folders_above(path))
    return next(filter(exists, confs), None)


def _literals(root: Root, conf: str) -> dict[str, Any]:
    """The settings to which a `conf.py` assigns a literal, at its top level."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(root.read_text(conf)).body
    except (DocmuxError, SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    values: dict[str, Any] = {}
    for statement in statements:
        match statement:
            case ast.Assign(targets=targets, value=value):
                names = [target.id for target in targets if isinstance(target, ast.Name)]
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                names = [name]
            case _:
                continue
        with suppress(ValueError, TypeError):
            values |= dict.fromkeys(names, ast.literal_eval(value))
    return values
