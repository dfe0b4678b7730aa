"""Making one pack. It runs in a worker, unless the pack is small."""

import posixpath
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from docmux.errors import explain
from docmux.formats.converter import Converted, Converter
from docmux.index.code import CodeReader, PackageCode
from docmux.index.packs import NO_NOTES, Notes, Pack, document_id, new_number
from docmux.index.records import About, Record, make_record
from docmux.index.rows import Rows, build_rows
from docmux.index.segments import Scratch, pack_name
from docmux.index.terms import Analyser
from docmux.jobs.workers import BlamedError
from docmux.markdown.outline import Outline
from docmux.sources.document import File
from docmux.sources.source import Weights


class Indexable(NamedTuple):
    """A document that has been read, from its source or from an older pack."""

    record: Record
    notes: Notes


@dataclass(frozen=True)
class Batch:
    key: str
    """The source's, in the cache."""
    language: str
    weights: Weights
    converter: Converter
    replaces: float = 0
    """When the newest pack that it replaces was made. It must count as newer, even if the clock was set back."""
    stamps: dict[str, str] = field(default_factory=dict)
    contents: dict[str, File | Converted | Indexable | PackageCode] = field(default_factory=dict)

    def give_up(self, path: str, error: BlamedError) -> None:
        """Pass over a file that hung or crashed a worker."""
        content = self.contents[path]
        if isinstance(content, PackageCode):
            content.crashing[path.removeprefix(content.prefix)] = error.cause
        else:
            assert isinstance(content, File)
            self.contents[path] = self.converter.give_up(content, error)


@dataclass(frozen=True)
class Built:
    pack: Pack
    skipped: dict[str, str]
    """Why each document that is not in the pack is not."""
    rows: list[Rows]
    """Empty if they were written to disk."""


def build(batch: Batch, folder: Path | None, scratch: AbstractContextManager[Scratch] | None = None) -> Built:
    """Write the pack's segments into `folder`, or with none, return its rows."""
    builder = _Builder(batch)
    rows: list[Rows] = []
    if folder:
        with scratch or closing(Scratch(folder)) as writer:
            writer.write(builder.rows(), pack_name(batch.key, builder.number))
    else:
        rows = list(builder.rows())
    return Built(builder.pack(), builder.skipped, rows)


class _Builder:
    def __init__(self, batch: Batch) -> None:
        self.number = new_number()
        self.skipped: dict[str, str] = {}
        self._batch = batch
        self._notes: dict[str, Notes] = {}
        self._code: CodeReader | None = None
        self._size = self._documents = self._sections = 0

    def rows(self) -> Iterator[Rows]:
        batch = self._batch
        analyser = Analyser(batch.language)
        for path, content in batch.contents.items():
            if isinstance(content, File):
                content = batch.converter.ready(content) or batch.converter.convert(content, path)
            if isinstance(content, Converted) and content.failure:
                self.skipped[path] = content.failure
                continue
            try:
                record, notes = self._read(path, content)
                row_id = document_id(self.number, len(self._notes))
                rows = build_rows(row_id, path, record, batch.weights, analyser)
            except BaseException as error:
                self.skipped[path] = f"{path}: {explain(error, 'indexing it')}"
                continue
            self._notes[path] = notes
            self._size += sum(len(passage.text) + 100 for passage, _ in record.passages)
            self._documents += len(rows.documents)
            self._sections += len(rows.sections)
            yield rows

    def _read(self, path: str, content: Converted | Indexable | PackageCode) -> Indexable:
        if not isinstance(content, PackageCode):
            return content if isinstance(content, Indexable) else _read(path, content)
        self._code = self._code or CodeReader(content)
        record, problems, defines = self._code.read(path.removeprefix(content.prefix))
        return Indexable(record, Notes({}, problems, [], empty=not defines))

    def pack(self) -> Pack:
        paths = list(self._notes)
        stamps = [self._batch.stamps[path] for path in paths]
        notes = {path: each for path, each in self._notes.items() if each != NO_NOTES}
        created = max(time.time(), self._batch.replaces + 0.001)
        return Pack(self.number, created, paths, stamps, notes, self._size, (self._documents, self._sections))


def _read(path: str, converted: Converted) -> Indexable:
    document = converted.document
    if not document:
        return Indexable(Record(About([], [], ""), []), Notes(converted.needs, [], [], empty=True))
    outline = Outline(document.text)
    problems = [*document.problems, *filter(None, [outline.front_matter.problem])]
    children = [
        posixpath.normpath(posixpath.join(posixpath.dirname(path), each)) for each in document.children
    ]
    return Indexable(
        make_record(path, document, outline), Notes(converted.needs, problems, children, empty=False)
    )
