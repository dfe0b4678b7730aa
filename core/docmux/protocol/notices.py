"""Telling clients what has changed: the lists, and the resources that they have subscribed to."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

import anyio
import mcp_types as types
from mcp.server.session import ServerSession
from mcp.server.subscriptions import (
    InMemorySubscriptionBus,
    ListenHandler,
    PromptsListChanged,
    ResourcesListChanged,
    ResourceUpdated,
    ServerEvent,
    ToolsListChanged,
)
from mcp.shared.exceptions import MCPError
from mcp.shared.subscriptions import event_to_notification

from docmux.errors import DocmuxError
from docmux.library.indexing import Change
from docmux.offers.service import Service, live_library
from docmux.protocol.calls import Calls
from docmux.protocol.resources import read_resource
from docmux.protocol.server import Context

Topic = PromptsListChanged | ResourceUpdated
"""Something that clients follow. A scan cannot tell whether it has changed, so it is read again and compared."""

MAX_SUBSCRIPTIONS = 1_000
PAUSE_SECONDS = 0.2


class Notices:
    """Publishes the library's changes on `bus`. Create it in the event loop that will run it."""

    def __init__(self, service: Service, calls: Calls) -> None:
        self.bus = InMemorySubscriptionBus()
        self._service = service
        self._calls = calls
        self._streams = ListenHandler(self.bus)
        self._followers: Counter[Topic] = Counter()
        self._seen: dict[Topic, int | None] = {}
        self._changes: set[str] = set()
        self._publishing: asyncio.Task[None] | None = None
        loop = asyncio.get_running_loop()

        def changed(change: Change) -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(self._note, change.kind)

        live_library(service).listeners.append(changed)

    async def listen(
        self, context: Context, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        wanted = params.notifications
        topics: list[Topic] = [ResourceUpdated(uri) for uri in wanted.resource_subscriptions or ()]
        if wanted.prompts_list_changed:
            topics.append(PromptsListChanged())
        async with self.following(topics):
            return await self._streams(context, params)

    @asynccontextmanager
    async def following(self, topics: Iterable[Topic]) -> AsyncIterator[None]:
        """Publish changes to `topics` for as long as the context lasts."""
        added = Counter(set(topics))
        if len(self._followers + added) > MAX_SUBSCRIPTIONS:
            problem = f"the server follows at most {MAX_SUBSCRIPTIONS:,} resources; subscribe to fewer"
            raise MCPError(types.INVALID_PARAMS, problem)
        self._followers += added
        try:
            for topic in added:
                if topic not in self._seen:
                    self._seen.setdefault(topic, await self._digest(topic))
            yield
        finally:
            self._followers -= added
            for topic in added.keys() - self._followers.keys():
                self._seen.pop(topic, None)

    def close(self) -> None:
        self._streams.close()

    def _note(self, kind: str) -> None:
        self._changes.add(kind)
        if not self._publishing or self._publishing.done():
            self._publishing = asyncio.create_task(self._publish())

    async def _publish(self) -> None:
        while self._changes:
            kinds, self._changes = self._changes, set()
            if "sources" in kinds:
                await self.bus.publish(ToolsListChanged())
            if kinds & {"sources", "documents"}:
                await self.bus.publish(ResourcesListChanged())
            for topic in list(self._seen):
                digest = await self._digest(topic)
                if self._seen.get(topic, digest) != digest:
                    self._seen[topic] = digest
                    await self.bus.publish(topic)
            # The pause makes one notice of a burst of changes.
            await asyncio.sleep(PAUSE_SECONDS)

    async def _digest(self, topic: Topic) -> int | None:
        """A hash of a topic's content, or None if it cannot be read. So a deletion counts as a change too."""
        try:
            return hash(await self._calls.run("the subscription", partial(self._read, topic)))
        except DocmuxError:
            return None

    def _read(self, topic: Topic) -> str:
        if isinstance(topic, ResourceUpdated):
            return read_resource(self._service, topic.uri)[0]
        return repr([(each.name, each.description, each.arguments) for each in self._service.prompts()])


class Subscriber:
    """A client that opened with `initialize`. It is told of every list, and names resources one by one."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._resources: dict[str, AsyncExitStack] = {}

    async def subscribe(self, _: Context, params: types.SubscribeRequestParams) -> types.EmptyResult:
        stack = AsyncExitStack()
        await stack.enter_async_context(self._notices.following([ResourceUpdated(params.uri)]))
        if self._resources.setdefault(params.uri, stack) is not stack:
            await stack.aclose()
        return types.EmptyResult()

    async def unsubscribe(self, _: Context, params: types.UnsubscribeRequestParams) -> types.EmptyResult:
        if stack := self._resources.pop(params.uri, None):
            await stack.aclose()
        return types.EmptyResult()

    async def forward(self, session: ServerSession) -> None:
        """Send the client the events that concern it, until cancelled."""
        unsent: dict[ServerEvent, None] = {}
        arrived = asyncio.Event()

        def note(event: ServerEvent) -> None:
            if not isinstance(event, ResourceUpdated) or event.uri in self._resources:
                unsent[event] = None
                arrived.set()

        stop = self._notices.bus.subscribe(note)
        try:
            with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):
                while await arrived.wait():
                    arrived.clear()
                    for event in list(unsent):
                        del unsent[event]
                        await session.send_notification(event_to_notification(event, {}))
        finally:
            stop()

    async def follow_prompts(self) -> None:
        """Follow the prompts, until cancelled. It is apart from `forward`, as listing them may wait for a scan."""
        with suppress(MCPError):
            async with self._notices.following([PromptsListChanged()]):
                await anyio.sleep_forever()

    async def aclose(self) -> None:
        for stack in self._resources.values():
            await stack.aclose()
