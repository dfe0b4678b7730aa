"""mdBook's `{{#...}}` directives."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace

from docmux import DocmuxError, Document, Expansion, OutsideRootError, Root

ROOTS_CURE = "name its folder in the source's `include_roots`, or in MDBOOK_INCLUDE_ROOTS for `docmux mdbook`"

_DIRECTIVE = re.compile(
    r"\\(?P<escaped>\{\{#.{0,500}\}\})|\{\{\s*+#(?P<name>\w++)\s+(?P<rest>[^}]{1,2000}+)\}\}"
)
_ANCHOR = re.compile(r"ANCHOR(_END)?:\s*([\w-]+)")
_NUMBER = re.compile(r"\+?[0-9]{1,18}")
_READERS = ("include", "rustdoc_include", "playground", "playpen")


class Chapter(Expansion):
    """One chapter with its directives carried out. Paths are relative to the root."""

    def __init__(self, root: Root, path: str) -> None:
        super().__init__(path)
        self.stamps: dict[str, str] = {}
        """Every file that it depends on, the missing ones too, each stamped before it was read."""
        self._root = root
        self._title = ""
        self._files: dict[str, list[str]] = {}
        self._anchors: dict[str, dict[str, list[slice]]] = {}

    def load(self) -> Document:
        document = self.document(self._read(self.path))
        return replace(document, title=self._title)

    def directives(self, text: str) -> Iterable[re.Match[str]]:
        return _DIRECTIVE.finditer(text) if "{{" in text else ()

    def carry_out(self, directive: re.Match[str], path: str) -> str | None:
        if directive["escaped"]:
            return directive["escaped"]
        name, arguments = directive["name"], directive["rest"].split()
        if name == "title":
            self._title = " ".join(arguments)
            return ""
        if name not in _READERS or not arguments:
            return None
        folder = posixpath.dirname(path)
        if name.startswith("play"):
            target = posixpath.normpath(posixpath.join(folder, arguments[0]))
            fence = f"```{','.join(['rust', *arguments[1:]])}"
            return self.include(target, fence, lambda: "\n".join([fence, *self._lines(target), "```", ""]))
        file, _, wanted = arguments[0].partition(":")
        target = posixpath.normpath(posixpath.join(folder, file))
        part = f"{name} {wanted}" if wanted else ""
        return self.include(
            target, part, lambda: "\n".join(self._choose(self._lines(target), name, wanted, target))
        )

    def _read(self, path: str) -> str:
        self.stamps.setdefault(path, self._root.stamp(path))
        return read_in_book(self._root, path)

    def _lines(self, path: str) -> list[str]:
        if path not in self._files:
            self._files[path] = self._read(path).removesuffix("\n").split("\n")
        return self._files[path]

    def _choose(self, lines: list[str], directive: str, wanted: str, path: str) -> list[str]:
        """The lines that `wanted` names: an anchor, or `N`, `N:`, `:M` or `N:M`, counting from 1."""
        first, *rest = wanted.split(":")
        if first and not _NUMBER.fullmatch(first):
            return self._anchored(lines, first, path, repeats=directive == "rustdoc_include")
        start = max(int(first or 1) - 1, 0)
        if not rest:
            return lines[start : start + 1] if first else lines
        return lines[start : int(rest[0]) if _NUMBER.fullmatch(rest[0]) else None]

    def _anchored(self, lines: list[str], anchor: str, path: str, repeats: bool) -> list[str]:
        if path not in self._anchors:
            self._anchors[path] = _find_anchors(lines)
        stretches = self._anchors[path].get(anchor, [])
        if not stretches:
            self.report(f"{path} has no anchor {anchor!r}, so nothing is included from it")
        chosen = stretches if repeats else stretches[:1]
        return [line for stretch in chosen for line in lines[stretch] if not _ANCHOR.search(line)]


def read_in_book(root: Root, path: str) -> str:
    """A file's text. mdBook itself reads anywhere, so the error for one outside says how to allow it."""
    try:
        return root.read_text(path)
    except OutsideRootError:
        raise DocmuxError(f"{path}: leads outside the book's folder; {ROOTS_CURE}") from None


def _find_anchors(lines: list[str]) -> dict[str, list[slice]]:
    """The stretches of lines that each anchor marks. One that is not closed runs to the end."""
    anchors: dict[str, list[slice]] = {}
    for number, mark in enumerate(map(_ANCHOR.search, lines)):
        if mark:
            stretches = anchors.setdefault(mark[2], [])
            is_open = stretches and stretches[-1].stop is None
            if mark[1] and is_open:
                stretches[-1] = slice(stretches[-1].start, number)
            elif not (mark[1] or is_open):
                stretches.append(slice(number, None))
    return anchors
