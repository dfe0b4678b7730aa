"""The gateway: every source behind three tools, with the plugins' own beside them."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from docmux.config.loading import load
from docmux.gateway.listing import NO_SOURCES, contents_page, page_of_lines, source_lines
from docmux.hooks.host import Plugins
from docmux.library.library import Library
from docmux.offers.service import Resource
from docmux.paging import clip
from docmux.search.engine import Results
from docmux.sources.uris import Uri

INSTRUCTIONS_BYTES = 2_000
HITS_A_DOCUMENT = 2


class Gateway:
    def __init__(
        self,
        plugins: Plugins,
        file: Path | None = None,
        paths: Sequence[Path] = (),
        flags: Mapping[str, Any] | None = None,
    ) -> None:
        setup = load(plugins.source_types(), file, paths, flags)
        self.plugins = plugins
        self.config = setup.config
        self.library = Library(setup.sources, setup.config, setup.config.cache_dir, formats=plugins.formats)

    def search(self, query: str, sources: str, limit: int | None) -> Results:
        mounts = self.library.select(sources)
        limit = limit or self.config.search.max_results
        return self.library.search(query, mounts, limit, HITS_A_DOCUMENT, by_meaning=True)

    def describe(self, offset: int) -> str:
        """A page of every source's state."""
        lines = [line for mount in self.library.mounts for line in source_lines(self.library, mount)]
        lines = [*(lines or [NO_SOURCES]), *(f"! {failure}" for failure in self.plugins.failures.values())]
        if self.library.meaning and self.library.meaning.failure:
            lines.append(f"! semantic search is off: {self.library.meaning.failure}")
        return page_of_lines(lines[offset:], offset, len(lines), [])

    def resources(self) -> list[Resource]:
        overviews = [
            Resource(
                str(Uri(mount.name)),
                f"{mount.name}: overview",
                clip(mount.description, 200) or "Its state and table of contents.",
                partial(contents_page, self.library, mount, 0),
            )
            for mount in self.library.mounts
        ]
        return overviews + self.plugins.resources(self.library)

    def instructions(self) -> str:
        """Clients cut this short, so the names come first, then what to do, then the detail."""
        mounts = self.library.mounts
        if not mounts:
            return NO_SOURCES
        lines = [f"Documentation for: {clip(', '.join(mount.name for mount in mounts), 300)}."]
        if self.config.tools != "plugins":
            lines.append(
                "Call search_all before answering from memory or reading files, then read_uri on a hit."
            )
        lines.append(self.config.server.instructions)
        room = INSTRUCTIONS_BYTES - len("\n".join(lines).encode())
        details = "\n".join(
            f"{each.name}: {clip(each.description, 200)}" for each in mounts if each.description
        )
        return "\n".join(filter(None, [*lines, clip(details, room) if room > 100 else ""]))
