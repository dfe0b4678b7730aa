"""The arguments that many tools share, and how any tool's are listed."""

from functools import lru_cache
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from docmux.inputs.models import Model, as_list
from docmux.mounts.api import Library


def _joined(value: Any) -> Any:
    items = as_list(value)
    return ",".join(map(str, items)) if isinstance(items, list) else items


Offset = Annotated[
    int, Field(ge=0, description="Where to go on: the offset that the last reply gave. Default 0.")
]
SourceNames = Annotated[str, BeforeValidator(_joined), Field(description="Names, with commas. Default: all.")]
OneSource = Annotated[str, Field(description="The source's name, if several fit.")]


def unused_arguments(library: Library, type: str) -> set[str]:
    """For `Tool.unlisted`: `source` where there is only one of the type, and `offset` where nothing is paged."""
    unused = set()
    if len(library.of_type(type)) < 2:
        unused.add("source")
    if not library.paged:
        unused.add("offset")
    return unused


@lru_cache
def flat_schema(arguments: type[Model], unlisted: frozenset[str]) -> dict[str, Any]:
    """The JSON schema of `arguments`, with one plain type a property, which is all that some clients accept."""
    full = arguments.model_json_schema()
    properties = {}
    for name, whole in full["properties"].items():
        plain = next((each for each in whole.get("anyOf", ()) if each.get("type") != "null"), {}) | whole
        kept = {key: plain[key] for key in ("type", "items", "enum", "description") if key in plain}
        if name not in unlisted:
            properties[name] = {"type": "string"} | kept
    required = {"required": full["required"]} if "required" in full else {}
    return {"type": "object", "properties": properties, **required}
