"""What an installer recorded of one distribution, in its `.dist-info` or `.egg-info`."""

import csv
import re
import textwrap
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from packaging.metadata import RawMetadata, parse_email

from docmux import DocmuxError, Origin, Root, fields, repository_in, site_in
from docmux_python.ecosystem.requirements import name_of

RECORD_SUFFIXES = (".dist-info", ".egg-info")
_SOURCE_LABELS = ("source", "sourcecode", "repository", "code", "github", "gitlab", "repo", "githubrepo")
_OTHER_LABELS = ("issues", "issuetracker", "tracker", "bugtracker", "bugs", "changelog", "documentation")
_VERSION = re.compile(r"[\w.!+-]{1,100}", re.A)


@dataclass(frozen=True)
class Metadata:
    site: Root
    folder: str
    name: str
    version: str
    stated: RawMetadata
    files: dict[str, str]
    """The hash of each file that it put in `site`, by path. Empty where the installer keeps no record."""
    direct_url: dict[str, Any]
    """Empty if it came from an index."""

    @classmethod
    def read(cls, site: Root, folder: str) -> "Metadata":
        path = manifest_in(site, folder)
        stated = parse_email(site.read_bytes(path))[0]
        name, version = name_of(stated.get("name", "")), stated.get("version", "").strip()
        if not (name and _VERSION.fullmatch(version)):
            raise DocmuxError(f"{path}: has no valid name and version")
        direct_url = {}
        with suppress(DocmuxError):
            direct_url = fields.read_json(site, f"{folder}/direct_url.json")
        return cls(site, folder, name, version, stated, _recorded(site, folder), direct_url)

    @property
    def editable(self) -> bool:
        return fields.mapping_at(self.direct_url, "dir_info").get("editable") is True

    @property
    def origin(self) -> Origin:
        labelled = self.stated.get("project_urls", {}).items()
        urls = {re.sub(r"[\W_]", "", label).lower(): url for label, url in labelled}
        homes = [urls.get("homepage", ""), self.stated.get("home_page", "")]
        site = site_in([urls.get("documentation", ""), urls.get("docs", ""), *homes])
        if fields.text_at(self.direct_url, "vcs_info", "vcs") == "git":
            # It may be a fork, or lie between two releases.
            repository = repository_in([fields.text_at(self.direct_url, "url")], [])[0]
            commit = fields.text_at(self.direct_url, "vcs_info", "commit_id")
            return Origin(repository, fields.text_at(self.direct_url, "subdirectory"), commit, site)
        stated = [urls[label] for label in _SOURCE_LABELS if label in urls]
        others = [*homes, *(urls[label] for label in _OTHER_LABELS if label in urls)]
        # conda builds from the index's sdist, and leaves the address of its own build folder.
        has_archive = not self.direct_url or self._text("INSTALLER").strip() == "conda"
        return Origin(*repository_in(stated, others), site=site, has_archive=has_archive)

    @property
    def requires(self) -> list[str]:
        """The names of the packages that it needs. What only an extra needs is seldom what a question is about."""
        required = (
            each for each in self.stated.get("requires_dist", []) if "extra" not in each.partition(";")[2]
        )
        return list(dict.fromkeys(name for each in required if (name := name_of(each)) and name != self.name))

    @property
    def readme(self) -> str:
        text = self.stated.get("description", "").replace("\r\n", "\n")
        # Old tools fold it into a header: its later lines are indented, perhaps with a bar.
        first, _, rest = text.partition("\n")
        if rest and all(line.startswith("       ") for line in rest.splitlines()):
            text = first + "\n" + textwrap.dedent(re.sub(r"(?m)^ {7}\|", "", rest))
        return "" if text.strip() in ("", "UNKNOWN") else text

    @property
    def top_level(self) -> list[str]:
        """The modules that it says it has. Only setuptools says."""
        return [name for name in self._text("top_level.txt").split() if name.isidentifier()]

    def _text(self, name: str) -> str:
        try:
            return self.site.read_text(f"{self.folder}/{name}")
        except DocmuxError:
            return ""


def manifest_in(site: Root, folder: str) -> str:
    if folder.endswith(".dist-info"):
        return f"{folder}/METADATA"
    return f"{folder}/PKG-INFO" if site.resolve(folder).is_dir() else folder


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
