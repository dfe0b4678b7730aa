"""Importing less of the MCP SDK, for a quicker start. Codex gives a server one second.

The SDK's two top packages import all of it, client and web framework included. It also builds a validator for every
message of every version of the protocol, though a client speaks one version and sends a few kinds of message.
Together those take a third of docmux's start-up.
"""

import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any


def defer_packages() -> None:
    """Let the SDK's modules be imported without running the `__init__` of its two top packages."""
    for name in ("mcp", "mcp.server"):
        if name not in sys.modules and (spec := find_spec(name)):
            sys.modules[name] = package = _deferred(spec)
            parent, _, child = name.rpartition(".")
            if parent:
                setattr(sys.modules[parent], child, package)


def defer_validators() -> None:
    """Have pydantic build each validator at its first use, which halves the time to import the SDK's messages.

    An SDK that is laid out otherwise just starts slower.
    """
    with suppress(ImportError):
        from mcp_types._wire_base import WireModel

        WireModel.model_config["defer_build"] = True


def _deferred(spec: ModuleSpec) -> ModuleType:
    """An empty package, which runs its `__init__` when a name is first asked of it, as a plugin may do."""
    package = module_from_spec(spec)

    def finish(name: str) -> Any:
        assert spec.loader
        vars(package).pop("__getattr__", None)
        spec.loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = finish
    return package
