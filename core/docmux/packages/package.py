"""One installed package, as a source of its own."""

import hashlib
import os
import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docmux.errors import DocmuxError
from docmux.fetching.downloads import Downloads
from docmux.formats.formats import Formats
from docmux.packages.origin import Origin
from docmux.sources.document import Document, File
from docmux.sources.remote import Remote
from docmux.sources.root import Root, footprint_of, forget
from docmux.sources.source import Source
from docmux.sources.stamps import Listing, is_intact, size_in, stamp_of
from docmux.symbols.language import Code, Language
from docmux.symbols.model import Symbol

if TYPE_CHECKING:
    from docmux.packages.history import History

MAX_INDEXED_FILES = 6_000
MAX_INDEXED_BYTES = 50 * 2**20
"""Of a package's API, and again of its scripts. Past this they are read by name and scanned, but not indexed."""

_NOT_DOCS = re.compile(
    r"(?:^|[/_-])(?:licen[cs]es?|copying|notices?|authors|contributors|sponsors|backers|code.of.conduct)\b",
    re.I,
)


class Package(Source):
    """A subclass sets the attributes that differ, and lists its `files`."""

    root: Root
    name: str
    written_in: str
    """The name of its `Language`."""
    modules: Mapping[str, str] = {}
    """As in `Code`. A name's start is looked for among these, so they must be quick to get."""
    details: Mapping[str, Any] = {}
    """As in `Code`."""
    requires: Mapping[str, str] = {}
    """For each package that it depends on, by the name that it knows it by: that package's `manifest`."""
    build: object = None
    """Whatever of its project `remark` goes by, such as the features that are on. It is made anew when this differs."""
    aliases: Sequence[str] = ()
    """Other names that a query may call it."""
    parts: Sequence[str] = ()
    """What it has, of `readme`, `API` and `guides`."""
    origin: Origin = Origin()
    """Where to look for its guides."""
    is_linked = False
    """Whether it is somebody's working folder, which is watched, and has whatever guides there are."""
    is_nested = False
    """Whether only other packages get it: the project itself has another version of that name, or none."""
    is_standard = False
    """Whether it is the language's own library, which is large and seldom the subject."""
    is_flat = False
    """Whether a name is looked for only in the module that it starts with, spelt exactly, and in none beside that."""
    libraries: Sequence[Path] = ()
    """The folders whose code fills the placeholders of its guides."""
    types: "Package | None" = None
    """Another package that declares its API, and is served as a part of it."""
    is_served = True
    """False if the config leaves it out. It is then only where other packages' names may lead."""
    project = ""
    """The real folder of the project that it was found for. The source that lists it sets this."""
    before = ""
    """The `api_version` that its project had before this one, if docmux saw that."""
    history: "History | None" = None

    def __init__(self, formats: Formats, manifest: str) -> None:
        """`manifest` is the real path of the file that gives its version. Call this before reading that."""
        self.formats = formats
        self.manifest = manifest
        self.manifest_stamp = stamp_of(manifest)

    @abstractmethod
    def files(self) -> Listing:
        """Its documents and its code, and any other files that its language reads, as `root.walk` gives them."""

    def load(self, path: str) -> Document | File:
        """One of its documents. The core reads its code."""
        return File(self.root, path)

    def remark(self, symbol: Symbol) -> str:
        """What holds for a symbol in this project alone, such as that its feature is off. It is shown with it."""
        return ""

    def find_archive(self) -> Remote | None:
        """Ask its registry for an archive of this version that may hold guides. Called if `origin.has_archive`."""
        return None

    def release_notes(self, downloads: Downloads) -> Root | None:
        """The folder that its changelog and migration guides would be in."""
        return self.root

    @cached_property
    def on_disk(self) -> "OnDisk":
        """Its files, as they were when this was first asked since `look_again`."""
        return _look_at(self)

    def look_again(self) -> bool:
        """Drop `on_disk` if a file has changed since, and say whether one has."""
        if "on_disk" not in vars(self) or is_intact(self.on_disk.seal):
            return False
        forget(self.root)
        vars(self).pop("on_disk", None)
        return True

    @property
    def is_replaced(self) -> bool:
        """Whether an installer has touched it since it was found, so that its version may be another."""
        return stamp_of(self.manifest) != self.manifest_stamp

    @property
    def api_version(self) -> str:
        """Its version, with that of its `types` where those are labelled with both."""
        has_both = self.types and self.types.version.startswith(f"{self.version}, ")
        return self.types.version if self.types and has_both else self.version

    def is_version_of(self, other: "Package") -> bool:
        return (self.name, self.written_in) == (other.name, other.written_in)

    def scan(self) -> Listing:
        return self.on_disk.listing

    @property
    def identity(self) -> str:  # type: ignore[override]
        return "" if self.is_linked else self.on_disk.digest

    @property
    def seal(self) -> Mapping[str, str]:  # type: ignore[override]
        return self.on_disk.seal


