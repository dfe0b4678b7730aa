"""Reading the documents of one source, or one member of a source."""

from functools import lru_cache

from docmux.cancelling import check_cancelled
from docmux.errors import DocmuxError, explain
from docmux.formats.markdown import MARKDOWN
from docmux.jobs.workers import BlamedError
from docmux.markdown.outline import Outline
from docmux.mounts.api import Mount, S
from docmux.mounts.excerpt import Excerpt, Style, cut_excerpt
from docmux.mounts.references import reference_of
from docmux.mounts.scanning import ScannedSource
from docmux.names import unknown_name
from docmux.sources.document import Document, Summary, summarise
from docmux.sources.uris import Uri

# Paging through a long document would otherwise parse it for each page.
_parse = lru_cache(maxsize=4)(Outline)


class LiveMount(ScannedSource, Mount):
    """The `Mount` that plugins see."""

    def source_as(self, kind: type[S]) -> S:
        self.inventory()
        source = self.source
        assert isinstance(source, kind)
        return source

    def uri(self, path: str, fragment: str = "") -> Uri:
        return Uri(self.name, self.holder(path).inventory().addresses.of_path.get(path, path), fragment)

    def path_of(self, address: str) -> str:
        holder = self.holder(address)
        addresses = holder.inventory().addresses
        if (path := addresses.find(address)) is None:
            known = [str(Uri(self.name, each)) for each in [*addresses.paths, *holder.members]]
            raise DocmuxError(unknown_name("URI", str(Uri(self.name, address)), known, 3))
        return path

    def load(self, path: str) -> Document:
        if (holder := self.holder(path)) is not self:
            return holder.load(path)
        if (package := self.package) and package.on_disk.is_code(path):
            return reference_of(package.on_disk, path.removeprefix(self.prefix), self._shared.cache)
        file, scan = self.file(path), self.scan
        if isinstance(file, Document):
            return file
        if not scan:
            raise self._unavailable()
        converter = scan.converter
        try:
            converted = converter.ready(file) or self._shared.workers.run(converter.convert, file, path)
        except BlamedError as error:
            converted = converter.give_up(file, error)
        if converted.failure:
            raise DocmuxError(converted.failure)
        return converted.document or Document("")

    def outline(self, path: str) -> Outline:
        return _outline_of(path, self.load(path))

    def read(self, path: str, fragment: str = "", subsections: bool = True) -> Excerpt:
        document = self.load(path)
        outline = _outline_of(path, document)
        holder, format = self.holder(path), self._shared.formats.of(path)
        relinks = document.cross_ref or holder.source.cross_ref
        addresses = holder.inventory().addresses if relinks else None
        is_site = bool(self.copy and self.copy.urls)
        style = Style(path, addresses, hides_anchors=format not in (None, MARKDOWN), is_fetched_site=is_site)
        return cut_excerpt(self.uri(path, fragment), document, outline, subsections, style)

    def summary(self, path: str) -> Summary:
        stamp = self.holder(path).inventory().listing.stamps.get(path, "")
        known = self._summaries.get(path)
        if not known or known[0] != stamp:
            try:
                document = self.load(path)
                summary = summarise(path, document, Outline(document.text))
            except Exception as error:
                check_cancelled()
                summary = Summary(path, f"Skipped: {explain(error, f'reading {path}')}")
            known = self._summaries[path] = stamp, summary
        return known[1]


def _outline_of(path: str, document: Document) -> Outline:
    try:
        return _parse(document.text)
    except DocmuxError as error:
        raise DocmuxError(f"{path}: {error}") from None
