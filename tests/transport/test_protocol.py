"""What the specification promises a client: errors, notifications and roots."""

import json

import anyio
import mcp_types as types
import pytest
from mcp import MCPError
from mcp.client.sse import sse_client
from mcp.server.subscriptions import PromptsListChanged, ResourceUpdated

from support import Wire, eventually

pytestmark = pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")

SOURCES = [{"name": "docs", "path": "app"}]
PAGE = "# Page\n\n## One\n\n{}\n\n## Two\n\nsame\n"
PROMPT = "---\nname: {}\ndescription: A prompt\n---\nText"


@pytest.fixture(scope="module")
def url(shared):
    files = {"docs/a.md": PAGE.format("old"), "docs/b.md": '--8<-- "part.txt"', "docs/part.txt": "old"}
    shared.write(files | {"docs/gone.md": "soon", "docs/other.md": "old"}, "app")
    return shared.http("serve", "--transport", "http", "--config", shared.config(SOURCES))[1]


def code_of(server, method, *args):
    with pytest.raises(MCPError) as caught:
        server.ask(method, *args)
    return caught.value.error.code, caught.value.error.message


def roots_of(folders):
    async def answer(_):
        return types.ListRootsResult(roots=[types.Root(uri=each.as_uri()) for each in folders])

    return answer


@pytest.mark.parametrize(("mode", "not_found"), [("legacy", -32002), ("auto", -32602)])
def test_unknown_names_are_protocol_errors(shared, url, mode, not_found):
    server = shared.connect(f"{url}/mcp", mode)
    assert code_of(server, "call_tool", "search_al") == (
        -32602,
        "unknown tool 'search_al'; did you mean 'search_all'?",
    )
    assert code_of(server, "get_prompt", "absent")[0] == -32602
    assert code_of(server, "read_resource", "docs://absent")[0] == not_found


def test_a_line_that_is_no_message_gets_an_error_and_the_next_is_served(project):
    wire = Wire(project.spawn("mdsel")).ready()
    ping = {"jsonrpc": "2.0", "id": 7, "method": "ping"}
    for line, request_id, code in [
        (b'{"jsonrpc": "2.0", "id": 1, "meth', None, -32700),
        (b"\xff\xfe", None, -32700),
        (b"[" * 100_000, None, -32700),
        (b"42", None, -32600),
        (json.dumps([ping]).encode(), None, -32600),
        (b'{"jsonrpc": "2.0", "method": 1, "params": "bar"}', None, -32600),
        (b'{"jsonrpc": "2.0", "id": "a"}', "a", -32600),
        (json.dumps(ping | {"jsonrpc": "1.0"}).encode(), 7, -32600),
        (json.dumps(ping | {"method": "absent"}).encode(), 7, -32601),
    ]:
        wire.process.stdin.write(line + b"\n")
        wire.process.stdin.flush()
        reply = wire.receive()
        assert (reply["id"], reply["error"]["code"]) == (request_id, code), line[:50]
    wire.send(ping)
    assert wire.receive()["result"] == {}


def test_a_listener_hears_of_just_what_changed(shared, url):
    server = shared.connect(f"{url}/mcp", "auto")
    server.state()
    uris = [f"docs://docs/{each}" for each in ("a#two", "a#one", "a.md", "b", "gone", "new")]
    events = shared.enter(server.client.listen(prompts_list_changed=True, resource_subscriptions=uris))

    async def take(count):
        with anyio.fail_after(20):
            return {await anext(events) for _ in range(count)}

    for files, heard in [
        ({"docs/a.md": PAGE.format("new"), "docs/other.md": "new"}, map(ResourceUpdated, uris[1:3])),
        ({"docs/part.txt": "newer"}, [ResourceUpdated(uris[3])]),
        ({".acdc/prompts/one.md": PROMPT.format("one")}, [PromptsListChanged()]),
    ]:
        shared.write(files, "app")
        heard = set(heard)
        assert server.portal.call(take, len(heard)) == heard
    (shared.path / "app/docs/gone.md").rename(shared.path / "app/docs/new.md")
    assert server.portal.call(take, 2) == set(map(ResourceUpdated, uris[4:]))


def test_a_client_that_opened_with_initialize_hears_too(shared, url):
    server = shared.connect(sse_client(f"{url}/sse"))
    offered = server.client.server_capabilities
    assert offered.resources.subscribe and offered.prompts.list_changed
    for uri in ("docs://docs/b", "docs://docs/other"):
        server.ask("subscribe_resource", uri)
    server.ask("unsubscribe_resource", "docs://docs/b")
    shared.write(
        {"docs/part.txt": "3", "docs/other.md": "3", ".acdc/prompts/2.md": PROMPT.format("two")}, "app"
    )

    def heard(ending):
        return [each for each in server.notices if each.method.endswith(ending)]

    eventually(lambda: heard("prompts/list_changed") and heard("resources/updated"))
    assert {each.params.uri for each in heard("resources/updated")} == {"docs://docs/other"}


def test_a_stand_in_promises_no_news_of_lists_that_cannot_change(project):
    offered = project.start("mdsel", mode="auto").client.server_capabilities
    assert not offered.tools.list_changed and not offered.prompts.list_changed


def test_each_new_client_is_told_of_the_sources_as_they_are_now(shared, url):
    shared.config([*SOURCES, {"name": "later", "path": "app"}])
    first = shared.connect(f"{url}/mcp")
    eventually(lambda: "later" in first.call("list_sources"))
    for transport, mode in [
        (f"{url}/mcp", "legacy"),
        (f"{url}/mcp", "auto"),
        (sse_client(f"{url}/sse"), "legacy"),
    ]:
        assert shared.connect(transport, mode).client.instructions.startswith(
            "Documentation for: docs, later."
        )


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_server_with_no_sources_serves_the_clients_roots(project, mode):
    home = project.write({"secret.md": "walrus"}, "home")
    opened = project.write(
        {"a.md": "walrus", "docmux.yaml": "sources: [{name: x, path: ../home}]"}, "my app é"
    )
    folders = [opened, home, project.path / "absent"]
    server = project.start(cwd=home, mode=mode, list_roots_callback=roots_of(folders))
    assert server.search("walrus") == ["my-app--://a#document"]
    if mode == "legacy":
        folders[:] = [project.write({"b.md": "walrus"}, "next")]
        server.ask("send_roots_list_changed")
        eventually(lambda: server.search("walrus") == ["next://b#document"])


def test_roots_are_not_used_over_http_or_beside_sources(project):
    roots = roots_of([project.write({"a.md": "walrus"}, "opened")])
    project.write({"docs/b.md": "walrus"})
    _, url = project.http("serve", "--transport", "http", "--config", project.config([]))
    for transport, mode in [(sse_client(f"{url}/sse"), "legacy"), (f"{url}/mcp", "auto")]:
        assert "no sources" in project.connect(transport, mode, list_roots_callback=roots).call(
            "list_sources"
        )
    assert project.start("docs", list_roots_callback=roots).found("walrus") == ["b"]
