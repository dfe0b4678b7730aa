"""A Python project's packages, from the folders of its environment."""

from pathlib import Path

from docmux import Declared, Installed, Project, Root, site_packages
from docmux_python import well_known
from docmux_python.ecosystem.manifests import read_manifests

INSTALL = "install the project's packages, as with `uv sync` or `pip install`"


class PythonProject(Project):
    well_known = well_known.NAMES

    def declared(self, root: Root, workspaces: bool) -> Declared:
        return read_manifests(root, workspaces)

    def reach(self) -> list[Path]:
        return [*filter(None, [self.place.environment]), *self._sites()]

    def installed(self, root: Root, declared: Declared) -> Installed:
        from docmux_python.ecosystem.sites import (
            read_sites,
        )  # The handshake should not wait for its libraries.

        environment = self.place.environment
        for place in [environment] if environment else [Path(".venv"), Path("venv")]:
            root.names(str(place / "lib"))  # To notice when it is made.
        sites = self._sites()
        installed = read_sites(self.formats, root, sites, declared)
        installed.cure = INSTALL if sites else self._why_none()
        return installed

    def _sites(self) -> list[Path]:
        return [] if self.place.refusal else site_packages(self.place.folder, self.place.environment)

    def _why_none(self) -> str:
        if self.place.refusal:
            return self.place.refusal
        if self.place.environment:
            return "`environment` has no site-packages; name the folder of a virtual or conda environment"
        return f"no environment was found: {INSTALL} into `.venv`, or name its folder as `environment`"
