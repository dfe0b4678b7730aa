"""What the core does for any format: choosing files, converting them in workers, and caching the result."""

from support import eventually

DOCS = [{"name": "docs", "path": "docs"}]


def test_a_file_is_converted_once_and_again_when_what_it_includes_changes(project, calls):
    project.write({"a.otl": "include code/part.c", "code/part.c": "walrus", "empty.otl": ""}, "docs")
    project.run("index", "--config", project.config(DOCS))
    server = project.gateway(DOCS)
    assert server.call("search_all", query="walrus") == "1. docs://a.otl#outline\n   Outline\n   walrus"
    assert server.read("docs://a.otl") == "# Outline\n\nwalrus\n"
    assert calls() == ["convert a.otl", "convert empty.otl"]
    assert "1 document, ready" in server.state() and "empty" not in server.call("list_sources", source="docs")
    for word in ("beluga", "narwhal"):
        project.write({"code/part.c": word}, "docs")
        assert word in server.read("docs://a.otl")
        eventually(lambda word=word: server.found(word) == ["a.otl"])


def test_a_file_that_fails_crashes_or_hangs_costs_only_itself_and_only_once(project, calls):
    with open(project.path / "site/sources.py", "a") as plugin:
        plugin.write("import docmux.jobs.worker\ndocmux.jobs.worker.LIMIT_SECONDS = 3\n")
    project.write({f"{word}.otl": word for word in ("beluga", "crash", "hang", "refuse", "plod")}, "docs")
    for _ in range(2):
        calls()
        report = project.run("check", "docs").stdout
        assert "2 documents, ready, 3 files skipped" in report
        assert (
            "crash.otl: converting it crashes" in report
            and "hang.otl: converting it takes over 3 s" in report
        )
        assert "refuse.otl: it is not an outline; mend it" in report
    assert calls() == []


def test_files_that_cannot_be_read_are_counted(project, calls):
    project.write({"a.md": "a", "b.sld": "b", "c.sld": "c", "d.png": "d"}, "docs")
    server = project.gateway([*DOCS, {"name": "all", "path": "docs", "include": "*"}])
    state = server.state()
    assert state.count("2 files left unread, as the format 'slides' needs the module 'absent_library'") == 2
    assert state.count("1 file left unread, as no installed plugin reads that format") == 1


def test_which_files_a_folder_serves(project):
    tops = ["README.rst", "CHANGELOG.md", "CONTRIBUTING.md", "doc/a.rst", "docs/b.md"]
    others = ["other.md", "docs/notes.txt", "docs/code.py", "docs/_build/c.md"]
    project.write(dict.fromkeys([*tops, *others], "walrus\n"), "repo")
    ignoring = {
        ".gitignore": "out/\r\n.tox\r\n*.gen.md\r\n[\r\n",
        "sub/.gitignore": "!kept.gen.md\n/local.md",
    }
    ignored = ["out/a.md", "sub/.tox/a.md", "a.gen.md", "sub/local.md"]
    project.write(ignoring | dict.fromkeys(["local.md", "sub/kept.gen.md", *ignored], "walrus"), "bare")
    server = project.start("repo", "bare")
    assert set(server.found("walrus", source="repo")) == {each.removesuffix(".md") for each in tops}
    assert set(server.found("walrus", source="bare")) == {"local", "sub/kept.gen"}
    project.write({".gitignore": "sub/"}, "bare")
    eventually(lambda: set(server.found("walrus", source="bare")) == {"local", "out/a", "a.gen"})
