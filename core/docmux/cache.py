"""Files in the cache, which any process may write, and which may be damaged or deleted at any time."""

import json
import os
import re
import secrets
import shutil
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

UNUSED_SECONDS = 30 * 24 * 3600

_ENTRY = re.compile(r"[0-9a-f]{32}")


def default_cache_dir() -> Path:
    return platformdirs.user_cache_path("docmux", appauthor=False)


def private_folder(path: Path) -> Path:
    """Make a folder that only its owner can open, and return it."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.stat().st_mode & 0o077:
        path.chmod(0o700)
    return path


def entry_folder(cache: Path, key: str) -> Path:
    """Where all that is made from one source is kept: its listing, conversions and packs."""
    return cache / "indexes" / key


def prune(parent: Path) -> None:
    """Remove the entries of `parent` that no process has used for a long time."""
    with suppress(OSError):
        for entry in parent.iterdir():
            with suppress(OSError):  # One that cannot be removed must not keep the rest.
                if _ENTRY.fullmatch(entry.name) and time.time() - entry.stat().st_mtime > UNUSED_SECONDS:
                    (shutil.rmtree if entry.is_dir() else os.unlink)(entry)


def write_checked(path: Path, value: object) -> None:
    """Write JSON, compressed, which also gives it a checksum."""
    write_whole(path, zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 1))


def write_whole(path: Path, data: bytes) -> None:
    """Write a file whole or not at all."""
    private_folder(path.parent)
    temporary = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        temporary.write_bytes(data)
        temporary.replace(path)
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def read_checked(path: str | Path) -> Any:
    """What `write_checked` wrote, or None if it is missing or damaged."""
    try:
        with open(path, "rb") as file:
            return json.loads(zlib.decompress(file.read()))
    except (OSError, zlib.error, ValueError):
        return None
