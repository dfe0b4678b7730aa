"""The network rules. Names are resolved, and connections made, by stand-ins that never leave loopback."""

import gzip
import socket
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from docmux import DocmuxError, Http, Remote, public_addresses
from docmux.fetching import http
from fetched import files, html, moved
from support import write

PUBLIC = "93.184.216.34"


@pytest.fixture
def network(monkeypatch):
    """`names` gives each name's addresses. A connection to anywhere but loopback goes to `port` of loopback."""
    world = SimpleNamespace(names={}, connections=[], port=None)
    resolve = socket.getaddrinfo

    def resolver(host, port, *_, **__):
        found = (
            [each[4][0] for each in resolve(host, 0, flags=socket.AI_NUMERICHOST)]
            if host[-1].isdigit()
            else []
        )
        if not (found := found or world.names.get(host)):
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (each, port)) for each in found]

    def connector(address, timeout, **_):
        world.connections.append(address[0])
        connection = socket.socket()
        connection.settimeout(timeout)
        connection.connect(("127.0.0.1", address[1] if address[0] == "127.0.0.1" else world.port))
        return connection

    monkeypatch.setattr(socket, "getaddrinfo", resolver)
    monkeypatch.setattr(socket, "create_connection", connector)
    return world


@pytest.fixture
def public_site(serve, network, tmp_path, monkeypatch):
    """https://kiln.example, as the stand-ins have it."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=kiln.example"
    )
    names = ["-addext", "subjectAltName=DNS:kiln.example", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    site = serve({"/a.md": "# Public"}, tls)
    network.names, network.port = {"kiln.example": [PUBLIC], "other.example": [PUBLIC]}, site.port
    return site


@pytest.mark.parametrize(
    "address",
    [
        *["127.0.0.1", "10.1.2.3", "192.168.0.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1"],
        *["fe80::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"],
        *["fec0::1", "fd00::5db8:d822", "::a00:1"],
    ],
)
def test_an_address_that_was_not_typed_must_be_public(network, address):
    network.names["inner.example"] = [PUBLIC, address]
    with Http() as client, pytest.raises(DocmuxError, match="not a public address"):
        client.get("https://inner.example/")
    assert network.connections == []


@pytest.mark.parametrize("address", ["2606:4700::a00:1", "64:ff9b::5db8:d822"])
def test_public_ipv6_is_allowed(network, address):
    network.names["kiln.example"] = [address]
    assert public_addresses("kiln.example") == [address]


def test_only_a_proxy_may_be_asked_for_an_unknown_name_and_only_with_a_dot(network):
    assert public_addresses("kiln.example", proxied=True) == []
    for host, keys in (
        ("kiln.example", {}),
        ("intranet", {"proxied": True}),
        ("intranet.", {"proxied": True}),
    ):
        with pytest.raises(ConnectionError, match="cannot be found"):
            public_addresses(host, **keys)


def test_a_proxy_gets_the_name_of_a_public_host_and_never_a_private_one(serve, network, monkeypatch):
    proxy, asked = serve(), []
    refuse = lambda request: asked.append(request.path) or request.send_error(403)  # noqa: E731
    monkeypatch.setattr(proxy.server.RequestHandlerClass, "do_CONNECT", refuse, raising=False)
    monkeypatch.setenv("all_proxy", f"127.0.0.1:{proxy.port}")
    network.names = {"kiln.example": [PUBLIC], "inner.example": ["10.0.0.1"]}
    for host in ("kiln.example", "unknown.example", "inner.example"):
        with Http() as client, pytest.raises(DocmuxError):
            client.get(f"https://{host}/")
    assert set(asked) == {"kiln.example:443", "unknown.example:443"}
    monkeypatch.setenv("all_proxy", "gopher://127.0.0.1:1")
    with Http() as client, pytest.raises(DocmuxError, match="proxy that is set cannot be used"):
        client.get("https://kiln.example/")


def test_the_next_address_is_tried_if_one_refuses(public_site, network, monkeypatch):
    connect = socket.create_connection

    def connector(address, *more, **options):
        if address[0] != PUBLIC:
            raise ConnectionRefusedError if address[0].endswith("1") else TimeoutError
        return connect(address, *more, **options)

    monkeypatch.setattr(socket, "create_connection", connector)
    network.names["kiln.example"] = ["93.184.216.1", "93.184.216.2", PUBLIC]
    with Http() as client:
        assert client.get("https://kiln.example/a.md").body == b"# Public"


@pytest.mark.parametrize(
    "url", ["ftp://127.0.0.1/a", "file:///a", "http:///a", "http://127.0.0.1:65536/", "http://127.0.0.1:x/"]
)
def test_only_http_addresses_are_asked_for(serve, network, url):
    site = serve()
    with Http(site.url) as client, pytest.raises(DocmuxError, match="not a valid HTTP address"):
        client.get(url)
    assert network.connections == []


def test_redirects_are_counted_and_may_be_declined(serve):
    site = serve({f"/{n}": moved(f"/{n - 1}") for n in range(1, 7)} | {"/0": "Here", "/bare": (302, {}, "")})
    site.pages["/missing"] = 404, {"Location": "/0"}, "Sorry"
    with Http(site.url) as client:
        assert client.get(f"{site.url}/5").body == b"Here"
        with pytest.raises(DocmuxError, match="limit of 5 times"):
            client.get(f"{site.url}/6")
        replies = [
            client.get(site.url + path, follows=lambda to: "/2" not in to)
            for path in ("/4", "/bare", "/missing")
        ]
    assert [(each.url.removeprefix(site.url), each.status, each.body) for each in replies] == [
        ("/2", 302, b""),
        ("/bare", 302, b""),
        ("/missing", 404, b""),
    ]


def test_a_body_that_is_not_wanted_is_not_read(serve):
    site = serve({"/a": (200, {"Content-Type": "video/mp4", "Content-Length": 2**40}, ""), "/b": "Page"})
    with Http(site.url) as client:
        a, b = (client.get(site.url + path, wants=lambda sent: "html" in sent) for path in ("/a", "/b"))
    assert (a.url, a.status, a.headers["content-type"], a.body) == (f"{site.url}/a", 200, "video/mp4", b"")
    assert b.body == b"Page"


def test_a_packed_file_arrives_as_it_is_and_a_page_unpacked(serve):
    packed, site = gzip.compress(b"Text"), serve()
    site.default = 200, {"Content-Encoding": "gzip"}, packed
    with Http(site.url, {"X-Key": "k"}) as client:
        bodies = [client.get(site.url + path, limit=len(packed)).body for path in ("/a.gz", "/a.tgz", "/a")]
    assert bodies == [packed, packed, b"Text"]
    assert [sent["Accept-Encoding"] for _, sent in site.requests] == ["identity", "identity", "gzip"]
    assert site.requests[0][1]["User-Agent"].startswith("docmux/")


def test_a_secret_that_http_cannot_carry_is_not_quoted(serve):
    site = serve()
    with (
        Http(site.url, {"X-Key": "hunter2\n"}) as client,
        pytest.raises(DocmuxError, match="check `headers`") as error,
    ):
        client.get(site.url)
    assert "hunter2" not in str(error.value)


def test_a_page_cannot_steer_to_another_private_origin(serve, fetch, network):
    other = serve({"/a.md": "# Private"})
    links = ["ok.md", f"{other.url}/a.md", f"https://127.0.0.1:{other.port}/b", "https://2130706433/c", "via"]
    site = serve({"/ok.md": "# Ok", "/via": moved(f"{other.url}/a.md")})
    site.pages["/llms.txt"] = "".join(f"- [x]({link})\n" for link in [*links, "file:///etc/hostname"])
    copy = fetch(f"{site.url}/llms.txt")
    assert list(files(copy)) == ["ok.md"] and other.requests == []
    assert len(copy.problems) == 4 and all("you did not name it" in each for each in copy.problems)
    with pytest.raises(DocmuxError, match="not HTTPS"):
        fetch(f"{other.url}/a.md", trusted=False)
    assert list(files(fetch(f"{other.url}/a.md", trusted=False, listed_at=f"{other.url}/simple/"))) == [
        "a.md"
    ]


def test_the_connection_goes_to_the_address_that_was_judged(public_site, network):
    with Http() as client:
        assert client.get("https://kiln.example/a.md").body == b"# Public"
        assert (network.connections, public_site.requests[0][1]["Host"]) == ([PUBLIC], "kiln.example")
        with pytest.raises(DocmuxError, match="CERTIFICATE_VERIFY_FAILED"):
            client.get("https://other.example/a.md")


def test_credentials_go_only_to_their_own_origin_and_into_no_file(serve, public_site, fetch, tmp_path):
    site = serve(
        {"/llms.txt": "- [a](a.md)\n- [b](gone.md?key=hunter2)", "/a.md": moved("https://kiln.example/a.md")}
    )
    url = site.url.replace("//", "//ann:hunter2@")
    copy = fetch(f"{url}/llms.txt", headers={"X-Key": "hunter2"})
    assert all(
        each["Authorization"] == "Basic YW5uOmh1bnRlcjI=" and each["X-Key"] for _, each in site.requests
    )
    assert [(each["Authorization"], each["X-Key"]) for _, each in public_site.requests] == [(None, None)]
    with pytest.raises(DocmuxError) as error:
        fetch(f"{url}/missing?token=hunter2")
    with pytest.raises(DocmuxError, match="not a valid HTTP address") as unescaped:
        fetch(url.replace("hunter2", "a/hunter2"))
    assert "hunter2" not in repr(
        [error.value, unescaped.value, copy.problems, copy.urls, list(tmp_path.rglob("*"))]
    )


def test_a_proxy_is_used(serve, network, monkeypatch):
    proxy, near = serve({"http://kiln.example/a.md": "# Proxied"}), serve({"/a.md": "# Direct"})
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for url, text in (("http://kiln.example/a.md", b"# Proxied"), (f"{near.url}/a.md", b"# Direct")):
        with Http(url) as client:
            assert client.get(url).body == text


def test_a_failure_is_tried_again_after_the_pause_that_is_asked(serve):
    replies, times = [(429, {"Retry-After": "1"}, ""), None, "# A"], []
    site = serve({"/a.md": lambda _: times.append(time.monotonic()) or replies.pop(0)})
    with Http(site.url) as client:
        assert client.get(f"{site.url}/a.md").body == b"# A"
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(
    ("page", "error"),
    [
        (moved("/a"), "limit of 5 times"),
        ((200, {"Content-Length": 2**40}, ""), "limit of 1 MiB"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(2**22))), "limit of 1 MiB"),
        ((200, {"Content-Length": 100, "Connection": "close"}, "cut"), "connection .* failed"),
        ((200, {"Content-Length": 100}, "stalls"), "sent nothing for the limit"),
        ((503, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, ""), "asks for a pause"),
    ],
    ids=["redirects", "stated size", "true size", "cut", "stall", "pause"],
)
def test_limits(serve, monkeypatch, page, error):
    monkeypatch.setattr(http, "STALL_SECONDS", 0.5)
    site = serve({"/a": page})
    with Http(site.url) as client, pytest.raises(DocmuxError, match=error):
        client.get(f"{site.url}/a", limit=2**20)


@pytest.mark.parametrize(
    "start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"], ids=["head", "body"]
)
def test_a_trickle_is_given_up(serve, monkeypatch, start):
    monkeypatch.setattr(http, "STALL_SECONDS", 0.5)
    site = serve()
    site.default = site.trickle(start)
    with Http(site.url) as client, pytest.raises(ConnectionError, match="is too slow"):
        client.get(site.url)


def test_a_download_earns_time_as_it_comes(serve, monkeypatch):
    """It is done only after the time that a silent host gets."""
    monkeypatch.setattr(http, "STALL_SECONDS", 0.5)
    site, size = serve(), 2**20

    def page(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n" + bytes(size))
        for _ in range(20):
            site.stopped.wait(0.1)
            request.wfile.write(b"x")

    site.default = page
    with Http(site.url) as client:
        assert len(client.get(site.url).body) == size + 20


def test_a_pause_until_a_time_that_has_passed_is_none(serve):
    replies = [(503, {"Retry-After": "Sat, 01 Jan 2000 00:00:00 GMT"}, ""), "# A"]
    site = serve({"/": lambda _: replies.pop(0)})
    with Http(site.url) as client:
        assert client.get(site.url).body == b"# A"


def test_four_requests_at_once_to_a_host(serve, monkeypatch):
    monkeypatch.setattr(http, "_turns", {})
    running, counts, together = [], [], threading.Barrier(4, timeout=20)

    def page(request):
        running.append(request)
        counts.append(len(running))
        together.wait()
        running.remove(request)
        return html("A")

    site = serve({"/": page})
    with Http(site.url) as one, Http(site.url) as two, ThreadPoolExecutor(24) as pool:
        assert {reply.status for reply in pool.map(lambda each: each.get(site.url), [one, two] * 12)} == {200}
    assert max(counts) == 4


@pytest.mark.parametrize(
    "url",
    ["https://inner.example/a.git", "http://kiln.example/a", "git@kiln.example:a", "file:///a", "ext::sh"],
)
def test_a_repository_from_metadata_must_be_public_https(fetchers, network, recording_git, url):
    network.names = {"inner.example": ["10.0.0.1"], "kiln.example": [PUBLIC]}
    with pytest.raises(DocmuxError, match="you did not name it"):
        fetchers.tags(Remote(url, trusted=False))
    assert not recording_git.exists()


def test_git_is_held_to_the_judged_address_also_after_a_rename(fetchers, public_site, recording_git):
    service = "/info/refs?service=git-upload-pack"
    public_site.pages |= {f"/old{service}": moved(f"/new{service}", 301), f"/new{service}": ""}
    assert fetchers.tags(Remote("https://kiln.example/old", trusted=False)) == ["v1"]
    calls = recording_git.read_text().splitlines()
    assert "https://kiln.example/new" in calls[-1]
    assert all(
        f"Resolve=kiln.example:443:{PUBLIC}" in each and "followRedirects=false" in each for each in calls
    )


def test_a_repository_may_be_on_any_port(fetchers, network, recording_git):
    network.names["kiln.example"] = [PUBLIC]
    assert fetchers.tags(Remote("https://kiln.example:65535/a", trusted=False)) == ["v1"]
    assert f"Resolve=kiln.example:65535:{PUBLIC}" in recording_git.read_text()
    with pytest.raises(DocmuxError, match="not plain HTTPS"):
        fetchers.tags(Remote("https://kiln.example:65536/a", trusted=False))


@pytest.fixture
def recording_git(tmp_path, monkeypatch):
    """A `git` that connects to nothing, and the file in which it notes what it would have connected for."""
    script = f"""#!/bin/sh
case "$*" in *--get-url*) for last; do :; done; echo "$last"; exit;; esac
echo "$*" >> {tmp_path}/calls
case "$*" in *"-- https://kiln.example/old"*) echo "fatal: returned error: 301" >&2; exit 128;; esac
printf '{"a" * 40}\\trefs/tags/v1\\n'
"""
    (write(tmp_path / "bin", {"git": script}) / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    return tmp_path / "calls"
