import base64
import itertools
import json
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from support import eventually

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
ACCEPT = {"Accept": "application/json, text/event-stream"}
ASKED_HEADERS = "authorization, content-type, mcp-protocol-version, mcp-method, x-api-key"
# Making a client takes longer than a request. Each request still gets a connection of its own.
HTTP = httpx2.Client(trust_env=False, limits=httpx2.Limits(max_keepalive_connections=0))
HELD = """
import pathlib, time, docmux

def wait(*_):
    pathlib.Path("waiting").touch()
    while pathlib.Path("hold").exists():
        time.sleep(0.05)
    return "done"

class Held(docmux.Source):
    def scan(self):
        return docmux.Listing({"a": "1"})
    def load(self, path):
        return docmux.Document(wait())

@docmux.hookimpl
def docmux_source_types():
    return [docmux.SourceType("held", lambda settings: Held())]

@docmux.hookimpl
def docmux_tools():
    return [docmux.Tool("wait", "Waits", docmux.Model, wait)]
"""


def serve(project, env=None, sources=({"name": "docs", "path": "docs"},), **settings):
    project.write({"docs/a.md": "walrus"})
    return project.http(
        "serve", "--transport", "http", "--config", project.config(sources, **settings), env=env
    )


def status(url, path="/mcp", headers=None, **options):
    options = options or {"json": PING}
    return HTTP.post(url + path, headers=ACCEPT | (headers or {}), **options).status_code


def get(url):
    return HTTP.get(url)


def preflight(url, origin):
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": ASKED_HEADERS}
    return HTTP.options(url, headers=asked | {"Origin": origin})


def with_headers(url, headers):
    return streamable_http_client(
        f"{url}/mcp", http_client=httpx2.AsyncClient(headers=headers, trust_env=False)
    )


def basic(pair):
    return {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}


@pytest.fixture(scope="module")
def url(shared):
    sources = [{"name": "docs", "path": "docs"}, {"name": "gone", "path": "gone"}]
    return serve(
        shared, sources=sources, http={"allowed_hosts": "docs.test", "allowed_origins": ["https://app.test"]}
    )[1]


@pytest.mark.parametrize("kind", ["legacy", "auto", "sse"])
def test_each_transport_and_era(shared, url, kind):
    server = shared.connect(sse_client(f"{url}/sse")) if kind == "sse" else shared.connect(f"{url}/mcp", kind)
    assert server.found("walrus") == ["a"] and "docs" in server.client.instructions
    assert bool(server.client.server_capabilities.resources.list_changed) == (kind != "legacy")
    assert str(shared.path) not in server.state() + server.error("read_uri", uri="gone://a") + server.error(
        "mdsel", files="x.md"
    )


def test_sse_clients_are_told_of_changes(shared, url):
    server = shared.connect(sse_client(f"{url}/sse"))
    server.state()
    shared.write({"docs/new.md": "new"})
    eventually(lambda: any(each.method == "notifications/resources/list_changed" for each in server.notices))


@pytest.mark.parametrize("path", ["/mcp", "/sse", "/messages/"])
def test_foreign_hosts_and_origins_are_refused(url, path):
    assert status(url, path, {"Host": "evil.test"}) == 421
    assert status(url, path, {"Origin": "http://evil.test"}) == status(url, path, {"Origin": "null"}) == 403


def test_allowed_hosts_and_origins(url):
    for headers in (
        {"Host": "docs.test:443"},
        {"Origin": "https://app.test"},
        {"Origin": "http://localhost:6274"},
    ):
        assert status(url, headers=headers) == 200


@pytest.mark.parametrize("path", ["/mcp", "/sse", "/messages/"])
def test_a_preflight_is_answered_for_allowed_origins_alone(url, path):
    for origin in ("https://app.test", "http://localhost:6274"):
        reply = preflight(url + path, origin)
        assert reply.is_success and reply.headers["access-control-allow-origin"] == origin
        assert reply.headers["access-control-allow-headers"] == ASKED_HEADERS
        assert "POST" in reply.headers["access-control-allow-methods"]
    refused = preflight(url + path, "https://app.test.evil.test")
    assert refused.status_code == 403 and "access-control-allow-origin" not in refused.headers


def test_a_reply_is_plain_json_that_an_allowed_page_may_read(url):
    eventually(lambda: get(f"{url}/ready").is_success)
    reply = HTTP.post(f"{url}/mcp", json=PING, headers=ACCEPT | {"Origin": "https://app.test"})
    assert reply.json()["result"] == {} and reply.headers["access-control-allow-origin"] == "https://app.test"


@pytest.mark.parametrize("path", ["/mcp", "/messages/"])
def test_an_oversized_request_gets_413(url, path):
    body = json.dumps(PING | {"params": {"x": "x" * 2**20}}).encode()
    assert status(url, path, {"Content-Type": "application/json"}, content=body) == 413
    assert status(url) == 200


