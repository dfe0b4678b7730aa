"""Sources come and go while a server runs, and none holds up another."""

from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from support import Wire, book, eventually

DOCS = {"name": "docs", "path": "docs"}


def watches(process):
    count = 0
    for each in Path(f"/proc/{process.pid}/fdinfo").iterdir():
        with suppress(FileNotFoundError):  # Closed since it was listed.
            count += each.read_text().count("inotify wd:")
    return count


def scans(project):
    return (project.path / "calls").read_text().count("scan")


def test_an_edit_of_the_config_adds_replaces_and_removes_sources(project):
    project.write({"docs/a.md": "walrus", "other/b.md": "walrus"})
    project.write({".acdc/prompts/p.md": "---\nname: p\ndescription: A prompt\n---\nText"}, "other")
    project.write(book({"c.md": "walrus"}), "book")
    server = project.gateway([DOCS])
    assert server.search("walrus") == ["docs://a#document"] and "list_structure" not in server.tools()

    project.config([DOCS | {"path": "other", "version": "15"}, {"name": "book", "path": "book"}])
    eventually(lambda: "list_structure" in server.tools())
    assert set(server.search("walrus")) == {"docs://b#document", "book://c#document"}
    assert "[version 15]" in server.call("read_uri", uri="docs://b")
    told = {f"notifications/{each}/list_changed" for each in ("tools", "prompts", "resources")}
    eventually(lambda: told <= {each.method for each in server.notices})

    project.write({"config.yaml": "sources: [{name: docs, pth: docs}]"})
    eventually(lambda: "the config is wrong" in server.call("list_sources"))
    assert "did you mean 'path'" in server.state() and str(project.path) not in server.state()
    assert len(server.search("walrus")) == 2

    project.config([DOCS], search={"semantic": True})
    eventually(lambda: "list_structure" not in server.tools())
    assert server.search("walrus") == ["docs://a#document"] and "is wrong" not in server.state()
    assert "`search` takes effect at the next start" in server.state()


def test_closed_sources_leave_no_thread_watch_or_descriptor(project):
    project.write({"docs/a.md": "walrus"} | {f"s{n}/deep/a.md": f"beluga {n}" for n in range(40)})
    wire = Wire(project.spawn("--config", project.config([DOCS]))).ready()
    process = wire.process
    assert "docs://a" in wire.call("search_all", query="walrus")
    eventually(lambda: watches(process) == 1)
    threads, descriptors = process.num_threads(), process.num_fds()

    project.config([DOCS, *({"name": f"s{n}", "path": f"s{n}"} for n in range(40))])
    eventually(lambda: wire.call("search_all", query="beluga", limit=50).count("://deep/a") == 40)
    eventually(lambda: watches(process) == 81 and process.num_threads() <= threads + 6)

    project.config([DOCS])
    eventually(lambda: "No results" in wire.call("search_all", query="beluga"))
    eventually(lambda: process.num_threads() <= threads + 1 and process.num_fds() <= descriptors)
    eventually(lambda: watches(process) == 1)


def test_slow_sources_delay_no_other_nor_the_list_of_sources(project, calls):
    project.write({"docs/a.md": "walrus", "slow/a.md": "beluga", "hold-scan": "", "hold-load": ""})
    slow = [
        {"name": f"slow{n}", "type": "files", "path": "slow", "language": code}
        for n, code in enumerate("abcd")
    ]
    server = project.gateway([*slow, DOCS], search={"wait_seconds": 1})
    for word, held in [("narwhal", "hold-scan"), ("dugong", "hold-load")]:
        project.write({"docs/a.md": word})
        eventually(lambda word=word: server.found(word, source="docs") == ["a"])
        assert "slow3: files" in server.call("list_sources") and "indexing (" in server.call("list_sources")
        assert "'slow0' is still being indexed" in server.call("search_all", query=word)
        assert "docs://a" in [each.uri for each in server.ask("list_resources").resources]
        (project.path / held).unlink()
    eventually(lambda: len(server.search("beluga")) == 4)


def test_edits_do_not_restart_a_first_build(project, calls):
    project.write({f"p{n}.md": f"word{n} " + "filler " * 300 for n in range(1_000)}, "docs")
    wire = Wire(project.spawn("--config", project.config([DOCS | {"type": "files"}]))).ready()
    wire.send(
        {"id": 5, "method": "tools/call", "params": {"name": "search_all", "arguments": {"query": "word999"}}}
    )
    for number in range(15):
        before = scans(project)
        project.write({"p0.md": f"edit{number}"}, "docs")
        eventually(lambda before=before: scans(project) > before)
    assert "docs://p999" in wire.receive()["result"]["content"][0]["text"]
    eventually(lambda: "docs://p0" in wire.call("search_all", query="edit14"))
    assert len([line for line in calls("load") if line != "load docs/p0.md"]) == 999


def test_cancelled_calls_never_start_or_stop_soon(project):
    project.write({"big.md": "".join(f"## Heading {n}\n\ntext {n}\n\n" for n in range(20_000))}, "docs")
    wire = Wire(project.spawn("mdsel", "--root", "docs")).ready()

    def cost(work):
        before = sum(wire.process.cpu_times()[:2])
        work()
        eventually(lambda: psutil.Process(wire.process.pid).cpu_percent(0.3) < 10, 60)
        return sum(wire.process.cpu_times()[:2]) - before

    def cancel_twenty():
        call = {"name": "mdsel", "arguments": {"files": "big.md", "selector": "heding 77"}}
        for number in range(100, 120):
            wire.send({"id": number, "method": "tools/call", "params": call})
        for number in range(100, 120):
            wire.send({"method": "notifications/cancelled", "params": {"requestId": number}})

    # In work done, which unlike time does not depend on what else the machine is doing.
    assert cost(cancel_twenty) < 3 * cost(lambda: wire.call("mdsel", files="big.md", selector="heding 77"))


