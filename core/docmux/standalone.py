"""One source outside the gateway, for the commands of plugins."""

import os
from pathlib import Path

from docmux.config.loading import load
from docmux.config.settings import Config, SearchSettings
from docmux.config.sources import DeclaredSource
from docmux.config.urls import is_url, with_secrets
from docmux.errors import DocmuxError, log
from docmux.formats.formats import Formats
from docmux.hooks.host import Plugins
from docmux.library.library import LiveLibrary
from docmux.mounts.api import Library, Mount
from docmux.mounts.mount import LiveMount
from docmux.mounts.scanning import SharedByMounts
from docmux.names import unknown_name
from docmux.sources.source import SourceSettings, SourceType


def open_source(name_or_path: str, config: Path | None = None) -> Mount:
    """The source of that name in the config that is in force, or else the one at that path or URL."""
    plugins = Plugins()
    types = plugins.source_types()
    setup = load(types, config)
    plugins.fetchers.cache = setup.config.cache_dir
    configured = {each.settings.name: each for each in setup.sources if setup.file}
    if name_or_path in configured:
        declared = configured[name_or_path]
    elif os.path.exists(name_or_path) or is_url(name_or_path):
        declared = load(types, config, [name_or_path]).sources[0]
    else:
        raise DocmuxError(f"no such path, and {unknown_name('source', name_or_path, configured)}")
    if declared.remote and declared.trusted and not plugins.fetchers.cached(declared.remote):
        plugins.fetchers.fetch(with_secrets(declared.remote, trusted=True))
    return LiveMount(declared, SharedByMounts(plugins.formats, setup.config.cache_dir))


def stand_in(
    type: SourceType | None = None, settings: SourceSettings | None = None, cache: bool = False
) -> Library:
    """The library of a command that stands in for another server: one source, or none.

    Raises `DocmuxError` if the source fails.
    """
    # Its replies have no place to say that an index is partial, so it waits as long as clients do.
    config = Config(search=SearchSettings(wait_seconds=45))
    sources = [DeclaredSource(type, settings)] if type and settings else []
    library = LiveLibrary(
        sources, config, config.cache_dir if cache else None, Formats(), gateway=False, paged=False
    )
    for mount in library.mounts:
        try:
            for problem in mount.inventory().listing.problems:
                log.warning("%s", problem)
        except DocmuxError:
            raise DocmuxError(f"{mount.settings.path}: {mount.error}") from None
    return library
