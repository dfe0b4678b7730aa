"""Addresses: when two mean one page, which are worth a request, and what a page's file is called."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote, urljoin, urlsplit

MAX_LENGTH = 2_000

_MEDIA = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|mp[34]|webm|woff2?|ttf)$", re.I)
_FILE = re.compile(
    r"\.(?:ico|css|m?js|map|json|xml|rss|atom|txt|csv|pdf|epub|zip|gz|tgz|bz2|xz|tar|whl"
    r"|jar|exe|msi|dmg|deb|rpm|wasm|inv|py|sh|ya?ml)$",
    re.I,
)
_ENDING = re.compile(r"(?:\.html?)?(?:\.md|\.txt)?$", re.I)
_UNFIT = re.compile(r'[\x00-\x1f\\:*?"<>|\ud800-\udfff]')


def absolute(base: str, links: Iterable[str]) -> list[str]:
    """The HTTP addresses among `links`, each once, without fragment or credentials."""
    found: dict[str, None] = {}
    for link in dict.fromkeys(each.strip().partition("#")[0] for each in links):
        with suppress(ValueError):
            parts = urlsplit(urljoin(base, link))
            if parts.scheme in ("http", "https") and parts.hostname and len(link) <= MAX_LENGTH:
                default_port = ":443" if parts.scheme == "https" else ":80"
                host = parts.netloc.rpartition("@")[2].lower().removesuffix(default_port)
                # `urljoin` leaves the dots of a link that is absolute already.
                path = urljoin("/", "/" + re.sub("(?i)%2e", ".", parts.path).lstrip("/"))
                found[parts._replace(netloc=host, path=path).geturl()] = None
    return list(found)


def normalised(url: str) -> str:
    """An address in the form that `absolute` gives links, or as it is if it has none."""
    found = absolute(url, [""])
    return found[0] if found else url


def without_query(url: str) -> str:
    return url.partition("?")[0]


def identity(url: str) -> str:
    """What the spellings of one page's address have in common."""
    address, mark, query = url.partition("?")
    return re.sub(r"/index\.html?$", "", unquote(address)).rstrip("/") + mark + query


def folder_of(url: str) -> str:
    return urljoin(without_query(url), ".")


def file_name(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2])


def is_within(url: str, folder: str) -> bool:
    return f"{identity(without_query(url))}/".startswith(unquote(folder))


def is_media(url: str) -> bool:
    return bool(_MEDIA.search(without_query(url)))


def is_named_like_file(url: str) -> bool:
    """Only its content type can tell whether it is one: `next.config.js` may be a page about that file."""
    return is_media(url) or bool(_FILE.search(without_query(url)))


def stem_of(url: str, base: str) -> str:
    """The path of its file less the extension: from `base` if it lies there, else from its site's root."""
    parts, home = urlsplit(url), urlsplit(base)
    path = unquote(parts.path)
    if parts.netloc != home.netloc:
        path = f"{parts.hostname}{path}"
    elif is_within(url, base):
        path = path[len(unquote(home.path)) :]
    folder, name = posixpath.split(path)
    steps = [*folder.split("/")[-20:], _ENDING.sub("", name, count=1).strip(". ") or "index"]
    return "/".join(filter(None, map(fit_name, steps)))


def fit_name(name: str) -> str:
    """A name, changed so that every file system takes it."""
    return _UNFIT.sub("_", name).encode()[:150].decode(errors="ignore").strip(". ").replace("/", "_")
