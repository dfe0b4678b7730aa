"""What an installer recorded of one distribution, in its `.dist-info` or `.egg-info`."""

import csv
import re
import textwrap
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from packaging.metadata import RawMetadata, parse_email

from docmux import DocmuxError, Root
from docmux_packages.fields import mapping_at, read_json, text_at
from docmux_packages.origin import Origin, repository_in, site_in
from docmux_packages.python.requirements import name_of

SUFFIXES = (".dist-info", ".egg-info")
_SOURCE_LABELS = ("source", "sourcecode", "repository", "code", "github", "gitlab", "repo", "githubrepo")
_OTHER_LABELS = ("issues", "issuetracker", "tracker", "bugtracker", "bugs", "changelog", "documentation")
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
    direct_url: dict[str, Any]
    """Empty if it came from an index."""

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
        direct_url = {}
        with suppress(DocmuxError):
            direct_url = read_json(site, f"{folder}/direct_url.json")
        return cls(site, folder, name, version, fields, _recorded(site, folder), direct_url)

    @property
    def editable(self) -> bool:
        return mapping_at(self.direct_url, "dir_info").get("editable") is True

    @property
    def origin(self) -> Origin:
        labelled = self.fields.get("project_urls", {}).items()
        urls = {re.sub(r"[\W_]", "", label).lower(): url for label, url in labelled}
        homes = [urls.get("homepage", ""), self.fields.get("home_page", "")]
        site = site_in([urls.get("documentation", ""), urls.get("docs", ""), *homes])
        if text_at(self.direct_url, "vcs_info", "vcs") == "git":
            # It may be a fork, or lie between two releases.
            repository = repository_in([text_at(self.direct_url, "url")], [])[0]
            commit = text_at(self.direct_url, "vcs_info", "commit_id")
            return Origin(repository, text_at(self.direct_url, "subdirectory"), commit, site)
        stated = [urls[label] for label in _SOURCE_LABELS if label in urls]
        others = [*homes, *(urls[label] for label in _OTHER_LABELS if label in urls)]
        return Origin(*repository_in(stated, others), site=site, has_sdist=not self.direct_url)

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
