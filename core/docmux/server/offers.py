"""What a server offers its clients, with nothing of the protocol in it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from docmux.errors import DocmuxError
from docmux.inputs.models import Model
from docmux.library.library import Library


def _joined(value: Any) -> Any:
    return ",".join(map(str, value)) if isinstance(value, list) else value


Offset = Annotated[
    int, Field(ge=0, description="Where to go on: the offset that the last reply gave. Default 0.")
]
SourceNames = Annotated[str, BeforeValidator(_joined), Field(description="Names, with commas. Default: all.")]
OneSource = Annotated[str, Field(description="The source's name, if several fit.")]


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

    def check(self) -> None:
        """Raise unless every client could list it."""
        if not re.fullmatch(r"[a-z0-9_-]{1,40}", self.name):
            raise DocmuxError(f"the tool name {self.name!r} should be at most 40 of a-z, 0-9, '_' and '-'")
        self.schema()

    def schema(self) -> dict[str, Any]:
        """One plain type for each property, which is all that some clients accept."""
        full = self.arguments.model_json_schema()
        properties = {}
        for name, whole in full["properties"].items():
            plain = next((each for each in whole.get("anyOf", ()) if each.get("type") != "null"), {}) | whole
            kept = {key: plain[key] for key in ("type", "items", "enum", "description") if key in plain}
            if name not in self.unlisted:
                properties[name] = {"type": "string"} | kept
        required = {"required": full["required"]} if "required" in full else {}
        return {"type": "object", "properties": properties, **required}


def needless(library: Library, type: str) -> set[str]:
    """For `Tool.unlisted`: `source` where there is only one of the type, and `offset` where nothing is paged."""
    unused = {"source": len(library.of_type(type)) < 2, "offset": not library.gateway}
    return {name for name, is_unused in unused.items() if is_unused}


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
    instructions: str = ""
    version: str = field(default_factory=lambda: version("docmux"))
    prompts: Callable[[], Sequence[Prompt]] = tuple
    resources: Callable[[], Sequence[Resource]] = tuple
    """Those beside the documents of `library`, which are always offered."""
