"""`.acdc/config.yaml`, and the refusal of the layout that came before it."""

import os
from typing import Annotated

from pydantic import Field, StringConstraints, field_validator

from docmux import DocmuxError, LenientModel, Root, TextList, load_yaml, validate

MANIFEST = ".acdc/config.yaml"
PROMPTS = ".acdc/prompts/"
RESOURCES = ".acdc/resources/"

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class ServerTable(LenientModel):
    name: Text
    version: Text
    instructions: Text


class ToolText(LenientModel):
    name: Text
    description: Text


class IndexTable(LenientModel):
    include: TextList = Field(min_length=1)
    exclude: TextList = Field(default_factory=list)


class Manifest(LenientModel):
    server: ServerTable
    tools: list[ToolText] = Field(default_factory=list)
    index: IndexTable | None = None

    @field_validator("tools")
    @classmethod
    def _unique(cls, tools: list[ToolText]) -> list[ToolText]:
        if len({tool.name for tool in tools}) < len(tools):
            raise ValueError("a name appears twice; remove the duplicate")
        return tools


def read_manifest(root: Root) -> Manifest | None:
    root.stamp(MANIFEST)
    present = os.path.lexists(root.path / MANIFEST)
    moves = {"mcp-metadata.yaml": MANIFEST, "mcp-prompts/": PROMPTS, "mcp-resources/": RESOURCES}
    old = {name for name in moves if os.path.exists(os.path.join(root.path, name))}
    if old - {"mcp-resources/"} or (old and present):
        steps = ", ".join(f"{name} to {place}" for name, place in moves.items())
        raise DocmuxError(f"this is ACDC's old layout; move {steps}")
    if not present:
        return None
    data = root.read_bytes(MANIFEST)
    try:
        return validate(Manifest, load_yaml(data) or {})
    except DocmuxError as error:
        raise DocmuxError(f"{MANIFEST}: {'; '.join(str(error).splitlines())}") from None
