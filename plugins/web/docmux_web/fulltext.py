"""Splitting llms-full.txt into its pages. It has no fixed form, so these are the forms that generators write."""

import re
from dataclasses import dataclass
from itertools import pairwise

from docmux import parse_blocks

_FRONT_MATTER = re.compile(r"^---\n(?>(?:(?:[\w-]++:|[ \t]|- ).*+\n){1,40})---$", re.M)
_ADDRESS_KEY = re.compile(
    r"""^(?:url|source_url|source):\s*+(?:[>|]-?\s++)?['"]?((?:https?:/)?/[^\s'"]*+)""", re.M
)
# The address follows the title, on its line or on the next.
_SOURCED_TITLE = re.compile(
    r"^(?:# .*+\n{1,2}+(?:Source|URL): *+<?|# [^\n(]*+\()((?:https?:/)?/[^\s<>()]*+)[>)]? *+$", re.M
)
_TITLE = re.compile(r"^# ++(.++)", re.M)


@dataclass(frozen=True)
class SplitPage:
    text: str
    link: str

    @property
    def slug(self) -> str:
        title = _TITLE.search(self.text)
        return "-".join(re.findall(r"\w+", title[1].lower() if title else "")) or "index"


def split_pages(text: str) -> list[SplitPage]:
    starts = _addressed(text) or _titled(text)
    edges = sorted({0, *starts, len(text)})
    pages = (SplitPage(_trimmed(text[at:end]), starts.get(at, "")) for at, end in pairwise(edges))
    return [page for page in pages if page.text.strip()]


def _addressed(text: str) -> dict[int, str]:
    """Where each page that gives its address starts. Fences are ignored, as one page may leave one open."""
    fronts = ((each.start(), _ADDRESS_KEY.search(each[0])) for each in _FRONT_MATTER.finditer(text))
    by_front = {at: address[1] for at, address in fronts if address}
    by_title = {each.start(): each[1] for each in _SOURCED_TITLE.finditer(text)}
    starts = max(by_front, by_title, key=len)
    # One that does not open the file is likelier to be an example.
    return starts if len(starts) > 1 or 0 in starts else {}


def _titled(text: str) -> dict[int, str]:
    offsets = [0, *(each.end() for each in re.finditer("\n", text))]
    return {offsets[block.start]: "" for block in parse_blocks(text.split("\n")) if block.level == 1}


def _trimmed(text: str) -> str:
    """A page, less the rule that parts it from the next."""
    return text.strip().removesuffix("\n\n---").rstrip() + "\n"
