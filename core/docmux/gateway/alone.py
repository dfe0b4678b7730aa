"""One source by itself, for a plugin's subcommands."""

import os
from pathlib import Path

from docmux.config.loading import load
from docmux.config.settings import Config, SearchSettings
from docmux.config.sources import Declared
from docmux.errors import DocmuxError, log, unknown
from docmux.library.library import Library
from docmux.library.mount import Mount
from docmux.plugins.host import Plugins
from docmux.sources.source import SourceSettings, SourceType


def stand_in(
    type: SourceType | None = None, settings: SourceSettings | None = None, cache: bool = False
) -> Library:
    """The library of a command that stands in for one server. Raises `DocmuxError` if its source fails."""
    # Its replies have no place to say that an index is partial, so it waits as long as clients do.
    config = Config(search=SearchSettings(wait_seconds=45))
    sources = [Declared(type, settings)] if type and settings else []
    library = Library(sources, config, config.cache_dir if cache else None, gateway=False)
    for mount in library.mounts:
        try:
            for problem in mount.inventory().listing.problems:
                log.warning("%s", problem)
        except DocmuxError:
            raise DocmuxError(f"{mount.settings.path}: {mount.error}") from None
    return library


def open_source(name_or_path: str, config: Path | None = None) -> Mount:
    """The source of that name in the config that is in force, or else the one at that path."""
    types = Plugins().source_types()
    setup = load(types, config)
    configured = {each.settings.name: each for each in setup.sources if setup.file}
    if name_or_path in configured:
        return Mount(configured[name_or_path])
    if os.path.exists(name_or_path):
        return Mount(load(types, config, [Path(name_or_path)]).sources[0])
    raise DocmuxError(f"no such path, and {unknown('source', name_or_path, configured)}")
