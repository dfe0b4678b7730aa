import re

import pytest
from mcp import MCPError

from support import eventually, split_next

MANIFEST = "server: {name: Handbook, version: 1.10, instructions: Read it.}\n"
CONFIG = ".acdc/config.yaml"
GUIDE = """---
name: The Guide
description: All about it
---
Preamble walrus.

# Guide

## Empty

### Setup

Install the walrus. See [other](other.md#top), [ref][r], ![image](other.md), `[code](other.md)` and [gone](gone.md).

#### Detail

A walrus again.

[r]: ../README.md
"""
FILES = {
    "README.md": "# Readme\n\n" + "Long first paragraph. " * 20,
    "docs/guide.md": GUIDE,
    "docs/other.md": "No heading, one walrus.\n",
    "docs/long.md": "# Long\n\n"
    + "".join(f"Block{n} {'text ' * 300}\n\n" for n in range(8))
    + "## Sub\n\nx\n",
    "docs/node_modules/a.md": "x",
    "docs/.git/a.md": "x",
    "notes.md": "x",
}


@pytest.fixture(scope="module")
def server(shared):
    return shared.start("acdc", cwd=shared.write(FILES, "shop"))


def listed(server):
    return sorted(each.uri for each in server.ask("list_resources").resources)


def hits(server, query, **arguments):
    return re.findall(r"^- \*\*.*\]\((.*)\)$", server.call("search", query=query, **arguments), re.M)


def test_with_no_manifest(server, shared):
    arguments = {name: list(tool.input_schema["properties"]) for name, tool in server.tools().items()}
    assert arguments == {"search": ["query"], "read": ["uri"]}
    assert server.client.server_info.name == "shop Documentation" and "shop" in server.client.instructions
    found = {
        each.uri: (each.name, each.description, each.mime_type)
        for each in server.ask("list_resources").resources
    }
    assert sorted(found) == ["acdc://README", "acdc://docs/guide", "acdc://docs/long", "acdc://docs/other"]
    assert found["acdc://docs/guide"] == ("The Guide", "All about it", "text/markdown")
    assert found["acdc://docs/other"][:2] == ("other", "No heading, one walrus.")
    assert found["acdc://README"][0] == "Readme" and len(found["acdc://README"][1]) == 200
    assert hits(server, "walrus") and not (shared.path / "home/.cache").exists()


def test_no_documents_is_a_warning(project):
    server = project.start("acdc")
    assert (
        server.call("search", query="*") == "No results found for '*'"
        and "no Markdown documents" in server.log
    )


def test_with_an_index(project):
    manifest = (
        MANIFEST
        + "tools: [{name: search, description: Mine}]\nindex: {include: '**/*.md', exclude: [docs/l*.md]}"
    )
    project.write(FILES | {CONFIG: "\ufeff" + manifest.replace("\n", "\r\n")}, "c")
    server = project.start("acdc", "-c", "c", "-s", "x+y")
    assert listed(server) == [
        f"x+y://{path}" for path in ("README", "docs/guide", "docs/node_modules/a", "docs/other", "notes")
    ]
    info = server.client.server_info
    assert (info.name, info.version, server.client.instructions) == ("Handbook", "1.10", "Read it.")
    assert server.tools()["search"].description == "Mine"


def test_without_an_index(project):
    project.write(
        FILES | {CONFIG: MANIFEST, ".acdc/resources/a/b.md": GUIDE, ".acdc/resources/bare.md": "walrus"}, "c"
    )
    server = project.start("acdc", "-c", "c")
    assert listed(server) == ["acdc://a/b"] and len(hits(server, "walrus")) == 1
    assert "bare.md: skipped, as its front matter needs" in server.log


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({CONFIG: "server: {name: x}"}, "server.version: this key is required"),
        ({CONFIG: "server: ["}, "config.yaml: invalid YAML"),
        ({CONFIG: MANIFEST + "tools: [{name: a, description: a}, {name: a, description: b}]"}, "twice"),
        ({CONFIG: MANIFEST + "index: {exclude: [a]}"}, "index.include"),
        ({CONFIG: MANIFEST + "index: {include: [/docs/*.md]}"}, "absolute or leaves the root"),
        ({CONFIG: MANIFEST + "index: {include: [docs/../../*.md]}"}, "absolute or leaves the root"),
        ({CONFIG: MANIFEST + "index: {include: [none/*.md]}"}, "matches no file"),
        ({CONFIG: MANIFEST + "index: {include: ['*']}", "a.png": ""}, "a.png, which is not Markdown"),
        ({"mcp-metadata.yaml": ""}, "mcp-metadata.yaml to .acdc/config.yaml"),
        ({"mcp-prompts/a.md": ""}, "mcp-prompts/ to .acdc/prompts/"),
        ({CONFIG: MANIFEST, "mcp-resources/a.md": ""}, "mcp-resources/ to .acdc/resources/"),
    ],
)
def test_a_source_that_fails(project, files, message):
    done = project.run("acdc", cwd=project.write(files, "c"), status=1)
    assert message in done.stderr and done.stdout == ""


