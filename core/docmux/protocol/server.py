"""The SDK's server, changed to give each new client the service's current instructions and capabilities."""

from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from docmux.offers.service import Service

Context = ServerRequestContext[Any]


class ServiceServer(Server[Any]):
    def __init__(self, service: Service, **handlers: Any) -> None:
        self._service = service
        super().__init__(service.name, version=service.version, **handlers)
        # The default middleware makes a tracing span of each request, which nothing here collects.
        self.middleware.clear()

    @property
    def instructions(self) -> str | None:
        given = self._service.instructions
        return (given() if callable(given) else given) or None

    @instructions.setter
    def instructions(self, _: str | None) -> None:
        """Ignore the value that the SDK sets at the start."""

    def get_capabilities(self, *args: Any, **options: Any) -> types.ServerCapabilities:
        """The SDK's capabilities, less its promise of news about lists that cannot change."""
        offered = super().get_capabilities(*args, **options)
        if offered.tools and not self._service.library.gateway:
            offered.tools.list_changed = False
        # `tuple` is the default of a service that has no prompts.
        if offered.prompts and self._service.prompts is tuple:
            offered.prompts.list_changed = False
        return offered
