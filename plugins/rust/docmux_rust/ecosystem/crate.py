"""A crate that a project depends on: its README, the documents that it bundles, and its library."""

import os
import posixpath
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from glob import escape

from docmux import (
    DocmuxError,
    Formats,
    Globs,
    Listing,
    Origin,
    Package,
    Root,
    Symbol,
    fields,
    repository_in,
    site_in,
)
from docmux_rust.conditions import features_in
from docmux_rust.ecosystem.features import Features
from docmux_rust.ecosystem.manifest import MANIFEST, Manifest

NOT_SERVED = frozenset({"target", "tests", "benches", "fuzz", "vendor", "node_modules", ".github"})
TEST_FILES = ("**/tests.rs",)
_GUIDES = ("docs", "doc", "guide", "book")


class Crate(Package):
    written_in = "rust"
    build: Mapping[str, Features] = {}
    """For itself and for each crate that may re-export it, by the name of the library."""

    def __init__(self, formats: Formats, manifest: Manifest, source: str) -> None:
        """`source` is as the lock file has it."""
        super().__init__(formats, os.path.realpath(manifest.folder / MANIFEST))
        self.root, self._manifest, self.source = Root(manifest.folder), manifest, source
        self.name, self.version, self.is_linked = manifest.name, manifest.version, not source
        self._library = posixpath.normpath(fields.text_at(manifest.content, "lib", "path") or "src/lib.rs")
        self.modules = {manifest.crate: self._library}
        self.aliases = [manifest.crate]
        known = (each.crate for each in manifest.dependencies if not each.is_for_tests)
        self.details = {
            "dependencies": sorted(set(known)),
            "is_2015": manifest.stated("edition") in ("", "2015"),
        }
        names = self.root.names("")
        parts = {
            "readme": any(each.lower().startswith("readme") for each in names),
            "API": self.root.stamp(self._library),
            "guides": any(
                each.endswith(".md") for name in _GUIDES if name in names for each in self.root.names(name)
            ),
        }
        self.parts = [part for part, is_there in parts.items() if is_there]

    @cached_property
    def origin(self) -> Origin:  # type: ignore[override]
        stated = self._manifest.stated
        if self.source.startswith("git+"):
            address, _, commit = self.source.partition("#")
            return Origin(repository_in([address.partition("?")[0]], [])[0], commit=commit)
        repository, folder = repository_in([stated("repository")], [stated("homepage")])
        published = {}
        with suppress(DocmuxError):
            published = fields.read_json(self.root, ".cargo_vcs_info.json")
        git = fields.mapping_at(published, "git")
        commit = fields.text_at(git, "sha1") if not git.get("dirty") else ""
        folder = fields.text_at(published, "path_in_vcs") or folder
        return Origin(repository, folder, commit if commit.isalnum() else "", site_in([stated("homepage")]))

    def files(self) -> Listing:
        code = posixpath.join(escape(posixpath.dirname(self._library)), "**/*.rs")
        excluded = [*TEST_FILES, "build.rs", "examples/**/*.rs"]
        return self.root.walk(Globs(["**/*.md", "README.rst", code], excluded, NOT_SERVED))

    def remark(self, symbol: Symbol) -> str:
        """Whether the project has the features that a symbol needs. Nothing where that depends on the build."""
        needs = [(crate, each) for crate, each in symbol.details.get("needs", ()) if features_in(each)]
        states = []
        for crate, predicate in needs:
            features = self.build.get(crate)
            states.append(features.allow(predicate) if features else None)
            if features and states[-1] is False:
                command = features.command_for(predicate)
                return f"Off in this project: `{command}`." if command else "Off in this project."
        if not (states and all(states)):
            return ""
        return "The project has the features." if len(needs) > 1 else "The project has the feature."
