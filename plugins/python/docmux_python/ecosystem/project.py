"""A Python project's packages, from the folders of its environment."""

from pathlib import Path

from docmux import DocmuxError, Root, site_packages
from docmux_packages.ecosystem import Declared, Ecosystem, Installed
from docmux_packages.python.manifests import read_manifests
from docmux_packages.settings import Refused
from docmux_packages.well_known import PYTHON

INSTALL = "install the project's packages, as with `uv sync` or `pip install`"


class Python(Ecosystem):
    well_known = PYTHON

    def declared(self, root: Root, workspaces: bool) -> Declared:
        return read_manifests(root, workspaces)

    def places(self) -> list[Path]:
        environment = self.settings.environment
        return [environment, *self._sites()] if isinstance(environment, Path) else self._sites()

    def installed(self, root: Root, declared: Declared) -> Installed:
        # They import what the handshake should not wait for.
        from docmux_packages.python.distribution import Distribution
        from docmux_packages.python.editable import Editable
        from docmux_packages.python.metadata import SUFFIXES, Metadata

        environment = self.settings.environment
        for place in [environment] if isinstance(environment, Path) else [Path(".venv"), Path("venv")]:
            root.names(str(place / "lib"))  # To notice when it is made.
        sites = self._sites()
        installed = Installed(cure=INSTALL if sites else self._why_none())
        found: dict[str, Metadata] = {}
        for site in map(Root, sites):
            for folder in (name for name in root.names(site.real) if name.endswith(SUFFIXES)):
                try:
                    metadata = Metadata.read(site, folder)
                except DocmuxError as error:
                    installed.problems.append(f"{error}; install that package again")
                    metadata = None
                # Its folder is made before it is filled. Only these few are worth a watch of their own.
                if not (metadata and metadata.files) or metadata.name in declared.names:
                    root.names(str(site.path / folder))
                if metadata:
                    found.setdefault(metadata.name, metadata)
        for metadata in found.values():
            required = [f"{name} {found[name].version}" for name in metadata.requires if name in found]
            try:
                installed.packages.append(
                    Editable(self.formats, metadata)
                    if metadata.editable
                    else Distribution(self.formats, metadata, required)
                )
            except DocmuxError as error:
                installed.problems.append(f"{metadata.name}: {error}")
        return installed

    def _sites(self) -> list[Path]:
        environment = self.settings.environment
        return [] if isinstance(environment, Refused) else site_packages(self.settings.path, environment)

    def _why_none(self) -> str:
        environment = self.settings.environment
        if isinstance(environment, Refused):
            return environment.reason
        if environment:
            return "`environment` has no site-packages; name the folder of a virtual or conda environment"
        return f"no environment was found: {INSTALL} into `.venv`, or name its folder as `environment`"