def test_documents_that_cannot_be_pickled(project, calls):
    server = project.gateway(
        [{"name": "u", "type": "unpicklable", "path": "home"}], search={"wait_seconds": 45}
    )
    assert server.found("walrus509") == ["509"] and server.log == ""


def test_a_source_with_no_root_is_polled(project, calls):
    project.write({"docs/a.md": "walrus"})
    server = project.gateway([DOCS | {"type": "rootless", "watch": "poll"}])
    assert server.found("walrus") == ["a"]
    project.write({"docs/a.md": "beluga"})
    eventually(lambda: server.found("beluga") == ["a"])


def test_one_watch_covers_a_tree_where_the_system_can(project):
    """Linux's library does this by itself, folder by folder, which lets the choice be tried here."""
    spy = """
import watchfiles, docmux.mounts.watcher as watcher
watcher.RECURSIVE = True
real = watchfiles.watch
def watch(*paths, **options):
    print("watching", len(paths), options["recursive"], flush=True)
    return real(*paths, **options)
watchfiles.watch = watch
"""
    project.plugin("spy", spy)
    server = project.docs({f"f{n}/deep/a.md": "walrus" for n in range(20)})
    eventually(lambda: "watching" in server.log)
    for word in ("beluga", "narwhal"):
        project.write({"f7/deep/new/b.md": word}, "docs")
        eventually(lambda word=word: server.found(word) == ["f7/deep/new/b"])
    assert set(server.log.splitlines()) == {"watching 1 True"}


def test_changes_to_other_files_cause_no_scan(project, calls):
    docs = project.write({"a.md": "walrus", "src/x.py": ""}, "docs")
    project.write({"mark.md": ""}, "other")
    server = project.gateway([DOCS | {"type": "files"}, {"name": "other", "path": "other"}])
    assert server.found("walrus") == ["a"]

    def catch_up(word):
        """Events are handled in order, so once a later edit of another source is found, these have been."""
        project.write({"mark.md": word}, "other")
        eventually(lambda: server.found(word, source="other"))

    # The second scan makes up for the time before its folders were watched.
    eventually(lambda: scans(project) == 2)
    calls()
    for number, word in enumerate(["otter", "manatee", "porpoise", "dolphin"]):
        project.write(
            {"dev.log": str(number), "src/x.py": str(number), f"src/cache{number}/x.pyc": ""}, "docs"
        )
        catch_up(word)
    (docs / "src/cache0/x.pyc").unlink()
    (docs / "src/cache0").rmdir()
    catch_up("narwhal")
    assert calls() == []
    project.write({"src/cache3/b.md": "beluga"}, "docs")
    eventually(lambda: server.found("beluga") == ["src/cache3/b"])


def test_sources_that_list_one_folder_differently_keep_their_own_index(project, calls):
    project.write({"docs/a.otl": "walrus", "docs/b.otl": "beluga", "docs/README.md": "narwhal"})
    sources = [
        DOCS,
        DOCS | {"name": "top", "type": "acdc"},
        *({"name": n, "path": f"docs/{n}.otl"} for n in "ab"),
    ]
    project.run("index", "--config", project.config(sources))
    packs = set(project.cache.glob("indexes/*/*.pack"))
    project.run("index", "--config", project.config(sources))
    assert len(packs) == 4 and set(project.cache.glob("indexes/*/*.pack")) == packs


def test_an_edit_during_a_build_comes_to_rest(project, calls):
    project.write({"docs/a.otl": "walrus", "docs/b.md": "beluga", "hold-convert": ""})
    server = project.gateway([DOCS])
    eventually(lambda: calls("convert"))
    project.write({"docs/b.md": "narwhal", "docs/c.md": "dugong"})
    eventually(lambda: "3 documents" in server.call("list_sources"))
    [pack, *_] = eventually(lambda: list(project.cache.glob("indexes/*/*.pack")))
    (project.path / "hold-convert").unlink()
    eventually(lambda: server.found("narwhal") == ["b"])

    def is_at_rest():
        """A server holds a source's lock for as long as it has anything to index."""
        with suppress(Timeout), FileLock(pack.with_name("lock"), timeout=0):
            return True

    eventually(is_at_rest)


def test_a_rescan_that_fails_is_tried_again(project, calls):
    project.write({"docs/a.md": "walrus"})
    server = project.gateway([DOCS | {"type": "files"}])
    assert server.found("walrus") == ["a"]
    project.write({"docs/BROKEN": "", "docs/a.md": "beluga"})
    eventually(lambda: "serving what it had: it is broken" in server.call("list_sources"))
    (project.path / "docs/BROKEN").unlink()
    eventually(lambda: server.found("beluga") == ["a"])


def test_a_server_on_stdio_loads_only_what_it_uses_of_the_sdk(project):
    code = """
import sys, docmux

class Nothing(docmux.Model):
    pass

def look(call):
    before = "mcp.client.client" in sys.modules
    from mcp_types._v2026_07_28 import ListPromptsResult
    built = ListPromptsResult.__pydantic_complete__
    from mcp import Client
    from mcp.server import MCPServer
    return f"{before} {built} {Client.__name__} {MCPServer.__name__}"

@docmux.hookimpl
def docmux_tools():
    return [docmux.Tool("look", "About", Nothing, look)]
"""
    project.plugin("looking", code)
    assert project.docs({}).call("look") == "False False Client MCPServer"
