"""Another version of a package: by the user's own `npm`, from an archive, or from a folder."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from docmux import (
    DocmuxError,
    Downloads,
    Draft,
    Formats,
    Need,
    OtherVersion,
    Package,
    Root,
    empty_folder,
    fields,
    run_program,
    unpack_files,
)
from docmux_node.ecosystem.libraries import NODE_TYPES, NodeTypes
from docmux_node.ecosystem.manifests import NAME
from docmux_node.ecosystem.package import MODULES, NodePackage
from docmux_node.manifest import MANIFEST, SCRIPT_SUFFIXES, SUFFIXES, import_name

# Anything else could name a repository, whose scripts npm would run.
_WANTED = re.compile(r"[~^]?\w[\w.+-]{0,100}", re.A)
_EXACT = re.compile(r"v?\d+\.\d+\.\d+[\w.+-]*")
_KEPT = (*SUFFIXES, *SCRIPT_SUFFIXES, ".md", ".mdx", MANIFEST)


class Versions:
    def __init__(self, formats: Formats, installed: Sequence[Package], downloads: Downloads) -> None:
        self._formats, self._downloads = formats, downloads
        parts = (each for package in reversed(installed) for each in (package, package.types))
        self._installed = {each.name: each for each in parts if isinstance(each, NodePackage)}

    def release(self, name: str, wanted: str | Path) -> OtherVersion:
        """A version may be followed by that of its types, as in `4.19.2, types 4.17.21`."""
        version, _, of_types = wanted.partition(", types ") if isinstance(wanted, str) else ("", "", "")
        environment = wanted if isinstance(wanted, Path) and _installed_in(wanted, name) else None
        package = declaring = self._package(name, version or wanted)
        if not any(path.endswith(SUFFIXES) for path in package.files().stamps):
            declaring = package.types = self._types(package, of_types or environment)
            declaring.version = f"{package.version}, types {declaring.version}"
        return OtherVersion(package, list(self._needs(declaring, environment)))

    def _package(self, name: str, wanted: str | Path) -> NodePackage:
        own = self._installed.get(name)
        # It may be installed under another name than it was published by.
        published = (own and fields.text_at(own.fields, "name")) or name
        if isinstance(wanted, str):
            if not (_WANTED.fullmatch(wanted) and NAME.fullmatch(published)):
                raise DocmuxError("that is neither a version nor a path")
            spec, is_exact = f"{published}@{wanted}", bool(_EXACT.fullmatch(wanted))
            folder = self._downloads.fetched(["node", spec], lambda draft: _pack(spec, draft), is_exact).real
        elif wanted.is_file():
            folder = self._downloads.unpacked(wanted, _is_kept).real
        else:
            folder = _installed_in(wanted, name) or str(wanted)
        package = (NodeTypes if name == NODE_TYPES else NodePackage)(self._formats, name, folder)
        if (stated := fields.text_at(package.fields, "name")) not in (name, published):
            raise DocmuxError(f"it is the package {stated[:100]!r}, and has no {name} installed")
        package.read_with(self._installed["typescript"].version if "typescript" in self._installed else "")
        return package

    def _types(self, package: NodePackage, wanted: str | Path | None) -> NodePackage:
        """Its `@types` package: of the same minor version, or since types often lag, of the same major one."""
        name = "@types/" + package.name.removeprefix("@").replace("/", "__")
        major, minor, *_ = *package.version.split("."), ""
        *likelier, last = [wanted] if wanted else [f"{major}.{minor}", *([major] if major != "0" else [])]
        for each in likelier:
            with suppress(DocmuxError):
                return self._package(name, each)
        try:
            return self._package(name, last)
        except DocmuxError as error:
            raise type(error)(f"it has no declarations, and {name} cannot stand in: {error}") from None

    def _needs(self, package: NodePackage, environment: Path | None) -> Iterator[Need]:
        """The dependencies that must be fetched. It keeps the installed peers, and those whose range is unchanged."""
        own, ranges = self._installed.get(package.name), fields.mapping_at(package.fields, "dependencies")
        earlier: Mapping[str, str] = fields.mapping_at(own.fields, "dependencies") if own else {}
        package.requires = dict(own.requires) if own else {}
        for name, wanted in ranges.items():
            found = self._installed.get(name)
            is_met = found and (
                wanted in ("*", found.version.rpartition(" ")[2]) or earlier.get(name) == wanted
            )
            if NAME.fullmatch(name) and not is_met and f"@types/{name}" not in ranges:
                package.requires = {
                    key: each for key, each in package.requires.items() if key != import_name(name)
                }
                nested = Path(package.root.real) if _installed_in(Path(package.root.real), name) else None
                near = Path(package.root.real.rpartition(MODULES)[0]) if environment else None
                yield Need(name, nested or near or _simple(str(wanted)), [import_name(name)])


def _installed_in(folder: Path, name: str) -> str:
    """The real folder of a package in a project, or in its `node_modules`."""
    place = (folder if folder.name == MODULES else folder / MODULES) / name
    return os.path.realpath(place) if os.path.isfile(place / MANIFEST) else ""


def _simple(wanted: str) -> str:
    """One version that a range such as `^1 || >=2.1 <3` allows, if it is not as simple as `^2.1`."""
    last = wanted.rpartition("||")[2].strip()
    return "latest" if last in ("", "*") else last.removeprefix(">=").strip().partition(" ")[0]


def _is_kept(path: str) -> bool:
    return path.endswith(_KEPT)


def _pack(spec: str, draft: Draft) -> None:
    with empty_folder() as folder:
        (folder / MANIFEST).write_text("{}")
        done = run_program(["npm", "pack", spec, "--ignore-scripts", "--loglevel=error"], folder)
        archives = [each.name for each in folder.glob("*.tgz")]
        if done.returncode or not archives:
            lines = [re.sub(r"^npm (?:error|ERR!) ?", "", each) for each in done.stderr.splitlines()]
            raise DocmuxError(f"npm says: {' '.join(list(filter(str.strip, lines))[:2])[:400]}")
        unpack_files(Root(folder).read_archive(archives[0]), draft, _is_kept)
