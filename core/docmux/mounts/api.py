"""All that a plugin may use of the running sources. Every method is safe to call from any thread."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from docmux.fetching.downloads import Downloads
from docmux.markdown.outline import Outline
from docmux.mounts.excerpt import Excerpt
from docmux.ranking.results import Results
from docmux.sources.document import Document, Summary
from docmux.sources.root import Root
from docmux.sources.source import Source, SourceSettings
from docmux.sources.stamps import Listing
from docmux.sources.uris import Addresses, Uri

S = TypeVar("S", bound=Source)


@dataclass(frozen=True)
class Inventory:
    """A source's documents, as one scan found them."""

    listing: Listing
    addresses: Addresses
    place: str
    """The real path that was scanned."""


class Mount(ABC):
    """A source as the running server has it. Documents are read from the source, never from the index."""

    name: str
    settings: SourceSettings
    error: str
    """Why it cannot serve, if it cannot."""

    @property
    @abstractmethod
    def description(self) -> str: ...

    @property
    @abstractmethod
    def root(self) -> Root | None: ...

    @property
    @abstractmethod
    def source(self) -> Source:
        """The plugin's object. Raises `DocmuxError` while the source is failed."""

    @abstractmethod
    def source_as(self, kind: type[S]) -> S:
        """`source`, scanned at least once, as the plugin's own class."""

    @abstractmethod
    def inventory(self) -> Inventory:
        """Its documents, as of the last scan; the first call waits for one."""

    @abstractmethod
    def uri(self, path: str, fragment: str = "") -> Uri: ...

    @abstractmethod
    def path_of(self, address: str) -> str:
        """The path for the part of a URI after `://`. An unknown one gets an error with the nearest real ones."""

    @abstractmethod
    def load(self, path: str) -> Document:
        """A document as Markdown, whatever its file's format."""

    @abstractmethod
    def outline(self, path: str) -> Outline: ...

    @abstractmethod
    def read(self, path: str, fragment: str = "", subsections: bool = True) -> Excerpt: ...

    @abstractmethod
    def summary(self, path: str) -> Summary:
        """A document's title and description; for one that cannot be read, its path and the reason."""


class Library(ABC):
    """All the sources of a running server."""

    gateway: bool
    """False in a stand-in, which behaves as the one server that it replaces."""
    paged: bool
    """Whether long replies are cut into pages."""

    @property
    @abstractmethod
    def mounts(self) -> Sequence[Mount]:
        """The sources as they are now. They change when the config does."""

    @abstractmethod
    def of_type(self, type: str | None) -> Sequence[Mount]: ...

    @abstractmethod
    def select(self, names: str = "", type: str | None = None) -> Sequence[Mount]:
        """The sources in a list with commas; with an empty one, all. `type` limits them to a plugin's own."""

    @abstractmethod
    def choose(
        self, name: str, type: str | None, fits: Callable[[Mount], object] = lambda _: True, wanted: str = ""
    ) -> Mount:
        """The source that a call names, or the only one that `fits`. `wanted` is for errors."""

    @abstractmethod
    def locate(self, text: str, type: str | None = None) -> tuple[Mount, Uri]:
        """A URI, parsed, and the source or member that it points into."""

    @abstractmethod
    def read(self, text: str, subsections: bool = True) -> Excerpt:
        """The document or section that a URI names."""

    @abstractmethod
    def search(
        self, query: str, mounts: Sequence[Mount], limit: int, per_document: int = 1, by_meaning: bool = False
    ) -> Results:
        """The best sections. After a bounded wait for a first index, it answers from what is ready."""

    @abstractmethod
    def budget(self, large: bool = False) -> int:
        """The bytes that a reply may take, for `page`. `large` is for a call that has asked for more."""

    @abstractmethod
    def downloads(self, mount: Mount) -> Downloads:
        """The other versions of a source's packages. They are fetched only if its guides may be."""
