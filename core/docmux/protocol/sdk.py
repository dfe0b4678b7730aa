"""Importing the MCP SDK's server without its client.

The SDK's two top packages import all of it, client and web framework included, which takes a sixth of docmux's
start-up. Codex gives a server one second.
"""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any


def defer_packages() -> None:
    """From now on their modules import alone. A package's own code runs once a name is asked of it, as a plugin may."""
    for name in ("mcp", "mcp.server"):
        if name not in sys.modules and (spec := find_spec(name)):
            sys.modules[name] = package = _deferred(spec)
            parent, _, child = name.rpartition(".")
            if parent:
                setattr(sys.modules[parent], child, package)


def _deferred(spec: ModuleSpec) -> ModuleType:
    package = module_from_spec(spec)

    def finish(name: str) -> Any:
        assert spec.loader
        vars(package).pop("__getattr__", None)
        spec.loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = finish
    return package
