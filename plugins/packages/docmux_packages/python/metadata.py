"""What an installer recorded of one distribution, in its `.dist-info` or `.egg-info`."""

import csv
import re
import textwrap
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from packaging.metadata import RawMetadata, parse_email

from docmux import DocmuxError, Root
from docmux_packages.fields import mapping_at, read_json
from docmux_packages.python.requirements import name_of

SUFFIXES = (".dist-info", ".egg-info")
_VERSION = re.compile(r"[\w.!+-]{1,100}", re.A)


@dataclass(frozen=True)
class Metadata:
    site: Root
    folder: str
    name: str
    version: str
    fields: RawMetadata
    files: dict[str, str]
    """The hash of each file that it put in `site`, by path. Empty where the installer keeps no record."""
    origin: dict[str, Any]
    """Its `direct_url.json`, which only one that came from no index has."""

    @classmethod
    def read(cls, site: Root, folder: str) -> "Metadata":
        if folder.endswith(".dist-info"):
            path = f"{folder}/METADATA"
        else:
            path = f"{folder}/PKG-INFO" if site.resolve(folder).is_dir() else folder
        fields = parse_email(site.read_bytes(path))[0]
        name, version = name_of(fields.get("name", "")), fields.get("version", "").strip()
        if not (name and _VERSION.fullmatch(version)):
            raise DocmuxError(f"{path}: has no valid name and version")
        origin = {}
        with suppress(DocmuxError):
            origin = read_json(site, f"{folder}/direct_url.json")
        return cls(site, folder, name, version, fields, _recorded(site, folder), origin)

    @property
    def editable(self) -> bool:
        return mapping_at(self.origin, "dir_info").get("editable") is True

    @property
    def requires(self) -> list[str]:
        """The names of the packages that it needs whatever extras are chosen."""
        always = (
            each for each in self.fields.get("requires_dist", []) if "extra" not in each.partition(";")[2]
        )
        return sorted({name for each in always if (name := name_of(each))})

    @property
    def readme(self) -> str:
        text = self.fields.get("description", "").replace("\r\n", "\n")
        # Old tools fold it into a header: its later lines are indented, perhaps with a bar.
        first, _, rest = text.partition("\n")
        if rest and all(line.startswith("       ") for line in rest.splitlines()):
            text = first + "\n" + textwrap.dedent(re.sub(r"(?m)^ {7}\|", "", rest))
        return "" if text.strip() in ("", "UNKNOWN") else text

    @property
    def top_level(self) -> list[str]:
        """The modules that it says it has. Only setuptools says."""
        try:
            lines = self.site.read_text(f"{self.folder}/top_level.txt").split()
        except DocmuxError:
            return []
        return [name for name in lines if name.isidentifier()]


def _recorded(site: Root, folder: str) -> dict[str, str]:
    try:
        rows = list(csv.reader(site.read_text(f"{folder}/RECORD").splitlines()))
    except (DocmuxError, csv.Error):
        return {}
    hashes = {row[0].replace("\\", "/"): row[1] for row in rows if len(row) > 1}
    # Scripts and data lie outside, and differ from one environment to the next.
    return {
        path: hashed
        for path, hashed in hashes.items()
        if not (path.startswith(("/", f"{folder}/")) or path.endswith(".pyc") or "../" in path or ":" in path)
    }
