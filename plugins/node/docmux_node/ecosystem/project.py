"""A Node project's packages, from the `node_modules` folders that its code would search."""

import os
from collections.abc import Iterator
from pathlib import Path

from docmux import DocmuxError, Root
from docmux_packages.ecosystem import Declared, Ecosystem, Installed
from docmux_packages.node.manifests import MANIFEST, NAME, read_manifests
from docmux_packages.node.package import MODULES, NodePackage
from docmux_packages.well_known import NODE

INSTALL = "install the project's packages, as with `npm install`"
PLUG_N_PLAY = (
    "Yarn's Plug'n'Play keeps packages in archives, which are not read: "
    "set `nodeLinker: node-modules` in .yarnrc.yml and run `yarn`"
)
# pnpm links only direct dependencies into `node_modules`, and the others into this.
_PNPM_HOISTED = ".pnpm/node_modules"


class Node(Ecosystem):
    well_known = NODE
    _workspaces: tuple[str, ...] = ()

    def declared(self, root: Root, workspaces: bool) -> Declared:
        declared, folders = read_manifests(root, workspaces)
        self._workspaces = tuple(folders)
        return declared

    def places(self) -> list[Path]:
        """The project's own, then those above it: a workspace's packages are mostly installed for all of them."""
        project = Path(os.path.realpath(self.settings.path))
        above = [each / MODULES for each in project.parents if os.path.isfile(each / MANIFEST)]
        return [project / MODULES, *filter(os.path.isdir, above)]

    def installed(self, root: Root, declared: Declared) -> Installed:
        installed = Installed(
            cure=PLUG_N_PLAY if root.stamp(".pnp.cjs") or root.stamp(".pnp.js") else INSTALL
        )
        own, *above = places = self.places()
        workspaces = [Path(root.real, each, MODULES) for each in self._workspaces]
        reach = [Path(root.real), *places]
        found: dict[tuple[str, str], NodePackage] = {}
        seen: set[str] = set()
        for folder in [own, *workspaces, *above, *(each / _PNPM_HOISTED for each in places)]:
            for name in _names_in(root, folder):
                is_direct = name in declared.names
                # Only a workspace's own choice of a direct dependency is served beside the project's.
                if name in seen and not (is_direct and folder in workspaces):
                    continue
                if is_direct:
                    root.stamp(str(folder / name / MANIFEST))
                try:
                    package = NodePackage(self.formats, name, folder / name, reach)
                except DocmuxError as error:
                    if is_direct:
                        installed.problems.append(f"{name}: {error}")
                    continue
                seen.add(name)
                found.setdefault((name, package.version), package)
        installed.packages += _with_types(list(found.values()))
        return installed


def _names_in(root: Root, folder: Path) -> list[str]:
    names = []
    for name in root.names(str(folder)):
        names += [f"{name}/{each}" for each in root.names(str(folder / name))] if name[0] == "@" else [name]
    return list(filter(NAME.fullmatch, names))


def _with_types(packages: list[NodePackage]) -> Iterator[NodePackage]:
    """Each `@types` package becomes a part of the one that it declares, if that is installed."""
    by_name = {package.name: package for package in reversed(packages)}
    for package in packages:
        owner = by_name.get(package.declares)
        if owner and not owner.types:
            owner.types = package
            package.version = f"{owner.version}, types {package.version}"
        else:
            yield package
