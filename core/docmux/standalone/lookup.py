"""Opening one source by itself, for a plugin's subcommand."""

import os
from pathlib import Path

from docmux.config.loading import load
from docmux.config.urls import is_url, with_secrets
from docmux.errors import DocmuxError
from docmux.hooks.host import Plugins
from docmux.mounts.api import Mount
from docmux.mounts.mount import LiveMount
from docmux.mounts.scanning import SharedByMounts
from docmux.names import unknown_name


def open_source(name_or_path: str, config: Path | None = None) -> Mount:
    """The source of that name in the config that is in force, or else the one at that path or URL."""
    plugins = Plugins()
    types = plugins.source_types()
    setup = load(types, config)
    plugins.fetchers.cache = setup.config.cache_dir
    means = SharedByMounts(plugins.formats, setup.config.cache_dir)
    configured = {each.settings.name: each for each in setup.sources if setup.file}
    if name_or_path in configured:
        declared = configured[name_or_path]
    elif os.path.exists(name_or_path) or is_url(name_or_path):
        declared = load(types, config, [name_or_path]).sources[0]
    else:
        raise DocmuxError(f"no such path, and {unknown_name('source', name_or_path, configured)}")
    if declared.remote and declared.trusted and not plugins.fetchers.cached(declared.remote):
        plugins.fetchers.fetch(with_secrets(declared.remote, trusted=True))
    return LiveMount(declared, means)
