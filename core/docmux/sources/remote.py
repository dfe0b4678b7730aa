"""Files that come from elsewhere: where from, the copy that is kept, and the task that brings it."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

REFRESH_SECONDS = 24 * 3600
MAX_PAGES = 5_000

# The second form is a password with a slash that was not escaped.
_CREDENTIALS = re.compile(r"(?<=://)(?:[^/\s]*@|[^/\s:]++:(?!\d+/)[^\s@]{0,500}+@)")
_QUERY = re.compile(r"(://[^\s?]*+)(?:\?[^\s'\"]*+)?")


@dataclass(frozen=True)
class Remote:
    """What to fetch."""

    url: str = field(repr=False)
    ref: str = ""
    path: str = ""
    """A folder or file inside it."""
    find_docs: bool = False
    """Whether to keep only the documentation of a repository or archive, and to fail if it has none."""
    near: str = ""
    """The folder or name of the package whose documentation is wanted, in a repository that holds several."""
    trusted: bool = True
    """False if the user did not type `url`, which must then be public HTTPS or on the origin of `listed_at`."""
    listed_at: str = field(default="", repr=False)
    """The address, typed by the user, of the page that gave an untrusted `url`, such as a package index."""
    sha256: str = ""
    """What the download must hash to. It is then fetched only once."""
    refresh: float = REFRESH_SECONDS
    """How many seconds old a copy may be, unless it is pinned."""
    max_pages: int = MAX_PAGES
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Sent to its own origin alone."""

    @property
    def shown(self) -> str:
        """Its address, fit for a reply or a log."""
        return without_secrets(self.url)


@dataclass(frozen=True)
class Copy:
    """What was fetched. A refresh changes the files under `root` that differ, and leaves the others untouched."""

    root: Path
    route: str
    """How it came, such as `git` or `sitemap`."""
    folder: str = ""
    """Where under `root` the documentation is. The files that it includes may lie elsewhere under `root`."""
    found: bool = False
    """Whether `folder` was found by rule, and not asked for."""
    ref: str = ""
    commit: str = ""
    pinned: bool = False
    """Whether it can never change, as a tag is taken not to."""
    urls: Mapping[str, str] = field(default_factory=dict)
    """For a site: the path of the page at each address. Every file of a site is a page to serve."""
    problems: Sequence[str] = ()
    pages: int = 0
    """How many files under `folder` are prose. The store fills in this and `fetched`."""
    fetched: float = 0
    partial: bool = False
    """Whether some of it failed for a temporary reason. It is then never fresh, so it is tried again."""

    @property
    def age(self) -> float:
        return time.time() - self.fetched


@dataclass(frozen=True)
class FetchTask:
    """One thing to fetch for a source: a row in the table of `docmux sync`."""

    name: str
    version: str
    run: Callable[[], Copy]
    """Called now and then, so it should be quick if nothing is due. A `DocmuxError` gives the reason and cure."""


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


def without_secrets(text: str) -> str:
    """`text` with no user, password or query in any address, since a query may hold a token."""
    return _QUERY.sub(r"\1", without_credentials(text))
