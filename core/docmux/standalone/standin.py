"""The library of a command that stands in for one server."""

from docmux.config.settings import Config, SearchSettings
from docmux.config.sources import Declared
from docmux.errors import DocmuxError, log
from docmux.formats.formats import Formats
from docmux.library.library import LiveLibrary
from docmux.mounts.api import Library
from docmux.sources.source import SourceSettings, SourceType


def stand_in(
    type: SourceType | None = None, settings: SourceSettings | None = None, cache: bool = False
) -> Library:
    """A library of one source, or of none. Raises `DocmuxError` if the source fails."""
    # Its replies have no place to say that an index is partial, so it waits as long as clients do.
    config = Config(search=SearchSettings(wait_seconds=45))
    sources = [Declared(type, settings)] if type and settings else []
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
