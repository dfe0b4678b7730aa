"""MCP over standard input and output, with a limit on the size of a request."""

import json
import os
import re
from collections.abc import AsyncIterator
from typing import Any, BinaryIO, cast

import anyio
import mcp_types as types
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from docmux.offers.service import Service
from docmux.protocol.dispatcher import Dispatcher

# For finding the id of a request that is too large to parse.
_ID = rb'"id"\s*:\s*(-?\d{1,18}|"[\w.:-]*")'
_OTHER = rb'\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*'
_ID_FIRST = re.compile(rb"\s*\{(?:%s,)*\s*%s" % (_OTHER, _ID))
_ID_LAST = re.compile(rb"%s\s*(?:,%s)*\}\s*$" % (_ID, _OTHER))


async def serve_stdio(service: Service, stdout: int, max_request: int) -> None:
    """Serve until the input closes."""
    # A plugin or a child process that reads standard input must not get the client's messages.
    stdin = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    async def lines() -> AsyncIterator[str]:
        while line := await anyio.to_thread.run_sync(stdin.readline, max_request + 1, abandon_on_cancel=True):
            if len(line.removesuffix(b"\n")) > max_request:
                request_id = await anyio.to_thread.run_sync(_skip, stdin, line)
                problem = f"the request is over the limit of {max_request:,} bytes; send less"
                await write.send(_error(request_id, types.INVALID_REQUEST, problem))
            elif text := line.decode(errors="replace").strip():
                if refusal := _refusal(text):
                    await write.send(refusal)
                else:
                    yield text

    output = anyio.wrap_file(os.fdopen(stdout, "w", encoding="utf-8", newline="\n", closefd=False))
    async with stdio_server(cast(Any, lines()), output) as (read, write):
        await Dispatcher(service, local=True).serve_connection(read, write)


def _refusal(line: str) -> SessionMessage | None:
    """JSON-RPC's reply to a line that is no message at all. The SDK would pass over it in silence."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return _error(None, types.PARSE_ERROR, "the line is not JSON; send one JSON-RPC message on each line")
    fields = message if isinstance(message, dict) else {}
    if isinstance(fields.get("method"), str) or fields.keys() & {"result", "error"}:
        return None
    request_id = fields.get("id")
    is_usable = type(request_id) is int or (isinstance(request_id, str) and request_id.isprintable())
    problem = "this is not a JSON-RPC message; send one object with a method, and no batch"
    return _error(request_id if is_usable else None, types.INVALID_REQUEST, problem)


def _error(request_id: Any, code: int, problem: str) -> SessionMessage:
    error = types.ErrorData(code=code, message=problem)
    return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request_id, error=error))


def _skip(stdin: BinaryIO, start: bytes) -> Any:
    """Discard the rest of a line. Its id, which clients put first or last, lets the right call fail."""
    tail = start[-500:]
    while not tail.endswith(b"\n") and (more := stdin.readline(2**16)):
        tail = (tail + more)[-500:]
    found = _ID_FIRST.match(start[:500]) or _ID_LAST.search(tail)
    # JSON refuses a number with leading zeros.
    return json.loads(re.sub(rb"^(-?)0+(?=\d)", rb"\1", found[1])) if found else None
