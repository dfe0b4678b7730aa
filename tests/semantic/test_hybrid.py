"""With the real model, which is downloaded on first use."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import LocalEntryNotFoundError

from support import Wire, eventually, skip_offline

MODEL = "Xenova/all-MiniLM-L6-v2"
FILES = {
    "clean.md": "# Cleaning\n\nRemove build artifacts to reclaim storage.",
    "login.md": "# Signing in\n\nAuthenticate with your password. Call `open_session` first.",
    "rest.md": "# Rest\n\nGo to bed early, and take a nap when tired.",
    "session.md": "# Sessions\n\nHow to open a session, and what an open session is.",
    "tea.md": "# Tea\n\nSteep the leaves for three minutes.",
}
PARAPHRASE = "free up disk space"


@pytest.fixture(scope="module", autouse=True)
def model_files():
    def find(**options):
        files = ("onnx/model_quantized.onnx", "tokenizer.json")
        return [Path(hf_hub_download(MODEL, file, **options)) for file in files]

    with suppress(LocalEntryNotFoundError):
        return find(local_files_only=True)
    with suppress(LocalEntryNotFoundError):
        return find()
    return skip_offline("the embedding model is not on this machine, and its hub")


def embedded(server):
    eventually(lambda: "ready, embedded" in server.call("list_sources"), 60)
    return server


def vectors(project):
    with closing(sqlite3.connect(next(project.cache.glob("vectors/*/*.sqlite")))) as database:
        return dict(database.execute("SELECT id, vector FROM vectors"))


@pytest.fixture(scope="module")
def server(shared):
    shared.write(FILES, "docs")
    shared.write(
        {"a.md": "# Speicher\n\nSpeicherplatz freigeben", "b.md": "# Tee\n\nTee und Speicherplatz"}, "de"
    )
    sources = [{"name": "docs", "path": "docs"}, {"name": "de", "path": "de", "language": "de"}]
    return embedded(shared.gateway(sources, search={"semantic": True}))


def test_a_paraphrase_is_found(server):
    assert server.found(PARAPHRASE)[0] == "clean"
    assert server.call("search", query=PARAPHRASE).startswith("No results")


def test_a_real_word_keeps_its_meaning_though_the_documents_have_a_near_one(server):
    assert server.found("sleep") == ["rest"]


def test_exact_names_and_phrases_stay_exact(server):
    assert server.found("open_session")[0] == "login"
    assert server.found('"reclaim disk"') == []


@pytest.mark.parametrize("query", ["xqzvk blorptang", "asdfghjkl", "所有権", "giraffe"])
def test_nonsense_finds_nothing(server, query):
    assert server.found(query) == []


def test_other_languages_keep_keyword_search(server):
    assert "2 documents, ready, keyword search only" in server.state()
    assert server.found("Speicherplatz freigeben")[0] == "a"


def test_only_what_changed_is_embedded(project):
    server = embedded(project.docs(FILES, search={"semantic": True}))
    before = vectors(project)
    project.write({"tea.md": FILES["tea.md"] + "\n\n# Travel\n\nBook a flight and a hotel."}, "docs")
    eventually(lambda: server.found("planning my vacation trip")[:1] == ["tea"])
    assert len(vectors(project)) == len(before) + 1


def test_a_killed_run_resumes_and_servers_share_the_work(project):
    project.write({f"{n}.md": f"Note {n}. " + "Some more words. " * 60 for n in range(150)}, "docs")
    config = project.config([{"name": "docs", "path": "docs"}], search={"semantic": True})
    wire = Wire(project.spawn("--config", config)).ready()
    eventually(lambda: "embedding (64 of 300 texts)" in wire.call("list_sources"), 60)
    assert "docs://7#" in wire.call("search_all", query="note 7")
    wire.process.kill()
    with closing(sqlite3.connect(next(project.cache.glob("vectors/*/*.sqlite")))) as database:
        database.executescript(
            "CREATE TABLE writes (id);"
            "CREATE TRIGGER t AFTER INSERT ON vectors BEGIN INSERT INTO writes VALUES (1); END"
        )
        kept = len(vectors(project))
        for process in [project.spawn("index", "--config", config) for _ in range(2)]:
            assert b"embedded" in process.communicate()[0]
        assert kept >= 64 and database.execute("SELECT count(*) FROM writes").fetchone() == (300 - kept,)


def test_damaged_vectors_are_made_again(project):
    project.write(FILES, "docs")
    config = project.config([{"name": "docs", "path": "docs"}], search={"semantic": True})
    project.run("index", "--config", config)
    next(project.cache.glob("vectors/*/*.sqlite")).write_bytes(b"not a database" * 100)
    assert embedded(project.start("--config", config)).found(PARAPHRASE)[0] == "clean"
    assert len(vectors(project)) == 2 * len(FILES)


def test_a_local_model_and_no_usable_cache(project, model_files):
    folder = project.write({}, "model")
    for file in model_files:
        shutil.copy(file, folder)
    project.cache.write_text("a file is in the way")
    assert (
        embedded(project.docs(FILES, search={"semantic": True, "model": "model"})).found(PARAPHRASE)[0]
        == "clean"
    )


def test_other_wordings_are_searched_by_meaning_too(server):
    assert "rest" not in server.found("password") and "rest" in server.found(
        "password", also="exhausted and sleepy"
    )


def test_a_model_that_comes_later_is_used_with_no_restart(project, model_files):
    server = project.docs(FILES, search={"semantic": True, "model": "./model"})
    eventually(lambda: "semantic search is off" in server.call("list_sources"))
    for file in model_files:
        shutil.copy(file, project.write({}, "coming"))
    (project.path / "coming").rename(project.path / "model")
    assert embedded(server).found(PARAPHRASE)[0] == "clean" and "is off" not in server.state()


def test_vectors_are_dropped_once_no_source_uses_them(project):
    project.write(FILES, "docs")
    project.write({"tea.md": FILES["tea.md"]}, "other")
    config = project.config(
        [{"name": name, "path": name} for name in ("docs", "other")], search={"semantic": True}
    )
    project.run("index", "--config", config)
    for name in ("tea.md", "rest.md"):
        (project.path / "docs" / name).unlink()
    project.run("index", "--config", config)
    assert len(vectors(project)) == 2 * (len(FILES) - 1)
