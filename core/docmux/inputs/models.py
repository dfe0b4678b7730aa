"""Validation of settings and tool arguments, with messages that name key and cure."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from docmux.errors import DocmuxError, needs_trust
from docmux.names import unknown_name

M = TypeVar("M", bound=BaseModel)


class Model(BaseModel):
    """Outside data: unknown keys are refused, null means left out, and a number will do for text."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return data


class LenientModel(Model):
    """Another program's data, of which only some keys are wanted. The others are ignored."""

    model_config = ConfigDict(extra="ignore")


def as_list(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return [value]


def _split_commas(value: Any) -> Any:
    items = as_list(value)
    if items == [value]:  # One text, and no JSON.
        return [item.strip() for item in value.split(",") if item.strip()]
    return items


def place_path(path: Path, info: ValidationInfo) -> Path:
    """`path`, made absolute from the config's folder. A confined config may not name one outside that."""
    context = info.context or {}
    folder: Path = context.get("folder", Path.cwd())
    try:
        path = folder / path.expanduser()
        outside = context.get("confined") and not path.resolve().is_relative_to(folder.resolve())
    except RuntimeError:
        raise ValueError("names an unknown user's home or a loop of links; write the path out") from None
    if outside:
        raise ValueError(needs_trust("can name only paths under its own folder"))
    return path


OneOrMany = BeforeValidator(as_list)
"""Marks a list that may be given as one string, or as JSON in a string."""

TextList = Annotated[list[str], OneOrMany]
CommaList = Annotated[list[str], BeforeValidator(_split_commas)]

ConfigPath = Annotated[Path, AfterValidator(place_path)]
"""A path in a config file: made absolute from the file's folder, and confined there if untrusted."""


def validate(model: type[M], data: object, context: Mapping[str, Any] | None = None, noun: str = "key") -> M:
    """`data` as a `model`, or an error with a line for each mistake. Values are not quoted: some are secret."""
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        raise DocmuxError("\n".join(_explain(model, each, noun) for each in error.errors())) from None


def _explain(model: type[BaseModel], error: Mapping[str, Any], noun: str) -> str:
    place = list(error["loc"])
    if error["type"] == "extra_forbidden":
        name = str(place.pop())
        message = unknown_name(noun, name, _keys_at(model, place))
    elif error["type"] == "missing":
        message = f"this {noun} is required; add it"
    elif error["type"] in ("model_type", "dict_type"):
        message = "should be a mapping of keys to values"
    else:
        message = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
    return f"{key.lstrip('.')}: {message}" if key else message


def _keys_at(model: Any, place: list[str | int]) -> list[str]:
    for step in place:
        field = getattr(model, "model_fields", {}).get(step)
        model = field.annotation if field else model
        # Step through `list[X]` and `X | None`.
        model = getattr(model, "__args__", (model,))[0]
    return [field.alias or name for name, field in getattr(model, "model_fields", {}).items()]
