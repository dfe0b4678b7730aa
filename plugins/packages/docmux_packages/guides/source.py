"""A package's fetched guides, as a source of their own."""

import posixpath

from docmux import Copy, File, Globs, Listing, Root, Source
from docmux_packages.package import Package, digest


class Guides(Source):
    root: Root

    def __init__(self, package: Package, copy: Copy, route: str, version: str) -> None:
        self.root = Root(copy.root)
        self.version = version
        # With the commit in it, a branch that has moved on makes a new member, which is scanned anew.
        at = f" at {copy.ref} ({copy.commit[:10]})" if copy.commit else ""
        self.description = f"guides, from its {route}{at}"
        self._package, self._copy = package, copy
        if copy.pinned:
            # Its placeholders are filled from the installed code, so they are part of its content.
            code = package.identity if package.libraries else package.version
            if code:
                self.identity = digest([copy.root.parent.name, copy.commit, copy.folder, code])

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
