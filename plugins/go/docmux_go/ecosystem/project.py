"""A Go project: one module, or a workspace of them."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from docmux import Declared, DocmuxError, Downloads, Installed, OtherVersion, Package, Project, Root
from docmux_go.ecosystem import versions
from docmux_go.ecosystem.modfile import (
    MANIFEST,
    WORKSPACE,
    ModFile,
    Release,
    optional_modfile,
    precedence,
    read_modfile,
)
from docmux_go.ecosystem.module import LOCAL, Module, aliases_of
from docmux_go.ecosystem.settings import UNPACKING, cached_folder, cached_record, module_cache, setting
from docmux_go.ecosystem.standard import find_library

DOWNLOAD = "run `go mod download` in the project"
VENDORED = "vendor/modules.txt"
WELL_KNOWN = "gorm logrus pgx sqlx zerolog"
"""Modules that agents often ask about, less those whose names are as likely to mean something else."""

_VENDORED_MODULE = re.compile(r"^# (\S+) (v\S+)(?: => (\S+)(?: (v\S+))?)?$", re.M)


@dataclass
class Build:
    """The files that decide what a project builds with."""

    top: Path
    """The workspace's folder, or else the module's."""
    members: dict[Path, ModFile] = field(default_factory=dict)
    work: ModFile | None = None

    @property
    def main(self) -> ModFile:
        return self.work or self.members.get(self.top) or ModFile()

    def selected(self) -> list[Release]:
        """Of each module, the highest version that any member requires."""
        required = [each for file in self.members.values() for each in file.requires]
        highest = {each.path: each for each in sorted(required, key=lambda each: precedence(each.version))}
        return [highest[path] for path in dict.fromkeys(each.path for each in required)]

    def source_of(self, release: Release) -> Release | Path:
        """What stands in for it: a member of the workspace, or what a `replace` names. Else itself."""
        for folder, file in self.members.items():
            if file.module == release.path:
                return folder
        for folder, file in [(self.top, self.main), *self.members.items()]:
            if new := file.replaces.get(release) or file.replaces.get(Release(release.path)):
                return new if new.version else _folder_at(folder, new.path)
        return release


class GoProject(Project):
    well_known = WELL_KNOWN.split()

    def declared(self, root: Root, workspaces: bool) -> Declared:
        declared, folder = Declared(), self.place.folder
        members = self._build(root, declared.problems).members
        is_workspace = bool(root.stamp(WORKSPACE))
        for file in [members[folder]] if folder in members and not is_workspace else members.values():
            declared.names |= dict.fromkeys(file.direct, True)
        if is_workspace:
            declared.workspaces = [
                each.relative_to(folder).as_posix() for each in members if folder in each.parents
            ]
        return declared

    def reach(self) -> list[Path]:
        return [module_cache()]

    def installed(self, root: Root, declared: Declared) -> Installed:
        build = self._build(root, [])
        top = root.beside(build.top)
        is_vendored = top.stamp(VENDORED) and not re.search(r"-mod=(?:mod|readonly)", setting("GOFLAGS"))
        installed = self._vendored(top, build) if is_vendored else self._downloaded(root, build)
        manifests = {each.name: each.manifest for each in installed.packages}
        for module in installed.packages:
            required = optional_modfile(module.root).direct
            module.requires = {path: manifests[path] for path in required if path in manifests}
        for each in build.selected():
            if each.path not in manifests:
                lack = f"The package {{name}} is not downloaded; {installed.cure}."
                for name in (each.path, *aliases_of(each.path)):
                    installed.lacking.setdefault(name, lack)
        try:
            library = find_library(self.formats, root, build.main)
        except DocmuxError as error:
            lack = f"Go's standard library is not served: {error}"
            installed.lacking |= dict.fromkeys(("golang", "net/http", "fmt"), f"{lack}.")
            installed.problems.append(lack)
            return installed
        for module in installed.packages:
            # In a query, `net` and `sync` are the library's, and not those of golang.org/x.
            module.aliases = [each for each in module.aliases if each not in library.modules]
        installed.packages.append(library)
        return installed

    def other_version(
        self, name: str, wanted: str | Path, installed: Sequence[Package], downloads: Downloads
    ) -> OtherVersion:
        return versions.other_version(self.formats, name, wanted, installed, downloads)

    def _downloaded(self, root: Root, build: Build) -> Installed:
        installed = Installed(environment="the module cache", cure=DOWNLOAD)
        for release in build.selected():
            source = build.source_of(release)
            if isinstance(source, Path):
                if os.path.isdir(source) and root.beside(source).stamp(MANIFEST):
                    installed.packages.append(Module(self.formats, source, release.path, LOCAL))
                else:
                    lack = f"is replaced by the folder {source.name!r}, which has no {MANIFEST}; correct the path"
                    installed.problems.append(f"{release.path} {lack}")
                    installed.lacking[release.path] = f"The package {{name}} {lack}."
                continue
            folder = cached_folder(source)
            if root.stamp(str(folder)) and not root.stamp(str(cached_record(source, UNPACKING))):
                module = Module(self.formats, folder, release.path, source.version)
                module.record = cached_record(source, ".info")
                module.replacement = source if source.path != release.path else None
                installed.packages.append(module)
        return installed

    def _vendored(self, top: Root, build: Build) -> Installed:
        """The modules in `vendor`. Each has the version that was copied, whatever go.mod has asked for since."""
        cure = f"run `go {'work' if build.work else 'mod'} vendor` in the project"
        installed = Installed(environment="vendor", cure=cure)
        listed = _VENDORED_MODULE.findall(top.read_text(VENDORED))
        copied = {path: (version, new, new_version) for path, version, new, new_version in listed}
        for release in build.selected():
            name, source = release.path, build.source_of(release)
            if isinstance(source, Path) and source in build.members:
                installed.packages.append(Module(self.formats, source, name, LOCAL))
            elif name in copied and top.names(f"vendor/{name}"):
                version, new, new_version = copied[name]
                if version != release.version:
                    installed.problems.append(f"vendor has {name} {version}, not {release.version}; {cure}")
                nested = [each.removeprefix(f"{name}/") for each in copied if each.startswith(f"{name}/")]
                label = new_version or (LOCAL if new else version)
                module = Module(self.formats, top.resolve(f"vendor/{name}"), name, label, nested)
                module.replacement = Release(new, new_version) if new_version and new != name else None
                installed.packages.append(module)
        return installed

    def _build(self, root: Root, problems: list[str]) -> Build:
        def read(folder: Path, name: str) -> ModFile | None:
            label = Path(os.path.relpath(folder, self.place.folder))
            start = f"{label.as_posix()}/" if label.parts else ""
            try:
                file = read_modfile(root.beside(folder), name)
            except DocmuxError as error:
                problems.append(f"{start}{error}" if str(error).startswith(name) else f"{WORKSPACE}: {error}")
                return None
            problems.extend(
                f"{start}{name}: line {each} is not understood; correct it" for each in file.faults[:1]
            )
            return file

        own = self.place.folder
        folders = [] if setting("GOWORK") == "off" else [own, *self.place.above]
        top = next((each for each in folders if root.beside(each).stamp(WORKSPACE)), None)
        if top and (work := read(top, WORKSPACE)):
            used = [_folder_at(top, each) for each in work.uses]
            # A module that the workspace leaves out stands alone.
            if own == top or own in used:
                return Build(top, {each: file for each in used if (file := read(each, MANIFEST))}, work)
        file = read(own, MANIFEST) if root.stamp(MANIFEST) else None
        return Build(own, {own: file} if file else {})


def _folder_at(start: Path, path: str) -> Path:
    return Path(os.path.normpath(start / path))
