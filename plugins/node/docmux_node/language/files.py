"""The declaration files of a Node package, and of those that it imports: where they are, and what they hold."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path

from docmux import Root, folders_above
from docmux_api.package import Definition, Package
from docmux_api.typescript import manifest
from docmux_api.typescript.manifest import Manifest
from docmux_api.typescript.parsing import File, Scope, parse

INSTALLED = "node_modules"


def is_installed(root: Root) -> bool:
    return INSTALLED in Path(root.real).parts


def folder_of(root: Root, path: str) -> str:
    """The folder of the package that a file is part of."""
    # An installed package may have others bundled in it, which are not for its users.
    if is_installed(root):
        return ""
    return next((folder for folder in folders_above(path) if Manifest.read(root, folder).name), "")


class Files:
    """Parsed files by their real paths, from which Node looks for dependencies, and beside which pnpm puts them."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._root = package.root
        self._files: dict[str, File | None] = {}
        self._manifests: dict[str, Manifest] = {}
        self._imported: dict[tuple[str, str], Scope | None] = {}

    def manifest(self, folder: str) -> Manifest:
        if folder not in self._manifests:
            path = posixpath.join(folder, manifest.NAME)
            self._package.stamps[path] = self._root.stamp(path)
            self._manifests[folder] = Manifest.read(self._root, folder)
        return self._manifests[folder]

    def of(self, definition: Definition) -> File:
        file = self._files[definition.path]
        assert file
        return file

    def get(self, path: str) -> File | None:
        if path not in self._files:
            self._files[path] = self._package.read(path, lambda: parse(path, self._root.read_text(path)))
        return self._files[path]

    def first(self, targets: Iterable[str]) -> File | None:
        """The declarations of the first of these files or folders that has any."""
        for target in targets:
            for stem in (manifest.stem(target), f"{target}/index"):
                if copies := list(filter(self._package.has, (stem + each for each in manifest.SUFFIXES))):
                    return self.get(self._real(self._original(copies, target)))
        return None

    def _original(self, copies: list[str], target: str) -> str:
        """The first of a module's files, unless it is so much shorter than another that it is no copy."""
        sizes = {path: self._root.resolve(path).stat().st_size for path in copies}
        alike = [path for path in copies if 2 * sizes[path] >= max(sizes.values())]
        # A short file for ES modules takes its names from shared ones, and may offer more than a bundle does.
        short = [path for path in copies if path not in alike and path.endswith(".d.mts")]
        return short[0] if short and target.endswith((".mjs", ".d.mts")) else alike[0]

    def imported(self, statement: Definition) -> Scope | None:
        """The module that an import or a re-export reads."""
        folder, specifier = key = posixpath.dirname(statement.path), statement.module
        importer = self.of(statement)
        if not importer.is_module and (ambient := importer.ambient.get(specifier)):
            return ambient
        if key not in self._imported:
            is_relative = specifier.startswith(".")
            file = self.first([posixpath.join(folder, specifier)] if is_relative else self._installed(*key))
            self._imported[key] = file.scope if file else None
        return self._imported[key]

    def _installed(self, folder: str, specifier: str) -> Iterator[str]:
        """The files that a package's name may mean, from the nearest folder outwards."""
        parts = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        name, subpath = "/".join(parts[:length]), "/".join([".", *parts[length:]])
        types = "@types/" + name.removeprefix("@").replace("/", "__")
        start = Path(self._root.real, folder).resolve()
        for above in (start, *start.parents):
            for place in (above, above / INSTALLED / name, above / INSTALLED / types):
                if self._package.has(str(place / manifest.NAME)):
                    found = self.manifest(self._real(str(place)))
                    # A package may import itself by its name.
                    if place != above or found.name == name:
                        yield from found.targets(subpath)

    def _real(self, path: str) -> str:
        relative = os.path.relpath(self._root.resolve(path), self._root.real)
        return "" if relative == "." else Path(relative).as_posix()
