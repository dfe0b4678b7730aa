"""Another version of a crate: from Cargo's home, where the user's own `cargo` puts it, or from a path."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from docmux import (
    DocmuxError,
    Downloads,
    Formats,
    Need,
    OtherVersion,
    Package,
    Root,
    empty_folder,
    run_program,
)
from docmux_rust.ecosystem.crate import Crate
from docmux_rust.ecosystem.folders import CrateFolders, cargo_home, with_workspace
from docmux_rust.ecosystem.lock import Locked, fits, is_default_registry, read_lock
from docmux_rust.ecosystem.manifest import MANIFEST, Manifest

DEFAULT_REGISTRY = "registry+/rust-lang/"
"""A source that `is_default_registry` accepts, for a crate that is in no lock file."""

_WANTED = re.compile(r"[\w<>=~^*][\w.+<>=~^*, -]{0,100}", re.A)
_EXACT = re.compile(r"=(\d+\.\d+\.\d+[\w.+-]*)")
_FETCHING_MANIFEST = """\
[package]
name = "docmux-asking"
version = "0.0.0"
[lib]
path = "lib.rs"
[workspace]
[dependencies]
wanted = {{ package = "{name}", version = "{requirement}", default-features = false }}
"""


def other_version(
    formats: Formats,
    name: str,
    wanted: str | Path,
    installed: Sequence[Package],
    downloads: Downloads,
    members: Sequence[Manifest],
) -> OtherVersion:
    """`members` are the project's own crates."""
    crates = [each for each in installed if isinstance(each, Crate)]
    if isinstance(wanted, Path):
        manifest = _at_path(wanted, name, downloads)
    elif any(each.name == name and not is_default_registry(each.source) for each in crates):
        raise DocmuxError("it is not from Cargo's default registry; give the path of that version")
    else:
        manifest = _published(name, wanted, downloads)
    crate, requires, needs = Crate(formats, manifest, DEFAULT_REGISTRY), {}, []
    for each in (each for each in manifest.dependencies if not each.is_for_tests):
        fitting = (one for one in crates if one.name == each.name and fits(one.version, each.requirement))
        if each.folder and each.folder.is_dir():
            needs.append(Need(each.name, each.folder, [each.crate]))
        elif own := next(fitting, None):
            requires[each.crate] = own.manifest
        else:
            needs.append(Need(each.name, re.sub(r"^(?=\d)", "^", each.requirement or "*"), [each.crate]))
    crate.requires = requires
    return OtherVersion(crate, needs, _lost_features(manifest, members))


def _lost_features(manifest: Manifest, members: Sequence[Manifest]) -> list[str]:
    """A sentence for each feature that the project asks for and this version lacks."""
    dependencies = (each for member in members for each in member.dependencies if each.name == manifest.name)
    lost = {feature for each in dependencies for feature in each.features} - {"default", *manifest.features}
    return [f"It has no feature `{each}`, which {MANIFEST} asks for." for each in sorted(lost)]


def _at_path(path: Path, name: str, downloads: Downloads) -> Manifest:
    """A `.crate` file, the crate's folder, or a project that has it."""
    root = downloads.unpacked(path, bool) if path.is_file() else Root(path)
    manifest = Manifest.read(root, folder := Path(root.real))
    if manifest.name == name:
        return with_workspace(root, manifest, folder.parents)
    folders = CrateFolders(Root(folder, [cargo_home()]), [folder])
    found = (
        folders.manifest_of(each) for each in read_lock(root).entries if each.name == name and each.source
    )
    if not (locked := next(filter(None, found), None)):
        raise DocmuxError(f"it is not {name}, nor a project that has downloaded that")
    return locked


def _published(name: str, wanted: str, downloads: Downloads) -> Manifest:
    if not _WANTED.fullmatch(wanted):
        raise DocmuxError("that is neither a version nor a path")
    requirement = "*" if wanted == "latest" else re.sub(r"^v?(?=\d)", "=", wanted)
    at_hand = []
    if exact := _EXACT.fullmatch(requirement):
        at_hand = [exact[1]]
    elif requirement == wanted:
        # Any version that fits will do for another crate's requirement, but a user's `4` means the newest.
        at_hand = _in_home(name, requirement)
    if manifest := next(filter(None, (_unpacked(name, each) for each in at_hand)), None):
        return manifest
    downloads.check_allowed()
    if not (manifest := _unpacked(name, _fetch(name, requirement))):
        raise DocmuxError("cargo did not leave it in its home; give the path of that version")
    return manifest


def _in_home(name: str, requirement: str) -> list[str]:
    """The versions in Cargo's home that fit, the newest first."""
    versions = [
        each.name.removeprefix(f"{name}-") for each in cargo_home().glob(f"registry/src/*/{name}-[0-9]*")
    ]
    releases = (each for each in versions if re.fullmatch(r"\d+\.\d+\.\d+", each) and fits(each, requirement))
    return sorted(releases, key=lambda each: list(map(int, each.split("."))), reverse=True)


def _unpacked(name: str, version: str) -> Manifest | None:
    if not os.path.isdir(cargo_home()):
        return None
    return CrateFolders(Root(cargo_home()), []).manifest_of(Locked(name, version, DEFAULT_REGISTRY))


def _fetch(name: str, requirement: str) -> str:
    """Have Cargo download a crate, which builds nothing, and give the version that it chose."""
    with empty_folder() as folder:
        (folder / MANIFEST).write_text(_FETCHING_MANIFEST.format(name=name, requirement=requirement))
        (folder / "lib.rs").touch()
        done = run_program(["cargo", "fetch", "--quiet", "--color=never"], folder)
        if done.returncode:
            said = done.stderr.replace(str(folder), "").partition("required by")[0]
            raise DocmuxError(f"cargo says: {' '.join(said.split()).removeprefix('error: ')[:400]}")
        lock = read_lock(Root(folder))
    asking = next(each for each in lock.entries if not each.source)
    chosen = lock.chosen(asking, name, requirement)
    return chosen.version if chosen else ""
