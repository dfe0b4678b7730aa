"""What `go env` would say, worked out without running it, and where the module cache keeps things."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from docmux import DocmuxError, Root
from docmux_go.ecosystem.modfile import Release

UNPACKING = ".partial"
"""The suffix of a record that exists while Go unpacks a module."""


def setting(name: str) -> str:
    """From the environment, or else from the file that `go env -w` writes."""
    return os.environ.get(name) or setting_in(_user_file(), name)


def setting_in(file: Path, name: str) -> str:
    with suppress(DocmuxError):
        values: list[str] = re.findall(rf"^{name}=(.*)", Root(file.parent).read_text(file.name), re.M)
        return "".join(values[-1:]).strip()
    return ""


def module_cache() -> Path:
    first = setting("GOPATH").partition(os.pathsep)[0] or os.path.expanduser("~/go")
    return Path(setting("GOMODCACHE") or Path(first, "pkg", "mod")).absolute()


def cached_folder(release: Release) -> Path:
    return module_cache() / f"{_escaped(release.path)}@{_escaped(release.version)}"


def cached_record(release: Release, suffix: str) -> Path:
    """One of the files that Go keeps about a download, such as its `.info`."""
    return (
        module_cache()
        / "cache/download"
        / _escaped(release.path)
        / "@v"
        / (_escaped(release.version) + suffix)
    )


def _escaped(name: str) -> str:
    """As the module cache spells a path or a version, since some file systems ignore case."""
    return re.sub("[A-Z]", lambda letter: f"!{letter[0].lower()}", name)


def _user_file() -> Path:
    folders = {"win32": os.environ.get("APPDATA"), "darwin": "~/Library/Application Support"}
    folder = folders.get(sys.platform) or os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    return Path(os.path.realpath(os.environ.get("GOENV") or os.path.expanduser(f"{folder}/go/env")))
