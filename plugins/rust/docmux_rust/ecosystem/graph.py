"""The crates that a project builds with, joined by their dependencies."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from docmux import DocmuxError, Formats, Root
from docmux_rust.ecosystem.crate import Crate
from docmux_rust.ecosystem.features import resolve_features
from docmux_rust.ecosystem.folders import CrateFolders, with_workspace
from docmux_rust.ecosystem.lock import Lock, Locked
from docmux_rust.ecosystem.manifest import MANIFEST, Dependency, Manifest


@dataclass
class Graph:
    root: Root
    lock: Lock
    folders: CrateFolders
    members: Sequence[Manifest]
    """The project's own crates."""
    edges: dict[Manifest, list[tuple[Dependency, Manifest]]] = field(default_factory=dict)
    missing: list[Locked] = field(default_factory=list)
    """Those that are not downloaded."""
    problems: list[str] = field(default_factory=list)
    _locked: dict[Manifest, Locked] = field(default_factory=dict)
    _found: dict[Locked, Manifest | None] = field(default_factory=dict)
    _local: dict[Path, Manifest | None] = field(default_factory=dict)

    def follow(self, patches: Sequence[Path]) -> None:
        """Fill `edges`, from the members on. `patches` are the folders of crates that stand in for others."""
        self._local = {each.folder: each for each in self.members}
        for each in [*self.members, *map(self._in_folder, patches)]:
            if each:
                self._add_local(each)
        pending = list(self.members)
        for manifest in pending:
            if manifest not in self.edges:
                is_member = manifest in self.members
                wanted = (each for each in manifest.dependencies if is_member or not each.is_for_tests)
                self.edges[manifest] = [
                    (each, found) for each in wanted if (found := self._target(manifest, each))
                ]
                pending += [target for _, target in self.edges[manifest]]

    def crates(self, formats: Formats) -> list[Crate]:
        """Each that another depends on. Of two versions, the one that the project itself gets comes first."""
        direct = [edge for member in self.members for edge in self.edges[member]]
        indirect = [target for edges in self.edges.values() for _, target in edges]
        crates = {
            each: Crate(formats, each, self._locked[each].source)
            for each in dict.fromkeys([*(target for _, target in direct), *indirect])
        }
        features = resolve_features(self.edges, self.members)
        builds = {each: {each.crate: features[each]} for each in crates}
        chosen, names = {target for _, target in direct}, set()
        for manifest, crate in crates.items():
            edges = [
                (each, target)
                for each, target in self.edges[manifest]
                if not (each.is_for_tests or each.is_for_other_systems)
            ]
            crate.requires = {each.crate: crates[target].manifest for each, target in edges}
            crate.aliases = [*crate.aliases, *(each.key for each, target in direct if target is manifest)]
            crate.is_nested = manifest not in chosen and manifest.name in names
            crate.build = builds[manifest]
            names.add(manifest.name)
            for _, target in edges:
                builds[target].setdefault(manifest.crate, features[manifest])
        return list(crates.values())

    def _target(self, dependent: Manifest, dependency: Dependency) -> Manifest | None:
        own = self._locked[dependent]
        if dependency.folder and not own.source:
            return self._in_folder(dependency.folder)
        locked = self.lock.chosen(own, dependency.name, dependency.requirement)
        if locked and locked not in self._found:
            self._found[locked] = found = self._downloaded(locked) if locked.source else None
            if found:
                self._locked[found] = locked
        return self._found[locked] if locked else None

    def _downloaded(self, locked: Locked) -> Manifest | None:
        try:
            found = self.folders.manifest_of(locked)
        except DocmuxError as error:
            self.problems.append(f"{locked.name} {locked.version}: {error}")
            return None
        if not found:
            self.missing.append(locked)
        return found

    def _in_folder(self, folder: Path) -> Manifest | None:
        if folder not in self._local:
            self._local[folder] = None
            try:
                manifest = with_workspace(self.root, Manifest.read(self.root, folder), folder.parents)
            except DocmuxError as error:
                self.problems.append(f"the dependency in {folder.name}: {error}")
                return None
            if manifest.name:
                self._local[folder] = manifest
                self._add_local(manifest)
            else:
                self.problems.append(f"the dependency in {folder.name}: its {MANIFEST} names no package")
        return self._local[folder]

    def _add_local(self, manifest: Manifest) -> None:
        """Join a crate in a folder to its entry in the lock file, though its version may since have been raised."""
        alike = [each for each in self.lock.entries if each.name == manifest.name and not each.source]
        alike.sort(key=lambda each: each.version != manifest.version)
        self._locked[manifest] = locked = alike[0] if alike else Locked(manifest.name, manifest.version)
        self._found[locked] = manifest
