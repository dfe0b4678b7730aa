"""Tools, prompts and resources, and the service that gathers them for one server."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from docmux.errors import DocmuxError
from docmux.inputs.models import Model
from docmux.library.library import LiveLibrary
from docmux.mounts.api import Library
from docmux.offers.arguments import flat_schema


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Model]
    run: Callable[[Any], str]
    """Takes an instance of `arguments`, in a thread. A `DocmuxError` becomes a tool error."""
    unlisted: Collection[str] = ()
    """Arguments that clients are not told of."""
    error_prefix: str = ""
    superseded_by: str = ""
    """The core's tool that does the same for every source. Where both are listed, agents are sent to that."""

    def check(self) -> None:
        """Raise unless every client could list it."""
        if not re.fullmatch(r"[a-z0-9_-]{1,40}", self.name):
            raise DocmuxError(f"the tool name {self.name!r} should be at most 40 of a-z, 0-9, '_' and '-'")
        self.schema()

    def schema(self) -> dict[str, Any]:
        return flat_schema(self.arguments, frozenset(self.unlisted))


@dataclass(frozen=True)
class PromptArgument:
    name: str
    description: str = ""
    required: bool = True


@dataclass(frozen=True)
class Prompt:
    name: str
    description: str
    arguments: Sequence[PromptArgument]
    render: Callable[[Mapping[str, str]], str]
    """Gives the user's message. Every required argument is there, and not empty."""


@dataclass(frozen=True)
class Resource:
    uri: str
    name: str
    description: str
    read: Callable[[], str]
    mime_type: str = "text/markdown"


@dataclass(frozen=True)
class Service:
    name: str
    tools: Sequence[Tool]
    library: Library
    instructions: str | Callable[[], str] = ""
    """A function is asked anew for each client."""
    version: str = field(default_factory=lambda: version("docmux"))
    prompts: Callable[[], Sequence[Prompt]] = tuple
    resources: Callable[[], Sequence[Resource]] = tuple
    """Those beside the documents of `library`, which are always offered."""
    use_roots: Callable[[Sequence[Path]], None] | None = None
    """If set, it is given the folders that a client on stdio has open, and again when they change."""


def live_library(service: Service) -> LiveLibrary:
    """For the core: its library, with all that plugins are not shown."""
    assert isinstance(service.library, LiveLibrary)
    return service.library
