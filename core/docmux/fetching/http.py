"""GET requests under the network rules. The HTTP library loads on first use."""

import threading
import time
from base64 import b64encode
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Self
from urllib.parse import urljoin

from docmux.errors import DocmuxError
from docmux.fetching.addresses import RefusedError, UnreachableError, public_addresses
from docmux.sources.remote import without_secrets
from docmux.sources.root import MAX_DOWNLOAD_BYTES

if TYPE_CHECKING:
    from httpx2 import URL, HTTPTransport, Response

STALL_SECONDS = 30
"""How long a remote may send nothing."""
MIN_BYTES_A_SECOND = 10_000
"""A download gets one second more for each of these that it has brought. A trickle would otherwise never end."""
MAX_REDIRECTS = 5
AT_ONCE = 4
PAUSES = (0.25, 1.0)
"""The seconds to wait before each retry."""
MAX_PAUSE = 60

_REDIRECTS = (301, 302, 303, 307, 308)
_RETRIED = (408, 429, 500, 502, 503, 504)
_turns: dict[str, threading.Semaphore] = {}
"""Limits the whole process to `AT_ONCE` requests at a time to each host."""


@dataclass(frozen=True)
class Reply:
    url: str
    """Where the redirects led."""
    status: int
    headers: Mapping[str, str]
    """By names in lower case."""
    body: bytes
    """Empty unless the status is 200 and it was wanted."""


_Request = Callable[[bytearray], Reply]
"""Makes one request. It adds the body to its argument as that arrives, which lets another thread time it."""


