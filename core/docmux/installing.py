"""The command that adds a missing extra to this installation."""

from collections.abc import Sequence
from importlib.util import find_spec


def install_command(distribution: str, extras: Sequence[str]) -> str:
    """pip resolves an installed package's extras without an index, so this works wherever it came from."""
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
    """Which of `modules` is not installed and how to get it, to follow the name of what needs it; or nothing."""
    for module in modules:
        if not find_spec(module):
            return f"needs the module {module!r}; {install_extra(plugin)}"
    return ""
