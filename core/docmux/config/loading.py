"""Finding the config file, and laying `.env`, variables and flags over it."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from docmux.config.settings import Config
from docmux.config.sources import DeclaredSource, SourceTypes, absolute_path, bare_entries, declare
from docmux.errors import ConfigError, DocmuxError
from docmux.inputs.models import validate
from docmux.inputs.yaml import load_yaml

FOUND_NAME = "docmux.yaml"
PREFIX = "DOCMUX_"
MAX_CONFIG_BYTES = 2**20


@dataclass(frozen=True)
class Setup:
    """The settings and sources in force, and the config file, if there is one."""

    config: Config
    sources: list[DeclaredSource]
    file: Path | None


def load(
    types: SourceTypes,
    file: Path | None = None,
    paths: Sequence[str | Path] = (),
    flags: Mapping[str, Any] | None = None,
) -> Setup:
    """Read and check every layer of settings. Raises a `ConfigError` that lists every mistake."""
    is_found = not named_file(file)
    # Paths on the command line stand in for a config that is not named.
    file = None if is_found and (paths or not os.path.lexists(FOUND_NAME)) else config_file(file)
    folder = file.parent if file else Path.cwd()

    mistakes: list[str] = []
    merged: dict[str, Any] = {}
    origin, confined = "the command line", False
    for name, read, untrusted in _layers(file, is_found, flags or {}):
        with _collecting(name, mistakes):
            layer = read()
            merged = _merge(merged, layer)
            if layer.get("sources") is not None:
                origin, confined = name, untrusted
            validate(Config, layer, {"folder": folder, "confined": untrusted})

    entries = merged.get("sources")
    with suppress(DocmuxError):  # Its layer has reported it.
        entries = validate(Config, {"sources": entries}).sources
    is_unconfigured = entries is None and not paths
    if paths or entries is None:
        entries, origin, confined = bare_entries(paths, types), "the command line", False
    sources: list[DeclaredSource] = []
    with _collecting(origin, mistakes):
        context = {"folder": folder, "confined": confined, "unconfigured": is_unconfigured}
        sources = declare(entries if isinstance(entries, list) else [], types, context)
    if not mistakes:
        with _collecting(str(file or f"{PREFIX}* variables"), mistakes):
            config = validate(Config, merged, {"folder": folder})
            if config.transport == "http":
                config.auth.check()
            return Setup(config, sources, file)
    raise ConfigError("\n".join(mistakes))


def files_of(file: Path | None, paths: Sequence[str | Path]) -> list[Path]:
    """The files that `load` reads, or would if they came to be."""
    if paths and not named_file(file):
        return []
    return [config_file(file), config_file(file).parent / ".env"]


def config_file(file: Path | None) -> Path:
    """The config that is named, or else the one in the working folder, which need not exist."""
    return absolute_path(named_file(file) or FOUND_NAME)


def named_file(file: Path | None) -> Path | None:
    """The config that the user named, with `--config` or a variable."""
    variable = os.environ.get(f"{PREFIX}CONFIG")
    return file or (Path(variable) if variable else None)


def _layers(
    file: Path | None, is_found: bool, flags: Mapping[str, Any]
) -> Iterator[tuple[str, Callable[[], Any], bool]]:
    """Each origin of settings, lowest precedence first: its name, how to read it, and whether it is confined."""
    if file:
        yield str(file), lambda: _read_file(file), is_found
        if (dotenv := file.parent / ".env").is_file():
            yield str(dotenv), lambda: _variables(dotenv), is_found
    if any(name.upper().startswith(PREFIX) and name != f"{PREFIX}CONFIG" for name in os.environ):
        yield f"{PREFIX}* variables", lambda: _variables(None), False
    yield "the command line", lambda: flags, False


@contextmanager
def _collecting(origin: str, mistakes: list[str]) -> Iterator[None]:
    """Add an error's lines to `mistakes` instead of raising it."""
    try:
        yield
    except DocmuxError as error:
        mistakes += [f"{origin}: {line}" for line in str(error).splitlines()]


def _read_file(file: Path) -> dict[str, Any]:
    try:
        if not file.is_file() or file.stat().st_size > MAX_CONFIG_BYTES:
            raise DocmuxError("no such file, or not a config file; check the path")
        data = load_yaml(file.read_bytes()) or {}
    except OSError as error:
        raise DocmuxError(f"cannot be read ({error.strerror})") from None
    if not isinstance(data, dict):
        raise DocmuxError("should be a mapping, with keys such as 'sources'")
    return data


def _variables(dotenv: Path | None) -> dict[str, Any]:
    """The settings in a `.env` file, or with none, in the environment."""
    from pydantic_settings import DotEnvSettingsSource, EnvSettingsSource, SettingsError

    options: dict[str, Any] = {"env_prefix": PREFIX, "env_nested_delimiter": "__", "env_ignore_empty": True}
    model = cast(Any, Config)
    try:
        if dotenv:
            return DotEnvSettingsSource(model, dotenv, "utf-8-sig", "only_existing", **options)()
        return EnvSettingsSource(model, **options)()
    except UnicodeDecodeError:
        raise DocmuxError("is not UTF-8 text; save it as UTF-8") from None
    except (SettingsError, OSError) as error:
        raise DocmuxError(f"{error}; set each key by itself, as in {PREFIX}SEARCH__MAX_RESULTS") from None


def _merge(lower: dict[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(lower)
    for key, value in upper.items():
        if isinstance(value, dict) and isinstance(merged.get(key), dict):
            merged[key] = _merge(merged[key], value)
        elif value is not None:
            merged[key] = value
    return merged
