"""The documentation of a project's installed dependencies, at their exact versions."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path

from docmux import Fetchers, Formats, Source, SourceType, hookimpl
from docmux_packages.settings import PackagesSettings

MANIFESTS = ("pyproject.toml", "package.json", "requirements*.txt", "requirements/*.txt")

# They are imported late, but a plugin that lacks a library should say so at the start.
for _module in ("packaging", "pypi_simple"):
    if not find_spec(_module):
        raise ModuleNotFoundError(name=_module)


def _open(formats: Formats, fetchers: Fetchers, settings: PackagesSettings) -> Source:
    from docmux_packages.dependencies import Dependencies

    return Dependencies(formats, fetchers, settings)


def _unasked(folder: Path) -> str | None:
    return "deps" if any(any(folder.glob(manifest)) for manifest in MANIFESTS) else None


@hookimpl
def docmux_source_types(formats: Formats, fetchers: Fetchers) -> list[SourceType]:
    return [SourceType("packages", partial(_open, formats, fetchers), PackagesSettings, unasked=_unasked)]
