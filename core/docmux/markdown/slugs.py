"""The fragment that docmux makes of a heading, and those that site generators make."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

MAX_FRAGMENT = 300

_NOT_IN_SLUG = re.compile(r"[^\w\s-]")
_NOT_ON_GITHUB = re.compile(r"[^\w -]")
_VITEPRESS_BREAKS = re.compile(r"""[\s~`!@#$%^&*()\-_+=\[\]{}|\\;:"'“”‘’<>,.?/]+""")
_ACCENTS = re.compile("[\u0300-\u036f]")


def slug(heading: str) -> str:
    text = unicodedata.normalize("NFC", heading[:MAX_FRAGMENT]).lower()
    kept = _NOT_IN_SLUG.sub("" if text.isascii() else _keep_sign, text)
    return "-".join(kept.split()).strip("-_") or "section"


def letters(text: str) -> str:
    """What is left when case, accents and punctuation are set aside."""
    return re.sub(r"[\s_-]", "", _NOT_IN_SLUG.sub(_keep_sign, _without_accents(text).casefold()))


def _keep_sign(found: re.Match[str]) -> str:
    # Vowel signs are part of a letter, though `\w` does not think so; emoji variation selectors are not.
    return found[0] if unicodedata.category(found[0]) in ("Mn", "Mc") and found[0] < "\ufe00" else ""


def _without_accents(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def _github(heading: str) -> str:
    def keep_mark(found: re.Match[str]) -> str:
        return found[0] if unicodedata.category(found[0]).startswith("M") else ""

    return _NOT_ON_GITHUB.sub(keep_mark, heading.lower()).replace(" ", "-")


def _mdbook(heading: str) -> str:
    return re.sub(r"\s", "-", _NOT_IN_SLUG.sub("", heading.lower()))


def _python_markdown(heading: str) -> str:
    text = unicodedata.normalize("NFKD", heading).encode("ascii", "ignore").decode()
    return re.sub(r"[-\s]+", "-", _NOT_IN_SLUG.sub("", text).strip().lower())


def _vitepress(heading: str) -> str:
    text = _VITEPRESS_BREAKS.sub("-", _without_accents(heading)).strip("-").lower()
    return re.sub(r"^(?=[0-9])", "_", text)


@dataclass(frozen=True)
class Site:
    """How a site generator names the headings of a page."""

    slug: Callable[[str], str]
    joiner: str = "-"
    """What comes before the number of a repeat."""

    def names(self, headings: Iterable[str], reserved: Iterable[str] = ()) -> Iterator[str]:
        taken = set(reserved)
        repeats: dict[str, int] = {}
        for heading in headings:
            name = base = self.slug(heading.strip())
            while name in taken:
                repeats[base] = repeats.get(base, 0) + 1
                name = f"{base}{self.joiner}{repeats[base]}"
            taken.add(name)
            yield name


DOCMUX = Site(slug)
GITHUB = Site(_github)
"""Docusaurus and Hugo follow it."""
PYTHON_MARKDOWN = Site(_python_markdown, "_")
OTHER_SITES = (
    Site(_mdbook),
    PYTHON_MARKDOWN,
    Site(_vitepress),
    # Sphinx and mkdocstrings use an API entry's name as it is.
    Site(str),
)
