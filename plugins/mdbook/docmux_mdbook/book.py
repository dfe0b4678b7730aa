"""A book as a source. Its documents are the chapters, by their paths under its source folder."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from docmux import (
    ConfigPath,
    DocmuxError,
    Document,
    Entry,
    LenientModel,
    Listing,
    OneOrMany,
    OutsideRootError,
    Root,
    Source,
    SourceSettings,
    TextList,
    is_markdown,
    load_toml,
    validate,
)
from docmux_mdbook.includes import ROOTS_CURE, Chapter, read_in_book
from docmux_mdbook.summary import SummaryItem, parse_summary


class BookSettings(SourceSettings):
    expand_includes: bool = True
    include_roots: Annotated[list[ConfigPath], OneOrMany] = Field(default_factory=list)


class BookTable(LenientModel):
    title: str = "Untitled"
    authors: TextList = Field(default_factory=list)
    language: str = "en"
    src: str = "src"
    description: str = ""


class Book(Source):
    root: Root

    def __init__(self, settings: BookSettings) -> None:
        self.root = Root(settings.path, settings.include_roots)
        self.items: list[SummaryItem] = []
        self.trails: dict[str, list[str]] = {}
        """For each chapter, the titles that lead to it in the summary, its own last."""
        self.unfilled: dict[str, Sequence[str]] = {}
        """For each chapter's file, the directives that stay as written, with their causes."""
        self._expands = settings.expand_includes
        self._dependencies: dict[str, dict[str, str]] = {}
        self._read_manifest()

    def scan(self) -> Listing:
        self._read_manifest()
        summary = self.file("SUMMARY.md")
        self.root.stamp(summary)
        self.items = parse_summary(read_in_book(self.root, summary))
        self.trails = _trails(self.items)
        listing = Listing(
            problems=[] if self.trails else ["SUMMARY.md lists no chapters; add `- [Title](file.md)`"]
        )
        for path, trail in self.trails.items():
            if self.root.stamp(self.file(path)):
                listing.stamps[path] = repr((trail, self._stamps(self.file(path))))
            else:
                listing.problems.append(f"{path}: is in SUMMARY.md, but {self._why_absent(path)}")
        return listing

    def load(self, path: str) -> Document:
        file = self.file(path)
        expands = self._expands and (path in self.trails or is_markdown(path))
        document = Chapter(self.root, file).load() if expands else Document(self.root.read_text(file))
        *parents, title = self.trails.get(path, [""])
        return replace(document, title=document.title or " ".join(title.split()), parents=parents)

    def contents(self) -> list[Entry]:
        return [Entry(each.title, each.path, each.level) for each in self.items if each.kind != "separator"]

    def file(self, path: str) -> str:
        """A chapter's path from the book's root, given its path from the source folder."""
        return posixpath.normpath(posixpath.join(self.table.src, path))

    def _why_absent(self, path: str) -> str:
        try:
            self.root.resolve(self.file(path))
        except OutsideRootError:
            return f"leads outside the book's folder; {ROOTS_CURE}"
        except DocmuxError as error:
            return str(error)
        return "missing; add the file"

    def _read_manifest(self) -> None:
        self.root.stamp("book.toml")
        text = self.root.read_text("book.toml")
        try:
            self.table = validate(BookTable, load_toml(text).get("book", {}))
        except DocmuxError as error:
            raise DocmuxError(f"book.toml: {error}") from None
        self.language = self.table.language
        self.description = self.table.description or self.table.title

    def _stamps(self, file: str) -> dict[str, str]:
        """The stamps of a chapter and all that it includes. It is read again only when one has changed."""
        if not self._expands:
            return {file: self.root.stamp(file)}
        known = self._dependencies.get(file)
        if not known or any(self.root.stamp(path) != stamp for path, stamp in known.items()):
            chapter = Chapter(self.root, file)
            with suppress(DocmuxError):  # `load` reports it.
                self.unfilled[file] = chapter.load().problems
            self._dependencies[file] = chapter.stamps
        return self._dependencies[file]


def _trails(items: list[SummaryItem]) -> dict[str, list[str]]:
    trails: dict[str, list[str]] = {}
    above: list[str] = []
    for item in items:
        above[item.level :] = [item.title]
        if item.path:
            trails.setdefault(item.path, above.copy())
    return trails
