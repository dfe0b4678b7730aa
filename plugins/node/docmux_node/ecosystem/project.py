"""A Node project's packages, from the `node_modules` folders that its code would search."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from docmux import (
    Declared,
    DocmuxError,
    Downloads,
    Formats,
    Installed,
    OtherVersion,
    Package,
    Project,
    Root,
    fields,
)
from docmux_node.ecosystem import plug_n_play
from docmux_node.ecosystem.libraries import FIRST_LIBRARY, NODE_TYPES, JavaScript, NodeTypes, runtime_of
from docmux_node.ecosystem.manifests import NAME, PNPM_WORKSPACE, read_manifests
from docmux_node.ecosystem.package import MODULES, NodePackage
from docmux_node.ecosystem.versions import Versions
from docmux_node.ecosystem.well_known import WELL_KNOWN
from docmux_node.manifest import MANIFEST, import_name

INSTALL = "install the project's packages, as with `npm install`"
NO_JAVASCRIPT = (
    "JavaScript's globals are read from TypeScript's `lib` files: run `npm install -D typescript`."
)
NO_NODE = "Node's modules are read from their types: run `npm install -D @types/node`."
# pnpm links only direct dependencies into `node_modules`, and the others into this.
_PNPM_HOISTED = ".pnpm/node_modules"
_REQUIRED = ("dependencies", "peerDependencies", "optionalDependencies")


class NodeProject(Project):
    well_known = WELL_KNOWN

    def declared(self, root: Root, workspaces: bool) -> Declared:
        return read_manifests(root, workspaces)

    def reach(self) -> list[Path]:
        """A workspace's packages are mostly installed for all its members, at its top."""
        return [*self._installed_above(), *self.place.above]

    def installed(self, root: Root, declared: Declared) -> Installed:
        installed = Installed(cure=INSTALL)
        finder = _Finder(self.formats, root, declared, installed.problems)
        folders = [root.real, *map(str, self.place.above)]
        scripts = (os.path.join(folder, name) for folder in folders for name in plug_n_play.SCRIPTS)
        if script := next(filter(root.stamp, scripts), None):
            installed.environment, installed.cure = "Yarn's Plug'n'Play", "run `yarn`"
            own = [root.real, *(os.path.join(root.real, *each.split("/")) for each in declared.workspaces)]
            try:
                packages = plug_n_play.read_packages(root, os.path.dirname(script), own, finder.opened)
            except DocmuxError as error:
                packages = []
                installed.cure = str(error).replace(os.path.join(os.path.dirname(script), ""), "")
        else:
            installed.environment = self._search_folders(finder, root, declared)
            packages = list(finder.packages.values())
        self._complete(installed, packages, root)
        return installed

    def other_version(
        self, name: str, wanted: str | Path, installed: Sequence[Package], downloads: Downloads
    ) -> OtherVersion:
        return Versions(self.formats, installed, downloads).release(name, wanted)

    def _search_folders(self, finder: "_Finder", root: Root, declared: Declared) -> str:
        """Add the packages of every `node_modules` in reach, and name the first few folders that have any."""
        own, above = os.path.join(root.real, MODULES), list(map(str, self._installed_above()))
        workspaces = [os.path.join(root.real, each, MODULES) for each in declared.workspaces]
        for folder in [own, *workspaces, *above]:
            finder.add_folder(folder, is_workspace=folder in workspaces)
        for folder in [own, *above]:
            finder.add_folder(os.path.join(folder, _PNPM_HOISTED), is_nested=True)
        finder.add_required()
        used = [each for each in (own, *workspaces, *above) if finder.names_in(each)]
        return ", ".join(Path(os.path.relpath(each, root.real)).as_posix() for each in used[:3])

    def _complete(self, installed: Installed, packages: list[NodePackage], root: Root) -> None:
        """Join packages with their types, and add the language's libraries."""
        typescript = next((each for each in packages if each.name == "typescript"), None)
        runtime = runtime_of(root, [root.real, *map(str, self.place.above)])
        for package in packages:
            package.read_with(typescript.version if typescript else "")
            if isinstance(package, NodeTypes):
                package.runtime = runtime
        installed.packages += _with_types(packages)
        if typescript and typescript.root.stamp(FIRST_LIBRARY):
            installed.packages.append(JavaScript(typescript))
        else:
            installed.lacking["javascript"] = NO_JAVASCRIPT
        if all(each.name != NODE_TYPES for each in packages):
            installed.lacking |= dict.fromkeys(["node", "nodejs", NODE_TYPES], NO_NODE)

    def _installed_above(self) -> list[Path]:
        parents = Path(os.path.realpath(self.place.folder)).parents
        tops = [
            each
            for each in parents
            if any(os.path.isfile(each / name) for name in (MANIFEST, PNPM_WORKSPACE))
        ]
        return [each / MODULES for each in tops if os.path.isdir(each / MODULES)]


