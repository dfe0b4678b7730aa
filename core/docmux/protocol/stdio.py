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

_ID = rb'"id"\s*:\s*(-?\d{1,18}|"[\w.:-]*")'
_OTHER = rb'\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*'
_ID_FIRST = re.compile(rb"\s*\{(?:%s,)*\s*%s" % (_OTHER, _ID))
_ID_LAST = re.compile(rb"%s\s*(?:,%s)*\}\s*$" % (_ID, _OTHER))


async def serve_stdio(service: Service, stdout: int, max_request: int) -> None:
    """Returns when the input closes."""
    stdin = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    async def lines() -> AsyncIterator[str]:
        while line := await anyio.to_thread.run_sync(stdin.readline, max_request + 1, abandon_on_cancel=True):
            if len(line.removesuffix(b"\n")) > max_request:
                request_id = await anyio.to_thread.run_sync(_skip, stdin, line)
                problem = f"the request is over the limit of {max_request:,} bytes; send less"
                error = types.ErrorData(code=types.INVALID_REQUEST, message=problem)
                await write.send(
                    SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request_id, error=error))
                )
            elif line.strip():
                yield line.decode(errors="replace")

    output = anyio.wrap_file(os.fdopen(stdout, "w", encoding="utf-8", newline="\n", closefd=False))
    async with stdio_server(cast(Any, lines()), output) as (read, write):
        await Dispatcher(service).converse(read, write)


def _skip(stdin: BinaryIO, start: bytes) -> Any:
    """Discard the rest of a line. Its id, which clients put first or last, lets the right call fail."""
    tail = start[-500:]
    while not tail.endswith(b"\n") and (more := stdin.readline(2**16)):
        tail = (tail + more)[-500:]
    found = _ID_FIRST.match(start[:500]) or _ID_LAST.search(tail)
    return found and json.loads(re.sub(rb"^(-?)0+(?=\d)", rb"\1", found[1]))
