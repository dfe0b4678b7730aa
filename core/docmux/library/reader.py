"""Reading by a URI, a link or a name. Documents are read from their source, and never from the index."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from docmux.errors import DocmuxError
from docmux.index.view import DamagedError
from docmux.library.code import ViewName, code_lines, read_in_file, read_named
from docmux.mounts.excerpt import Excerpt
from docmux.mounts.mount import LiveMount
from docmux.mounts.packages import LivePackages, Packages
from docmux.mounts.scopes import Scope
from docmux.mounts.tracker import Tracker
from docmux.ranking.query import Request
from docmux.search.absences import unknown_symbol
from docmux.search.access import Access
from docmux.search.names import NAME, Names, is_settled, without_receivers
from docmux.search.pipeline import ATTEMPTS
from docmux.search.resolve import Question, resolve
from docmux.sources.document import File
from docmux.sources.uris import Uri
from docmux.symbols.lookup import Found


class NotAUriError(DocmuxError):
    pass


@dataclass
class Reader:
    """One call's read."""

    locate: Callable[[str], tuple[LiveMount, Uri]]
    sources: Sequence[Scope]
    packages: LivePackages
    access: Access
    _used: list[tuple[Packages, list[Tracker]]] = field(default_factory=list)

    def read(self, text: str, subsections: bool, view: ViewName) -> Excerpt:
        """An installer may be at work meanwhile. The text may then be another version's, and is read again."""
        read = self._by_name if _is_name(text) else self._at
        for _ in range(ATTEMPTS):
            self._used.clear()
            try:
                excerpt = read(text, subsections, view)
            except DamagedError as error:
                trackers = [each for scope in self.sources for each in scope.tracker.family()]
                self.access.mend(error, trackers)
            except DocmuxError:
                if self._is_current():
                    raise
            else:
                if self._is_current():
                    return excerpt
        raise DocmuxError("its package is being installed; read it again shortly")

    def _is_current(self) -> bool:
        renewed = [self.packages.renew(*each) for each in self._used]
        return not any(renewed)

    def _by_name(self, text: str, subsections: bool, view: ViewName) -> Excerpt:
        collections = [each for each in self.sources if each.tracker.mount.may_have_members]
        name = _bare(text)
        if "/" in name and "." not in name.rpartition("/")[2] and not name.startswith("@"):
            with suppress(DocmuxError):  # It is likelier a site's link.
                return self._at(text, subsections, view)
        if not collections:
            return self._at(text, subsections, view)
        question, meanings = self._find(name, collections)
        packages = question.packages
        self._used.append((packages, question.named))
        if meanings:
            with packages.lock:
                return self._cited(packages, read_named(packages, meanings, view))
        try:
            return self._at(text, subsections, view)
        except NotAUriError:
            if not question.among:
                raise
        retrieval = self.access.retrieval(question)
        with packages.lock:
            raise DocmuxError(unknown_symbol(question, retrieval))

    def _find(self, name: str, collections: Sequence[Scope]) -> tuple[Question, list[Found]]:
        """What a name leads to, or how far it gets. It waits for the index only if the name needs that."""
        self.access.wait_for_members(collections)
        question = resolve(Request(name), collections, packages := self.packages.now())
        with packages.lock:
            found = Names(packages, question.among).find(name, with_globals=False)
        if question.among and not is_settled(found):
            self.access.wait_for_index(question)
            definitions = self.access.retrieval(question).definitions
            with packages.lock:
                found = Names(packages, question.among, definitions).find(name)
        return question, found

    def _at(self, text: str, subsections: bool, view: ViewName) -> Excerpt:
        mount, uri = self.locate(text)
        packages = self.packages.now()
        self._used.append(
            (packages, [each for each in packages.members if uri.address.startswith(each.mount.prefix)])
        )
        files = mount.package.on_disk if mount.package else None
        if (
            files
            and files.is_code(uri.address)
            and uri.address.removeprefix(mount.prefix) in files.listing.stamps
        ):
            with packages.lock:
                if excerpt := read_in_file(packages, mount, replace(uri, source=mount.name), view):
                    return self._cited(packages, excerpt)
        if not mount.is_served:
            raise DocmuxError(f"{mount.label} is left out by the source's `include` or `exclude`")
        path = mount.path_of(uri.address)
        excerpt = mount.read(path, uri.fragment, subsections)
        if view == "code" and excerpt.document.has_lines and isinstance(file := mount.file(path), File):
            first, last = excerpt.lines(0, len(excerpt.text)) if uri.fragment else (1, None)
            excerpt = code_lines(excerpt.uri, file.root.read_text(file.path), first, last)
        return replace(excerpt, version=mount.version)

    def _cited(self, packages: Packages, excerpt: Excerpt) -> Excerpt:
        """With the version of the package that it is from, which need not be the one that was asked."""
        uri = excerpt.uri
        holders = [
            each
            for each in packages.members
            if each.mount.name == uri.source and uri.address.startswith(each.mount.prefix)
        ]
        self._used.append((packages, holders))
        return replace(excerpt, version=max(holders, key=lambda each: len(each.mount.prefix)).mount.version)


def _bare(text: str) -> str:
    """A name less the quotes or the call around it."""
    return without_receivers(text).strip().strip("`").partition("(")[0].removesuffix("!")


def _is_name(text: str) -> bool:
    return "://" not in text and bool(NAME.fullmatch(_bare(text)))
