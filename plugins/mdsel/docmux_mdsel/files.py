"""Opening what the `files` argument names."""

import os
from collections.abc import Sequence
from contextlib import suppress

from docmux import (
    DocmuxError,
    Library,
    Outline,
    OutsideRootError,
    Root,
    Uri,
    is_markdown,
)

Opened = tuple[str, Outline]
"""A file's name and content."""


def open_in_gateway(library: Library, name: str, source: str) -> Opened:
    if Uri.parse(name):
        mount, uri = library.locate(name)
        path = mount.path_of(uri.address)
        return path, mount.outline(path)
    mounts = [mount for mount in library.select(source, "mdsel") if mount.root]
    holders = [mount for mount in mounts if mount.root and _holds(mount.root, name)]
    if len(holders) > 1 and not os.path.isabs(name):
        raise DocmuxError(
            f"several sources have it; pass `source` as one of: {', '.join(m.name for m in holders)}"
        )
    roots = [mount.root for mount in holders[:1] or mounts if mount.root]
    return _open(
        roots, [name], "is not under an mdsel source; pass a document's URI, or add its folder as one"
    )


def open_under(roots: Sequence[Root], name: str) -> Opened:
    """A file for the stand-in, where a relative path starts at the working folder, or else at a root."""
    paths = [os.path.abspath(os.path.expanduser(name)), name]
    return _open(roots, paths, "is outside the roots; start the server with --root for its folder")


def _holds(root: Root, path: str) -> bool:
    with suppress(DocmuxError):
        return os.path.exists(root.resolve(path))
    return False


def _open(roots: Sequence[Root], paths: list[str], refusal: str) -> Opened:
    inside = False
    for path in paths:
        for root in roots:
            with suppress(OutsideRootError):
                real = root.resolve(path)
                inside = True
                if not (is_markdown(path) and is_markdown(real.name)):
                    raise DocmuxError("is not a Markdown file; name a .md, .markdown or .mdx file")
                if os.path.exists(real):
                    return path, Outline(root.read_text(os.path.relpath(real, root.real)))
    raise DocmuxError("no such file; check the path" if inside else refusal)
