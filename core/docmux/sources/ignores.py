"""What the `.gitignore` files of a folder, and of those above it in the source, leave out."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

GITIGNORE = ".gitignore"
MAX_BYTES = 2**20


@dataclass(frozen=True)
class Ignores:
    rules: tuple[tuple[str, "GitIgnoreSpec"], ...] = ()
    """Each file's folder and patterns, the innermost first, as that one wins."""

    def plus(self, file: os.DirEntry[str], prefix: str) -> "Ignores":
        """These rules and those of `file`, the `.gitignore` of the folder `prefix`."""
        from pathspec import GitIgnoreSpec

        # Git does not follow a `.gitignore` that is a link either.
        with suppress(OSError):
            if file.is_file(follow_symlinks=False) and file.stat().st_size <= MAX_BYTES:
                lines = Path(file).read_text(encoding="utf-8-sig", errors="replace").split("\n")
                return Ignores(((prefix, GitIgnoreSpec.from_lines(filter(_is_valid, lines))), *self.rules))
        return self

    def names(self, path: str) -> bool:
        """Whether `path` is ignored. A folder's ends in `/`."""
        for prefix, patterns in self.rules:
            verdict = patterns.check_file(path.removeprefix(prefix)).include
            if verdict is not None:
                return verdict
        return False


def _is_valid(line: str) -> bool:
    """Whether a pattern can be read. Git passes over a bad one, where the library would refuse the whole file."""
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([line])
    except Exception:
        return False
    return True
