"""The documentation of a project's installed dependencies, at their exact versions."""

from functools import partial
from pathlib import Path

from docmux import DocmuxError, Fetchers, Formats, Source, SourceType, hookimpl, missing_extra
from docmux_packages.settings import PackagesSettings

MANIFESTS = ("pyproject.toml", "package.json", "requirements*.txt", "requirements/*.txt")
LIBRARIES = ("packaging", "pypi_simple")


def _open(formats: Formats, fetchers: Fetchers, settings: PackagesSettings) -> Source:
    if missing := missing_extra("packages", LIBRARIES):
        raise DocmuxError(f"the type 'packages' {missing}")
    from docmux_packages.dependencies import Dependencies

    return Dependencies(formats, fetchers, settings)


def _unasked(folder: Path) -> str | None:
    """The name of the source that a working folder gets with no config, if it has a manifest."""
    has_manifest = any(any(folder.glob(manifest)) for manifest in MANIFESTS)
    return "deps" if has_manifest and not missing_extra("packages", LIBRARIES) else None


@hookimpl
def docmux_source_types(formats: Formats, fetchers: Fetchers) -> list[SourceType]:
    return [SourceType("packages", partial(_open, formats, fetchers), PackagesSettings, unasked=_unasked)]
