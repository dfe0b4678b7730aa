"""A project's own source files, and the names of packages that they use."""

import codecs
import logging
import os
import re
from collections.abc import Iterable, Sequence

from docmux import DocmuxError, Language, Root, Use, clip, source_files
from docmux_changes.model import Line

CODE_BYTES = 100

_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WORD = re.compile(rb"\w+")


class ProjectFiles:
    def __init__(self, root: Root, language: Language, top: str, excluded: Sequence[str]) -> None:
        """Paths are given from the folder `top`. The folders in `excluded` are not read."""
        self.problems: list[str] = []
        self._files: dict[str, bytes] = {}
        self._uses: dict[str, list[Use]] = {}
        self._lines: dict[str, list[str]] = {}
        for path in sorted(source_files(root, language)):
            place = os.path.join(root.real, *path.split("/"))
            if not any(place.startswith(os.path.join(each, "")) for each in excluded):
                try:
                    self._files[os.path.relpath(place, top).replace(os.sep, "/")] = root.read_bytes(path)
                except DocmuxError as error:
                    self.problems.append(f"Not read: {error}.")
        self._uses_in = language.rules.uses(self._files)

    def mentioning(self, modules: Iterable[str], words: Iterable[str] = ()) -> list[str]:
        """The files that have one of these modules' names, or one of these words. No other is worth parsing."""
        starts = [(each if "/" in each else each.partition(".")[0]).encode() for each in modules]
        wanted = {each.encode() for each in words}
        return [
            path
            for path, data in self._files.items()
            if data.startswith(_UTF_16)
            or any(each in data for each in starts)
            or (wanted and not wanted.isdisjoint(_WORD.findall(data)))
        ]

    def uses(self, path: str) -> list[Use]:
        """A failure becomes a problem, so that it costs no other file."""
        if path not in self._uses:
            self._uses[path] = []
            try:
                self._uses[path] = list(self._uses_in(path))
            except (DocmuxError, RecursionError) as error:
                self.problems.append(f"Not read: {path}: {str(error).removeprefix(f'{path}: ')}.")
            except Exception as error:
                logging.getLogger("docmux").exception("finding the uses in %s failed", path)
                cause = f"it failed with {type(error).__name__}; the log has the details"
                self.problems.append(f"Not read: {path}: {cause}.")
        return self._uses[path]

    def code(self, path: str, number: int) -> str:
        if path not in self._lines:
            data = self._files[path]
            text = data.decode("utf-16" if data.startswith(_UTF_16) else "utf-8-sig", "replace")
            self._lines[path] = re.split(r"\r\n?|\n", text)
        return "".join(self._lines[path][number - 1 : number])

    def line(self, path: str, number: int) -> Line:
        return Line(path, number, clip(" ".join(self.code(path, number).split()), CODE_BYTES))
