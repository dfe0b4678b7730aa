"""A Python project's packages, from the folders of its environment."""

import os
from collections.abc import Sequence
from pathlib import Path

from docmux import Declared, Downloads, Installed, OtherVersion, Package, Project, Root, site_packages
from docmux_python import well_known
from docmux_python.ecosystem.interpreter import environment_of, interpreter_of
from docmux_python.ecosystem.manifests import read_manifests

INSTALL = "install the project's packages, as with `uv sync` or `pip install`"


class PythonProject(Project):
    well_known = well_known.NAMES

    def declared(self, root: Root, workspaces: bool) -> Declared:
        return read_manifests(root, workspaces)

    def reach(self) -> list[Path]:
        return [*filter(None, [self.place.environment]), *self._usual_places(), *self._sites()]

    def installed(self, root: Root, declared: Declared) -> Installed:
        # They import what the handshake should not wait for.
        from docmux_python.ecosystem.sites import read_sites
        from docmux_python.ecosystem.standard import StandardLibrary

        for place in [self.place.environment] if self.place.environment else self._usual_places():
            root.names(str(place / "lib"))  # To notice when it is made.
        sites = self._sites()
        installed = read_sites(self.formats, root, sites, declared)
        installed.cure = INSTALL if sites else self._why_none()
        interpreter = interpreter_of(sites[0]) if sites else None
        if interpreter:
            installed.packages.append(StandardLibrary(self.formats, interpreter))
        else:
            cause = (
                "the environment's interpreter is gone; make the environment again"
                if sites
                else installed.cure
            )
            installed.lacking["stdlib"] = f"Python's standard library is not served: {cause}."
        if sites:
            version = f", Python {interpreter.version}" if interpreter else ""
            installed.environment = self._label(environment_of(sites[0])) + version
        return installed

    def other_version(
        self, name: str, wanted: str | Path, installed: Sequence[Package], downloads: Downloads
    ) -> OtherVersion:
        from docmux_python.ecosystem.versions import other_version

        return other_version(self.formats, name, wanted, installed, downloads)

    def _usual_places(self) -> list[Path]:
        places = (
            folder / name for folder in (self.place.folder, *self.place.above) for name in (".venv", "venv")
        )
        return [] if self.place.refusal else list(places)

    def _sites(self) -> list[Path]:
        place = self.place
        return [] if place.refusal else site_packages(place.folder, place.environment, place.above)

    def _label(self, environment: Path) -> str:
        top = self.place.above[-1] if self.place.above else self.place.folder
        if environment.is_relative_to(top):
            return Path(os.path.relpath(environment, self.place.folder)).as_posix()
        return f"{environment.name}, outside the project"

    def _why_none(self) -> str:
        if self.place.refusal:
            return self.place.refusal
        if self.place.environment:
            return "`environment` has no site-packages; name the folder of a virtual or conda environment"
        return f"no environment was found: {INSTALL} into `.venv`, or name its folder as `environment`"
