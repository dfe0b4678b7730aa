import json

import pytest

from support import ALIAS_BOMB, book, catalogue

PAGE = {"a.md": "# A\n\nwalrus\n"}


def names(done):
    return [line.partition(":")[0] for line in done.stdout.splitlines() if not line.startswith(" ")]


def test_all_mistakes_are_named_together(project):
    config = """
serach: {}
search: {max_results: many}
sources:
  - {name: 1st, type: acdc, path: docs}
  - {name: a, type: mdbok, path: docs}
  - {name: A, type: acdc, path: docs, inclde: x}
  - {name: b, pth: docs}
  - docs
"""
    project.write({"my.yaml": config})
    done = project.run("serve", "--config", "my.yaml", status=2)
    assert done.stdout == "" and all("my.yaml: " in line for line in done.stderr.splitlines())
    for part in [
        "did you mean 'search'",
        "search.max_results: should be a valid integer",
        "sources[0]: name: is a URI scheme",
        "did you mean 'mdbook'",
        "sources[2]: name: 'a' is used twice",
        "did you mean 'include'",
        "sources[3]: path: this key is required",
        "sources[4]: should be a mapping",
    ]:
        assert part in done.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sources:\n\t- x", "invalid YAML at line 2"),
        ("tools: all\ntools: gateway", "appears twice"),
        ("- a list", "should be a mapping"),
        ("server: {name: café}".encode("latin-1"), "not UTF-8"),
        (
            ALIAS_BOMB,
            "fewer aliases",
        ),
        ("a: " + "[" * 100_000, "nest"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_config(project, content, message):
    project.write({"my.yaml": content})
    assert message in project.run("check", "--config", "my.yaml", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_as_people_save_it(project, encoding):
    project.write(PAGE, "café")
    text = "server: {name: 1.10}  \nsearch:\nsources:\n- {name: no, path: café, include: '*.md', description: 2.0}\n"
    project.write({"my.yaml": text.replace("\n", "\r\n").encode(encoding)})
    server = project.start("--config", "my.yaml")
    assert server.client.server_info.name == "1.10"
    assert server.state() == "no: folder, 1 document, ready - 2.0"


def test_precedence(project):
    project.write(PAGE, "conf/docs")
    project.write(
        {"conf/my.yaml": "server: {name: file, instructions: from-file}\nsources: [{name: d, path: docs}]"}
    )
    project.write({"conf/.env": "\ufeffDOCMUX_SERVER__NAME = dotenv\r\nDOCMUX_TOOLS=gateway\r\nOTHER=1\r\n"})
    env = {"DOCMUX_CONFIG": "conf/my.yaml"}
    server = project.start(env=env)
    assert server.client.server_info.name == "dotenv" and "from-file" in server.client.instructions
    assert server.search("walrus") == ["d://a#a"]
    server = project.start(
        "--transport", "stdio", env=env | {"DOCMUX_SERVER__NAME": "env", "DOCMUX_TRANSPORT": "http"}
    )
    assert server.client.server_info.name == "env" and len(server.tools()) == 3
    wrong = project.run("check", env=env | {"DOCMUX_SEARCH__MAX_RESULTS": "0"}, status=2)
    assert "DOCMUX_* variables: search.max_results" in wrong.stderr


def test_where_sources_come_from(project):
    work = project.write(PAGE | {"sub/b.md": "b"}, "work")
    assert names(project.run("check", cwd=work)) == ["work"]
    project.write({"docmux.yaml": "sources: [{name: found, path: sub}]"}, "work")
    assert names(project.run("check", cwd=work)) == ["found"]
    named = project.config([{"name": "named", "path": "work"}])
    assert names(project.run("check", "--config", named, cwd=work)) == ["named"]
    assert names(project.run("check", "--config", named, "sub", cwd=work)) == ["sub"]


def test_bare_paths_are_named_and_recognised(project):
    project.write(book(PAGE), "My Book")
    project.write(PAGE | {"node_modules/x/b.md": "b"}, "a/2024")
    project.write({"docs/a.md": "a", "README.md": "r", "other.md": "o"}, "b/2024")
    project.write({"api.json": json.dumps(catalogue({"a": "a"}))})
    assert [
        line.partition(", ready")[0]
        for line in project.run("check", "My Book", "a/2024", "b/2024", "api.json").stdout.splitlines()
    ] == [
        "my-book: mdbook, 1 document",
        "docs-2024: folder, 1 document",
        "docs-2024-2: folder, 2 documents",
        "api: catalogue, version 1.2.0, 1 document",
    ]


@pytest.mark.parametrize("where", ["/", "home"])
def test_the_root_and_home_are_not_served_unasked(project, where):
    project.write(PAGE, "home")
    assert "docmux /path/to/docs" in project.start(cwd=project.path / where).call("list_sources")


@pytest.mark.parametrize(
    "files",
    [
        {"docmux.yaml": "sources: [{name: a, path: ..}]"},
        {"docmux.yaml": "sources: [{name: a, path: link}]"},
        {"docmux.yaml": "sources: [{name: a, type: mdbook, path: ., include_roots: '~'}]"},
        {"docmux.yaml": "cache_dir: ../elsewhere"},
        {"docmux.yaml": "search: {model: ../model}"},
        {"docmux.yaml": "search: {model: someone/model}"},
        {"docmux.yaml": "transport: http"},
        {"docmux.yaml": "http: {allowed_origins: 'https://example.org'}"},
        {"docmux.yaml": "", ".env": "DOCMUX_TRANSPORT=http"},
        {"docmux.yaml": "", ".env": 'DOCMUX_SOURCES=\'[{"name": "a", "path": ".."}]\''},
    ],
)
def test_a_found_config_is_not_trusted(project, files):
    clone = project.write(files, "clone")
    (clone / "link").symlink_to(project.path / "home")
    assert "pass it with --config" in project.run("check", cwd=clone, status=2).stderr


def test_a_named_config_is_trusted(project):
    project.write(PAGE, "docs")
    clone = project.write({"docmux.yaml": "sources: [{name: a, path: ../docs}]"}, "clone")
    assert names(project.run("check", "--config", "docmux.yaml", cwd=clone)) == ["a"]


def test_the_top_of_the_disk_is_no_config(project):
    assert "not a config file" in project.run("check", "--config", project.path.anchor, status=2).stderr


def test_add_leaves_sources_that_are_written_as_json_text(project):
    config = "sources: '" + json.dumps([{"name": "a", "path": "a"}]) + "'\n"
    project.write({"docmux.yaml": config, "a/a.md": "walrus", "b/b.md": "narwhal"})
    assert "add the source by hand" in project.run("add", "b", status=1).stderr
    assert (project.path / "docmux.yaml").read_text() == config
