"""What `search_all` says."""

from docmux.library.library import Library
from docmux.paging import clip
from docmux.search.engine import Hit, Results
from docmux.search.matcher import Snippet
from docmux.sources.uris import Uri

# The answer is nearly always in the first few, so they get the room to show it.
SNIPPET_SIZES = (400, 280, 220)
LATER_SNIPPET_SIZE = 130


def citation(library: Library, uri: Uri, first: int, last: int) -> str:
    version = library.select(uri.source)[0].version
    lines = f" (lines {first}-{last})" if first else ""
    return f"{uri}{lines}" + (f" [version {version}]" if version else "")


def snippet_of(hit: Hit, number: int) -> Snippet:
    return hit.snippet(SNIPPET_SIZES[number - 1] if number <= len(SNIPPET_SIZES) else LATER_SNIPPET_SIZE)


def heading_lines(library: Library, hit: Hit, number: int) -> tuple[str, str]:
    passage = hit.passage
    return (
        f"{number}. {citation(library, hit.uri, passage.first_line, passage.last_line)}",
        f"   {clip(' > '.join(passage.trail), 300)}",
    )


def no_hits(query: str) -> str:
    cure = "without the quotes" if '"' in query else "other words"
    return (
        f"No results for {clip(query, 200)!r}. Try {cure}, or browse a source's contents with list_sources."
    )


def render_hits(library: Library, query: str, results: Results) -> list[str]:
    """A text for each hit, or one that says there are none."""
    return [
        "\n".join([*heading_lines(library, hit, number), f"   {snippet_of(hit, number).text}"]).rstrip()
        for number, hit in enumerate(results.hits, 1)
    ] or [no_hits(query)]
