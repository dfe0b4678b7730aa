"""The documentation of a project's installed dependencies, at their exact versions, in any language."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from docmux import DocmuxError, Ecosystem, Fetchers, Formats, Source, SourceType, hookimpl, missing_extra
from docmux_packages.dependencies import Dependencies
from docmux_packages.folders import may_have_projects
from docmux_packages.settings import PackagesSettings

LIBRARIES = ("packaging",)


def _open(
    formats: Formats, fetchers: Fetchers, ecosystems: Sequence[Ecosystem], settings: PackagesSettings
) -> Source:
    if missing := missing_extra("packages", LIBRARIES):
        raise DocmuxError(f"the type 'packages' {missing}")
    return Dependencies(formats, fetchers, ecosystems, settings)


def _default_name(ecosystems: Sequence[Ecosystem], folder: Path) -> str | None:
    """The name of the source that a working folder gets with no config, if a project is there."""
    if missing_extra("packages", LIBRARIES) or not may_have_projects(folder, ecosystems):
        return None
    return "deps"


@hookimpl
def docmux_source_types(
    formats: Formats, fetchers: Fetchers, ecosystems: Sequence[Ecosystem]
) -> list[SourceType]:
    opener = partial(_open, formats, fetchers, ecosystems)
    return [SourceType("packages", opener, PackagesSettings, unasked=partial(_default_name, ecosystems))]
