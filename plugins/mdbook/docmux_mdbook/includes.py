"""mdBook's `{{#...}}` directives."""

import posixpath
import re
from array import array
from collections.abc import Iterator
from itertools import repeat

from docmux import MAX_FILE_BYTES, DocmuxError, Document, Root

MAX_DEPTH = 10

_DIRECTIVE = re.compile(
    r"\\(?P<escaped>\{\{#.{0,500}\}\})|\{\{\s*+#(?P<name>\w++)\s+(?P<rest>[^}]{1,2000}+)\}\}"
)
_ANCHOR = re.compile(r"ANCHOR(_END)?:\s*([\w-]+)")
_NUMBER = re.compile(r"\+?[0-9]{1,18}")
_READERS = ("include", "rustdoc_include", "playground", "playpen")

Chain = tuple[tuple[str, str], ...]


class TooLargeError(DocmuxError):
    """Unlike a broken include, this costs the whole chapter."""


class Expansion:
    """One chapter with its directives carried out. Paths are relative to the root."""

    def __init__(self, root: Root, path: str) -> None:
        self.stamps: dict[str, str] = {}
        """Every file that it depends on, the missing ones too, each stamped before it was read."""
        self._root = root
        self._path = path
        self._title = ""
        self._problems: dict[str, None] = {}
        self._files: dict[str, list[str]] = {}
        self._anchors: dict[str, dict[str, list[slice]]] = {}
        # Without this, includes that each name the next many times would take exponential time.
        self._done: dict[tuple[str, str, int], str] = {}

    def document(self) -> Document:
        text = self._read(self._path)
        if "{{" not in text:
            return Document(text)
        pieces = []
        numbers = array("I", [1])
        line = 1
        for written, shown in self._pieces(text, self._path, ((self._path, "include "),)):
            pieces.append(shown)
            breaks = shown.count("\n")
            numbers.extend(range(line + 1, line + 1 + breaks) if shown is written else repeat(line, breaks))
            line += written.count("\n")
        return Document("".join(pieces), self._title, line_numbers=numbers, problems=list(self._problems))

    def _read(self, path: str) -> str:
        self.stamps.setdefault(path, self._root.stamp(path))
        return self._root.read_text(path)

    def _pieces(self, text: str, path: str, chain: Chain) -> Iterator[tuple[str, str]]:
        """Each stretch of `text` as written, and as shown."""
        position, size = 0, len(text.encode())
        for directive in _DIRECTIVE.finditer(text):
            plain = text[position : directive.start()]
            yield plain, plain
            written = directive[0]
            try:
                shown = self._carry_out(directive, path, chain)
            except TooLargeError:
                raise
            except DocmuxError as error:
                self._problems[f"{' '.join(written.split())} is left as written: {error}"] = None
                shown = None
            size += len((shown or "").encode())
            if size > MAX_FILE_BYTES:
                raise TooLargeError(f"{self._path}: is over the limit of 50 MiB with its includes; split it")
            yield written, written if shown is None else shown
            position = directive.end()
        plain = text[position:]
        yield plain, plain

    def _carry_out(self, directive: re.Match[str], path: str, chain: Chain) -> str | None:
        if directive["escaped"]:
            return directive["escaped"]
        name, arguments = directive["name"], directive["rest"].split()
        if name == "title":
            self._title = " ".join(arguments)
            return ""
        if name not in _READERS or not arguments:
            return None
        playground = name.startswith("play")
        file, _, lines = (
            (arguments[0], "", ",".join(["rust", *arguments[1:]]))
            if playground
            else arguments[0].partition(":")
        )
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), file))
        step = (target, f"{name} {lines}")
        if step in chain:
            raise DocmuxError("it includes itself; break the circle")
        if len(chain) > MAX_DEPTH:
            raise DocmuxError(f"includes are nested over {MAX_DEPTH} deep; flatten them")
        key = (*step, len(chain))
        if key not in self._done:
            if target not in self._files:
                self._files[target] = self._read(target).removesuffix("\n").split("\n")
            whole = self._files[target]
            chosen = (
                [f"```{lines}", *whole, "```", ""] if playground else self._choose(whole, name, lines, target)
            )
            pieces = self._pieces("\n".join(chosen), target, (*chain, step))
            self._done[key] = "".join(shown for _, shown in pieces)
        return self._done[key]

    def _choose(self, lines: list[str], directive: str, wanted: str, path: str) -> list[str]:
        """`wanted` is an anchor, or `N`, `N:`, `:M` or `N:M`, counting from 1."""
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
            self._problems[f"{path} has no anchor {anchor!r}, so nothing is included from it"] = None
        chosen = stretches if repeats else stretches[:1]
        return [line for stretch in chosen for line in lines[stretch] if not _ANCHOR.search(line)]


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
