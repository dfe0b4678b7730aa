"""MCP over HTTP: stateless Streamable HTTP, SSE, and two probes."""

import asyncio
import logging
import socket
from functools import partial

import uvicorn
from mcp.server.sse import SseServerTransport
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import RequestBodyLimitMiddleware
from sse_starlette.sse import AppStatus
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from docmux.config.settings import AuthSettings, HttpSettings
from docmux.errors import DocmuxError, log
from docmux.offers.service import Service
from docmux.protocol.connections import KEEP_ALIVE_SECONDS, Connection, FewRepeats, drop_overdue
from docmux.protocol.dispatcher import Dispatcher
from docmux.protocol.guard import Guard

DRAIN_SECONDS = 20
BACKLOG = 2_048
ACCEPTED_AT_ONCE = 8
"""Each takes a descriptor before an idle connection can be dropped to make room for it."""


def listen(http: HttpSettings, auth: AuthSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in http.host else socket.AF_INET
    try:
        listener = socket.create_server((http.host, http.port), family=family, backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        raise DocmuxError(
            f"cannot listen on {http.host}, port {http.port} ({error}); choose another"
        ) from None
    # Replies come in several small writes, which would each wait for the last to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    host = f"[{http.host}]" if family == socket.AF_INET6 else http.host
    log.info("serving on http://%s:%d/mcp", host, listener.getsockname()[1])
    if not http.loopback and auth.type == "none":
        log.warning(
            "open beyond loopback with no authentication: anyone who can reach it can read the documents"
        )
    return listener


async def serve_http(
    service: Service, listener: socket.socket, http: HttpSettings, auth: AuthSettings, max_request: int
) -> None:
    """Serve until SIGTERM or SIGINT, and then until the calls under way have been answered."""
    dispatcher = Dispatcher(service)
    manager = partial(StreamableHTTPSessionManager, stateless=True, max_request_body_size=max_request)
    streamed = manager(dispatcher.server())
    plain = manager(dispatcher.server(), json_response=True, json_cancel_on_disconnect=True)
    sse = SseServerTransport("/messages/", max_request_body_size=max_request)

    async def exchange(scope: Scope, receive: Receive, send: Send) -> None:
        # An event stream costs more than plain JSON, and only the progress of indexing needs one.
        await (plain if dispatcher.library.ready else streamed).handle_request(scope, receive, send)

    async def open_stream(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "GET":
            return await Response(status_code=405, headers={"Allow": "GET"})(scope, receive, send)
        async with sse.connect_sse(scope, receive, send) as streams:
            return await dispatcher.serve_connection(*streams)

    routes: dict[str, ASGIApp] = {"/mcp": exchange, "/sse": open_stream, "/messages": sse.handle_post_message}

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        missing = PlainTextResponse("Not found: MCP is served at /mcp", 404)
        await routes.get(scope["path"].rstrip("/"), missing)(scope, receive, send)

    guarded = Guard(RequestBodyLimitMiddleware(route, max_request), http, auth)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        handler: ASGIApp = guarded
        if scope["path"] in ("/health", "/ready"):
            ok = scope["path"] == "/health" or dispatcher.library.ready
            handler = PlainTextResponse("ok") if ok else PlainTextResponse("indexing", 503)
        await handler(scope, receive, send)

    config = uvicorn.Config(
        app,
        interface="asgi3",
        http=Connection,
        backlog=ACCEPTED_AT_ONCE,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    for handler in logging.getLogger().handlers:
        handler.addFilter(FewRepeats())
    async with streamed.run(), plain.run():
        await _DrainingServer(config, dispatcher).serve([listener])


class _DrainingServer(uvicorn.Server):
    """A server that ends its event streams only once no call is under way, as replies travel on them."""

    def __init__(self, config: uvicorn.Config, dispatcher: Dispatcher) -> None:
        super().__init__(config)
        self._dispatcher = dispatcher
        AppStatus.disable_automatic_graceful_drain()  # type: ignore[no-untyped-call]

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        # asyncio uses `backlog` both for how many it accepts at once and how many may queue. Restore the second.
        for listener in sockets or ():
            listener.listen(BACKLOG)

    async def on_tick(self, counter: int) -> bool:
        if counter % 10 == 0:  # Once a second.
            drop_overdue(self.server_state.connections)
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        ending = asyncio.create_task(self._end_streams())
        await super().shutdown(sockets)
        ending.cancel()

    async def _end_streams(self) -> None:
        # Wait a little past the last call, whose reply has yet to be sent.
        quiet = 0
        while quiet < 3:
            await asyncio.sleep(0.1)
            quiet = 0 if self._dispatcher.calls.busy else quiet + 1
        self._dispatcher.notices.close()
        AppStatus.should_exit = True
