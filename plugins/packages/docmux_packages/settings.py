"""The keys of a `packages` source."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field, PlainValidator, ValidationInfo

from docmux import ConfigPath, DocmuxError, Model, SourceSettings, TextList, validate


@dataclass(frozen=True)
class Refused:
    reason: str


class _Environment(Model):
    environment: ConfigPath


def _environment(value: object, info: ValidationInfo) -> Path | Refused:
    """A wrong key would stop the server, but this one is often right on its author's machine alone."""
    try:
        return validate(_Environment, {"environment": value}, info.context).environment
    except DocmuxError as error:
        return Refused(str(error))


class PackagesSettings(SourceSettings):
    environment: Annotated[Path | Refused | None, PlainValidator(_environment)] = None
    include: TextList = Field(default_factory=list)
    exclude: TextList = Field(default_factory=list)
