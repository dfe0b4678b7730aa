"""What a plugin implements to add a type of source."""

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from docmux.inputs.models import ConfigPath, Model
from docmux.sources.document import Document, File
from docmux.sources.remote import MAX_PAGES, REFRESH_SECONDS, FetchTask
from docmux.sources.root import Root
from docmux.sources.stamps import Listing


def _check_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9+.-]*", name):
        raise ValueError("is a URI scheme: start with a letter, then use only letters, digits, '+', '-', '.'")
    return name


def _seconds(duration: object) -> float:
    units = {"s": 1, "m": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}
    text = str(duration).lower().replace(" ", "")
    if not re.fullmatch(r"0|(?:\d{1,9}(?:\.\d+)?[smhdw])+", text):
        raise ValueError("should be a time with its unit, such as 30m, 24h or 7d")
    return sum(float(count) * units[unit] for count, unit in re.findall(r"([\d.]+)([smhdw])", text))


SourceName = Annotated[str, AfterValidator(_check_name)]
_REMOTE_KEYS = frozenset({"url", "ref", "refresh", "max_pages", "headers"})


class SourceSettings(Model):
    """An entry of `sources`. A source type subclasses it to add keys."""

    name: SourceName
    path: ConfigPath
    """With a `url`, the core points it into the fetched copy."""
    type: str | None = None
    """None if the type was recognised from the path."""
    description: str = ""
    language: str = ""
    version: str = ""
    watch: Literal["events", "poll"] | None = None
    url: str = Field("", repr=False)
    ref: str = ""
    refresh: Annotated[float, BeforeValidator(_seconds)] = REFRESH_SECONDS
    max_pages: int = Field(MAX_PAGES, ge=1)
    headers: dict[str, str] = Field(default_factory=dict)

    unindexed: ClassVar[frozenset[str]] = _REMOTE_KEYS.union(
        {"name", "path", "type", "description", "language", "version", "watch"}
    )
    """The keys that change neither which documents there are nor their text. Changing one keeps the cache."""

    @classmethod
    def own_keys(cls) -> set[str]:
        """The keys that a subclass declares. The core leaves these alone, even where it has one of the same name."""
        subclasses = cls.__mro__[: cls.__mro__.index(SourceSettings)]
        return {
            key for each in subclasses for key in inspect.get_annotations(each) if key in cls.model_fields
        }

    @property
    def fetches(self) -> bool:
        """Whether these settings ask a server to run the source's `fetch_tasks`. The core decides if it may."""
        return False

    @model_validator(mode="after")
    def _has_url_if_needed(self) -> Self:
        unused = sorted(self.model_fields_set & _REMOTE_KEYS - {"url", "refresh"} - self.own_keys())
        if unused and not self.url:
            raise ValueError(f"{unused[0]}: is for a source with a `url`; add one, or remove this key")
        return self


@dataclass(frozen=True)
class Weights:
    """Factors on the core's weight for each kind of text; 0 leaves that text out of the index."""

    keywords: float = 1
    heading: float = 1
    title: float = 1
    path: float = 1
    content: float = 1


@dataclass(frozen=True)
class Entry:
    """A line of a table of contents."""

    title: str = ""
    """Empty to use the document's own."""
    path: str | None = None
    level: int = 0


class Source(ABC):
    """A set of documents. Opening one should be quick, as clients wait for it: leave walks to `scan`."""

    root: Root | None = None
    """The folder that it reads, which the core watches."""
    description: str = ""
    version: str = ""
    """Shown with each hit and read."""
    identity: str = ""
    """If its content never changes, a name for that content, such as a package and its version.

    It is then not watched, and is scanned, converted and indexed once for every place where it lies.
    So `load` must work though `scan` was never called. A member's is not read until the member is wanted,
    so it may be a `cached_property` that takes some work.
    """
    seal: Mapping[str, str] = {}
    """With an `identity`: the stamps of its files, by absolute path, from just before that was worked out.

    If a file's stamp changes, the identity may be wrong, so what was made from the file is not cached.
    """
    caution: str = ""
    """A warning, shown after any description. A member's is also shown when a search of it finds little."""
    findings: Sequence[str] = ()
    """Lines on what its last scan found, which `docmux check` shows."""
    language: str = ""
    weights: Weights = Weights()
    cross_ref: bool = False
    """Whether reads show links between its documents as URIs."""

    @abstractmethod
    def scan(self) -> Listing:
        """Its documents as they are now. Called in the background, at start and after any change."""

    @abstractmethod
    def load(self, path: str) -> Document | File:
        """One document, or the file to make it from. Called from any thread.

        A `DocmuxError` skips it and is reported.
        """

    def contents(self) -> Sequence[Entry] | None:
        """Its table of contents, or None for the documents in the order that `scan` gave."""
        return None

    def members(self) -> Sequence["Member"]:
        """The sources inside it, such as a project's packages. Called after each `scan`."""
        return ()

    def fetch_tasks(self, trusted: bool) -> Sequence[FetchTask]:
        """What should be fetched for it. Called after a `scan`, where the network is allowed; it makes no request.

        The source is scanned again whenever any process has fetched something.
        `trusted` says whether an address in its settings counts as typed by the user.
        """
        return ()

    def lacks(self, name: str) -> str:
        """Why it has no member called `name`, where a user would expect one; else empty. It must be quick."""
        return ""


@dataclass(frozen=True)
class Member:
    """A source within a source, with its own version and state.

    Make it cheaply: it is scanned only when it is wanted. After the next scan, one with the same name, class,
    root, identity, version and description is taken to be the same, and the earlier object stays in use.
    """

    name: str
    """How the addresses of its documents start. It may hold `/`, and so lie under another member."""
    source: Source
    aliases: Sequence[str] = ()
    """Other names that a call may use."""
    eager: bool = True
    """Whether it is indexed in the background. If not, it is when a call first names it."""


@dataclass(frozen=True)
class SourceType:
    name: str
    open: Callable[[Any], Source]
    """Takes an instance of `settings`."""
    settings: type[SourceSettings] = SourceSettings
    recognises: Callable[[Path], bool] = lambda path: False
    """Whether a path with no `type` is of this type."""
    fallback: bool = False
    """Whether `recognises` is asked only after the other types have declined."""
    revision: int = 1
    """Raise it when `load` starts to give other text for the same stamp, to rebuild cached indexes."""
    unasked: Callable[[Path], str | None] = lambda folder: None
    """Given the working folder when there is no config: a name to serve it under as this type too, or None."""
