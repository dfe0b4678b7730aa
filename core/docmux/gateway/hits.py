"""What `search_all` says."""

import textwrap

from docmux.library.library import LiveLibrary
from docmux.paging import clip
from docmux.ranking.results import Hit, Results
from docmux.sources.uris import Uri

# The answer is nearly always in the first few, so they get the room to show it.
SNIPPET_SIZES = (400, 280, 220)
LATER_SNIPPET_SIZE = 130
WHOLE_SIZE = 1_100
"""A first hit this short is shown whole, which saves a read."""
TRY_ALSO = "If these miss, search again with `also`: the manual's likely heading, and the likely API name."


def citation(library: LiveLibrary, uri: Uri, first: int, last: int) -> str:
    lines = f" (lines {first}-{last})" if first else ""
    version = library.version_at(uri)
    if version and version != "latest":
        version = f"version {version}"
    return f"{uri}{lines} [{version}]" if version else f"{uri}{lines}"


def snippet_size(hit: Hit, number: int) -> int:
    if number == 1 and hit.whole and len(hit.passage.text.encode()) <= WHOLE_SIZE:
        return WHOLE_SIZE
    return SNIPPET_SIZES[number - 1] if number <= len(SNIPPET_SIZES) else LATER_SNIPPET_SIZE


def heading_lines(library: LiveLibrary, hit: Hit, number: int) -> tuple[str, str]:
    passage = hit.passage
    return (
        f"{number}. {citation(library, hit.uri, passage.first_line, passage.last_line)}",
        f"   {clip(' > '.join(passage.trail), 300)}",
    )


def no_hits(query: str, results: Results, also: str = "`also`", listing: str = "list_sources") -> str:
    """One line, which also says what is absent. A terminal has other names for `also` and `listing`."""
    cure = "without the quotes" if '"' in query else f"other words in {also}"
    advice = f"Try {cure}, or browse a source's contents with {listing}."
    return " ".join([f"No results for {clip(query, 200)!r}.", *results.misses, advice])


def render_hits(library: LiveLibrary, results: Results) -> list[str]:
    return [
        "\n".join([*heading_lines(library, hit, number), textwrap.indent(_text(hit, number), "   ")]).rstrip()
        for number, hit in enumerate(results.hits, 1)
    ]


def _text(hit: Hit, number: int) -> str:
    passage, size = hit.passage, snippet_size(hit, number)
    if size == WHOLE_SIZE and hit.has_code:
        # Code means little without its lines.
        return "\n".join(line.rstrip() for line in passage.text.splitlines() if line.strip())
    return hit.excerpt(size)
