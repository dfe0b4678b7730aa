"""Parsed files, kept by a digest of their bytes, so that no version's symbols can be taken for another's."""

import hashlib
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, fields
from operator import attrgetter
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from docmux.cache import write_whole
from docmux.errors import DocmuxError
from docmux.revision import revision
from docmux.symbols.language import Language
from docmux.symbols.model import Symbol

KEPT_FROM_BYTES = 6_000
"""A smaller file is parsed as soon as a kept one is read."""
RISKY_FROM_BYTES = 2_000_000
"""A larger file may take more memory than there is."""

_FIELDS = [each.name for each in fields(Symbol)]
_own_fields = attrgetter(*_FIELDS[: _FIELDS.index("parameters")])


@dataclass(frozen=True)
class Parser:
    cache: Path | None = None
    apart: Callable[..., bytes] | None = None
    """Calls a function in another process, whose crash then costs only that file."""
    memory: dict[str, bytes] | None = field(default=None, compare=False)
    """A place to keep results where there is no `cache`."""

    def parse(self, language: Language, path: str, data: bytes) -> tuple[Symbol, str]:
        """A file's module, which nobody else holds, and what is wrong with the file."""
        if len(data) < KEPT_FROM_BYTES or not (self.cache or self.apart or self.memory is not None):
            return _parse(language, path, data)
        key = hashlib.sha256(
            f"{revision()} {language.name} {path}\0".encode(errors="replace") + data
        ).hexdigest()
        with suppress(OSError, KeyError, zlib.error):
            return _unpacked(self._place(key).read_bytes() if self.cache else (self.memory or {})[key])
        if self.apart and len(data) >= RISKY_FROM_BYTES:
            packed = self.apart(_parse_and_pack, language, path, data)
            parsed = _unpacked(packed)
        else:
            parsed = _parse(language, path, data)
            packed = _packed(*parsed)
        if self.cache:
            with suppress(OSError):  # It is then parsed again when it is next wanted.
                write_whole(self._place(key), packed)
        elif self.memory is not None:
            self.memory[key] = packed
        return parsed

    def _place(self, key: str) -> Path:
        assert self.cache
        return self.cache / "symbols" / key[:32]


def _parse(language: Language, path: str, data: bytes) -> tuple[Symbol, str]:
    try:
        return language.rules.parse(path, data)
    except RecursionError:
        raise DocmuxError(f"{path}: is nested too deeply to be read") from None


def _parse_and_pack(language: Language, path: str, data: bytes) -> bytes:
    return _packed(*_parse(language, path, data))


def _packed(module: Symbol, problem: str) -> bytes:
    """As a flat list, each symbol with the number of its owner, since JSON readers limit nesting."""
    rows = []
    pending: list[tuple[Symbol, int, str | None]] = [(module, -1, None)]
    for number, (symbol, owner, key) in enumerate(pending):
        pending += [(each, number, None) for each in symbol.parameters]
        pending += [(each, number, name) for name, each in symbol.members.items()]
        rows.append((owner, key, _own_fields(symbol)))
    return zlib.compress(to_json([problem, rows]), 1)


def _unpacked(packed: bytes) -> tuple[Symbol, str]:
    content: Any = from_json(zlib.decompress(packed))
    problem, rows = content
    symbols = [Symbol(*own) for _, _, own in rows]
    for symbol, (owner, key, _) in zip(symbols[1:], rows[1:], strict=True):
        if key is None:
            symbols[owner].parameters.append(symbol)
        else:
            symbols[owner].members[key] = symbol
    return symbols[0], problem
