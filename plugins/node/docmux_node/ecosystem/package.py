"""An installed Node package: its README, the documents that it bundles, its declarations and its code."""

import os
import re
from pathlib import Path

from docmux import Formats, Globs, Listing, Origin, Package, fields, repository_in, site_in
from docmux_node.copies import plain_declarations, plain_scripts
from docmux_node.ecosystem.archives import root_at
from docmux_node.ecosystem.manifests import NAME
from docmux_node.ecosystem.well_known import ELSEWHERE, NICKNAMES
from docmux_node.manifest import DECLARATIONS, MANIFEST, SUFFIXES, Manifest, import_name, stem

MODULES = "node_modules"
_DOCS_FOLDERS = ("docs", "doc", "dist/docs")
_PROSE = ("*.{md,markdown,mdx}", *(f"{folder}/**/*.{{md,markdown,mdx}}" for folder in _DOCS_FOLDERS))
_CODE = (DECLARATIONS, "**/*.{js,mjs,cjs}", f"**/{MANIFEST}")
# `test` is often a public module, as in `playwright/test`, so only folders at the top are taken for tests.
_NOT_SERVED = ("test/**/*.test*", "**/__tests__/**", "**/compiled/**", "vendor/**", "**/vendored/**")
_ABOUT_THE_PROJECT = re.compile(r"(?:security|governance|contributing|project.charter|agents|claude)\.", re.I)
_VERSION = re.compile(r"[\w.+-]{1,100}", re.A)


class NodePackage(Package):
    written_in = "node"

    def __init__(self, formats: Formats, name: str, real: str) -> None:
        """`name` is what it is installed as, and `real` its real folder."""
        super().__init__(formats, os.path.join(real, MANIFEST))
        self.root = root_at(real)
        self.name = name
        self.fields = fields.read_json(self.root, MANIFEST)
        version = fields.text_at(self.fields, "version")
        self.version = version if _VERSION.fullmatch(version) else ""
        self.is_linked = MODULES not in Path(real).parts
        self.declares = import_name(name) if name.startswith("@types/") else ""
        """The package whose types it has, if it is an `@types` package."""
        self.modules = {import_name(name): ""}
        self.entries = self.root.names("")
        self.origin = self._origin()
        self.aliases = self._aliases()
        self.parts = self._parts()

    def read_with(self, typescript: str) -> None:
        """Note the project's TypeScript, if the declarations depend on it. Any other index is shared regardless."""
        if "typesVersions" in self.fields or "types@" in str(self.fields.get("exports")):
            self.details = {"typescript": ".".join(typescript.split(".")[:2])}

    def files(self) -> Listing:
        self.root.stamp(MANIFEST)
        # The README of an `@types` package says only how to install it.
        patterns = _CODE if self.declares else (*_PROSE, *_CODE)
        # TypeScript's libraries are served as the package `javascript`.
        libraries = ["lib/lib.*.d.ts"] if self.name == "typescript" else []
        found = self.root.walk(Globs(patterns, [*_NOT_SERVED, *libraries], skip={MODULES}))
        stamps = found.stamps
        kept = {*plain_declarations(stamps), *plain_scripts(stamps, self.fields)}
        kept |= {
            path for path in stamps if not path.endswith(("ts", "js")) and not _ABOUT_THE_PROJECT.match(path)
        }
        return Listing({path: stamp for path, stamp in stamps.items() if path in kept}, found.problems)

    def _origin(self) -> Origin:
        stated = fields.text_at(self.fields, "repository") or fields.text_at(self.fields, "repository", "url")
        home = fields.text_at(self.fields, "homepage")
        if self.name in ELSEWHERE:
            repository, guides = ELSEWHERE[self.name]
            guides = guides.format(major=self.version.partition(".")[0])
            return Origin(repository, site=site_in([home]), guides=guides, is_versioned=False)
        repository, folder = repository_in([stated], [home, fields.text_at(self.fields, "bugs", "url")])
        folder = (
            fields.text_at(self.fields, "repository", "directory").removeprefix("./").strip("/") or folder
        )
        return Origin(repository, folder, site=site_in([home]))

    def _aliases(self) -> list[str]:
        """The name that it was published by, and `react-query` for `@tanstack/react-query`."""
        scope, _, last = self.name.removeprefix("@").partition("/")
        # A last part such as `core` or `client` says nothing by itself; its scope does.
        short = last if "-" in last else ""
        if last in ("core", "client"):
            short = scope
        names = [self.declares or short, fields.text_at(self.fields, "name"), NICKNAMES.get(self.name, "")]
        return [name for name in names if name != self.name and NAME.fullmatch(name)]

    def _parts(self) -> list[str]:
        names = [name.lower() for name in self.entries]
        folders = (each for each in _DOCS_FOLDERS if each.partition("/")[0] in self.entries)
        has_types = (
            "types" in self.fields or "typings" in self.fields or ".d." in str(self.fields.get("exports"))
        )
        parts = {
            "readme": not self.declares and any(name.startswith("readme.m") for name in names),
            "API": has_types or any(".d." in name for name in names) or self._has_types_beside(),
            "guides": any(map(self.root.names, folders)),
        }
        return [part for part, is_there in parts.items() if is_there]

    def _has_types_beside(self) -> bool:
        """Whether a script that users import has declarations beside it, which the manifest need not name."""
        manifest = Manifest(self.fields)
        targets = {each for subpath in manifest.subpaths(()) for each in manifest.targets(subpath)}
        stems = (each for target in targets for each in (stem(target), f"{target}/index"))
        return any(self.root.stamp(each + suffix) for each in stems for suffix in SUFFIXES)
