"""The settings of `docmux acdc`, from the original's flags, variables and `.env` keys."""

import codecs
import io
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from docmux import AuthSettings, DocmuxError, HttpSettings, Model, validate
from docmux_acdc.settings import TreeSettings

PREFIX = "acdc_mcp_"
BOOSTS = ("keywords", "heading", "title", "path", "content")
# Each flag's short form, where its value goes, and its help.
FLAGS = {
    "content-dir": ("-c", "source.path", "The content's root. Default: the working folder."),
    "transport": ("-t", "transport", "stdio (default), or sse, which also serves /mcp."),
    "host": ("-H", "http.host", "Default: 0.0.0.0."),
    "port": ("-p", "http.port", "Default: 8080."),
    "uri-scheme": ("-s", "source.name", "Default: acdc."),
    "cross-ref": ("", "source.cross_ref", "Show links between documents as URIs."),
    "search-max-results": ("-m", "source.max_results", "Default: 10."),
    "search-result-mode": ("", "source.result_mode", "references (default) or content."),
    **{f"search-{each}-boost": ("", f"source.{each}_boost", f"The weight of the {each}.") for each in BOOSTS},
    "search-in-memory": ("", "in_memory", "Default: true. With =false the index is cached."),
    "auth-type": ("-a", "auth.type", "none (default), basic or apikey."),
    "auth-basic-username": ("-u", "auth.basic.username", "For basic."),
    "auth-basic-password": ("-P", "auth.basic.password", "For basic."),
    "auth-api-keys": ("-k", "auth.api_keys", "For apikey; with commas."),
}
# The original's own names in `.env`.
KEYS = [
    "transport",
    "content_dir",
    "uri_scheme",
    "cross_ref",
    "search.max_results",
    "search.result_mode",
    "search.in_memory",
    *(f"search.{each}_boost" for each in BOOSTS),
]
AUTH_KEYS = ["auth.type", "auth.basic.username", "auth.basic.password", "auth.api_keys"]


class Settings(Model):
    source: TreeSettings
    transport: Literal["stdio", "sse"] = "stdio"
    in_memory: bool = True
    http: HttpSettings
    auth: AuthSettings


def read_settings(flags: Mapping[str, tuple[str, ...]]) -> Settings:
    dotenv = _dotenv()
    given = _prefixed(dotenv) | _prefixed(os.environ)
    for key, values in flags.items():
        if values:
            given[key] = ",".join(values) if key == "auth_api_keys" else values[-1]
    is_http = (given.get("transport") or dotenv.get("transport")) == "sse"
    given = _unprefixed(dotenv, is_http) | given
    tree: dict[str, Any] = {
        "source": {"name": "acdc", "type": "acdc", "path": "."},
        "http": {"host": "0.0.0.0"},
        "auth": {},
    }
    for flag, (_, place, _) in FLAGS.items():
        if value := given.get(flag.replace("-", "_")):
            *steps, key = place.split(".")
            table = tree
            for step in steps:
                table = table.setdefault(step, {})
            table[key] = value
    try:
        settings = validate(Settings, tree)
    except DocmuxError as error:
        names = {place: f"--{flag}" for flag, (_, place, _) in FLAGS.items()}
        raise DocmuxError(re.sub(r"(?m)^[\w.]+", lambda key: names.get(key[0], key[0]), str(error))) from None
    settings.auth.check()
    return settings


def _dotenv() -> dict[str, str]:
    """The values in `.env`, by keys in lower case. The file is often an application's, so most are not ours."""
    from dotenv import dotenv_values

    try:
        data = Path(".env").read_bytes() if os.path.isfile(".env") else b""
    except OSError as error:
        raise DocmuxError(f".env: cannot be read ({error.strerror}); make it readable") from None
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    values = dotenv_values(stream=io.StringIO(text, newline=None), interpolate=False)
    found = {key.lower(): value for key, value in values.items() if value}

    def variable(name: re.Match[str]) -> str:
        return os.environ.get(name[1]) or values.get(name[1]) or ""

    # As the original does. Elsewhere a `$` is likelier to be part of a password.
    for key in found.keys() & {"host", "port"}:
        found[key] = re.sub(r"\$\{?(\w+)\}?", variable, found[key])
    return found


def _unprefixed(dotenv: Mapping[str, str], is_http: bool) -> dict[str, str]:
    """What the original's own names set. On stdio, an address and credentials can only be an application's."""
    keys = list(KEYS)
    if is_http:
        # Ignoring `AUTH_TYPE=basic` could leave a server open that was meant to be closed.
        if dotenv.get("auth_type") in ("basic", "apikey"):
            keys += [key.replace(".", "_") for key in AUTH_KEYS]
        keys += ["host", "port", *AUTH_KEYS]
    return {key.replace(".", "_"): dotenv[key] for key in keys if key in dotenv}


def _prefixed(variables: Mapping[str, str]) -> dict[str, str]:
    return {
        key.lower().removeprefix(PREFIX): value
        for key, value in variables.items()
        if value and key.lower().startswith(PREFIX)
    }
