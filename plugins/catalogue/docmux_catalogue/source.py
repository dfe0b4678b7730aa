"""A catalogue as a source. It is read once; after that the file may go."""

import os
import re

from docmux import DocmuxError, Document, Entry, Listing, Root, Source, SourceSettings
from docmux_catalogue.format import UNRELEASED, check_size, parse_catalogue, sha256

CAUTION = "Unreleased documentation may describe features that the published version lacks."


class CatalogueSource(Source):
    def __init__(self, settings: SourceSettings) -> None:
        file = settings.path.resolve()
        if not os.path.isfile(file):
            raise DocmuxError(f"{settings.path.name}: no such file; check the path")
        try:
            check_size(file.stat().st_size)
            catalogue = parse_catalogue(Root(file.parent).read_bytes(file.name))
        except DocmuxError as error:
            raise DocmuxError(f"{settings.path.name}: {error}") from None
        self.release, self.pages = catalogue.release, catalogue.pages
        unreleased = self.release.channel == UNRELEASED
        self.version = self.release.packageVersion + (f", {UNRELEASED}" if unreleased else "")
        self.caution = CAUTION if unreleased else ""

    def scan(self) -> Listing:
        return Listing(
            {id: sha256(repr((each.sha256, each.title, each.summary))) for id, each in self.pages.items()}
        )

    def load(self, path: str) -> Document:
        page = self.pages[path]
        return Document(re.sub("\r\n?", "\n", page.markdown.removeprefix("\ufeff")), page.title, page.summary)

    def contents(self) -> list[Entry]:
        return [Entry(page.title, id) for id, page in self.pages.items()]
