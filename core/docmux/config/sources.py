"""Turning entries of `sources`, and bare paths, into each type's own settings."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from docmux.config.urls import is_url, name_in, remote_of, url_refusal
from docmux.errors import DocmuxError, log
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

    def recognising(self, path: Path) -> Iterator[SourceType]:
        """The types that take `path` for one of theirs, with the fallbacks last."""
        for kind in sorted(self.known.values(), key=lambda kind: kind.fallback):
            try:
                if kind.recognises(path):
                    yield kind
            except Exception:
                log.exception("the source type %r, asked about a path, failed", kind.name)

    def with_failures(self, problem: str) -> str:
        return "; ".join([problem, *self.failures])


@dataclass(frozen=True)
class DeclaredSource:
    """An entry of `sources`, checked, and ready to be opened."""

    type: SourceType
    settings: SourceSettings
    redeclare: Callable[[], "DeclaredSource"] | None = None
    """Set where the type cannot be known yet, as for a `url` or a missing path. Called before each opening."""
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
    # Desktop clients start servers in `/` or the home folder.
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


def declare(entries: Sequence[Any], types: SourceTypes, context: Mapping[str, Any]) -> list[DeclaredSource]:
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
            # A type that declares its own `url` key gives it its own meaning, so the core fetches nothing.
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


def _declare(entry: dict[str, Any], types: SourceTypes, context: Mapping[str, Any]) -> DeclaredSource:
    name = entry.get("type")
    if name and (kind := types.known.get(str(name))):
        return DeclaredSource(kind, validate(kind.settings, entry, context))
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
        return _unavailable(str(name), settings, types.with_failures(f"no plugin offers the type {name!r}"))
    exists = os.path.exists(settings.path)
    for kind in types.recognising(settings.path):
        if exists:
            return DeclaredSource(kind, validate(kind.settings, entry, context))
        # A missing path may have keys of the type that it would have had, which are no mistake.
        if entry.keys() <= kind.settings.model_fields.keys():
            redeclare = partial(_declare, entry, types, context)
            return DeclaredSource(kind, validate(kind.settings, entry, context), redeclare)
    unrecognised = "is not a kind of source that any plugin recognises; name its folder"
    problem = f"{settings.path.name!r} {unrecognised if exists else 'does not exist'}"
    return _unavailable("unknown", settings, types.with_failures(problem))


def _declare_remote(entry: dict[str, Any], types: SourceTypes, context: Mapping[str, Any]) -> DeclaredSource:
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

    def redeclare() -> DeclaredSource:
        if copy := types.fetchers.cached(remote):
            return _declare_copy(keys, copy, types, context)
        raise DocmuxError(NOT_FETCHED)

    return replace(_unavailable("url", settings, NOT_FETCHED), redeclare=redeclare, remote=remote)


def _declare_copy(
    keys: dict[str, Any], copy: Copy, types: SourceTypes, context: Mapping[str, Any]
) -> DeclaredSource:
    """A source with a `url`, now that there is a copy to recognise."""
    place = copy.root / copy.folder
    has_own_type = any(not kind.fallback for kind in types.recognising(place))
    is_skipped_from_above = not DEPENDENCY_FOLDERS.isdisjoint(copy.folder.split("/"))
    if copy.found and not (has_own_type or is_skipped_from_above):
        # Its pages may include files from anywhere in the copy.
        place = copy.root
    name = keys.get("type") or next((kind.name for kind in types.recognising(place)), None)
    if not name:
        raise DocmuxError(types.with_failures("no plugin recognises what was fetched"))
    declared = _declare(keys | {"type": name}, types, context)
    settled = {"path": place, "type": keys.get("type"), "version": declared.settings.version or copy.ref}
    if copy.urls and not getattr(declared.settings, "include", True):
        # With no `include` a folder serves only what looks like documentation, but every page of a site counts.
        settled["include"] = ["**/*"]
    return DeclaredSource(declared.type, declared.settings.model_copy(update=settled), copy=copy)


def _unavailable(name: str, settings: SourceSettings, reason: str) -> DeclaredSource:
    """A source that fails with `reason` when it is opened, and so costs only itself."""

    def fail(_: SourceSettings) -> NoReturn:
        raise DocmuxError(reason)

    return DeclaredSource(SourceType(name, fail), settings)
