"""What the core does for any format: choosing files, converting them in workers, and caching the result."""

import contextvars
import threading

import pytest

from docmux import DocmuxError, File, Format, Formats, Root, check_cancelled
from docmux.cancelling import Call, current_call
from docmux.formats.converter import Converter
from support import eventually, write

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


def test_a_file_that_fails_crashes_or_hangs_costs_only_itself_and_only_a_crash_is_tried_again(project, calls):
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
    assert set(calls()) == {"convert crash.otl"}


def test_a_converted_file_may_end_in_an_anchor_with_no_line_break(project, calls):
    server = project.docs({"a.otl": 'verbatim walrus\n\n<a id="end"></a>'})
    assert server.read("docs://a.otl").strip() == "walrus"


def test_a_cancelled_call_is_not_held_against_the_file_that_it_was_converting(tmp_path):
    """A call converts in its own thread where no worker can take the file."""
    file = File(Root(write(tmp_path / "docs", {"a.txt": "walrus"})), "a.txt")
    converter = Converter(
        Formats([Format("text", [".txt"], lambda _: check_cancelled())]), tmp_path, "", False
    )
    cancelled, call = threading.Event(), contextvars.Context()
    cancelled.set()
    call.run(current_call.set, Call(cancelled, bool))
    with pytest.raises(DocmuxError, match="cancelled"):
        call.run(converter.convert, file, "a.txt")
    assert converter.ready(file) is None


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
