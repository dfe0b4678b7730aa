"""Which addresses are repositories, and what git should be given for one."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote

from docmux import DocmuxError, Remote

_GIT = re.compile(r"git\+|ssh://|git://|file://|[\w.-]+@[\w.-]+:|[^?#]*\.git/?(?:[#@]|$)")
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
# As pip writes it.
_AT_REF = re.compile(r"(git\+\w+://[^/]*/[^@]*[^@/]|\w+://[^/]*/[^@]*\.git)@([^@]+)")


@dataclass(frozen=True)
class Suffix:
    """The ref and the folder that the end of an address names."""

    ref: str = ""
    folder: str = ""
    may_be_heading: bool = False
    """On a forge's page, a fragment may only be a place in the README."""


def is_repository(remote: Remote) -> bool:
    return bool(remote.ref or _GIT.match(remote.url) or any(page.fullmatch(remote.url) for page in _PAGES))


def split_address(url: str) -> tuple[str, str]:
    """The repository, and the `REF/FOLDER` of a forge's page. Only its refs can tell where that REF ends."""
    url = _without_ref(url)[0].removeprefix("git+")
    for page in _PAGES:
        if found := page.fullmatch(url):
            return found[1], unquote(found[2] or "")
    return url, ""


def suffix_of(url: str) -> Suffix:
    """The ref of `URL#v1`, `URL#v1:folder`, `URL#tag=v1` or `URL@v1#subdirectory=folder`, as package tools write it."""
    if split_address(url)[1]:
        return Suffix()  # A forge's page of a folder has its ref in the path.
    fragment = url.partition("#")[2]
    if fragment.startswith("semver:"):
        raise DocmuxError("url: a range of versions names no one tag; name the tag in `ref`")
    if fragment and "=" not in fragment:
        ref, _, folder = unquote(fragment).partition(":")
        return Suffix(ref, folder, may_be_heading=not (_GIT.match(url) or re.match(r"v?\d", ref)))
    keys = dict(parse_qsl(fragment.replace("+", "%2B")))
    refs = [keys[key] for key in ("tag", "branch", "commit", "rev", "ref") if key in keys]
    return Suffix(refs[0] if refs else _without_ref(url)[1], keys.get("subdirectory", ""))


def _without_ref(url: str) -> tuple[str, str]:
    address = url.partition("#")[0]
    found = _AT_REF.fullmatch(address)
    return (found[1], unquote(found[2])) if found else (address, "")
