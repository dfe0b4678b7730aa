"""Another version of a module: from the module cache, where the user's own `go` puts it, or from a path."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from docmux import (
    DocmuxError,
    Downloads,
    Formats,
    Globs,
    Need,
    OtherVersion,
    Package,
    Root,
    empty_folder,
    fields,
    run_program,
)
from docmux_go.ecosystem.modfile import MANIFEST, Release, optional_modfile, precedence
from docmux_go.ecosystem.module import LOCAL, Module
from docmux_go.ecosystem.settings import UNPACKING, cached_folder, cached_record
from docmux_go.paths import without_major

_WANTED = re.compile(r"\w[\w.+-]{0,100}", re.A)
_MAJOR = re.compile(r"v(\d+)(?:\.|$)")
# Without GOTOOLCHAIN, Go would download and run the toolchain that a module asks for.
_VARIABLES = {"GOTOOLCHAIN": "local", "GOWORK": "off", "GOFLAGS": "-mod=mod", "GIT_TERMINAL_PROMPT": "0"}


def other_version(
    formats: Formats, name: str, wanted: str | Path, installed: Sequence[Package], downloads: Downloads
) -> OtherVersion:
    present = {each.name: each for each in installed if isinstance(each, Module)}
    if isinstance(wanted, Path):
        module = _at_path(formats, name, wanted, downloads)
    else:
        module = _published(formats, name, re.sub(r"^(?=\d+(?:\.|$))", "v", wanted), downloads)
    requires, needs = {}, []
    for each in optional_modfile(module.root).requires:
        # Go builds with the higher of the two.
        own = present.get(each.path)
        if own and (own.is_linked or precedence(own.version) >= precedence(each.version)):
            requires[each.path] = own.manifest
        else:
            needs.append(Need(each.path, each.version, [each.path]))
    module.requires = requires
    return OtherVersion(module, needs, [f"It is imported as {module.name}."] if module.name != name else [])


def _at_path(formats: Formats, name: str, path: Path, downloads: Downloads) -> Module:
    """A module's zip file, its folder, or a project that requires it."""
    root = downloads.unpacked(path, bool) if path.is_file() else Root(path)
    if path.is_file() and (found := root.walk(Globs([f"**/{MANIFEST}"])).stamps):
        root = Root(root.resolve(min(found, key=len)).parent)
    file, folder = optional_modfile(root), Path(root.real)
    if without_major(file.module) == without_major(name):
        return Module(formats, folder, file.module, folder.name.partition("@")[2] or LOCAL)
    for each in file.requires:
        if without_major(each.path) == without_major(name):
            return _published(formats, each.path, each.version, downloads)
    raise DocmuxError(f"it has no {MANIFEST} that is of {name} or requires it")


def _published(formats: Formats, name: str, wanted: str, downloads: Downloads) -> Module:
    if not _WANTED.fullmatch(wanted):
        raise DocmuxError("that is neither a version nor a path")
    path = _path_for(name, wanted)
    if not _folder(path, wanted):
        downloads.check_allowed()
        wanted = _download(path, wanted)
    if not (folder := _folder(path, wanted)):
        raise DocmuxError("go did not leave it in the module cache; give the path of that version")
    return Module(formats, folder, path, wanted)


def _path_for(name: str, wanted: str) -> str:
    """The module's path at a version. From 2 on, the major version is a part of it."""
    major = _MAJOR.match(wanted)
    if not major or wanted.endswith("+incompatible"):
        return name
    if name.startswith("gopkg.in/"):
        return re.sub(r"\.v\d+$", f".v{major[1]}", name)
    return without_major(name) + (f"/v{major[1]}" if int(major[1]) > 1 else "")


def _folder(path: str, version: str) -> Path | None:
    """Where the module cache has a version. None unless it is there whole."""
    release = Release(path, version)
    folder = cached_folder(release)
    is_whole = os.path.isdir(folder) and not os.path.exists(cached_record(release, UNPACKING))
    return folder if is_whole else None


def _download(path: str, wanted: str) -> str:
    """Have Go download a module, and give the version that it chose."""
    with empty_folder() as folder:
        (folder / MANIFEST).write_text("module asking\n")
        done = run_program(["go", "mod", "download", "-json", f"{path}@{wanted}"], folder, _VARIABLES)
    try:
        said = json.loads(done.stdout)
    except ValueError:
        said = {}
    # A module that asks for a newer Go is downloaded all the same.
    if _folder(path, version := fields.text_at(said, "Version")) and fields.text_at(said, "Sum"):
        return version
    raise DocmuxError(f"go says: {' '.join((fields.text_at(said, 'Error') or done.stderr).split())[:400]}")
