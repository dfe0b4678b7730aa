"""Where a package's metadata says that its code and its documentation are."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_FORGE = re.compile(
    r"https?://(?:www\.)?(?P<repository>"
    r"(?:github\.com|codeberg\.org|bitbucket\.org)/(?!(?:sponsors|orgs|users)/)[\w.-]+/[\w.-]+?"
    r"|gitlab\.com(?:/\w[\w.-]*){2,}?(?=/-/|/tree/|/blob/|/issues|\.git|/?(?:[?#]|$))"
    r")(?:\.git)?(?:/(?:-/)?tree/[^/]+/(?P<folder>[^?#]+?)/?(?:[?#].*)?|[/?#].*)?",
    re.I,
)
_SHORTHAND = re.compile(r"(?:(github|gitlab|bitbucket):)?([\w.-]+/[\w.-]+)(?:#.*)?")
_HOSTS = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
# Others' repositories are read without an account, and so over HTTPS.
_FOR_ACCOUNTS = re.compile(r"^(?:(?:ssh|git)://(?:[^/@]*@)?|[\w.-]+@)([\w.-]+)(?::\d+/|[:/])")
MAX_ADDRESS = 500


@dataclass(frozen=True)
class Origin:
    repository: str = ""
    folder: str = ""
    """The package's, in a repository that holds several."""
    commit: str = ""
    """Known only if it was installed from the repository."""
    site: str = ""
    has_archive: bool = False
    """Whether its registry may have an archive with its guides, which `Package.find_archive` then finds."""
    tag: str = ""
    """Its version's tag, where that is known without listing the repository's."""
    guides: str = ""
    """The folder of its guides in `repository`, where that is known."""
    is_versioned: bool = True
    """False if `repository` holds only the latest guides, so that its default branch is taken, and said to be."""


def repository_in(stated: Iterable[str], others: Iterable[str]) -> tuple[str, str]:
    """A repository and a folder of it: from addresses that are `stated` to be one, or from `others` on a forge."""
    stated = [_over_https(each.strip()) for each in stated if 0 < len(each) < MAX_ADDRESS]
    for address in [*stated, *others]:
        if found := _FORGE.fullmatch(address.strip()[:MAX_ADDRESS]):
            return f"https://{found['repository']}", found["folder"] or ""
        if address in stated and "://" in address:
            return address.partition("#")[0], ""
    return "", ""


def site_in(addresses: Iterable[str]) -> str:
    """The first that is a site, and not a repository's page."""
    sites = (each.strip() for each in addresses if re.match(r"\s*https?://[\w.-]", each))
    return next((each for each in sites if len(each) < MAX_ADDRESS and not _FORGE.fullmatch(each)), "")


def _over_https(address: str) -> str:
    if short := _SHORTHAND.fullmatch(address):
        return f"https://{_HOSTS[short[1] or 'github']}/{short[2]}"
    address = _FOR_ACCOUNTS.sub(r"https://\1/", address.removeprefix("git+"))
    return re.sub(r"(?<=://)[^/]*@", "", address)
