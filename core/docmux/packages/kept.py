"""A copy of the files that give a package's API, since an upgrade deletes them."""

import io
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from docmux.cache import prune, write_whole
from docmux.errors import DocmuxError
from docmux.fetching.downloads import Downloads
from docmux.formats.formats import Formats
from docmux.packages.package import Package
from docmux.sources.globs import Globs
from docmux.sources.root import Root
from docmux.sources.stamps import Listing, is_intact

_TOP = "files/"


class Kept(Package):
    """A version that a project had, as it was on disk then."""

    def __init__(self, formats: Formats, cache: Path, facts: Mapping[str, Any]) -> None:
        """`facts` are from `keep`."""
        self.root = Downloads(cache, is_allowed=False).unpacked(cache / "kept" / facts["archive"], bool)
        super().__init__(formats, self.root.real)
        self.name, self.version, self.written_in = facts["name"], facts["version"], facts["language"]
        self.modules, self.details = facts["modules"], facts["details"]

    def files(self) -> Listing:
        return self.root.walk(Globs(["**/*"]))

    def release_notes(self, downloads: Downloads) -> Root | None:
        return None


def keep(package: Package, cache: Path) -> dict[str, Any] | None:
    """Save its files, once for all projects that have the same bytes. None if they cannot be kept as they are."""
    files = package.on_disk
    if package.is_linked or package.is_standard or not (files.language and files.is_all_indexed):
        return None
    archive = cache / "kept" / package.identity[:32]
    if not archive.exists():
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as writing:
            for path in sorted(files.code.paths):
                is_api = path.lower().endswith(tuple(files.language.suffixes))
                if is_api or path not in files.listing.stamps:
                    try:
                        writing.writestr(_TOP + path, package.root.read_bytes(path))
                    except DocmuxError:
                        if is_api:
                            return None
                elif files.is_code(path):
                    # A script defines no symbol, but a manifest may name it.
                    writing.writestr(_TOP + path, b"")
        if not is_intact(files.seal):
            return None
        write_whole(archive, packed.getvalue())
        prune(archive.parent)
    os.utime(archive)
    facts = {"name": package.name, "version": package.version, "language": package.written_in}
    return facts | {
        "archive": archive.name,
        "modules": dict(package.modules),
        "details": dict(package.details),
    }
