"""A package's fetched guides, as a source of their own."""

import os
import posixpath
from collections.abc import Mapping

from docmux import Copy, File, Globs, Listing, Package, Root, Source, digest


class Guides(Source):
    root: Root

    def __init__(self, package: Package, copy: Copy, route: str, version: str) -> None:
        self.root = Root(copy.root)
        self.version = version
        # With the commit in it, a branch that has moved on makes a new member, which is scanned anew.
        at = f" at {copy.ref} ({copy.commit[:10]})" if copy.commit else ""
        self.description = f"guides, from its {route}{at}"
        self._package, self._copy = package, copy

    @property
    def identity(self) -> str:  # type: ignore[override]
        package, copy = self._package, self._copy
        if not copy.pinned or (package.libraries and package.is_linked):
            return ""
        # Its placeholders are filled from the installed code, so that is part of its content.
        required = [os.path.basename(os.path.dirname(each)) for each in package.requires.values()]
        code = [package.identity, *required] if package.libraries else [package.version]
        return digest([copy.root.parent.name, copy.commit, copy.folder, *code])

    @property
    def seal(self) -> Mapping[str, str]:  # type: ignore[override]
        return self._package.seal if self._package.libraries else {}

    def scan(self) -> Listing:
        copy, formats = self._copy, self._package.formats
        if copy.urls:
            found = formats.walk(self.root, Globs(["**/*"]))
        else:
            # From the folder itself, since one on the way to it may have a name such as `build`.
            found = formats.prose(Root(self.root.resolve(copy.folder)), ["**/*"])
        return Listing(found.stamps, [*copy.problems, *found.problems])

    def load(self, path: str) -> File:
        return File(self.root, posixpath.join(self._copy.folder, path), self._package.libraries)
