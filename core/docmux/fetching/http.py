"""GET requests under the network rules. The HTTP library loads on first use."""

import threading
import time
from base64 import b64encode
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import TYPE_CHECKING, Self
from urllib.parse import urljoin
from urllib.request import getproxies, proxy_bypass

from docmux.errors import DocmuxError
from docmux.fetching.addresses import RefusedError, UnreachableError, public_addresses
from docmux.fetching.limits import MAX_DOWNLOAD_BYTES, MIN_BYTES_A_SECOND, STALL_SECONDS
from docmux.sources.remote import without_secrets

if TYPE_CHECKING:
    from httpx2 import URL, HTTPTransport, Response

MAX_REDIRECTS = 5
AT_ONCE = 4
PAUSES = (0.25, 1.0)
"""The seconds to wait before each retry."""
MAX_PAUSE = 60

_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING = (408, 429, 500, 502, 503, 504)
_turns: dict[str, threading.Semaphore] = {}
"""For each host, what holds the whole process to `AT_ONCE` requests at a time."""


@dataclass(frozen=True)
class Reply:
    url: str
    """Where the redirects led."""
    status: int
    headers: Mapping[str, str]
    """By names in lower case."""
    body: bytes
    """Empty unless the status is 200 and it was wanted."""


@dataclass(frozen=True)
class _Asking:
    """What stays the same through the redirects and retries of one `get`."""

    headers: Mapping[str, str]
    limit: int
    wants: Callable[[str], bool]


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
        self._resume: dict[str, float] = {}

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

        An error that may pass is a `ConnectionError` too, and an address that the rules forbid a `PermissionError`.
        A redirect that `follows` declines is returned, with its target as `url`. A body of a type that `wants`
        declines is not downloaded.
        """
        asking = _Asking(headers or {}, limit, wants)
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._request_with_retries(_parse(url), asking)
            if reply.status not in _REDIRECTS or "location" not in reply.headers:
                return reply
            try:
                url = urljoin(reply.url, reply.headers["location"])
            except ValueError:
                raise DocmuxError("it redirects to something that is not an address") from None
            if not follows(url):
                return Reply(url, reply.status, reply.headers, b"")
        raise DocmuxError(f"it redirects more than the limit of {MAX_REDIRECTS} times")

    def _request_with_retries(self, url: "URL", asking: _Asking) -> Reply:
        import httpx2

        pauses = list(PAUSES)
        while True:
            try:
                with _turns.setdefault(url.host, threading.Semaphore(AT_ONCE)):
                    time.sleep(max(self._resume.get(url.host, 0) - time.monotonic(), 0))
                    reply = self._request_in_time(url, asking)
            except httpx2.TimeoutException:
                raise UnreachableError(
                    f"{url.host} sent nothing for the limit of {STALL_SECONDS} s"
                ) from None
            except httpx2.LocalProtocolError:
                # Its message would quote the header.
                raise DocmuxError("a header holds what HTTP does not allow; check `headers`") from None
            except httpx2.RequestError as error:
                if not pauses:
                    raise UnreachableError(
                        f"the connection to {url.host} failed ({str(error)[:200]})"
                    ) from None
                time.sleep(pauses.pop(0))
                continue
            if reply.status not in _PASSING or not pauses:
                return reply
            asked = _retry_after(reply)
            if asked > MAX_PAUSE:
                raise UnreachableError(f"{url.host} asks for a pause of {asked:,.0f} s; try again after that")
            # The pause that a host asks for holds for every request to it.
            self._resume[url.host] = max(time.monotonic() + asked, self._resume.get(url.host, 0))
            time.sleep(pauses.pop(0))

    def _request_in_time(self, url: "URL", asking: _Asking) -> Reply:
        """The library times only each read, so the request runs in a thread that can be left behind."""
        outcome: Future[Reply] = Future()
        body = bytearray()

        def request() -> None:
            try:
                outcome.set_result(self._request(url, asking, body))
            except BaseException as error:
                outcome.set_exception(error)

        # The spare second lets a host that is silent be reported as that.
        deadline = time.monotonic() + STALL_SECONDS + 1
        threading.Thread(target=request, daemon=True).start()
        while (left := deadline + len(body) / MIN_BYTES_A_SECOND - time.monotonic()) > 0:
            if wait([outcome], left).done:
                return outcome.result()
        # Its thread ends when the client is closed, and with it the connection.
        raise UnreachableError(
            f"{url.host} is too slow: after {STALL_SECONDS} s it sent under {MIN_BYTES_A_SECOND:,} bytes a second"
        )

    def _request(self, url: "URL", asking: _Asking, body: bytearray) -> Reply:
        # Some servers call a gzip file's own compression an encoding, and decoded it would not have its hash.
        is_packed = url.path.endswith((".gz", ".tgz"))
        encoding = {"Accept-Encoding": "identity" if is_packed else "gzip"}
        with closing(self._send(url, {**encoding, **asking.headers})) as response:
            status, limit = response.status_code, asking.limit
            if status == 200 and not asking.wants(response.headers.get("content-type", "")):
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
