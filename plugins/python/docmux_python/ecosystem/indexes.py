"""The package indexes that the user's own pip and uv settings name. A project's files have no say in it."""

import configparser
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from pypi_simple import PYPI_SIMPLE_ENDPOINT

from docmux import DocmuxError, Root, fields, load_toml


@dataclass(frozen=True)
class _Settings:
    """What one file, or one tool's variables, say."""

    main: str
    extra: list[str]
    no_index: bool = False


def indexes() -> list[str]:
    """The indexes, in the order to ask them. The main one is last, as the others are there for what it lacks."""
    settings = [*_variables(), *map(_of_uv, _uv_files()), *map(_of_pip, _pip_files())]
    if any(each.no_index for each in settings):
        return []
    main = next((each.main for each in settings if each.main), PYPI_SIMPLE_ENDPOINT)
    named = dict.fromkeys([*(url for each in settings for url in each.extra if url != main), main])
    return [url for url in named if url.startswith(("http://", "https://"))]


def _variables() -> Iterator[_Settings]:
    def urls(*names: str) -> list[str]:
        # uv takes `name=url` too.
        words = (word for name in names for word in os.environ.get(name, "").split())
        return [word.partition("=")[2] if "=" in word.partition("://")[0] else word for word in words]

    main = urls("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")
    extra = urls("UV_INDEX", "UV_EXTRA_INDEX_URL", "PIP_EXTRA_INDEX_URL")
    yield _Settings(main[0] if main else "", extra, _is_on(os.environ.get("PIP_NO_INDEX", "")))


def _uv_files() -> list[Path]:
    if named := os.environ.get("UV_CONFIG_FILE"):
        return [Path(named)]
    if os.name == "nt":
        tops = [os.environ.get("APPDATA", ""), os.environ.get("PROGRAMDATA", "")]
    else:
        user = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        tops = [user, *os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":"), "/etc"]
    return [Path(top, "uv/uv.toml") for top in tops if top]


def _pip_files() -> list[Path]:
    named = os.environ.get("PIP_CONFIG_FILE")
    if named == os.devnull:
        return []
    user = [
        platformdirs.user_config_dir("pip", appauthor=False, roaming=True),
        "~/.config/pip",
        "~/.pip",
        "~/pip",
    ]
    system = [*platformdirs.site_config_dir("pip", appauthor=False, multipath=True).split(os.pathsep), "/etc"]
    # A named file stands in for the user's own.
    folders = system if named and os.path.exists(named) else user + system
    files = [Path(os.path.expanduser(each), "pip.ini" if os.name == "nt" else "pip.conf") for each in folders]
    return [Path(named), *files] if named else files


def _of_uv(file: Path) -> _Settings:
    try:
        top = load_toml(_text_of(file))
    except DocmuxError:
        raise _unreadable(file) from None
    listed = top.get("index")
    entries = [
        each
        for each in map(fields.mapping_at, listed if isinstance(listed, list) else [])
        if not each.get("explicit")
    ]
    mains = [fields.text_at(each, "url") for each in entries if each.get("default")]
    return _Settings(
        mains[0] if mains else fields.text_at(top, "pip", "index-url") or fields.text_at(top, "index-url"),
        [fields.text_at(each, "url") for each in entries if not each.get("default")]
        + fields.texts_at(top, "extra-index-url")
        + fields.texts_at(top, "pip", "extra-index-url"),
        bool(top.get("no-index")),
    )


def _of_pip(file: Path) -> _Settings:
    parser = configparser.RawConfigParser()
    try:
        parser.read_string(_text_of(file))
    except (DocmuxError, configparser.Error):
        raise _unreadable(file) from None
    sections = (parser[name] for name in ("global", "install") if name in parser)
    keys = {key.replace("_", "-"): value for section in sections for key, value in section.items()}
    extra = keys.get("extra-index-url", "").split()
    return _Settings(keys.get("index-url", "").strip(), extra, _is_on(keys.get("no-index", "")))


def _text_of(file: Path) -> str:
    real = Path(os.path.realpath(file))
    return Root(real.parent).read_text(real.name) if os.path.isfile(real) else ""


def _unreadable(file: Path) -> DocmuxError:
    """The error for a broken settings file, without the parser's message, which may quote a password.

    To go on without the file would show a private name to the default index.
    """
    return DocmuxError(f"your {file.name} cannot be read, so the index is not known; correct it")


def _is_on(value: str) -> bool:
    return value.lower() in ("1", "y", "yes", "t", "true", "on")
