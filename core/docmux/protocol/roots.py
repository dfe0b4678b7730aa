"""Asking a client for its roots, the folders that it has open, on behalf of a server with no sources."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
import mcp_types as types
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from docmux.config.sources import is_disk_or_home
from docmux.errors import DocmuxError, log
from docmux.protocol.calls import Calls
from docmux.protocol.server import Context

ANSWER_SECONDS = 5


class Roots:
    """Learns a client's roots, and passes those that are folders on this machine to `use`."""

    def __init__(self, use: Callable[[Sequence[Path]], None], calls: Calls) -> None:
        self._use = use
        self._calls = calls
        self._known = False
        self._asking = anyio.Lock()

    async def ask(self, context: Context, again: bool = False) -> None:
        """Ask a client that opened with `initialize`, or wait for the answer if it has been asked."""
        async with self._asking:
            if (self._known and not again) or not (_has_roots(context) and context.session.can_send_request):
                return
            self._known = True
            try:
                with anyio.fail_after(ANSWER_SECONDS):
                    answer = await context.session.send_request(
                        types.ListRootsRequest(), types.ListRootsResult
                    )
            except (MCPError, ValidationError, TimeoutError):
                log.warning("the client did not list its roots; name a folder in the server's command")
                return
            await self._take(answer)

    async def question(
        self, context: Context, answers: types.InputResponses | None
    ) -> types.InputRequiredResult | None:
        """Learn the roots before a call, or give the question to reply with in place of its result.

        From protocol version 2026-07-28 a server cannot send requests. The client calls again with its `answers`.
        """
        if context.session.can_send_request:
            await self.ask(context)
        elif isinstance(answer := (answers or {}).get("roots"), types.ListRootsResult):
            # Such a client cannot say that it has opened a folder, so one with none is asked again.
            self._known = bool(answer.roots)
            await self._take(answer)
        elif _has_roots(context) and not self._known and answers is None:
            return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
        return None

    async def _take(self, answer: types.ListRootsResult) -> None:
        try:
            await self._calls.run("opening the client's roots", lambda: self._use(_local_paths(answer.roots)))
        except DocmuxError as error:
            log.warning("%s", error)


def _local_paths(roots: Sequence[types.Root]) -> list[Path]:
    places = [urlsplit(str(root.uri)) for root in roots]
    local = [each.path for each in places if each.scheme == "file" and each.netloc in ("", "localhost")]
    paths = [Path(url2pathname(path)) for path in dict.fromkeys(local) if not path.startswith("//")]
    existing = filter(os.path.exists, paths)
    return [path for path in existing if not is_disk_or_home(Path(os.path.realpath(path)))]


def _has_roots(context: Context) -> bool:
    offered = context.session.client_capabilities
    return offered is not None and offered.roots is not None
