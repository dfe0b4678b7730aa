"""`docmux search` and `docmux read`: the agent's tools, for a person at a terminal."""

import math
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from docmux.cli.building import build
from docmux.cli.options import config_option, open_gateway
from docmux.cli.sync import fetch_missing
from docmux.cli.terminal import harmless, say
from docmux.errors import DocmuxError
from docmux.gateway.contents import contents_page
from docmux.gateway.hits import heading_lines, no_hits, snippet_size
from docmux.gateway.listing import NO_SOURCES
from docmux.gateway.tools import MAX_ALSO
from docmux.library.library import LiveLibrary
from docmux.paging import to_json
from docmux.ranking.results import Hit, Results
from docmux.streams import diverted_stdout


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True, metavar="QUERY...")
@config_option
@click.option("--also", multiple=True, metavar="TEXT", help="Another wording of the same need; up to four.")
@click.option(
    "--source",
    default="",
    metavar="NAMES",
    help="Only these sources, packages or SOURCE/FOLDER, with commas.",
)
@click.option("--limit", type=click.IntRange(1, 50), help="How many hits.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def search(
    words: Sequence[str],
    config: Path | None,
    also: Sequence[str],
    source: str,
    limit: int | None,
    as_json: bool,
) -> None:
    """Search the sources."""
    if len(also) > MAX_ALSO:
        raise click.UsageError(f"--also can be given {MAX_ALSO} times at most; keep the likeliest wordings")
    gateway = open_gateway(config)
    library, query = gateway.library, " ".join(words)
    if not library.mounts:
        raise DocmuxError(NO_SOURCES)
    fetch_missing(gateway)
    with diverted_stdout():
        build(library, library.scopes(source))
        # The query may name a package that is indexed only now, and no client will time out.
        results = gateway.search(query, also, source, limit, wait_seconds=math.inf)
    if as_json:
        say(_as_json(query, results))
        return
    for line in results.remarks:
        say(line)
    if not results.hits:
        say(no_hits(query, results, "--also", "`docmux read SOURCE://`"))
    for number, hit in enumerate(results.hits, 1):
        click.echo(_highlighted(library, hit, number))


@click.command()
@click.argument("uri")
@config_option
def read(uri: str, config: Path | None) -> None:
    """Print a document or section, whole; or the contents of a source that has no page at its top."""
    gateway = open_gateway(config)
    library = gateway.library
    fetch_missing(gateway)
    with diverted_stdout():
        mount, parsed = library.locate(uri)
        is_top = parsed.address.strip("/") == mount.prefix.strip("/")
        if is_top and (mount.member or not mount.inventory().addresses.find(parsed.address)):
            build(library, library.scopes(mount.label))
            text = contents_page(library, mount.label, budget=sys.maxsize) + "\n"
        else:
            text = library.read(uri).text
    say(text, end="")


def _as_json(query: str, results: Results) -> str:
    hits = [
        {
            "uri": str(hit.uri),
            "source": hit.uri.source,
            "path": hit.path,
            "lines": [hit.passage.first_line, hit.passage.last_line] if hit.passage.first_line else [],
            "headings": hit.passage.trail,
            "score": round(hit.score, 3),
            "snippet": hit.snippet(snippet_size(hit, number)).text,
        }
        for number, hit in enumerate(results.hits, 1)
    ]
    notes = results.misses + results.notes
    return to_json({"query": query, "corrections": results.corrections, "notes": notes, "hits": hits})


def _highlighted(library: LiveLibrary, hit: Hit, number: int) -> str:
    citation, trail = map(harmless, heading_lines(library, hit, number))
    snippet = "".join(
        click.style(harmless(piece), fg="yellow", bold=True) if marked else harmless(piece)
        for piece, marked in hit.snippet(snippet_size(hit, number)).pieces()
    )
    return f"{click.style(citation, fg='cyan')}\n{click.style(trail, bold=True)}\n   {snippet}".rstrip()
