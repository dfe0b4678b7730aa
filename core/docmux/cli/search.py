"""`docmux search` and `docmux read`: the agent's tools, for a person at a terminal."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from docmux.cli.building import build
from docmux.cli.options import config_option, open_gateway
from docmux.cli.sync import fetch_missing
from docmux.cli.terminal import harmless, say
from docmux.errors import DocmuxError, log
from docmux.gateway.contents import contents_page
from docmux.gateway.hits import citation, hit_lines, no_hits, text_of
from docmux.gateway.listing import NO_SOURCES
from docmux.gateway.tools import MAX_ALSO
from docmux.library.code import ViewName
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
    library.is_patient = True
    with diverted_stdout():
        # A package is indexed only if the query needs it.
        build(library, [each for each in library.scopes(source) if not each.tracker.mount.may_have_members])
        results = gateway.search(query, also, source, limit)
    if as_json:
        say(_as_json(query, results))
        return
    for line in results.remarks:
        say(line)
    if not results.hits:
        say(no_hits(query, results, "--also", "`docmux read SOURCE://`"))
    for number, hit in enumerate(results.hits, 1):
        click.echo(_highlighted(hit, number))


@click.command()
@click.argument("uri", metavar="URI_OR_NAME")
@config_option
@click.option(
    "--view",
    type=click.Choice(["docs", "code"]),
    default="docs",
    help="code is the definition as it is written.",
)
def read(uri: str, config: Path | None, view: ViewName) -> None:
    """Print a document, section or symbol, whole; or the contents of a source that has no page at its top."""
    gateway = open_gateway(config)
    library = gateway.library
    fetch_missing(gateway)
    library.is_patient = True
    with diverted_stdout():
        top = library.top_at(uri)
        if top and (top.member or not top.inventory().addresses.find("")):
            build(library, library.scopes(top.label))
            text = contents_page(library, top.label, budget=sys.maxsize) + "\n"
        else:
            excerpt = library.read(uri, view=view)
            text = excerpt.text
            if excerpt.file:
                lines = excerpt.lines(0, len(text))
                log.info("%s in %s", citation(excerpt.uri, *lines, excerpt.version), excerpt.file)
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
            "snippet": text_of(hit, number),
        }
        for number, hit in enumerate(results.hits, 1)
    ]
    notes = results.misses + results.notes
    return to_json({"query": query, "corrections": results.corrections, "notes": notes, "hits": hits})


def _highlighted(hit: Hit, number: int) -> str:
    cited, trail, text = hit_lines(hit, number)
    marked = "".join(
        click.style(harmless(piece), fg="yellow", bold=True) if is_match else harmless(piece)
        for piece, is_match in hit.matcher.marked(text).pieces()
    )
    cited = click.style(harmless(cited), fg="cyan")
    trail = click.style(harmless(trail), bold=True) if trail else ""
    return "\n".join(filter(None, [cited, trail, marked])).rstrip()
