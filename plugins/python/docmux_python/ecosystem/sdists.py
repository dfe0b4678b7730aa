"""Finding a version's wheel or source distribution, by the simple repository API."""

import hashlib
import json
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from email.message import Message
from urllib.parse import urlsplit

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_version
from packaging.version import InvalidVersion, Version
from pypi_simple import ACCEPT_JSON_PREFERRED, DistributionPackage, ProjectPage, UnsupportedRepoVersionError

from docmux import DocmuxError, Http, Remote, Reply
from docmux_python.ecosystem.indexes import indexes

MAX_PAGE_BYTES = 50 * 2**20
_JSON = "application/vnd.pypi.simple.v1+json"


def find_sdist(name: str, version: str) -> Remote:
    # A local build, such as `2.5.1+cpu`, was made from the release's sdist, which its own index seldom has.
    release, is_local, _ = version.partition("+")
    index, files = _listing(name, needs_sdist=bool(is_local))
    wanted = canonicalize_version(release)
    # A yanked one will do, as that version is installed.
    sdists = [
        each
        for each in files
        if each.package_type == "sdist" and canonicalize_version(each.version or "") == wanted
    ]
    if not sdists:
        raise DocmuxError(f"the index has none of {release}")
    return _checked(index, sdists)


def find_release(name: str, wanted: str) -> Remote:
    """A wheel, or else the sdist: of a version, or of the newest in a range such as `>=2,<3`, or of the `latest`."""
    try:
        fitting = (
            SpecifierSet(f"=={wanted}" if wanted[0].isalnum() else wanted) if wanted != "latest" else None
        )
    except InvalidSpecifier:
        raise DocmuxError("that is neither a version nor a path") from None
    index, files = _listing(name, needs_sdist=False)
    by_version: dict[Version, list[DistributionPackage]] = {}
    for each in files:
        if each.package_type in ("wheel", "sdist") and (is_exact(wanted) or not each.is_yanked):
            with suppress(InvalidVersion):
                by_version.setdefault(Version(each.version or ""), []).append(each)
    chosen = max((fitting or SpecifierSet()).filter(by_version), default=None)
    if not chosen:
        latest = ", ".join(map(str, sorted(SpecifierSet().filter(by_version))[-5:]))
        raise DocmuxError(f"the index has no such version; its latest are {latest or 'none'}")
    # Wheels differ in what is compiled, and hardly in their source.
    system = {"darwin": "macosx", "win32": "win"}.get(sys.platform, sys.platform)
    by_version[chosen].sort(
        key=lambda each: (
            each.package_type != "wheel",
            not each.filename.endswith("py3-none-any.whl"),
            "-cp3" not in each.filename,
            system not in each.filename,
        )
    )
    return _checked(index, by_version[chosen])


def is_exact(wanted: str) -> bool:
    return bool(re.fullmatch(r"(?:==|v)?\d[\w.!+-]*", wanted))


def download(remote: Remote) -> bytes:
    """A file that the user's index lists with a hash may be on another private host, as with company mirrors.

    That host gets none of the index's credentials, and may use plain HTTP only if the index does.
    """
    index, file = urlsplit(remote.listed_at), urlsplit(remote.url)
    is_elsewhere = index.netloc.rpartition("@")[2] != file.netloc and file.scheme in ("https", index.scheme)
    with Http(remote.url if is_elsewhere else remote.listed_at) as http:
        reply = http.get(remote.url)
    if reply.status != 200:
        raise DocmuxError(f"{remote.shown} answers with status {reply.status}")
    if hashlib.sha256(reply.body).hexdigest() != remote.sha256:
        raise DocmuxError(f"{remote.shown} does not have the hash that was listed for it; try again later")
    return reply.body


def _listing(name: str, needs_sdist: bool) -> tuple[str, list[DistributionPackage]]:
    """The first index that knows the name, and its files. A later one may have a stranger's package of that name."""
    asked = indexes()
    for index in asked:
        is_extra = index != asked[-1]
        with Http(index) as http:
            reply = http.get(
                f"{index.rstrip('/')}/{name}/", {"Accept": ACCEPT_JSON_PREFERRED}, MAX_PAGE_BYTES
            )
        if reply.status == 200:
            files = _page(name, reply).packages
            if needs_sdist and is_extra and all(each.package_type != "sdist" for each in files):
                continue
            return index, files
        if reply.status == 403 and is_extra:
            continue  # An index in a storage bucket answers so for a name that it lacks.
        if reply.status in (401, 403):
            raise DocmuxError("the index refuses access; put your credentials in its address")
        if reply.status != 404:
            raise DocmuxError(f"the index answers with status {reply.status}")
    raise DocmuxError("no index has the package")


def _page(name: str, reply: Reply) -> ProjectPage:
    header = Message()
    header["content-type"] = reply.headers.get("content-type", "text/html")
    try:
        if header.get_content_type() == _JSON:
            return ProjectPage.from_json_data(json.loads(reply.body), reply.url)
        return ProjectPage.from_html(name, reply.body, reply.url, header.get_content_charset())
    except (ValueError, RecursionError, UnsupportedRepoVersionError):
        raise DocmuxError("the index's reply is not in version 1 of the simple repository API") from None


def _checked(index: str, files: Sequence[DistributionPackage]) -> Remote:
    """The first that has a hash."""
    for each in files:
        if re.fullmatch(r"[0-9a-fA-F]{64}", sha256 := each.digests.get("sha256", "")):
            return Remote(each.url, find_docs=True, trusted=False, listed_at=index, sha256=sha256.lower())
    raise DocmuxError("the index gives no SHA-256 to check it by")
