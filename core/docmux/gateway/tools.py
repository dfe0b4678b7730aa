"""`list_sources`, `search_all` and `read_uri`."""

from dataclasses import replace
from functools import partial

from pydantic import Field

from docmux.gateway.contents import contents_page
from docmux.gateway.gateway import Gateway
from docmux.gateway.hits import TRY_ALSO, citation, no_hits, render_hits
from docmux.gateway.listing import NO_SOURCES
from docmux.inputs.models import Model, TextList
from docmux.library.code import ViewName
from docmux.library.indexing import Change
from docmux.offers.arguments import Offset, SourceNames
from docmux.offers.service import Service, Tool
from docmux.paging import MAX_REPLY_BYTES, REPLY_BYTES, clip, fit, next_line, page

BYTES_A_HIT = 640
MAX_ALSO = 4


class ListSources(Model):
    source: str = Field("", description="A source, a package or source/folder, to get its table of contents.")
    offset: Offset = 0


class SearchAll(Model):
    query: str = Field(
        description='A question, key words, exact names, or an error as it was printed. "Quote" a phrase to require it.'
    )
    also: TextList = Field(
        default_factory=list,
        max_length=MAX_ALSO,
        description="Up to 4 other wordings of the same need, ranked with query: the manual's likely heading, "
        'and the likely API or option name. For "stop a slow request": ["timeouts", "Client timeout"].',
    )
    source: SourceNames = Field(
        "", description="Sources, packages or source/folder, with commas. Default: all."
    )
    limit: int | None = Field(
        None, ge=1, le=50, description="Most hits, 1 to 50. Default 8 unless configured."
    )


class ReadUri(Model):
    uri: str = Field(
        description="source://document, with #fragment for one section; or a name, such as httpx.Client.stream."
    )
    offset: Offset = 0
    length: int | None = Field(
        None, ge=1, description="Most characters to return, up to 32000. Default: about 8000."
    )
    view: ViewName = Field(
        "docs", description="docs, the default; or code, for the definition as it is written."
    )


def list_sources(gateway: Gateway, call: ListSources) -> str:
    if not call.source.strip():
        return gateway.describe(call.offset)
    return contents_page(gateway.library, call.source, call.offset)


def search_all(gateway: Gateway, call: SearchAll) -> str:
    if not gateway.library.mounts:
        return NO_SOURCES
    results = gateway.search(call.query, call.also, call.source, call.limit)
    remarks = [clip("\n".join(results.remarks), 2_000)] if results.remarks else []
    hits = render_hits(results) or [no_hits(call.query, results)]
    advice = [TRY_ALSO] if results.hits and results.weak and not call.also else []

    def reply(count: int) -> str:
        lines = [*remarks, *hits[:count]]
        if count < len(hits):
            lines.append(f"[{len(hits) - count} more hits cut to fit the reply; narrow the query]")
        return "\n".join([*lines, *advice])

    budget = min(max(REPLY_BYTES, BYTES_A_HIT * len(hits)), MAX_REPLY_BYTES)
    return reply(fit(reply, len(hits), budget))


def read_uri(gateway: Gateway, call: ReadUri) -> str:
    library = gateway.library
    if top := library.top_at(call.uri):
        return contents_page(library, top.label, call.offset)
    excerpt = library.read(call.uri, view=call.view)
    file = f" in {excerpt.file}" if excerpt.file else ""

    def reply(text: str, more: int | None) -> str:
        lines = excerpt.lines(call.offset, call.offset + len(text))
        return f"{citation(excerpt.uri, *lines, excerpt.version)}{file}\n{text}{next_line(more)}"

    budget = library.budget(large=bool(call.length))
    return page(excerpt.text, call.offset, reply, length=call.length, budget=budget, breaks=excerpt.breaks)


def gateway_service(gateway: Gateway) -> Service:
    library, plugins = gateway.library, gateway.plugins
    tools = _tools(gateway)

    def renew_tools(change: Change) -> None:
        if change.kind == "sources":
            tools[:] = _tools(gateway)

    library.listeners.append(renew_tools)
    return Service(
        name=gateway.config.server.name,
        tools=tools,
        library=library,
        instructions=gateway.instructions,
        prompts=partial(plugins.prompts, library),
        resources=gateway.resources,
        use_roots=None if library.mounts else gateway.use_roots,
    )


def _tools(gateway: Gateway) -> list[Tool]:
    own = [
        Tool(
            "search_all",
            "Start here for any question about this project's docs, its installed packages or its language's library. "
            "Gives the signature, option, default or deprecation that you ask about, the code that raises a pasted "
            "error or reads a setting, or the section of a guide; all at the installed version. Name the package. "
            "Unless query is an exact name or error, fill in `also` with the likely heading and API name.",
            SearchAll,
            partial(search_all, gateway),
        ),
        Tool(
            "read_uri",
            "Read a document or section by its URI, or a symbol by its name: a class with all its members, a function, "
            "one parameter. If the reply ends with [next: offset=N], call again with that offset.",
            ReadUri,
            partial(read_uri, gateway),
        ),
        Tool(
            "list_sources",
            "List the documentation sources with their state, or one source's table of contents with URIs.",
            ListSources,
            partial(list_sources, gateway),
        ),
    ]
    if gateway.config.tools == "gateway":
        return own
    if gateway.config.tools == "plugins":
        return gateway.plugins.tools(gateway.library, [])
    return [_beside_ours(tool) for tool in gateway.plugins.tools(gateway.library, own)]


def _beside_ours(tool: Tool) -> Tool:
    """`tool`, with a description that sends the agent to ours if that does the same job."""
    if not tool.superseded_by:
        return tool
    advice = f"Use {tool.superseded_by} instead, which covers every source, unless asked for this tool."
    return replace(tool, description=f"{advice} {tool.description}")
