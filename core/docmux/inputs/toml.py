"""TOML in which a version typed as a number stays as typed."""

import tomllib
from typing import Any

from docmux.errors import DocmuxError

MAX_SIZE = 200_000
MAX_DOTS = 300


def load_toml(text: str) -> dict[str, Any]:
    # The parser takes quadratic memory for a key with many dots.
    if len(text) > MAX_SIZE or any(line.count(".") > MAX_DOTS for line in text.split("\n")):
        raise DocmuxError("the TOML is too long, or one line of it is; shorten it")
    try:
        return tomllib.loads(text, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise DocmuxError(f"invalid TOML: {error}") from None
