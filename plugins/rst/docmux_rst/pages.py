"""The other pages of a project: their paths, titles and labels. A quick scan finds these, with no parsing."""

import glob
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import quote

from docmux import DEPENDENCY_FOLDERS, Conversion, DocmuxError, Globs
from docmux_rst.ids import label_id
from docmux_rst.project import SphinxProject

_RULE = r"(?:={2,}|-{2,}|~{2,}|[!-/:-@\[-`{-~]{3,})[ \t]*+$"
_TITLE = re.compile(rf"^(?!\.\. |{_RULE})[ \t]*+(\S.*+)\n{_RULE}", re.M)
_MARKDOWN_TITLE = re.compile(r"^# +(.+)", re.M)
_LABEL = re.compile(r"\.\. _`?([^\n`]{1,300}?)`?:[ \t]*$|:name: +(\S.*)", re.M)
# Other labels, and directives with no text, may stand between a label and its title.
_UP_TO_TITLE = re.compile(rf"(?>(?:\n(?:\.\. .*+|[ \t]*+$|{_RULE})){{0,20}})\n", re.M)


@dataclass(frozen=True, slots=True)
class Destination:
    """Where a link leads: a page, or a label in one."""

    path: str
    title: str = ""
    """As it is written, markup included."""
    label: str = ""


class Pages:
    """The other pages, as seen from the one being converted. Each that is looked up becomes a dependency of it."""

    def __init__(self, conversion: Conversion, project: SphinxProject) -> None:
        self._conversion = conversion
        self._project = project
        self._folder = posixpath.dirname(conversion.path)
        path = conversion.path
        own = ".rst.txt" if path.endswith(".rst.txt") else posixpath.splitext(path)[1]
        self._suffixes = list(dict.fromkeys([own, ".rst", ".rest"]))

    def locate(self, name: str, folder: str | None = None) -> str:
        """The path from the root of a file that the page names."""
        if name.startswith("/"):
            folder = self._project.folder
        return posixpath.normpath(
            posixpath.join(self._folder if folder is None else folder, name.lstrip("/"))
        )

    def relative(self, path: str) -> str:
        # Without the slashes, `relpath` would consult the working folder.
        return posixpath.relpath("/" + path, "/" + self._folder)

    def href(self, destination: Destination) -> str:
        return quote(self.relative(destination.path)) + (
            f"#{label_id(destination.label)}" if destination.label else ""
        )

    def page(self, name: str) -> Destination | None:
        """The page that `:doc:` or a toctree names, with or without its suffix."""
        # A built site keeps `page.rst` as `page.rst.txt`.
        for suffix in [*self._suffixes, ".md", ".ipynb", "", ".txt"]:
            path = self.locate(name + suffix)
            if self._conversion.exists(path):
                with suppress(DocmuxError):
                    return Destination(path, self._title(path))
        return None

    def matching(self, pattern: str) -> list[Destination]:
        """The other pages that a toctree's glob names."""
        stem = self.locate(pattern)
        with suppress(DocmuxError):
            # A folder's stamp changes when a page is added to it.
            self._conversion.depend(posixpath.dirname(re.split(r"[*?\[]", stem)[0]))
            paths = self._walk([stem + suffix for suffix in [*self._suffixes, ".md"]])
            others = (self.page(self.relative(path)) for path in paths if path != self._conversion.path)
            return [destination for destination in others if destination]
        return []

    def label(self, name: str) -> Destination | None:
        key = ("rst labels", self._conversion.root.real, self._project.folder, *self._suffixes)
        if key not in self._conversion.memo:
            self._conversion.memo[key] = self._scan()
        destination: Destination | None = self._conversion.memo[key].get(_normal(name))
        if destination:
            self._conversion.depend(destination.path)
        return destination

    def _title(self, path: str) -> str:
        key = ("rst title", self._conversion.root.real, path)
        if key not in self._conversion.memo:
            pattern = _MARKDOWN_TITLE if path.endswith(".md") else _TITLE
            found = pattern.search(self._conversion.root.read_text(path))
            self._conversion.memo[key] = found[1].strip() if found else PurePosixPath(path).stem
        return str(self._conversion.memo[key])

    def _walk(self, patterns: list[str]) -> list[str]:
        # Some projects keep their pages in `doc/build`.
        skipped = (DEPENDENCY_FOLDERS | {"_build"}) - set(self._folder.split("/"))
        return sorted(self._conversion.root.walk(Globs(patterns, (), skipped)).stamps)

    def _scan(self) -> dict[str, Destination]:
        labels: dict[str, Destination] = {}
        titles: dict[str, Destination] = {}
        everything = posixpath.join(glob.escape(self._project.folder), "**/*")
        titles_are_labels = "sphinx.ext.autosectionlabel" in self._project.setting("extensions", [""])
        for path in self._walk([everything + suffix for suffix in self._suffixes]):
            try:
                text = self._conversion.root.read_text(path)
            except DocmuxError:
                continue  # It is reported when it is converted.
            for label in _LABEL.finditer(text):
                gap = _UP_TO_TITLE.match(text, label.end())
                title = _TITLE.match(text, gap.end()) if gap else None
                name = _normal(label[1] or label[2])
                labels.setdefault(name, Destination(path, title[1].strip() if title else "", name))
            if titles_are_labels:
                prefix = self._prefix(path)
                for each in _TITLE.findall(text):
                    name = each.replace("`", "")
                    titles.setdefault(_normal(prefix + name), Destination(path, each.strip(), name))
        return titles | labels

    def _prefix(self, path: str) -> str:
        """What autosectionlabel puts before the titles of a page."""
        if not self._project.setting("autosectionlabel_prefix_document", False):
            return ""
        return posixpath.splitext(path.removeprefix(self._project.folder).lstrip("/"))[0] + ":"


def _normal(name: str) -> str:
    return " ".join(name.lower().split())
