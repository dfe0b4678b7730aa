"""Finding a version's source distribution, by the simple repository API."""

import json
import re
from email.message import Message

from packaging.utils import canonicalize_version
from pypi_simple import ACCEPT_JSON_PREFERRED, ProjectPage, UnsupportedRepoVersionError

from docmux import DocmuxError, Http, Remote, Reply
from docmux_python.ecosystem.indexes import indexes

MAX_PAGE_BYTES = 50 * 2**20
_JSON = "application/vnd.pypi.simple.v1+json"


def find_sdist(name: str, version: str) -> Remote:
    """The sdist on the first index that knows the name. A later one may have a stranger's package of that name."""
    # A local build, such as `2.5.1+cpu`, was made from the release's sdist, which its own index seldom has.
    release, is_local, _ = version.partition("+")
    asked = indexes()
    for index in asked:
        is_extra = index != asked[-1]
        with Http(index) as http:
            reply = http.get(
                f"{index.rstrip('/')}/{name}/", {"Accept": ACCEPT_JSON_PREFERRED}, MAX_PAGE_BYTES
            )
        if reply.status == 200:
            page = _page(name, reply)
            if is_local and is_extra and all(each.package_type != "sdist" for each in page.packages):
                continue
            url, sha256 = _sdist_in(page, release)
            return Remote(url, find_docs=True, trusted=False, listed_at=index, sha256=sha256)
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


def _sdist_in(page: ProjectPage, version: str) -> tuple[str, str]:
    """The address and hash of a version's sdist. A yanked one will do, as that version is installed."""
    wanted = canonicalize_version(version)
    sdists = [
        each
        for each in page.packages
        if each.package_type == "sdist" and canonicalize_version(each.version or "") == wanted
    ]
    for each in sdists:
        if re.fullmatch(r"[0-9a-fA-F]{64}", sha256 := each.digests.get("sha256", "")):
            return each.url, sha256.lower()
    raise DocmuxError(
        "the index gives no SHA-256 to check it by" if sdists else f"the index has none of {version}"
    )
