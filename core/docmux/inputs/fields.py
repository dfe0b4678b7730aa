"""Reading a few fields of other tools' files. One of the wrong type counts as absent, and costs no other."""

import json
from typing import Any, Protocol

from docmux.errors import DocmuxError


class _Readable(Protocol):
    def read_text(self, path: str) -> str: ...


def read_json(root: _Readable, path: str) -> dict[str, Any]:
    try:
        fields = json.loads(root.read_text(path))
    except (ValueError, RecursionError) as error:
        raise DocmuxError(f"{path}: is not valid JSON ({error}); correct it") from None
    if not isinstance(fields, dict):
        raise DocmuxError(f"{path}: is not a JSON object; correct it")
    return fields


def mapping_at(value: object, *keys: str) -> dict[str, Any]:
    found = _at(value, keys)
    return found if isinstance(found, dict) else {}


def text_at(value: object, *keys: str) -> str:
    found = _at(value, keys)
    return found if isinstance(found, str) else ""


def texts_at(value: object, *keys: str) -> list[str]:
    """The texts in a list, or the one that stands in its place."""
    found = _at(value, keys)
    return [each for each in (found if isinstance(found, list) else [found]) if isinstance(each, str)]


def _at(value: object, keys: tuple[str, ...]) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
