"""A source's entry in the cache: the key that names it, and the listing that is kept there."""

import hashlib
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from docmux.cache import private_folder, read_checked, write_checked
from docmux.index.analysis import language_code
from docmux.packages.package import Package, digest
from docmux.sources.source import Source, SourceSettings, SourceType
from docmux.sources.stamps import Listing


def language_of(source: Source, settings: SourceSettings) -> str:
    return language_code(settings.language or source.language)


def cache_key(
    source: Source, kind: SourceType, settings: SourceSettings, prefix: str, place: str, revision: object
) -> str:
    """The name of a source's entry in the cache: a digest of all that decides how its documents are indexed.

    `prefix` is empty unless the source is a member, and `place` is the real path that is scanned.
    """
    is_member = bool(prefix)
    # A key that a plugin declares itself may affect the text, even if the core's of that name does not.
    unindexed = set(settings.unindexed) - (settings.own_keys() & SourceSettings.unindexed)
    indexed = "" if is_member else settings.model_dump_json(exclude=unindexed)
    # Which files of a folder are listed can depend on whether `path` names one, and whether `type` is given.
    is_file = not is_member and os.path.isfile(settings.path)
    how = (os.path.realpath(settings.path) if is_file else "", settings.type is None)
    content = ("identity", source.identity) if source.identity else ("place", place, *how)
    facts = (revision, kind.name, kind.revision, content, prefix, indexed)
    text = repr((*facts, language_of(source, settings), source.weights))
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def list_documents(source: Source, prefix: str, folder: Path | None) -> Listing:
    """The source's listing. An immutable one is scanned once, by whichever process meets it first."""
    # A package is listed anyway, to learn its identity.
    folder = folder if source.identity and not isinstance(source, Package) else None
    if folder and (kept := read_checked(folder / "listing")):
        return Listing(dict.fromkeys(kept["paths"], ""), kept["problems"])
    found = source.scan()
    # Changes are found by comparing one scan with the next, and a plugin may reuse its own listing.
    stamps = dict(found.stamps)
    if source.identity:
        # The stamps of the same content differ from place to place.
        stamps = dict.fromkeys(stamps, "")
    if prefix:
        stamps = {prefix + path: stamp for path, stamp in stamps.items()}
    listing = Listing(stamps, list(found.problems))
    if folder:
        with suppress(OSError):
            private_folder(folder.parent)
            write_checked(folder / "listing", {"paths": list(listing.stamps), "problems": listing.problems})
    return listing


def join_stamps(listing: Listing, paths: Collection[str], others: Iterable[str]) -> str:
    """Give `paths` one stamp, which changes with any of theirs or of the `others`, and return it."""
    if not paths:
        return ""
    joined = digest([*(f"{path} {listing.stamps[path]}" for path in sorted(paths)), *others])
    listing.stamps.update(dict.fromkeys(paths, joined))
    return joined
