"""Who may reach the MCP routes: the right host and origin, with the right credentials."""

import base64
import hashlib
import hmac

from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from docmux.config.settings import AuthSettings, HttpSettings

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_CURES = {"basic": "a username and password", "apikey": "a key as X-API-Key or Authorization: Bearer"}


class Guard:
    """Wraps an ASGI app. It checks the host and origin, then answers CORS, then checks the credentials."""

    def __init__(self, app: ASGIApp, http: HttpSettings, auth: AuthSettings) -> None:
        self._app = app
        self._type = auth.type
        pair = base64.b64encode(f"{auth.basic.username}:{auth.basic.password}".encode()).decode()
        self._secrets = [
            _digest(each.encode()) for each in ([pair] if auth.type == "basic" else auth.api_keys)
        ]
        # Only allowed origins get this far. A browser's preflight never carries credentials.
        self._with_cors = CORSMiddleware(
            self._authenticate,
            allow_origin_regex=".*",
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
            allow_private_network=True,
            expose_headers=["WWW-Authenticate"],
        )
        own = [*_LOOPBACK, http.host] if http.loopback else list(_LOOPBACK)
        origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in own if http.loopback]
        self._headers = TransportSecurityMiddleware(
            TransportSecuritySettings(
                # Beyond loopback the server cannot know its own names unless it is told them.
                validate_host=http.loopback or bool(http.allowed_hosts),
                allowed_hosts=_any_port([*own, *http.allowed_hosts]),
                allowed_origins=[*_any_port(origins), *(each.rstrip("/") for each in http.allowed_origins)],
            )
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = await self._headers.validate_request(Request(scope))
        await (refusal or self._with_cors)(scope, receive, send)

    async def _authenticate(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._challenge(Request(scope)) or self._app)(scope, receive, send)

    def _challenge(self, request: Request) -> Response | None:
        """The 401 for a request that lacks the right credentials, or None."""
        if self._type == "none":
            return None
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        wanted = "Basic" if self._type == "basic" else "Bearer"
        offered = [credentials.strip()] if scheme.lower() == wanted.lower() else []
        if self._type == "apikey":
            offered += request.headers.getlist("x-api-key")
        # Digests have one length, and all are compared, so the time taken tells nothing.
        digests = [_digest(each.encode("latin-1")) for each in offered]
        if sum(hmac.compare_digest(each, secret) for each in digests for secret in self._secrets):
            return None
        headers = {"WWW-Authenticate": f'{wanted} realm="docmux"'}
        return PlainTextResponse(f"Unauthorized: send {_CURES[self._type]}", 401, headers)


def _digest(secret: bytes) -> bytes:
    return hashlib.sha256(secret).digest()


def _any_port(names: list[str]) -> list[str]:
    return [form for name in names for form in (name, f"{name}:*")]
