"""Turning entries of `sources`, and bare paths, into each type's own settings."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from docmux.errors import DocmuxError, explain
from docmux.fetching.fetchers import Fetchers
from docmux.inputs.models import validate
from docmux.names import free_name, unknown_name
from docmux.sources.source import SourceSettings, SourceType


@dataclass(frozen=True)
class SourceTypes:
    known: dict[str, SourceType]
    fetchers: Fetchers
    failures: Sequence[str] = ()
    """Why plugins did not load. A type that is not known may be theirs."""


@dataclass(frozen=True)
class Declared:
    type: SourceType
    settings: SourceSettings
    again: Callable[[], "Declared"] | None = None
    """For a path with no type that is not there yet: what it turns out to be."""


def bare_entries(paths: Sequence[Path], types: SourceTypes) -> list[dict[str, str]]:
    """Entries for paths on the command line, or with none, for the working folder."""
    here = Path.cwd()
    # Desktop clients start servers there, and nobody means to serve all of either.
    if not paths and here in (here.parent, Path(os.path.realpath(os.path.expanduser("~")))):
        return []
    entries: dict[str, str] = {}
    for path in paths or [here]:
        path = Path(os.path.abspath(os.path.expanduser(path)))
        base = re.sub(r"[^a-z0-9+.-]", "-", (path.stem if path.is_file() else path.name).lower())
        base = base if base[:1].isalpha() else f"docs-{base}"
        entries[free_name(base, entries)] = str(path)
    bare = [{"name": name, "path": path} for name, path in entries.items()]
    for kind in () if paths else types.known.values():
        if name := kind.unasked(here):
            taken = [entry["name"] for entry in bare]
            bare.append({"name": free_name(name, taken), "type": kind.name, "path": str(here)})
    return bare


def declare(entries: Sequence[Any], types: SourceTypes, context: Mapping[str, Any]) -> list[Declared]:
    declared, mistakes = [], []
    names: set[str] = set()
    for number, entry in enumerate(entries):
        try:
            if not isinstance(entry, dict):
                raise DocmuxError("should be a mapping, such as {name: docs, path: ./docs}")
            if (name := str(entry.get("name") or number).lower()) in names:
                mistakes.append(f"sources[{number}]: name: {name!r} is used twice; rename one")
            names.add(name)
            declared.append(_declare(entry, types, context))
        except DocmuxError as error:
            mistakes += [f"sources[{number}]: {line}" for line in str(error).splitlines()]
    if mistakes:
        raise DocmuxError("\n".join(mistakes))
    return declared


def _declare(entry: dict[str, Any], types: SourceTypes, context: Mapping[str, Any]) -> Declared:
    name = entry.get("type")
    if name and (kind := types.known.get(str(name))):
        return Declared(kind, validate(kind.settings, entry, context))
    if name and not types.failures:
        raise DocmuxError(f"type: {unknown_name('source type', str(name), types.known)}")
    try:
        shared = {key: value for key, value in entry.items() if key in SourceSettings.model_fields}
        settings = validate(SourceSettings, shared, context)
    except DocmuxError:
        # With no type to say which keys are right, a misspelt one is the likeliest cause.
        validate(SourceSettings, entry, context)
        raise
    if name:
        return _unavailable(
            str(name), settings, "; ".join([f"no plugin offers the type {name!r}", *types.failures])
        )
    exists = os.path.exists(settings.path)
    for kind in sorted(types.known.values(), key=lambda kind: kind.fallback):
        # The keys of a source that is missing may be for the type that it would have had.
        if _recognises(kind, settings.path) and (exists or entry.keys() <= kind.settings.model_fields.keys()):
            again = None if exists else partial(_declare, entry, types, context)
            return Declared(kind, validate(kind.settings, entry, context), again)
    cause = (
        "is not a kind of source that any plugin recognises; name its folder" if exists else "does not exist"
    )
    return _unavailable("unknown", settings, "; ".join([f"{settings.path.name!r} {cause}", *types.failures]))


def _recognises(kind: SourceType, path: Path) -> bool:
    try:
        return kind.recognises(path)
    except Exception as error:
        explain(error, f"the source type {kind.name!r}, asked about a path,")
        return False


def _unavailable(name: str, settings: SourceSettings, reason: str) -> Declared:
    def fail(_: SourceSettings) -> NoReturn:
        raise DocmuxError(reason)

    return Declared(SourceType(name, fail), settings)
