"""Opening one source by itself, for a plugin's subcommand."""

import os
from pathlib import Path

from docmux.config.loading import load
from docmux.errors import DocmuxError
from docmux.hooks.host import Plugins
from docmux.library.mount import Mount
from docmux.names import unknown_name


def open_source(name_or_path: str, config: Path | None = None) -> Mount:
    """The source of that name in the config that is in force, or else the one at that path."""
    plugins = Plugins()
    types = plugins.source_types()
    setup = load(types, config)
    configured = {each.settings.name: each for each in setup.sources if setup.file}
    if name_or_path in configured:
        return Mount(configured[name_or_path], plugins.formats)
    if os.path.exists(name_or_path):
        return Mount(load(types, config, [Path(name_or_path)]).sources[0], plugins.formats)
    raise DocmuxError(f"no such path, and {unknown_name('source', name_or_path, configured)}")
