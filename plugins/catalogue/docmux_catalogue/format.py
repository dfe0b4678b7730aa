"""The catalogue format, schema version 1, and its rules."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from docmux import DocmuxError, LenientModel, validate

MAX_BYTES = 16 * 2**20
MAX_ID = 128
MAX_TITLE = 256
UNRELEASED = "unreleased"

_NUMBER = "(?:0|[1-9][0-9]*)"
_PRERELEASE = f"(?:{_NUMBER}|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"
_SEMVER = re.compile(
    rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-{_PRERELEASE}(?:\.{_PRERELEASE})*)?(?:\+[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?"
)
_ID = re.compile("[a-z0-9]+(?:[/-][a-z0-9]+)*")


class Release(LenientModel):
    packageVersion: str = Field(max_length=256)
    channel: str
    basePath: str


class EmbeddedFile(LenientModel):
    path: str = Field(min_length=1, max_length=256)
    content: str


class Page(LenientModel):
    id: str = Field(max_length=MAX_ID)
    title: str = Field(max_length=MAX_TITLE)
    summary: str = Field(max_length=2_048)
    markdown: str
    sha256: str
    url: str
    files: list[EmbeddedFile] = Field(default_factory=list, max_length=100)


@dataclass(frozen=True)
class Catalogue:
    release: Release
    pages: dict[str, Page]


def base_path(channel: str) -> str:
    return f"/docs/reference/{channel}"


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def check_size(size: int) -> None:
    _require(size <= MAX_BYTES, "a catalogue may be at most 16 MiB; split the documentation")


def parse_catalogue(data: bytes) -> Catalogue:
    check_size(len(data))
    try:
        top = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise DocmuxError(f"not valid UTF-8 JSON ({error}); make the file again") from None
    _require(isinstance(top, dict), "a catalogue is a JSON object; this is not one")
    version = top.get("schemaVersion")
    _require(
        version == 1 and version is not True, "schemaVersion must be 1, the only one that this docmux reads"
    )
    release = validate(Release, top)
    _require(
        _SEMVER.fullmatch(release.packageVersion), "packageVersion must be a semantic version, such as 1.2.0"
    )
    _require(
        release.channel in (UNRELEASED, release.packageVersion),
        "channel must be 'unreleased' or the packageVersion",
    )
    _require(release.basePath == base_path(release.channel), f"basePath must be {base_path(release.channel)}")
    _require(top.get("pages") and isinstance(top["pages"], list), "pages must be a list of at least one page")
    pages: dict[str, Page] = {}
    for number, entry in enumerate(top["pages"]):
        try:
            page = _page(entry, release)
            _require(pages.setdefault(page.id, page) is page, "its id repeats an earlier page's")
        except DocmuxError as error:
            name = ascii(entry["id"])[:140] if isinstance(entry, dict) and "id" in entry else number
            raise DocmuxError(f"page {name}: {'; '.join(str(error).splitlines())}") from None
    return Catalogue(release, pages)


def _page(entry: Any, release: Release) -> Page:
    page = validate(Page, entry)
    _require(_ID.fullmatch(page.id), "id must be groups of a-z and 0-9, joined by '/' or '-'")
    _require(page.url == f"{release.basePath}/{page.id}.md", "url must be <basePath>/<id>.md")
    texts = [page.markdown, *(file.content for file in page.files)]
    _require(
        not any(re.search("[\ud800-\udfff]", text) for text in texts), "its text holds half a surrogate pair"
    )
    _require(page.sha256.lower() == sha256(page.markdown), "sha256 is not that of its markdown")
    paths = [file.path for file in page.files]
    for path in paths:
        _require(paths.count(path) == 1, f"the file path {path!r} repeats")
        plain = not re.search(r"[\\:]", path) and {"", ".", ".."}.isdisjoint(path.split("/"))
        _require(
            plain, f"the file path {path!r} must be relative, with no '\\', ':', or empty, '.' or '..' part"
        )
    return page


def _require(holds: object, rule: str) -> None:
    if not holds:
        raise DocmuxError(rule)
