"""The gateway: every source behind three tools, with the plugins' own beside them."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from docmux.config.loading import Setup, files_of, load
from docmux.config.settings import Config
from docmux.errors import DocmuxError, log
from docmux.gateway.contents import contents_page
from docmux.gateway.listing import NO_SOURCES, page_of_lines, source_lines
from docmux.hooks.host import Plugins
from docmux.library.fetches import Fetches
from docmux.library.indexing import Change
from docmux.library.library import LiveLibrary
from docmux.offers.service import Resource
from docmux.paging import clip
from docmux.ranking.query import Request
from docmux.ranking.results import Results
from docmux.sources.stamps import stamp_of
from docmux.sources.uris import Uri

INSTRUCTIONS_BYTES = 2_000
HOW_TO_SEARCH = (
    "Call search_all before answering from memory or searching installed files: one call gives the signature, option, "
    "default or deprecation at the installed version, or the code behind a pasted error. Name the package, and pass "
    '`also`: the likely heading and API name, as in query "httpx stop a slow request", also ["Client timeout"]. '
    "read_uri takes a hit's URI or any symbol's name."
)


class Gateway:
    def __init__(
        self,
        plugins: Plugins,
        file: Path | None = None,
        paths: Sequence[str | Path] = (),
        flags: Mapping[str, Any] | None = None,
        fetch: bool = False,
    ) -> None:
        self.plugins = plugins
        self.config_problems: list[str] = []
        """Why the config in force is not the one in the file."""
        self._load = partial(load, plugins.source_types(), file, paths=paths, flags=flags)
        self._roots: Sequence[Path] = ()
        self._applying = threading.Lock()
        self._files = files_of(file, paths)
        self._loaded = self._noticed = self._stamps()
        self._reloading = False
        setup = self._load()
        plugins.fetchers.cache = setup.config.cache_dir
        self.library = LiveLibrary(
            setup.sources, setup.config, setup.config.cache_dir, plugins.formats, fetch=fetch
        )
        self.fetches = Fetches(self.library, plugins.fetchers)
        self.library.on_tick = self._tick

    @property
    def config(self) -> Config:
        return self.library.config

    def search(self, query: str, also: Sequence[str], sources: str, limit: int | None) -> Results:
        request = Request(query, also, limit or self.config.search.max_results)
        return self.library.find(request, self.library.scopes(sources), by_meaning=True)

    def describe(self, offset: int) -> str:
        """A page of every source's state."""
        library = self.library
        library.wait_briefly()
        lines = [f"! {problem}" for problem in self.config_problems]
        lines += [line for each in library.trackers for line in source_lines(library, each)] or [NO_SOURCES]
        lines += [f"! {failure}" for failure in self.plugins.failures.values()]
        if library.meaning and library.meaning.failure:
            lines.append(f"! semantic search is off: {library.meaning.failure}")
        return page_of_lines(lines[offset:], offset, len(lines))

    def resources(self) -> list[Resource]:
        overviews = [
            Resource(
                str(Uri(mount.name)),
                f"{mount.name}: overview",
                clip(mount.description, 200) or "Its state and table of contents.",
                partial(contents_page, self.library, mount.name),
            )
            for mount in self.library.mounts
        ]
        return overviews + self.plugins.resources(self.library)

    def instructions(self) -> str:
        """What an agent is told on connecting. Clients cut it short, so names come first and detail last."""
        mounts = self.library.mounts
        if not mounts and self.config.transport != "stdio":
            return NO_SOURCES
        if not mounts:
            # A client names its roots only after it has been given these.
            return f"Documentation for the client's roots, if it has any. {HOW_TO_SEARCH}\nOtherwise: {NO_SOURCES}"
        lines = [f"Documentation for: {clip(', '.join(mount.name for mount in mounts), 300)}."]
        if self.config.tools != "plugins":
            lines.append(HOW_TO_SEARCH)
        lines.append(self.config.server.instructions)
        room = INSTRUCTIONS_BYTES - len("\n".join(lines).encode())
        # Fetched text is data, so only what the user wrote of such a source is told.
        texts = {
            each.name: each.settings.description if each.declared.remote else each.description
            for each in mounts
        }
        described = {name: text for name, text in texts.items() if text}
        details = "\n".join(
            f"{name}: {clip(text, max(200, room // len(described)))}" for name, text in described.items()
        )
        return "\n".join(filter(None, [*lines, clip(details, room) if room > 100 else ""]))

    def use_roots(self, roots: Sequence[Path]) -> None:
        """Serve the folders that the client has open, as bare paths, for as long as the config names no source."""
        self._roots = roots
        self._reload()

    def _stamps(self) -> list[str]:
        return [stamp_of(str(file)) for file in self._files]

    def _tick(self) -> None:
        self._check_config()
        self.fetches.tick()

    def _check_config(self) -> None:
        # It must have been still for a tick, or a file that an editor has half written would be read.
        before, self._noticed = self._noticed, self._stamps()
        is_still, has_changed = self._noticed == before, self._noticed != self._loaded
        if is_still and has_changed and not self._reloading:
            self._loaded, self._reloading = self._noticed, True
            self.library.later(self._reload)

    def _reload(self) -> None:
        try:
            with self._applying:
                setup = self._load()
                if self._roots and not setup.sources:
                    setup = replace(setup, sources=self._load(paths=self._roots).sources)
                self._apply(setup)
        except DocmuxError as error:
            log.warning("the config's last edit is wrong, so the one before it stays in force:\n%s", error)
            # Clients are shown no absolute path.
            text = str(error)
            for file in self._files:
                text = text.replace(str(file), file.name)
            self.config_problems = [
                f"the config is wrong, so the last good one serves: {line}" for line in text.splitlines()
            ]
        finally:
            self._reloading = False

    def _apply(self, setup: Setup) -> None:
        """Take up the keys that can change while it runs, and note those that must wait."""
        old, new = self.config, setup.config
        search = old.search.model_copy(update=new.search.model_dump(include={"max_results", "wait_seconds"}))
        server = old.server.model_copy(update={"instructions": new.server.instructions})
        live = {"sources": new.sources, "tools": new.tools, "search": search, "server": server}
        self.library.config = old.model_copy(update=live)
        waiting = [key for key in Config.model_fields if getattr(self.config, key) != getattr(new, key)]
        self.config_problems = [
            f"the config's change to `{key}` takes effect at the next start" for key in waiting
        ]
        if self.library.replace(setup.sources) or old.tools != new.tools:
            self.library.announce(Change("sources"))
