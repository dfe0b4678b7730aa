"""The path guard itself, without a server."""

import os
import pickle

import pytest

from docmux import DocmuxError, Globs, Root
from docmux.sources import root as guard
from support import write


@pytest.fixture
def top(tmp_path):
    write(tmp_path, {"secret.md": "secret", "real-2/secret.md": "secret", "extra/b.md": "extra"})
    real = write(tmp_path / "real", {"a.md": "inside", "deep/c.md": "deep"})
    links = {"out": "..", "out.md": "../secret.md", "deep/out": "../..", "in.md": "deep/c.md", "loop": "loop"}
    for name, target in (links | {"dangling.md": "../absent.md"}).items():
        (real / name).symlink_to(target)
    (tmp_path / "root").symlink_to("real")
    return tmp_path / "root"


@pytest.mark.parametrize(
    "path",
    [
        *[
            "../secret.md",
            "../real-2/secret.md",
            "deep/../../secret.md",
            "gone/../../secret.md",
            "..",
            "../absent",
        ],
        *[
            "out.md",
            "out/secret.md",
            "deep/out/secret.md",
            "dangling.md",
            "{above}/secret.md",
            "../extra/b.md",
        ],
    ],
)
def test_what_lies_outside_is_out_of_reach(top, path):
    root, path = Root(top), path.format(above=top.parent)
    for read in (root.read_text, root.read_bytes, root.resolve):
        with pytest.raises(DocmuxError, match="leads outside"):
            read(path)
    assert (root.stamp(path), root.names(path)) == ("", [])


@pytest.mark.parametrize(
    "path", ["in.md", "./deep//c.md", "../real/deep/c.md", "out/real/in.md", "{top}/deep/c.md"]
)
def test_any_way_to_a_file_inside_is_open(top, path):
    root, path = Root(top), path.format(top=top)
    assert (root.read_text(path), root.read_bytes(path)) == ("deep", b"deep")
    assert root.resolve(path) == top.resolve() / "deep/c.md" and root.stamp(path)


def test_the_root_itself_and_what_is_not_there_yet_are_inside(top):
    root = Root(top)
    assert root.resolve(".") == root.resolve("") == top.resolve()
    assert root.resolve("./new/d.md") == top.resolve() / "new/d.md"
    assert root.names("deep") == ["c.md", "out"]


def test_further_folders_are_in_reach_and_no_more(top):
    also = [top.parent / "extra"]
    for root in (
        Root(top, also),
        pickle.loads(pickle.dumps(Root(top, also))),
        Root(top / "deep").beside(top, also),
    ):
        assert (root.read_text("a.md"), root.read_text("../extra/b.md")) == ("inside", "extra")
        with pytest.raises(DocmuxError, match="leads outside"):
            root.read_text("../secret.md")


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("loop/../out.md", "loop of links"),
        ("a\0b", "not a valid path"),
        ("absent.md", "no such file"),
        ("deep", "not a regular file"),
        ("a.md/x", "cannot be read"),
    ],
)
def test_an_error_names_the_path_as_given_and_the_cause(top, path, cause):
    for read in (Root(top).read_text, Root(top).read_bytes):
        with pytest.raises(DocmuxError, match=cause) as error:
            read(path)
        assert str(error.value).lstrip("'").startswith(path[0]) and str(top.parent) not in str(error.value)


def test_only_a_folder_is_a_root(top):
    with pytest.raises(DocmuxError, match="is not a folder"):
        Root(top / "a.md")


def test_a_pipe_and_a_huge_file_are_not_opened(top, monkeypatch):
    os.mkfifo(top / "pipe.md")
    with pytest.raises(DocmuxError, match="not a regular file"):
        Root(top).read_text("pipe.md")
    monkeypatch.setattr(guard, "MAX_FILE_BYTES", len("deep"))
    assert Root(top).read_text("deep/c.md") == "deep"
    with pytest.raises(DocmuxError, match="over the limit"):
        Root(top).read_text("a.md")


def test_text_is_told_from_binary(tmp_path):
    files = {
        "bom": "\ufeffé\r\n",
        "stray": "a\0b\0",
        "long": "word " * 1_000 + "\0" * 9,
        "binary": "a\0b\0c\0",
    }
    root = Root(write(tmp_path, files))
    assert [root.read_text(name) for name in ("bom", "stray", "long")] == ["é\n", "ab", "word " * 1_000]
    with pytest.raises(DocmuxError, match="is binary"):
        root.read_text("binary")


def test_a_root_follows_its_link_but_a_workers_copy_does_not(top):
    root = Root(top)
    sent = pickle.dumps(root)
    top.unlink()
    assert root.read_text("a.md") == "inside"
    top.symlink_to("extra")
    assert list(root.walk(Globs(["*.md"])).stamps) == ["b.md"]
    with pytest.raises(DocmuxError, match="leads outside"):
        root.read_text("../real/a.md")
    assert pickle.loads(sent).read_text("a.md") == "inside"


@pytest.mark.parametrize(
    ("look", "event"),
    [
        (lambda root: root.stamp("in.md"), "in.md"),
        (lambda root: root.stamp("in.md"), "deep/c.md"),
        (lambda root: root.names("deep"), "deep/new.md"),
        (lambda root: root.beside(root.path / "deep").stamp("c.md"), "deep/c.md"),
    ],
)
def test_what_was_looked_at_is_watched_and_nothing_above_the_root(top, look, event):
    root = Root(top)
    look(root)
    footprint = guard.footprint_of(root)
    assert footprint.absorb([str(top.resolve() / event)])
    assert all(folder.startswith(root.real) for folder in footprint.folders())
