"""A source's `url`: recognising it, naming it, checking that a config may use it, and making a `Remote` of it."""

import os
import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from docmux.errors import DocmuxError, needs_trust
from docmux.sources.remote import Remote, without_credentials
from docmux.sources.source import SourceSettings

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://|[\w.-]+@[\w.-]+:")
# Any scheme but `file`, or the host of an ssh address. git takes all else for a path.
_ON_ANOTHER_MACHINE = re.compile(r"\s*(?![\w+]*file:)[\w.+@-]{2,}:", re.I)
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_GENERIC_NAME = re.compile(
    r"www|html|docs?|documentation|api|en|latest|stable|current|v?[\d.x]+|index|llms.*|sitemap.*"
)


def is_url(text: object) -> bool:
    return isinstance(text, str) and bool(_URL.match(text)) and not os.path.lexists(text)


def name_in(url: str) -> str:
    """What an address is likeliest to be called: its repository or file, else its site."""
    address = re.sub(r"^[^/]*//|^[^/]*@|:\d+(?=/|$)|[?#].*", "", without_credentials(url).lower())
    host, *steps = re.split("[:/]", address)
    path = re.sub(r"/(?:-/)?(?:tree|blob|src/(?:branch|tag|commit))/.*", "", "/".join(steps))
    stems = [re.sub(r"(?:\.tar)?\.[a-z]\w*$", "", step) for step in reversed(path.split("/"))]
    labels = host.split(".")[:-1]
    is_site = re.search(r"(?:^|/)docs?(?:/|$)", path) and not url.endswith(".git")
    names = labels + stems if is_site else stems + labels
    return next((name for name in names if name and not _GENERIC_NAME.fullmatch(name)), "docs")


def remote_of(settings: SourceSettings, path: object) -> Remote:
    """What to fetch for a source. `path` is its key as it was typed: a folder inside what is fetched."""
    inside = posixpath.normpath(str(path or ".").replace("\\", "/").strip("/"))
    if not isinstance(path, str | None) or inside.partition("/")[0] == "..":
        raise DocmuxError("path: with a `url`, it is a folder inside what is fetched, such as docs")
    for name, value in settings.headers.items():
        if not _VARIABLE.search(value):
            raise DocmuxError(
                f"headers.{name}: its secret must come from a variable, as in 'Bearer ${{DOCS_TOKEN}}'"
            )
    return Remote(
        settings.url.strip(),
        settings.ref,
        "" if inside == "." else inside,
        refresh=settings.refresh,
        max_pages=settings.max_pages,
        headers=settings.headers,
    )


def url_refusal(url: str, context: Mapping[str, Any]) -> str:
    """Why a config may not name `url`, or nothing if it may. `context` is that of the config's validation."""
    if not context.get("confined") or _ON_ANOTHER_MACHINE.match(url) or _is_checkout(url, context["folder"]):
        return ""
    limit = (
        "can name a repository on this machine only by the file:// address of a checkout under its own folder"
    )
    return f"url: {needs_trust(limit)}"


def _is_checkout(url: str, folder: Path) -> bool:
    """Whether `url` is a checkout under `folder`, with a `.git` of its own.

    A cloned project can hold a bare repository that leads git to any other, but it cannot hold a `.git`.
    """
    url = url.partition("#")[0]
    # It brings in TLS and HTTP, a twentieth of the time of any command.
    from urllib.request import url2pathname

    path = url2pathname(url.removeprefix("file://"))
    if not os.path.exists(os.path.join(path, ".git")):
        return False
    real = Path(os.path.realpath(path))
    # In any other spelling, git might read the address as another path.
    return real.as_uri() == url.rstrip("/") and real.is_relative_to(folder.resolve())


def with_secrets(remote: Remote, trusted: bool) -> Remote:
    """`remote`, with the environment variables in its headers filled in."""
    if remote.headers and not trusted:
        raise DocmuxError(needs_trust("cannot send your variables in `headers`"))
    headers = {name: _VARIABLE.sub(_value_of, template) for name, template in remote.headers.items()}
    return replace(remote, headers=headers)


def _value_of(variable: re.Match[str]) -> str:
    value = os.environ.get(variable[1], "").strip()
    if not (value and value.isprintable()):
        raise DocmuxError(f"headers: the variable {variable[1]} is not set, or is not one line; set it")
    return value
