"""Which of a repository's tags is a package's version."""

import re
from collections.abc import Sequence

from packaging.version import Version


def tag_for(name: str, version: str, tags: Sequence[str], folder: str = "") -> str | None:
    """`folder` is the package's, in a repository that holds several."""
    # A local build, such as `2.5.1+cpu`, has the guides of the release that it was built from.
    version = version.partition("+")[0]
    names = [name, name.rpartition("/")[2], *filter(None, [folder.rpartition("/")[2], folder])]
    spellings = ("[-_.]".join(map(re.escape, re.split(r"[-_.]", each))) for each in names)
    own = _versions(tags, rf"(?:releases?/)?(?:{'|'.join(spellings)})(?:[-_@/]|==)")
    # Where a package has tags of its own beside others' packages, the plain ones are not its versions.
    plain = {} if own and folder else _versions(tags, r"(?:(?:rel|releases?|version)[-_/.]?)?")
    for versions in (own, plain):
        exact = [tag for tag, text in versions.items() if text == version]
        if found := exact or [tag for tag, text in versions.items() if _is_same(text, version)]:
            return min(found)
    return None


def _versions(tags: Sequence[str], prefix: str) -> dict[str, str]:
    """The version in each tag that starts with `prefix`."""
    pattern = re.compile(rf"{prefix}(?:v[._]?)?([0-9].*)", re.I)
    found = {tag: match[1] for tag in tags if (match := pattern.fullmatch(tag))}
    return {tag: text if "." in text else re.sub(r"[-_]", ".", text) for tag, text in found.items()}


def _is_same(one: str, other: str) -> bool:
    """As `1.2` is `1.2.0`, and `2.0rc1` is `2.0.0-rc.1`."""
    try:
        return Version(one) == Version(other)
    except ValueError:
        return False