class Http:
    """A client for any number of threads. Use it in `with`.

    `home` is an address that the user typed. Its origin may be anywhere, and alone gets `headers` and the
    credentials in `home`. Every other origin must be HTTPS to a public address.
    """

    def __init__(self, home: str = "", headers: Mapping[str, str] | None = None) -> None:
        typed = _parse(home) if home else None
        self._home = _origin(typed) if typed else None
        self._agent = f"docmux/{version('docmux')}"
        self._secrets = dict(headers or {})
        if typed and typed.userinfo:
            pair = f"{typed.username}:{typed.password}".encode()
            self._secrets.setdefault("Authorization", f"Basic {b64encode(pair).decode()}")
        self._routes: dict[object, tuple[HTTPTransport, list[str]]] = {}
        self._lock = threading.Lock()
        self._paused_until: dict[str, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for transport, _addresses in list(self._routes.values()):
            transport.close()

    def get(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        limit: int = MAX_DOWNLOAD_BYTES,
        follows: Callable[[str], bool] = lambda url: True,
        wants: Callable[[str], bool] = lambda content_type: True,
    ) -> Reply:
        """The reply, whatever its status; a `DocmuxError` if there is none.

        A temporary error is a `ConnectionError` too, and an address that the rules forbid a `PermissionError`.
        A redirect that `follows` declines is returned, with its target as `url`. A body of a type that `wants`
        declines is not downloaded.
        """
        for _ in range(MAX_REDIRECTS + 1):
            target = _parse(url)
            request = partial(self._request, target, headers or {}, limit, wants)
            reply = self._with_retries(target.host, request)
            if reply.status not in _REDIRECTS or "location" not in reply.headers:
                return reply
            try:
                url = urljoin(reply.url, reply.headers["location"])
            except ValueError:
                raise DocmuxError("it redirects to something that is not an address") from None
            if not follows(url):
                return Reply(url, reply.status, reply.headers, b"")
        raise DocmuxError(f"it redirects more than the limit of {MAX_REDIRECTS} times")

    def _with_retries(self, host: str, request: _Request) -> Reply:
        import httpx2

        pauses = list(PAUSES)
        while True:
            try:
                with _turns.setdefault(host, threading.Semaphore(AT_ONCE)):
                    time.sleep(max(self._paused_until.get(host, 0) - time.monotonic(), 0))
                    reply = _with_deadline(host, request)
            except httpx2.TimeoutException:
                raise UnreachableError(f"{host} sent nothing for the limit of {STALL_SECONDS} s") from None
            except httpx2.LocalProtocolError:
                # Its message would quote the header.
                raise DocmuxError("a header holds what HTTP does not allow; check `headers`") from None
            except httpx2.RequestError as error:
                if not pauses:
                    raise UnreachableError(f"the connection to {host} failed ({str(error)[:200]})") from None
            else:
                if reply.status not in _RETRIED or not pauses:
                    return reply
                asked = _retry_after(reply)
                if asked > MAX_PAUSE:
                    raise UnreachableError(f"{host} asks for a pause of {asked:,.0f} s; try again after that")
                # The pause that a host asks for holds for every request to it.
                self._paused_until[host] = max(time.monotonic() + asked, self._paused_until.get(host, 0))
            time.sleep(pauses.pop(0))

    def _request(
        self,
        url: "URL",
        headers: Mapping[str, str],
        limit: int,
        wants: Callable[[str], bool],
        body: bytearray,
    ) -> Reply:
        # Some servers give a gzip file's own compression as its encoding. Decoded, it would not match its hash.
        is_packed = url.path.endswith((".gz", ".tgz"))
        encoding = {"Accept-Encoding": "identity" if is_packed else "gzip"}
        with closing(self._send(url, {**encoding, **headers})) as response:
            status = response.status_code
            if status == 200 and not wants(response.headers.get("content-type", "")):
                return Reply(str(url), status, dict(response.headers), b"")
            declared = response.headers.get("content-length", "")
            too_large = DocmuxError(f"it is over the limit of {limit // 2**20} MiB for a download")
            if status == 200 and declared.isdecimal() and int(declared) > limit:
                raise too_large
            # Any reply is read to its end, which lets the connection be used again.
            for chunk in response.iter_raw() if is_packed else response.iter_bytes():
                body += chunk
                if len(body) > limit:
                    raise too_large
            return Reply(str(url), status, dict(response.headers), bytes(body) if status == 200 else b"")

    def _send(self, url: "URL", headers: Mapping[str, str]) -> "Response":
        import httpx2

        transport, addresses = self._route(url)
        sent = {"Host": url.netloc.decode(), "User-Agent": self._agent, **headers}
        if _origin(url) == self._home:
            sent |= self._secrets
        timeouts = dict.fromkeys(("connect", "read", "write", "pool"), STALL_SECONDS)
        extensions = {"timeout": timeouts} | ({"sni_hostname": url.raw_host.decode()} if addresses else {})
        *firsts, last = [
            httpx2.Request("GET", target, headers=sent, extensions=extensions)
            for target in [url.copy_with(host=address) for address in addresses] or [url]
        ]
        for request in firsts:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return transport.handle_request(request)
        return transport.handle_request(last)

    def _route(self, url: "URL") -> tuple["HTTPTransport", list[str]]:
        """An origin's own connections, and the addresses that they must go to, if they are restricted."""
        import httpx2

        origin = _origin(url)
        with self._lock:
            if origin not in self._routes:
                proxy, addresses = _proxy_for(url), []
                if origin != self._home:
                    if url.scheme != "https":
                        raise RefusedError(
                            f"{without_secrets(str(url))} is not HTTPS, and you did not name it; "
                            "to fetch from it, give it as a `url`"
                        )
                    addresses = public_addresses(url.raw_host.decode(), proxied=bool(proxy))
                try:
                    self._routes[origin] = httpx2.HTTPTransport(proxy=proxy), [] if proxy else addresses
                except (ImportError, ValueError, httpx2.InvalidURL):
                    raise DocmuxError("the proxy that is set cannot be used; set an http:// one") from None
            return self._routes[origin]


def _with_deadline(host: str, request: _Request) -> Reply:
    """The library times only each read, so the request runs in a thread that can be left behind."""
    body = bytearray()
    thread = ThreadPoolExecutor(1)
    outcome = thread.submit(request, body)
    thread.shutdown(wait=False)
    # The spare second lets the library's own timeout report a host that is silent.
    deadline = time.monotonic() + STALL_SECONDS + 1
    while (left := deadline + len(body) / MIN_BYTES_A_SECOND - time.monotonic()) > 0:
        if wait([outcome], left).done:
            return outcome.result()
    # The thread ends when the client is closed, and with it the connection.
    raise UnreachableError(
        f"{host} is too slow: after {STALL_SECONDS} s it sent under {MIN_BYTES_A_SECOND:,} bytes a second"
    )


def _parse(text: str) -> "URL":
    """An HTTP address, less its fragment. Credentials may stay in it, as the transport never sends those."""
    import httpx2

    with suppress(httpx2.InvalidURL, ValueError):
        url = httpx2.URL(text).copy_with(fragment=None)
        if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16:
            return url
    raise DocmuxError(f"{without_secrets(text)[:200]!r} is not a valid HTTP address")


def _origin(url: "URL") -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _proxy_for(url: "URL") -> str | None:
    from urllib.request import getproxies, proxy_bypass

    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _retry_after(reply: Reply) -> float:
    """How many seconds the server asks for before another try. Its header gives those, or a date."""
    value = reply.headers.get("retry-after", "")
    try:
        return float(value) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
