"""Which addresses are repositories, and what git should be given for one."""

import re
from urllib.parse import unquote

from docmux import Remote

_GIT = re.compile(r"git\+|ssh://|git://|file://|[\w.-]+@[\w.-]+:|[^?#]*\.git/?(?:#|$)")
_FORGE = r"https?://(?:[^/@]*@)?(?:www\.)?"
_END = r"/?(?:[?#].*)?"
# The repository, then the page that shows a folder or file of it.
_PAGES = [
    re.compile(rf"({_FORGE}{repository})(?:/{page}/([^?#]+?))?{_END}", re.I)
    for repository, page in (
        (r"github\.com/[\w.-]+/[\w.-]+", "(?:tree|blob)"),
        (r"codeberg\.org/[\w.-]+/[\w.-]+", "(?:tree|src/(?:branch|tag|commit))"),
        # Its groups nest.
        (r"gitlab\.com(?:/\w[\w.-]*){2,}?", "(?:-/)?(?:tree|blob)"),
    )
]


def is_repository(remote: Remote) -> bool:
    return bool(remote.ref or _GIT.match(remote.url) or any(page.fullmatch(remote.url) for page in _PAGES))


def split_address(url: str) -> tuple[str, str]:
    """The repository, and the `REF/FOLDER` of a forge's page. Only its refs can tell where that REF ends."""
    url = url.removeprefix("git+")
    for page in _PAGES:
        if found := page.fullmatch(url):
            return found[1], unquote(found[2] or "")
    return url.partition("#")[0], ""
