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

from docmux import DocmuxError, Http, Remote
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
    ],
)
def test_an_address_that_was_not_typed_must_be_public(network, address):
    network.names["inner.example"] = [PUBLIC, address]
    with Http() as client, pytest.raises(DocmuxError, match="not a public address"):
        client.get("https://inner.example/")
    assert network.connections == []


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


def test_four_requests_at_once_to_a_host(serve):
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