def test_the_search_reply(server):
    assert re.fullmatch(
        r"Search results for 'installing':\n\n"
        r"- \*\*The Guide\*\* · \[acdc://docs/guide#setup\]\(acdc://docs/guide#setup\)\n"
        r"  - docs/guide\.md > Guide > Empty > Setup · lines 11-13 · score \d+\.\d\d\n"
        r"  - \*\*Install\*\* the walrus\. See other.*\n\n",
        server.call("search", query="installing"),
    )
    assert server.call("search", query="zzqq") == "No results found for 'zzqq'"
    assert (
        len(hits(server, "*")) == 4 and len(hits(server, "walrus zzqq")) == len(hits(server, "walrsu")) == 2
    )
    assert hits(server, "empty") != ["acdc://docs/guide#empty"]


def test_reading(server):
    assert (
        server.call("read", uri="acdc://docs/guide")
        == GUIDE.split("---\n")[2]
        == server.resource("acdc://docs/guide")
    )
    assert server.call("read", uri="acdc://docs/guide#document") == "Preamble walrus.\n"
    assert "Detail" not in server.call("read", uri="acdc://docs/guide#setup")
    parts = [server.call("read", uri=f"acdc://docs/long#long~{n}") for n in range(1, 5)]
    assert (
        "".join(parts) == server.call("read", uri="acdc://docs/long#long") and max(map(len, parts)) <= 4_000
    )
    assert hits(server, "block5") == ["acdc://docs/long#long~3"]
    assert "unknown fragment" in server.error("read", uri="acdc://docs/long#long~5")


def test_content_mode_and_cross_references(server, shared):
    other = shared.start("acdc", "-c=shop", "--cross-ref", "--search-result-mode", "content")
    assert len(hits(other, "walrus")) == 3
    assert "one **walrus**.\n\nNo heading, one walrus.\n\n" in other.call("search", query="walrus")
    linked = GUIDE.replace("(other.md#top)", "(acdc://docs/other#top)").replace(
        "../README.md", "acdc://README"
    )
    assert linked.endswith(other.call("read", uri="acdc://docs/guide"))
    assert other.resource("acdc://docs/guide#detail").endswith("[r]: acdc://README\n")


def test_one_document_with_many_chunks_does_not_shorten_the_list(project):
    project.write(
        {"big.md": "# Walrus\n\nwalrus walrus\n\n" * 2_000}
        | {f"{n}.md": "a walrus " + "x " * 200 for n in range(20)},
        "docs",
    )
    assert len(hits(project.start("acdc", "-m", "15"), "walrus")) == 15


def test_boosts(project):
    files = {
        "keywords.md": "---\nkeywords: [walrus]\n---\n# A\n\ntext",
        "heading.md": "# A\n\n## Walrus\n\ntext",
        "title.md": "---\ntitle: Walrus\n---\ntext",
        "pathWalrus.md": "# A\n\ntext",
        "content.md": "# A\n\nwalrus",
    }
    project.write(files, "docs")
    kinds = [name.removesuffix(".md").removesuffix("Walrus") for name in files]
    sources = [
        {"name": f"{kind}{boost}", "path": "docs", f"{kind}_boost": boost}
        for kind in kinds
        for boost in (0, 200)
    ]
    project.write({"a.md": "walrus", "b.md": "---\nkeywords: walrus\n---\nwalrus"}, "equal")
    server = project.gateway([*sources, {"name": "unset", "path": "equal"}])
    assert server.found("walrus", source="unset") == ["b", "a"]
    for kind in kinds:
        without = server.found("walrus", source=f"{kind}0")
        assert len(without) == 4 and not any(each.startswith(kind) for each in without)
        assert server.found("walrus", source=f"{kind}200")[0].startswith(kind)


def test_flags_win_over_variables_and_those_over_dotenv(project):
    dotenv = "\ufeffcontent_dir=c\r\nuri_scheme = file\r\nACDC_MCP_SEARCH_IN_MEMORY=false\r\n"
    dotenv += "search.max_results=1\r\nOTHER=1\r\n"
    project.write({".env": dotenv, "c/docs/a.md": "walrus", "c/docs/b.md": "walrus"})
    assert hits(project.start("acdc"), "walrus") == ["file://docs/a#document"]
    assert list(project.path.glob("home/.cache/docmux/indexes/*/*.pack"))
    env = {"ACDC_MCP_URI_SCHEME": "env", "ACDC_MCP_SEARCH_MAX_RESULTS": "2"}
    assert hits(project.start("acdc", env=env), "walrus")[1] == "env://docs/b#document"
    assert hits(project.start("acdc", "-s", "flag", "--cross-ref=false", env=env), "walrus")[1].startswith(
        "flag://"
    )


