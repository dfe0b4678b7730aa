"""A folder of Markdown files as a source."""

from pydantic import Field

from docmux import (
    ALL_MARKDOWN,
    DEPENDENCY_FOLDERS,
    Document,
    Globs,
    Listing,
    Root,
    Source,
    SourceSettings,
    TextList,
)


class FolderSettings(SourceSettings):
    exclude: TextList = Field(default_factory=list)


class Folder(Source):
    root: Root

    def __init__(self, settings: FolderSettings) -> None:
        self.root = Root(settings.path)
        self._globs = Globs([ALL_MARKDOWN], settings.exclude, DEPENDENCY_FOLDERS)

    def scan(self) -> Listing:
        return self.root.walk(self._globs)

    def load(self, path: str) -> Document:
        return Document(self.root.read_text(path))
