import os
import random
import shutil

import pytest

from support import book, eventually, write

WORDS = ["walrus", "narwhal", "beluga", "dugong", "manatee"]


@pytest.mark.parametrize("watch", ["events", "poll"])
def test_changes_show_with_no_restart(project, watch):
    server = project.docs({"a.md": "port 8080", "b.md": "walrus"}, watch=watch)
    docs = project.path / "docs"
    assert server.found("8080") == ["a"]

    before = (docs / "a.md").stat()
    (docs / "a.md").write_text("port 9090")
    os.utime(docs / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert server.read("docs://a") == "port 9090"
    eventually(lambda: server.found("9090") == ["a"] and not server.found("8080"))

    project.write({"new/deep/c.md": "narwhal"}, "docs")
    eventually(lambda: server.found("narwhal") == ["new/deep/c"])
    (docs / "new").rename(docs / "old")
    eventually(lambda: server.found("narwhal") == ["old/deep/c"])
    shutil.rmtree(docs / "old")
    project.write({"old/deep/c.md": "beluga"}, "docs")
    eventually(lambda: server.found("beluga") == ["old/deep/c"])
    project.write({"old/deep/c.md": "orca"}, "docs")
    (docs / "b.md").unlink()
    eventually(lambda: server.found("orca walrus") == ["old/deep/c"])


def test_a_file_that_is_edited_and_then_replaced_by_a_link_or_a_folder(project):
    outside = project.write({"secret.md": "beluga"}, "outside")
    server = project.docs({"a.md": "walrus", "b.md": "walrus", "c.md": "walrus"})
    docs = project.path / "docs"
    assert len(server.found("walrus")) == 3
    project.write({"a.md": "narwhal"}, "docs")
    eventually(lambda: server.found("narwhal") == ["a"])

    (outside / "link").symlink_to(outside / "secret.md")
    (outside / "link").replace(docs / "a.md")
    eventually(lambda: "links are not followed" in server.call("list_sources"))
    (docs / "b.md").unlink()
    project.write({"b.md/inner.md": "orca"}, "docs")
    eventually(lambda: server.found("orca narwhal beluga") == ["b.md/inner"])


def test_a_name_that_is_not_utf8_does_not_end_file_events(project):
    server = project.docs({"a.md": "walrus"})
    for word in ("beluga", "narwhal", "dugong", "manatee"):
        project.write({os.fsdecode(b"\xff.md"): "", "a.md": word}, "docs")
        eventually(lambda word=word: server.found(word))
    assert "polled" not in server.log


def test_a_folder_that_vanishes_and_returns(project):
    server = project.docs({"a.md": "walrus"})
    assert server.found("walrus") == ["a"]
    (project.path / "docs").rename(project.path / "away")
    eventually(lambda: "failed: its folder is gone" in server.call("list_sources"))
    assert "is gone" in server.error("search_all", query="walrus")
    project.write({"b.md": "walrus"}, "docs")
    eventually(lambda: "failed" not in server.call("list_sources") and server.found("walrus") == ["b"])
    project.write({"c.md": "narwhal"}, "docs")
    eventually(lambda: server.found("narwhal") == ["c"])


def test_a_source_that_was_missing_at_the_start(project):
    server = project.gateway([{"name": "book", "path": "book"}])
    assert "failed" in server.call("list_sources")
    project.write(book({"a.md": "walrus"}), "clone").rename(project.path / "book")
    eventually(lambda: "ready" in server.call("list_sources") and server.found("walrus") == ["a"])


def test_a_root_link_that_is_pointed_elsewhere(project):
    project.write({"v1/a.md": "walrus", "v2/b.md": "walrus"})
    (project.path / "current").symlink_to("v1")
    server = project.start("current")
    assert server.found("walrus") == ["a"]
    (project.path / "next").symlink_to("v2")
    (project.path / "next").replace(project.path / "current")
    eventually(lambda: server.found("walrus") == ["b"])


def test_edits_made_while_no_server_ran(project):
    folder = project.write(
        book({"a.md": "{{#include ../code/x.rs}}", "b.md": "port 8080"}) | {"code/x.rs": "walrus"}, "book"
    )
    project.run("index", "book")
    project.write({"code/x.rs": "beluga", "src/b.md": "port 9090"}, folder)
    server = project.start("book")
    assert (server.found("beluga"), server.found("9090"), server.found("walrus 8080")) == (["a"], ["b"], [])


def edit_at_random(folder, chance):
    for _ in range(12):
        name, other = (f"{chance.choice(['', 'x/', 'x/y/'])}{chance.choice('abcd')}.md" for _ in range(2))
        match chance.choice(["write", "write", "write", "remove", "rename", "spoil", "clear"]):
            case "write":
                write(folder, {name: "".join(f"# H\n\n{word}\n\n" for word in chance.sample(WORDS, 2))})
            case "remove":
                (folder / name).unlink(missing_ok=True)
            case "rename" if (folder / name).exists() and (folder / other).parent.exists():
                (folder / name).replace(folder / other)
            case "spoil":
                write(folder, {name: b"\xff"})
            case "clear":
                shutil.rmtree(folder / "x/y", ignore_errors=True)


def test_an_updated_index_finds_what_a_fresh_one_does(project):
    def hits(server, source):
        found = {word: server.search(word, source=source, limit=50) for word in WORDS}
        return {word: {uri.partition("://")[2] for uri in each} for word, each in found.items()}

    # The edits are first made to copies, so that one server can index every state afresh.
    seeds, rounds = range(3), range(4)
    for seed in seeds:
        chance, draft = random.Random(seed), project.write({"keep.md": "kept"}, f"draft{seed}")
        for round in rounds:
            edit_at_random(draft, chance)
            shutil.copytree(draft, project.path / f"state{seed}-{round}")
    fresh = project.start(*project.path.glob("state*"))

    folders = [project.write({"keep.md": "kept"}, f"docs{seed}") for seed in seeds]
    server = project.gateway([{"name": each.name, "path": each.name} for each in folders])
    server.state()
    chances = [random.Random(seed) for seed in seeds]
    for round in rounds:
        for folder, chance in zip(folders, chances, strict=True):
            edit_at_random(folder, chance)
        expected = [hits(fresh, f"state{seed}-{round}") for seed in seeds]
        assert any(any(each.values()) for each in expected)
        eventually(lambda expected=expected: [hits(server, each.name) for each in folders] == expected)


def test_a_read_follows_a_root_link_at_once(project):
    project.write({"v1/a.md": "walrus", "v2/a.md": "beluga"})
    (project.path / "current").symlink_to("v1")
    gateway, stand_in = project.start("current"), project.start("mdsel", "--root", "current")
    assert gateway.read("current://a") == "walrus" and "walrus" in stand_in.call(
        "mdsel", files="a.md", selector="*"
    )
    (project.path / "next").symlink_to("v2")
    (project.path / "next").replace(project.path / "current")
    assert gateway.read("current://a") == "beluga" and "beluga" in stand_in.call(
        "mdsel", files="a.md", selector="*"
    )