def test_an_applications_dotenv_does_not_stop_it(project):
    dotenv = "AUTH_TYPE=oauth\nPORT=${APP_PORT}\nAUTH_API_KEYS=k\nSEARCH_RESULT_MODE=fuzzy\nAPP=café\nuri_scheme=kb\n"
    project.write({".env": dotenv.encode("latin-1"), "docs/a.md": "walrus"})
    server = project.start("acdc")
    assert hits(server, "walrus") == ["kb://docs/a#document"] and "search_all" not in repr(server.tools())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-c gone", "does not exist"),
        ("-t http", "--transport: should be"),
        ("-s 1x", "--uri-scheme: is a URI scheme"),
        ("-p x", "--port"),
        ("--search-path-boost=-1", "--search-path-boost"),
        ("--search-title-boost inf", "--search-title-boost"),
        (
            " ".join(
                f"--search-{each}-boost=0" for each in ("keywords", "heading", "title", "path", "content")
            ),
            "every boost",
        ),
        ("-a basic -u me", "needs a username and a password"),
        ("-a apikey", "needs API keys"),
        ("-k key", "the type is none"),
        ("-a basic -u me -P pw -k key", "the type is basic"),
        ("--nope", "No such option"),
    ],
)
def test_a_bad_setting_exits_1(project, flags, message):
    assert message in project.run("acdc", *flags.split(), status=1).stderr


def test_clients_are_told_of_changes_and_an_invalid_manifest_loses_nothing(project):
    project.write({CONFIG: MANIFEST + "index: {include: ['*.md']}", "a.md": "walrus"}, "c")
    old, new = (project.start("c", mode=mode) for mode in ("legacy", "auto"))
    assert old.client.server_capabilities.resources.list_changed and "Handbook: Read it." in old.state()
    subscription = project.enter(new.client.listen(resources_list_changed=True))
    new.state()
    project.write({"b.md": "walrus"}, "c")
    eventually(lambda: any(each.method == "notifications/resources/list_changed" for each in old.notices))
    assert type(new.portal.call(anext, aiter(subscription))).__name__ == "ResourcesListChanged"
    eventually(lambda: old.found("walrus") == ["a", "b"])
    project.write({CONFIG: "server: ["}, "c")
    eventually(lambda: "serving what it had: .acdc/config.yaml: invalid YAML" in old.call("list_sources"))
    assert old.found("walrus") == ["a", "b"] and "may be out of date" in old.call(
        "search_all", query="walrus"
    )


def test_in_a_gateway_include_replaces_the_index_and_replies_are_paged(project):
    project.write(
        FILES | {CONFIG: MANIFEST + "tools: [{name: read, description: Mine}]\nindex: {include: README.md}"},
        "c",
    )
    server = project.gateway(
        [{"name": "a", "path": "c", "include": "docs/*.md", "exclude": "docs/g*"}, {"name": "b", "path": "c"}]
    )
    assert len(hits(server, "*")) == 3 and hits(server, "*", source="b") == ["b://README#readme"]
    assert server.tools()["read"].description != "Mine"
    text, more = split_next(server.call("read", uri="a://docs/long"))
    assert text + server.call("read", uri="a://docs/long", offset=more) == FILES["docs/long.md"]


def test_exclude_takes_a_folder_and_a_negated_pattern_is_refused(project):
    project.write({"docs/a.md": "walrus", "docs/drafts/b.md": "walrus"}, "c")
    sources = [
        {"name": "a", "path": "c", "exclude": "docs/drafts"},
        {"name": "b", "path": "c", "include": "!x"},
    ]
    server = project.gateway(sources)
    assert server.found("walrus") == ["docs/a"] and "starts with '!'" in server.state()


def test_prompts(project):
    head = "---\nname: {}\ndescription: About\narguments:\n- {{name: topic}}\n- {{name: tone, required: false}}\n---\n"
    prompts = {
        "ask.md": head.format("ask") + "On {{.topic}}{{if .tone}}, {{.tone}}{{end}}.",
        "more/range.md": head.format("range") + "{{range .topic}}{{end}}",
        "bare.md": "no front matter",
    }
    for name in ("one", "two"):
        project.write(
            {f".acdc/prompts/{path}": text for path, text in prompts.items()} | {"README.md": "r"}, name
        )
    server = project.start("acdc", "-c", "one")
    [prompt] = server.ask("list_prompts").prompts
    assert [(each.name, each.required) for each in prompt.arguments] == [("topic", True), ("tone", False)]
    [message] = server.ask("get_prompt", "ask", {"topic": "{{.tone}} <b>"}).messages
    assert (message.role, message.content.text) == ("user", "On {{.tone}} <b>.")
    for arguments in ({}, {"topic": ""}):
        with pytest.raises(MCPError, match="missing required argument: topic"):
            server.ask("get_prompt", "ask", arguments)
    assert (
        "range.md: prompt skipped: template: 'range' is not supported" in server.log
        and "bare.md" in server.log
    )
    assert [each.name for each in project.start("one", "two").ask("list_prompts").prompts] == [
        "one-ask",
        "two-ask",
    ]
