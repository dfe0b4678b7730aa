"""The command that adds a missing extra to this installation."""

from collections.abc import Sequence
from importlib.metadata import Distribution


def install_command(distribution: Distribution, extras: Sequence[str]) -> str:
    """pip resolves an installed package's extras without an index, so this works wherever it came from."""
    requirement = distribution.name + (f"[{','.join(extras)}]" if extras else "")
    return f'pip install "{requirement}", in its environment (or install it again with uv or pipx, and that extra)'
