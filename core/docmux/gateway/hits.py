"""What `search_all` says."""

import textwrap

from docmux.paging import clip
from docmux.ranking.results import Hit, Results
from docmux.sources.uris import Uri

# The answer is nearly always in the first few, so they get the room to show it.
SNIPPET_SIZES = (400, 280, 220)
LATER_SNIPPET_SIZE = 130
WHOLE_SIZE = 1_100
"""A first hit this short is shown whole, which saves a read."""
TRY_ALSO = "If these miss, search again with `also`: the manual's likely heading, and the likely API name."


def citation(uri: Uri, first: int, last: int, version: str) -> str:
    lines = f" (lines {first}-{last})" if first and uri.fragment != f"L{first}-L{last}" else ""
    if version and version != "latest":
        version = f"version {version}"
    return f"{uri}{lines} [{version}]" if version else f"{uri}{lines}"


def snippet_size(hit: Hit, number: int) -> int:
    if number == 1 and hit.whole and len(hit.passage.text.encode()) <= WHOLE_SIZE:
        return WHOLE_SIZE
    return SNIPPET_SIZES[number - 1] if number <= len(SNIPPET_SIZES) else LATER_SNIPPET_SIZE


def hit_lines(hit: Hit, number: int) -> tuple[str, str, str]:
    """Its citation, the headings that lead to it, and its text. A card has its name in its signature."""
    passage = hit.passage
    return (
        f"{number}. {citation(hit.uri, passage.first_line, passage.last_line, hit.version)}",
        "" if hit.card else f"   {clip(' > '.join(passage.trail), 300)}",
        textwrap.indent(text_of(hit, number), "   "),
    )


def no_hits(query: str, results: Results, also: str = "`also`", listing: str = "list_sources") -> str:
    """One line, which also says what is absent. A terminal has other names for `also` and `listing`."""
    if results.is_settled:
        return " ".join(results.misses)
    cure = "without the quotes" if '"' in query else f"other words in {also}"
    advice = f"Try {cure}, or browse a source's contents with {listing}."
    return " ".join([f"No results for {clip(query, 200)!r}.", *results.misses, advice])


def render_hits(results: Results) -> list[str]:
    return [
        "\n".join(filter(None, hit_lines(hit, number))).rstrip() for number, hit in enumerate(results.hits, 1)
    ]


def text_of(hit: Hit, number: int) -> str:
    if hit.card:
        return hit.card
    passage, size = hit.passage, snippet_size(hit, number)
    if size == WHOLE_SIZE and hit.has_code:
        # Code means little without its lines.
        return "\n".join(line.rstrip() for line in passage.text.splitlines() if line.strip())
    return hit.matcher.sentences(passage.text, size, " ".join(passage.trail), hit.defines)
