"""Turning entries of `sources`, and bare paths, into each type's own settings."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from docmux.config.urls import is_url, name_in, remote_of, url_refusal
from docmux.errors import DocmuxError, explain
from docmux.fetching.fetchers import Fetchers
from docmux.inputs.models import validate
from docmux.names import free_name, unknown_name
from docmux.sources.globs import DEPENDENCY_FOLDERS
from docmux.sources.remote import Copy, Remote
from docmux.sources.source import SourceSettings, SourceType

NOT_FETCHED = "it has not been fetched yet; run `docmux sync`"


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
    """For a `url`, or a path with no type that is not there yet: what it turns out to be."""
    trusted: bool = True
    """False if it is from a config that was found, not named."""
    remote: Remote | None = None
    copy: Copy | None = None


def absolute_path(path: str | Path) -> Path:
    """With `~` expanded. Links are not resolved."""
    return Path(os.path.abspath(os.path.expanduser(path)))


def is_disk_or_home(real: Path) -> bool:
    """Whether a folder is the top of a disk or the user's home. Nobody means to serve all of either."""
    return real in (real.parent, Path(os.path.realpath(os.path.expanduser("~"))))


def bare_entries(paths: Sequence[str | Path], types: SourceTypes) -> list[dict[str, str]]:
    """Entries for paths on the command line, or with none, for the working folder."""
    here = Path.cwd()
    # Desktop clients start servers in one of those two.
    if not paths and is_disk_or_home(here):
        return []
    entries: dict[str, dict[str, str]] = {}
    for place in paths or [here]:
        entry = bare_entry(place)
        entries[free_name(entry["name"], entries)] = entry
    for kind in () if paths else types.known.values():
        if name := kind.unasked(here):
            entries[free_name(name, entries)] = {"name": name, "type": kind.name, "path": str(here)}
    return [entry | {"name": name} for name, entry in entries.items()]


def bare_entry(place: str | Path) -> dict[str, str]:
    if is_url(place):
        name, entry = name_in(str(place)), {"url": str(place)}
    else:
        path = absolute_path(place)
        name, entry = path.stem if path.is_file() else path.name, {"path": str(path)}
    name = re.sub(r"[^a-z0-9+.-]", "-", name.lower())
    return {"name": name if name[:1].isalpha() else f"docs-{name}"} | entry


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
            kind = types.known.get(str(entry.get("type")))
            # A plugin that had a key of this name before the core did keeps it.
            owns_url = kind is not None and "url" in kind.settings.own_keys()
            if is_url(entry.get("path")) and not (entry.get("url") or owns_url):
                entry = entry | {"url": entry["path"], "path": None}
            if entry.get("url") and not owns_url:
                each = _declare_remote(entry, types, context)
            else:
                each = _declare(entry, types, context)
            declared.append(replace(each, trusted=not context.get("confined")))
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


def _declare_remote(entry: dict[str, Any], types: SourceTypes, context: Mapping[str, Any]) -> Declared:
    """A source with a `url`. Until it is fetched its type is unknown, so the first type that fits checks its keys."""
    keys = entry | {"path": "."}
    kinds = sorted(types.known.values(), key=lambda kind: not kind.fallback)
    models = (kind.settings for kind in kinds if keys.keys() <= kind.settings.model_fields.keys())
    if entry.get("type"):
        settings = _declare(keys, types, context).settings
    else:
        settings = validate(next(models, kinds[0].settings if kinds else SourceSettings), keys, context)
    remote = remote_of(settings, entry.get("path"))
    if refusal := url_refusal(remote.url, context):
        return _unavailable("url", settings, refusal)

    def again() -> Declared:
        if copy := types.fetchers.cached(remote):
            return _declare_copy(keys, copy, types, context)
        raise DocmuxError(NOT_FETCHED)

    return replace(_unavailable("url", settings, NOT_FETCHED), again=again, remote=remote)


def _declare_copy(
    keys: dict[str, Any], copy: Copy, types: SourceTypes, context: Mapping[str, Any]
) -> Declared:
    kinds = sorted(types.known.values(), key=lambda kind: kind.fallback)
    place = copy.root / copy.folder
    has_own_type = any(_recognises(kind, place) for kind in kinds if not kind.fallback)
    is_skipped_from_above = not DEPENDENCY_FOLDERS.isdisjoint(copy.folder.split("/"))
    if copy.found and not (has_own_type or is_skipped_from_above):
        # Its pages may include files from anywhere in the copy.
        place = copy.root
    name = keys.get("type") or next((kind.name for kind in kinds if _recognises(kind, place)), None)
    if not name:
        raise DocmuxError("; ".join(["no plugin recognises what was fetched", *types.failures]))
    declared = _declare(keys | {"type": name}, types, context)
    settled = {"path": place, "type": keys.get("type"), "version": declared.settings.version or copy.ref}
    if copy.urls and not getattr(declared.settings, "include", True):
        # Unasked, a folder serves only what looks like documentation, but all of a site is.
        settled["include"] = ["**/*"]
    return Declared(declared.type, declared.settings.model_copy(update=settled), copy=copy)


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