@pytest.mark.parametrize(
    ("env", "right", "wrong"),
    [
        (
            {"DOCMUX_AUTH__TYPE": "apikey", "DOCMUX_AUTH__API_KEYS": "s3cret, 0012"},
            [{"X-API-Key": "s3cret"}, {"Authorization": "bearer 0012"}],
            [
                {"X-API-Key": "s3cre"},
                {"X-API-Key": ""},
                {"X-API-Key": b"\xff"},
                {"Authorization": "Basic s3cret"},
            ],
        ),
        (
            {
                "DOCMUX_AUTH__TYPE": "basic",
                "DOCMUX_AUTH__BASIC__USERNAME": "é",
                "DOCMUX_AUTH__BASIC__PASSWORD": "s3cret:",
            },
            [basic("é:s3cret:")],
            [basic("é:s3cret"), basic(":"), {"Authorization": "Basic !"}, {"X-API-Key": "s3cret:"}],
        ),
    ],
)
def test_authentication(project, env, right, wrong):
    process, url = serve(project, env)
    for headers, path in itertools.product(
        [{}, *wrong], ["/mcp", "/sse", "/messages/?session_id=0", "/other"]
    ):
        assert status(url, path, headers) == 401
    assert get(f"{url}/sse").status_code == 401 and get(f"{url}/health").text == "ok"
    assert preflight(f"{url}/mcp", "http://localhost").is_success
    refused = HTTP.post(f"{url}/mcp", headers={"Origin": "http://localhost"})
    assert (refused.status_code, refused.headers["access-control-allow-origin"]) == (401, "http://localhost")
    for headers in right:
        assert project.connect(with_headers(url, headers)).found("walrus") == ["a"]
    process.terminate()
    assert b"s3cret" not in process.communicate()[1]


def test_credentials_that_would_go_unused_stop_start_up(project):
    config = project.config([], transport="http", auth={"api_keys": ["s3cret"]})
    errors = project.run("--config", config, status=2).stderr
    assert "make it apikey" in errors and "s3cret" not in errors


def test_ready_waits_for_the_first_index(project):
    project.plugin("held", HELD)
    project.write({"hold": ""})
    _, url = serve(project, sources=[{"name": "held", "type": "held", "path": "."}])
    assert (get(f"{url}/health").status_code, get(f"{url}/ready").status_code) == (200, 503)
    (project.path / "hold").unlink()
    eventually(lambda: get(f"{url}/ready").status_code == 200)


def test_sigterm_lets_a_call_finish_and_ends_open_streams(project):
    project.plugin("held", HELD)
    project.write({"hold": ""})
    process, url = serve(project)
    call = PING | {"method": "tools/call", "params": {"name": "wait"}}
    with ThreadPoolExecutor() as pool, HTTP.stream("GET", f"{url}/sse"):
        reply = pool.submit(HTTP.post, f"{url}/mcp", json=call, headers=ACCEPT, timeout=30)
        eventually((project.path / "waiting").exists)
        process.terminate()
        eventually(lambda: not any(each.status == "LISTEN" for each in process.net_connections()))
        with pytest.raises(TimeoutError):
            reply.result(1.5)
        (project.path / "hold").unlink()
        assert '"text":"done"' in reply.result().text
        assert process.communicate(timeout=15)[1] == b"" and process.returncode == 0


@pytest.fixture(scope="module")
def replica(shared, url):
    return shared.http("serve", "--transport", "http", "--config", "config.yaml")[1]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_requests_may_alternate_between_replicas(project, url, replica, mode):
    ports = itertools.cycle(httpx2.URL(each).port for each in (url, replica))
    used = []

    async def balance(request):
        used.append(next(ports))
        request.url = request.url.copy_with(port=used[-1])

    client = httpx2.AsyncClient(event_hooks={"request": [balance]}, trust_env=False)
    server = project.connect(streamable_http_client(f"{url}/mcp", http_client=client), mode)
    for _ in range(3):
        assert server.read(server.search("walrus")[0]) == server.resource("docs://a") == "walrus"
    assert len(set(used)) == 2


def test_a_port_in_use_is_named(shared, url):
    done = shared.run("docs", "--transport", "http", "--port", url.rpartition(":")[2], status=1)
    assert "cannot listen on 127.0.0.1" in done.stderr


def test_the_acdc_stand_in_over_http(project):
    project.write({"docs/a.md": "walrus", ".env": "transport=sse\nAUTH_TYPE=apikey\nPORT=${APP_PORT}\n"})
    _, url = project.http("acdc", "-k", "one,two")
    assert status(url) == 401 and get(f"{url}/health").text == "ok"
    for transport in (
        sse_client(f"{url}/sse", {"X-API-Key": "one"}),
        with_headers(url, {"X-API-Key": "two"}),
    ):
        assert "acdc://docs/a" in project.connect(transport).call("search", query="walrus")
