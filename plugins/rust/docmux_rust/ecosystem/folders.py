"""Where a locked crate's source is: in Cargo's home, or among those that the project has vendored."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from docmux import DocmuxError, Globs, Root, fields
from docmux_rust.ecosystem.lock import Locked, is_default_registry
from docmux_rust.ecosystem.manifest import MANIFEST, Manifest, folder_at, optional_toml

UNPACKED = ".cargo-ok"
"""Cargo writes it last, so a folder without it is not whole."""

_HOST = re.compile(r"://(?:[^/@]*@)?([^/:]*)")
_REPOSITORY = re.compile(r"git\+[^?#]*?([^/?#]+?)(?:\.git)?/?(?:\?[^#]*)?#([0-9a-f]{7,})")
_MANIFESTS = Globs([f"**/{MANIFEST}"], skip={"target", "node_modules"})


def cargo_home() -> Path:
    return Path(os.environ.get("CARGO_HOME") or os.path.expanduser("~/.cargo")).absolute()


def with_workspace(root: Root, manifest: Manifest, above: Sequence[Path]) -> Manifest:
    """`manifest`, joined to the nearest workspace in the folders `above` that does not exclude it."""
    named = folder_at(manifest.folder, manifest.stated("workspace"))
    for folder in () if "workspace" in manifest.content else above:
        if named in (None, folder) and (folder / MANIFEST).is_file():
            outer = Manifest.read(root, folder)
            members, excluded = (
                [folder / each for each in fields.texts_at(outer.content, "workspace", key)]
                for key in ("members", "exclude")
            )
            is_left_out = manifest.folder not in members and any(
                map(manifest.folder.is_relative_to, excluded)
            )
            if "workspace" in outer.content and not is_left_out:
                manifest.workspace = outer
                break
    return manifest


class CrateFolders:
    def __init__(self, root: Root, folders: Sequence[Path]) -> None:
        """`folders` are those whose `.cargo/config.toml` holds for the project, the nearest first."""
        self._root, self._home = root, cargo_home()
        self.patches: list[Path] = []
        """The folders that a config's `[patch]` names."""
        self.vendored: list[Path] = []
        for folder in folders:
            beside = root.beside(folder)
            config = optional_toml(beside, ".cargo/config.toml") or optional_toml(beside, ".cargo/config")
            self.patches += patches_in(config, folder)
            stated = (
                fields.text_at(each, "directory") for each in fields.mapping_at(config, "source").values()
            )
            self.vendored += [
                place for each in stated if (place := folder_at(folder, each)) and place.is_dir()
            ]
        # `cargo vendor` only prints the config, which some projects then pass on the command line.
        self._unconfigured = [place for folder in folders if (place := folder / "vendor").is_dir()]
        registries = self._home / "registry/src"
        self._registries = {
            registries / each: set(root.names(str(registries / each))) for each in root.names(str(registries))
        }

    def manifest_of(self, locked: Locked) -> Manifest | None:
        """None if it is not downloaded."""
        downloaded = self._checked_out if locked.source.startswith("git+") else self._unpacked
        for found in (
            self._vendored(self.vendored, locked),
            downloaded(locked),
            self._vendored(self._unconfigured, locked),
        ):
            for manifest in found:
                if (manifest.name, manifest.version) == (locked.name, locked.version):
                    return manifest
        return None

    def _vendored(self, folders: Sequence[Path], locked: Locked) -> Iterator[Manifest]:
        for folder in folders:
            root = self._root.beside(folder)
            for name in (f"{locked.name}-{locked.version}", locked.name):
                if root.stamp(f"{name}/.cargo-checksum.json"):
                    yield Manifest.read(root, folder / name)

    def _unpacked(self, locked: Locked) -> Iterator[Manifest]:
        """A registry's folder is named after its host. The default one has several hosts, and mirrors."""
        name, host = f"{locked.name}-{locked.version}", _HOST.search(locked.source)
        is_default = is_default_registry(locked.source)
        for registry in sorted(self._registries, key=lambda each: "crates" not in each.name):
            is_meant = is_default or registry.name.rpartition("-")[0] == (host[1] if host else "")
            if is_meant and name in self._registries[registry] and self._is_whole(registry / name):
                yield Manifest.read(Root(registry), registry / name)

    def _is_whole(self, folder: Path) -> bool:
        # Only one that is still being unpacked is worth a watch of its own.
        return (folder / UNPACKED).exists() or bool(self._root.stamp(str(folder / UNPACKED)))

    def _checked_out(self, locked: Locked) -> Iterator[Manifest]:
        checkouts, source = self._home / "git/checkouts", _REPOSITORY.fullmatch(locked.source)
        for repository in self._root.names(str(checkouts)):
            if not source or repository.rpartition("-")[0].lower() != source[1].lower():
                continue
            for commit in self._root.names(str(checkouts / repository)):
                top = checkouts / repository / commit
                if source[2].startswith(commit) and self._is_whole(top):
                    root = Root(top)
                    for path in sorted(root.walk(_MANIFESTS).stamps, key=len):
                        folder = (top / path).parent
                        above = [each for each in folder.parents if each.is_relative_to(top)]
                        with suppress(DocmuxError):  # A repository may hold broken manifests, for its tests.
                            yield with_workspace(root, Manifest.read(root, folder), above)


def patches_in(content: object, folder: Path) -> list[Path]:
    """The folders that `[patch]` and `[replace]` name, in a manifest or a config that lies in `folder`."""
    tables = [*fields.mapping_at(content, "patch").values(), fields.mapping_at(content, "replace")]
    stated = (fields.text_at(each, "path") for table in tables for each in fields.mapping_at(table).values())
    return [place for each in stated if (place := folder_at(folder, each))]
