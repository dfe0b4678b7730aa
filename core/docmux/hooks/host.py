"""Loading plugins and calling their hooks, so that a broken one costs only itself."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from importlib.metadata import EntryPoint
from typing import Any, get_args

import click
import pluggy

from docmux.config.sources import SourceTypes
from docmux.errors import ConfigError, DocmuxError, explain, log
from docmux.fetching.fetchers import Fetchers
from docmux.formats.format import Format
from docmux.formats.formats import Formats
from docmux.hooks import specs
from docmux.installing import install_extra
from docmux.mounts.api import Library
from docmux.names import unknown_name
from docmux.offers.service import Prompt, Resource, Tool
from docmux.revision import plugin_entry_points
from docmux.streams import diverted_stdout

KINDS: dict[str, type] = {
    name: get_args(spec.__annotations__["return"])[0]
    for name, spec in vars(specs).items()
    if name.startswith("docmux_")
}
"""What each hook returns a sequence of."""


class Plugins:
    """The installed plugins, and what they offer."""

    def __init__(self) -> None:
        self.failures: dict[str, str] = {}
        """What went wrong, by plugin."""
        self._claims: dict[tuple[str, str], set[str]] = {}
        """The plugins that have offered each name, by hook."""
        self._manager = pluggy.PluginManager("docmux")
        self._manager.add_hookspecs(specs)
        with diverted_stdout():
            # pluggy calls the last plugin first, so this has them called in the order of their names.
            for point in reversed(plugin_entry_points()):
                self._load(point)

    @cached_property
    def formats(self) -> Formats:
        return Formats(self._unique("docmux_formats"), self._unique("docmux_languages"))

    @cached_property
    def fetchers(self) -> Fetchers:
        return Fetchers(self._unique("docmux_fetchers"), self.formats, list(self.failures.values()))

    def source_types(self) -> SourceTypes:
        ecosystems = self._unique("docmux_ecosystems")
        offered = self._unique(
            "docmux_source_types", formats=self.formats, fetchers=self.fetchers, ecosystems=ecosystems
        )
        return SourceTypes({kind.name: kind for kind in offered}, self.fetchers, list(self.failures.values()))

    def tools(self, library: Library, own: Iterable[Tool]) -> list[Tool]:
        """The core's `own` tools, then the plugins'."""
        return self._unique("docmux_tools", own, library=library)

    def prompts(self, library: Library) -> list[Prompt]:
        return self._call("docmux_prompts", library=library)

    def resources(self, library: Library) -> list[Resource]:
        return self._call("docmux_resources", library=library)

    def commands(self) -> Mapping[str, click.Command]:
        with diverted_stdout():
            return {command.name: command for command in self._unique("docmux_commands")}

    def _load(self, point: EntryPoint) -> None:
        try:
            plugin = point.load()
            self._manager.register(plugin, point.name)
        except ModuleNotFoundError as error:
            self._fail(point.name, f"needs the module {error.name!r}; {install_extra(point.name)}")
        except (Exception, SystemExit) as error:
            self._manager.unregister(name=point.name)
            self._fail(point.name, explain(error, "loading it"))
        else:
            self._guard_hooks(plugin, point.name)

    def _guard_hooks(self, plugin: object, name: str) -> None:
        for hook in self._manager.get_hookcallers(plugin) or ():
            for each in (each for each in hook.get_hookimpls() if each.plugin is plugin):
                if not (hook.has_spec() or each.optionalhook):
                    self._fail(name, unknown_name("hook", hook.name, KINDS))
                elif not _is_wrapper(each):
                    each.function = self._guarded(each.function, hook.name, name)  # type: ignore[misc]

    def _guarded(self, function: Callable[..., Any], hook: str, plugin: str) -> Callable[..., list[Any]]:
        """`function`, made to offer nothing if it fails. In pluggy its error would end the call for every plugin."""

        def call(*arguments: Any, **keywords: Any) -> list[Any]:
            try:
                offered = _checked(hook, function(*arguments, **keywords) or ())
            except (Exception, SystemExit) as error:
                self._fail(plugin, explain(error, hook))
                return []
            for item in offered:
                self._claims.setdefault((hook, item.name), set()).add(plugin)
            return offered

        return call

    def _call(self, hook: str, **arguments: Any) -> list[Any]:
        """All that the plugins offer. Only a hook wrapper can fail here: each is then tried alone, to leave it out."""

        def call(caller: pluggy.HookCaller) -> list[Any]:
            return _checked(hook, (item for offered in caller(**arguments) for item in offered))

        caller: pluggy.HookCaller = getattr(self._manager.hook, hook)
        wrappers = {each.plugin_name: each.plugin for each in caller.get_hookimpls() if _is_wrapper(each)}
        try:
            return call(caller)
        except (Exception, SystemExit):
            broken = []
        for name, plugin in wrappers.items():
            others = [other for other in wrappers.values() if other is not plugin]
            try:
                call(self._manager.subset_hook_caller(hook, others))
            except (Exception, SystemExit) as error:
                self._fail(name, explain(error, hook))
                broken.append(plugin)
        return call(self._manager.subset_hook_caller(hook, broken or wrappers.values()))

    def _unique(self, hook: str, own: Iterable[Any] = (), **arguments: Any) -> list[Any]:
        """The core's `own` and what the plugins offer. Raises `ConfigError` if two have one name."""
        offered = [*own, *self._call(hook, **arguments)]
        for name, count in Counter(item.name for item in offered).items():
            if count > 1:
                raise self._clash(hook, name)
        return offered

    def _clash(self, hook: str, name: str) -> ConfigError:
        # A name that fewer than two plugins claim clashes with the core's own.
        first, second, *_ = [*sorted(self._claims.get((hook, name), [])), "docmux", "docmux"]
        kind = hook.removeprefix("docmux_").removesuffix("s").replace("_", " ")
        return ConfigError(
            f"the {kind} {name!r} is claimed by both {first!r} and {second!r}; uninstall one plugin"
        )

    def _fail(self, name: str, reason: str) -> None:
        self.failures[name] = f"plugin {name!r}: {reason}"
        log.warning("%s", self.failures[name])


def _is_wrapper(implementation: pluggy.HookImpl) -> bool:
    return implementation.wrapper or implementation.hookwrapper


def _checked(hook: str, items: Iterable[Any]) -> list[Any]:
    """`items` as a list. Raises unless each is fit to be offered through `hook`."""
    offered = list(items)
    for item in offered:
        if not isinstance(item, KINDS[hook]):
            raise TypeError(f"expected a {KINDS[hook].__name__}, not a {type(item).__name__}")
        if isinstance(item, Tool):
            item.check()
        if isinstance(item, Format):
            try:
                pickle.dumps(item)
            except Exception:
                raise DocmuxError(
                    f"the format {item.name!r} cannot be sent to workers; define its functions at the top of a module"
                ) from None
    return offered
