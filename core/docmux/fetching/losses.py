"""Refusing a refresh that would lose much of a copy, as when a site is down but says that all is well."""

from collections.abc import Collection
from pathlib import Path

from docmux.errors import DocmuxError
from docmux.fetching.draft import Draft
from docmux.names import counted

MAX_LOST_SHARE = 0.5
SHRUNK = 0.2
"""A page that is cut to less than this share of its size counts as lost."""
SMALL_BYTES = 500
"""A page smaller than this has too little to tell by."""


def check_losses(root: Path, paths: Collection[str], draft: Draft) -> None:
    """Raise if the draft lacks much of the last copy, `paths` under `root`. A page that only moved is no loss."""

    def pages_among(files: Collection[str]) -> set[str]:
        return {path for path in files if (format := draft.formats.of(path)) and format.prose} or set(files)

    def has_shrunk(path: str) -> bool:
        size = (root / path).stat().st_size
        return size > SMALL_BYTES and (draft.root / path).stat().st_size < SHRUNK * size

    before, after = pages_among(paths), pages_among(draft.paths)
    lost = len(before) - len(after) + sum(map(has_shrunk, before & after))
    if lost > MAX_LOST_SHARE * len(before):
        cause = f" ({draft.problems[0]})" if draft.problems else ""
        raise DocmuxError(
            f"it would lose {lost:,} of its {counted(len(before), 'page')}{cause}; "
            "try again later, or accept that with `docmux sync --force`"
        )
