"""Loading plugins and calling their hooks, so that a broken one costs only itself."""

from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import Any, TypeVar

import click
import pluggy

from docmux.config.sources import SourceTypes
from docmux.errors import ConfigError, explain, log
from docmux.installing import install_command
from docmux.library.library import Library
from docmux.plugins import hooks
from docmux.server.offers import Prompt, Resource, Tool
from docmux.server.streams import diverted_stdout
from docmux.sources.source import SourceType

T = TypeVar("T")
Named = TypeVar("Named", SourceType, Tool, click.Command)


class Plugins:
    def __init__(self) -> None:
        self.failures: dict[str, str] = {}
        """What went wrong, by plugin."""
        self._manager = pluggy.PluginManager("docmux")
        self._manager.add_hookspecs(hooks)
        with diverted_stdout():
            for point in sorted(entry_points(group="docmux"), key=lambda point: point.name):
                self._load(point)

    def source_types(self) -> SourceTypes:
        known = _by_name("source type", self._call("docmux_source_types", SourceType))
        return SourceTypes(known, list(self.failures.values()))

    def tools(self, library: Library, own: Iterable[Tool]) -> list[Tool]:
        """The core's `own` tools, then the plugins'."""
        offered = [("docmux", tool) for tool in own]
        return list(_by_name("tool", [*offered, *self._call("docmux_tools", Tool, library=library)]).values())

    def prompts(self, library: Library) -> list[Prompt]:
        return [each for _, each in self._call("docmux_prompts", Prompt, library=library)]

    def resources(self, library: Library) -> list[Resource]:
        return [each for _, each in self._call("docmux_resources", Resource, library=library)]

    def commands(self) -> Mapping[str, click.Command]:
        with diverted_stdout():
            return _by_name("command", self._call("docmux_commands", click.Command))

    def _load(self, point: EntryPoint) -> None:
        try:
            self._manager.register(point.load(), point.name)
        except ModuleNotFoundError as error:
            self._fail(point.name, f"needs the module {error.name!r}; install it with: {_cure(point)}")
        except (Exception, SystemExit) as error:
            self._fail(point.name, explain(error, "loading it"))

    def _call(self, hook: str, kind: type[T], **arguments: Any) -> Iterator[tuple[str, T]]:
        """What each plugin returns, with its name. pluggy's own call would let one failure end them all."""
        for each in getattr(self._manager.hook, hook).get_hookimpls():
            try:
                offered = list(each.function(*(arguments[name] for name in each.argnames)) or ())
                for item in offered:
                    if not isinstance(item, kind):
                        raise TypeError(f"expected a {kind.__name__}, not a {type(item).__name__}")
                    if isinstance(item, Tool):
                        item.check()
            except (Exception, SystemExit) as error:
                self._fail(each.plugin_name, explain(error, hook))
            else:
                yield from ((each.plugin_name, item) for item in offered)

    def _fail(self, name: str, reason: str) -> None:
        self.failures[name] = f"plugin {name!r}: {reason}"
        log.warning("%s", self.failures[name])


def _by_name(kind: str, offered: Iterable[tuple[str, Named]]) -> dict[str, Named]:
    found: dict[str, tuple[str, Named]] = {}
    for plugin, item in offered:
        name = str(item.name)
        if name in found:
            raise ConfigError(
                f"the {kind} {name!r} is claimed by both {found[name][0]!r} and {plugin!r}; uninstall one plugin"
            )
        found[name] = plugin, item
    return {name: item for name, (_, item) in found.items()}


def _cure(point: EntryPoint) -> str:
    """The command that installs what a plugin needs: its extra, where it has one of its own name."""
    assert point.dist
    extras = point.extras or [
        each for each in point.dist.metadata.get_all("Provides-Extra", []) if each == point.name
    ]
    return install_command(point.dist, extras)
