"""The ids that Sphinx gives, so that the fragments of a built site's addresses read the same sections here."""

import re

from docutils.nodes import make_id


class Ids:
    """Hands out a page's ids in the order of its text."""

    def __init__(self) -> None:
        self._taken = {""}
        self._count = 0

    def claim(self, name: str = "") -> str:
        """The id of a name. Where it is taken, or there is no name, the next of `id1`, `id2` and so on."""
        made = make_id(name)
        while made in self._taken:
            self._count += 1
            made = f"id{self._count}"
        self._taken.add(made)
        return made


def label_id(label: str) -> str:
    """The fragment of a label. Docutils would drop the letters of other scripts, and leading digits."""
    if label.isascii() and (made := make_id(label)):
        return made
    return "-".join(re.findall(r"\w+", label.lower()))


def object_id(*parts: str) -> str:
    """The fragment of an object. Unlike a label's, it keeps case, dots and underscores."""
    return re.sub(r"[^\w.]+", "-", "-".join(parts)).strip("-")
