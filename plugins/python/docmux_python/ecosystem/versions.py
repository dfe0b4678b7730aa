"""Another version of a package: from the user's index, an archive, an environment or a folder of source."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from packaging.metadata import parse_email
from packaging.requirements import InvalidRequirement, Requirement

from docmux import (
    DocmuxError,
    Downloads,
    Formats,
    Globs,
    Listing,
    Need,
    OtherVersion,
    Package,
    Root,
    fields,
    load_toml,
    site_packages,
    unpack_files,
)
from docmux_python.ecosystem.distribution import NOT_SERVED, PROSE, Distribution
from docmux_python.ecosystem.editable import Editable
from docmux_python.ecosystem.metadata import RECORD_SUFFIXES
from docmux_python.ecosystem.requirements import normal
from docmux_python.ecosystem.sdists import download, find_release, is_exact
from docmux_python.language import layout
from docmux_python.language.files import SUFFIXES

_DESCRIPTIONS = ("PKG-INFO", "pyproject.toml")


class SourceTree(Package):
    """A checkout or an sdist. Nothing there lists its modules, so those of the installed version are sought."""

    written_in = "python"

    def __init__(self, formats: Formats, root: Root, name: str, installed: Package | None) -> None:
        super().__init__(formats, str(root.resolve("PKG-INFO")))
        self.root, self.name = root, name
        stated_name, self.version, self.requirements = _stated_in(root)
        if stated_name and normal(stated_name) != name:
            raise DocmuxError(f"it is the package {stated_name[:100]!r}")
        homes = (layout.find(root, each) for each in (installed.modules if installed else [_module(name)]))
        self.modules = {each.name: each.place for each in homes if each}
        # What is compiled has no file in the source, and must not look removed.
        self.details = installed.details if installed else {}
        if not self.modules:
            raise DocmuxError(f"none of the modules of {name} is in it")

    def files(self) -> Listing:
        return self.root.walk(layout.module_globs(self.modules.values(), NOT_SERVED))


def other_version(
    formats: Formats, name: str, wanted: str | Path, installed: Sequence[Package], downloads: Downloads
) -> OtherVersion:
    name, by_name = normal(name), {each.name: each for each in reversed(installed)}
    if isinstance(wanted, str):
        root = downloads.fetched(
            ["python", name, wanted],
            lambda draft: unpack_files(download(find_release(name, wanted)), draft, _is_wanted),
            is_exact(wanted),
        )
    elif wanted.is_file():
        root = downloads.unpacked(wanted, _is_wanted)
    elif sites := site_packages(wanted, wanted):
        found = (_recorded(formats, Root(site), name) for site in sites)
        if not (record := next(filter(None, found), None)):
            raise DocmuxError(f"{name} is not installed in that environment")
        return _with_dependencies(record, record.metadata.stated.get("requires_dist", []), by_name, wanted)
    else:
        root = Root(wanted)
    if record := _recorded(formats, root, name):
        return _with_dependencies(record, record.metadata.stated.get("requires_dist", []), by_name)
    tree = SourceTree(formats, root, name, by_name.get(name))
    return _with_dependencies(tree, tree.requirements, by_name)


def _is_wanted(path: str) -> bool:
    return path.endswith((*SUFFIXES, *PROSE, *_DESCRIPTIONS)) or ".dist-info/" in path


def _module(name: str) -> str:
    return name.replace("-", "_")


def _recorded(formats: Formats, site: Root, name: str) -> Distribution | Editable | None:
    """The package in a folder that an installer has filled, or that a wheel is unpacked in."""
    if site.walk(Globs(_DESCRIPTIONS)).stamps:
        return None  # The `.egg-info` in a source tree may be left from any version.
    for folder in site.names(""):
        if (
            folder.endswith(RECORD_SUFFIXES)
            and normal(re.split(r"-\d|\.(?:egg|dist)-info", folder)[0]) == name
        ):
            record = Distribution(formats, site, folder)
            return Editable(record) if record.metadata.editable else record
    return None


def _stated_in(root: Root) -> tuple[str, str, list[str]]:
    """A source tree's name, version and requirements, as far as they can be read without a build."""
    if root.stamp("PKG-INFO"):
        stated = parse_email(root.read_bytes("PKG-INFO"))[0]
        return stated.get("name", ""), stated.get("version", ""), stated.get("requires_dist", [])
    content = load_toml(root.read_text("pyproject.toml")) if root.stamp("pyproject.toml") else {}
    project = fields.mapping_at(content, "project")
    return (
        fields.text_at(project, "name"),
        fields.text_at(project, "version"),
        fields.texts_at(project, "dependencies"),
    )


def _with_dependencies(
    package: Package,
    requirements: Sequence[str],
    installed: Mapping[str, Package],
    environment: Path | None = None,
) -> OtherVersion:
    """Link it to each installed dependency whose version will do, as pip would, and list the others as needed."""
    requires, needs = {}, []
    for requirement in _parsed(requirements):
        name, marker = normal(requirement.name), requirement.marker
        own = installed.get(name)
        if own and requirement.specifier.contains(own.version, prereleases=True):
            requires[name] = own.manifest
        elif not marker or ("extra" not in str(marker) and marker.evaluate()):
            modules = [*(own.modules if own else ()), _module(name)]
            needs.append(Need(name, environment or str(requirement.specifier) or "latest", modules))
    package.requires = requires
    return OtherVersion(package, needs=[each for each in needs if each.name not in requires])


def _parsed(requirements: Sequence[str]) -> list[Requirement]:
    parsed = []
    for each in requirements:
        with suppress(InvalidRequirement):
            parsed.append(Requirement(each))
    return parsed