class _Finder:
    """Collects packages, opening each once."""

    def __init__(self, formats: Formats, root: Root, declared: Declared, problems: list[str]) -> None:
        self._formats, self._root, self._declared, self._problems = formats, root, declared, problems
        self.packages: dict[str, NodePackage] = {}
        """By their real folders."""
        self._at: dict[tuple[str, str], NodePackage | None] = {}
        self._names: dict[str, dict[str, None]] = {}
        self._versions: dict[str, set[str]] = {}

    def add_folder(self, folder: str, is_workspace: bool = False, is_nested: bool = False) -> None:
        for name in self.names_in(folder):
            is_direct = name in self._declared.names
            is_new = name not in self._versions
            # Only a workspace's own choice of a direct dependency is served beside the project's.
            if (is_new or (is_direct and is_workspace)) and (package := self._package(folder, name)):
                versions = self._versions.setdefault(name, set())
                if package.version not in versions:
                    versions.add(package.version)
                    package.is_nested = is_nested
                    self.packages.setdefault(package.root.real, package)

    def add_required(self) -> None:
        """Give each package the others that Node would resolve from its folder, and add those that are new."""
        pending = list(self.packages.values())
        for package in pending:
            names = [name for kind in _REQUIRED for name in fields.mapping_at(package.fields, kind)]
            folders = list(_searched(package)) if names else []
            requires: dict[str, str] = {}
            for name in names:
                folder = next((each for each in folders if name in self.names_in(each)), None)
                found = self._package(folder, name) if folder else None
                if not found:
                    continue
                if found.root.real not in self.packages:
                    found.is_nested = True
                    pending.append(self.packages.setdefault(found.root.real, found))
                requires[name if import_name(name) in names else import_name(name)] = found.manifest
            package.requires = requires

    def names_in(self, folder: str) -> dict[str, None]:
        if folder not in self._names:
            names = []
            for name in self._root.names(folder):
                inner = self._root.names(os.path.join(folder, name)) if name[0] == "@" else None
                names += [name] if inner is None else [f"{name}/{each}" for each in inner]
            self._names[folder] = dict.fromkeys(filter(NAME.fullmatch, names))
        return self._names[folder]

    def _package(self, folder: str, name: str) -> NodePackage | None:
        if (folder, name) not in self._at:
            place = os.path.join(folder, name)
            if name in self._declared.names:
                self._root.stamp(os.path.join(place, MANIFEST))
            self._at[folder, name] = self.opened(name, os.path.realpath(place))
        return self._at[folder, name]

    def opened(self, name: str, real: str) -> NodePackage | None:
        try:
            return self._open(name, real)
        except DocmuxError as error:
            self._problems += [f"{name}: {error}"] if name in self._declared.names else []
            return None

    def _open(self, name: str, real: str) -> NodePackage:
        kind = NodeTypes if name == NODE_TYPES else NodePackage
        package = self.packages.get(real) or kind(self._formats, name, real)
        # A link may have come with a clone, and must not be able to have any folder served.
        is_foreign = package.is_linked and not Path(real).is_relative_to(self._root.real)
        if is_foreign and fields.text_at(package.fields, "name") != name:
            raise DocmuxError(
                "is a link to a folder outside the project that is not that package; link it again"
            )
        return package


def _searched(package: NodePackage) -> Iterator[str]:
    """The folders that Node looks in for a package's imports, the nearest first."""
    folder = package.root.real
    if MODULES in package.entries:
        yield os.path.join(folder, MODULES)
    while (parent := os.path.dirname(folder)) != folder:
        folder = parent
        if os.path.basename(folder) != MODULES:
            yield os.path.join(folder, MODULES)


def _with_types(packages: list[NodePackage]) -> Iterator[Package]:
    """Each `@types` package becomes a part of the one that it declares, if that is installed."""
    by_name = {package.name: package for package in reversed(packages)}
    for package in packages:
        owner = by_name.get(package.declares)
        if owner and not owner.types and (owner.is_nested or not package.is_nested):
            owner.types = package
            package.version = f"{owner.version}, types {package.version}"
        else:
            yield package
