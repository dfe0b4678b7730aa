"""The keys of an `acdc` source."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from docmux import SourceSettings, TextList, Weights

Boost = Annotated[float, Field(ge=0, le=1e6, allow_inf_nan=False)]


class TreeSettings(SourceSettings):
    include: TextList = Field(default_factory=list)
    exclude: TextList = Field(default_factory=list)
    notes: bool = False
    cross_ref: bool = False
    max_results: int = Field(10, ge=1)
    result_mode: Literal["references", "content"] = "references"
    keywords_boost: Boost = 3
    heading_boost: Boost = 2.5
    title_boost: Boost = 2
    path_boost: Boost = 1.25
    content_boost: Boost = 1

    unindexed = SourceSettings.unindexed | {"cross_ref", "max_results", "result_mode"}

    @property
    def weights(self) -> Weights:
        """The boosts as multiples of their defaults, which stand for the core's own weights."""
        multiples = {
            name.removesuffix("_boost"): getattr(self, name) / field.default
            for name, field in TreeSettings.model_fields.items()
            if name.endswith("_boost")
        }
        return Weights(**multiples)

    @model_validator(mode="before")
    @classmethod
    def _has_notes_with_no_config(cls, keys: Any, info: ValidationInfo) -> Any:
        return {"notes": True} | keys if (info.context or {}).get("unconfigured") else keys

    @model_validator(mode="after")
    def _searchable(self) -> Self:
        if not any(vars(self.weights).values()):
            raise ValueError("every boost is 0, so nothing could be found; raise one")
        return self
