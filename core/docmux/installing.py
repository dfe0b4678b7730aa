"""The command that adds a missing extra to this installation."""

from collections.abc import Sequence
from importlib.util import find_spec


def install_command(distribution: str, extras: Sequence[str]) -> str:
    """The command that adds `extras`. pip needs no index to find an installed package, wherever it came from."""
    requirement = distribution + (f"[{','.join(extras)}]" if extras else "")
    return f'pip install "{requirement}", in its environment (or install it again with uv or pipx, and that extra)'


def install_extra(name: str) -> str:
    """How to get what the plugin of that name needs."""
    from importlib.metadata import entry_points

    for point in entry_points(group="docmux", name=name):
        assert point.dist
        offered = point.dist.metadata.get_all("Provides-Extra", [])
        extras = point.extras or [each for each in offered if each == name]
        return f"install it with: {install_command(point.dist.name, extras)}"
    return "install it beside docmux"


def missing_extra(plugin: str, modules: Sequence[str]) -> str:
    """The end of a sentence that names the first missing module and how to get it. Empty if none is missing."""
    for module in modules:
        if not find_spec(module):
            return f"needs the module {module!r}; {install_extra(plugin)}"
    return ""