@dataclass(frozen=True, eq=False)
class OnDisk:
    """A package's files at one moment."""

    package: Package
    language: Language | None
    """None if it cannot be read."""
    code: Code
    listing: Listing
    """What is served: its documents, then its code."""
    indexed: frozenset[str]
    """Those of its code files that are indexed."""
    seal: dict[str, str]

    def is_code(self, path: str) -> bool:
        language = self.language
        return bool(language and path.lower().endswith((*language.suffixes, *language.scripts)))

    @cached_property
    def indexed_bytes(self) -> int:
        return sum(size_in(self.listing.stamps[path]) for path in self.indexed)

    @cached_property
    def is_all_indexed(self) -> bool:
        return all(path in self.indexed for path in self.listing.stamps if self.is_code(path))

    @cached_property
    def digest(self) -> str:
        """Of the bytes on disk. A version or an installer's record would miss a patch or a deleted file."""
        package, root = self.package, self.code.root
        facts = package.name, package.version, sorted(self.code.modules.items()), self.code.details
        total = hashlib.sha256(repr(facts).encode(errors="replace"))
        for path in sorted(self.code.paths):
            total.update(f"\0{path}\0".encode(errors="replace"))
            if path in self.indexed or not self.is_code(path):
                try:
                    total.update(root.read_bytes(path))
                except DocmuxError:
                    # A document that only the metadata holds has a digest for its stamp.
                    total.update(self.listing.stamps.get(path, "").encode())
        return total.hexdigest()


def _look_at(package: Package) -> OnDisk:
    found, root, formats = package.files(), package.root, package.formats
    stamps = {path: stamp for path, stamp in found.stamps.items() if stamp}
    problems = list(found.problems)
    language = formats.languages.get(package.written_in)
    api, scripts = (_ending(stamps, getattr(language, kind, ())) for kind in ("suffixes", "scripts"))
    lacks = {format.name: format.lack() for format in formats}
    prose = {}
    for path in [path for path in stamps if path not in api and path not in scripts]:
        if (format := formats.of(path)) and format.prose and not _NOT_DOCS.search(path):
            if lacks[format.name]:
                problems.append(f"some files are left unread, as {lacks[format.name]}")
            else:
                prose[path] = stamps[path]
    if language and api | scripts and (lack := language.lack()):
        problems.append(f"its code is left unread, as {lack}")
        language, api, scripts = None, {}, {}
    indexed: set[str] = set()
    for label, files in (("API", api), ("other code", {p: s for p, s in scripts.items() if p not in api})):
        if len(files) <= MAX_INDEXED_FILES and sum(map(size_in, files.values())) <= MAX_INDEXED_BYTES:
            indexed.update(files)
        else:
            problems.append(
                f"its {label} is over the limit of {MAX_INDEXED_FILES:,} files or {MAX_INDEXED_BYTES >> 20} MiB, "
                "so it is found by exact names and phrases alone"
            )
    seal = {os.path.join(root.real, path): stamp for path, stamp in stamps.items() if ":" in stamp}
    seal |= {folder: stamp_of(folder) for folder in footprint_of(root).walked()}
    seal[package.manifest] = package.manifest_stamp
    code = Code(root, frozenset(stamps), dict(package.modules), package.details)
    listing = Listing(prose | api | scripts, list(dict.fromkeys(problems)))
    return OnDisk(package, language, code, listing, frozenset(indexed), seal)


def _ending(stamps: Mapping[str, str], suffixes: Sequence[str]) -> dict[str, str]:
    endings = tuple(suffixes)
    return {path: stamp for path, stamp in stamps.items() if path.lower().endswith(endings)}


def digest(parts: Iterable[str]) -> str:
    """A short text that differs whenever the parts do."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()
