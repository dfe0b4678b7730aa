"""`docmux add`: fetch a source, and only if that works, write it into the config."""

import os
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import click

from docmux.cli.files import edit_file
from docmux.cli.options import config_option, installed_plugins, open_gateway
from docmux.cli.sync import synchronise, table
from docmux.cli.terminal import say
from docmux.config.editing import with_source
from docmux.config.loading import FOUND_NAME, config_file, load, named_file
from docmux.config.sources import absolute_path, bare_entries, bare_entry, declare
from docmux.config.urls import is_url, url_refusal
from docmux.errors import DocmuxError
from docmux.gateway.listing import headline
from docmux.inputs.models import as_list
from docmux.inputs.yaml import load_yaml
from docmux.names import free_name
from docmux.sources.remote import without_credentials


@click.command()
@click.argument("place", metavar="URL_OR_PATH")
@click.option("--name", help="The source's name. Default: taken from the address.")
@click.option("--ref", help="A tag, branch or commit.")
@click.option("--path", "inside", help="A folder inside what is fetched.")
@config_option
def add(place: str, name: str | None, ref: str | None, inside: str | None, config: Path | None) -> None:
    """Fetch a repository or site, or take a folder, and add it to the config."""
    file = config_file(config)
    is_new = not os.path.lexists(file)
    if is_new:
        # An empty config loads like any other. It is removed again if nothing is added.
        edit_file(file, lambda _: b"")
    try:
        say("\n".join(_add(place, name, ref, inside, config)))
    finally:
        if is_new and not _read(file):
            file.unlink(missing_ok=True)


def _add(place: str, name: str | None, ref: str | None, inside: str | None, config: Path | None) -> list[str]:
    """Add the source, and return the lines that say what was done."""
    file = config_file(config)
    load(installed_plugins().source_types(), config)  # To report its mistakes before any work.
    listed = as_list((load_yaml(_read(file).encode()) or {}).get("sources"))
    entry = _entry(place, ref, inside, file.parent, is_named=bool(named_file(config)))
    is_found_config = file == absolute_path(FOUND_NAME)
    kept = _project_entries(entry) if listed is None and is_found_config else []
    others = listed or kept
    known = next((each for each in listed or [] if _place_of(each) == _place_of(entry)), None)
    if known and name in (None, known["name"]):
        return [f"{file.name} has it already, as {known['name']!r}; `docmux sync` brings it up to date."]
    taken = {str(each["name"]).lower() for each in others}
    if name and name.lower() in taken:
        raise DocmuxError(f"there is a source called {name!r} already; choose another with --name")
    entry["name"] = name or free_name(entry["name"], taken)

    report = _fetch_and_index(entry, config)
    edit_file(file, lambda _: reduce(with_source, [*kept, entry], _read(file)).encode())
    report.append(f"Added {entry['name']!r} to {file.name}.")
    if kept:
        names = ", ".join(each["name"] for each in kept)
        report.append(f"It also lists what was served here without a config: {names}.")
    elif not listed and "url" in entry:
        report.append("It serves only what it lists; `docmux add .` adds this folder's own documents.")
    if is_found_config and _needs_trust(entry, file.parent):
        report.append(
            f"It names a path outside its folder, so every command here now needs --config {file.name}."
        )
    if place.startswith("http") and without_credentials(place) != place:
        report.append("The address holds credentials, so keep that file private.")
    return report


def _needs_trust(entry: Mapping[str, str], folder: Path) -> bool:
    """Whether the entry names a place that a config may use only if it is passed with `--config`."""
    if "url" in entry:
        return bool(url_refusal(entry["url"], {"confined": True, "folder": folder}))
    return os.path.isabs(entry["path"])


def _fetch_and_index(entry: dict[str, str], config: Path | None) -> list[str]:
    """Fetch and index the new source by itself, and say how that went."""
    gateway = open_gateway(config, sources=[entry])
    rows = synchronise(gateway)
    [tracker] = gateway.library.trackers
    if failure := next((row.failure for row in rows if row.has_url), tracker.error):
        raise DocmuxError(f"nothing was added: {failure}")
    return table(rows) if rows else [headline(gateway.library, tracker)]


def _project_entries(new: Mapping[str, str]) -> list[dict[str, str]]:
    """What a project's folder serves with no config, which its first config should not take away."""
    types = installed_plugins().source_types()
    bare = bare_entries([], types)
    entries = []
    declared = declare(bare, types, {"folder": Path.cwd(), "unconfigured": True})
    for entry, source in zip(bare, declared, strict=True):
        # A type may have other defaults where there is no config.
        keys = source.settings.model_fields_set - {"type", *entry}
        implied = {key: str(getattr(source.settings, key)).lower() for key in keys}
        entries.append(entry | {"path": "."} | implied)
    typed = [each for each in entries if "type" in each]
    has_docs = any(name.lower().partition(".")[0] in ("readme", "docs", "doc") for name in os.listdir())
    adds_the_folder = _place_of(new) == _place_of({"path": "."})
    return entries if (typed or has_docs) and not adds_the_folder else typed


def _entry(place: str, ref: str | None, inside: str | None, folder: Path, is_named: bool) -> dict[str, str]:
    entry = bare_entry(place)
    if not is_url(place):
        path = Path(entry.pop("path"))
        if not path.exists():
            raise DocmuxError(f"{place!r} is neither a path nor a URL; an address starts with https://")
        if not ref:
            return entry | {"path": _from_config(path / (inside or ""), folder, is_named)}
        entry["url"] = path.as_uri()
    return entry | {key: value for key, value in (("ref", ref), ("path", inside)) if value}


def _from_config(path: Path, folder: Path, is_named: bool) -> str:
    """`path` as a config in `folder` should spell it: relative if it lies under that folder."""
    if path.resolve().is_relative_to(folder.resolve()):
        return path.resolve().relative_to(folder.resolve()).as_posix()
    if not is_named:
        raise DocmuxError(
            "a config that was found, not named, can name only paths under its own folder; "
            "pass --config docmux.yaml, both here and to the server"
        )
    return str(path)


def _place_of(entry: Mapping[str, Any]) -> tuple[object, ...]:
    return entry.get("url"), entry.get("ref"), entry.get("type"), os.path.normpath(entry.get("path") or ".")


def _read(file: Path) -> str:
    try:
        return file.read_bytes().decode() if file.exists() else ""
    except UnicodeDecodeError:
        raise DocmuxError(f"{file.name}: is not UTF-8 text; save it as UTF-8") from None
