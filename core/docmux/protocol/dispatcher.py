"""A service as an MCP server. This is the one place where errors become replies."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from typing import Any, TypeVar

import anyio
import mcp_types as types
from mcp.server.lowlevel import NotificationOptions
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from docmux.errors import DocmuxError
from docmux.inputs.models import validate
from docmux.names import unknown_name
from docmux.offers.service import Service, Tool, live_library
from docmux.paging import REPLY_BYTES, clip
from docmux.protocol.calls import Calls, CrashError
from docmux.protocol.notices import Notices, Subscriber
from docmux.protocol.resources import list_resources, read_resource
from docmux.protocol.roots import Roots
from docmux.protocol.server import Context, ServiceServer

T = TypeVar("T")

PROGRESS_SECONDS = 0.5
RESOURCE_NOT_FOUND = -32002
"""The error code in versions of the protocol before 2026-07-28, which makes it an invalid parameter."""


class Dispatcher:
    """Answers MCP's requests from a service. Create it in the event loop that will run it.

    Only a `local` client, on this machine, may choose the folders to serve.
    """

    def __init__(self, service: Service, local: bool = False) -> None:
        self._service = service
        self.library = live_library(service)
        self.calls = Calls()
        self.notices = Notices(service, self.calls)
        self._roots = Roots(service.use_roots, self.calls) if local and service.use_roots else None

    @property
    def _tools(self) -> dict[str, Tool]:
        """The tools by name, read anew each time, as the gateway's change with its sources."""
        return {tool.name: tool for tool in self._service.tools}

    def _schema(self, name: str) -> dict[str, Any] | None:
        tool = self._tools.get(name)
        return tool.schema() if tool else None

    def server(self) -> ServiceServer:
        return ServiceServer(
            self._service,
            get_tool_input_schema=self._schema,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources,
            on_list_resource_templates=self._list_templates,
            on_read_resource=self._read_resource,
            on_list_prompts=self._list_prompts,
            on_get_prompt=self._get_prompt,
            on_subscriptions_listen=self.notices.listen,
        )

    async def serve_connection(self, read: Any, write: Any) -> None:
        """Serve one client over a connection that lasts, so that it can be told of changes."""
        server = self.server()
        subscriber = Subscriber(self.notices)

        async def initialized(context: Context, _: Any) -> None:
            tasks.start_soon(subscriber.forward, context.session)
            tasks.start_soon(subscriber.follow_prompts)
            if self._roots:
                tasks.start_soon(self._roots.ask, context)

        async def roots_changed(context: Context, _: Any) -> None:
            if self._roots:
                tasks.start_soon(self._roots.ask, context, True)

        on_notice, on_request = server.add_notification_handler, server.add_request_handler
        on_notice("notifications/initialized", types.NotificationParams, initialized)
        on_notice("notifications/roots/list_changed", types.NotificationParams, roots_changed)
        on_request("resources/subscribe", types.SubscribeRequestParams, subscriber.subscribe)
        on_request("resources/unsubscribe", types.UnsubscribeRequestParams, subscriber.unsubscribe)
        changes = NotificationOptions(resources_changed=True, tools_changed=True, prompts_changed=True)
        async with aclosing(subscriber), anyio.create_task_group() as tasks:
            await server.run(read, write, server.create_initialization_options(changes))
            tasks.cancel_scope.cancel()

    async def _list_tools(self, *_: Any) -> types.ListToolsResult:
        hints = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
        tools = [
            types.Tool(name=name, description=tool.description, input_schema=tool.schema(), annotations=hints)
            for name, tool in self._tools.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def _call_tool(
        self, context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if self._roots and (question := await self._roots.question(context, call.input_responses)):
            return question
        tool = self._tools.get(call.name)
        if not tool:
            raise MCPError(types.INVALID_PARAMS, unknown_name("tool", call.name, self._tools))
        ticker = None if self.library.ready else asyncio.create_task(self._report_progress(context))
        try:
            text, failed = await self.calls.run(f"the tool {call.name}", lambda: _run(tool, call)), False
        except DocmuxError as error:
            text, failed = clip(tool.error_prefix + str(error), REPLY_BYTES), True
        finally:
            if ticker:
                ticker.cancel()
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    async def _report_progress(self, context: Context) -> None:
        reported = 0.0
        while True:
            await anyio.sleep(PROGRESS_SECONDS)
            done, total = self.library.progress()
            # The protocol wants a figure that grows with each message.
            reported = max(done, reported + 0.001)
            await context.session.report_progress(reported, max(total, reported), "Indexing documents")

    async def _list_resources(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListResourcesResult:
        if self._roots:
            await self._roots.ask(context)
        cursor = params.cursor if params else None
        found, next_cursor = await self._answer(lambda: list_resources(self._service, cursor))
        resources = [
            types.Resource(
                uri=each.uri, name=each.name, description=each.description, mime_type=each.mime_type
            )
            for each in found
        ]
        return types.ListResourcesResult(resources=resources, next_cursor=next_cursor)

    async def _list_templates(self, *_: Any) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def _read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult | types.InputRequiredResult:
        if self._roots and (question := await self._roots.question(context, params.input_responses)):
            return question
        is_modern = context.protocol_version in MODERN_PROTOCOL_VERSIONS
        code = types.INVALID_PARAMS if is_modern else RESOURCE_NOT_FOUND
        text, mime_type = await self._answer(lambda: read_resource(self._service, params.uri), code)
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=params.uri, text=text, mime_type=mime_type)]
        )

    async def _list_prompts(self, *_: Any) -> types.ListPromptsResult:
        prompts = [
            types.Prompt(
                name=prompt.name,
                description=prompt.description,
                arguments=[types.PromptArgument(**vars(argument)) for argument in prompt.arguments],
            )
            for prompt in await self._answer(self._service.prompts)
        ]
        return types.ListPromptsResult(prompts=prompts)

    async def _get_prompt(self, _: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        prompts = {prompt.name: prompt for prompt in await self._answer(self._service.prompts)}
        prompt, values = prompts.get(params.name), params.arguments or {}
        if not prompt:
            raise MCPError(types.INVALID_PARAMS, unknown_name("prompt", params.name, prompts))
        if missing := [each.name for each in prompt.arguments if each.required and not values.get(each.name)]:
            problem = f"missing required argument: {', '.join(missing)}; give a value"
            raise MCPError(types.INVALID_PARAMS, problem)
        content = types.TextContent(type="text", text=await self._answer(lambda: prompt.render(values)))
        return types.GetPromptResult(
            description=prompt.description, messages=[types.PromptMessage(role="user", content=content)]
        )

    async def _answer(self, work: Callable[[], T], code: int = types.INVALID_PARAMS) -> T:
        try:
            return await self.calls.run("the request", work)
        except CrashError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None
        except DocmuxError as error:
            raise MCPError(code, clip(str(error), REPLY_BYTES)) from None


def _run(tool: Tool, call: types.CallToolRequestParams) -> str:
    text = tool.run(validate(tool.arguments, call.arguments or {}, noun="argument"))
    # One stray surrogate would make the whole reply unsendable.
    return text.encode(errors="replace").decode()
