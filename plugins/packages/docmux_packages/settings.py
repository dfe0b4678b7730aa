"""The keys of a `packages` source."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PlainValidator, PrivateAttr, ValidationInfo

from docmux import ConfigPath, DocmuxError, Model, SourceSettings, TextList, url_refusal, validate
from docmux_packages.names import normal


@dataclass(frozen=True)
class Refused:
    """A setting that cannot be used. It costs only what needs it, and does not stop the server."""

    reason: str


class _Environment(Model):
    environment: ConfigPath


def _environment(value: object, info: ValidationInfo) -> Path | Refused:
    """A wrong path is refused, not an error, as a shared config's is often right on one machine alone."""
    try:
        return validate(_Environment, {"environment": value}, info.context).environment
    except DocmuxError as error:
        return Refused(str(error))


class GuideSettings(Model):
    """Where one package's guides are. What is left out is found from its metadata."""

    url: str = Field("", repr=False)
    ref: str = ""
    path: str = ""


def _guides(value: object, info: ValidationInfo) -> GuideSettings | Refused:
    try:
        guides = validate(GuideSettings, value)
    except DocmuxError as error:
        raise ValueError(str(error)) from None
    refusal = url_refusal(guides.url, info.context or {}) if guides.url else ""
    return Refused(refusal) if refusal else guides


class PackagesSettings(SourceSettings):
    environment: Annotated[Path | Refused | None, PlainValidator(_environment)] = None
    include: TextList = Field(default_factory=list)
    exclude: TextList = Field(default_factory=list)
    fetch: bool = False
    packages: dict[str, Annotated[GuideSettings | Refused, PlainValidator(_guides)]] = Field(
        default_factory=dict
    )

    unindexed = SourceSettings.unindexed | {"environment", "include", "exclude", "fetch", "packages"}
    _is_confined: bool = PrivateAttr(False)

    def model_post_init(self, context: Any) -> None:
        self._is_confined = bool((context or {}).get("confined"))

    @property
    def is_confined(self) -> bool:
        """Whether it is from a config that was found, not named."""
        return self._is_confined

    @property
    def fetches(self) -> bool:
        return self.fetch

    def wants(self, name: str) -> bool:
        """Whether `include` and `exclude` let a package be served."""
        return (not self.include or _matches(name, self.include)) and not _matches(name, self.exclude)

    def guides_of(self, name: str) -> GuideSettings | Refused | None:
        return next((each for key, each in self.packages.items() if normal(key) == normal(name)), None)


def _matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(normal(name), normal(pattern)) for pattern in patterns)
