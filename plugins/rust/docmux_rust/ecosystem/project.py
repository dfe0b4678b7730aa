"""A Cargo project: one crate, or a workspace of them."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

from docmux import Declared, DocmuxError, Downloads, Installed, OtherVersion, Package, Project, Root, fields
from docmux_rust.ecosystem.folders import CrateFolders, cargo_home, patches_in, with_workspace
from docmux_rust.ecosystem.graph import Graph
from docmux_rust.ecosystem.lock import read_lock
from docmux_rust.ecosystem.manifest import MANIFEST, Manifest, read_toml
from docmux_rust.ecosystem.standard import find_library, rustup_home
from docmux_rust.ecosystem.versions import other_version

FETCH = "run `cargo fetch` in the project"
WELL_KNOWN = """
actix-web anyhow async-std async-trait axum bevy chrono clap crossbeam diesel env_logger eyre itertools rayon reqwest
rusqlite rustls serde serde_json sqlx tauri thiserror tokio tokio-stream tokio-util tonic tower-http tracing-subscriber
"""
"""Crates that agents often ask about, less those whose names are as likely to mean something else."""


class CargoProject(Project):
    well_known = WELL_KNOWN.split()

    def declared(self, root: Root, workspaces: bool) -> Declared:
        declared = Declared()
        for manifest in self._members(root, declared, workspaces):
            for each in manifest.dependencies:
                declared.add(each.name, each.is_always and not each.is_optional)
        return declared

    def reach(self) -> list[Path]:
        return [cargo_home(), rustup_home()]

    def installed(self, root: Root, declared: Declared) -> Installed:
        installed, folders = Installed(cure=FETCH), [self.place.folder, *self.place.above]
        if members := self._members(root, Declared(), workspaces=True):
            top = members[0].workspace or members[0]
            crate_folders = CrateFolders(root, folders)
            graph = Graph(root, read_lock(root.beside(top.folder)), crate_folders, members)
            graph.follow([*patches_in(top.content, top.folder), *crate_folders.patches])
            installed.packages += graph.crates(self.formats)
            installed.problems += graph.problems
            installed.environment = "vendored crates" if crate_folders.vendored else "Cargo's home"
            for each in graph.missing:
                installed.lacking[each.name] = f"The package {{name}} is not downloaded; {FETCH}."
        try:
            installed.packages.append(find_library(self.formats, root, folders))
        except DocmuxError as error:
            lack = f"Rust's standard library is not served: {error}."
            installed.lacking |= dict.fromkeys(("std", "core", "Box", "HashMap", "Vec", "str"), lack)
            installed.problems.append(lack.removesuffix("."))
        return installed

    def other_version(
        self, name: str, wanted: str | Path, installed: Sequence[Package], downloads: Downloads
    ) -> OtherVersion:
        members = self._members(Root(self.place.folder), Declared(), workspaces=True)
        return other_version(self.formats, name, wanted, installed, downloads, members)

    def _members(self, root: Root, declared: Declared, workspaces: bool) -> list[Manifest]:
        """Its own manifest, then those of its workspace's members. Empty if its own cannot be read."""
        folder, members = self.place.folder, []
        try:
            own = with_workspace(root, Manifest.read(root, folder), self.place.above)
        except DocmuxError as error:
            declared.problems.append(str(error))
            return []
        for path in _member_manifests(root, own, declared) if workspaces else ():
            try:
                members.append(Manifest((folder / path).parent, read_toml(root, path), own))
            except DocmuxError as error:
                declared.problems.append(str(error))
        return [own, *members]


def _member_manifests(root: Root, workspace: Manifest, declared: Declared) -> list[str]:
    if "workspace" not in workspace.content:
        return []
    listed, excluded = (
        [posixpath.normpath(each) for each in fields.texts_at(workspace.content, "workspace", key)]
        for key in ("members", "exclude")
    )
    # The crates inside a workspace that it depends on are members without being listed.
    for each in workspace.dependencies:
        if each.folder and each.folder.is_relative_to(workspace.folder):
            listed.append(each.folder.relative_to(workspace.folder).as_posix())
    patterns = [each for each in listed if each != "." and not each.startswith(("..", "/"))]
    return declared.find_workspaces(root, MANIFEST, patterns, [f"{each}/**" for each in excluded])
